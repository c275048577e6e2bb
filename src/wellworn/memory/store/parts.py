"""Content-addressed storage of a problem's arrays, so that one that recurs is stored once."""

from functools import cache

import numpy as np

from wellworn.core.problem import Array
from wellworn.memory.store.database import Database
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.matrix_log import MatrixLog, is_pairwise
from wellworn.memory.store.packing import pack, unpack
from wellworn.memory.store.templates import Templates

INLINE_BYTES = 512


class Parts:
    """A case lists each array as `here:name`, or points to it as `part:name` or `patch:name`."""

    def __init__(self, database: Database, templates: Templates, *, after: int = 0) -> None:
        self._database, self._templates = database, templates
        self._logs = cache(lambda kind, name: MatrixLog(database, f"{kind}/{name}", after))

    def write(self, problem: Fingerprint, key_ids: list[int]) -> bytes:
        return pack(dict(self.write_array(problem, name, key_ids) for name in problem.parts))

    def write_array(self, problem: Fingerprint, name: str, key_ids: list[int]) -> tuple[str, Array]:
        """Its entry in the case's listing."""
        array = problem.description.arrays[name]
        if array.nbytes <= INLINE_BYTES:
            return f"here:{name}", array
        if is_pairwise(array, len(key_ids)):
            patch = self._logs(problem.description.kind, name).write(key_ids[: len(array)], array)
            entry = patch if len(array) == len(key_ids) else (patch, len(array))
            return f"patch:{name}", np.array(entry)
        return f"part:{name}", np.array(self._write_part(problem, name))

    def read(self, kind: str, listing: bytes, key_ids: list[int]) -> dict[str, Array]:
        arrays = {}
        for entry, array in unpack(listing).items():
            place, name = entry.split(":", 1)
            if place == "patch":
                patch, side = array.tolist() if array.ndim else (int(array), len(key_ids))
                array = self._logs(kind, name).read(patch, key_ids[:side])
            elif place == "part":
                array = self.read_part(int(array))
            arrays[name] = array
        return arrays

    def read_vector(self, listing: bytes, name: str) -> Array:
        entries = unpack(listing)
        inline = entries.get(f"here:{name}")
        return self.read_part(int(entries[f"part:{name}"])) if inline is None else inline

    def read_part(self, id: int) -> Array:
        stored = self._database.rows("SELECT data FROM parts WHERE id = ?", id)[0][0]
        return unpack(self._templates.whole(stored))[""]

    def _write_part(self, problem: Fingerprint, name: str) -> int:
        digest = problem.digests[name]
        if known := self._database.value("SELECT id FROM parts WHERE digest = ?", digest):
            return int(known)
        data = self._templates.stored(problem.description.kind, name, problem.parts[name])
        return self._database.insert("INSERT INTO parts VALUES (NULL, ?, ?)", digest, data)
