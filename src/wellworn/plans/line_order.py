"""A line's jobs as users get them: a list of names, which knows those that are kept back."""

from collections.abc import Iterable, Mapping
from typing import Any

from wellworn.core.named import Name


class LineOrder(list[Any]):
    """`not_before` has the starts of the jobs that wait although they could start."""

    def __init__(self, names: Iterable[Name] = (), times: Mapping[Any, Any] | None = None) -> None:
        super().__init__(names)
        self.not_before = {name: times[name] for name in self if name in times} if times else {}


def with_starts(routes: Mapping[str, Iterable[Any]], times: Mapping[Any, Any]) -> dict[str, Any]:
    """The routes with these starts for jobs that are kept back, and with no others."""
    return {lane: LineOrder(own, times) if times else list(own) for lane, own in routes.items()}


def starts_in(routes: Iterable[Iterable[Any]]) -> dict[str, Any]:
    """The starts of the jobs that are kept back, as JSON can hold them."""
    return {
        str(name): time if isinstance(time, int | float) else str(time)
        for route in routes
        if isinstance(route, LineOrder)
        for name, time in route.not_before.items()
    }
