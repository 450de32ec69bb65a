"""Where time was spent: on the floor, or in the picture if there is no calibration."""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.geometry.shapes import inside_zones
from analytics.measures.extract.heat import FinestGrid
from analytics.measures.periods import HOUR_S, MINUTE_S
from analytics.measures.selection import Selection
from analytics.measures.statistics import ratio
from analytics.measures.tables import X_PX, Y_PX, duration_text, table_of
from analytics.model.arrays import Floats, Ints
from analytics.model.events import Heat
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Column, Table

USUAL_CELL_M = {"retail": 0.5, "traffic": 1.0}
USUAL_PICTURE_CELLS = 3  # of the finest grid, each way
MIN_OFF_GRID_S = 0.5  # less is the rounding of stored cells
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

X_M = Column("x_m", "Ground x", "The cell's centre on the ground.", unit="m", decimals=2)
Y_M = Column("y_m", "Ground y", "The cell's centre on the ground.", unit="m", decimals=2)
SECONDS = Column("seconds", "Time", "All the time spent in the cell.", unit="s")
PER_AREA = Column("seconds_per_m2", "Time per area", "That time over its area.", unit="s/m²")
PER_HOUR = Column(
    "seconds_per_hour", "Time per hour", "That time per observed hour.", unit="s/h", is_rate=True
)


@dataclass(frozen=True)
class HeatGrid:
    """The n cells that anything entered. Places are in metres, or pixels without a calibration."""

    plane: GroundPlane | None
    cell_size: float
    centres: Floats  # (n, 2)
    seconds: Floats  # (n,)
    observed_s: float

    @property
    def calibrated(self) -> bool:
        return self.plane is not None

    @property
    def corners(self) -> Floats:
        """(n, 4, 2)"""
        return np.asarray(self.centres[:, None] + self.cell_size * _CORNERS)

    @property
    def corners_px(self) -> Floats:
        return _in_picture(self.corners, self.plane)

    @property
    def density(self) -> Floats:
        """Seconds per m²; per cell without a calibration."""
        return self.seconds / self.cell_size**2 if self.plane else self.seconds

    @property
    def density_per_hour(self) -> Floats:
        return HOUR_S * ratio(self.density, self.observed_s)


def heat_grid(study: Study, options: ReportOptions) -> HeatGrid:
    return _grid(Selection(study, options))


def _in_picture(points: Floats, plane: GroundPlane | None) -> Floats:
    return plane.to_image(points) if plane else points


def _grid(selection: Selection) -> HeatGrid:
    scene = selection.scene
    plane, finest = GroundPlane.of_scene(scene), FinestGrid.of(scene, selection.study.size_px)
    cells, seconds = finest_cells(selection)
    cells = cells + finest.origin
    if selection.options.zones:
        centres_px = _in_picture((cells + 0.5) * finest.cell_size, plane)
        inside = inside_zones(selection.zones(), centres_px, scene.lens)
        cells, seconds = cells[inside], seconds[inside]
    usual = USUAL_CELL_M[scene.kind] if plane else USUAL_PICTURE_CELLS * finest.cell_size
    # Whole numbers of the finest cells: any other size would draw stripes that are not there.
    merged: int = round(
        np.clip((selection.options.cell_size or usual) / finest.cell_size, 1, 2**16)
    )
    cells, index = np.unique(cells // merged, axis=0, return_inverse=True)
    size = merged * finest.cell_size
    seconds = np.bincount(index, seconds).astype(float)
    return HeatGrid(plane, size, (cells + 0.5) * size, seconds, selection.observed.total_s)


def finest_cells(selection: Selection) -> tuple[Ints, Floats]:
    """(n, 2) stored columns and rows, each once, and the chosen time in each."""
    heat, options = selection.study.events[Heat], selection.options
    heat = heat[
        selection.counted(heat.track_id, selection.visitor_classes)
        & selection.crossed(heat.track_id)
        & ((heat.minute + 1) * MINUTE_S > options.start_s)
        & (heat.minute * MINUTE_S < options.end_s)
    ]
    batches = (_time_by_cell(heat[rows], selection) for rows in heat.batches())
    keys, totals = _summed(*map(np.concatenate, zip(*batches, strict=True)))
    return keys.view(np.int16).reshape(-1, 2).astype(int)[totals > 0], totals[totals > 0]


def _time_by_cell(heat: Heat, selection: Selection) -> tuple[Ints, Floats]:
    """A cell's key is its column and row, side by side in one number."""
    (records, counts), options = heat.unpacked(), selection.options
    seconds = records["seconds"].astype(float)
    if options.activity != "all":
        seconds *= records["standing"] == (options.activity == "standing")
    if not selection.whole_run:
        second = np.repeat(heat.minute * float(MINUTE_S), counts) + records["second"]
        period = options.start_s, options.end_s
        seconds *= np.clip(second + 1, *period) - np.clip(second, *period)
    keys = np.column_stack([records["column"], records["row"]]).view(np.int32).ravel()
    return _summed(keys, seconds)


def _summed(keys: Ints, seconds: Floats) -> tuple[Ints, Floats]:
    distinct = np.unique(keys)
    return distinct, np.bincount(np.searchsorted(distinct, keys), seconds).astype(float)


def heatmap(selection: Selection) -> Table:
    grid = _grid(selection)
    centres_px = _in_picture(grid.centres, grid.plane)
    centres_m = grid.centres if grid.calibrated else np.full_like(grid.centres, np.nan)
    size_column = X_M if grid.calibrated else X_PX
    shown, factor = size_column.in_units(selection.options.units)
    note = f"Cells are {grid.cell_size * factor:.3g} {shown.unit} square."
    if selection.options.cell_size not in (None, grid.cell_size):
        note += " That is the nearest size that the stored grid allows."
    cells = {
        X_PX: centres_px[:, 0],
        Y_PX: centres_px[:, 1],
        X_M: centres_m[:, 0],
        Y_M: centres_m[:, 1],
        SECONDS: grid.seconds,
        PER_AREA: grid.density if grid.calibrated else np.nan,
        PER_HOUR: HOUR_S * ratio(grid.seconds, grid.observed_s),
    }
    return table_of(cells, [note, *_off_grid_note(selection, grid)])


def _off_grid_note(selection: Selection, grid: HeatGrid) -> list[str]:
    """A note of the tracked time that lies outside the grid, if it should hold all."""
    options, tracks = selection.options, selection.tracks
    is_whole = selection.whole_run and not selection.study.series
    if options.zones or options.activity != "all" or not is_whole:
        return []
    tracks = tracks[selection.counted(tracks.track_id, selection.visitor_classes)]
    lacking_s = tracks.tracked_s[selection.crossed(tracks.track_id)].sum() - grid.seconds.sum()
    if lacking_s < MIN_OFF_GRID_S:
        return []
    return [f"{duration_text(lacking_s)} of tracked time lies too near the horizon to have a cell."]
