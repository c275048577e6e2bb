"""Driven days planned again, each from the days before it alone, for several values of `steady`."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.result import finished
from wellworn.memory import Memory
from wellworn.replaying.tradeoff import Day, Tradeoff, Trial
from wellworn.routing.check import path
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan
from wellworn.routing.model.solutions import plan_of
from wellworn.routing_problem import RoutingProblem

STEADY = (0, 0.02, 0.05, 0.1, 0.25)
MOST_DAYS = 20
"""Unless more are asked for."""


def replay_driven(
    plans: Sequence[tuple[Any, Any]],
    last: int | None,
    done: Callable[[Day], None] | None,
    steady: float | Sequence[float] | None = None,
    **keywords: Any,
) -> Tradeoff:
    """The last days are planned. The memory learns what was driven, and never its own plans."""
    if not all(isinstance(problem, RoutingProblem) for problem, _ in plans):
        raise InputError("only tours and fleets can be compared with the plans that were driven")
    if len(plans) < 2:
        raise InputError("it takes two driven plans or more: one to learn from, and one to plan")
    shares = STEADY if steady is None else np.ravel(steady).tolist()
    if not (checked := [Options(**keywords, steady=share) for share in shares]):
        raise InputError("steady needs at least one share")
    first = len(plans) - min(last or min(len(plans) // 2, MOST_DAYS), len(plans) - 1)
    budget, days = Budget(stop=checked[0].stop), []
    with Memory() as memory, budget.interruptible():
        memory.remember_many(plans[:first])
        for number, (problem, driven) in enumerate(plans[first:], first + 1):
            trials = [_trial(memory, problem, driven, s, keywords) for s in sorted({*shares})]
            days.append(
                Day(
                    problem.label or str(number),
                    problem.review(driven)[0],
                    bool(problem.violations(driven)),
                    trials,
                )
            )
            memory.remember(problem, driven)
            if done:
                done(days[-1])
    kinds = (kind for problem, _ in plans for kind in problem.instance.types)
    is_priced = any(kind.fixed_cost or kind.cost_per_hour for kind in kinds)
    return Tradeoff(days, first, "cheaper" if is_priced else "shorter", budget.is_interrupted)


def _trial(
    memory: Memory, problem: Any, driven: Any, steady: float, keywords: dict[str, Any]
) -> Trial:
    result = finished(memory.solve(problem, remember=False, steady=steady, **keywords))
    if result.solution is None:
        return Trial(steady, None, None, None)
    instance = problem.instance
    theirs, ours = plan_of(instance, driven), plan_of(instance, result.solution)
    legs = _legs(instance, theirs)
    legs_kept = (legs & _legs(instance, ours)).total() / legs.total() if legs else 1.0
    customers_kept = _customers_kept(instance, theirs, ours) if instance.is_fleet else None
    return Trial(steady, result.cost, customers_kept, legs_kept)


def _legs(instance: Instance, plan: Plan) -> Counter[tuple[int, int]]:
    routes = zip(instance.vehicles, plan, strict=False)
    return Counter(
        leg for kind, rows in routes if len(rows) for leg in pairwise(path(kind, rows).tolist())
    )


def _customers_kept(instance: Instance, driven: Plan, plan: Plan) -> float:
    """Where vehicles have no names, the routes are paired so that they share the most stops."""
    theirs, ours = (
        [{*rows[instance.is_stop[rows]].tolist()} for rows in p] for p in (driven, plan)
    )
    if any(kind.name for kind in instance.types):
        pairs = list(zip(theirs, ours, strict=False))
    else:
        from scipy.optimize import linear_sum_assignment

        shared = np.array([len(a & b) for a in theirs for b in ours]).reshape(
            len(theirs), len(ours)
        )
        matched = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        pairs = [(theirs[a], ours[b]) for a, b in matched]
    stops = set().union(*theirs)
    return sum(len(a & b) for a, b in pairs) / len(stops) if stops else 1.0
