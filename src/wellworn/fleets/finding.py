"""What a search has so far, which is all there is after Ctrl-C."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from wellworn.fleets.walker import Walker
from wellworn.routing.model.sites import Rows


@dataclass
class Finding:
    plans: list[list[Rows]] = field(default_factory=list)
    walker: Walker | None = None
    notes: list[str] = field(default_factory=list)
    helped: Sequence[int] = ()
    interrupted: bool = False

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
