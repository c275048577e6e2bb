"""Libraries that only some features need."""

from importlib import import_module
from typing import Any

from wellworn.core.errors import InputError


def require(module: str, *, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"this needs {error.name}: pip install 'wellworn[{extra}]'") from None
