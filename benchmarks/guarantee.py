"""Does the claimed coverage hold: at first, after learning from its own answers, under drift?"""

import argparse
import math
import re

import numpy as np

import wellworn as ww
from benchmarks.catalogues import demands, order, trained

CONFIDENCE = 0.9


def judged(memory, demand, *, remember):
    """Whether the answer came with a claim, and whether it was optimal."""
    result = memory.solve(order(demand), confidence=CONFIDENCE, remember=remember)
    return result.status == "probably-optimal", result.cost == ww.solve(order(demand)).cost


def region_holds_an_optimum(memory, demand):
    """The claim itself. Answers do better, as a search goes outside a region with nothing in it."""
    result = memory.solve(order(demand), confidence=CONFIDENCE, remember=False)
    if "The search stopped at" in result.explain():
        return result.cost == ww.solve(order(demand)).cost
    region = memory.predict(order(demand), confidence=CONFIDENCE)
    return result.solution in region if region.confidence == CONFIDENCE else None


def report(name, outcomes):
    outcomes = [outcome for outcome in outcomes if outcome is not None]
    error = math.sqrt(CONFIDENCE * (1 - CONFIDENCE) / len(outcomes))
    print(f"{name}: {np.mean(outcomes):.1%} of {len(outcomes)} (sampling error {2 * error:.1%})")


def independent_trials(trials, cases):
    regions, answers = [], []
    for trial in range(trials):
        *history, new = demands(cases + 1, trial)
        memory = trained(history)
        regions.append(region_holds_an_optimum(memory, new))
        claimed, right = judged(memory, new, remember=False)
        answers.append(right if claimed else None)
    report(f"regions, a fresh memory of {cases} cases for each trial", regions)
    report("probably-optimal answers", answers)


def self_taught(runs, cases, steps, tests=100):
    regions, answers = [], []
    for run in range(runs):
        stream = demands(cases + steps + tests, run)
        memory = trained(stream[:cases])
        for demand in stream[cases:-tests]:
            memory.solve(order(demand), confidence=CONFIDENCE)
        for demand in stream[-tests:]:
            regions.append(region_holds_an_optimum(memory, demand))
            claimed, right = judged(memory, demand, remember=False)
            answers.append(right if claimed else None)
    report(f"regions after {steps} steps on its own answers, {runs} runs", regions)
    report("probably-optimal answers", answers)


def abrupt_change(runs, cases, steps=100):
    waits, claims, wrong = [], [], []
    for run in range(runs):
        memory = trained(demands(cases, run, 4, 8))
        problems = list(map(order, demands(steps, run, 0, 3)))
        results = [memory.solve(problem, confidence=CONFIDENCE) for problem in problems]
        withdrawn = [re.search("audit missed|showed drift", r.explain()) for r in results]
        wait = next((step for step, reason in enumerate(withdrawn) if reason), steps)
        claimed = [r for r in results[:wait] if r.status == "probably-optimal"]
        waits.append(wait)
        claims.append(len(claimed))
        wrong.append(sum(result.cost > ww.solve(result.problem).cost for result in claimed))
    print(
        f"demands drop from 4-8 to 0-3: withdrawn in {sum(w < steps for w in waits)} of {runs} "
        f"runs, after {np.mean(waits):.1f} solves; until then {np.mean(claims):.1f} answers were "
        f"claimed, {np.mean(wrong):.1f} wrongly"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed")
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    independent_trials(arguments.trials, arguments.cases)
    self_taught(arguments.runs, arguments.cases, steps=500)
    abrupt_change(arguments.runs, arguments.cases)
