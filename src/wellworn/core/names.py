"""Unicode normalisation of names, for every reader and for `Memory.forget`."""

import re
import unicodedata
from collections.abc import Iterable


def normalised(name: str) -> str:
    """Without padding or no-break spaces, and however an accent was typed."""
    return unicodedata.normalize("NFC", name.strip()).replace("\u00a0", " ")


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sorted, with day2 before day10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(20), name))
