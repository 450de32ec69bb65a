import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.measures.reports import build_report
from analytics.model.scene import ControlPoint
from tests.measures.studies import calibration, path, report, shop, study_of_paths, zone

STEPS = path([0.2, 0.3, 0.7, 0.7], [0.2, 0.2, 0.2, 0.7], time_s=[0, 1, 3, 4])


@pytest.mark.parametrize("east_m, north_m", [(0, 0), (500_000, 5_700_000)])
def test_each_step_gives_half_its_time_to_either_end(east_m, north_m):
    study = study_of_paths(shop(calibration=calibration(east_m, north_m)), [STEPS])
    assert report("heatmap", study, "x_m", "y_m", "seconds", "seconds_per_m2") == [
        (east_m + 0.25, north_m + 0.25, 2, 8),
        (east_m + 0.75, north_m + 0.25, 1.5, 6),
        (east_m + 0.75, north_m + 0.75, 0.5, 2),
    ]
    assert report("heatmap", study, "x_px", "y_px")[0] == (1202.5, 1197.5)


def test_without_a_calibration_cells_are_in_the_picture():
    (cell,) = report("heatmap", study_of_paths(shop(calibration=()), [path([3.0] * 5)]))
    assert (cell["seconds"], cell["x_m"], cell["seconds_per_m2"]) == (4, None, None)
    assert (cell["x_px"], cell["y_px"]) == pytest.approx((1230, 1200), abs=30)


def test_filters_for_time_activity_and_zone():
    x_m = np.concatenate([np.full(700, 0.1), 0.1 + 0.12 * np.arange(201)])
    study = study_of_paths(shop(zones=[zone("spot", 0, 0, 0.5, 0.5)]), [path(x_m, 0.1, step_s=0.1)])

    def total(**options):
        return sum(report("heatmap", study, "seconds", **options))

    assert total(activity="standing") == pytest.approx(70, abs=1)
    assert total(activity="standing") + total(activity="walking") == pytest.approx(90)
    assert total(start_s=50, end_s=75) == pytest.approx(25, abs=0.11)
    assert total(zones=("spot",)) == pytest.approx(70.3, abs=0.11)


def test_time_beyond_the_horizon_is_told_apart():
    ground_m = [(-2, 10), (2, 10), (3, 30), (-3, 30)]
    points = tuple(
        ControlPoint((1200 + 1000 * x / y, 1000 + 6000 / y), (x, y)) for x, y in ground_m
    )
    below, above = path([0] * 8, -10), path([0] * 6, 30)
    table = build_report("heatmap", study_of_paths(shop(calibration=points), [below, above]))
    assert table["seconds"].sum() == 7
    assert table.notes[-1].startswith("5.0 s of tracked time")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.floats(0.5, 30), st.floats(0.05, 9), st.booleans())
def test_the_heatmap_sums_to_the_tracked_time(seed, rate_hz, cell_size, calibrated):
    random = np.random.default_rng(seed)
    paths = [
        path(
            *random.normal(0, 0.3, (2, count)).cumsum(axis=1),
            time_s=55 + random.uniform(0.5, 1.4, count).cumsum() / rate_hz,
        )
        for count in (1, 2, 40, 300)
    ]
    study = study_of_paths(shop() if calibrated else shop(calibration=()), paths, 999)
    tracked_s = sum(np.ptp(rows[:, 0]) for rows in paths)
    seconds = report("heatmap", study, "seconds", cell_size=cell_size)
    assert sum(seconds) == pytest.approx(tracked_s, abs=0.01)
