"""A request in the format of VROOM 1.15, checked and as plain data, in seconds and metres."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError
from wellworn.routing.formats.vroom_json import LARGEST, Entry
from wellworn.routing.model.fleets import MOST_BREAKS, MOST_STOPS

DEFAULT_PER_HOUR = 3600
MOST_VEHICLES = 10_000
MOST_UNITS = 100
MOST_PRIORITY = 100


class Place(NamedTuple):
    path: str
    """Where its coordinates stand in the request, for messages."""
    coordinates: tuple[float, float] | None
    matrix_index: int | None


@dataclass(frozen=True, kw_only=True)
class Task:
    """A job, or one end of a shipment."""

    path: str
    type: str
    id: int
    description: str
    place: Place
    setup: int
    service: int
    windows: list[tuple[int, int]]
    skills: list[int]
    priority: int
    delivery: list[int]
    pickup: list[int]

    @property
    def name(self) -> str:
        """Ids are unique only within a type."""
        return f"{self.type} {self.id}"


class Pause(NamedTuple):
    window: tuple[int, int] | None
    service: int
    id: int
    description: str


@dataclass(frozen=True, kw_only=True)
class RequestVehicle:
    path: str
    id: int
    description: str
    type: str
    profile: str
    slowness: float
    """How many times the plain time its legs take."""
    start: Place | None
    end: Place | None
    capacity: list[int]
    skills: list[int]
    window: tuple[int, int] | None
    breaks: list[Pause]
    fixed: int
    per_hour: int
    per_km: int
    max_tasks: int | None
    max_travel_time: int | None
    max_distance: int | None

    @property
    def name(self) -> str:
        return f"vehicle {self.id}"


class Matrices(NamedTuple):
    durations: Floats
    distances: Floats | None
    costs: Floats | None


class RequestOptions(NamedTuple):
    geometry: bool
    seconds: float | None
    """The limit on loading and solving together."""


@dataclass(frozen=True)
class Request:
    vehicles: Sequence[RequestVehicle]
    tasks: Sequence[Task]
    """Each pickup is followed by its delivery."""
    matrices: Matrices | None
    options: RequestOptions

    @property
    def units(self) -> int:
        return len(self.vehicles[0].capacity)


def checked_request(given: object) -> Request:
    root = Entry(given)
    vehicles = list(map(_vehicle, root.children("vehicles", MOST_VEHICLES)))
    if not vehicles:
        raise root.error("vehicles", "must list at least one vehicle")
    _refuse_repeats(vehicle.name for vehicle in vehicles)
    units = len(vehicles[0].capacity)
    for vehicle in vehicles:
        if len(vehicle.capacity) != units:
            raise InputError(f"{vehicle.path}.capacity must be as long as the first vehicle's")
    if units > MOST_UNITS:
        raise InputError(f"capacity has {units:,} numbers, and the limit is {MOST_UNITS}")
    types = {vehicle.type for vehicle in vehicles}
    tasks = [_job(entry, units, types) for entry in root.children("jobs", MOST_STOPS)]
    for entry in root.children("shipments", MOST_STOPS // 2):
        tasks += _shipment(entry, units, types)
    _refuse_repeats(task.name for task in tasks)
    matrices = _matrices(root, vehicles)
    options = _options(root.child("options"))
    root.take("meta")  # Notes, in VROOM's own benchmark files.
    root.close()
    if not tasks:
        raise InputError("there are no jobs and no shipments")
    return Request(vehicles, tasks, matrices, options)


def _vehicle(entry: Entry) -> RequestVehicle:
    costs, factor = entry.child("costs"), entry.take("speed_factor", 1)
    if type(factor) not in (int, float) or not 0.01 <= factor <= 5:
        raise entry.error("speed_factor", "must be a number from 0.01 to 5")
    vehicle = RequestVehicle(
        path=entry.path,
        id=entry.id(),
        description=entry.text("description"),
        type=entry.text("type"),
        profile=entry.text("profile", "car"),
        slowness=math.floor(100 / factor + 0.5) / 100,  # As VROOM rounds it.
        start=_place(entry, "start"),
        end=_place(entry, "end"),
        capacity=entry.integers("capacity"),
        skills=entry.integers("skills"),
        window=entry.window("time_window"),
        breaks=list(map(_pause, entry.children("breaks", MOST_BREAKS))),
        fixed=costs.integer("fixed"),
        per_hour=costs.integer("per_hour", DEFAULT_PER_HOUR),
        per_km=costs.integer("per_km"),
        max_tasks=entry.optional_integer("max_tasks"),
        max_travel_time=entry.optional_integer("max_travel_time"),
        max_distance=entry.optional_integer("max_distance"),
    )
    if costs.integer("per_task_hour"):
        raise costs.error("per_task_hour", "is not supported, unless it is 0")
    if entry.take("steps"):
        raise entry.error("steps", "is not supported: routes are planned afresh")
    costs.close()
    entry.close()
    if not (vehicle.start or vehicle.end):
        raise InputError(f"{entry.path} needs a start or an end")
    _refuse_repeats(f"break {pause.id} of {vehicle.name}" for pause in vehicle.breaks)
    return vehicle


def _pause(entry: Entry) -> Pause:
    windows = entry.windows("time_windows")
    if len(windows) > 1:
        raise entry.error("time_windows", "is supported with only one window for a break")
    window = windows[0] if windows else None
    pause = Pause(window, entry.integer("service"), entry.id(), entry.text("description"))
    entry.close()
    return pause


def _job(entry: Entry, units: int, types: set[str]) -> Task:
    is_old = "amount" in entry and "delivery" not in entry and "pickup" not in entry
    delivery = _amounts(entry, "amount" if is_old else "delivery", units)
    pickup = _amounts(entry, "pickup", units)
    if "amount" in entry and _amounts(entry, "amount", units) != delivery:
        raise entry.error("amount", "is the old name of delivery, and differs from it: give one")
    return _task(entry, types, type="job", delivery=delivery, pickup=pickup, **_needs(entry))


def _shipment(entry: Entry, units: int, types: set[str]) -> list[Task]:
    amount, nothing, needs = _amounts(entry, "amount", units), [0] * units, _needs(entry)
    pickup, delivery = entry.child("pickup"), entry.child("delivery")
    for label in "id", "description":  # VROOM passes over these, as only the two ends have them.
        entry.take(label)
    entry.close()
    return [
        _task(pickup, types, type="pickup", delivery=nothing, pickup=amount, **needs),
        _task(delivery, types, type="delivery", delivery=amount, pickup=nothing, **needs),
    ]


def _needs(entry: Entry) -> dict[str, Any]:
    priority = entry.integer("priority", most=MOST_PRIORITY)
    return {"skills": entry.integers("skills"), "priority": priority}


def _task(entry: Entry, types: set[str], **fields: Any) -> Task:
    task = Task(
        path=entry.path,
        id=entry.id(),
        description=entry.text("description"),
        place=_place(entry, "location") or Place(f"{entry.path}.location", None, None),
        setup=_task_time(entry, "setup", types),
        service=_task_time(entry, "service", types),
        windows=entry.windows("time_windows"),
        **fields,
    )
    entry.close()
    return task


def _task_time(entry: Entry, key: str, types: set[str]) -> int:
    usual, by_type = entry.integer(key), entry.child(f"{key}_per_type")
    own = [by_type.integer(name) for name in types.intersection(by_type.keys())]
    times = {*own, usual} if len(own) < len(types) else {*own}
    if len(times) > 1:
        raise entry.error(f"{key}_per_type", "is supported only if all vehicles take as long")
    return times.pop()


def _amounts(entry: Entry, key: str, units: int) -> list[int]:
    amounts = entry.integers(key) or [0] * units
    if len(amounts) != units:
        raise entry.error(key, f"has {len(amounts)} numbers, and a vehicle's capacity has {units}")
    return amounts


def _place(entry: Entry, key: str) -> Place | None:
    coordinates, index = entry.coordinates(key), entry.optional_integer(f"{key}_index")
    is_given = coordinates is not None or index is not None
    return Place(f"{entry.path}.{key}", coordinates, index) if is_given else None


def _matrices(root: Entry, vehicles: Sequence[RequestVehicle]) -> Matrices | None:
    """All vehicles share one set, though they may call it by several profiles."""
    if "matrix" in root and "matrices" not in root:
        root = Entry({"matrices": {"car": {"durations": root.take("matrix")}}})
    listed = root.child("matrices")
    users = {vehicle.profile: vehicle for vehicle in reversed(vehicles)}
    first = _profile(listed, vehicles[0].profile) if listed.keys() else None
    for profile in users.keys() - {vehicles[0].profile}:
        if first is None or not all(map(np.array_equal, first, _profile(listed, profile))):  # type: ignore[arg-type]
            cause = "differs from the first vehicle's, and all must have the same travel times"
            raise InputError(f"{users[profile].path}.profile {cause}")
    return first


def _profile(listed: Entry, profile: str) -> Matrices:
    entry = listed.child(profile)
    durations, distances, costs = map(entry.matrix, Matrices._fields)
    entry.close()
    if durations is None:
        raise entry.error("durations", "is missing")
    for key, matrix in (("distances", distances), ("costs", costs)):
        if matrix is not None and matrix.shape != durations.shape:
            raise entry.error(key, "must be as large as durations")
    return Matrices(durations, distances, costs)


def _options(entry: Entry) -> RequestOptions:
    """The options of VROOM's server. Its threads and exploration level mean nothing here."""
    for key in "tx":
        entry.take(key)
    if entry.take("c"):
        raise entry.error("c", "asks for plan mode, which is not supported")
    geometry, limit = bool(entry.take("g")), entry.take("l")
    entry.close()
    if type(limit) not in (int, float):  # That server passes over such a limit too.
        return RequestOptions(geometry, None)
    if not limit >= 0:
        raise entry.error("l", "must be seconds, 0 or more")
    return RequestOptions(geometry, min(limit, LARGEST))


def _refuse_repeats(names: Iterable[Hashable]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(f"{name} is listed {count} times: each needs an id of its own")
