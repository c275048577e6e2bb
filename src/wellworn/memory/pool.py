"""Local worker processes, of which any may die without taking the others' work with it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.connection import wait
from typing import Any

_STOP = threading.Event()
"""A worker's own stop token, since the caller's cannot be pickled."""


class LocalPool:
    """One executor a worker, since a `ProcessPoolExecutor` breaks as a whole."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._latest: dict[ProcessPoolExecutor, Future[Any]] = {}
        self._stop_reader, self._stop_writer = multiprocessing.Pipe(duplex=False)

    def submit(self, task: Callable[[threading.Event], Any]) -> Future[Any]:
        """The caller keeps no more than `size` tasks unfinished."""
        for worker in [worker for worker, future in self._latest.items() if future.done()]:
            try:
                return self._give(worker, task)
            except BrokenExecutor:
                del self._latest[worker]
                worker.shutdown()
        fresh = ProcessPoolExecutor(1, initializer=_start_worker, initargs=(self._stop_reader,))
        return self._give(fresh, task)

    def stop(self) -> None:
        """Set every worker's token. None reads the message, so all see it."""
        if not self._stop_reader.poll():
            self._stop_writer.send(None)

    def close(self) -> None:
        for worker, future in self._latest.items():
            worker.shutdown(wait=future.done())

    def _give(
        self, worker: ProcessPoolExecutor, task: Callable[[threading.Event], Any]
    ) -> Future[Any]:
        self._latest[worker] = worker.submit(_interruptibly, task)
        return self._latest[worker]


def _start_worker(stop_reader: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, args=(stop_reader,), daemon=True).start()


def _follow_parent(stop_reader: Any) -> None:
    """Stop when it says so, and exit when it does."""
    if parent := multiprocessing.parent_process():
        wait([stop_reader, parent.sentinel])
        _STOP.set()
        parent.join()
        os._exit(1)


def _interruptibly(task: Callable[[threading.Event], Any]) -> Any:
    """Ctrl-C stops a search, and leaves an idle worker alone."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return task(_STOP)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
