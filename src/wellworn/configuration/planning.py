"""One solve of a configuration: the choice of engine, and the answer in the user's terms."""

import math
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from wellworn.configuration.counts import Counts
from wellworn.configuration.linear import ExactSearch, unmet_demand
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome, Status
from wellworn.search.focusing import FocusedSearch
from wellworn.search.problem import LARGEST_ENTRY
from wellworn.search.space import State

if TYPE_CHECKING:
    from wellworn.configuration.configuration import Configuration


def plan(problem: "Configuration", experience: Experience, options: Options) -> Outcome:
    if problem.is_delegated and options.method == "auto":
        exactly = options if options.confidence else replace(options, tolerance=0)
        outcome = problem.milp.search(experience, exactly)
        notes = ["The catalogue is large, so it was treated as an integer program.", *outcome.notes]
        if outcome.status == "infeasible":
            notes.append(unmet_demand(problem.counts, options))
        return replace(outcome, notes=notes)
    if problem.is_delegated:
        experience = Experience()  # What was recalled is an integer program's.
    if problem.is_linear and options.method == "auto":
        outcome = _cheapest(problem.counts, experience, options)
    else:
        outcome = _searched(problem.counts, experience, options)
    if outcome.solution is None:
        return outcome
    return replace(outcome, solution=problem.parts(outcome.solution))


def _cheapest(counts: Counts, experience: Experience, options: Options) -> Outcome:
    engine = ExactSearch(counts)
    outcome = FocusedSearch(counts, experience, options, engine).run()
    if outcome.status == "infeasible":
        return replace(outcome, notes=[unmet_demand(counts, options)])
    if engine.finished_by_highs:
        return replace(outcome, notes=[*outcome.notes, "HiGHS finished the search."])
    return outcome


def _searched(counts: Counts, experience: Experience, options: Options) -> Outcome:
    """By the general searches. The order is first solved without the user's functions."""
    problem = counts.problem
    plain = _cheapest(counts, Experience(), replace(options, method="auto", progress=None))
    if plain.solution is None or (plain.interrupted and problem.is_linear):
        return plain
    start: State = plain.solution
    cut_short = problem.cost is not None and (counts.upper == LARGEST_ENTRY).any()
    if cut_short:
        counts = copy(counts)
        horizon = np.maximum(counts.plenty, start) + 1
        counts.upper = np.where(counts.upper == LARGEST_ENTRY, horizon, counts.upper)
    search = FocusedSearch(counts, experience, options)
    if options.method == "auto":
        search.walk.cost(start)
        if problem.cost is None and search.walk.best < math.inf and plain.status == "optimal":
            search.proved = True  # The cheapest of all parts lists is allowed.
    search.interrupted = plain.interrupted
    outcome = search.run()
    if cut_short and outcome.status in ("optimal", "infeasible"):
        note = "Higher counts than were tried may cost less: give limits for a proof."
        status: Status = "unknown" if outcome.solution is None else "feasible"
        return replace(outcome, status=status, bound=None, notes=[*outcome.notes, note])
    return outcome
