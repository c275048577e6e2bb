"""The words for the state of an order, a job, a vehicle or a line."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING

from wellworn.core.display import some_of
from wellworn.core.errors import InputError, option
from wellworn.core.times.moments import is_dated
from wellworn.tables.cells import answer
from wellworn.tables.field import Field
from wellworn.tables.titles import folded, mentions, plain, words

if TYPE_CHECKING:
    from wellworn.tables.table import Table

NAMES_SHOWN = 10


class State(Enum):
    OPEN = auto()
    RUNNING = auto()
    DONE = auto()
    WITHDRAWN = auto()
    """Cancelled or held back: it is not to be planned."""


_WORDS = {
    State.OPEN: """open new planned scheduled released ready pending waiting queued todo notstarted
        confirmed firm created active unassigned assigned picked packed loaded onboard
        paid unfulfilled approved
        accepted valid validated ok offen geplant aktiv freigegeben freigabe bestatigt neu valide
        validee confirme confirmee ouvert ouverte""",
    State.RUNNING: "started begun running inprogress inproduction wip locked frozen lauft",
    State.DONE: """done finished complete completed closed delivered collected visited shipped
        fulfilled erledigt fertig geliefert zugestellt livre livree entregado afgeleverd""",
    State.WITHDRAWN: """cancelled canceled cancel void voided deleted rejected refunded withdrawn
        hold onhold held blocked postponed suspended inactive storniert storno gesperrt annule
        annulee cancelado anulado geannuleerd annullato quarantine bloque bloquee geloscht
        sperre liefersperre""",
}
_SAP_CODES = {
    State.WITHDRAWN: {"TECO", "CNCL", "CLSD", "DLFL", "DLT", "LKD", "TABG", "ABGS"},
    State.DONE: {"CNF", "DLV"},
    State.RUNNING: {"PCNF", "PDLV"},
    State.OPEN: {"REL", "CRTD", "FREI"},
}
"""SAP lists several in a cell, of which the first here decides. A closed order takes no time."""
_STATES = {word: state for state, text in _WORDS.items() for word in text.split()}

_AT_WORK = """ok available active working onduty inservice operational ready running idle free
    present in verfugbar aktiv da anwesend bereit disponible presence"""
_OFF_WORK = """sick ill off offduty dayoff absent leave onleave holiday vacation unavailable
    inactive repair inrepair workshop inworkshop maintenance broken brokendown down
    outofservice outoforder offline krank urlaub defekt werkstatt malade ziek absence
    abwesend wartung ausfall storung conge panne entretien"""
_NEGATIONS = {"not", "non", "no", "nicht", "kein", "pas"}
OTHER_PROCESSES = "pick* pack* pay* invoic* billing stock kommission*"
"""That such a step is done does not mean that the order has been delivered."""
_AVAILABLE = dict.fromkeys(_AT_WORK.split(), True) | dict.fromkeys(_OFF_WORK.split(), False)


def state_of(cell: str) -> State | None:
    """The state that a cell names. Among other words, only one that withdraws it counts."""
    codes, said = set(cell.split()), words(cell)
    coded = (state for state, own in _SAP_CODES.items() if own & codes)
    is_withdrawn = _NEGATIONS.isdisjoint(said) and State.WITHDRAWN in map(_STATES.get, said)
    return _STATES.get(plain(cell)) or next(coded, State.WITHDRAWN if is_withdrawn else None)


def works(cell: str) -> bool | None:
    """Whether a cell says that a vehicle or a line is at work, or None if it says neither."""
    said = words(cell)
    if (whole := _AVAILABLE.get(plain(cell))) is not None:
        return whole
    known = [_AVAILABLE[word] for word in said if word in _AVAILABLE and len(word) > 2]
    return all(known) == _NEGATIONS.isdisjoint(said) if known else None


def state_in_title(title: str) -> State | None:
    """The state that a yes means under a title such as "Cancelled", "Active" or "Not blocked"."""
    said = words(title)
    state = next(filter(None, map(_STATES.get, said)), None)
    if state is None or _NEGATIONS.isdisjoint(said):
        return state
    return State.WITHDRAWN if state is State.OPEN else State.OPEN


def read_states(table: "Table", title: str, yes: State | None = None) -> list[State]:
    """Each row's state. `yes` is what a yes or a date means, where the title does not say."""
    yes, skipped = state_in_title(title) or yes, _skipped(table)
    no = State.WITHDRAWN if yes is State.OPEN else State.OPEN
    cells, states = table.columns[title], {"": State.OPEN}
    for cell in dict.fromkeys(filter(None, cells)):
        said = True if is_dated(cell) else answer(cell)
        state = state_of(cell) if said is None else yes and (yes if said else no)
        if skipped:
            state = State.WITHDRAWN if folded(cell) in skipped else state or State.OPEN
        if state is None:
            raise _unknown(table, title, cell, "write open, running, done or cancelled")
        is_still_open = state is State.DONE and mentions(title, OTHER_PROCESSES)
        states[cell] = State.OPEN if is_still_open else state
    return list(map(states.__getitem__, cells))


def _skipped(table: "Table") -> set[str]:
    return {folded(word) for word in (table.grid.skip or "").split(",")} - {""}


def _unknown(table: "Table", title: str, cell: str, remedy: str) -> InputError:
    return table.bad_cell(
        table.columns[title].index(cell),
        title,
        remedy=f"{remedy}, list the states that are to be left out with {option('skip')}, or "
        f"take every row with {option('ignore', title)}",
    )


def passed_over(table: "Table", rows: Sequence[int], title: str, names: Sequence[str]) -> "Table":
    """The table without the rows that the column `title` rules out. Its report names them."""
    if not rows:
        return table
    listed = [*dict.fromkeys(f"{names[row]} ({table.columns[title][row]})" for row in rows)]
    table.notes["states"] = f"passed over by {title!r}: {some_of(listed, NAMES_SHOWN)}"
    return table.without(rows)


def _are_words(cells: Sequence[str]) -> bool:
    """Other digits under "Available" are a count or working hours."""
    return all(cell in "01" or not any(map(str.isdigit, cell)) for cell in cells)


AVAILABLE = Field(
    "available",
    "sign that it works today",
    label="Works today",
    titles="available availability status active inservice working enabled onduty",
    filler="is today driver vehicle line machine",
    hints="availab*",
    cells=_are_words,
)


def at_work(table: "Table", title: str, names: Sequence[str]) -> "Table":
    """The vehicles or lines that the column `title` does not say are off today."""
    cells, skipped = table.columns[title], _skipped(table)
    # Under "Absent", a yes keeps it at home.
    yes, at_home = works(title) is not False, set[str]()
    for cell in dict.fromkeys(filter(None, cells)):
        is_at_work = works(cell) if (said := answer(cell)) is None else said == yes
        if skipped:
            is_at_work = folded(cell) not in skipped and is_at_work is not False
        if is_at_work is None:
            raise _unknown(table, title, cell, "write yes or no")
        if not is_at_work:
            at_home.add(cell)
    off = [row for row, cell in enumerate(cells) if cell in at_home]
    if len(off) == len(table):
        raise InputError(f"{title!r} says that none works today", at=table.place(0, title))
    return passed_over(table, off, title, names)
