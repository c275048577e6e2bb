"""From a tour and what the memory recalls of it, to the plan that the user gets."""

import math
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome, relative_gap
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.exact import MAX_EXACT, obstacle
from wellworn.routing.tsp.habit import Habit, standing_cases
from wellworn.routing.tsp.solving import FoundLoop, find_loop
from wellworn.routing.tsp.steady import steadiest
from wellworn.tour import Tour

# What it takes to name, check and encode a plan, and so is kept back from the search's time.
FINISHING_SECONDS, FINISHING_SECONDS_PER_STOP = 1e-4, 8e-7
STEADYING_SHARE = 0.4


def plan_tour(tour: Tour, experience: Experience, options: Options) -> Outcome:
    if options.method != "auto":
        from wellworn.papers import classic

        return classic.search(tour, experience, options)

    circuit = Circuit(tour, merge=len(tour) > MAX_EXACT)
    share = 1 - STEADYING_SHARE if options.steady is not None and experience.cases else 1
    found = find_loop(circuit, experience, options, share * _seconds_left(tour, options))
    if found.loop is None:
        return _failure(circuit, found)

    case = experience.same or (experience.cases[found.helped[0]] if found.helped else None)
    habit = Habit(circuit, experience, case) if case else None
    rows = habit.follow(found.loop) if habit else circuit.rows(found.loop)
    priced = [(tour.total(plan), plan) for plan in (*_standing_plans(tour, experience), rows)]
    cost, best = min(priced, key=itemgetter(0))
    if cost == math.inf:
        return _failure(circuit, found)

    rows, extra, interrupted = best, 0.0, found.interrupted
    if habit and options.steady is not None and not interrupted:
        rows, interrupted = steadiest(habit, best, options, Budget(_seconds_left(tour, options)))
        if (steady_cost := tour.total(rows)) > cost:
            extra = relative_gap(steady_cost, cost)
        else:
            best = rows
    plan = tour.plan(rows)
    changes = habit.changes(rows, plan, extra) if habit else None
    if changes and options.steady is not None:
        found.notes.append(f"Kept {changes.kept:.0%} of the usual legs, for {extra:.2%} more.")
    return Outcome(
        plan,
        "optimal" if found.proved and not extra else "feasible",
        bound=tour.total(best) if found.proved else None,
        notes=found.notes,
        helped=found.helped,
        focused=found.focused and not extra,
        interrupted=interrupted,
        best=tour.plan(best) if extra else None,
        changes=changes,
        evidence=found.evidence,
    )


def _seconds_left(tour: Tour, options: Options) -> float:
    return options.remaining - FINISHING_SECONDS - FINISHING_SECONDS_PER_STOP * len(tour)


def _standing_plans(tour: Tour, experience: Experience) -> Iterator[Ints]:
    """Earlier plans that are still valid as they stand. An answer must beat them."""
    for case, habit in standing_cases(experience):
        with suppress(InputError):
            yield tour.rows(tour.plan(tour.recalled(experience, case, habit=habit)))


def _failure(circuit: Circuit, found: FoundLoop) -> Outcome:
    """No plan was found that avoids the forbidden legs."""
    reason = obstacle(circuit)
    if reason or found.loop is None:
        return Outcome(None, "infeasible", notes=[reason or "Every order takes a forbidden leg."])
    notes = [*found.notes, "Every plan found takes a forbidden leg. More time may help."]
    return Outcome(None, "unknown", notes=notes, interrupted=found.interrupted)
