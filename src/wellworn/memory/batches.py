"""Many problems at once: the parent recalls and stores, and workers only search."""

import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

from wellworn.core.errors import InputError, StoreError
from wellworn.core.options import Options
from wellworn.core.problem import Problem
from wellworn.core.result import Result
from wellworn.memory.attempt import Attempt, CheckedOutcome, Errand
from wellworn.memory.casebase import CaseBase
from wellworn.memory.pool import LocalPool

MOST_JOBS = 256
MOST_IN_FLIGHT = 1024
SILENT_SECONDS = 10
"""After so long with no result, an executor is asked whether it still takes tasks."""

Task: TypeAlias = Callable[[], tuple[CheckedOutcome, float]]


class Batch:
    def __init__(
        self, cases: CaseBase, options: Options, done: Callable[[int, Result[Any]], None] | None
    ) -> None:
        if options.progress:
            raise InputError("workers cannot report progress: pass done= to follow a batch")
        self._cases, self._options, self._done = cases, options, done
        self._errands: dict[int, Errand] = {}
        self._results: dict[int, Result[Any]] = {}

    def run(
        self,
        problems: Iterable[Problem[Any]],
        executor: Executor | None,
        jobs: int | None,
        remember: bool,
    ) -> list[Result[Any]]:
        if jobs is not None and not (isinstance(jobs, Integral) and 1 <= jobs <= MOST_JOBS):
            raise InputError(f"jobs must be from 1 to {MOST_JOBS}, not {jobs!r}")
        if not isinstance(executor, Executor | None):
            raise InputError("give a concurrent.futures.Executor, such as client.get_executor()")
        # All recall comes first, so that no answer depends on which worker was quicker.
        for index, problem in enumerate(problems):
            try:
                self._errands[index] = Errand(self._cases, problem, self._options, remember)
            except StoreError:
                raise
            except Exception as error:
                self._report(index, failure(problem, error))
        if executor is not None:
            self._work_through(executor.submit, MOST_IN_FLIGHT, retry=True)
            if self._errands:
                warnings.warn("the executor broke, so local processes take over", stacklevel=3)
        pool = LocalPool(jobs or _cores())
        try:
            self._work_through(pool.submit, pool.size, retry=False)
        finally:
            pool.close()
        return [self._results[index] for index in range(len(self._results))]

    def _work_through(self, submit: Callable[[Task], Future[Any]], room: int, retry: bool) -> None:
        """With `retry`, it ends when the executor breaks, and the items left stay to be done."""
        waiting = deque(self._errands)
        running: dict[Future[Any], int] = {}
        finished: list[tuple[int, Future[Any]]] = []
        try:
            while waiting or running or finished:
                while waiting and len(running) < room:
                    index = waiting.popleft()
                    running[self._submit(submit, index, retry)] = index
                while finished:  # Only now, so that no worker waits for a write.
                    self._finish(*finished.pop(), retry)
                done = wait(running, SILENT_SECONDS if retry else None, FIRST_COMPLETED).done
                finished = [(running.pop(future), future) for future in done]
                # A task that Dask was fetching when its scheduler died never ends.
                if retry and (any(map(_is_lost, done)) if done else running and _refuses(submit)):
                    waiting.clear()
                    _cancel(running)
        finally:
            _cancel(running)

    def _submit(
        self, submit: Callable[[Task], Future[Any]], index: int, retry: bool
    ) -> Future[Any]:
        attempt = self._errands[index].attempt
        attempt = replace(attempt, experience=attempt.experience.portable())
        try:
            return submit(partial(search, attempt, self._options))
        except Exception as error:
            refused: Future[Any] = Future()
            refused.set_exception(BrokenExecutor(error) if retry else error)
            return refused

    def _finish(self, index: int, future: Future[Any], retry: bool) -> None:
        errand = self._errands[index]
        if retry and _is_lost(future):
            return
        try:
            checked, seconds = future.result()
        except Exception as error:
            result = failure(errand.attempt.problem, error)
        else:
            result = replace(errand.finish(checked, self._options), seconds=seconds)
        del self._errands[index]
        self._report(index, result)

    def _report(self, index: int, result: Result[Any]) -> None:
        self._results[index] = result
        if self._done:
            self._done(index, result)


def search(attempt: Attempt, options: Options) -> tuple[CheckedOutcome, float]:
    """What a worker runs. The clock starts here."""
    options = replace(options, started=time.perf_counter())
    return attempt.run(options), options.elapsed


def failure(problem: Problem[Any], error: Exception) -> Result[Any]:
    cause = "its worker died" if isinstance(error, BrokenExecutor) else str(error) or repr(error)
    notes = [f"This item failed: {cause}"]
    return Result(None, None, "unknown", None, None, 0.0, problem, notes=notes, error=error)


def _is_lost(future: Future[Any]) -> bool:
    """Dask raises no `BrokenExecutor`: it cancels its tasks, and later refuses new ones."""
    return future.cancelled() or isinstance(future.exception(), BrokenExecutor)


def _refuses(submit: Callable[[Any], Future[Any]]) -> bool:
    try:
        submit(int)
    except Exception:
        return True
    return False


def _cancel(running: dict[Future[Any], int]) -> None:
    while running:
        running.popitem()[0].cancel()


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_JOBS)
