"""What a unit of counted work costs under each style of options: the source of `Style.effort`.

python -m benchmarks.milp_styles [--days 4]
"""

import argparse
import time

import numpy as np

from benchmarks.milp_families import FAMILIES
from wellworn.milp.solver import Solver
from wellworn.milp.styles import ROOT_CUTS, STYLES
from wellworn.options import Options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=4)
    days = parser.parse_args().days
    print(
        "| family | style | ms a proof | effort, measured | effort, assumed |\n" + "|---" * 5 + "|"
    )
    for family, make in FAMILIES.items():
        seconds, counted = np.zeros((2, len(STYLES)))
        for day in range(days):
            solver = Solver(make(0, day).program, Options())
            optimum = solver.search(ROOT_CUTS.settings, None).x
            for index, style in enumerate(STYLES):
                began = time.perf_counter()
                run = solver.search(style.settings, optimum)
                seconds[index] += time.perf_counter() - began
                counted[index] += style.work(run) / style.effort
        efforts = seconds / counted / (seconds / counted)[STYLES.index(ROOT_CUTS)]
        for style, total, effort in zip(STYLES, seconds, efforts, strict=True):
            cells = family, style.name, f"{1000 * total / days:.0f}", f"{effort:.2f}", style.effort
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
