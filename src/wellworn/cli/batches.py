"""wellworn solve --jobs and --scheduler: all files at once, on local workers or on Dask."""

from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from wellworn.cli.console import Progress
from wellworn.cli.tasks import Task
from wellworn.core.errors import InputError
from wellworn.core.extras import require
from wellworn.core.result import Result

CONNECT_SECONDS = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("many at once").add_mutually_exclusive_group().add_argument
    add("--jobs", type=int, metavar="N", help="solve on this many local processes")
    add("--scheduler", metavar="ADDRESS", help="solve on the workers of this Dask scheduler")


def solve_at_once(
    tasks: Sequence[Task], solve_many: Callable[..., object], args: Namespace
) -> None:
    """Each file is handed out as soon as it and those before it are done."""
    listed = [problem for task in tasks for problem in task.problems]
    results: dict[int, Result[Any]] = {}
    waiting, taken = deque(tasks), 0

    def done(index: int, result: Result[Any]) -> None:
        nonlocal taken
        results[index] = result
        progress.show(f"{len(results):,} of {len(listed):,} solved")
        while taken in results:
            waiting[0].results.append(results[taken])
            taken += 1
            if len(waiting[0].results) == len(waiting[0].problems):
                waiting.popleft().hand_out()

    with _executor(args.scheduler) as executor, Progress("batch") as progress:
        solve_many(listed, executor, jobs=args.jobs, done=done)


@contextmanager
def _executor(scheduler: str | None) -> Iterator[Any]:
    if scheduler is None:
        yield None
        return
    distributed = require("distributed", extra="dask")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"there is no Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler} has no workers") from None
        yield client.get_executor()
