"""Size and coverage of the paper's region, with and without learned weights and case selection."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

import wellworn as ww
from benchmarks.catalogues import demands, order
from benchmarks.harness import Rows, arguments, print_table
from wellworn.inference.hypothesis import Hypothesis
from wellworn.inference.predictor import CAPACITY, KEPT, STEPS, WARM_UP, Predictor
from wellworn.inference.region import Region
from wellworn.inference.selection import even_weights, learn_weights
from wellworn.inference.similarity import max_norm, pairwise, weighted_sum


def fitted(problems, solutions, weights):
    similar, alike = pairwise(weighted_sum(weights), problems), pairwise(max_norm, solutions)
    hypothesis = Hypothesis.of_pairs(STEPS, similar, alike)
    return Predictor(max_norm, None, problems, solutions, problems, weights, hypothesis, np.ones(5))


def judged(predictor, problems, solutions):
    sizes, hits = [], []
    for problem, solution in zip(problems, solutions, strict=True):
        levels = predictor.hypothesis.levels(predictor.similarity(problem))
        region = Region(predictor.solutions, levels, np.zeros(5, int), np.full(5, 100))
        sizes.append(region.size)
        hits.append(solution in region)
    return np.mean(sizes), np.mean(hits)


def variants(problems, solutions, rng):
    """Each predictor's title, the predictor, and every problem's features."""
    noisy = np.hstack([problems, rng.integers(0, 7, (len(problems), 5))])
    alike, learned = pairwise(max_norm, solutions[:WARM_UP]), []
    for title, features in (
        (f"{CAPACITY} cases", problems),
        ("with 5 irrelevant features added", noisy),
    ):
        known, first = (features[:CAPACITY], solutions[:CAPACITY]), features[:WARM_UP]
        learned.append(fitted(*known, learn_weights(first, alike)))
        yield f"{title}, even weights", fitted(*known, even_weights(first)), features
        yield f"{title}, learned weights", learned[-1], features
    some = replace(learned[0], problems=problems[:KEPT], solutions=solutions[:KEPT])
    yield f"{KEPT} cases at random, learned weights", some, problems
    yield f"the {KEPT} most informative, learned weights", learned[0].reduced(KEPT), problems


def rows(runs: int, tests: int) -> Rows:
    figures = defaultdict(list)
    for run in range(runs):
        problems = demands(CAPACITY + tests, run)
        solutions = np.array([list(ww.solve(order(d)).solution.values()) for d in problems])
        for title, predictor, features in variants(problems, solutions, np.random.default_rng(run)):
            figures[title].append(judged(predictor, features[CAPACITY:], solutions[CAPACITY:]))
    for title, each in figures.items():
        size, coverage = np.mean(each, axis=0)
        yield title, f"{size:,.0f}", f"{coverage:.1%}"


if __name__ == "__main__":
    runs, tests = (1, 5) if arguments(__doc__).quick else (20, 200)
    print_table(["predictor", "states in the region", "optima covered"], rows(runs, tests))
