"""The content hash that identifies a problem."""

import json
from hashlib import sha256

from wellworn.core.problem import Description
from wellworn.memory.store.packing import pack


class Fingerprint:
    """A description in the bytes that get stored, and the digest that identifies the problem."""

    def __init__(self, description: Description) -> None:
        self.description, arrays = description, description.arrays
        # The digests of version 1 are in users' files, and take the arrays in the order given.
        order = list(arrays) if description.version == 1 else sorted(arrays)
        self.parts = {name: pack({"": arrays[name]}) for name in order}
        self.digests = {name: sha256(data).digest() for name, data in self.parts.items()}
        names = json.dumps([description.kind, list(description.keys), order])
        self.digest = sha256(b"".join([names.encode(), *self.digests.values()])).digest()
