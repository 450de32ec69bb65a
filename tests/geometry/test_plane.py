import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.geometry.camera import recover_projection
from analytics.geometry.homography import transform
from analytics.geometry.plane import GroundPlane
from analytics.geometry.verdict import judge_calibration
from analytics.geometry.views import birds_eye, metre_grid
from analytics.model.box import Size
from analytics.model.errors import InputError
from tests.measures.filming import MARKS_M, SIZE_PX, Pinhole

POINTS_M = np.array([(-2, 10), (2, 10), (3, 30), (-3, 30), (-3, 15), (2, 20)], float)


def photograph(ground_m):
    """A level camera 6 m up, with its horizon at row 100."""
    x, y = np.asarray(ground_m, float).T
    return np.stack([640 + 1000 * x / y, 100 + 6000 / y], axis=-1)


PLANE = GroundPlane.fit(photograph(POINTS_M), POINTS_M)


def test_pixels_map_to_the_ground_and_back():
    assert PLANE.to_ground((640, 340)) == pytest.approx((0, 25), abs=1e-9)
    assert PLANE.to_image((0, 25)) == pytest.approx((640, 340))


def test_nothing_at_or_beyond_the_horizon_has_a_position():
    assert np.isnan(PLANE.to_ground([(640, 50), (640, 100), (640, 101)])).all()
    assert np.isnan(PLANE.to_image((0, -120))).all()


def test_a_pixel_spans_more_ground_further_off():
    spans_m = PLANE.metres_per_px(photograph([(0, 10), (0, 30), (0, 100)]))

    assert spans_m == pytest.approx([0.017, 0.15, 1.69], rel=0.02)


def test_utm_coordinates_lose_no_precision():
    offset_m = np.array([500_000, 5_700_000])
    plane = GroundPlane.fit(photograph(POINTS_M), POINTS_M + offset_m)

    assert plane.to_ground(np.float32([640, 340])) - offset_m == pytest.approx((0, 25), abs=1e-6)


def test_four_points_are_unverified_even_though_a_wrong_one_fits_exactly():
    plane = GroundPlane.fit(photograph(POINTS_M[:4]), [(-2, 10), (2, 10), (3, 34), (-3, 34)])
    verdict = judge_calibration(plane)

    assert np.ptp(plane.to_ground(photograph([(0, 10), (0, 30)]))[:, 1]) == pytest.approx(24)
    assert (verdict.grade, verdict.leave_one_out_rms_m) == ("unverified", None)
    assert verdict.text.startswith("Unverified")


def test_the_suspect_is_the_mistyped_point_and_not_the_worst_miss():
    verdict = judge_calibration(GroundPlane.fit(photograph(POINTS_M), [*POINTS_M[:5], (2, 21)]))

    assert verdict.leave_one_out_rms_m == pytest.approx(1.57, abs=0.005)
    assert verdict.misses_m == pytest.approx([0.71, 1.37, 2.46, 2.25, 0.55, 1.00], abs=0.005)
    assert (verdict.grade, verdict.suspect) == ("poor", (5, 2))
    assert "Point 6 or 3 is the suspect" in verdict.text


def test_exact_points_are_good_and_thin_layouts_are_pointed_out():
    thin_m = [(0, 10), (0.3, 10), (0.3, 60), (0, 60)]

    assert judge_calibration(PLANE).grade == "good"
    assert "nearly in line" not in judge_calibration(PLANE).text
    assert "nearly in line" in judge_calibration(GroundPlane.fit(photograph(thin_m), thin_m)).text


IN_LINE_M = [(2, 10), (2, 20), (2, 30), (-3, 15)]


@pytest.mark.parametrize(
    ("seen_m", "typed_m", "cause"),
    [
        (POINTS_M[:3], POINTS_M[:3], "at least 4"),
        (IN_LINE_M, IN_LINE_M, "collinear in the picture"),
        (POINTS_M[:4], IN_LINE_M, "collinear on the ground"),
        (POINTS_M[[0, 1, 2, 3, 1]], POINTS_M[:5], "Point 5 is the suspect"),
        (POINTS_M[[0, 1, 2, 1]], POINTS_M[:4], "2 and 4 are at the same place in the picture"),
        (POINTS_M[:4], abs(POINTS_M[:4]), "1 and 2 .* on the ground. .* minus sign"),
        (POINTS_M[:4], POINTS_M[[0, 1, 3, 2]], "crossed order"),
        (POINTS_M, 52 + POINTS_M / 111_000, "latitudes and longitudes"),
        (POINTS_M, POINTS_M * 1000, "Check the unit"),
    ],
)
def test_points_that_fix_no_plane_are_refused_with_the_cause(seen_m, typed_m, cause):
    with pytest.raises(InputError, match=cause):
        GroundPlane.fit(photograph(seen_m), typed_m)


def test_the_distance_error_matches_the_scatter_of_noisy_calibrations():
    corners_px, ends_px = photograph(POINTS_M[:4]), photograph([(0, 20), (0, 26)])
    noises_px = np.random.default_rng(0).normal(0, 1, (300, 4, 2))
    lengths_m = [
        np.ptp(GroundPlane.fit(corners_px + noise, POINTS_M[:4]).to_ground(ends_px)[:, 1])
        for noise in noises_px
    ]

    predicted = GroundPlane.fit(corners_px, POINTS_M[:4]).distance_error(*ends_px)
    assert predicted == pytest.approx(np.std(lengths_m) / 6, rel=0.15)


def test_grid_lines_lie_on_whole_metres_within_the_picture():
    grid = metre_grid(PLANE, Size(1280, 720))
    ends_m = PLANE.to_ground(grid.segments_px)
    constant_m = ends_m[:, 0][np.isclose(ends_m[:, 0], ends_m[:, 1], atol=1e-6)]

    assert grid.step_m == 1
    assert len(constant_m) == len(ends_m) > 40
    assert constant_m == pytest.approx(constant_m.round(), abs=1e-6)
    assert ((grid.segments_px > -0.51) & (grid.segments_px < (1280, 720))).all()


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_the_birds_eye_view_is_to_scale_and_never_mirrored(order):
    view = birds_eye(GroundPlane.fit(photograph(POINTS_M), POINTS_M[:, order]), Size(1280, 720))
    here, right, ahead = transform(view.from_image, photograph([(0, 20), (1, 20), (0, 21)]))

    turn = np.linalg.det([right - here, ahead - here]) * view.metres_per_px**2
    assert turn == pytest.approx(-1)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(-40, -15), st.floats(-20, 20), st.floats(4, 25), st.floats(500, 2500))
def test_the_camera_is_recovered_from_the_homography(x_m, y_m, height_m, focal_px):
    pinhole = Pinhole((x_m, y_m, height_m), focal_px)
    plane = GroundPlane.fit(pinhole.project(MARKS_M), MARKS_M)
    camera = recover_projection(plane, SIZE_PX)
    roof = camera.matrix @ [*-plane.origin_m, 2, 1]

    assert camera.height_m == pytest.approx(height_m, rel=0.03)
    assert roof[:2] / roof[2] == pytest.approx(pinhole.project((0, 0, 2)), abs=2)
