"""recall -> search -> check -> store. A cold solve is the same call with nothing recalled."""

import os
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, TypedDict, Unpack

from wellworn.errors import InputError, StoreError
from wellworn.memory.answer import Answer, Fingerprint
from wellworn.memory.casebase import CaseBase
from wellworn.memory.focus import Focus, choose_focus
from wellworn.options import Options
from wellworn.problem import (
    Array,
    Case,
    Experience,
    Outcome,
    Predictable,
    Prediction,
    Problem,
    Solution,
)
from wellworn.result import Result


class Keywords(TypedDict, total=False):
    """The options of `solve`. docs/library.md explains each."""

    seconds: float | None
    seed: int
    method: str
    confidence: float | None
    tolerance: float
    steady: float | None
    threads: int
    progress: Callable[[float], None] | None


def solve(
    problem: Problem[Solution], *, remember: bool = True, **keywords: Unpack[Keywords]
) -> Result[Solution]:
    """Solve with no memory. It takes the options of `Memory.solve`, and remembers nothing."""
    options = Options(**keywords)
    _require_problem(problem)
    nothing = Experience()
    outcome = problem.search(nothing, options)
    return _result(problem, outcome, _checked_cost(problem, outcome), [], Focus(), options)


class Memory:
    """Solved cases in one SQLite file, or in RAM with no path. Threads may share one."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._cases = CaseBase(None if path is None else Path(path))
        self._lock = threading.Lock()

    def solve(
        self, problem: Problem[Solution], *, remember: bool = True, **keywords: Unpack[Keywords]
    ) -> Result[Solution]:
        """Solve with the help of similar cases, and keep the answer unless `remember` is off."""
        options = Options(**keywords)
        _require_problem(problem)
        fingerprint = Fingerprint(problem.describe())
        experience, focus = self._recall(fingerprint, options, remember)
        budget = _less_write(options, fingerprint) if remember else options
        outcome = problem.search(experience, budget)
        evidence = focus.evidence(outcome, budget)
        cost = _checked_cost(problem, outcome)
        helped = self._helped(experience, outcome)
        if remember and cost is not None:
            answer = Answer.found(problem, fingerprint.description, outcome, cost, evidence)
            try:
                with self._lock:
                    self._cases.keep(fingerprint, answer, experience.series)
            except StoreError as error:
                warnings.warn(f"the answer was not stored: {error}", stacklevel=2)
        return _result(problem, outcome, cost, helped, focus, options)

    def predict(
        self,
        problem: Problem[Solution],
        *,
        confidence: float | None = None,
        tolerance: float = 1e-4,
    ) -> Prediction:
        """The region that probably holds the optimum, calibrated if `confidence` is given."""
        options = Options(confidence=confidence, tolerance=tolerance)
        if not isinstance(problem, Predictable):
            raise InputError(f"a {type(problem).__name__} offers no region to predict")
        experience, _ = self._recall(Fingerprint(problem.describe()), options, remember=False)
        return problem.predict(experience, options)

    def remember(self, problem: Problem[Solution], solution: Solution) -> None:
        """Keep a solution from elsewhere. It becomes the habit for that problem."""
        _require_problem(problem)
        cost = float(problem.evaluate(solution))
        encoded = problem.encode(solution)
        fingerprint = Fingerprint(problem.describe())
        answer = Answer(encoded, cost, "given", encoded, fingerprint.description.features)
        with self._lock:
            self._cases.keep(fingerprint, answer, self._cases.recall(fingerprint).series)

    def rosters(self, kind: str) -> list[Array]:
        """The names in each case of a kind, such as "tour", as numbers. The oldest comes first."""
        with self._lock:
            return self._cases.rosters(kind)

    def close(self) -> None:
        with self._lock:
            self._cases.store.close()

    def __len__(self) -> int:
        with self._lock:
            return len(self._cases)

    def __bool__(self) -> bool:
        """An empty memory is still a memory: `if memory:` must not skip it."""
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recall(
        self, fingerprint: Fingerprint, options: Options, remember: bool
    ) -> tuple[Experience, Focus]:
        with self._lock:
            experience = self._cases.recall(fingerprint)
            calibration = self._cases.calibration(experience.series, options)
        repeat = experience.same is not None
        focus = choose_focus(
            calibration, fingerprint.digest, options.seed, repeat=repeat, remember=remember
        )
        return focus.applied(experience), focus

    def _helped(self, experience: Experience, outcome: Outcome) -> list[tuple[Case, float]]:
        helped = [(experience.cases[i], experience.overlaps[i]) for i in outcome.helped]
        with self._lock, suppress(StoreError):  # An answer is worth more than its explanation.
            for digest, similarity in outcome.cited.items():
                if case := self._cases.case(digest):
                    helped.append((case, similarity))
        return helped


def _require_problem(problem: object) -> None:
    if not hasattr(problem, "search"):
        raise InputError(f"expected a problem, such as a Tour, not a {type(problem).__name__}")


def _less_write(options: Options, fingerprint: Fingerprint) -> Options:
    if options.seconds is None:
        return options
    return replace(options, seconds=max(options.seconds - fingerprint.write_seconds, 0))


def _checked_cost(problem: Problem[Solution], outcome: Outcome) -> float | None:
    return None if outcome.solution is None else float(problem.evaluate(outcome.solution))


def _result(
    problem: Problem[Solution],
    outcome: Outcome,
    cost: float | None,
    helped: list[tuple[Case, float]],
    focus: Focus,
    options: Options,
) -> Result[Solution]:
    probable = focus.backs(outcome)
    return Result(
        solution=outcome.solution,
        cost=cost,
        status="probably-optimal" if probable else outcome.status,
        bound=outcome.bound,
        confidence=options.confidence if probable else None,
        seconds=options.elapsed,
        problem=problem,
        interrupted=outcome.interrupted,
        changes=outcome.changes,
        helped=helped,
        notes=[*outcome.notes, *focus.notes(outcome)],
    )
