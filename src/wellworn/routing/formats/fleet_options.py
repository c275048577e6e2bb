"""The options of reading a fleet that are values, and not files or the titles of columns."""

from collections.abc import Mapping
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.core.times.arguments import typed_time
from wellworn.core.times.days import DayRule
from wellworn.routing.fields.forms import FLEET
from wellworn.routing.fields.stops import AMOUNTS, STOP_FIELDS
from wellworn.routing.fields.vehicles import VEHICLE_FIELDS
from wellworn.routing.formats.breaks import parse_breaks
from wellworn.routing.formats.windows import parse_span
from wellworn.tables.field import Type
from wellworn.tables.grid import is_path
from wellworn.tables.numbers import Notation, looks_numeric
from wellworn.tables.titles import listed

BY_STOP = ("demand", "pickup", "skills", "pinned", *AMOUNTS)
"""The rules of stops whose option may give values, as it does to `Fleet`."""
OF_THE_FLEET = ("capacity", "fixed_cost", "shift", "slowdown", "days")
"""The rules of vehicles that `Fleet` itself takes for them all."""


class FleetOptions:
    def __init__(self, options: Mapping[str, Any], decimal: str | None, dates: str | None) -> None:
        self.clock = not options.keys().isdisjoint(("speed", "durations", "roads"))
        """Whether times are minutes."""
        if self.clock and isinstance(now := options.get("now"), str):
            options = {**options, "now": typed_time(now, is_minutes=True)}
        given: dict[str, Any] = {}
        self.files: dict[str, Any] = {}
        for key, value in options.items():
            field = FLEET.options[key]
            if field.takes_file and is_path(value):
                self.files[key] = value
            elif key in STOP_FIELDS and key not in BY_STOP and not field.is_title(value):
                raise InputError(f"{option(key)} takes the title of a column, not {value!r}")
            elif not field.is_title(value):
                is_amount = field.type in (Type.NUMBER, Type.LENGTH, Type.MOMENT)
                given[key] = _amount(key, value, decimal) if is_amount else value
        self.rounding, self.priority_one = (
            given.pop("rounding", None),
            given.pop("priority_one", None),
        )
        given.pop("vehicle_column", None)
        if isinstance(days := given.get("days"), str) and dates:
            given["days"] = str(DayRule.of(days, dates))
        if isinstance(hours := given.get("hours"), str):
            given["hours"] = parse_span(hours, self.clock)
        if "breaks" in given and _is_text(given["breaks"]):
            given["breaks"] = parse_breaks(";".join(listed(given["breaks"])))
        if isinstance(slowdown := given.get("slowdown"), list) and _is_text(slowdown):
            given["slowdown"] = "; ".join(slowdown)
        shared = given.keys() & VEHICLE_FIELDS.keys() - {*OF_THE_FLEET, *STOP_FIELDS}
        self.of_all_vehicles = {key: given.pop(key) for key in shared}
        self.values = given
        """Those that `Fleet` takes as they are."""
        for key, example in ("shift", "8:00"), ("now", "11:00"):
            if self.clock and isinstance(time := given.get(key), float) and time <= 24:
                cause = f"{time:g} as {option(key)} could be hours or minutes"
                raise InputError(cause, remedy=f"write it as {example}")


def _amount(key: str, value: Any, mark: str | None) -> Any:
    """An option's number, which people type as they do in files."""
    if isinstance(value, list):
        return [_amount(key, one, mark) for one in value]
    if not isinstance(value, str):
        return value
    if key == "speed":
        value = value.removesuffix("km/h").removesuffix("kph").strip()
    if looks_numeric(value):
        notation = Notation(mark) if mark else Notation.of([value], point_expected=True)
        return float(notation.parse([value])[0])
    if FLEET.options[key].type is Type.NUMBER and value.lower() != "inf":
        raise InputError(
            f"{option(key)} takes a number, not {value!r}", remedy="leave out any unit"
        )
    return value


def _is_text(value: object) -> bool:
    several = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(one, str) for one in several)
