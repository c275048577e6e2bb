"""Past problems solved in order, with a memory that starts empty and with none."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from wellworn.errors import InputError
from wellworn.memory import Memory, solve
from wellworn.options import Options
from wellworn.problem import Problem, relative_gap
from wellworn.replaying.verdict import PATIENCE, Replay, Step
from wellworn.result import Result

COMPARED_PLANS = 64
HALVINGS = 10


def replay(
    problems: Iterable[Problem[Any]],
    *,
    done: Callable[[Step], None] | None = None,
    **keywords: Any,
) -> Replay:
    """Measure what a memory would have gained. It takes the options of `solve`.

    No file is opened. `done` is called after each problem, and Ctrl-C keeps the steps so far.
    """
    options = Options(**keywords)
    steps: list[Step] = []
    earlier: deque[tuple[str, set[str], Any, Any]] = deque(maxlen=COMPARED_PLANS)
    with Memory() as memory, suppress(KeyboardInterrupt):
        for problem in problems:
            rival = _Side(solve, problem, keywords, options.tolerance)
            description = problem.describe()
            if not steps or description.kind != earlier[0][0]:
                rival.solve(options.seconds)  # Neither side should pay for imports.
            quickest = None
            if options.confidence is None:
                # A search goes on long after its last gain, so this side is hurried too.
                own = _Side(
                    partial(memory.solve, remember=False), problem, keywords, options.tolerance
                )
                if (trial := own.solve(options.seconds)).status == "feasible":
                    quickest = own.time_to_match(trial, trial)
            stored = _finished(memory.solve(problem, **keywords))
            seconds, warm = quickest or (stored.seconds, stored)
            level = rival.solve(warm.seconds)

            keys = set(description.keys)
            kin = [entry for entry in earlier if entry[0] == description.kind and entry[1] & keys]
            usual = max(kin, key=lambda e: len(e[1] & keys) / len(e[1] | keys), default=None)
            earlier.appendleft((description.kind, keys, stored.solution, level.solution))
            cold_seconds, closest = rival.time_to_match(warm, level)
            step = Step(
                label=description.label or str(len(steps) + 1),
                cases=len(warm.helped),
                seconds=seconds,
                cost=warm.cost,
                cold_seconds=cold_seconds,
                matched=rival.matches(closest, warm),
                cold_cost=level.cost,
                cold_excess=rival.excess(level, warm),
                kept=usual and agreement(usual[2], stored.solution),
                cold_kept=usual and agreement(usual[3], level.solution),
                covered=rival.covers(warm),
            )
            steps.append(step)
            if done:
                done(step)
        if not steps:
            raise InputError("there are no problems to replay")
        return Replay(steps, options.confidence)
    return Replay(steps, options.confidence, interrupted=True)


class _Side:
    """One problem on the engine, with the memory or without."""

    def __init__(
        self,
        solver: Callable[..., Result[Any]],
        problem: Problem[Any],
        keywords: dict[str, Any],
        tolerance: float,
    ) -> None:
        if not hasattr(problem, "search"):
            raise InputError(f"expected problems, such as tours, not a {type(problem).__name__}")
        self._problem, self._keywords, self._tolerance = problem, keywords, tolerance
        self._solver = solver
        self._sign = -1 if problem.describe().maximize else 1

    def solve(self, seconds: float | None, confidence: float | None = None) -> Result[Any]:
        changed: dict[str, Any] = {"seconds": seconds, "confidence": confidence}
        return _finished(self._solver(self._problem, **self._keywords | changed))

    def excess(self, result: Result[Any], other: Result[Any]) -> float:
        """How much worse the first is, as a share. Having no solution is infinitely worse."""
        if result.cost is None or other.cost is None:
            return 0.0 if result.cost == other.cost else math.inf * (-1) ** (other.cost is None)
        gap = relative_gap(result.cost, other.cost)
        return math.copysign(gap, self._sign * (result.cost - other.cost)) + 0.0

    def time_to_match(self, goal: Result[Any], first: Result[Any]) -> tuple[float, Result[Any]]:
        """The time for as good an answer, by doubling or halving, and the run that tells."""
        last, limit = first, goal.seconds
        is_level = self.matches(first, goal)
        for _ in range(HALVINGS if is_level else round(math.log2(PATIENCE))):
            if is_level and not limit / 2 < last.seconds < 2 * limit:
                break  # It ended by itself, or it cannot be quicker.
            limit *= 0.5 if is_level else 2
            latest = self.solve(limit)
            if self.matches(latest, goal) != is_level:
                good, bad = (last, latest) if is_level else (latest, last)
                if good.status == "optimal":
                    return good.seconds, good
                return math.sqrt(good.seconds * min(bad.seconds, good.seconds)), good
            last = latest
        return last.seconds, last

    def covers(self, warm: Result[Any]) -> bool | None:
        """Whether a claim held, against the full search that it is about."""
        if warm.status != "probably-optimal":
            return None
        return self.excess(warm, self.solve(None, warm.confidence)) <= self._tolerance

    def matches(self, cold: Result[Any], warm: Result[Any]) -> bool:
        proved = warm.status in ("optimal", "infeasible", "unbounded")
        return self.excess(cold, warm) <= self._tolerance and (
            cold.status == warm.status or not proved
        )


def agreement(before: Any, after: Any) -> float | None:
    """On what two solutions share: the share of equal values, or of legs taken the same way."""
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        same = [before[name] == after[name] for name in before.keys() & after.keys()]
    elif isinstance(before, tuple) and isinstance(after, tuple):
        same = [a == b for a, b in zip(before, after, strict=False)]
    elif isinstance(before, list) and isinstance(after, list):
        taken = set(_legs(after, before))
        same = [leg in taken for leg in _legs(before, after)]
    else:
        return None
    return sum(same) / len(same) if same else None


def _legs(plan: list[Any], other: list[Any]) -> list[tuple[str, str]]:
    shared = {stop for route in _routes(other) for stop in route}
    return [leg for route in _routes(plan) for leg in pairwise(filter(shared.__contains__, route))]


def _routes(plan: list[Any]) -> list[list[str]]:
    routes = plan if plan and isinstance(plan[0], list) else [plan]
    return [list(map(str, route)) for route in routes]


def _finished(result: Result[Any]) -> Result[Any]:
    if result.interrupted:
        raise KeyboardInterrupt
    return result
