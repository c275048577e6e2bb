"""What every benchmark needs: its arguments, a clock, a scratch folder and Markdown tables."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Arguments = argparse.Namespace
Rows = Iterator[Sequence[object]]
Job = Callable[[], object]
Feature = tuple[str, tuple[int, int, int], Callable[[int], Job]]
"""A title, three sizes, and what prepares the job for a size."""


def arguments(description: str, names: Collection[str] = (), **options: int) -> Arguments:
    """The command line: `data`, `quick`, the `names` chosen, and `out`, the folder for results."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default="data", help="the public data")
    if names:
        parser.add_argument("names", nargs="*", default=list(names), help=", ".join(names))
    parser.add_argument("--quick", action="store_true", help="a smoke test, at a tiny size")
    for option, default in options.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    args = parser.parse_intermixed_args()
    if names and (unknown := set(args.names) - set(names)):
        parser.error(f"there is no {', '.join(sorted(unknown))}: choose from {', '.join(names)}")
    args.out = Path("build/benchmarks/quick" if args.quick else "build/benchmarks")
    args.out.mkdir(parents=True, exist_ok=True)
    return args


def run_sections(description: str, *sections: Callable[[Arguments], None]) -> None:
    """Run those that the command line names, or else all."""
    by_name = {section.__name__: section for section in sections}
    args = arguments(description, by_name)
    for name in args.names:
        by_name[name](args)


def timed(work: Callable[..., T], *args: object, **keywords: object) -> tuple[float, T]:
    started = time.perf_counter()
    outcome = work(*args, **keywords)
    return time.perf_counter() - started, outcome


def resident_megabytes(field: str = "VmHWM") -> float:
    """This process's memory on Linux: its peak, or with "VmRSS" what it holds now.

    `getrusage` would count the peak of the process that started this one, too.
    """
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1.024e-3


def python_seconds(*words: object, ok: Container[int] = (0,)) -> float:
    """How long a new Python process takes with these arguments. `ok` has its allowed exit codes."""
    line = [sys.executable, *map(str, words)]
    seconds, process = timed(subprocess.run, line, capture_output=True, text=True)
    if process.returncode not in ok:
        raise RuntimeError(f"{line} failed:\n{process.stderr}")
    return seconds


def command(*words: object, ok: Container[int] = (0,)) -> Job:
    return partial(python_seconds, "-m", "wellworn", *words, ok=ok)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Each row as soon as it is known. All but the first `left` columns align to the right."""
    print(f"| {' | '.join(titles)} |\n|{'---|' * left}{'--:|' * (len(titles) - left)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
