"""How often a track's outline is measured."""

from types import SimpleNamespace

import numpy as np
import pytest

from analytics.model.box import Box, Size
from analytics.model.movement import STILL
from analytics.model.tracks import Source
from analytics.pipeline.outlining import outline_tracks
from analytics.tracking.motion import BoxFilter
from analytics.tracking.scale import Scale
from analytics.tracking.track import Track
from analytics.video.still import StillFrame


@pytest.mark.parametrize(("speed_px_s", "count"), [(0, 3), (8, 7), (60, 21)])
def test_the_faster_a_vehicle_the_more_often_it_is_outlined(speed_px_s, count):
    picture, mask = np.full((120, 160, 3), 150, np.uint8), np.zeros((120, 160), np.uint8)
    picture[40:70, 50:90], mask[40:70, 50:90] = 30, 255
    still, change = StillFrame(picture), SimpleNamespace(mask=mask, warp=STILL)
    survey = SimpleNamespace(kind="traffic", empty_luma_at=lambda *_: np.full_like(mask, 150))
    track = Track(BoxFilter(Box(50, 40, 90, 70), 1, (speed_px_s, 0), 1), 0.0, Source.BLOB)

    for time_s in np.arange(21) / 7:
        frame = SimpleNamespace(time_s=time_s, warp=STILL, size_px=Size(160, 120), luma=still.luma)
        track.record(frame, np.empty(0), None)
        outline_tracks(frame, change, [track], survey, Scale(1, 1))

    lowest_px = [step.outline[0][1, 1] for step in track.steps if step.outline]
    assert lowest_px == pytest.approx([69.5] * count, abs=0.1)
