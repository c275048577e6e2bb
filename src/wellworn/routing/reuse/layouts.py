"""A stored tour or fleet by name and place, as the memory needs it to note corrections."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from wellworn.core.corrections import Layout, Place
from wellworn.core.problem import Array, Description
from wellworn.routing.model.week import drivers_and_weekdays
from wellworn.routing.reuse.cases import UNNAMED, name_mark, site_keys
from wellworn.routing.travel.metrics import METRICS

REACH_IN_DEGREES = 0.01
"""About a kilometre, which allows for a better geocode and not for another town."""
REACH_IN_PLANE = 0.02
"""Of the day's width."""
TOUR = "the tour"


def layout(description: Description, solution: Array) -> Layout:
    features, arrays, keys = description.features, description.arrays, description.keys
    names, sites = list(keys), {}
    if "orders" in features:
        names = features["orders"].tolist()
        sites = dict(zip(names, (keys[key] for key in features["order sites"]), strict=True))
    if description.kind == "tour":
        is_round = "ends" in arrays and arrays["ends"][0] and len(arrays["ends"]) == 2
        return Layout({TOUR: [names[key] for key in solution.tolist()]}, is_round=bool(is_round))
    marks = np.flatnonzero(solution < 0)
    called = names_by_mark(features.get("vehicles", ()), solution[marks].tolist())
    keys_of_reloads = arrays["limits"][:, 2].tolist() if "limits" in arrays else ()
    reloads = frozenset(names[int(key)] for key in keys_of_reloads if key >= 0)
    lanes = {
        called.get(int(route[-1]), f"vehicle {number}"): [names[key] for key in route[:-1].tolist()]
        for number, route in enumerate(np.split(solution, marks + 1)[:-1], 1)
    }
    is_named = bool((solution < UNNAMED).any())
    days = drivers_and_weekdays(lanes) if "week" in features else {}
    return Layout(lanes, sites, is_named=is_named, reloads=reloads, days=days).without(reloads)


def names_by_mark(types: Iterable[object], marks: Sequence[int]) -> dict[int, str]:
    """The names behind a plan's marks: those of the types, or of the numbered vehicles of one."""
    found = {name_mark(str(name)): str(name) for name in types if name}
    if found.keys() >= {*marks}:
        return found
    for name in [own for mark, own in found.items() if mark not in marks]:
        found |= {name_mark(own := f"{name} {n}"): own for n in range(1, len(marks) + 1)}
    return found


def places(description: Description) -> dict[str, Place]:
    for name in description.arrays.keys() & {"by road", *METRICS}:
        points = description.arrays[name][:, :2]
        if name in ("by road", "great-circle"):
            reach = REACH_IN_DEGREES
        else:
            reach = REACH_IN_PLANE * math.dist(points.min(axis=0), points.max(axis=0))
        pairs = zip(site_keys(description), points.tolist(), strict=True)
        return {key: Place(x, y, reach) for key, (x, y) in pairs}
    return {}
