"""String interning of keys. Each name is stored once, and a forgotten one leaves a gap."""

from collections.abc import Sequence
from itertools import count, repeat

from wellworn.core.errors import StoreError
from wellworn.memory.store.database import Database

UNKNOWN = -1


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.texts: list[str] = []
        self._ids: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.texts)

    def catch_up(self) -> None:
        rows = self._database.rows(
            "SELECT id, name FROM names WHERE id >= ? ORDER BY id", len(self)
        )
        if rows and rows[-1][0] != len(self) + len(rows) - 1:
            raise StoreError(f"{self._database.name}: some of its names are missing")
        self._number([name for _, name in rows])

    def find(self, keys: Sequence[str]) -> list[int]:
        return list(map(self._ids.get, keys, repeat(UNKNOWN)))

    def write(self, keys: Sequence[str]) -> list[int]:
        """The numbers of the keys, of which the new ones are stored."""
        if UNKNOWN not in (ids := self.find(keys)):
            return ids
        new = [key for key, id in zip(keys, ids, strict=True) if id == UNKNOWN]
        self._database.run_many("INSERT INTO names VALUES (?, ?)", list(enumerate(new, len(self))))
        self._number(new)
        return self.find(keys)

    def _number(self, names: list[str]) -> None:
        self._ids.update(zip(names, count(len(self))))
        self.texts += names
