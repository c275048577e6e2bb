"""`Addresses`: the public way from texts to places."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from wellworn.addresses.match import Match
from wellworn.core.display import counted
from wellworn.core.errors import InputError, naming
from wellworn.core.extras import require
from wellworn.tables.grid import Source, is_path

if TYPE_CHECKING:
    from wellworn.addresses.matching import Matcher
    from wellworn.addresses.register import Register
    from wellworn.addresses.server import Server

NO_ADDRESS = Match("none", reason="it is empty")


class Addresses:
    """An .osm.pbf file, a table of addresses with coordinates, or a Nominatim or Photon server.

    A file is indexed when it is first needed. A server is asked at most `per_second`.
    `progress` is told of either in a line of text. docs/reference/addresses.md has the rest.
    """

    def __init__(
        self,
        source: Source,
        *,
        per_second: float = 1,
        progress: Callable[[str], object] | None = None,
    ) -> None:
        if not (isinstance(per_second, int | float) and per_second > 0):
            raise InputError(f"per_second must be a number above 0, not {per_second!r}")
        self._progress, self._lock = progress or (lambda _: None), Lock()
        self._source, self._server = source, None
        if isinstance(source, str) and "://" in source:
            self._server = _server_at(source, per_second)
        elif is_path(source):
            self._source = Path(source).expanduser().absolute()
            if not self._source.is_file():
                raise InputError("there is no such file", at=source)

    @classmethod
    def of(cls, source: Source) -> "Addresses":
        return source if isinstance(source, Addresses) else cls(source)

    def __repr__(self) -> str:
        return f"<Addresses of {self.name}>"

    @property
    def file(self) -> Path | None:
        return self._source if isinstance(self._source, Path) else None

    @property
    def name(self) -> str:
        return str(self._server or (self.file.name if self.file else "the table"))

    def find(self, texts: Iterable[Any]) -> list[Match]:
        """A match for each text. None and NaN, as a data frame has them, are empty texts."""
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise InputError("find takes a list of addresses", remedy="put a single one in a list")
        lines = ["" if own is None or own != own else str(own).strip() for own in texts]
        wanted = [line for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]
        with self._lock:
            if self._server and (new := sum(not self._server.knows(own) for own in wanted)):
                self._progress(f"Asking {self._server} about {counted(new, 'text')}")
            found = {line: (self._server or self._matcher).match(line) for line in wanted}
        return [found.get(line, NO_ADDRESS) for line in lines]

    @cached_property
    def register(self) -> "Register | None":
        """The index of a file or a table. A server has none."""
        if self._server:
            return None
        require("rapidfuzz", extra="addresses")
        from wellworn.addresses.listing import survey_table
        from wellworn.addresses.preparation import prepared, register_of

        with naming(self.name):
            if not self.file:
                return register_of(survey_table(self._source))
            try:
                return prepared(self.file, self._progress)
            except OSError as error:
                raise InputError(error.strerror or error) from None

    @cached_property
    def _matcher(self) -> "Matcher":
        register = self.register
        from wellworn.addresses.matching import Matcher

        assert register
        return Matcher(register)


def _server_at(url: str, per_second: float) -> "Server":
    for module in "geopy", "rapidfuzz":
        require(module, extra="addresses")
    from wellworn.addresses.server import Server

    return Server(url, per_second)
