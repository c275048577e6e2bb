"""Backtests on the user's own history: against what was driven, or against having no memory."""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import Any

from wellworn.core.errors import InputError
from wellworn.memory import Memory
from wellworn.replaying.comparison import replay_cold
from wellworn.replaying.tradeoff import Tradeoff
from wellworn.replaying.verdict import Replay, Step

__all__ = ["Replay", "Step", "Tradeoff", "history_in", "replay"]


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
    """
    if last is not None and not (isinstance(last, int) and last > 0):
        raise InputError(f"last must be 1 or more, not {last!r}")
    rest = iter(history_in(problems, last) if isinstance(problems, Memory) else problems)
    first = list(islice(rest, 1))
    days = chain(first, rest)
    if not any(map(_is_pair, first)):
        return replay_cold(deque(days, last) if last else days, done, **keywords)
    from wellworn.replaying.driven import replay_driven

    if not all(map(_is_pair, plans := list(days))):
        raise InputError("give a driven plan with every problem, or with none")
    return replay_driven(plans, last, done, **keywords)


def history_in(memory: Memory, last: int | None) -> list[Any]:
    """The plans that were handed in if most cases have one, and otherwise the problems."""
    given = sum(series.given for series in memory.series())
    plans = memory.plans() if 2 * given >= len(memory) else []
    return plans if len(plans) > 1 else list(memory.problems(last=last))


def _is_pair(day: object) -> bool:
    return isinstance(day, tuple | list) and len(day) == 2 and not hasattr(day, "search")
