"""Models too hard to prove, from the MIP Workshop 2023 competition, under a time limit.

python -m benchmarks.milp_hard DATA_FOLDER [--series rhs_2] [--cases 12] [--days 5] [--keep FOLDER]
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import wellworn as ww

SERIES = ("rhs_2", "obj_1", "bounds_2")


def compare(files: list[Path], learned: Path, arguments: argparse.Namespace) -> None:
    if not learned.exists():
        with ww.Memory(unfinished := learned.with_suffix(".part")) as memory:
            for file in files[: arguments.cases]:
                memory.solve(ww.Milp.read(file), seconds=arguments.learn_seconds)
        unfinished.rename(learned)
    with tempfile.TemporaryDirectory() as folder, ww.Memory(shutil.copy(learned, folder)) as memory:
        for file in files[arguments.cases :][: arguments.days]:
            model = ww.Milp.read(file)
            warm = memory.solve(model, seconds=arguments.seconds)
            early, late = cold_costs(model, arguments.seconds, arguments.cold_seconds)
            costs = ("none" if cost is None else f"{cost:.8g}" for cost in (warm.cost, early, late))
            cells = file.name, str(len(memory)), f"{warm.seconds:.2f}", *costs
            print(f"| {' | '.join(cells)} |", flush=True)


def cold_costs(model: ww.Milp, early: float, late: float) -> tuple[float | None, float | None]:
    """One run gives both, as HiGHS's path does not depend on its limit."""
    costs: list[float | None] = [None]
    began = time.perf_counter()

    def note(cost: float) -> None:
        if time.perf_counter() - began <= early:
            costs.append(cost)

    final = ww.solve(model, seconds=late, progress=note).cost
    return costs[-1], final


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--series", nargs="+", choices=SERIES, default=SERIES)
    parser.add_argument("--cases", type=int, default=12)
    parser.add_argument("--days", type=int, default=5)
    parser.add_argument("--learn-seconds", type=float, default=4)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--cold-seconds", type=float, default=10)
    parser.add_argument("--keep", type=Path, help="a folder in which learned memories are reused")
    arguments = parser.parse_args()
    short, long = f"{arguments.seconds:g} s", f"{arguments.cold_seconds:g} s"
    print(f"| model | cases | took | memory, {short} | cold, {short} | cold, {long} |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for series in arguments.series:
            files = sorted((arguments.data / "mipcc23" / series).glob("*.mps.gz"))
            name = f"{series}-{arguments.cases}-{arguments.learn_seconds:g}.db"
            compare(files, folder / name, arguments)


if __name__ == "__main__":
    main()
