"""NumPy's linear algebra on one thread.

Our matrices are too small to gain from more. Once woken, each of OpenBLAS's threads spins for a
tenth of a second, which is longer than many a solve.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy  # noqa: F401  (The controller finds only libraries that are loaded.)
from threadpoolctl import ThreadpoolController


class _Limit:
    """The limit holds for the whole process, so the last solve to leave is the one to lift it."""

    def __init__(self) -> None:
        self._libraries, self._lock = ThreadpoolController(), threading.Lock()
        self._users, self._limit = 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


one_blas_thread = _Limit()
