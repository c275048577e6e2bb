"""Making the register of a file, once, in the user's cache folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wellworn.addresses.extract import survey_extract
from wellworn.addresses.listing import survey_table
from wellworn.addresses.register import FORMAT, Register, indexed
from wellworn.addresses.survey import Survey
from wellworn.core.cache import cache_folder, digest
from wellworn.core.errors import InputError, naming
from wellworn.tables.writing import replacing

EXTRACTS = (".pbf", ".osm", ".osm.bz2", ".osm.gz")


def prepared(path: Path, progress: Callable[[str], object]) -> Register:
    """The cached register is used if the file is as it was then, and is itself whole."""
    cached = cache_folder("addresses") / f"{path.name[:40]}-{digest(path.resolve())}.npz"
    state = np.array([FORMAT, path.stat().st_size, path.stat().st_mtime_ns])
    with (
        suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
        cached.open("rb") as file,
        np.load(file) as stored,
    ):
        if np.array_equal(stored["state"], state):
            return Register(dict(stored))
    progress(f"Indexing the addresses of {path.name}, once")
    is_extract = path.name.lower().endswith(EXTRACTS)
    with naming(path):
        register = register_of(survey_extract(path) if is_extract else survey_table(path))
    with suppress(OSError, InputError):  # With no cache, the next start is only slower.
        cached.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(cached) as scratch, scratch.open("wb") as target:
            np.savez(target, allow_pickle=False, state=state, **register.arrays)
    return register


def register_of(survey: Survey) -> Register:
    if not survey.points:
        raise InputError("it has no street with a latitude and a longitude")
    return Register(indexed(survey))
