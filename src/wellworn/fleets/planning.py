"""From a fleet and what the memory recalls of it, to the plan that the user gets."""

import math

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome, relative_gap
from wellworn.fleet import Fleet
from wellworn.fleets.finding import Finding
from wellworn.fleets.habit import Habit
from wellworn.fleets.haste import hasty_plan, in_haste
from wellworn.fleets.model import DEAREST_LEG, LONG_LEG, Model
from wellworn.fleets.obstacles import hopeless_stops, listing, overload
from wellworn.fleets.racing import Race
from wellworn.fleets.recollection import precedents, standing_plans
from wellworn.fleets.steady import steady_plans
from wellworn.fleets.strings import walker_for
from wellworn.fleets.walker import Walker, routes_of
from wellworn.routing.model.sites import Rows

WORK_PER_STOP, MOST_WORK = 250_000, 500_000_000
SMALL = 15
"""Up to this many stops, more time than the usual work takes finds nothing more."""
# What it takes to name, check and encode a plan, and so is kept back from the search's time.
FINISHING_SECONDS, FINISHING_SECONDS_PER_STOP = 1e-3, 1.5e-5
STEADYING_SHARE = 0.4
SHORTFALL_SHARE = 0.2
ROUNDING = 1e-13


def plan_fleet(fleet: Fleet, experience: Experience, options: Options) -> Outcome:
    if options.method != "auto":
        raise InputError(f"a fleet has only the method 'auto', not {options.method!r}")
    if len(fleet) == 1:
        return Outcome([], "optimal", bound=0.0)
    found = Finding()
    if reasons := _proofs_of_failure(fleet, options, found):
        return Outcome(None, "infeasible", notes=reasons, interrupted=found.interrupted)

    habit = _habit(fleet, experience)
    steadying = habit is not None and options.steady is not None
    found.plans += standing_plans(fleet, experience)
    share = 1 - STEADYING_SHARE if steadying else 1
    with found.interruptible():
        if (routes := _search(fleet, experience, options, share, found)) is not None:
            found.plans.append(habit.follow(routes, idling=steadying) if habit else routes)
    if not found.plans:
        return Outcome(None, "unknown", notes=found.notes, interrupted=found.interrupted)

    chosen = best = _cheapest(fleet, found.plans)
    extra = 0.0
    if habit and steadying:
        chosen, extra = _steadiest(habit, best, options, found)
    return Outcome(
        fleet.plan(chosen),
        "feasible",
        notes=found.notes,
        helped=found.helped,
        interrupted=found.interrupted,
        best=fleet.plan(best) if extra else None,
        changes=habit.changes(chosen, extra) if habit else None,
    )


def _proofs_of_failure(fleet: Fleet, options: Options, found: Finding) -> list[str]:
    hopeless = hopeless_stops(fleet)
    reasons = [f"{fleet.names[row]!r} cannot be served, {why}." for row, why in hopeless.items()]
    if crowded := overload(fleet, np.delete(np.arange(len(fleet)), list(hopeless))):
        reasons.append(f"Too few vehicles: {crowded}.")
        if not hopeless:
            reasons.append(_serve_most(Model(fleet), options, found)[0])
    return reasons


def _habit(fleet: Fleet, experience: Experience) -> Habit | None:
    case = experience.same or (experience.cases[0] if experience.series is not None else None)
    return Habit(fleet, experience, case) if case else None


def _search(
    fleet: Fleet, experience: Experience, options: Options, share: float, found: Finding
) -> list[Rows] | None:
    if in_haste(fleet, options):
        routes = hasty_plan(fleet, options, found)
        if routes or found.interrupted:
            return routes
    model = Model(fleet)
    walker = found.walker = walker_for(model, options.seed)
    if progress := options.progress:
        walker.on_best = lambda cost: progress(model.user_cost(cost))
    known = dict(precedents(model, experience))
    race = Race(walker, _budget(model, options, share), known)
    with found.interruptible():
        race.run()
    found.helped = race.helped
    found.notes.append(_account(race))
    if walker.best is not None:
        return model.vehicle_rows(routes_of(walker.best))
    if found.plans or found.interrupted:
        return None
    left_out, whole = _serve_most(model, options, found)
    if whole is None:
        found.notes += ["No plan served all: too few vehicles, or too little time.", left_out]
    return whole


def _cheapest(fleet: Fleet, plans: list[list[Rows]]) -> list[Rows]:
    """The first of those that tie, so that a standing plan gives way only to a better one."""
    costs = list(map(fleet.total, plans))
    return next(plan for plan, cost in zip(plans, costs, strict=True) if _ties(cost, min(costs)))


def _steadiest(
    habit: Habit, best: list[Rows], options: Options, found: Finding
) -> tuple[list[Rows], float]:
    """The affordable plan closest to the habit, and the share that it costs above the best."""
    assert options.steady is not None
    fleet, walker = habit.fleet, found.walker
    cheapest = fleet.total(best)
    limit = cheapest + options.steady * abs(cheapest)
    affordable = [best, *(plan for plan in found.plans if fleet.total(plan) <= limit)]
    if walker and walker.best is not None and not found.interrupted:
        budget = _budget(walker.model, options, 1, STEADYING_SHARE)
        with found.interruptible():
            for plan in steady_plans(habit, walker, options.steady, limit, budget):
                affordable.append(habit.follow(plan, idling=True))
    chosen = max(affordable, key=habit.likeness)
    cost = fleet.total(chosen)
    extra = 0.0 if _ties(cost, cheapest) else relative_gap(cost, cheapest)
    found.notes.append(f"Kept {habit.kept(chosen):.0%} of the usual legs, for {extra:.2%} more.")
    return chosen, extra


def _budget(model: Model, options: Options, of_time: float, of_work: float = 1) -> Budget:
    """Seconds if the user set them, and counted work otherwise."""
    seconds = of_time * (
        options.remaining - FINISHING_SECONDS - FINISHING_SECONDS_PER_STOP * model.size
    )
    work = of_work * min(WORK_PER_STOP * model.size, MOST_WORK)
    counted = options.seconds is None or (model.size <= SMALL and seconds > 1)
    return Budget(seconds, work if counted else math.inf)


def _ties(cost: float, cheapest: float) -> bool:
    return cost <= cheapest + ROUNDING * abs(cheapest)


def _account(race: Race) -> str:
    walker, adapted = race.walker, len(race.adapted)
    return (
        f"Raced {adapted} adapted plans and {max(race.starts - adapted, 0)} cold starts: "
        f"{walker.steps:,} steps, {walker.work:,} units of work."
    )


def _serve_most(model: Model, options: Options, found: Finding) -> tuple[str, list[Rows] | None]:
    """Search with a prize for each stop: which ones are left out, or the plan if none is."""
    prize = min(4 * LONG_LEG + max(model.fixed_costs), DEAREST_LEG)
    walker = Walker(model, options.seed, model.problem_data(model.costs, prize))
    walker.prices.scale(math.inf)
    walker.offer(empty := walker.solution([]))
    with found.interruptible():
        budget = _budget(model, options, SHORTFALL_SHARE, SHORTFALL_SHARE)
        walker.anneal(walker.descend(empty), budget, 1, 0.1, 0.1)
    routes = model.vehicle_rows(routes_of(walker.best or empty))
    missing = np.setdiff1d(model.rows[1:], np.concatenate([model.rows[:1], *routes])).tolist()
    if not missing:
        return "", routes
    return f"The fullest plan found leaves out {listing(model.fleet, missing)}.", None
