"""States visited and quality of the seven searches, with and without a memory to focus them."""

import numpy as np

import wellworn as ww
from benchmarks.catalogues import demands, order, states_visited, trained
from benchmarks.harness import Rows, arguments, print_table
from wellworn.core.problem import relative_gap
from wellworn.search.focusing import EXACT, LOCAL

TITLES = (
    *("`method=`", "states, no memory", "focused"),
    *("optimal, no memory", "focused", "mean excess, focused"),
)


def figures(results: list[ww.Result], optima: list[float]) -> tuple[str, str, str]:
    """The mean states visited, the share of optimal answers, and the mean excess."""
    gaps = np.array([relative_gap(r.cost, best) for r, best in zip(results, optima, strict=True)])
    states = np.mean(list(map(states_visited, results)))
    return f"{states:,.0f}", f"{np.mean(gaps == 0):.0%}", f"{gaps.mean():.2%}"


def rows(cases: int, orders: int) -> Rows:
    stream = demands(cases + orders, seed=0)
    memory, problems = trained(stream[:cases]), list(map(order, stream[cases:]))
    optima = [ww.solve(problem).cost for problem in problems]
    for method in [*EXACT, *LOCAL]:
        options = {"method": method, "confidence": 0.9, "remember": False}
        (cold_states, cold_optimal, _), (states, optimal, excess) = (
            figures([solve(problem, **options) for problem in problems], optima)
            for solve in (ww.solve, memory.solve)
        )
        yield f"`{method}`", cold_states, states, cold_optimal, optimal, excess


if __name__ == "__main__":
    cases, orders = (30, 2) if arguments(__doc__).quick else (300, 100)
    print_table(TITLES, rows(cases, orders))
