"""VRPLIB and Solomon files, in which the research on vehicle routing states its problems."""

import re
from typing import Any

import numpy as np

from wellworn.core.errors import InputError
from wellworn.io.routing.tsplib import COST_SECTIONS, Tsplib
from wellworn.routing.model.sites import Sites
from wellworn.routing.travel.metrics import Floats

FIELDS = {
    "CAPACITY": "capacity",
    "VEHICLES": "vehicles",
    "SERVICE_TIME": "service",
    "DISTANCE": "shift",
    "VEHICLES_MAX_DURATION": "shift",
    "VEHICLES_FIXED_COST": "fixed_cost",
}
SECTIONS = {"DEMAND": "demand", "TIME_WINDOW": "windows", "SERVICE_TIME": "service"}

_RULE = re.compile(r"^VEHICLES_|^SALESMEN|^RISK|MAX|CAPACITY|BACKHAUL")
_SOLOMON = re.compile(r"NUMBER\s+CAPACITY\s+(\d+)\s+(\S+)\s+CUSTOMER\s+CUST[^\r\n]*")


class Vrplib(Tsplib):
    """TSPLIB's distances, so EUC_2D is rounded to whole numbers, as in published solutions."""

    def fleet(self) -> tuple[Sites, dict[str, Any]]:
        """The stops, and the other arguments of `Fleet`."""
        sites = self.sites()
        arguments: dict[str, Any] = {
            argument: self._number(field)
            for field, argument in FIELDS.items()
            if field in self.fields
        }
        for name, argument in SECTIONS.items():
            if f"{name}_SECTION" in self.sections:
                arguments[argument] = self._per_node(f"{name}_SECTION", sites)
        if "DEPOT_SECTION" in self.sections:
            depots = [f"{node:.0f}" for node in self._numbers("DEPOT_SECTION") if node != -1]
            if len(depots) != 1:
                raise self._error("DEPOT_SECTION", "a fleet has one depot")
            arguments["depot"] = depots[0]
        if self._word("TYPE", "CVRP") == "OVRP":
            arguments["closed"] = False
        return sites, arguments

    def _unsupported(self) -> set[str]:
        known = COST_SECTIONS | {f"{name}_SECTION" for name in (*SECTIONS, "DEPOT")}
        rules = {name for name in self.fields if _RULE.search(name)} - FIELDS.keys()
        return self.sections.keys() - known | rules | self._other_than_one("SCALE")

    def _number(self, field: str) -> float:
        try:
            return float(self._word(field))
        except ValueError:
            raise InputError(f"{field} must be a number, not {self.fields[field]!r}") from None

    def _per_node(self, section: str, sites: Sites) -> Floats:
        width = 3 if section == "TIME_WINDOW_SECTION" else 2
        table = self._numbers(section, width * len(sites)).reshape(len(sites), width)
        rows = sites.rows(f"{node:.15g}" for node in table[:, 0])
        if len(np.unique(rows)) < len(rows):
            raise self._error(section, "a node is listed twice")
        return table[np.argsort(rows), 1:] if width == 3 else table[np.argsort(rows), 1]


def solomon(text: str) -> tuple[Sites, dict[str, Any]] | None:
    """The stops, at exact distances, and the other arguments of `Fleet`. None for other text."""
    if (head := _SOLOMON.search(text, 0, 1000)) is None:
        return None
    try:
        table = np.array(text[head.end() :].split(), np.float64).reshape(-1, 7)
    except ValueError:
        raise InputError("each customer of a Solomon file needs seven numbers") from None
    sites = Sites.of(xy=table[:, 1:3], names=[f"{node:.15g}" for node in table[:, 0]])
    columns = {"demand": table[:, 3], "windows": table[:, 4:6], "service": table[:, 6]}
    return sites, {"vehicles": int(head[1]), "capacity": head[2], **columns}
