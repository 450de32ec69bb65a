import cv2
import numpy as np
import pytest

from analytics.api import InputError, explain
from analytics.model.box import Box


@pytest.fixture(scope="module")
def moment(traffic_run):
    time_s = explain.time_range(traffic_run).busy_s
    return time_s, explain.tracked_box(traffic_run, time_s)


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def test_a_vehicle_is_foreground_and_the_ground_lies_under_a_background_gaussian(
    traffic_run, moment
):
    time_s, box = moment
    change = explain.change_at(traffic_run, time_s)
    masks = explain.mask_pictures(traffic_run, change)

    assert change.frame.time_s == time_s
    assert set(masks) == {"gmm", "difference", "mean", "median", "moving-median"}
    assert len(set(masks.values())) == 5
    assert explain.pixel_view(change, box.centre)[1] == "foreground"
    figure, meaning = explain.pixel_view(change, (3, 3))
    bars, floor = figure.data[:2]
    assert meaning == "background"
    assert floor.name.startswith("Background")
    assert bars.y.sum() == pytest.approx(100)
    assert floor.x[floor.y.argmax()] == pytest.approx(bars.x[bars.y.argmax()] + 2, abs=6)


def test_the_first_frame_can_be_explained(traffic_run):
    assert explain.change_at(traffic_run, 0).frame.number == 1


def test_every_tracker_follows_the_chosen_vehicle(traffic_run, moment):
    tracking = explain.tracking_from(traffic_run, *moment)
    step = tracking.steps[1]
    views = explain.tracking_views(traffic_run, tracking, 1)

    (track,) = [
        track
        for track in traffic_run.tracks_between(moment[0] - 1, step.time_s + 1).samples.by_track()
        if np.interp(moment[0], track.time_s, track.box_px[:, 0]) == moment[1].left
    ]
    truth = Box(*(np.interp(step.time_s, track.time_s, edge) for edge in track.box_px.T))
    assert list(step.boxes_px) == ["auto", "template", "histogram", "collins", "gu"]
    for box in step.boxes_px.values():
        assert box.centre == pytest.approx(truth.centre, abs=truth.width / 3)
    assert views.choices.data[0].y.sum() == 5 * len(tracking.steps)
    assert sorted(step.ranking.order) == list(range(49))
    assert views.object_feature_count >= 3
    assert decoded(views.paths).shape == decoded(views.features).shape


def test_pictures_are_blurred_unless_asked(traffic_run, moment):
    time_s, box = moment

    def detail(**options):
        picture = decoded(explain.frame_picture(traffic_run, time_s, **options))
        zoom = picture.shape[1] / traffic_run.facts().size_px.width
        left, top, right, bottom = (max(round(edge * zoom), 0) for edge in box.scaled(0.8))
        return cv2.Laplacian(picture[top:bottom, left:right], cv2.CV_32F).var()

    assert detail() < detail(blur=False) / 2


def test_nothing_can_be_followed_from_the_last_frame(traffic_run, moment):
    with pytest.raises(InputError, match="Choose an earlier moment"):
        explain.tracking_from(traffic_run, explain.time_range(traffic_run).last_s, moment[1])
