"""The rules and options of a schedule, each declared once as a `Field`, and its sheets."""

from collections.abc import Sequence
from dataclasses import replace

from wellworn.core.times.clock import UNITS
from wellworn.core.times.moments import is_dated
from wellworn.tables.cells import amounts, anything, only_clock_times
from wellworn.tables.field import Field, Setting, Type, by_key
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
from wellworn.tables.states import AVAILABLE

_OF_A_JOB = "job order task batch lot of"
_OF_A_TIME = f"{_OF_A_JOB} time date at on in {' '.join(UNITS)}"
_OF_A_DAY = "shift work working available time at"
_NUMBERED = "id no nr number num name code ref"
_A_LINE = "line machine workcenter workcentre workctr workstation resource linie maschine anlage"


def _has_digits(cells: Sequence[str]) -> bool:
    return any(letter.isdigit() for cell in cells for letter in cell)


def _are_moments(cells: Sequence[str]) -> bool:
    return only_clock_times(cells) or any(map(is_dated, cells))


NAME = Field(
    "name",
    "name",
    label="Name",
    help="the names of the jobs",
    titles="""job workorder wo productionorder manufacturingorder mo shoporder fertigungsauftrag
    auftrag auftragsnummer batch lot charge task operation order id name no nr number index code""",
    filler=_NUMBERED,
)
FAMILY = Field(
    "family",
    "family",
    label="Product family",
    help="the product families that --matrix is between",
    titles="""family familie famille familia setupgroup setupclass group gruppe product produkt type
    grade colour color farbe recipe flavour flavor material sku item article artikel part""",
    filler=f"product produkt job setup {_NUMBERED}",
)

JOB_FIELDS = by_key(
    Field(
        "duration",
        "duration",
        Type.LENGTH,
        label="Duration",
        help="how long each job runs",
        titles="""duration dauer laufzeit bearbeitungszeit duree duracion durata duur processing
        time minutes mins hours hrs""",
        filler=f"""job task batch lot operation run running process processing proc production
        machine machining work est estimated planned total standard time of in {" ".join(UNITS)}""",
        hints="duration* processing run_time cycle takt *dauer",
    ),
    Field(
        "due",
        "due date",
        Type.MOMENT,
        label="Due",
        help="when it should end",
        titles="""due deadline needby neededby needdate requiredby requireddate promised promisedate
        finishby completeby latestend latestfinish deliverby deliverydate shipby shipdate
        liefertermin termin fallig falligkeit echeance vencimiento fechadeentrega scadenza""",
        filler=f"{_OF_A_TIME} by customer requested",
        hints="due deadline* latest promise* *termin fallig* echeance *期限* *納期*",
    ),
    Field(
        "release",
        "release time",
        Type.MOMENT,
        label="Earliest start",
        help="the earliest that it may start",
        titles="""release released earlieststart earliest ready notbefore availablefrom
        availabledate startafter freigabe fruhesterstart""",
        filler=f"{_OF_A_TIME} material materials from",
        hints="earliest not_before release* ready",
        cells=_has_digits,
    ),
    Field(
        "weight",
        "price of being late",
        Type.NUMBER,
        default=1,
        label="Cost of being late",
        help="the price of its being late",
        titles="weight penalty importance latecost gewichtung",
        filler="job late lateness tardiness priority factor",
        hints="penalt* lateness tardiness importance",
        cells=amounts,
    ),
    Field(
        "after",
        "list of earlier jobs",
        label="Comes after",
        help="the jobs that must end before it starts",
        titles="""after predecessors predecessor pred preds dependson dependencies dependency
        follows waitsfor prerequisites prerequisite precededby previous vorganger""",
        filler="job jobs order task must come comes run runs only id ids",
        hints="after predecessor* preced* depend* prerequisite* vorganger*",
    ),
    Field(
        "pinned",
        "choice of line",
        label="Line",
        help="the line that it must have, or several to choose from",
        titles=f"{_A_LINE} lines machines pinned pin arbeitsplatz ligne linea maquina",
        filler=f"{_NUMBERED} production assigned fixed pinned allowed eligible possible to on only",
        hints="lines machine* pinned eligib* resource* work_cent* maschine*",
    ),
    Field(
        "started",
        "time at which it began",
        Type.MOMENT,
        label="Began at",
        help="when it began, if it has",
        titles="started begun began actualstart gestartet iststart",
        filler=_OF_A_TIME,
        hints="started begun",
        cells=_has_digits,
    ),
    Field(
        "ended",
        "time at which it ended",
        Type.MOMENT,
        label="Ended at",
        help="when it ended, if it has",
        titles="actualend actualfinish ended endedat finishedat completedat beendet istende",
        filler=_OF_A_TIME,
        hints="ended",
        cells=_has_digits,
    ),
    Field(
        "remaining",
        "remaining time",
        Type.LENGTH,
        label="Time remaining",
        help="how long it still has to run",
        titles="remaining timeleft restzeit restlaufzeit",
        filler=f"job run running work time duration in {' '.join(UNITS)}",
    ),
    Field(
        "status",
        "sign that it has begun",
        label="Status",
        help="whether it is open, running, done or cancelled",
        titles="""done status state started begun finished complete completed locked frozen
        erledigt""",
        filler="job order is",
        hints="done finished locked frozen",
    ),
)
REPORTS = ("started", "ended", "remaining")
"""With the status, these say what has happened."""
TELLING = ("duration", "due", "release", "after")
"""A list with one of these is a schedule's."""

STEP = Field(
    "step",
    "step of an order",
    titles="operation op step stage vorgang arbeitsgang",
    filler=f"{_NUMBERED} seq routing",
    cells=amounts,
)
STEP_FIELDS = by_key(
    replace(STEP, label="Step", help="the steps of jobs that have several rows", cells=anything),
    Field(
        "quantity",
        "quantity",
        Type.NUMBER,
        label="Quantity",
        help="how much each job makes, for its rate",
        titles="quantity qty menge amount volume units pieces kg litres liters",
        filler="order job batch planned target total in kg pcs l",
    ),
    *(
        Field(
            f"{key}_wait",
            f"{key} wait",
            Type.LENGTH,
            label=f"{key.title()} wait before",
            help=f"the {key} time since the step before it ended",
            titles=" ".join(a + b for a in starts.split() for b in ("wait", "lag", "delay")),
            filler=f"time before in {' '.join(UNITS)}",
        )
        for key, starts in (("least", "least min minimum"), ("most", "most max maximum"))
    ),
    Field(
        "needs",
        "list of what it needs",
        label="Needs",
        help="the resources of which it needs one each",
        titles="needs tool tools mould mold die",
        filler=_NUMBERED,
    ),
)
JOB_HINTS = (
    Field("priority", "priority", titles="priority", hints="priorit* priorid* prio urgen* rush"),
    Field("release", "release time", hints="start* avail*", cells=_are_moments),
    Field(
        "due",
        "due date",
        hints="fin finish* end deliver* ship* required needed",
        cells=_are_moments,
    ),
    Field("time", "time", hints="min$ h$ hr$ hrs$ sec$ secs$", cells=amounts),
    Field(
        "hold",
        "sign that it cannot start",
        titles="ready hold onhold blocked",
        filler="material materials",
    ),
    Field("before", "list of later jobs", titles="before", hints="before successor* nachfolger*"),
    STEP,
    Field("setup", "changeover", hints="setup set_up changeover* clean* rust*", cells=amounts),
    Field(
        "rate",
        "rate of work",
        titles="rate speed",
        hints="throughput per_(hour|min*)",
        cells=amounts,
    ),
    Field("limit", "limit", hints="max* limit* restriction* lag wait* cur(e|ing) cooling"),
    Field(
        "resource",
        "shared resource",
        titles="tool mould mold die operator operators crew",
        filler=_NUMBERED,
    ),
)
"""Columns of these kinds that no field has taken are asked about."""

CLEANING_FIELDS = by_key(
    *(
        Field(
            key,
            noun,
            Type.LENGTH,
            label=noun.capitalize(),
            help=f"the {noun}, for each line that has none of its own",
            shape="TIME",
            titles=titles,
            filler=f"run running time last in {' '.join(UNITS)}",
        )
        for key, noun, titles in (
            ("clean_after", "running time between cleanings", "cleanafter cleanevery maxcip"),
            ("cleaning", "time that a cleaning takes", "cleaning cipduration ciptime"),
            ("since_cleaning", "running time since cleaning", "sincecleaning sincelastcleaning"),
        )
    )
)
LINE_FIELDS = by_key(
    Field(
        "name",
        "name",
        label="Name",
        titles=f"name linename {_A_LINE} ligne linea id",
        filler=f"{_NUMBERED} production",
    ),
    AVAILABLE,
    Field(
        "opens",
        "start of work",
        label="Works from",
        titles="from start starts opens open von",
        filler=_OF_A_DAY,
        cells=_has_digits,
    ),
    Field(
        "closes",
        "end of work",
        label="Works until",
        titles="to until end ends closes close bis",
        filler=_OF_A_DAY,
        cells=_has_digits,
    ),
    Field(
        "hours",
        "span of working hours",
        label="Working hours",
        help="those of each line that has none of its own",
        shape="6:00-14:00",
        setting=Setting("Working hours", "Such as 6:00-14:00"),
        titles="hours shift shifts availability available calendar schicht arbeitszeit",
        filler=_OF_A_DAY,
        hints="hours shift* schicht* availab*",
    ),
    Field(
        "down",
        "span in which it stands still",
        label="Stands still",
        help="when a line stands still, as in L1=7:00-12:00, or L1=7:00- for good",
        shape="LINE=FROM-TO",
        repeatable=True,
        titles="down downtime stopped breakdown outage stillstand",
        filler="time times hours planned line",
        cells=_has_digits,
    ),
    Field(
        "speed",
        "speed",
        label="Speed",
        titles="speed efficiency performance geschwindigkeit",
        filler="relative factor line",
        hints="speed rate",
    ),
    Field(
        "jobs",
        "list of what it makes",
        label="What it can make",
        titles="jobs families products makes canmake canrun colours colors capabilities produkte",
        filler="allowed eligible possible only product",
        hints="famil* product* jobs can cannot only except",
    ),
    Field(
        "first",
        "state",
        label="Set up for",
        titles="first state setup setupfor current last running start initial rustzustand",
        filler="current currently last initial family product colour color sku job state run ran",
        hints="setup set_up current* initial",
    ),
    *CLEANING_FIELDS.values(),
)
"""They take their columns in this order, as "Start" may be a time or a state."""

LINE_HINTS = (
    Field(
        "pause",
        "pause in work",
        titles="days",
        hints="break* lunch pause* maintenance down* weekday* holiday*",
    ),
)

PLAN_FIELDS = by_key(
    Field(
        "date",
        "day",
        help="the column that parts a table into days",
        titles="date day datum fecha",
        filler="plan production run schedule",
    ),
    Field(
        "position",
        "position",
        help="the column that gives the order, if the rows do not",
        titles="position pos sequence seq runorder reihenfolge",
        filler="no nr",
    ),
    Field(
        "start",
        "start",
        titles="start started begin beginn",
        filler=f"{_OF_A_TIME} actual",
        cells=_has_digits,
    ),
    Field(
        "end",
        "end",
        titles="end ended finish finished ende",
        filler=f"{_OF_A_TIME} actual",
        cells=_has_digits,
    ),
)

_LINE = Field("line", "line", label="Line", titles=f"linename {_A_LINE} lines", filler=_NUMBERED)
_RATE = Field(
    "rate",
    "rate of work",
    label="Quantity per hour",
    titles="rate perhour throughput output leistung",
    filler="run production kg l units pcs pieces qty quantity per h hr hour min minute",
    hints="rate* throughput speed",
    cells=amounts,
)
RATE_FIELDS = by_key(
    FAMILY,
    _LINE,
    _RATE,
    Field("capable", "sign that it can", label="Can make", titles="capable canmake"),
)
ROUTING_FIELDS = by_key(
    FAMILY,
    *(STEP_FIELDS[key] for key in ("step", "least_wait", "most_wait")),
    _RATE,
    JOB_FIELDS["duration"],
    JOB_FIELDS["pinned"],
)
DOWNTIME_FIELDS = by_key(
    _LINE,
    Field(
        "since", "start of a stop", label="From", titles="from start date von", filler=_OF_A_TIME
    ),
    Field("until", "end of a stop", label="Until", titles="to until end bis", filler=_OF_A_TIME),
)

JOBS = Role(
    "jobs",
    "Jobs",
    "A row for each of today's jobs",
    by_key(NAME, FAMILY, PLAN_FIELDS["date"], PLAN_FIELDS["position"]) | JOB_FIELDS | STEP_FIELDS,
    tabs="job* order* batch* today auftrag*",
    signs=[JOB_FIELDS["due"], NAME],
)
CHANGEOVERS = Role(
    "matrix",
    "Changeovers",
    "A table of the minutes from each family to each other",
    tabs="matrix changeover* change_over* setup* set_up* rust*",
)
LINES = Role(
    "lines",
    "Lines",
    "Names, hours, speeds and products",
    LINE_FIELDS,
    column_option="line_column",
    tabs="line lines machine* work_cent* resource* linie* maschine*",
    signs=[LINE_FIELDS["speed"], LINE_FIELDS["first"]],
)

ROUTINGS = Role(
    "routings",
    "Routings",
    "The steps of each product, with their lines and times",
    ROUTING_FIELDS,
    column_option="routing_column",
    tabs="routing* arbeitsplan*",
    is_rare=True,
)
RATES = Role(
    "rates",
    "Rates",
    "How much of each product each line makes in an hour",
    RATE_FIELDS,
    column_option="rate_column",
    tabs="rates",
    is_rare=True,
)
DOWNTIME = Role(
    "downtime",
    "Downtime",
    "Maintenance and holidays",
    DOWNTIME_FIELDS,
    column_option="downtime_column",
    tabs="downtime* holidays",
    is_rare=True,
)
CLEANINGS = Role(
    "cleanings",
    "Cleanings",
    "After how long each line is due for cleaning",
    by_key(_LINE) | CLEANING_FIELDS,
    column_option="cleaning_column",
    tabs="cleanings",
    is_rare=True,
)
PLANT = (ROUTINGS, RATES, DOWNTIME, CLEANINGS)

_OBJECTIVES = {
    "": "Lateness, or else changeovers",
    "changeovers": "Changeovers",
    "makespan": "The time until all is made",
}
_UNITS = {"": "As found", "min": "Minutes", "h": "Hours"}

SCHEDULE = Form(
    "schedule",
    "a schedule",
    {
        "the lines": (
            Field(
                "lines",
                type=Type.COUNT_OR_FILE,
                help="how many there are, or a table with their state, hours, speed and jobs",
                shape="N|FILE",
                setting=Setting("Number of lines", "One, or those that jobs name", unless="lines"),
            ),
            LINE_FIELDS["hours"],
            LINE_FIELDS["down"],
            Field("matrix", type=Type.FILE, help="the changeovers", shape="FILE"),
            *MATRIX,
            Field("start", help="with one line, the family that it is set up for", shape="NAME"),
        ),
        "the plant": (
            *(Field(own.key, type=Type.FILE, help=own.hint.lower(), shape="FILE") for own in PLANT),
            CLEANING_FIELDS["clean_after"],
            CLEANING_FIELDS["cleaning"],
            Field(
                "resources",
                help="crews and tools that lines share; see --needs, or give each a column",
                shape="crew=3",
                repeatable=True,
                setting=Setting("Shared crews and tools", "Such as crew=3, mould=1", is_rare=True),
            ),
            Field(
                "pausable",
                type=Type.SWITCH,
                help="jobs may pause over nights and breaks",
                shape="",
                setting=Setting(
                    "Jobs may pause", choices={"": "No", "yes": "Over nights and breaks"}
                ),
            ),
        ),
        "the day": (
            Field(
                "now",
                type=Type.MOMENT,
                help="when the plan starts",
                shape="6:00",
                setting=Setting("Today's plan starts at", "Such as 6:00, or 2027-03-01 6:00"),
            ),
            Field(
                "objective",
                help="tardiness, changeovers or makespan",
                shape="WHAT",
                setting=Setting("Keep low", choices=_OBJECTIVES),
            ),
            Field(
                "frozen_until",
                type=Type.MOMENT,
                help="until when the earlier plan stays as it is",
                shape="14:00",
                setting=Setting("Keep the plan as it is until", "Such as 14:00", is_rare=True),
            ),
            LEARN_TIMES,
            Field("done", type=Type.FILE, help="a plan, or a table of what began", shape="PLAN"),
            Field("prefix", type=Type.NAMES, help="with one line, what began", shape="A,B,C"),
            Field(
                "unit",
                help="that of bare numbers whose title has none",
                shape="min|h|s",
                setting=Setting("Times with no unit", choices=_UNITS, is_rare=True),
            ),
        ),
        "columns with unusual titles": (
            NAME,
            FAMILY,
            *JOB_FIELDS.values(),
            *STEP_FIELDS.values(),
            *(
                Field(
                    own.column_option,
                    help=f"a column of --{own.key}",
                    shape="WHAT=COLUMN",
                    repeatable=True,
                )
                for own in PLANT
            ),
            Field(
                "line_column",
                help="a column of --lines, as in hours=Rota",
                shape="WHAT=COLUMN",
                repeatable=True,
            ),
        ),
        HISTORY: (PLAN_FIELDS["date"], PLAN_FIELDS["position"]),
        "how the files were saved": (
            *SAVING,
            *LAYOUT,
            tab_option("matrix", "changeovers"),
            tab_option("lines", "lines"),
            *(tab_option(own.key, own.key) for own in PLANT),
            Field("label", shape=""),
        ),
    },
    (JOBS, CHANGEOVERS, LINES, *PLANT),
)
