"""From a fleet and what the memory recalls of it, to the plan that the user gets."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from wellworn.errors import InputError
from wellworn.fleets.fleet import Fleet
from wellworn.fleets.habit import Habit
from wellworn.fleets.model import DEAREST_LEG, LONG_LEG, Model
from wellworn.fleets.obstacles import hopeless_stops, listing, overload
from wellworn.fleets.racing import Race
from wellworn.fleets.recollection import precedents, recalled
from wellworn.fleets.steady import steady_plans
from wellworn.fleets.walker import Walker, routes_of
from wellworn.options import Options
from wellworn.problem import Experience, Outcome, relative_gap
from wellworn.sites.sites import Rows
from wellworn.tours.engine.budget import Budget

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
    hopeless = hopeless_stops(fleet)
    crowded = overload(fleet, np.delete(np.arange(len(fleet)), list(hopeless)))
    if hopeless:
        notes = [f"{fleet.names[row]!r} cannot be served, {why}." for row, why in hopeless.items()]
        return Outcome(
            None, "infeasible", notes=notes + [f"Too few vehicles: {crowded}."] * bool(crowded)
        )
    model = Model(fleet)
    if crowded:
        left_out, _ = _serve_most(model, options)
        return Outcome(None, "infeasible", notes=[f"Too few vehicles: {crowded}.", left_out])
    return _search(model, experience, options)


def _search(model: Model, experience: Experience, options: Options) -> Outcome:
    fleet, walker = model.fleet, Walker(model, options)
    if progress := options.progress:
        walker.on_best = lambda cost: progress(model.user_cost(cost))
    plans = list(_standing_plans(fleet, experience))
    known = dict(precedents(model, experience))
    case = experience.same or (experience.cases[min(known)] if known else None)
    if case is None and experience.cases and experience.overlaps[0] > 0.5:
        case = experience.cases[0]
    habit = Habit(fleet, experience, case) if case else None
    steadying = habit is not None and options.steady is not None

    race = Race(walker, _budget(model, options, 1 - STEADYING_SHARE * steadying), known)
    interrupted = False
    try:
        race.run()
    except KeyboardInterrupt:
        interrupted = True
    notes = [_account(race)]
    if walker.best is None and not plans:
        left_out, whole = ("", None) if interrupted else _serve_most(model, options)
        if whole is None:
            cause = "No plan was found that serves all: too few vehicles, or too little time."
            return Outcome(
                None, "unknown", notes=[*notes, cause, left_out], interrupted=interrupted
            )
        plans.append(whole)
    if walker.best is not None:
        found = model.vehicle_rows(routes_of(walker.best))
        plans.append(habit.follow(found, idling=steadying) if habit else found)

    costs = [fleet.evaluate(fleet.plan(routes)) for routes in plans]
    cheapest = min(costs)
    routes = best = next(p for p, c in zip(plans, costs, strict=True) if _ties(c, cheapest))
    extra = 0.0
    if habit and options.steady is not None:
        limit = cheapest + options.steady * abs(cheapest)
        affordable = [best, *(p for p, cost in zip(plans, costs, strict=True) if cost <= limit)]
        try:
            if walker.best is not None and not interrupted:
                budget = _budget(model, options, 1, STEADYING_SHARE)
                for plan in steady_plans(habit, walker, limit, options, budget):
                    affordable.append(habit.follow(plan, idling=True))
        except KeyboardInterrupt:
            interrupted = True
        routes = max(affordable, key=habit.likeness)
        cost = fleet.evaluate(fleet.plan(routes))
        extra = 0.0 if _ties(cost, cheapest) else relative_gap(cost, cheapest)
        notes.append(f"Kept {habit.kept(routes):.0%} of the usual legs, for {extra:.2%} more.")
    return Outcome(
        fleet.plan(routes),
        "feasible",
        notes=notes,
        helped=race.helped,
        interrupted=interrupted,
        best=fleet.plan(best) if extra else None,
        changes=habit.changes(routes, extra) if habit else None,
    )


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
        f"{walker.steps:,} local searches, {walker.work:,} moves weighed."
    )


def _standing_plans(fleet: Fleet, experience: Experience) -> Iterator[list[Rows]]:
    """Earlier plans that are still valid as they stand. No answer may be worse than these."""
    alike = [
        c for c, share in zip(experience.cases, experience.overlaps, strict=True) if share == 1
    ]
    plans = [(case, True) for case in alike[:1] + [c for c in alike[1:] if c.habit_given]]
    if experience.same:
        plans = [(experience.same, True), (experience.same, False), *plans]
    for case, habit in plans:
        routes = recalled(fleet, experience, case, habit=habit)
        with suppress(InputError):
            fleet.evaluate(fleet.plan(routes))
            yield routes


def _serve_most(model: Model, options: Options) -> tuple[str, list[Rows] | None]:
    """Search with a prize for each stop: which ones are left out, or the plan if none is."""
    prize = min(4 * LONG_LEG + max(model.fixed_costs), DEAREST_LEG)
    walker = Walker(model, options, model.problem_data(model.costs, prize))
    walker.prices.scale(math.inf)
    walker.offer(empty := walker.solution([]))
    with suppress(KeyboardInterrupt):
        budget = _budget(model, options, SHORTFALL_SHARE, SHORTFALL_SHARE)
        walker.anneal(walker.descend(empty), budget, 1, 0.1, 0.1)
    routes = model.vehicle_rows(routes_of(walker.best or empty))
    missing = np.setdiff1d(model.rows[1:], np.concatenate([model.rows[:1], *routes])).tolist()
    if not missing:
        return "", routes
    return f"The fullest plan found leaves out {listing(model.fleet, missing)}.", None
