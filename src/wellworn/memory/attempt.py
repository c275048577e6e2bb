"""The steps of one solve. The middle one needs no file, so it can run on another machine."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from wellworn.errors import InputError, StoreError
from wellworn.memory.answer import Answer, Fingerprint
from wellworn.memory.casebase import CaseBase
from wellworn.memory.focus import Focus, choose_focus
from wellworn.memory.packing import MALFORMED
from wellworn.options import Options
from wellworn.problem import Case, Experience, Outcome, Problem
from wellworn.result import Result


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
        if self.write_seconds and options.seconds is not None:
            options = replace(options, seconds=max(options.seconds - self.write_seconds, 0))
        outcome = self._search(options)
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
            changes=outcome.changes,
            helped=cited or helped,
            likeness="similarity" if cited else "overlap",
            notes=[*outcome.notes, *self.focus.notes(outcome)],
        )

    def _search(self, options: Options) -> Outcome:
        """A file can hold anything under a right checksum. That must not cost the answer."""
        recalled = self.experience
        try:
            return self.problem.search(recalled, options)
        except MALFORMED as error:
            if isinstance(error, InputError) or not (recalled.cases or recalled.same):
                raise
            cause = repr(error)
        outcome = self.problem.search(Experience(), options)  # Raises if the problem is at fault.
        warnings.warn(f"what was recalled is unusable and was skipped: {cause}", stacklevel=4)
        return outcome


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
            if remember and options.seconds is not None:
                cases.parts.prepare(fingerprint.description)
        self._view = cases.working
        repeat = experience.same is not None
        focus = choose_focus(
            calibration, fingerprint.digest, options.seed, repeat=repeat, remember=remember
        )
        write_seconds = fingerprint.write_seconds if remember else None
        self.attempt = Attempt(problem, focus.applied(experience), focus, write_seconds)

    def finish(self, checked: CheckedOutcome, options: Options) -> Result[Any]:
        cited = None
        if checked.answer is not None:
            try:
                with self._cases.opened(write=True):
                    cited = self._cited(checked.outcome)
                    self._keep(checked.answer)
            except StoreError as error:
                warnings.warn(f"the answer was not stored: {error}", stacklevel=3)
        if cited is None and checked.outcome.cited:
            # An answer is worth more than its explanation.
            with suppress(StoreError), self._cases.opened():
                cited = self._cited(checked.outcome)
        return self.attempt.result(checked, options, cited)

    def _keep(self, answer: Answer) -> None:
        cases, recalled = self._cases, self.attempt.experience
        # Meanwhile another solve may have begun this series, or it may have been forgotten.
        if recalled.series is None or cases.working is not self._view:
            recalled = replace(recalled, series=cases.recall(self._fingerprint).series)
        cases.keep(self._fingerprint, answer, recalled)

    def _cited(self, outcome: Outcome) -> list[tuple[Case, float]]:
        working, description = self._cases.working, self._fingerprint.description
        return [
            (found[1], similarity)
            for digest, similarity in outcome.cited.items()
            if (found := working.same(digest, description))
        ]


def require_problem(problem: object) -> None:
    if not hasattr(problem, "search"):
        raise InputError(f"expected a problem, such as a Tour, not a {type(problem).__name__}")
