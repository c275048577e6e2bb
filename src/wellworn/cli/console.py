"""Exit codes, and everything that goes to stderr."""

import os
import sys
import time
from pathlib import Path
from typing import Self, TextIO

from wellworn.core.display import figure, printable
from wellworn.core.errors import InputError, Option, Wording

NO_SOLUTION = 1
BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141

QUIET_SECONDS = 1.0
BAR_WIDTH = 30


def say(message: object) -> None:
    _to_stderr(printable(str(message)))


def complain(message: object) -> None:
    say(f"wellworn: {worded(message)}")


def worded(message: object) -> str:
    return Flags().message(message) if isinstance(message, InputError) else str(message)


class Flags(Wording):
    """The command's wording of an error, in which options are flags."""

    def option(self, option: Option) -> str:
        flag = f"--{option.name.replace('_', '-')}"
        values = (value for value in option.values if value is not True)  # A switch takes none.
        return " ".join(f"{flag} {value!r}" for value in values) or flag


def flush_stdout() -> None:
    """Raise now if what was printed cannot be written, as on a full disk."""
    try:
        print(end="", flush=True)
    except OSError:
        _discard(sys.stdout)
        raise


def _discard(stream: TextIO) -> None:
    """Send the rest to nowhere. Python flushes once more as it exits, which must not fail again."""
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _to_stderr(text: str, end: str = "\n") -> None:
    """A log that cannot be written is no reason to lose a plan."""
    try:
        print(text, end=end, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


class ProgressBar:
    """The share of a job that is done. A log gets one line, as the job begins."""

    def __init__(self, label: str) -> None:
        self._label, self._live, self._begun = printable(label), sys.stderr.isatty(), False

    def __call__(self, share: float) -> None:
        if self._live:
            bar = "#" * round(share * BAR_WIDTH)
            _to_stderr(f"\r{self._label} [{bar:{BAR_WIDTH}}] {share:4.0%}", end="")
        elif not self._begun:
            _to_stderr(self._label)
        self._begun = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live and self._begun:
            _to_stderr("")


class Progress:
    """The best cost so far, once a search has run for a second. A log gets a line now and then."""

    def __init__(self, label: str) -> None:
        self._label = printable(label)
        self._started = time.perf_counter()
        self._due = QUIET_SECONDS
        self._live = sys.stderr.isatty()
        self._width = 0

    def __call__(self, cost: float) -> None:
        self.show(figure(cost))

    def show(self, state: str) -> None:
        elapsed = time.perf_counter() - self._started
        if elapsed < self._due:
            return
        line = f"{self._label}: {state} after {elapsed:.0f} s"
        if self._live:
            line = f"{line} (Ctrl-C keeps it)".ljust(self._width)
            self._due, self._width = elapsed + 0.2, len(line)
        else:
            self._due = elapsed + min(elapsed, 60)
        _to_stderr(line, end="\r" if self._live else "\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            _to_stderr(" " * (self._width + 2), end="\r")
