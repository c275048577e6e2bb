"""Size and coverage of the paper's region, with and without learned weights and case selection."""

import argparse
from dataclasses import replace

import numpy as np

import wellworn as ww
from benchmarks.catalogues import demands, order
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


def variants(problems, solutions, random):
    first = slice(WARM_UP)
    for suffix, extra in ("", 0), (", 5 irrelevant features", 5):
        features = np.hstack([problems, random.integers(0, 7, (len(problems), extra))])
        weights = learn_weights(features[first], pairwise(max_norm, solutions[first]))
        known = features[:CAPACITY], solutions[:CAPACITY]
        learned = fitted(*known, weights)
        yield f"even weights{suffix}", fitted(*known, even_weights(features[first])), features
        yield f"learned weights{suffix}", learned, features
        if not extra:
            yield f"{KEPT} informative cases", learned.reduced(KEPT), features
            some = replace(learned, problems=features[:KEPT], solutions=solutions[:KEPT])
            yield f"{KEPT} random cases", some, features


def main(runs, tests=200):
    rows = {}
    for run in range(runs):
        problems = demands(CAPACITY + tests, run)
        solutions = np.array([list(ww.solve(order(d)).solution.values()) for d in problems])
        for name, predictor, features in variants(problems, solutions, np.random.default_rng(run)):
            row = judged(predictor, features[CAPACITY:], solutions[CAPACITY:])
            rows.setdefault(name, []).append(row)
    print("| predictor | states in the region | optima covered |\n|---|--:|--:|")
    for name, row in rows.items():
        size, coverage = np.mean(row, axis=0)
        print(f"| {name} | {size:,.0f} | {coverage:.1%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed")
    parser.add_argument("--runs", type=int, default=20)
    main(parser.parse_args().runs)
