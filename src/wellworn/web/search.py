"""One search in the background, which the page can watch and stop."""

import time
from collections.abc import Iterable, Mapping
from threading import Event
from typing import Any

from wellworn.core.errors import InputError
from wellworn.memory import Memory
from wellworn.plans.line_order import starts_in
from wellworn.web.kind import Json, rounded
from wellworn.web.work import Plan, Routes


class Search:
    def __init__(self, seconds: float | None, confidence: float | None) -> None:
        self.stop, self._confidence = Event(), confidence
        self._seconds, self._started = seconds, time.monotonic()
        self._best: float | None = None

    def run(self, memory: Memory, problem: Any, steady: float, balance: float) -> Plan:
        """It is a trial, which the memory gets only if it is accepted or ends the day."""
        result = memory.solve(
            problem,
            remember=False,
            seconds=self._seconds,
            steady=steady,
            balance=balance or None,
            confidence=self._confidence,
            progress=self._improved,
            stop=self.stop,
        )
        if result.routes is None:
            raise InputError(
                "It was stopped before there was a plan."
                if result.interrupted
                else " ".join(["No plan was found.", *result.notes])
            )
        cheapest = result.changes and result.changes.cheapest
        return Plan(
            _as_text(result.routes),
            not_before=starts_in(result.routes.values()),
            cheapest=_as_text(cheapest) if cheapest else None,
            cheapest_not_before=starts_in(cheapest.values()) if cheapest else {},
            balance=result.balance and result.balance.as_dict(),
            same_time=getattr(problem, "same_time", None),
            usual_times=dict(getattr(result.problem, "usual_times", {})),
        )

    def progress(self) -> Json:
        elapsed = time.monotonic() - self._started
        return {"elapsed": elapsed, "seconds": self._seconds, "best": self._best}

    def _improved(self, cost: float) -> None:
        self._best = rounded(cost)


def _as_text(routes: Mapping[str, Iterable[object]]) -> Routes:
    return {lane: list(map(str, route)) for lane, route in routes.items()}
