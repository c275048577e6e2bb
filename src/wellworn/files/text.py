"""From a path to its text."""

import gzip
import os
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from wellworn.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 600_000_000
UNICODE = ("utf_8", "utf_16")
# Code pages cannot be told apart from a few names, so any other one has to be named.
USUAL_CODE_PAGE = "cp1252"


def suffix_of(path: PathLike) -> str:
    """The suffix that tells a file's format, in lower case and without any ".gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file's name on any `InputError` that lacks it."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(source)):
            raise
        raise InputError(f"{source}: {error}") from None


def read_bytes(path: PathLike) -> bytes:
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    chunks, size = [], 0
    try:
        size_on_disk = Path(path).stat().st_size
        with opener(path, "rb") as file:
            while max(size, size_on_disk) <= MAX_BYTES and (chunk := file.read(1 << 22)):
                chunks.append(chunk)
                size += len(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if max(size, size_on_disk) > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES:,} bytes")
    return b"".join(chunks)


def read_text(path: PathLike, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    allowed = [*UNICODE, encoding or USUAL_CODE_PAGE]
    data = read_bytes(path)
    matches = from_bytes(data, cp_isolation=allowed, threshold=100, preemptive_behaviour=False)
    # Its own ranking goes by looks, and takes "€3" in UTF-8 for a code page.
    match = min(matches, key=lambda m: ("\0" in str(m), m.encoding not in UNICODE), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path}: this is not plain text in {', '.join(allowed)}; save it as CSV UTF-8, "
            "or name its encoding, as in --encoding cp1250"
        )
    if match.encoding not in UNICODE and not encoding and not text.isascii():
        sample = next(line for line in text.splitlines(keepends=True) if not line.isascii())
        warnings.warn(
            f"{path} is not Unicode and was read as Western European: {sample.strip()[:60]!r}. "
            "If that looks wrong, name its encoding, as in --encoding cp1250",
            stacklevel=2,
        )
    return text
