"""The cost of counted work under each set of options: the source of `ParameterSet.effort`."""

import numpy as np

from benchmarks.harness import Rows, arguments, print_table, timed
from benchmarks.milp_families import FAMILIES
from wellworn.core.options import Options
from wellworn.milp.parameters import FEW_CUTS, PARAMETER_SETS
from wellworn.milp.solver import Solver


def rows(families: list[str], days: int) -> Rows:
    for family in families:
        seconds, counted = np.zeros((2, len(PARAMETER_SETS)))
        for day in range(days):
            solver = Solver(FAMILIES[family](0, day).program, Options())
            optimum = solver.search(FEW_CUTS.settings, None).x
            for index, style in enumerate(PARAMETER_SETS):
                before = solver.work
                took, _ = timed(solver.search, style.settings, optimum)
                seconds[index] += took
                counted[index] += solver.work - before
        efforts = seconds / counted / (seconds / counted)[PARAMETER_SETS.index(FEW_CUTS)]
        for style, total, effort in zip(PARAMETER_SETS, seconds, efforts, strict=True):
            yield family, style.name, f"{1000 * total / days:.0f}", f"{effort:.2f}", style.effort


if __name__ == "__main__":
    families, days = (["facility"], 1) if arguments(__doc__).quick else (list(FAMILIES), 4)
    titles = ["family", "style", "ms a proof", "effort, measured", "effort, assumed"]
    print_table(titles, rows(families, days), left=2)
