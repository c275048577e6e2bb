"""recall -> search -> check -> store. A cold solve is the same call with nothing recalled."""

import os
import threading
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self, TypedDict, Unpack

from wellworn.errors import InputError, StoreError
from wellworn.memory.casebase import Answer, CaseBase, Fingerprint
from wellworn.options import Options
from wellworn.problem import Experience, Origin, Outcome, Problem, Solution
from wellworn.result import Result

# What a write is expected to take, and so is kept back from the search's time.
WRITE_SECONDS = 5e-4
WRITE_SECONDS_PER_KEY = 1.5e-6
WRITE_SECONDS_PER_BYTE = 3e-9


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
    return _checked(problem, problem.search(nothing, options), nothing, options)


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
        with self._lock:
            experience = self._cases.recall(fingerprint)
        outcome = problem.search(
            experience, _less_write(options, fingerprint) if remember else options
        )
        result = _checked(problem, outcome, experience, options)
        if remember and result.cost is not None:
            answer = _answer(problem, outcome, result.cost, fingerprint)
            try:
                with self._lock:
                    self._cases.keep(fingerprint, answer, experience.series, outcome.lessons)
            except StoreError as error:
                warnings.warn(f"the answer was not stored: {error}", stacklevel=2)
        return replace(result, seconds=options.elapsed)

    def remember(self, problem: Problem[Solution], solution: Solution) -> None:
        """Keep a solution from elsewhere. It becomes the habit for that problem."""
        _require_problem(problem)
        cost = float(problem.evaluate(solution))
        encoded = problem.encode(solution)
        fingerprint = Fingerprint(problem.describe())
        answer = Answer(encoded, cost, "given", encoded, fingerprint.description.features)
        with self._lock:
            self._cases.keep(fingerprint, answer, self._cases.recall(fingerprint).series, None)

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


def _require_problem(problem: object) -> None:
    if not hasattr(problem, "search"):
        raise InputError(f"expected a problem, such as a Tour, not a {type(problem).__name__}")


def _less_write(options: Options, fingerprint: Fingerprint) -> Options:
    if options.seconds is None:
        return options
    write = (
        WRITE_SECONDS
        + WRITE_SECONDS_PER_KEY * len(fingerprint.description.keys)
        + WRITE_SECONDS_PER_BYTE * sum(map(len, fingerprint.parts.values()))
    )
    return replace(options, seconds=max(options.seconds - write, 0))


def _checked(
    problem: Problem[Solution], outcome: Outcome, experience: Experience, options: Options
) -> Result[Solution]:
    cost = None if outcome.solution is None else float(problem.evaluate(outcome.solution))
    return Result(
        solution=outcome.solution,
        cost=cost,
        status=outcome.status,
        bound=outcome.bound,
        confidence=None,
        seconds=options.elapsed,
        problem=problem,
        interrupted=outcome.interrupted,
        helped=[(experience.cases[i], experience.overlaps[i]) for i in outcome.helped],
        notes=outcome.notes,
    )


def _answer(
    problem: Problem[Solution], outcome: Outcome, cost: float, fingerprint: Fingerprint
) -> Answer:
    habit = best = problem.encode(outcome.solution)
    if outcome.best is not None:
        best, cost = problem.encode(outcome.best), float(problem.evaluate(outcome.best))
    origin: Origin = "focused" if outcome.focused else "full"
    features = {**fingerprint.description.features, **outcome.features}
    return Answer(best, cost, origin, habit, features)
