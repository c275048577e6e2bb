"""`solve` and `Memory`: the cycle of retrieve, reuse, revise and retain."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Self, TypedDict, TypeVar, Unpack

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import (
    FAULTS,
    Array,
    Habitual,
    Lenient,
    Predictable,
    Prediction,
    Problem,
    Solution,
    Usual,
)
from wellworn.core.result import Result
from wellworn.learning.stamps import Report, Stamps
from wellworn.memory.answer import Answer, visit_times
from wellworn.memory.casebase import CaseBase
from wellworn.memory.corrections import in_force
from wellworn.memory.days import Now, plans_of
from wellworn.memory.steps import Query, report, require_problem, retain, retrieve, reuse, revise
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.records import unpack_key_ids
from wellworn.memory.times import recent_stamps
from wellworn.memory.user_answers import UserAnswers

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from wellworn.learning.lessons import Lessons
    from wellworn.memory.refining import Refinement
    from wellworn.memory.store.summary import Series

Timed = TypeVar("Timed")


class Keywords(TypedDict, total=False):
    """The options of `solve`. docs/reference/library.md explains each."""

    seconds: float | None
    seed: int
    method: str
    confidence: float | None
    tolerance: float
    gap: float | None
    steady: float | None
    balance: float | None
    threads: int
    progress: Callable[[float], None] | None
    stop: Event | None


def solve(
    problem: Problem[Solution], *, remember: bool = True, **keywords: Unpack[Keywords]
) -> Result[Solution]:
    """Solve with no memory. It takes the options of `Memory.solve`, and remembers nothing."""
    options = Options(**keywords)
    query = Query(require_problem(problem))
    return report(query, revise(query, reuse(query, options), options), options)


class Memory:
    """Solved cases in one SQLite file, or in RAM with no path. Threads may share one.

    With `read_only`, the file is neither written nor upgraded.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, read_only: bool = False
    ) -> None:
        self._cases = CaseBase(None if path is None else Path(path), read_only)
        self.answers = UserAnswers(self._cases)

    def solve(
        self, problem: Problem[Solution], *, remember: bool = True, **keywords: Unpack[Keywords]
    ) -> Result[Solution]:
        """Solve with the help of similar cases, and keep the answer unless `remember` is off."""
        options = Options(**keywords)
        retrieval = retrieve(self._cases, problem, options, remember)
        outcome = reuse(retrieval.query, options)
        revision = revise(retrieval.query, outcome, options)
        retain(self._cases, retrieval, revision, options)
        return report(retrieval.query, revision, options)

    def solve_many(
        self,
        problems: Iterable[Problem[Any]],
        executor: "Executor | None" = None,
        *,
        jobs: int | None = None,
        remember: bool = True,
        done: Callable[[int, Result[Any]], None] | None = None,
        **keywords: Unpack[Keywords],
    ) -> list[Result[Any]]:
        """Solve on an executor, or else on `jobs` local processes, and store as each finishes.

        Every problem sees the memory as it was at the start. An item that fails has its `error`
        set. `done` is called with each item's index and result once that is stored.
        """
        from wellworn.memory.batches import Batch

        return Batch(self._cases, dict(keywords), done).run(problems, executor, jobs, remember)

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
        query = retrieve(self._cases, problem, options, remember=False).query
        return problem.predict(query.experience, options)

    def remember(
        self,
        problem: Problem[Solution],
        solution: Solution | None = None,
        *,
        proposed: Solution | None = None,
        lasting: bool | Collection[Any] = True,
        with_family: bool | Collection[Any] = False,
        placed: bool | Collection[Any] = True,
    ) -> Sequence[Any]:
        """Keep a solution from elsewhere, and learn habits and corrections from it.

        A route is taken as it was driven, and the rules that it broke are returned. If the
        problem's label begins with a date, the case is as old as that. What was moved since
        `proposed`, by default our closest plan of that day, becomes a correction. Unless it is
        `lasting`, that is for this day only. A job `with_family` takes its family along. Both may
        also name the moves that they are for. `placed` may name all that were moved within their
        route or line, so that this is not inferred, or be False if none were.

        The times of the problem's `visits` or `runs` teach how long things take. With no
        solution, they are all that is kept.
        """
        if solution is None:
            if not self.remember_times([problem]):
                raise InputError(
                    "give a solution, or a problem with visits or runs that have times"
                )
            return []
        fingerprint, answer, faults = self._given(problem, solution, lasting, with_family)
        if proposed is not None:
            answer = replace(answer, proposed=problem.encode(proposed))
        if (names := _choice(placed, "placed")) is not True:
            answer = replace(answer, placed=names or [])
        self._cases.retain_all([(fingerprint, answer)])
        return faults

    def remember_many(
        self,
        plans: Iterable[tuple[Problem[Any], Any]],
        *,
        lasting: bool | Collection[Any] = True,
        with_family: bool | Collection[Any] = False,
        driven: bool = False,
    ) -> list[Sequence[Any]]:
        """`remember` for pairs of a problem and its solution. One write keeps all, or none.

        Plans that were merely `driven` are a day each, and teach habits but no corrections.
        """
        given = [self._given(*plan, lasting, with_family) for plan in plans]
        self._cases.retain_all([(own, replace(answer, driven=driven)) for own, answer, _ in given])
        return [faults for _, _, faults in given]

    def remember_times(self, days: Iterable[Any]) -> int:
        """Keep only time stamps, in one write, and count them.

        The days are problems with visits or runs, or what `Fleet.read_times` gives.
        """
        reports = [own for day in days for own in _reports(day)]
        if reports:
            with self._cases.opened(write=True):
                self._cases.timekeeper.keep(self._cases.tables, reports, Now.read())
        return sum(len(own.stamps) for own in reports)

    def times(self, kind: str = "fleet") -> "Lessons | None":
        """What the time stamps of fleets, or of schedules, have taught. None if there are none."""
        with self._cases.opened():
            return self._cases.timekeeper.lessons(self._cases.tables, kind)

    def stamps(self, kind: str = "fleet") -> Stamps:
        """The time stamps that those are learned from, the oldest first."""
        with self._cases.opened():
            return recent_stamps(self._cases.tables, kind)

    def with_times(self, problem: Timed, *, confidence: float | None = None) -> Timed:
        """The problem as `solve` would plan it, to check or write plans of your own."""
        confidence = Options(confidence=confidence).confidence
        with self._cases.opened():
            return self._cases.timekeeper.with_times(self._cases.tables, problem, confidence)

    def hand_out(self, problem: Problem[Solution], solution: Solution) -> None:
        """Make a plan of ours the latest of its day again, as when a later one is undone."""
        fingerprint, answer, _ = self._given(problem, solution, True, False)
        self._cases.retain_all([(fingerprint, replace(answer, habit_given=False, reports=()))])

    def corrections(self) -> list[Correction]:
        """The corrections that hold, the oldest first."""
        with self._cases.opened():
            return in_force(self._cases.tables.corrections.all())

    def usual(self, problem: Problem[Any]) -> Usual | None:
        """The habits that bear on a problem, to hold plans against. None if there are none yet."""
        if not isinstance(problem, Habitual):
            raise InputError(f"a {type(problem).__name__} has no habits")
        return problem.usual(retrieve(self._cases, problem, Options(), False).query.experience)

    def refine(
        self, seconds: float, *, seed: int = 0, threads: int = 1, stop: Event | None = None
    ) -> "Refinement":
        """Spend idle time on better stored solutions and on audits. Ctrl-C loses nothing."""
        from wellworn.memory.refining import Refiner

        options = Options(seconds=seconds, seed=seed, threads=threads, stop=stop)
        return Refiner(self._cases, options).run()

    def forget(
        self,
        *,
        older_than: timedelta | float | None = None,
        before: date | None = None,
        series: int | None = None,
        stop: object = None,
        correction: int | None = None,
        times: bool = False,
        dry_run: bool = False,
    ) -> int:
        """Erase the cases that meet every condition given, and count them. An age is in days.

        Time stamps go by the same conditions. With `times`, only they go, and are counted.
        With the id of a `correction`, only that is dropped, and the count is 1.
        """
        from wellworn.memory.forgetting import cutoff, drop_correction, forget

        if correction is None:
            return forget(self._cases, cutoff(older_than, before), series, stop, times, dry_run)
        if times or (older_than, before, series, stop) != (None,) * 4:
            raise InputError("drop a correction by itself, with no other condition")
        return drop_correction(self._cases, correction, dry_run)

    def places_to_forget(
        self,
        *,
        older_than: timedelta | float | None = None,
        before: date | None = None,
        series: int | None = None,
        stop: object = None,
    ) -> list[str]:
        """The customers whose places, chosen by hand, `forget` erases on these conditions."""
        from wellworn.memory.forgetting import cutoff, places_meant

        return places_meant(self._cases, cutoff(older_than, before), series, stop)

    def export(self, path: str | os.PathLike[str]) -> int:
        """Write everything as JSON Lines, gzipped if the name ends in .gz. Counts the cases."""
        from wellworn.memory.exchange import export

        return export(self._cases, Path(path))

    def load(self, path: str | os.PathLike[str]) -> int:
        """Import what `export` wrote, all of it or nothing. Counts the cases."""
        from wellworn.memory.exchange import load

        return load(self._cases, Path(path))

    def series(self) -> "list[Series]":
        """What is stored, one entry for each series of related cases."""
        from wellworn.memory.store.summary import summarise

        with self._cases.opened():
            return summarise(self._cases.tables)

    def problems(
        self, *, last: int | None = None, latest_first: bool = False
    ) -> Iterator[Problem[Any]]:
        """The stored problems that can be rebuilt, one at a time, by default the oldest first."""
        from wellworn.memory.restoring import stored_problems

        return stored_problems(self._cases, last, latest_first)

    def plans(self) -> list[tuple[Problem[Any], Any]]:
        """The routes that were handed in, each after its problem. The oldest comes first."""
        from wellworn.memory.restoring import stored_plans

        return stored_plans(self._cases)

    def habits(self, series: int) -> Sequence[str]:
        """A series' strongest habits in plain words, with what each costs in its latest plan."""
        from wellworn.memory.restoring import stored_habits

        return stored_habits(self._cases, series)

    def key_sets(self, kind: str) -> list[Array]:
        """The names in each case of a kind, such as "tour", as numbers. The oldest comes first."""
        with self._cases.opened():
            found = self._cases.tables.cases.of_kind(kind)
            return [unpack_key_ids(record.key_ids, 2**31) for record in found]

    def close(self) -> None:
        self._cases.close()

    def __len__(self) -> int:
        with self._cases.opened():
            return len(self._cases.tables.cases)

    def __bool__(self) -> bool:
        """An empty memory is still a memory: `if memory:` must not skip it."""
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _given(
        self, problem: Any, solution: Any, lasting: object, with_family: object
    ) -> tuple[Fingerprint, Answer, Sequence[Any]]:
        """A solution from elsewhere as it is stored, and the rules that it broke."""
        from wellworn.core.times.dates import day_of

        reports = _reports(problem)
        if not (reports or getattr(problem, "learned_times", None)):
            problem = self.with_times(problem)  # A plan of ours was made with them.
        if isinstance(problem, Lenient):
            cost, faults = problem.review(solution)
        else:
            cost, faults = float(require_problem(problem).evaluate(solution)), []
        plan = problem.encode(solution)
        fingerprint = Fingerprint(problem.describe())
        if getattr(problem, "same_time", None):  # Its plan was shown with waits, if it was ours.
            with self._cases.opened():
                experience = self._cases.retrieve(fingerprint)
            if plans_of(experience.day, experience):
                problem = problem.with_usual_times(experience)
        day = day_of(fingerprint.description.label)
        answer = Answer(
            plan,
            cost,
            "given",
            plan,
            {FAULTS: np.array(len(faults))} if faults else {},
            habit_given=True,
            created=day.timestamp() if day else None,
            times=visit_times(problem, solution),
            lasting=_choice(lasting, "lasting"),
            with_family=_choice(with_family, "with_family"),
            reports=reports,
        )
        return fingerprint, answer, faults


def _reports(day: Any) -> list[Report]:
    if isinstance(day, Report):
        return [day]
    return day.reports() if hasattr(require_problem(day), "learn_times") else []


def _choice(given: object, keyword: str) -> bool | list[str]:
    if isinstance(given, bool | np.bool_):
        return bool(given)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"{keyword} must be True, False or a list of names, not {given!r}")
    return list(map(str, given))
