"""Series of integer programs: the memory against plain HiGHS, and against its best fixed options.

Speed-ups are of total time. Ours includes recall, trials, audits and the write to a file.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from shutil import copy
from typing import NamedTuple

import highspy
import numpy as np

import wellworn as ww
from benchmarks.harness import Arguments, arguments, print_table, scratch, timed
from benchmarks.milp_controls import TUNED
from benchmarks.milp_families import FAMILIES
from benchmarks.milp_power_series import HOURS, Region
from wellworn.milp.parameters import NODE_CUTS

TIGHT, LOOSE, CONFIDENCE = 1e-4, 0.005, 0.9
TITLES = [
    *("HiGHS", "best fixed options", "proved", "worst day, times HiGHS"),
    *(f"`confidence={CONFIDENCE}`", "claims, and the worst"),
]
# The best of some 25 sets of options on unit commitment. A network repays a light presolve.
LIGHT_PRESOLVE = {**NODE_CUTS.settings, "presolve": "choose", "presolve_mode": 1}
BEST_FIXED = {"none": NODE_CUTS.settings, "lines": LIGHT_PRESOLVE, "outages": LIGHT_PRESOLVE}


class Series(NamedTuple):
    network: str
    first_day: int
    dated: bool = False
    step: int = HOURS
    """Hours from one model to the next."""


# The options were tuned on other days.
POWER = {
    "no network": Series("none", 220),
    "no network, dated": Series("none", 220, dated=True),
    "rolling by 6 hours": Series("none", 165, dated=True, step=6),
    "line limits": Series("lines", 100),
    "line outages, dated": Series("outages", 140, dated=True),
}


class Solve(NamedTuple):
    seconds: float
    cost: float
    """To be minimised."""
    claimed: bool = False


def with_highs(model: ww.Milp, options: Mapping[str, object]) -> Solve:
    """highspy alone, on arrays that are ready."""
    p, A = model.stated, model.stated.matrix

    def solve() -> float:
        highs = highspy.Highs()
        for name, value in {"output_flag": False, "threads": 1, **options}.items():
            highs.setOptionValue(name, value)
        form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize)
        arrays = p.c, p.lower, p.upper, p.row_lower, p.row_upper, A.indptr, A.indices, A.data
        highs.passModel(*A.shape[::-1], A.nnz, *form, p.offset, *arrays, p.integer)
        highs.run()
        return highs.getInfo().objective_function_value

    return Solve(*timed(solve))


def with_memory(file: Path, models: Iterable[ww.Milp | dict], **options: float) -> Iterator[Solve]:
    """For a model that comes as keywords, the time includes making the `Milp`."""

    def solve(model: ww.Milp | dict) -> ww.Result:
        return memory.solve(ww.Milp(**model) if isinstance(model, dict) else model, **options)

    with ww.Memory(file) as memory:
        for model in models:
            seconds, result = timed(solve, model)
            cost = result.problem.sign * result.cost
            yield Solve(seconds, cost, result.status == "probably-optimal")


def cells(solves: np.ndarray, optima: np.ndarray, gap: float) -> list[str]:
    """`solves` has a `Solve` for each day with: HiGHS, fixed options, a proof, a confidence."""
    seconds, costs, claimed = solves.transpose(2, 0, 1)
    excess = (costs - optima) / np.abs(costs)
    if (excess[claimed == 0] > 1.01 * gap).any():
        raise RuntimeError("a proved answer lies outside its gap")
    _, fixed, proved, confident = seconds[0].sum() / seconds.sum(axis=1)
    misses = excess[claimed > 0]
    return [
        f"{1000 * seconds[0].mean():,.0f} ms",
        f"{fixed:.1f}x",
        f"**{proved:.1f}x**",
        f"{(seconds[2] / seconds[0]).max():.1f}",
        f"**{confident:.1f}x**",
        f"{len(misses)}, {misses.max():z.2%}" if len(misses) else "none",
    ]


def power(args: Arguments) -> None:
    first, later = (2, 1) if args.quick else (20, args.days)
    region = cache(lambda network: Region(args.data / "power", network))

    @cache
    def control(network: str, hour: int, gap: float, is_tuned: bool) -> Solve:
        options = {"mip_rel_gap": gap, **(BEST_FIXED[network] if is_tuned else {})}
        return with_highs(ww.Milp(**region(network).model(hour)), options)

    def row(name: str, gap: float) -> list[str]:
        network, first_day, dated, step = POWER[name]
        hours = [HOURS * first_day + step * count for count in range(first + later)]
        solves = [[control(network, hour, gap, tuned) for hour in hours] for tuned in (False, True)]
        for options in ({"gap": gap}, {"gap": gap, "confidence": CONFIDENCE}):
            models = (region(network).model(hour, dated=dated) for hour in hours)
            with scratch() as folder:
                solves.append(list(with_memory(folder / "power.db", models, **options)))
        optima = np.array([control(network, hour, TIGHT, True).cost for hour in hours[first:]])
        solves = np.array(solves)
        learning = solves[0, :first, 0].sum() / solves[2, :first, 0].sum()
        return [name, f"{gap:.2%}", f"{learning:.1f}x", *cells(solves[:, first:], optima, gap)]

    rows = (row(name, gap) for name in POWER for gap in (TIGHT, LOOSE))
    print_table(["series", "gap", f"first {first}", *TITLES], rows)


def generated(args: Arguments) -> None:
    """After so many proved cases. Tuning saw the series of bases 0, 3, 7 and 11."""
    cases, days = (2, 1) if args.quick else (50, args.days)
    families = {}
    for name, family in FAMILIES.items():
        models = [family(args.base, day) for day in range(cases + days)]
        solves = [
            [with_highs(model, options) for model in models[cases:]] for options in ({}, TUNED)
        ]
        with scratch() as folder:
            list(with_memory(learned := folder / "learned.db", models[:cases]))
            for options in ({}, {"confidence": CONFIDENCE}):
                models = [family(args.base, day) for day in range(cases, cases + days)]
                file = copy(learned, folder / "later.db")
                solves.append(list(with_memory(file, models, **options)))
        families[name.replace("_", " ")] = np.array(solves)
    families["all"] = pooled = np.concatenate(list(families.values()), axis=1)
    rows = ([name, *cells(solves, solves[0, :, 1], TIGHT)] for name, solves in families.items())
    print_table(["series", *TITLES], rows)
    _, fixed, proved, confident = np.exp(np.log(pooled[0, :, 0] / pooled[..., 0]).mean(axis=1))
    print(
        f"As geometric means over the days: fixed options {fixed:.1f}x, proved {proved:.1f}x, "
        f"and with a confidence {confident:.1f}x.\n"
    )


if __name__ == "__main__":
    sections = {"power": power, "generated": generated}
    args = arguments(__doc__, sections, base=13, days=20)
    for name in args.names:
        sections[name](args)
