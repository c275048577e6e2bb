"""What each part of the memory adds on generated integer programs, against controls without it.

Every method meets the same days, in the same order. Tuning saw the series of bases 0 and 7.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import milp_controls as controls
from benchmarks.harness import arguments, print_table, scratch, timed
from benchmarks.milp_controls import Solve
from benchmarks.milp_families import FAMILIES

CONFIDENCE, TOLERANCE = 0.9, 1e-4
COLD, FOCUSED = "cold HiGHS", f"**memory, `confidence={CONFIDENCE}`**"
TITLES = {"facility": "facility location", "lot_sizing": "lot sizing"}


def measured(earlier: list[ww.Milp], models: list[ww.Milp]) -> dict[str, list[Solve]]:
    """Each method's solves of the models, once the earlier ones are proved."""
    with scratch() as folder:
        with ww.Memory(learned := folder / "learned.db") as memory:
            optima = [np.array([*memory.solve(model).solution.values()]) for model in earlier]
        focused = list(with_memory(learned, models, CONFIDENCE))
        proved = list(with_memory(learned, models, None))
    cold = [controls.measured(controls.cold, model) for model in models]
    solves = {COLD: cold, FOCUSED: focused, "**memory, proved**": proved}
    box = controls.RelaxationBox(list(zip(earlier, optima, strict=True)), CONFIDENCE)
    for title, control in {
        "no memory: the relaxation's box": box,
        "no memory: tuned options": controls.tuned,
        "the previous solution as a start": controls.PreviousStart(optima[-1]),
    }.items():
        solves[title] = [controls.measured(control, model) for model in models]
    solves["cold HiGHS, stopped at the same quality"] = list(map(same_quality, cold, focused))
    return solves


def with_memory(learned: Path, models: list[ww.Milp], confidence: float | None) -> Iterator[Solve]:
    """The time includes recall, audits and the write to a file."""
    with scratch() as folder, ww.Memory(shutil.copy(learned, folder)) as memory:
        for model in models:
            seconds, result = timed(memory.solve, model, confidence=confidence, tolerance=TOLERANCE)
            yield Solve(seconds, model.sign * result.cost, result.status == "probably-optimal")


def same_quality(cold: Solve, focused: Solve) -> Solve:
    """Cold HiGHS, stopped with hindsight as soon as it had the focused answer's cost."""
    target = focused.cost + TOLERANCE * abs(focused.cost)
    return next((step for step in cold.steps if step.cost <= target), cold)


def seconds_of(solves: list[Solve]) -> np.ndarray:
    return np.array([solve.seconds for solve in solves])


def gaps_of(solves: list[Solve], cold: list[Solve]) -> np.ndarray:
    costs, optima = (np.array([solve.cost for solve in each]) for each in (solves, cold))
    return (costs - optima) / np.abs(optima)


def speed(method: str, solves: dict[str, list[Solve]]) -> str:
    """For cold HiGHS its mean time, and for the others the geometric mean of their speed-ups."""
    cold, seconds = seconds_of(solves[COLD]), seconds_of(solves[method])
    if method == COLD:
        return f"{1000 * cold.mean():.0f} ms"
    return f"{np.exp(np.log(cold / seconds).mean()):.1f}x"


def report(families: dict[str, dict[str, list[Solve]]]) -> None:
    pooled, rows = defaultdict(list), []
    for solves in families.values():
        for method, each in solves.items():
            pooled[method] += each
    cold = pooled[COLD]
    for method, solves in pooled.items():
        speeds = [speed(method, each) for each in (*families.values(), pooled)]
        total, gaps = seconds_of(cold).sum() / seconds_of(solves).sum(), gaps_of(solves, cold)
        rows.append(
            [method, *speeds, f"{total:.1f}x", sum(gaps <= TOLERANCE), f"{gaps.max():z.3%}"]
        )
    titles = ["method", *(TITLES.get(family, family) for family in families), "all", "total time"]
    print_table([*titles, f"of {len(cold)}, within 1e-4", "worst gap"], rows)
    claimed = gaps_of(pooled[FOCUSED], cold)[[solve.claimed for solve in pooled[FOCUSED]]]
    close = sum(claimed <= TOLERANCE)
    print(f"Of the {len(claimed)} answers claimed as probably optimal, {close} were within 1e-4.\n")
    means = (
        (method, f"{1000 * seconds_of(each).mean():,.0f} ms") for method, each in pooled.items()
    )
    print_table(["method", "mean time"], means)


def main() -> None:
    args, families = arguments(__doc__, FAMILIES, base=11), {}
    cases, days = (3, 1) if args.quick else (100, 30)
    for family in args.names[: 1 if args.quick else None]:
        models = [FAMILIES[family](args.base, day) for day in range(cases + days)]
        families[family] = measured(models[:cases], models[cases:])
    report(families)


if __name__ == "__main__":
    main()
