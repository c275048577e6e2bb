"""How much history is needed before some case shares enough stops with today's problem.

The formula is section 3 of Cunningham, Smyth and Hurley (1995), with the hypergeometric count
C(r, k)·C(n - r, r - k) in place of their equation 2, which counts tours many times over.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from wellworn.core.errors import InputError

MAX_SITES = 10_000_000
EXACT_DIGITS = 25
MAX_TARGETS = 100

# Chances fall far below the smallest float, so the sums are decimal.
_WORKING = Context(prec=60, Emin=MIN_EMIN, Emax=MAX_EMAX)
_ANSWER = Context(prec=EXACT_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)
_NEGLIGIBLE = Decimal("1e-30")
_STIRLING_FROM = 1000  # From here on, four terms of the series leave a negligible error.


def cases_needed(*, sites: int, stops: int, overlap: int, risk: float = 0.05) -> int:
    """The fewest cases of which one shares `overlap` stops with a new tour, except with `risk`.

    Every tour is taken to be `stops` of the `sites`, drawn uniformly. Counts of up to 25 digits
    are exact, and longer ones are rounded to that many.
    """
    sites = _integer("sites", sites, 1, MAX_SITES)
    stops = _integer("stops", stops, 1, sites, ", the number of sites")
    overlap = _integer("overlap", overlap, 0, stops, ", the number of stops")
    _check_risk(risk)
    if overlap <= max(0, 2 * stops - sites):
        return 1  # Any two tours share that many.
    with localcontext(_WORKING):
        cases = Decimal(str(float(risk))).ln() / _log_miss(sites, stops, overlap)
        cases = _ANSWER.plus(cases)  # Rounding noise must not push an integer up.
        zeros = max(0, cases.adjusted() + 1 - EXACT_DIGITS)
        return math.ceil(cases.scaleb(-zeros)) * 10**zeros


@dataclass(frozen=True, slots=True)
class OverlapCurve:
    """The share of a tour's stops found in the best of the `cases[i]` tours before it."""

    cases: NDArray[np.int64]
    mean: NDArray[np.float64]
    assured: NDArray[np.float64]
    """The share that all but `risk` of the targets reached."""
    targets: int


def overlap_curve(history: Sequence[NDArray[np.int32]], risk: float = 0.05) -> OverlapCurve:
    """Measure coverage on real tours, given oldest first as the numbers of their stops.

    The newest quarter, 100 at most, are the targets. Each looks back only, and all of them serve
    at every length of history, so that the curve's points can be compared.
    """
    _check_risk(risk)
    if len(history) < 2:
        raise InputError(f"measuring overlap takes 2 tours or more, and there are {len(history)}")
    first = len(history) - min(math.ceil(len(history) / 4), MAX_TARGETS)
    stops = np.concatenate(history)
    starts = np.cumsum([0, *map(len, history)])
    site_count = stops.max() + 1
    best = []
    for target in range(first, len(history)):
        wanted = np.zeros(site_count, np.bool_)
        wanted[history[target]] = True
        shared = np.add.reduceat(wanted[stops], starts[:-1], dtype=np.int32)
        newest_first = shared[target - first : target][::-1]
        best.append(np.maximum.accumulate(newest_first) / len(history[target]))
    assured = np.quantile(best, risk, axis=0, method="inverted_cdf")
    return OverlapCurve(np.arange(1, first + 1), np.mean(best, axis=0), assured, len(best))


def _log_miss(sites: int, stops: int, overlap: int) -> Decimal:
    """The log of the chance that one case shares fewer than `overlap` stops.

    Whichever tail lies beyond the mean is summed, so that no small number is lost beside a 1.
    """
    if overlap * sites <= stops * stops:
        return _tail(sites, stops, overlap - 1, -1).ln()
    hit = _tail(sites, stops, overlap, 1)
    return -hit if hit < _NEGLIGIBLE else (1 - hit).ln()


def _tail(sites: int, stops: int, shared: int, step: int) -> Decimal:
    """The chance of exactly `shared` stops in common, or of a count further on by `step`."""
    others = sites - stops
    ways = _log_choose(stops, shared) + _log_choose(others, stops - shared)
    total = term = (ways - _log_choose(sites, stops)).exp()
    while term > total * _NEGLIGIBLE:
        lower = min(shared, shared + step)
        # The chance of one more than `lower` stands to that of `lower` as these two do.
        above, below = (stops - lower) ** 2, (lower + 1) * (others - stops + lower + 1)
        term = term * above / below if step > 0 else term * below / above
        total += term
        shared += step
    return total


def _log_choose(items: int, chosen: int) -> Decimal:
    return _log_factorial(items) - _log_factorial(chosen) - _log_factorial(items - chosen)


def _log_factorial(n: int) -> Decimal:
    exact = (+Decimal(math.factorial(min(n, _STIRLING_FROM)))).ln()
    return exact if n <= _STIRLING_FROM else exact + _stirling(n) - _stirling(_STIRLING_FROM)


def _stirling(n: int) -> Decimal:
    """Stirling's series for log n!, less its constant."""
    x = Decimal(n)
    corrections = 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5) - 1 / (1680 * x**7)
    return (2 * x + 1) / 2 * x.ln() - x + corrections


def _integer(name: str, value: int, lowest: int, highest: int, meaning: str = "") -> int:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and lowest <= value <= highest and value % 1 == 0):
        span = f"from {lowest} to {highest:,}{meaning}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def _check_risk(risk: float) -> None:
    if not (isinstance(risk, Real) and 0 < risk < 1):
        raise InputError(f"risk must lie between 0 and 1, such as 0.05, not {risk!r}")
