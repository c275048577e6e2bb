"""Local worker processes, of which any may die without taking the others' work with it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any


class LocalPool:
    """One executor a worker, since a `ProcessPoolExecutor` breaks as a whole."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._latest: dict[ProcessPoolExecutor, Future[Any]] = {}

    def submit(self, task: Callable[[], Any]) -> Future[Any]:
        """The caller keeps no more than `size` tasks unfinished."""
        for worker in [worker for worker, future in self._latest.items() if future.done()]:
            try:
                return self._give(worker, task)
            except BrokenExecutor:
                del self._latest[worker]
                worker.shutdown()
        return self._give(ProcessPoolExecutor(1, initializer=_settle), task)

    def close(self) -> None:
        for worker, future in self._latest.items():
            worker.shutdown(wait=future.done())

    def _give(self, worker: ProcessPoolExecutor, task: Callable[[], Any]) -> Future[Any]:
        self._latest[worker] = worker.submit(_interruptibly, task)
        return self._latest[worker]


def _settle() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _interruptibly(task: Callable[[], Any]) -> Any:
    """Ctrl-C stops a search, and leaves an idle worker alone."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return task()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
