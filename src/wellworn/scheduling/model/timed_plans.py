"""Plans that keep some jobs back, and edits that keep those times."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wellworn.core.named import Rows
from wellworn.scheduling.model.shop import Plan


class TimedPlan(list[Rows]):
    """A plan in which some jobs wait although they could start, as for a more urgent one's crew."""

    def __init__(self, plan: Iterable[Rows], not_before: Mapping[int, float]) -> None:
        super().__init__(plan)
        self.not_before = not_before


def timed(plan: Plan, not_before: Mapping[int, float]) -> Plan:
    return TimedPlan(plan, not_before) if not_before else list(plan)


def not_before(plan: Plan) -> Mapping[int, float]:
    return plan.not_before if isinstance(plan, TimedPlan) else {}


def without_rows(plan: Plan, dropped: Sequence[int] | Rows) -> Plan:
    gone = {*np.asarray(dropped).tolist()}
    times = {job: time for job, time in not_before(plan).items() if job not in gone}
    return timed([rows[~np.isin(rows, dropped)] for rows in plan], times)


def with_row(plan: Plan, job: int, line: int, place: int) -> Plan:
    lines = [*plan[:line], np.insert(plan[line], place, job), *plan[line + 1 :]]
    return timed(lines, not_before(plan))
