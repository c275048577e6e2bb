"""States visited and quality of the seven searches, with and without a memory to focus them."""

import argparse

import numpy as np

import wellworn as ww
from benchmarks.catalogues import demands, order, states_visited, trained
from wellworn.problem import relative_gap
from wellworn.search.focusing import EXACT, LOCAL


def measured(results, optima):
    gaps = np.array([relative_gap(r.cost, best) for r, best in zip(results, optima, strict=True)])
    return np.mean(list(map(states_visited, results))), np.mean(gaps == 0), gaps.mean()


def main(cases, orders):
    stream = demands(cases + orders, seed=0)
    memory, problems = trained(stream[:cases]), list(map(order, stream[cases:]))
    optima = [ww.solve(problem).cost for problem in problems]
    print("| method | states, cold | focused | fewer | optimal, cold | focused | excess, focused |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for method in [*EXACT, *LOCAL]:
        options = {"method": method, "confidence": 0.9, "remember": False}
        cold = measured([ww.solve(problem, **options) for problem in problems], optima)
        warm = measured([memory.solve(problem, **options) for problem in problems], optima)
        print(
            f"| {method} | {cold[0]:,.0f} | {warm[0]:,.0f} | {cold[0] / warm[0]:.1f}x "
            f"| {cold[1]:.0%} | {warm[1]:.0%} | {warm[2]:.2%} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed")
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--orders", type=int, default=100)
    arguments = parser.parse_args()
    main(arguments.cases, arguments.orders)
