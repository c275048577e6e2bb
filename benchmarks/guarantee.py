"""Does the claimed coverage hold: at first, after learning from its own answers, under drift?"""

import re

import numpy as np

import wellworn as ww
from benchmarks.catalogues import demands, order, trained
from benchmarks.harness import arguments, print_table

CONFIDENCE, CASES, FEWER_CASES = 0.9, 100, 60


def region_holds_an_optimum(memory: ww.Memory, demand: np.ndarray) -> bool | None:
    """None with no claim. Answers do better, as a search leaves a region with nothing in it."""
    result = memory.solve(order(demand), confidence=CONFIDENCE, remember=False)
    if "The search stopped at" in result.explain():
        return result.cost == ww.solve(order(demand)).cost
    region = memory.predict(order(demand), confidence=CONFIDENCE)
    return result.solution in region if region.confidence == CONFIDENCE else None


def row(test: str, outcomes: list[bool | None]) -> tuple[str, str]:
    claims = [outcome for outcome in outcomes if outcome is not None]
    return f"{test} ({len(claims):,} made a claim)", f"{np.mean(claims):.1%}"


def independent_trials(trials: int, cases: int) -> tuple[str, str]:
    outcomes = []
    for trial in range(trials):
        *history, new = demands(cases + 1, trial)
        outcomes.append(region_holds_an_optimum(trained(history), new))
    return row(f"{trials:,} trials, each with a fresh memory of {cases} cases", outcomes)


def self_taught(runs: int, steps: int, tests: int = 100) -> tuple[str, str]:
    outcomes = []
    for run in range(runs):
        stream = demands(CASES + steps + tests, run)
        memory = trained(stream[:CASES])
        for demand in stream[CASES:-tests]:
            memory.solve(order(demand), confidence=CONFIDENCE)
        outcomes += [region_holds_an_optimum(memory, demand) for demand in stream[-tests:]]
    test = f"{runs} memories after {steps} more steps on their own answers, {tests} new orders each"
    return row(test, outcomes)


def abrupt_change(runs: int, steps: int = 100) -> str:
    waits, claims, wrong = [], [], []
    for run in range(runs):
        memory = trained(demands(CASES, run, 4, 8))
        problems = list(map(order, demands(steps, run, 0, 3)))
        results = [memory.solve(problem, confidence=CONFIDENCE) for problem in problems]
        withdrawn = [re.search("audit missed|showed drift", r.explain()) for r in results]
        wait = next((step for step, reason in enumerate(withdrawn) if reason), steps)
        claimed = [r for r in results[:wait] if r.status == "probably-optimal"]
        waits.append(wait)
        claims.append(len(claimed))
        wrong.append(sum(result.cost > ww.solve(result.problem).cost for result in claimed))
    return (
        "When demands dropped abruptly from 4–8 to 0–3, the claim was withdrawn in "
        f"{sum(wait < steps for wait in waits)} of {runs} runs, after {np.mean(waits):.0f} solves "
        f"on average. Until then {np.mean(claims):.1f} answers were claimed, "
        f"{np.mean(wrong):.1f} of them wrongly.\n"
    )


if __name__ == "__main__":
    trials, runs, steps = (3, 1, 10) if arguments(__doc__).quick else (2_000, 20, 500)
    rows = [independent_trials(trials, cases) for cases in (CASES, FEWER_CASES)]
    print_table(["test", "regions that held an optimum"], [*rows, self_taught(runs, steps)])
    print(abrupt_change(runs))
