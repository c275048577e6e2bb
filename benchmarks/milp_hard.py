"""Models too hard to prove, from the MIP Workshop 2023 competition, under a time limit."""

import math
import time
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks.harness import arguments, print_table, scratch

SERIES = {"rhs_2": 5, "obj_1": 8, "bounds_2": 5}
"""The models of each that are measured. All of them minimise."""
LEARNING, PATIENT = 2, 5
"""How many times the limit a case gets, and the longer cold search."""
TOLERANCE = 1e-4


def compared(files: list[Path], cases: int, seconds: float) -> str:
    """The first files become cases."""
    models = [ww.Milp.read(file) for file in files]
    with scratch() as folder, ww.Memory(folder / "hard.db") as memory:
        for model in models[:cases]:
            memory.solve(model, seconds=LEARNING * seconds)
        costs = [
            (memory.solve(model, seconds=seconds).cost, *cold_costs(model, seconds))
            for model in models[cases:]
        ]
    warm, early, late = np.nan_to_num(np.array(costs, float), nan=math.inf).T
    both = np.isfinite(warm) & np.isfinite(early)
    found = f"{np.isfinite(warm).sum()} of {len(warm)} models (cold, {np.isfinite(early).sum()})"
    if not both.any():
        return f"A solution for {found}"
    gain = np.mean((early[both] - warm[both]) / np.abs(early[both]))
    close = np.isfinite(warm) & (warm <= late + TOLERANCE * np.abs(late))
    return (
        f"A solution for {found}, {abs(gain):.1%} {'worse' if gain < 0 else 'better'} than cold "
        f"HiGHS at {seconds:g} s, and within 1e-4 of its {PATIENT * seconds:g} s answer, or "
        f"better, on {close.sum()}"
    )


def cold_costs(model: ww.Milp, seconds: float) -> tuple[float | None, float | None]:
    """At the limit, and later. One run gives both, as HiGHS's path does not depend on its limit."""
    costs: list[float | None] = [None]
    began = time.perf_counter()

    def note(cost: float) -> None:
        if time.perf_counter() - began <= seconds:
            costs.append(cost)

    final = ww.solve(model, seconds=PATIENT * seconds, progress=note).cost
    return costs[-1], final


def main() -> None:
    args, rows = arguments(__doc__, SERIES), []
    cases, seconds = (1, 0.3) if args.quick else (12, 2)
    for series in args.names:
        files = sorted((args.data / "mipcc23" / series).glob("*.mps.gz"))
        count = cases + (1 if args.quick else SERIES[series])
        rows.append((f"`{series}`", compared(files[:count], cases, seconds)))
    print_table(["series", f"{seconds:g} s with memory"], rows, left=2)


if __name__ == "__main__":
    main()
