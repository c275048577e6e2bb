"""The user's cache folder, for what is slow to make and may be deleted at any time."""

import hashlib
import os
from pathlib import Path

from wellworn.core.extras import require


def cache_folder(extra: str) -> Path:
    """The part of it that belongs to one of the package's extras."""
    if chosen := os.environ.get("WELLWORN_CACHE"):
        return Path(chosen).absolute() / extra
    return require("platformdirs", extra=extra).user_cache_path("wellworn", False) / extra


def digest(facts: object, length: int = 12) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:length]
