"""A plant's table of changeovers, in the unit of a day's other times."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wellworn.core.errors import InputError, option
from wellworn.core.times.clock import UNITS
from wellworn.scheduling.fields import JOB_FIELDS, JOB_HINTS
from wellworn.scheduling.formats.job_columns import JobTable
from wellworn.scheduling.formats.times import TimeReader, could_be_hours
from wellworn.scheduling.model.changeovers import Matrix
from wellworn.scheduling.model.shop import Line
from wellworn.tables.grid import Grid
from wellworn.tables.matrices import read_matrix
from wellworn.tables.names import unknown_names
from wellworn.tables.questions import Judge
from wellworn.tables.titles import unit_of

FORM = (
    "changeovers need the same families or jobs along the top and down the first column, or else "
    "three columns called from, to and minutes"
)


class ChangeoverTable:
    def __init__(self, grid: Grid, options: Mapping[str, Any]) -> None:
        judge = Judge([*JOB_HINTS, *JOB_FIELDS.values()])
        self.matrix = matrix = read_matrix(grid, options, judge, FORM)
        above = (cell for line, row in grid.head if line < matrix.lines[0] for cell in row)
        units = (unit_of(cell, UNITS) for cell in above if cell not in matrix.rows)
        self._scale = next(filter(None, units), None)
        """The unit that a cell at the top names: the corner, a heading, or the times' title."""
        self.unit = self._scale or (None if matrix.in_minutes is None else 1)

    def setups(self, jobs: JobTable) -> list[str]:
        """What the table calls each job: by its own name, or else by its family."""
        is_by_job = {*jobs.names} <= self.matrix.rows.keys()
        return jobs.names if is_by_job or not jobs.families else jobs.families

    def of_day(self, jobs: JobTable, lines: Sequence[Line], times: TimeReader) -> Matrix:
        matrix, wanted, source = self.matrix, self.setups(jobs), self.matrix.grid.source
        if rows := [row for row, name in enumerate(wanted) if name not in matrix.rows]:
            cause = unknown_names([wanted[row] for row in rows], source, matrix.rows)
            remedy = "" if jobs.families else f"name any column of families with {option('family')}"
            title = jobs.table.title_of("name" if wanted is jobs.names else "family")
            raise jobs.table.error(rows[0], cause, remedy, title)
        if len(negative := matrix.costs[matrix.costs < 0]):
            mark = float(negative[0])
            raise InputError(
                f"it has a changeover of {mark:g}",
                remedy="if that means 'never', say "
                f"{option('forbidden', int(mark) if mark.is_integer() else mark)}",
                at=source,
            )
        states = [one.first for one in lines if isinstance(one.first, str)]
        needed = matrix.among([n for n in dict.fromkeys(wanted + states) if n in matrix.rows])
        scale = self._scale or times.unit
        bare = needed if matrix.in_minutes is None else matrix.costs[~matrix.in_minutes]
        has_other_unit = times.units - {1} or matrix.in_minutes is not None
        is_doubtful = could_be_hours(bare) or (1 / 60 in times.units and np.nansum(bare))
        if not scale and has_other_unit and is_doubtful:
            raise InputError(
                "the changeovers have no unit",
                remedy=f"put (min) or (h) in its first cell, or say {option('unit', 'min')} or "
                f"{option('unit', 'h')}",
                at=source,
            )
        # A change that the file lacks is one that this day does not need.
        costs = np.where(np.isnan(matrix.costs), np.inf, matrix.scaled(scale or 1))
        return Matrix(costs, matrix.names)
