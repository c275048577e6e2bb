"""The lengths of time between stamps, without those that cannot be true."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.learning.stamps import Mask, Stamps, following, previous

TOO_QUICK = 0.15
"""Nothing is done in this share of the user's figure, if that is also under `MOMENT`."""
MOMENT = 1.5
AT_ONCE, BACKWARDS, FAR_OFF = "confirmed at once", "out of order", "far from the usual"


@dataclass(frozen=True, eq=False)
class Spans:
    """For each stamp, how long things took. What it does not tell is NaN."""

    way: Floats
    stay: Floats
    gap: Floats
    """A way and a stay together, where visits have one stamp each."""
    gap_stay: np.ndarray
    """The row whose stay is in the gap: its own if stamps are made on leaving, else the last."""
    start: Floats
    """When the way began, or about then."""
    doubts: dict[str, Mask]
    """The rows that are set aside, by the reason."""

    @classmethod
    def of(cls, stamps: Stamps) -> Self:
        # Where an export repeats its one stamp in both columns, that is no stay of 0.
        is_single = (stamps.arrived == stamps.left) & (stamps.stay != 0)
        arrived = np.where(is_single, math.nan, stamps.arrived)
        left, has_way = stamps.left, ~np.isnan(stamps.way)
        set_off = np.where(np.isnan(stamps.set_off), previous(left), stamps.set_off)
        began = np.where(stamps.opens < left, np.fmax(arrived, stamps.opens), arrived)
        way = np.where(has_way, arrived - set_off - stamps.rest_on_way, math.nan)
        is_timed = ~np.isnan(arrived + stamps.stay)
        stay = np.where(is_timed, left - began - stamps.rest_in_stay, math.nan)

        on_leaving = np.isnan(arrived)
        gap_stay = np.maximum(np.arange(len(stamps)) - ~on_leaving, 0)
        since = np.where(on_leaving, set_off, previous(arrived))
        gap = stamps.first_times - since - stamps.rest_on_way - stamps.rest_in_stay[gap_stay]
        is_gap = has_way & np.isnan(way) & ~np.isnan(stamps.stay[gap_stay])
        # A wait for a window to open would count as work.
        is_gap &= ~(stamps.opens[gap_stay] > since + on_leaving * stamps.way)
        gap = np.where(is_gap, gap, math.nan)
        start = since + np.where(on_leaving, 0, np.nan_to_num(previous(stamps.stay)))
        start = np.where(is_gap, start, set_off)

        step = np.where(has_way, stamps.last_times - previous(stamps.last_times), math.nan)
        is_backwards = (step < 0) | (way < 0) | (stay < 0) | (gap < 0)
        at_once = _is_too_quick(step, stamps.way + np.nan_to_num(stamps.stay)) & ~is_backwards
        at_once |= following(at_once, False) & has_way  # The first has the time of them all.
        is_false = at_once | is_backwards
        is_jump = _is_too_quick(way, stamps.way) & ~is_false
        way[is_false | is_jump], stay[is_false] = math.nan, math.nan
        gap[is_false | (previous(is_false, False) & ~on_leaving)] = math.nan
        doubts = {AT_ONCE: at_once & ~is_backwards | is_jump, BACKWARDS: is_backwards}
        return cls(way, stay, gap, gap_stay, start, doubts)

    @property
    def is_false(self) -> Mask:
        return self.doubts[AT_ONCE] | self.doubts[BACKWARDS]


def _is_too_quick(actual: Floats, given: Floats) -> Mask:
    return (actual < TOO_QUICK * given) & (actual < MOMENT)
