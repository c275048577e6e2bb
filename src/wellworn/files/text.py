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
USUAL_CODE_PAGE = "cp1252"
"""Code pages cannot be told apart from a few names, so any other one has to be named."""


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
    chunks: list[bytes] = []
    try:
        check_bytes(path, Path(path).stat().st_size)
        with opener(path, "rb") as file:
            while chunk := file.read(1 << 22):  # How much it unpacks to shows only on the way.
                chunks.append(chunk)
                check_bytes(path, sum(map(len, chunks)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    return b"".join(chunks)


def check_bytes(path: PathLike, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: it holds more than the limit of {MAX_BYTES:,} bytes")


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The file as Unicode if it is valid as that, and else in the code page."""
    from charset_normalizer import from_bytes

    allowed = [*UNICODE, encoding or USUAL_CODE_PAGE]
    # With an empty sample it goes by validity alone. By looks, "€3" in UTF-8 is a code page.
    match = from_bytes(
        read_bytes(path), steps=1, chunk_size=0, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path}: this is not plain text in {', '.join(allowed)}; save it as CSV UTF-8, "
            "or name its encoding, as in --encoding cp1250"
        )
    if match.encoding not in UNICODE and not encoding:
        sample = next(line for line in text.splitlines(keepends=True) if not line.isascii())
        warnings.warn(
            f"{path} is not Unicode and was read as Western European: {sample.strip()[:60]!r}. "
            "If that looks wrong, name its encoding, as in --encoding cp1250",
            stacklevel=2,
        )
    return text


def with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
