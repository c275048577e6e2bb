"""A problem's arrays in the file, with whatever recurs stored once."""

from functools import cache

import numpy as np

from wellworn.memory.answer import Fingerprint
from wellworn.memory.atlas import Atlases, is_pairwise
from wellworn.memory.packing import pack, unpack
from wellworn.memory.store import Store
from wellworn.problem import Array, Description

INLINE_BYTES = 512


class Parts:
    """A case lists each array as `here:name`, or points to it as `part:name` or `patch:name`."""

    def __init__(self, store: Store, *, after: int = 0) -> None:
        self._store = store
        self.atlases = cache(lambda kind, name: Atlases(store, f"{kind}/{name}", after))

    def prepare(self, description: Description) -> None:
        """Read ahead what a write will need, so that a time limit can allow for it."""
        for name, array in description.arrays.items():
            if is_pairwise(array, len(description.keys)):
                self.atlases(description.kind, name).catch_up()

    def write(self, problem: Fingerprint, key_ids: list[int]) -> bytes:
        listed = {}
        for name, array in problem.description.arrays.items():
            if array.nbytes <= INLINE_BYTES:
                listed[f"here:{name}"] = array
            elif is_pairwise(array, len(key_ids)):
                patch = self.atlases(problem.description.kind, name).write(key_ids, array)
                listed[f"patch:{name}"] = np.array(patch)
            else:
                part = self._write_part(problem.digests[name], problem.parts[name])
                listed[f"part:{name}"] = np.array(part)
        return pack(listed)

    def read(self, kind: str, listing: bytes, key_ids: list[int]) -> dict[str, Array]:
        arrays = {}
        for entry, array in unpack(listing).items():
            place, name = entry.split(":", 1)
            if place == "patch":
                array = self.atlases(kind, name).read(int(array), key_ids)
            elif place == "part":
                query = "SELECT data FROM parts WHERE id = ?"
                array = unpack(self._store.rows(query, int(array))[0][0])[""]
            arrays[name] = array
        return arrays

    def _write_part(self, digest: bytes, data: bytes) -> int:
        known = self._store.value("SELECT id FROM parts WHERE digest = ?", digest)
        return known or self._store.insert("INSERT INTO parts VALUES (NULL, ?, ?)", digest, data)
