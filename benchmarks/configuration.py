"""Time to a proved cheapest 5 x 5 configuration: with a memory, without, and by HiGHS."""

import argparse
import math
import time
from functools import partial

import highspy
import numpy as np

import wellworn as ww
from benchmarks.catalogues import OFFERS, PRICES, demands, order, trained


def highs_model(demand):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    counts = [highs.addIntegral(lb=0, obj=float(price)) for price in PRICES]
    for row, wanted in zip(OFFERS, demand, strict=True):
        highs.addRow(
            float(wanted), math.inf, len(counts), np.arange(len(counts)), row.astype(float)
        )
    return highs


def by_highs(highs):
    highs.run()
    return highs.getObjectiveValue()


def proved(solve, problem):
    result = solve(problem, remember=False)
    assert result.status == "optimal"
    return result.cost


def timed(solve, problems):
    """Seconds for each problem, which is built beforehand, and the costs."""
    started = time.perf_counter()
    costs = list(map(solve, problems))
    return (time.perf_counter() - started) / len(costs), costs


def main(cases, orders):
    stream = demands(cases + orders, seed=0)
    memory, new = trained(stream[:cases]), stream[cases:]
    peer, optima = timed(by_highs, list(map(highs_model, new)))
    print(f"HiGHS: {1e3 * peer:.3f} ms")
    for name, solve in (f"{cases} cases", memory.solve), ("no memory", ww.solve):
        seconds, costs = timed(partial(proved, solve), list(map(order, new)))
        assert np.allclose(costs, optima)
        print(f"wellworn, {name}: {1e3 * seconds:.3f} ms, {peer / seconds:.1f}x faster")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed")
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--orders", type=int, default=500)
    arguments = parser.parse_args()
    main(arguments.cases, arguments.orders)
