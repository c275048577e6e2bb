"""The rules that a history broke, counted by kind."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from wellworn.core.display import counted, some_of
from wellworn.plans.violation import Violation
from wellworn.routing.model.solutions import plan_of
from wellworn.routing.problem import RoutingProblem
from wellworn.scheduling.schedule import Schedule

KINDS = {
    "driver": "Drivers who are not among the vehicles",
    "vehicles": "More routes than vehicles",
    "required": "Required vehicles that stayed at home",
    "capacity": "Overloads",
    "window": "Late visits",
    "repeated": "Stops visited twice",
    "reload": "Returns to the depot on the way",
    "hours": "Routes that ended after hours",
    "shift": "Shifts that were too long",
    "break": "Late breaks",
    "skills": "Visits without the skills",
    "max_stops": "Routes with too many stops",
    "max_distance": "Routes that were too long",
}
KINDS_IN_SCHEDULES = {
    "line": "Jobs on a line that cannot make them",
    "pinned": "Jobs that left the line they were pinned to",
    "done": "Begun jobs that were moved",
    "forbidden": "Forbidden changeovers",
    "after": "Jobs before those that they wait for",
    "hours": "Jobs that ended after hours",
}
DRIVERS_SHOWN = 8


def summary(days: Iterable[tuple[Any, Any, Sequence[Any]]]) -> list[str]:
    """A line for each kind, with an example. A day is a problem, its plan and its violations."""
    found: defaultdict[str, list[tuple[RoutingProblem, Violation]]] = defaultdict(list)
    followed = ""
    for problem, plan, violations in days:
        followed, kinds, certain = problem.terms.followed, KINDS_IN_SCHEDULES, violations
        if not isinstance(problem, Schedule):
            kinds, certain = KINDS, (*problem.faults, *_certain(problem, plan, violations))
        for fault in certain:
            found[kinds.get(fault.rule, "Other rules broken")].append((problem, fault))
    lines = []
    for kind, faults in found.items():
        plans, (problem, first) = len({id(problem) for problem, _ in faults}), faults[0]
        count, example = len(faults), f"{problem.label}: {first}"
        if first.rule == "driver":
            names = list(dict.fromkeys(repr(fault.vehicle) for _, fault in faults))
            count = len(names)
            example = some_of(names, DRIVERS_SHOWN)
        lines.append(f"  {kind}: {count:,}, in {counted(plans, 'plan')} ({example})")
    return [f"Learned as {followed}, although rules were broken:", *lines] if lines else []


def _certain(problem: RoutingProblem, plan: Any, faults: Sequence[Violation]) -> list[Violation]:
    """The checker counts a stop's whole load at each of its visits, which may feign an overload."""
    instance = problem.instance
    twice = {*instance.sites.rows([f.stop for f in faults if f.rule == "repeated"]).tolist()}
    if not twice:
        return list(faults)
    loads = (instance.stops.demand + instance.stops.pickup).max(axis=1, initial=0)
    doubt = {
        name: sum(loads[row] for row in rows.tolist() if row in twice)
        for name, rows in zip(instance.vehicle_names, plan_of(instance, plan), strict=False)
    }
    return [f for f in faults if f.rule != "capacity" or (f.amount or 0) > doubt[str(f.vehicle)]]
