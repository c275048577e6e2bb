"""Backtests on the user's own history: against what was driven, or against having no memory."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.learning.stamps import Report
from wellworn.memory import Memory
from wellworn.plans.timed import LearnsTimes
from wellworn.replaying.arrivals import ArrivalReplay, replay_times, require_arrivals
from wellworn.replaying.comparison import replay_cold
from wellworn.replaying.tradeoff import Tradeoff
from wellworn.replaying.verdict import Replay, Step

__all__ = ["ArrivalReplay", "Replay", "Step", "Tradeoff", "history_in", "replay"]


def replay(
    problems: Iterable[Any] | Memory,
    *,
    last: int | None = None,
    done: Callable[[Any], None] | None = None,
    **keywords: Any,
) -> Any:
    """Measure what a memory would have gained. It takes the options of `solve`.

    Problems give a `Replay`. Pairs of a problem and its driven plan give a `Tradeoff`, and
    `steady` may then be a list. No file is written. `done` gets each step or day, and an
    interruption keeps those so far.

    Where the history has time stamps, the report's `arrivals` tell how good the learned times
    would have been. If stamps are all that it has, that `ArrivalReplay` is the report.
    """
    if last is not None and not (isinstance(last, int) and last > 0):
        raise InputError(f"last must be 1 or more, not {last!r}")
    confidence = Options(confidence=keywords.get("confidence")).confidence
    arrivals = replay_times(problems, last, confidence) if isinstance(problems, Memory) else None
    rest = iter(history_in(problems, last) if isinstance(problems, Memory) else problems)
    first = list(islice(rest, 1))
    days = chain(first, rest)
    if any(map(_has_stamps, first)):
        return require_arrivals(replay_times(days, last, confidence))
    if arrivals and not first:
        return arrivals
    if not any(map(_is_pair, first)):
        report = replay_cold(deque(days, last) if last else days, done, **keywords)
        return replace(report, arrivals=arrivals)
    from wellworn.replaying.driven import replay_driven

    if not all(map(_is_pair, plans := list(days))):
        raise InputError("give a driven plan with every problem, or with none")
    timed = [problem for problem, _ in plans if isinstance(problem, LearnsTimes)]
    arrivals = arrivals or replay_times(timed, last, confidence)
    plans = [(own.unbegun() if isinstance(own, LearnsTimes) else own, plan) for own, plan in plans]
    return replace(replay_driven(plans, last, done, **keywords), arrivals=arrivals)


def history_in(memory: Memory, last: int | None) -> list[Any]:
    """The plans that were handed in if most cases have one, and otherwise the problems."""
    given = sum(series.given for series in memory.series())
    plans = memory.plans() if 2 * given >= len(memory) else []
    return plans if len(plans) > 1 else list(memory.problems(last=last))


def _has_stamps(day: object) -> bool:
    return isinstance(day, Report) or (isinstance(day, LearnsTimes) and bool(day.reports()))


def _is_pair(day: object) -> bool:
    return isinstance(day, tuple | list) and len(day) == 2 and not hasattr(day, "search")
