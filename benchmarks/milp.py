"""Series of integer programs, against plain HiGHS at the same gap. It ends with the targets.

Each series starts with an empty memory. Times are CPU times, taken model by model in turn.
Ours include recall, trials, audits and the write to a file.
"""

import tarfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from shutil import copy
from statistics import geometric_mean
from typing import NamedTuple

import highspy
import numpy as np

import wellworn as ww
from benchmarks.harness import Arguments, arguments, print_table, scratch
from benchmarks.milp_families import FAMILIES
from benchmarks.milp_power_series import HOURS, Region

FIRST, LATER, OTHERS_LATER, CONFIDENCE = 20, 30, 20, 0.9
PUBLIC = "battery", "grid", "roster", "lineup"
POWER = {  # The network, the first day, whether names hold dates, and the hours between models.
    "no network": ("none", 220, False, HOURS),
    "rolling by 6 hours, dated": ("none", 165, True, 6),
    "line limits": ("lines", 100, False, HOURS),
}
TITLES = ["series", "HiGHS", "proved", f"`confidence={CONFIDENCE}`", "claims right", "worst claim"]


class Series(NamedTuple):
    name: str
    model: Callable[[int], ww.Milp]
    gap: float = 1e-4
    tolerance: float = 0.005


class Figures(NamedTuple):
    """Each pair of speed-ups is with a proof, and with a confidence."""

    name: str
    plain_seconds: float
    first: np.ndarray | None
    later: np.ndarray
    excesses: list[float]
    """How far each claim was above HiGHS's answer."""
    right: int
    stored_bytes: float

    def cells(self) -> list[str]:
        speeds = [f"**{later:.1f}x**" for later in self.later]
        if self.first is not None:
            speeds = [f"{first:.1f}x, {own}" for first, own in zip(self.first, speeds, strict=True)]
        claims = f"{self.right} of {len(self.excesses)}", f"{max(self.excesses, default=0):z.2%}"
        stored = f"{self.stored_bytes / 1000:.0f} kB"
        return [self.name, f"{1000 * self.plain_seconds:,.0f} ms", *speeds, *claims, stored]


def plain_cost(model: ww.Milp, gap: float) -> float:
    """highspy alone, on arrays that are ready. The cost is one to be minimised."""
    p, A, highs = model.stated, model.stated.matrix, highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": gap}.items():
        highs.setOptionValue(name, value)
    form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize)
    arrays = p.c, p.lower, p.upper, p.row_lower, p.row_upper, A.indptr, A.indices, A.data
    highs.passModel(*A.shape[::-1], A.nnz, *form, p.offset, *arrays, p.integer)
    highs.run()
    return highs.getInfo().objective_function_value


def measured(series: Series, first: int, later: int, *, times_first: bool) -> Figures:
    """Without `times_first`, the first models are solved just once, with the confidence."""
    seconds, excesses = np.zeros((first + later, 3)), []
    asked = {"confidence": CONFIDENCE, "tolerance": series.tolerance}
    untimed = 0 if times_first else first
    with scratch() as folder:
        with ww.Memory(folder / "a") as memory:
            for day in range(untimed):
                memory.solve(series.model(day), gap=series.gap, **asked)
        with (
            ww.Memory(copy(folder / "a", folder / "b")) as proving,
            ww.Memory(folder / "a") as claiming,
        ):
            for day in range(untimed, first + later):
                answers = []
                for way, solve in enumerate(
                    (plain_cost, proving.solve, partial(claiming.solve, **asked))
                ):
                    model, began = series.model(day), time.process_time()
                    answers.append(solve(model, gap=series.gap))
                    seconds[day, way] = time.process_time() - began
                excesses += claimed_excesses(*answers, gap=series.gap)
        stored = (folder / "a").stat().st_size / len(seconds)
    early, late = seconds[:first].sum(axis=0), seconds[first:].sum(axis=0)
    speeds = early[0] / early[1:] if times_first else None, late[0] / late[1:]
    right = sum(excess <= series.tolerance for excess in excesses)
    return Figures(series.name, late[0] / later, *speeds, excesses, right, stored)


def claimed_excesses(plain: float, *results: ww.Result, gap: float) -> Iterator[float]:
    for result in results:
        excess = max(result.problem.sign * result.cost - plain - 1e-5, 0) / (abs(plain) + 1e-9)
        if result.status == "probably-optimal":
            yield excess
        elif result.status != "optimal" or excess > 1.02 * gap:
            raise RuntimeError(f"an answer is {result.status}, and {excess:.2%} above HiGHS's")


def public(args: Arguments) -> Iterator[Series]:
    for name in PUBLIC:
        with scratch() as folder, tarfile.open(args.data / "series" / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
            files: list[Path] = sorted(folder.rglob("*.mps"))
            accuracy = (0.01, 0.01) if name == "battery" else ()  # Its makers' gap.
            yield Series(name, lambda day, files=files: ww.Milp.read(files[day]), *accuracy)


def generated(args: Arguments) -> Iterator[Series]:
    """Tuning saw the series of bases 0, 3, 7 and 11, and one round of it saw base 13."""
    for name, family in FAMILIES.items():
        yield Series(name.replace("_", " "), partial(family, args.base))


def power(args: Arguments) -> Iterator[Series]:
    """Tuning saw other days, and one round of it saw these."""

    def model(region: Region, first_day: int, dated: bool, step: int, day: int) -> ww.Milp:
        return ww.Milp(**region.model(HOURS * first_day + step * day, dated=dated))

    for name, (network, *days) in POWER.items():
        yield Series(name, partial(model, Region(args.data / "power", network), *days))


def targets(groups: dict[str, list[Figures]]) -> Iterator[tuple[str, str, str]]:
    if four := groups.get("public"):
        worst = min(min(*own.first, *own.later) for own in four)
        yield f"The worst public series, first {FIRST} or later {LATER}", f"{worst:.2f}x", "0.9x"
    aims = {"public": ("1.5x", "5x"), "generated": ("3x", "10x"), "power": ("4.7x", "10x")}
    titles = {
        "public": "Public series",
        "generated": "Generated series",
        "power": "Unit commitment",
    }
    for name, group in groups.items():
        proved, claimed = map(geometric_mean, zip(*(own.later for own in group), strict=True))
        right, claims = sum(own.right for own in group), sum(len(own.excesses) for own in group)
        yield f"{titles[name]}, proved", f"{proved:.1f}x", aims[name][0]
        figure = f"{claimed:.1f}x, with {right} of {claims} right"
        yield f"{titles[name]}, at {CONFIDENCE:.0%}", figure, aims[name][1]


def main() -> None:
    sections = {"public": public, "generated": generated, "power": power}
    args, groups = arguments(__doc__, sections, base=13), {}
    ww.Memory().solve(FAMILIES["knapsack"](0, 0, 5, 2))  # Imports are no part of a solve.
    for name in args.names:
        is_public = name == "public"
        counts = (2, 1) if args.quick else (FIRST, LATER if is_public else OTHERS_LATER)
        groups[name] = [
            measured(own, *counts, times_first=is_public) for own in sections[name](args)
        ]
        print_table([*TITLES, "stored a solve"], (own.cells() for own in groups[name]))
    print_table(["geometric means", "measured", "target"], targets(groups))


if __name__ == "__main__":
    main()
