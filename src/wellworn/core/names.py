"""When two spellings are one name."""

import unicodedata


def normalised(name: str) -> str:
    """Without padding or no-break spaces, and however an accent was typed."""
    return unicodedata.normalize("NFC", name.strip()).replace("\u00a0", " ")
