"""The numbers that a fleet is given, checked."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wellworn.core.clock import minutes
from wellworn.core.errors import InputError
from wellworn.routing.model.sites import Name
from wellworn.routing.travel.metrics import Floats

LARGEST = 1e100


def numbers(values: Any, what: str) -> Floats:
    """A copy, in which None is NaN."""
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be numbers: {error}") from None


def times(values: Any, what: str) -> tuple[Floats, bool]:
    """Numbers or written times, and whether any was written."""
    try:
        return numbers(values, what), False
    except InputError:
        cells = np.array(values, object)
    parsed = [cell if (time := minutes(cell)) is None else time for cell in cells.flat]
    return numbers(parsed, f"{what}, unless written like 8:30,").reshape(cells.shape), True


def per_stop(values: Floats, what: str, names: Sequence[Name], *, units: bool = False) -> Floats:
    """One amount for all stops, or one each. With `units`, a stop's may be a row of several."""
    if values.ndim == 0:
        values = np.full(len(names), values)
    if len(values) != len(names) or values.ndim > 1 + units:
        raise InputError(
            f"{what} needs a value for each of the {len(names)} rows, the depot's included, "
            f"but its shape is {values.shape}"
        )
    if len(wrong := np.argwhere(~((values >= 0) & (values <= LARGEST)))):
        name, value = names[wrong[0, 0]], values[tuple(wrong[0])]
        raise InputError(f"the {what} of {name!r} is {value}; it must be finite, and 0 or more")
    return values.reshape(len(names), -1) if units else values


def checked_windows(windows: Floats, names: Sequence[Name]) -> Floats:
    """A missing end is open."""
    if windows.shape != (len(names), 2):
        raise InputError(
            f"windows needs an earliest and a latest time for each of the {len(names)} rows, "
            f"the depot's included, but its shape is {windows.shape}"
        )
    windows = np.where(np.isnan(windows), (0, math.inf), windows)
    per_stop(windows[:, 0], "earliest time", names)
    if (backwards := windows[:, 1] < windows[:, 0]).any():
        raise InputError(
            f"the window of {names[int(backwards.argmax())]!r} closes before it opens; "
            "past midnight, go on counting, as in 26:00"
        )
    return windows
