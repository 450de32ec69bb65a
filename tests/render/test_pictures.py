from dataclasses import replace

import numpy as np
import pytest

from analytics.measures.heatmap import heat_grid
from analytics.model.errors import InputError
from analytics.model.study import ReportOptions
from analytics.render import theme
from analytics.render.canvas import Canvas
from analytics.render.fonts import FONT_VARIABLE, font_path, missing_letters_warning, pdf_font
from analytics.render.heat import heat_picture
from analytics.render.pictures import scene_picture
from tests.measures.studies import SIZE_PX, calibration, line, path, pixel, shop, study_of_paths

BLACK = np.zeros((*SIZE_PX, 3), np.uint8)


def standing(scene, seconds):
    study = study_of_paths(scene, [path([45.0] * (seconds + 1), 65.0)])
    return heat_grid(study, ReportOptions(cell_size=10 if scene.calibration else 100))


def brightest(picture):
    """As shares of the width of a square picture, without its legend and scale bar."""
    side = picture.shape[1]
    lightness = picture[: side * 3 // 4].sum(axis=2, dtype=int)
    row, column = np.unravel_index(lightness.argmax(), lightness.shape)
    return (column / side, row / side), lightness.max()


@pytest.mark.parametrize(
    ("points", "from_above"),
    [(calibration(), False), (calibration(500_000, 5_700_000), True), ((), False)],
    ids=["camera", "from above in UTM", "uncalibrated"],
)
def test_the_heat_lies_where_someone_stood(points, from_above):
    scene = shop(calibration=points)

    place, _ = brightest(heat_picture(BLACK, scene, standing(scene, 20), from_above=from_above))

    assert place == pytest.approx(np.divide(pixel(45, 65), SIZE_PX), abs=0.021)  # half a cell


def test_on_a_common_scale_the_shorter_stay_is_dimmer():
    grids = standing(shop(), 10), standing(shop(), 80)
    top = grids[1].density_per_hour.max()

    short, long = (brightest(heat_picture(BLACK, shop(), g, hourly_top=top))[1] for g in grids)

    assert short < 0.6 * long
    assert long == pytest.approx(0.9 * sum(theme.rgb(theme.HEAT[-1])), rel=0.03)


@pytest.mark.parametrize(("inward", "side"), [("forward", 1), ("backward", -1)])
def test_a_doors_arrow_points_into_the_shop(inward, side):
    door = replace(line(".", (0, -50), (0, 50)), inward=inward)  # forward is eastwards

    picture = scene_picture(BLACK, shop((door,)))

    middle = len(picture) // 2
    assert picture[middle - 1, middle + side * 35].tolist() == list(theme.bgr(theme.LINE_COLOUR))
    assert not picture[middle - 1, middle - side * 35].any()


def test_labels_stay_inside_the_picture_and_off_each_other():
    canvas = Canvas(np.zeros((100, 200, 3), np.uint8))

    canvas.label((-50, -50), "Улица")
    alone = np.count_nonzero(canvas.picture.any(axis=2))
    canvas.label((0, 10), "Улица")

    assert np.count_nonzero(canvas.picture.any(axis=2)) == 2 * alone > 0


def test_letters_that_the_font_lacks_are_reported():
    assert not missing_letters_warning("Őrs Улица Οδός שלום\n")
    assert FONT_VARIABLE in missing_letters_warning("正門")[0]


def test_another_font_can_be_chosen_and_a_bad_one_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(FONT_VARIABLE, bold := str(font_path(bold=True)))
    assert pdf_font() == bold

    (bad := tmp_path / "bad.ttf").write_text("not a font")
    monkeypatch.setenv(FONT_VARIABLE, str(bad))
    for use in (pdf_font, lambda: Canvas(BLACK.copy()).label((0, 0), "a")):
        with pytest.raises(InputError, match=r"bad\.ttf"):
            use()
