"""Why stops cannot be served."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from wellworn.fleet import Fleet
from wellworn.fleets.checking import SLACK
from wellworn.routing.model.sites import Rows
from wellworn.routing.travel.metrics import Floats

MARGIN = 1 + 1e-9


def hopeless_stops(fleet: Fleet) -> dict[int, str]:
    """For each row that no plan can serve, the reason. These are proofs."""
    reasons = dict(_out_of_reach(fleet)) if fleet.timed or _forbids(fleet) else {}
    capacities = np.array([kind.capacity for kind in fleet.types])
    fits = np.any([(fleet.demand <= held * SLACK).all(axis=1) for held in capacities], axis=0)
    for row in np.flatnonzero(~fits).tolist():
        reasons[row] = f"too heavy: no vehicle holds {_amounts(fleet.demand[row])}"
    return reasons


def overload(fleet: Fleet, rows: Rows) -> str | None:
    """A proof that the vehicles cannot hold all that these stops need."""
    held = np.sum([kind.count * kind.capacity for kind in fleet.types], axis=0)
    needed = fleet.demand[rows].sum(axis=0)
    if (needed > held * MARGIN).any():
        return f"the stops need {_amounts(needed)}, and all vehicles hold {_amounts(held)}"
    return None


def listing(fleet: Fleet, rows: Sequence[int]) -> str:
    return ", ".join(repr(fleet.names[row]) for row in rows)


def _amounts(amounts: Floats) -> str:
    return " / ".join(f"{amount:.12g}" for amount in amounts)


def _forbids(fleet: Fleet) -> bool:
    return any(m is not None and m.max() == math.inf for m in (fleet.sites.matrix, fleet.durations))


def _out_of_reach(fleet: Fleet) -> Iterator[tuple[int, str]]:
    """The direct way clears most stops. The rest are given the quickest, by way of any others."""
    rows, depot = np.arange(len(fleet)), np.array([fleet.depot])
    out, back = _times(fleet, depot, rows), _times(fleet, rows, depot)
    if any(_too_far(fleet, out, back)):
        times = _times(fleet, rows[:, None], rows)
        yield from _too_far(fleet, _quickest(times, fleet.depot), _quickest(times.T, fleet.depot))


def _times(fleet: Fleet, origins: Rows, targets: Rows) -> Floats:
    """From the start of service at each origin to the arrival at its target."""
    travel = np.maximum(fleet.travel(origins, targets), 0) * (origins != targets)
    if fleet.sites.matrix is not None:
        travel[np.isinf(fleet.sites.legs(origins, targets))] = math.inf
    if not fleet.closed:
        travel = np.where(targets == fleet.depot, 0, travel)
    return travel + fleet.service[origins]


def _quickest(times: Floats, source: int) -> Floats:
    """Dijkstra's method. SciPy's takes a time of zero for no leg at all."""
    reached, waiting = times[source].copy(), np.arange(len(times)) != source
    for _ in range(len(times) - 1):
        nearest = np.flatnonzero(waiting)[reached[waiting].argmin()]
        waiting[nearest] = False
        np.minimum(reached, reached[nearest] + times[nearest], out=reached)
    return reached


def _too_far(fleet: Fleet, out: Floats, back: Floats) -> Iterator[tuple[int, str]]:
    opens, closes = fleet.windows.T
    earliest = np.maximum(opens[fleet.depot] + out, opens)
    shift, text = max(kind.shift for kind in fleet.types), fleet.time_text
    for row in np.delete(np.arange(len(fleet)), fleet.depot).tolist():
        if math.isinf(trip := out[row] + back[row]):
            yield row, "every way to it or from it takes a forbidden leg"
        elif earliest[row] > closes[row] * MARGIN:
            closing, first = text(closes[row]), text(earliest[row])
            yield row, f"window out of reach: it closes at {closing}, and none comes before {first}"
        elif (end := earliest[row] + back[row]) > closes[fleet.depot] * MARGIN:
            yield row, f"window out of reach: the route ends at {text(end)}, after the depot closes"
        elif trip > shift * MARGIN:
            yield row, f"too far: serving it alone takes {text(trip)}, which is more than a shift"
