"""How long reading a large list of stops takes, and the whole command on a small one.

python -m benchmarks.files DATA_FOLDER [--stops 100000] [--repeats 9]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import wellworn as ww
from wellworn.files import read_table, write_table

COMMAND_STOPS = 150


def timed(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def reading(folder: Path, stops: int, repeats: int) -> None:
    points = np.random.default_rng(0).uniform((40, -96), (44, -90), (stops, 2))
    rows = (f"Café {row},{lat:.6f},{lon:.6f},{row % 9}\n" for row, (lat, lon) in enumerate(points))
    plain = "name,lat,lon,crates\n" + "".join(rows)
    forms = {"commas": plain, "semicolons": plain.replace(",", ";").replace(".", ",")}
    for form, text in forms.items():
        path = folder / f"{form}.csv"
        path.write_text(text, encoding="utf-8")
        seconds = statistics.median(timed(partial(ww.Tour.read, path)) for _ in range(repeats))
        print(f"read {stops:,} stops, {form}: {seconds:.3f} s")


def command(folder: Path, data: Path, repeats: int) -> None:
    """Each run is a new day of Iowa stores, so that the memory never holds its answer."""
    stores = read_table(data / "iowa" / "stores.csv")
    chance = np.random.default_rng(0)
    solve = ["-m", "wellworn", "solve", str(folder / "day.csv")]
    lines = {
        "import numpy": ["-c", "import numpy"],
        "solve, no memory": [*solve, "--no-memory"],
        "solve, with memory": [*solve, "--memory", str(folder / "memory.db")],
    }
    times = {label: [] for label in lines}
    for _ in range(repeats):
        rows = chance.choice(COMMAND_STOPS * 6 // 5, COMMAND_STOPS, replace=False)
        write_table(folder / "day.csv", stores.take(rows.tolist()).columns)
        for label, line in lines.items():
            run = partial(subprocess.run, [sys.executable, *line], check=True, capture_output=True)
            times[label].append(timed(run))
    baseline = statistics.median(times["import numpy"])
    for label, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{label}: {median:.3f} s, {median / baseline:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stops", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=9)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        reading(Path(folder), args.stops, args.repeats)
        command(Path(folder), args.data, args.repeats)


if __name__ == "__main__":
    main()
