"""The four steps of case-based reasoning: retrieve, reuse, revise, retain (Aamodt and Plaza 1994).

Reuse and revise need no file, so they can run on another machine.
"""

import time
import warnings
from dataclasses import replace
from typing import Any, NamedTuple

from wellworn.core.errors import InputError, StoreError
from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome, Problem
from wellworn.core.result import Result, set_aside
from wellworn.memory.answer import Answer
from wellworn.memory.casebase import CaseBase
from wellworn.memory.focus import Focus, choose_focus
from wellworn.memory.store.file import BRIEF_SECONDS
from wellworn.memory.store.fingerprint import Fingerprint

MEMORY_SHARE = 0.1
"""The most of a time limit that retrieving and retaining may take from the search."""
MIN_LOCK_WAIT_SECONDS = 0.02
"""Even past the time limit, another process may finish an ordinary write."""


class Query(NamedTuple):
    """A problem and what was retrieved for it: all that a worker needs."""

    problem: Problem[Any]
    experience: Experience = Experience()
    focus: Focus = Focus()
    write_seconds: float | None = None
    """The time to keep back for retaining the answer. None if it is not to be retained."""


class Retrieval(NamedTuple):
    """A query, with what `retain` needs to file its answer."""

    query: Query
    fingerprint: Fingerprint
    working_set: object
    """It is replaced when cases are forgotten, which outdates the query's series."""


class Revision(NamedTuple):
    """An outcome with its true cost, and with the answer to retain if one is wanted."""

    outcome: Outcome
    cost: float | None = None
    answer: Answer | None = None


def retrieve(cases: CaseBase, problem: Problem[Any], options: Options, remember: bool) -> Retrieval:
    """Find similar cases, and choose between a focused and a full search."""
    started = time.perf_counter()
    if getattr(require_problem(problem), "learn_times", False):
        with cases.opened():
            problem = cases.timekeeper.with_times(cases.tables, problem, options.confidence)
    fingerprint = Fingerprint(problem.describe())
    with cases.opened():
        experience = cases.with_choice(
            fingerprint.description, cases.retrieve(fingerprint), options
        )
        # Where arrivals can be promised, a confidence is about those, and not about the cost.
        is_promised = getattr(problem, "promises", False)
        calibration = None if is_promised else cases.calibration(experience, options)
    repeat = experience.same is not None
    focus = choose_focus(
        calibration, fingerprint.digest, options.seed, repeat=repeat, remember=remember
    )
    # Until a write has been timed, this read of the same problem stands in for one.
    write_seconds = cases.write_seconds or time.perf_counter() - started
    query = Query(problem, focus.applied(experience), focus, write_seconds if remember else None)
    return Retrieval(query, fingerprint, cases.working)


def reuse(query: Query, options: Options) -> Outcome:
    """Let the problem's own search adapt the cases."""
    if options.balance is not None and not hasattr(query.problem, "balance_by"):
        raise InputError("only a fleet can be solved with balance")
    if options.seconds is not None:  # A new clock, so that a slow retrieval cannot use it all up.
        taken = min(options.elapsed + (query.write_seconds or 0), MEMORY_SHARE * options.seconds)
        options = replace(options, seconds=options.seconds - taken, started=time.perf_counter())
    outcome = query.problem.search(query.experience, options)
    if outcome.interrupted and options.stop:  # A user's search may catch Ctrl-C by itself.
        options.stop.set()
    if outcome.evidence is None or query.focus.admits_evidence(outcome, options):
        return outcome
    return replace(outcome, evidence=None)


def revise(query: Query, outcome: Outcome, options: Options) -> Revision:
    """Check and price the solution by code apart from the search."""
    if outcome.solution is None:
        return Revision(outcome)
    problem = outcome.problem or query.problem
    cost = float(problem.evaluate(outcome.solution))
    if query.write_seconds is None:
        return Revision(outcome, cost)
    return Revision(outcome, cost, Answer.found(problem, outcome, cost, options.elapsed))


def retain(cases: CaseBase, retrieval: Retrieval, revision: Revision, options: Options) -> None:
    """Store the answer as a case. A failure only warns, as the user still wants the answer."""
    query, fingerprint, working_set = retrieval

    def basis() -> Experience:
        # Meanwhile another solve may have begun this series, or it may have been forgotten.
        if query.experience.series is None or cases.working is not working_set:
            return replace(query.experience, series=cases.retrieve(fingerprint).series)
        return query.experience

    if revision.answer is not None:
        timeout = min(max(options.remaining, MIN_LOCK_WAIT_SECONDS), BRIEF_SECONDS)
        try:
            cases.retain(fingerprint, revision.answer, basis, timeout)
        except StoreError as error:
            warnings.warn(f"the answer was not stored: {error}", stacklevel=3)


def report(query: Query, revision: Revision, options: Options) -> Result[Any]:
    outcome, experience = revision.outcome, query.experience
    probable = query.focus.is_probably_optimal(outcome)
    unkept = [
        f"Your correction “{own}” was not kept: {why}." for own, why in outcome.unkept.items()
    ]
    return Result(
        solution=outcome.solution,
        cost=revision.cost,
        status="probably-optimal" if probable else outcome.status,
        bound=outcome.bound,
        confidence=options.confidence if probable else None,
        seconds=options.elapsed,
        problem=outcome.problem or query.problem,
        interrupted=outcome.interrupted,
        routes=outcome.routes,
        unassigned={**outcome.unassigned, **set_aside(query.problem)},
        changes=outcome.changes,
        balance=outcome.balance,
        unkept=outcome.unkept,
        _habits=outcome.habits,
        helped=[(experience.cases[i], experience.overlaps[i]) for i in outcome.helped],
        likeness="of the names shared" if experience.examples is None else "similarity",
        notes=[*outcome.notes, *unkept, *query.focus.notes(outcome)],
        analysis=outcome.analysis,
    )


def require_problem(problem: Problem[Any]) -> Problem[Any]:
    if not hasattr(problem, "search"):  # `isinstance` of a protocol is too slow for every solve.
        raise InputError(f"expected a problem, such as a Tour, not a {type(problem).__name__}")
    return problem
