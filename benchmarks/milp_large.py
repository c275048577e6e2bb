"""Our own share of a solve on a wide model: everything but the time inside HiGHS's runs."""

from unittest.mock import patch

import numpy as np
from scipy import sparse

import wellworn as ww
from benchmarks.harness import Rows, arguments, print_table, scratch, timed
from wellworn.milp.highs import HighsSession

CHOICES = 10


def rows(columns: int, days: int) -> Rows:
    groups = columns // CHOICES
    one_of_each = sparse.kron(sparse.eye_array(groups), np.ones((1, CHOICES)), format="csc")
    names = [f"pick_{group}_{choice}" for group in range(groups) for choice in range(CHOICES)]
    rng = np.random.default_rng(0)
    usual = rng.uniform(10, 100, columns)
    inside, run = [], HighsSession.run

    def timed_run(*args: object, **keywords: object) -> object:
        seconds, outcome = timed(run, *args, **keywords)
        inside.append(seconds)
        return outcome

    def solve(prices: np.ndarray) -> None:
        memory.solve(ww.Milp(prices, one_of_each, 1, 1, upper=1, integer=True, names=names))

    with (
        scratch() as folder,
        ww.Memory(folder / "large.db") as memory,
        patch.object(HighsSession, "run", timed_run),
    ):
        for day in range(days):
            inside.clear()
            seconds, _ = timed(solve, usual * rng.uniform(0.9, 1.1, columns))
            yield day, f"{seconds - sum(inside):.2f} s", f"{sum(inside):.2f} s"


if __name__ == "__main__":
    columns, days = (100, 2) if arguments(__doc__).quick else (100_000, 12)
    titles = ["day", f"our work on {columns:,} columns, building the model included", "HiGHS"]
    print_table(titles, rows(columns, days))
