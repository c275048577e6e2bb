"""From an instance and its recalled cases to the plan that the user gets, with either engine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome
from wellworn.plans.changes import Changes
from wellworn.plans.found import STEADYING_SHARE, Found, correcting_share, extra_cost, finishing
from wellworn.plans.violation import too_late
from wellworn.routing.check import check
from wellworn.routing.day.goods import stranded
from wellworn.routing.day.reasons import reasons
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Plan
from wellworn.routing.model.sites import Name
from wellworn.routing.model.solutions import plan_of, routes_of, solution_of
from wellworn.routing.model.usual_times import UsualTimes
from wellworn.routing.reuse.cases import standing_plans
from wellworn.routing.reuse.changes import changes_from
from wellworn.routing.reuse.choosing import ROUNDING, Checked, Chooser, Engine
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.reuse.week_corrections import rules_of
from wellworn.routing.workload import Workload

BALANCING_SHARE = 0.5
"""The share of a time limit that goes to equal days. With no limit, they are extra work."""


def plan_routes(
    instance: Instance,
    engine: Engine,
    experience: Experience,
    options: Options,
    times: UsualTimes | None = None,
    workload: Workload | None = None,
) -> Outcome:
    budget, steady, is_replanning = options.budget(), options.steady, bool(engine.start)
    habit = Habit.of(instance, experience, times)
    rules = habit.rules if habit else rules_of(instance, experience.corrections)
    if habit and steady is not None and options.seconds is not None and not is_replanning:
        _ = habit.territories, habit.leg_penalties  # So that both searches share this time.
    balancing = BALANCING_SHARE if workload and options.seconds is not None else 0
    steadying = STEADYING_SHARE * (is_replanning or bool(habit and steady is not None))
    steadying *= 1 - balancing
    correcting = (1 - balancing - steadying) * correcting_share(len(rules.lanes))
    found = engine.search(experience, budget, 1 - balancing - steadying - correcting)
    if habit and not (found.helped or habit.is_from_people or experience.same):
        habit = None  # Its stops have the same names, but lie otherwise.

    chooser = Chooser(engine, rules, habit, steady, options.balance or 0)
    if not (cheapest := chooser.cheapest(standing_plans(instance, experience), found.plan)):
        return found.without_solution(budget)
    share = correcting and correcting / (correcting + steadying + balancing)
    best = chosen = chooser.corrected(cheapest, finishing(budget).part(share))
    rest = finishing(budget)
    rest = rest.part(steadying / (steadying + balancing)) if balancing else rest
    if is_replanning:
        chosen = chooser.like_start(best, rest)
    elif habit and steady is not None:
        chosen = chooser.habitual(best, rest)
    told: dict[str, Any] = {}
    paid = 0.0
    if workload:
        before = best if is_replanning else chosen
        chosen = chooser.equal(workload, best, chosen, finishing(budget))
        paid = extra_cost(best.cost + chosen.cost - before.cost, best.cost, ROUNDING)
        paid = min(paid, options.balance or 0) if is_replanning else paid  # The rest is steadiness.
        told["balance"] = workload.balance(before.schedule, chosen.schedule, paid)
        found.notes.append(str(told["balance"]))
    extra = extra_cost(chosen.cost, best.cost, ROUNDING)
    is_dearer = bool(
        extra or (best is not cheapest and extra_cost(chosen.cost, cheapest.cost, ROUNDING))
    )

    told["unkept"] = rules.unkept(chosen.plan)
    if habit:
        changes = changes_from(habit, chosen.plan, max(extra - paid, 0))
        if instance.is_fleet:
            changes = replace(
                changes, cheapest=routes_of(instance, (best if extra else chosen).plan)
            )
        if steady is not None:
            found.note_steadiness(changes)
        # It learns the habit anew, as a result must not hold on to the penalties.
        told |= {
            "changes": changes,
            "habits": partial(habits_in, instance, experience, chosen.plan),
        }
    if instance.progress:
        found.notes += _notes_on_day(instance, chosen.schedule)
    if not found.keeps_rules and chosen.schedule.violations:
        return replace(_without_solution(instance, chosen, found, budget), **told)
    return Outcome(
        solution_of(instance, chosen.plan),
        "optimal" if found.is_optimal and not is_dearer else "feasible",
        bound=min(cheapest.cost, chosen.cost) if found.is_optimal else None,
        notes=found.notes,
        helped=found.helped,
        focused=found.focused and not is_dearer,
        interrupted=budget.is_interrupted,
        best=solution_of(instance, cheapest.plan) if is_dearer else None,
        evidence=found.evidence,
        features=found.features,
        model_state=found.model_state,
        routes=routes_of(instance, chosen.plan) if instance.is_fleet else None,
        unassigned=_unassigned(instance, chosen, found) if instance.is_fleet else {},
        **told,
    )


def habits_in(instance: Instance, experience: Experience, plan: Plan) -> list[str]:
    from wellworn.routing.reuse.strongest import strongest_habits

    habit = Habit.of(instance, experience)
    return strongest_habits(habit, plan) if habit else []


class UsualRoutes:
    """The habit of one day, to hold any of its plans against."""

    def __init__(self, habit: Habit) -> None:
        self._habit, self._instance = habit, habit.instance

    def changes(self, plan: Any, cheapest: Any = None) -> Changes:
        instance, extra = self._instance, 0.0
        rows = plan_of(instance, plan)
        if cheapest is not None:
            costs = (check(instance, own).cost for own in (rows, plan_of(instance, cheapest)))
            extra = extra_cost(next(costs), next(costs), ROUNDING)
        return replace(changes_from(self._habit, rows, extra), cheapest=cheapest)

    def habits(self, plan: Any) -> Sequence[str]:
        from wellworn.routing.reuse.strongest import strongest_habits

        return strongest_habits(self._habit, plan_of(self._instance, plan))


def _without_solution(
    instance: Instance, fullest: Checked, found: Found, budget: Budget
) -> Outcome:
    left_out = fullest.schedule.unassigned
    if len(required := left_out[np.isinf(instance.stops.prize[left_out])]):
        names = ", ".join(map(repr, instance.sites.named(required)))
        found.notes.append(f"The fullest plan found leaves out {names}.")
    found.note_broken(fullest.schedule.violations)
    routes, unassigned = routes_of(instance, fullest.plan), _unassigned(instance, fullest, found)
    return found.without_solution(budget, routes=routes, unassigned=unassigned)


def _unassigned(instance: Instance, checked: Checked, found: Found) -> dict[Name, str]:
    left_out = reasons(instance, checked.plan, checked.schedule, found.reasons)
    return {instance.sites.names[row]: why for row, why in left_out.items()}


def _notes_on_day(instance: Instance, schedule: Evaluation) -> list[str]:
    """What is stranded, and the rules that no plan can keep any more."""
    notes = [
        f"{instance.vehicle_names[vehicle]} broke down with the goods for "
        f"{', '.join(map(repr, instance.sites.named(np.array(rows))))}."
        for vehicle, rows in stranded(instance).items()
    ]
    return notes + too_late(schedule.unavoidable)
