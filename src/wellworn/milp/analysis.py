"""Duals of a solution, and the conflict in an infeasible model. Each is worked out on first use."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from wellworn.core.options import Options
from wellworn.core.problem import Array
from wellworn.milp.highs import HighsSession
from wellworn.milp.model import Model
from wellworn.milp.program import Floats, Program
from wellworn.milp.solver import Solver

CONFLICT_SECONDS = 10.0
ROWS_SHOWN = 12


class Analysis:
    """`x` is None for an infeasible model. `duals` spares a linear program its second solve."""

    def __init__(self, model: Model, x: Floats | None, duals: Floats | None = None) -> None:
        self._model, self._x, self._known = model, x, duals

    @cached_property
    def duals(self) -> dict[Hashable, float] | None:
        if self._duals is None:
            return None
        values = self._model.sign * self._duals + 0.0
        return dict(zip(self._model.row_names, values.tolist(), strict=True))

    @cached_property
    def reduced_costs(self) -> dict[Any, float] | None:
        if self._duals is None:
            return None
        stated = self._model.stated
        # From the stated rows alone, as those of the indicators stand for bounds.
        values = stated.c - stated.matrix.T @ self._duals
        return self._model.by_name(self._model.sign * values + 0.0)

    @property
    def conflict(self) -> list[Hashable] | None:
        if self._x is not None:
            return None
        return [self._model.row_names[row] for row in self._model.rows[self._conflict[0]]]

    def notes(self) -> list[str]:
        if (rows := self.conflict) is None:
            return []
        if not rows:
            return ["The variables' own bounds and types leave no solution, whatever the rows."]
        more = f" and {len(rows) - ROWS_SHOWN:,} more" if len(rows) > ROWS_SHOWN else ""
        listed = ", ".join(map(str, rows[:ROWS_SHOWN])) + more
        notes = [f"Within the variables' bounds, these rows cannot all hold: {listed}."]
        return notes if self._conflict[1] else [*notes, "Time ran out, so fewer may be to blame."]

    @cached_property
    def _duals(self) -> Floats | None:
        """For the stated rows, and for a minimisation."""
        model, found = self._model, self._known
        if found is None and self._x is not None:
            found = Solver(model.program, Options()).duals(self._x)
        if found is None:
            return None
        duals = np.zeros(len(model.stated.row_lower))
        duals[model.rows] = found[: len(model.rows)]
        return duals

    @cached_property
    def _conflict(self) -> tuple[list[int], bool]:
        return _irreducible_rows(self._model.program, len(self._model.rows))


def _irreducible_rows(program: Program, count: int) -> tuple[list[int], bool]:
    """A deletion filter on halves (Chinneck 2008): drop rows for as long as no solution appears.

    Only the first `count` rows may go. Also returns whether each that is left was shown to matter.
    """
    program, options = program.without_costs(), Options(seconds=CONFLICT_SECONDS)
    budget, box = options.budget(), (program.lower, program.upper)
    session = HighsSession(program, box, options, integral=False)
    session.configure({"presolve": "off"})  # So that there is a ray, and a basis to go on from.
    rows = np.arange(count)
    groups: list[Array] = [rows]
    if session.run(budget).status != "infeasible":
        session = HighsSession(program, box, options, integral=True)
    elif (ray := session.dual_ray()) is not None:
        groups = [rows[ray[:count] != 0], rows[ray[:count] == 0]]
    needed: list[int] = []
    while groups and not budget.expired:
        if not len(group := groups[-1]):
            groups.pop()
            continue
        session.enforce(group, False)
        status = session.run(budget).status
        if budget.expired:
            break
        groups.pop()
        if status != "infeasible":
            session.enforce(group, True)
            if len(group) == 1:
                needed.append(int(group[0]))
            else:
                groups += np.array_split(group, 2)
    if budget.is_interrupted:
        raise KeyboardInterrupt
    return sorted([*needed, *(row for group in groups for row in group.tolist())]), not groups
