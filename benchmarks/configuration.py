"""Time to a proved cheapest 5 x 5 configuration: with a memory, without, and by HiGHS."""

import math
from collections.abc import Callable
from functools import partial

import highspy
import numpy as np

import wellworn as ww
from benchmarks.catalogues import OFFERS, PRICES, demands, order, trained
from benchmarks.harness import Rows, arguments, print_table, timed


def highs_model(demand: np.ndarray) -> highspy.Highs:
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    counts = [highs.addIntegral(lb=0, obj=float(price)) for price in PRICES]
    for row, wanted in zip(OFFERS.astype(float), demand, strict=True):
        highs.addRow(float(wanted), math.inf, len(counts), np.arange(len(counts)), row)
    return highs


def by_highs(highs: highspy.Highs) -> float:
    highs.run()
    return highs.getObjectiveValue()


def proved(solve: Callable[..., ww.Result], problem: ww.Configuration) -> float:
    result = solve(problem, remember=False)
    assert result.status == "optimal"
    return result.cost


def rows(cases: int, orders: int) -> Rows:
    """Every solver's problems are built beforehand."""
    stream = demands(cases + orders, seed=0)
    memory, new = trained(stream[:cases]), stream[cases:]
    answers = []
    for title, build, solve in (
        (f"wellworn, {cases} cases", order, partial(proved, memory.solve)),
        ("wellworn, no memory", order, partial(proved, ww.solve)),
        ("HiGHS", highs_model, by_highs),
    ):
        seconds, costs = zip(*(timed(solve, each) for each in list(map(build, new))), strict=True)
        answers.append(costs)
        assert np.allclose(costs, answers[0])
        yield title, f"{1e3 * np.mean(seconds):.3f}"


if __name__ == "__main__":
    cases, orders = (10, 5) if arguments(__doc__).quick else (300, 500)
    print_table(["solver", "ms an order"], rows(cases, orders))
