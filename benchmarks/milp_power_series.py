"""Day-ahead unit commitment on one region of the RTS-GMLC system, for each hour of 2020.

The units, lines, load and renewables are the data's. The model adds one linear cost for each unit,
a reserve of 3%, prices for lost load and reserve, and a free state before the first hour.
"""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from scipy import sparse

HOURS = 24
RESERVE, LOST_LOAD_PRICE, LOST_RESERVE_PRICE = 0.03, 1e4, 1e3
NEW_YEAR = datetime(2020, 1, 1)


class Region:
    """Every second unit, with load and renewables scaled to match.

    `network` is "none", "lines" for flow limits, or "outages" for those after the loss of a line.
    """

    def __init__(self, folder: Path, network: str = "none") -> None:
        units, buses, lines, self._hours = (
            np.genfromtxt(
                folder / f"{table}.csv", None, delimiter=",", names=True, encoding="utf-8"
            )
            for table in ("units", "buses", "lines", "hours")
        )
        self._units = units[::2]
        self._scale = self._units["most"].sum() / units["most"].sum()
        self._farms = self._hours.dtype.names[1:]
        sites = np.searchsorted(buses["bus"], [*self._units["bus"], *map(int, self._farms)])
        factors, self._ratings = _shift_factors(buses, lines, network)
        self._factors = factors[:, sites].round(4)

    def model(self, first_hour: int, *, dated: bool = False) -> dict:
        """The keywords of `Milp` for the 24 hours from that hour of the year."""
        units, hours = self._units, self._hours[first_hour : first_hour + HOURS]
        load = self._scale * hours["load"]
        draft = _Draft(first_hour, dated)
        same, change = np.eye(HOURS), np.diff(np.eye(HOURS), axis=0)
        outputs, spare = [], {}
        for unit in units:
            on = draft.add(f"on_{unit['unit']}", unit["idle"], 1, integer=True)
            start = draft.add(f"start_{unit['unit']}", unit["start"], 1, integer=True)
            stop = draft.add(f"stop_{unit['unit']}", 0, 1, integer=True)
            power = draft.add(f"power_{unit['unit']}", unit["marginal"], unit["most"])
            draft.require({power: same, on: -unit["most"] * same}, upper=0)
            draft.require({power: same, on: -unit["least"] * same}, lower=0)
            draft.require({start: _window(unit["up"]), on: -same}, upper=0)
            draft.require({stop: _window(unit["down"]), on: same}, upper=1)
            draft.require({on: change, start: -same[1:], stop: same[1:]}, 0, 0)
            if unit["ramp"] < unit["most"] - unit["least"]:
                draft.require({power: change}, -unit["ramp"], unit["ramp"])
            outputs.append(power)
            spare |= {on: unit["most"] * same, power: -same}
        outputs += [draft.add(f"green_{bus}", 0, self._scale * hours[bus]) for bus in self._farms]
        shed = draft.add("shed", LOST_LOAD_PRICE, np.inf)
        short = draft.add("short", LOST_RESERVE_PRICE, np.inf)
        draft.require(dict.fromkeys([*outputs, shed], same), load, load)
        draft.require({**spare, short: same}, lower=RESERVE * load)
        if len(self._ratings):
            flows = [
                sparse.kron(factor[:, None], sparse.eye_array(HOURS)) for factor in self._factors.T
            ]
            ratings = self._ratings.repeat(HOURS)
            draft.require(dict(zip(outputs, flows, strict=True)), -ratings, ratings)
        return draft.keywords()


class _Draft:
    """Variables come in groups of one for each hour, and rows as a matrix for each group."""

    def __init__(self, first_hour: int, dated: bool) -> None:
        times = [NEW_YEAR + timedelta(hours=first_hour + hour) for hour in range(HOURS)]
        self._tags = [f"{time:%Y%m%dT%H}" if dated else f"{t:02}" for t, time in enumerate(times)]
        self._names, self._columns, self._entries, self._limits = [], [], [], []

    def add(self, name: str, cost: float, upper: object, *, integer: bool = False) -> int:
        self._names += [f"{name}_{tag}" for tag in self._tags]
        self._columns.append([np.broadcast_to(each, HOURS) for each in (cost, upper, integer)])
        return len(self._names) - HOURS

    def require(self, terms: dict, lower: object = -np.inf, upper: object = np.inf) -> None:
        first_row = sum(len(limits[0]) for limits in self._limits)
        for first_column, matrix in terms.items():
            block = sparse.coo_array(matrix)
            self._entries.append([block.data, block.row + first_row, block.col + first_column])
        self._limits.append([np.broadcast_to(each, block.shape[0]) for each in (lower, upper)])

    def keywords(self) -> dict:
        (c, upper, integer), (values, rows, columns), (row_lower, row_upper) = (
            [np.concatenate(part) for part in zip(*parts, strict=True)]
            for parts in (self._columns, self._entries, self._limits)
        )
        matrix = sparse.csc_array((values, (rows, columns)), (len(row_lower), len(c)), float)
        matrix.eliminate_zeros()
        limits = {"row_lower": row_lower, "row_upper": row_upper, "upper": upper}
        return {"c": c, "A": matrix, **limits, "integer": integer, "names": self._names}


def _window(hours: int) -> np.ndarray:
    """For each hour, a sum over it and those just before."""
    return np.tri(HOURS) - np.tri(HOURS, k=-int(hours))


def _shift_factors(buses: np.ndarray, lines: np.ndarray, network: str) -> tuple:
    """Each limit's DC flow for a MW that goes from each bus to the load, and its rating."""
    if network == "none":
        return np.empty((0, len(buses))), np.empty(0)
    ends = np.equal.outer(lines["tail"], buses["bus"]).astype(float)
    ends -= np.equal.outer(lines["head"], buses["bus"])
    admittances = ends / lines["reactance"][:, None]
    factors = admittances @ np.linalg.pinv(ends.T @ admittances)
    factors -= np.average(factors, axis=1, weights=buses["load"], keepdims=True)
    limits = [(factors, lines["rating"])]
    for lost, rerouted in enumerate(ends @ factors.T):
        if network == "outages" and rerouted[lost] < 0.999:  # Or its loss would split the grid.
            after = factors + np.outer(rerouted / (1 - rerouted[lost]), factors[lost])
            limits.append((np.delete(after, lost, axis=0), np.delete(lines["emergency"], lost)))
    return tuple(np.concatenate(part) for part in zip(*limits, strict=True))
