"""The steps of one solve. The middle one needs no file, so it can run on another machine."""

import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from wellworn.core.errors import InputError, StoreError
from wellworn.core.options import Options
from wellworn.core.problem import Case, Experience, Outcome, Problem
from wellworn.core.result import Result
from wellworn.memory.answer import Answer
from wellworn.memory.casebase import CaseBase
from wellworn.memory.focus import Focus, choose_focus
from wellworn.memory.store.file import BRIEF_SECONDS
from wellworn.memory.store.fingerprint import Fingerprint

MEMORY_SHARE = 0.1
"""The most of a time limit that recalling and storing may take from the search."""
# What a write is expected to take.
WRITE_SECONDS = 1e-3
WRITE_SECONDS_PER_KEY = 2e-6
WRITE_SECONDS_PER_BYTE = 3e-9
LEAST_WAIT_SECONDS = 0.02
"""For a lock. It lets another process finish an ordinary write."""


@dataclass(frozen=True, slots=True)
class CheckedOutcome:
    """An outcome with its true cost, and with the answer to store if one is wanted."""

    outcome: Outcome
    cost: float | None
    answer: Answer | None


@dataclass(frozen=True, slots=True)
class Attempt:
    """A problem and what was recalled for it: all that a worker needs."""

    problem: Problem[Any]
    experience: Experience
    focus: Focus
    write_seconds: float | None = None
    """The time to keep back for storing the answer. None if it is not to be stored."""

    @classmethod
    def cold(cls, problem: Problem[Any]) -> Self:
        require_problem(problem)
        return cls(problem, Experience(), Focus())

    def run(self, options: Options) -> CheckedOutcome:
        """Search, and check the solution by code apart from the search."""
        problem = self.problem
        outcome = problem.search(self.experience, self._for_search(options))
        evidence = self.focus.evidence(outcome, options)
        cost = None if outcome.solution is None else float(problem.evaluate(outcome.solution))
        if cost is None or self.write_seconds is None:
            return CheckedOutcome(outcome, cost, None)
        answer = Answer.found(problem, outcome, cost, evidence, options.elapsed)
        return CheckedOutcome(outcome, cost, answer)

    def result(
        self,
        checked: CheckedOutcome,
        options: Options,
        cited: list[tuple[Case, float]] | None = None,
    ) -> Result[Any]:
        outcome, experience = checked.outcome, self.experience
        helped = [(experience.cases[i], experience.overlaps[i]) for i in outcome.helped]
        probable = self.focus.backs(outcome)
        return Result(
            solution=outcome.solution,
            cost=checked.cost,
            status="probably-optimal" if probable else outcome.status,
            bound=outcome.bound,
            confidence=options.confidence if probable else None,
            seconds=options.elapsed,
            problem=self.problem,
            interrupted=outcome.interrupted,
            routes=outcome.routes,
            unassigned=outcome.unassigned,
            changes=outcome.changes,
            helped=cited or helped,
            likeness="similarity" if cited else "overlap",
            notes=[*outcome.notes, *self.focus.notes(outcome)],
        )

    def _for_search(self, options: Options) -> Options:
        """With a clock of its own, so that a large problem's recall cannot use up its time."""
        if options.seconds is None:
            return options
        taken = min(options.elapsed + (self.write_seconds or 0), MEMORY_SHARE * options.seconds)
        return replace(options, seconds=options.seconds - taken, started=time.perf_counter())


class Errand:
    """The file's side of one solve: it recalls when it is made, and stores when it is finished."""

    def __init__(
        self, cases: CaseBase, problem: Problem[Any], options: Options, remember: bool
    ) -> None:
        require_problem(problem)
        self._cases = cases
        self._fingerprint = fingerprint = Fingerprint(problem.describe())
        with cases.opened():
            experience = cases.recall(fingerprint)
            calibration = cases.calibration(experience.series, options)
        self._view = cases.working
        repeat = experience.same is not None
        focus = choose_focus(
            calibration, fingerprint.digest, options.seed, repeat=repeat, remember=remember
        )
        write_seconds = expected_write_seconds(fingerprint) if remember else None
        self.attempt = Attempt(problem, focus.applied(experience), focus, write_seconds)

    def finish(self, checked: CheckedOutcome, options: Options) -> Result[Any]:
        cited = None
        if checked.outcome.cited:
            # An answer is worth more than its explanation.
            with suppress(StoreError), self._cases.opened():
                cited = self._cited(checked.outcome)
        if checked.answer is not None:
            timeout = min(max(options.remaining, LEAST_WAIT_SECONDS), BRIEF_SECONDS)
            try:
                self._cases.retain(self._fingerprint, checked.answer, self._recalled, timeout)
            except StoreError as error:
                warnings.warn(f"the answer was not stored: {error}", stacklevel=3)
        return self.attempt.result(checked, options, cited)

    def _recalled(self) -> Experience:
        cases, recalled = self._cases, self.attempt.experience
        # Meanwhile another solve may have begun this series, or it may have been forgotten.
        if recalled.series is None or cases.working is not self._view:
            return replace(recalled, series=cases.recall(self._fingerprint).series)
        return recalled

    def _cited(self, outcome: Outcome) -> list[tuple[Case, float]]:
        working, description = self._cases.working, self._fingerprint.description
        return [
            (found[1], similarity)
            for digest, similarity in outcome.cited.items()
            if (found := working.same(digest, description))
        ]


def expected_write_seconds(problem: Fingerprint) -> float:
    return (
        WRITE_SECONDS
        + WRITE_SECONDS_PER_KEY * len(problem.description.keys)
        + WRITE_SECONDS_PER_BYTE * sum(map(len, problem.parts.values()))
    )


def require_problem(problem: object) -> None:
    if not hasattr(problem, "search"):
        raise InputError(f"expected a problem, such as a Tour, not a {type(problem).__name__}")
