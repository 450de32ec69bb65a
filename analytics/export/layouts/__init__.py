"""Reports arranged for a reader. A report's definition names the function that does it."""

import pkgutil
from typing import Literal, TypeAlias

from analytics.export.grid import Grid
from analytics.measures.reports import REPORTS
from analytics.model.study import ReportOptions, Study
from analytics.render.chart_data import FilteredStudy

# One page for a layman; a few pages; or a workbook, which has room for every interval.
Room: TypeAlias = Literal["page", "document", "workbook"]


class Printing(FilteredStudy):
    """One report of a study, and the room that there is for it."""

    def __init__(self, report: str, study: Study, options: ReportOptions, room: Room) -> None:
        super().__init__(study, options)
        self.report, self.room = REPORTS[report], room
        self.own = self.table(
            report, *(split for split in options.by if split in self.report.splits)
        )


def grids_of(printing: Printing) -> list[Grid]:
    if not (printing.report.layout and len(printing.own)):
        return []
    layout = pkgutil.resolve_name(f"{__name__}.{printing.report.layout}")
    return [grid for grid in layout(printing) if grid.rows]
