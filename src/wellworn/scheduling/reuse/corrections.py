"""The corrections of a schedule, in today's jobs and lines."""

from collections.abc import Sequence

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.plans.corrections import Rules
from wellworn.plans.violation import Violation
from wellworn.scheduling.check import check
from wellworn.scheduling.model.shop import Plan, Shop
from wellworn.scheduling.model.timed_plans import with_row, without_rows
from wellworn.scheduling.revising import best_place

REPEATED = 2
"""On so many days in a row, moves of a family's jobs to one line make that its usual line."""


class LineRules(Rules):
    def __init__(self, shop: Shop, corrections: Sequence[Correction]) -> None:
        super().__init__(corrections, len(shop), len(shop.lines))
        self.shop = shop

    def of_families(self) -> dict[int, int]:
        """The part of `lanes` that comes from corrections of whole families."""
        return {row: own for row, own in self.lanes.items() if self.of_row[row].about == "family"}

    def repeated(self) -> dict[int, tuple[int, float]]:
        """The families whose jobs were moved again and again, with the line and the last day."""
        days: dict[str, dict[float, set[str]]] = {}
        for own in self.corrections:
            if own.about == "lane" and own.lasting and own.family:
                days.setdefault(own.family, {}).setdefault(own.day, set()).add(own.choice)
        found = {}
        for name, moves in days.items():
            last = [*moves][-REPEATED:]
            choice, *others = set.union(*(moves[day] for day in last))
            family, line = self.shop.family_names.find(name), self._lane(choice)
            if len(last) == REPEATED and not others and family is not None and line is not None:
                found[family] = line, last[-1]
        return found

    def _rows(self, correction: Correction) -> Sequence[int]:
        shop = self.shop
        family = shop.families.find(correction.family) if shop.families else None
        if correction.about == "family":
            rows, line = shop.family == family, self._lane(correction.choice)
            if shop.routings and line is not None:  # It is about the operations of that line.
                rows &= shop.lines.can_make[line]
            return np.flatnonzero(rows).tolist()
        row = shop.jobs.find(correction.subject)
        # An order number that comes again for another product is another job.
        is_judged = correction.family and shop.families
        return [] if row is None or (is_judged and shop.family[row] != family) else [row]

    def _anchor(self, name: str) -> Sequence[int] | None:
        return None if (row := self.shop.jobs.find(name)) is None else [row]

    def _lane(self, name: str) -> int | None:
        return self.shop.lines.find(name)

    def obstacle(self, row: int, lane: int) -> str:
        shop, names = self.shop, self.shop.lines.names
        if run := shop.run_of.get(row):
            return "" if run.line == names[lane] else f"{run.job} has begun on {run.line}"
        job = shop.jobs.names[row]
        if (line := shop.pinned.get(row, lane)) != lane:
            return f"{job} is pinned to {names[line]}"
        if not shop.lines.can_make[lane, row]:
            return f"{names[lane]} cannot make {job}, or is locked"
        return "" if shop.fits[lane, row] else f"{job} is too long for the hours of {names[lane]}"

    def faults(self, plan: Plan) -> Sequence[Violation]:
        return check(self.shop, plan).violations

    def with_row(self, plan: Plan, row: int, lane: int) -> Plan:
        return with_row(
            without_rows(plan, [row]), row, lane, best_place(self.shop, plan, lane, row)
        )

    def fixed(self, lane: int) -> int:
        return len(self.shop.fixed[lane])
