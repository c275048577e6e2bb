"""Unicode normalisation of names, for every reader and for `Memory.forget`."""

import unicodedata


def normalised(name: str) -> str:
    """Without padding or no-break spaces, and however an accent was typed."""
    return unicodedata.normalize("NFC", name.strip()).replace("\u00a0", " ")
