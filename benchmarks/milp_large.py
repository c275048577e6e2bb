"""Our own share of a solve on a wide model: everything but the time inside HiGHS's runs.

python -m benchmarks.milp_large [--columns 100000] [--days 12]
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import sparse

import wellworn as ww
from wellworn.milp.instance import Instance

CHOICES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=12)
    arguments = parser.parse_args()
    groups = arguments.columns // CHOICES
    one_of_each = sparse.kron(sparse.eye_array(groups), np.ones((1, CHOICES)), format="csc")
    names = [f"pick_{group}_{choice}" for group in range(groups) for choice in range(CHOICES)]
    rng = np.random.default_rng(0)
    usual = rng.uniform(10, 100, len(names))
    inside: list[float] = []
    run = Instance.run

    def timed(*arguments: object) -> None:
        began = time.perf_counter()
        run(*arguments)
        inside.append(time.perf_counter() - began)

    print("| day | building the Milp, s | the rest of our work, s | HiGHS, s |\n|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ww.Memory(Path(folder, "large.db")) as memory,
        patch.object(Instance, "run", timed),
    ):
        for day in range(arguments.days):
            inside.clear()
            prices = usual * rng.uniform(0.9, 1.1, len(names))
            began = time.perf_counter()
            model = ww.Milp(prices, one_of_each, 1, 1, upper=1, integer=True, names=names)
            built = time.perf_counter() - began
            ours = memory.solve(model).seconds - sum(inside)
            print(f"| {day} | {built:.2f} | {ours:.2f} | {sum(inside):.2f} |", flush=True)


if __name__ == "__main__":
    main()
