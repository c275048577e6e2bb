"""The sheets and the options of tours and of fleets."""

from collections.abc import Mapping

from wellworn.routing.fields.stops import (
    DAY_FIELDS,
    HISTORY_FIELDS,
    LOAD_FIELDS,
    ORDER_FIELDS,
    PLACE_FIELDS,
    RULE_FIELDS,
    SHIPMENT_FIELDS,
    STAMP_FIELDS,
    STOP_FIELDS,
)
from wellworn.routing.fields.vehicles import VEHICLE_FIELDS
from wellworn.tables.field import Field, Setting, Type
from wellworn.tables.form import (
    HISTORY,
    LAYOUT,
    LEARN_TIMES,
    MATRIX,
    SAVING,
    Form,
    Role,
    tab_option,
)


def _with_help(*groups: Mapping[str, Field]) -> list[Field]:
    return [one for fields in groups for one in fields.values() if one.help]


def _stop_roles(fields: Mapping[str, Field]) -> tuple[Role, Role, Role]:
    return (
        Role(
            "orders",
            "Orders",
            "A row for each of today's orders",
            {**fields, **HISTORY_FIELDS, **STAMP_FIELDS},
            tabs="order* stop* deliver* job* today auftrag* bestell*",
            signs=[LOAD_FIELDS["demand"]],
        ),
        Role(
            "sites",
            "Sites",
            "Where each customer is, if the orders do not say",
            fields,
            tabs="site* customer* client* location* address* store* kunde*",
            signs=[PLACE_FIELDS[key] for key in ("lat", "latlon", "x")],
        ),
        Role(
            "matrix",
            "Distances",
            "A table of the km between sites",
            tabs="matrix distance*",
            is_rare=True,
        ),
    )


VEHICLES = Role(
    "vehicles",
    "Vehicles",
    "Names, capacities, hours and breaks",
    VEHICLE_FIELDS,
    column_option="vehicle_column",
    tabs="vehicle* van vans truck* lorry lorries fleet driver* fahrzeug* fuhrpark lkw vehicul*",
    signs=[VEHICLE_FIELDS[key] for key in ("capacity", "max_stops", "breaks")],
)
DURATIONS = Role(
    "durations",
    "Driving times",
    "A table of the minutes between sites",
    tabs="duration* (driving|travel)_time*",
    is_rare=True,
)
SHIPMENTS = Role(
    "shipments",
    "Shipments",
    "Goods that go from one stop to another",
    SHIPMENT_FIELDS,
    tabs="shipment* transfer*",
    is_rare=True,
)

ADDRESSES = Field(
    "addresses",
    type=Type.FILE,
    help="a map, a list or a server to find addresses in; default: --roads' file",
    shape="FILE|URL",
)
_SHARED_FILES = (
    Field("sites", type=Type.FILE, help="the places and other columns of all sites", shape="FILE"),
    Field("matrix", type=Type.FILE, help="the costs between sites or families", shape="FILE"),
    *MATRIX,
    Field("roads", help="an .osm.pbf file, or your OSRM server", shape="FILE|URL"),
    ADDRESSES,
)
_CLOSED = Field("closed", type=Type.SWITCH, help="whether routes return", shape="")
_SAVING = (
    *SAVING,
    *LAYOUT,
    tab_option("sites", "sites"),
    tab_option("matrix", "matrix"),
    Field("label", shape=""),
)

READING = {one.key for one in _SAVING} - {"label"} | {*PLACE_FIELDS, *HISTORY_FIELDS}
READING |= {*STAMP_FIELDS, "time_zone"}
READING |= {"sites", "matrix", "addresses", "forbidden", "blanks"}
READING |= {f"{key}_sheet" for key in ("vehicles", "durations", "shipments")}
"""The options that say where to find a problem, and nothing of the problem itself."""

TOUR = Form(
    "tour",
    "a tour",
    {
        "the route": (
            Field("start", help="the first stop, or the machine's current state", shape="NAME"),
            Field("end", help="the last stop of an open path", shape="NAME"),
            _CLOSED,
            Field("prefix", type=Type.NAMES, help="the stops already visited", shape="A,B,C"),
        ),
        "files that all days share": _SHARED_FILES,
        "columns with unusual titles": _with_help(PLACE_FIELDS),
        HISTORY: _with_help(HISTORY_FIELDS),
        "how the files were saved": _SAVING,
    },
    _stop_roles(PLACE_FIELDS),
)

FLEET = Form(
    "fleet",
    "a fleet",
    {
        "the day": (
            Field(
                "depot",
                help="default: the stop called depot, or else the first",
                shape="NAME",
                setting=Setting("Depot", "“Depot”, or else the first row"),
            ),
            Field(
                "days",
                help="the days to plan, as weekdays or dates; default: the orders'",
                shape="Mon-Fri",
                setting=Setting("Days to plan", "As in the orders"),
            ),
            Field(
                "speed",
                type=Type.NUMBER,
                help="such as 40, for km/h",
                shape="PER_HOUR",
                setting=Setting("Average speed, km/h", default="40", unless="durations"),
            ),
            Field(
                "slowdown",
                help="how many times as long driving takes: 1.2, or 7:00-9:00=1.5 for some hours",
                shape="[HOURS=]FACTOR",
                repeatable=True,
                setting=Setting("Slowdown of driving", "Such as 1.2, or 7:00-9:00=1.5"),
            ),
            Field(
                "same_time",
                type=Type.LENGTH,
                help="with --steady, regulars keep their time of day to within this",
                shape="0:30",
                setting=Setting("Regulars keep their time within", "Such as 30 min"),
            ),
            Field(
                "balance_by",
                help="what --balance makes equal; default: hours",
                choices=("hours", "stops", "load"),
                setting=Setting(
                    "Equal days have the same",
                    choices={"": "Hours", "stops": "Number of stops", "load": "Load"},
                ),
            ),
            LEARN_TIMES,
            _CLOSED,
            Field("done", type=Type.FILE, help="a plan, or a table of visits", shape="PLAN"),
            Field("visits", shape=""),
            Field(
                "broken_down",
                help="a vehicle that has broken down, and when",
                shape="VEHICLE=10:30",
                repeatable=True,
            ),
            Field("now", type=Type.MOMENT, help="the time to plan again from", shape="11:00"),
            Field(
                "priority_one",
                help="what priority 1 is; default: lowest",
                choices=("highest", "lowest"),
                setting=Setting(
                    "Priority 1 is",
                    choices={"": "As found", "highest": "Highest", "lowest": "Lowest"},
                    is_rare=True,
                ),
            ),
            Field("rounding", help="of a benchmark: nearest, dimacs or none", shape="RULE"),
            Field("windows", shape=""),
        ),
        "the vehicles": (
            Field(
                "vehicles",
                type=Type.COUNT_OR_FILE,
                help="how many there are, or a table of them; default: enough",
                shape="N|FILE",
                setting=Setting("Number of vehicles", "As many as it takes", unless="vehicles"),
            ),
            *_with_help(VEHICLE_FIELDS),
        ),
        "files that all days share": (
            *_SHARED_FILES,
            Field("durations", type=Type.FILE, help="the minutes between sites", shape="FILE"),
            Field("shipments", type=Type.FILE, help="goods from stop to stop", shape="FILE"),
        ),
        "columns with unusual titles": (
            *_with_help(PLACE_FIELDS, ORDER_FIELDS, DAY_FIELDS, LOAD_FIELDS, RULE_FIELDS),
            Field(
                "vehicle_column",
                help="a column of --vehicles, as in hours=Rota",
                shape="WHAT=COLUMN",
                repeatable=True,
            ),
        ),
        HISTORY: (
            *_with_help(HISTORY_FIELDS, STAMP_FIELDS),
            Field("time_zone", help="yours, for time stamps in UTC", shape="Europe/Oslo"),
        ),
        "how the files were saved": (
            *_SAVING,
            *(tab_option(key, key) for key in ("vehicles", "durations", "shipments")),
        ),
    },
    (*(roles := _stop_roles(STOP_FIELDS))[:2], VEHICLES, roles[2], DURATIONS, SHIPMENTS),
)
