"""A plan as VROOM's response, and the routes in such a response."""

import math
import time
from collections.abc import Iterator, Sequence
from operator import sub
from typing import Any, NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError
from wellworn.routing.formats.vroom_day import VroomDay, breaks_in_order
from wellworn.routing.formats.vroom_request import Place, Task
from wellworn.routing.formats.vroom_travel import geometry
from wellworn.routing.model.plans import Evaluation, Route

TOTALS = ("cost", "setup", "service", "duration", "waiting_time", "priority", "distance")
AMOUNTS = {"delivery": "delivery", "amount": "delivery", "pickup": "pickup"}
"""What each key adds up. VROOM still gives the old name, `amount`, and clients read it."""
TASK_TYPES = ("job", "pickup", "delivery")


class _Step(NamedTuple):
    """A step before its times are known."""

    fields: dict[str, Any]
    visit: int
    """The one that it is, or for a break the next one."""
    earliest: float
    """When the timetable begins it."""
    latest: float = math.inf
    """When the window in which it begins closes."""
    setup: int = 0
    service: int = 0
    loaded: Sequence[int] = ()
    """Less what is unloaded."""

    @property
    def is_break(self) -> bool:
        return self.fields["type"] == "break"


def response(day: VroomDay, schedule: Evaluation, solving_seconds: float) -> dict[str, Any]:
    """VROOM's lists of violations are always empty, so a plan that has any is refused."""
    for violation in schedule.violations:
        if violation.rule != "unassigned":
            raise InputError(f"the plan cannot be given as a response: {violation}")
    routes = [_route(day, route) for route in schedule.routes]
    left_out = [day.request.tasks[row - day.depots] for row in schedule.unassigned.tolist()]
    started = time.perf_counter()
    if day.roads and day.request.options.geometry:
        for route, own in zip(routes, schedule.routes, strict=True):
            route["geometry"] = geometry(_places(day, own), day.roads)
    seconds = {
        "loading": day.loading_seconds,
        "solving": solving_seconds,
        "routing": time.perf_counter() - started,
    }
    matrices = day.request.matrices
    has_distances = day.roads or matrices is None or matrices.distances is not None
    totals = [key for key in TOTALS if has_distances or key != "distance"]
    summary = {
        "routes": len(routes),
        "unassigned": len(left_out),
        **{key: sum(route[key] for route in routes) for key in totals},
        **{key: _total([own[key] for own in routes], day) for key in AMOUNTS if day.request.units},
        "violations": [],
        "computing_times": {stage: round(1000 * own) for stage, own in seconds.items()},
    }
    return {"code": 0, "summary": summary, "unassigned": [*map(_task, left_out)], "routes": routes}


def routes_in(given: Any) -> dict[str, list[str]]:
    """Each vehicle's stops, by the names that they have in the fleet."""
    try:
        return {
            f"vehicle {route['vehicle']}": [
                f"{step['type']} {step['id']}"
                for step in route["steps"]
                if step["type"] in TASK_TYPES
            ]
            for route in given["routes"]
        }
    except (KeyError, TypeError):
        raise InputError("a response lists routes, each with a vehicle and its steps") from None


def _route(day: VroomDay, route: Route) -> dict[str, Any]:
    vehicle = day.request.vehicles[route.vehicle]
    tasks = _tasks(day, route)
    steps = list(_timed(day, route, tasks))
    return {
        "vehicle": vehicle.id,
        **_described(vehicle.description),
        "cost": int(route.cost + 0.5),  # VROOM rounds halves up.
        **{key: sum(step[key] for step in steps) for key in ("setup", "service", "waiting_time")},
        **{key: steps[-1][key] for key in ("duration", "distance") if key in steps[-1]},
        "priority": sum(task.priority for task in tasks),
        **{
            key: _total([getattr(task, field) for task in tasks], day)
            for key, field in AMOUNTS.items()
            if day.request.units
        },
        "steps": steps,
        "violations": [],
    }


def _tasks(day: VroomDay, route: Route) -> list[Task]:
    return [day.request.tasks[row - day.depots] for row in route.visits if row >= day.depots]


def _places(day: VroomDay, route: Route) -> list[Place]:
    """The places from start to end, which for a vehicle that has none are those of tasks."""
    vehicle, places = day.request.vehicles[route.vehicle], [t.place for t in _tasks(day, route)]
    return [vehicle.start or places[0], *places, vehicle.end or places[-1]]


def _steps(day: VroomDay, route: Route, tasks: Sequence[Task]) -> list[_Step]:
    """A route with no start or no end has those steps all the same, at its first or last task."""
    vehicle, timetable = day.request.vehicles[route.vehicle], route.timetable
    assert timetable is not None
    last, spots = len(route.visits) - 1, [day.locations[row] for row in route.visits]
    steps, first = [], 1 if vehicle.start else 0
    for pause, taken in zip(breaks_in_order(vehicle), timetable.breaks, strict=True):
        fields = {"type": "break", "id": pause.id, **_described(pause.description)}
        # One that the fleet takes at home comes after the start or before the end.
        visit = min(max(taken.after + 1, first), last + (not vehicle.end))
        closes = pause.window[1] if pause.window else math.inf
        steps.append(_Step(fields, visit, 60 * taken.start, closes, service=pause.service))
    for visit, task in enumerate(tasks, first):
        setup = task.setup if visit == 0 or spots[visit] != spots[visit - 1] else 0
        begins = 60 * timetable.departures[visit] - task.service - setup
        loaded = list(map(sub, task.pickup, task.delivery))
        closes = next((end for _, end in task.windows if end >= round(begins)), math.inf)
        fields = {**_task(task), "job": task.id}
        steps.append(_Step(fields, visit, begins, closes, setup, task.service, loaded))
    steps.sort(key=lambda step: step.visit)
    places = _places(day, route)
    start, end = {"type": "start", **_located(places[0])}, {"type": "end", **_located(places[-1])}
    sets_out = min(60 * timetable.starts[0], steps[0].earliest)
    return [_Step(start, 0, sets_out), *steps, _Step(end, last, 0)]


def _timed(day: VroomDay, route: Route, tasks: Sequence[Task]) -> Iterator[dict[str, Any]]:
    """The route's steps with their times, loads and distances."""
    steps, legs = _steps(day, route, tasks), (route.visits[:-1], route.visits[1:])
    slowdown = day.slowdown(day.request.vehicles[route.vehicle])
    seconds = np.cumsum([0, *day.travel.seconds(*legs) * slowdown, 0])
    metres = None if (own := day.travel.metres(*legs)) is None else np.cumsum([0, *own, 0])
    load = _total([task.delivery for task in tasks if task.type == "job"], day)
    times = _driven(steps, seconds, _latest_start(steps, seconds))
    for planned, (arrival, begins, driven) in zip(steps, times, strict=True):
        fields, visit, _, _, setup, service, loaded = planned
        load = _total([load, loaded] if loaded else [load], day)
        step = {
            **fields,
            "arrival": round(arrival),
            "duration": round(driven),
            "waiting_time": round(begins) - round(arrival),
            "setup": setup,
            "service": service,
            **({"load": load} if load else {}),
            "violations": [],
        }
        if metres is not None:
            last = max(visit - 1, 0)
            share_left = (seconds[visit] - driven) / (seconds[visit] - seconds[last] or 1)
            step["distance"] = round(metres[visit] - share_left * (metres[visit] - metres[last]))
        yield step


def _driven(
    steps: list[_Step], seconds: Floats, now: float
) -> Iterator[tuple[float, float, float]]:
    """Each step's arrival, beginning and driving so far, for a vehicle that sets out `now`.

    It drives on until a break is due, and waits only where it has to stop. `seconds` is the
    driving up to each visit.
    """
    driven = 0.0
    for step in steps:
        drive = seconds[step.visit] - driven
        if step.is_break:
            drive = min(drive, max(step.earliest - now, 0))
        arrival, driven = now + drive, driven + drive
        begins = max(arrival, step.earliest)
        now = begins + step.setup + step.service
        yield arrival, begins, driven


def _latest_start(steps: list[_Step], seconds: Floats) -> float:
    """When VROOM sets out: as late as it can without ending later, so as to wait least.

    A timetable would leave sooner, since it takes a break at home without waiting for it.
    """
    *_, (now, _, driven) = _driven(steps, seconds, steps[0].earliest)
    for step in reversed(steps):
        now -= step.setup + step.service
        if step.is_break:  # It moves back along its leg only as far as its window requires.
            drive = min(driven - seconds[max(step.visit - 1, 0)], max(now - step.latest, 0))
        else:
            drive = driven - seconds[step.visit]
        now, driven = min(now - drive, step.latest), driven - drive
    return max(now, steps[0].earliest)


def _task(task: Task) -> dict[str, Any]:
    return {
        "type": task.type,
        "id": task.id,
        **_described(task.description),
        **_located(task.place),
    }


def _described(description: str) -> dict[str, str]:
    return {"description": description} if description else {}


def _located(place: Place) -> dict[str, Any]:
    given = {
        "location": place.coordinates and [*place.coordinates],
        "location_index": place.matrix_index,
    }
    return {key: value for key, value in given.items() if value is not None}


def _total(amounts: Sequence[Sequence[int]], day: VroomDay) -> list[int]:
    return [sum(amount[unit] for amount in amounts) for unit in range(day.request.units)]
