"""From a shop and its recalled cases to the plan that the user gets."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.display import counted
from wellworn.core.named import Name
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome
from wellworn.core.threads import Threads, usable_threads
from wellworn.plans.found import STEADYING_SHARE, Found, correcting_share, extra_cost, finishing
from wellworn.scheduling.as_tour import has_ties, is_tour
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.choosing import Chooser, rank
from wellworn.scheduling.freezing import as_promised, with_frozen
from wellworn.scheduling.left_out import reasons_left_out, with_successors
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.model.solutions import plan_of, solution_of
from wellworn.scheduling.model.timed_plans import without_rows
from wellworn.scheduling.progress import progress_notes, still_feasible
from wellworn.scheduling.reuse.cases import fitting_cases, narrowed
from wellworn.scheduling.reuse.changes import changes_from, changes_from_start, strongest_habits
from wellworn.scheduling.reuse.corrections import LineRules
from wellworn.scheduling.reuse.habit import Habit
from wellworn.scheduling.revising import without_jobs
from wellworn.scheduling.searching import Searcher

JOBS_PER_THREAD = 15


def plan_schedule(shop: Shop, experience: Experience, options: Options) -> Outcome:
    if shop.held:
        return _without_held(shop, experience, options)
    shop = with_frozen(shop, experience)
    with Threads(min(usable_threads(options), len(shop) // JOBS_PER_THREAD) or 1) as threads:
        return _plan(shop, experience, options, threads)


def _plan(shop: Shop, experience: Experience, options: Options, threads: Threads) -> Outcome:
    budget, habit = options.budget(), Habit.of(shop, experience)
    rules = habit.rules if habit else LineRules(shop, experience.corrections)
    is_open = not shop.is_done.all()
    is_replanning = bool(shop.start) and is_open and len(shop.lines) > 1
    steady = options.steady if is_replanning or (habit and is_open) else None
    steadying = STEADYING_SHARE * (is_replanning or steady is not None)
    correcting = (1 - steadying) * correcting_share(len(rules.lanes) - len(rules.of_families()))

    searcher = Searcher(rules, experience, options, threads)
    found, cheapest = searcher.cheapest(budget, 1 - steadying - correcting, correcting)

    chooser = Chooser(rules, searcher.engine_for, keeps_times=steady is not None)
    share = correcting and correcting / (correcting + steadying)
    standing = searcher.standing if rules.corrections else []
    best = chosen = chooser.corrected(cheapest, standing, finishing(budget).part(share))
    if not best.violations and is_replanning and searcher.start:
        start = searcher.start
        if steady is not None and shop.keeps_promises:
            start = as_promised(shop, start.plan, shop.promised)
        chosen = chooser.like_start(start, best, habit, steady, finishing(budget))
    elif not best.violations and habit and steady is not None:
        chosen = chooser.habitual(habit, best, steady, finishing(budget))
    best = min(best, chosen, key=partial(rank, shop))
    cheapest = min(cheapest, best, key=partial(rank, shop))

    told = _told(habit, rules, experience, chosen, best)
    if chosen.violations:
        return replace(_without_solution(shop, chosen, found, budget), **told)
    if habit and steady is not None:
        found.note_steadiness(told["changes"])
    outcome = _with_solution(shop, chosen, cheapest, found, searcher.bound)
    helped = fitting_cases(experience)
    return replace(outcome, helped=helped, interrupted=budget.is_interrupted, **told)


def _with_solution(
    shop: Shop, chosen: Timetable, cheapest: Timetable, found: Found, bound: float
) -> Outcome:
    is_optimal = found.is_optimal or cheapest.cost <= bound
    is_tie_proved = found.is_optimal and not (is_tour(shop) and has_ties(shop))
    if is_optimal and not is_tie_proved and cheapest.costs[shop.tie_breaker]:
        found.notes.append(f"The proof is for {shop.objective}, and not for {shop.tie_breaker}.")
    is_dearer = extra_cost(chosen.cost, cheapest.cost, ROUNDING)
    is_worse = rank(shop, cheapest) < rank(shop, chosen)
    return Outcome(
        solution_of(shop, chosen.plan),
        "optimal" if is_optimal and not is_dearer else "feasible",
        bound=cheapest.cost if is_optimal else None,
        notes=[_summary(shop, chosen), *progress_notes(shop, chosen), *found.notes],
        best=solution_of(shop, cheapest.plan) if is_worse else None,
        features={"starts": cheapest.start[shop.jobs.by_name]},
        routes=_by_line(shop, chosen.plan),
    )


def _told(
    habit: Habit | None,
    rules: LineRules,
    experience: Experience,
    chosen: Timetable,
    best: Timetable,
) -> dict[str, Any]:
    """The fields of an outcome that tell of corrections and habits."""
    told: dict[str, Any] = {"unkept": rules.unkept(chosen.plan)}
    if rules.shop.start:
        told["changes"] = changes_from_start(rules.shop, chosen, best)
    elif habit:
        told["changes"] = changes_from(habit, chosen, best)
    if habit:
        told["habits"] = partial(habits_in, rules.shop, experience, chosen.plan)
    return told


def _without_held(shop: Shop, experience: Experience, options: Options) -> Outcome:
    """Plan the jobs that are not held, and wait for none that is."""
    out, plan, told = with_successors(shop, shop.held), shop.begun, {}
    if len(out) < len(shop):
        day = without_jobs(shop, out)
        outcome = plan_schedule(day, narrowed(experience, shop, day), options)
        plan = plan_of(shop, outcome.routes)
        told = {field: getattr(outcome, field) for field in ("changes", "habits", "unkept")}
    best = still_feasible(shop, plan)
    if shop.start:
        earlier = still_feasible(shop, without_rows(shop.start, out))
        best = min(best, earlier, key=lambda timetable: len(timetable.violations))
    return replace(_without_solution(shop, best, Found(), options.budget()), **told)


def habits_in(shop: Shop, experience: Experience, plan: Plan) -> list[str]:
    habit = Habit.of(shop, experience)
    return strongest_habits(habit, plan) if habit else []


def _summary(shop: Shop, timetable: Timetable) -> str:
    costs, late = timetable.costs, np.count_nonzero(timetable.tardiness)
    lateness = f"{late} of {shop.job_count} jobs are late. " if shop.has_due_dates else ""
    unit = " min" * shop.clock.is_minutes
    totals = f"Changeovers take {costs['changeovers']:.10g}{unit}"
    until = shop.clock.text(shop.frozen_until)
    if shop.frozen:
        frozen = counted(len(shop.frozen), "operation" if shop.routings else "job")
        lateness = f"Frozen as planned until {until}: {frozen}. {lateness}"
    elif shop.frozen_until > shop.now:
        lateness = f"Nothing is frozen: no earlier plan has work before {until}. {lateness}"
    return f"{lateness}{totals}, and the last job ends at {shop.clock.text(costs['makespan'])}."


def _by_line(shop: Shop, plan: Plan) -> dict[str, list[Name]]:
    return dict(zip(shop.lines.names, solution_of(shop, plan), strict=True))


def _without_solution(shop: Shop, fullest: Timetable, found: Found, budget: Budget) -> Outcome:
    reasons = reasons_left_out(shop, fullest)
    found.notes += progress_notes(shop, fullest)
    found.note_broken(fullest.violations)
    if reasons:
        rows = "operations" if shop.routings else "jobs"
        found.notes.append(f"The fullest plan found leaves out {len(reasons)} of the {rows}.")
    return found.without_solution(budget, routes=_by_line(shop, fullest.plan), unassigned=reasons)
