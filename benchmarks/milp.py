"""Series of integer programs: the memory against cold HiGHS and the controls with no memory.

    python -m benchmarks.milp FOLDER [--families ...] [--methods ...] [--cases 100] [--days 30]

FOLDER keeps each learned memory and each measured row, so a run picks up where the last stopped.
Delete a row's .json to measure it again. Every method meets the same days, in the same order,
and the memory's rows include recall, audits and the write to a file.
"""

import argparse
import json
import math
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import wellworn as ww
from benchmarks import milp_controls as controls
from benchmarks.milp_families import FAMILIES

CONFIDENCE, TOLERANCE = 0.9, 1e-4
METHODS = ("cold", "focused", "proved", "lp-box", "tuned", "previous")

Row = dict[str, Any]


class Series:
    def __init__(self, folder: Path, family: str, base: int, cases: int, days: int) -> None:
        self.model: Callable[[int], ww.Milp] = partial(FAMILIES[family], base)
        self.cases, self.days = cases, range(cases, cases + days)
        self._stem = folder / f"{family}-{base}-{cases}"

    def learned(self) -> list[list[float]]:
        """Fill the memory with proved solves, once. Returns their optima, for the controls."""
        optima = self._path("optima.json")
        if not optima.exists():
            self._path("memory.db").unlink(missing_ok=True)
            with ww.Memory(self._path("memory.db")) as memory:
                results = [memory.solve(self.model(day)) for day in range(self.cases)]
            optima.write_text(json.dumps([list(result.solution.values()) for result in results]))
        return json.loads(optima.read_text())

    def rows(self, method: str) -> list[Row]:
        saved = self._path(f"{method}-{len(self.days)}.json")
        if not saved.exists():
            saved.write_text(json.dumps(list(self._measure(method))))
        return json.loads(saved.read_text())

    def _measure(self, method: str) -> Iterator[Row]:
        optima, models = self.learned(), [self.model(day) for day in self.days]
        if method in ("focused", "proved"):
            yield from self._with_memory(models, CONFIDENCE if method == "focused" else None)
            return
        if method == "lp-box":
            earlier = zip(map(self.model, range(self.cases)), map(np.array, optima), strict=True)
            solve = controls.RelaxationBox(list(earlier), CONFIDENCE)
        elif method == "previous":
            solve = controls.PreviousStart(np.array(optima[-1]))
        else:
            solve = {"cold": controls.cold, "tuned": controls.tuned}[method]
        yield from (controls.measured(solve, model) for model in models)

    def _with_memory(self, models: list[ww.Milp], confidence: float | None) -> Iterator[Row]:
        with (
            tempfile.TemporaryDirectory(dir=self._stem.parent) as folder,
            ww.Memory(shutil.copy(self._path("memory.db"), folder)) as memory,
        ):
            for model in models:
                began = time.perf_counter()
                result = memory.solve(model, confidence=confidence, tolerance=TOLERANCE)
                seconds = time.perf_counter() - began
                work = re.findall(r"(\d+) simplex iterations, (\d+) nodes", result.explain())[0]
                yield {
                    "seconds": seconds,
                    "cost": model.sign * result.cost,
                    "iterations": int(work[0]),
                    "nodes": int(work[1]),
                    "probable": result.status == "probably-optimal",
                }

    def _path(self, ending: str) -> Path:
        return Path(f"{self._stem}-{ending}")


def same_quality(cold: list[Row], focused: list[Row]) -> list[Row]:
    """Cold HiGHS, stopped with hindsight as soon as it had the focused answer's cost."""
    rows = []
    for full, rival in zip(cold, focused, strict=True):
        target = rival["cost"] + TOLERANCE * abs(rival["cost"])
        reached = (step for step in full["trace"] if step[1] <= target)
        seconds, cost = next(reached, (full["seconds"], full["cost"]))
        rows.append({"seconds": seconds, "cost": cost, "iterations": math.nan, "nodes": math.nan})
    return rows


def summary(name: str, method: str, rows: list[Row], cold: list[Row]) -> str:
    def column(key: str, of: list[Row] = rows) -> np.ndarray:
        return np.array([row.get(key, 0) for row in of], float)

    seconds, reference = column("seconds"), column("seconds", cold)
    gaps = (column("cost") - column("cost", cold)) / np.abs(column("cost", cold))
    close, probable = gaps <= TOLERANCE, column("probable") > 0
    cells = [
        *(name, method, f"{1000 * seconds.mean():.0f}"),
        f"{np.exp(np.log(reference / seconds).mean()):.1f}",
        f"{reference.sum() / seconds.sum():.1f}",
        f"{close.sum()}/{len(rows)}",
        f"{close[probable].sum()}/{probable.sum()}" if probable.any() else "",
        f"{max(gaps.max(), 0):.3%}",
        *(f"{column(key).mean():.0f}".replace("nan", "") for key in ("iterations", "nodes")),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument("--base", type=int, default=11, help="tuned on bases 0 and 7")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--learn-only", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    titles = "family,method,ms,speed-up,total-time ratio,within 1e-4,of claims,worst gap"
    titles += ",iterations,nodes"
    print(f"| {titles.replace(',', ' | ')} |\n{'|---' * 10}|")
    pooled: dict[str, list[Row]] = {}
    for family in arguments.families:
        series = Series(arguments.folder, family, arguments.base, arguments.cases, arguments.days)
        series.learned()
        if arguments.learn_only:
            continue
        table = {method: series.rows(method) for method in ("cold", *arguments.methods)}
        if "focused" in table:
            table["same quality"] = same_quality(table["cold"], table["focused"])
        for method, rows in table.items():
            print(summary(family, method, rows, table["cold"]), flush=True)
            pooled.setdefault(method, []).extend(rows)
    for method, rows in pooled.items():
        print(summary("all", method, rows, pooled["cold"]))


if __name__ == "__main__":
    main()
