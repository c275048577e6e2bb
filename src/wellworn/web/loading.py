"""Loading, choosing and removing sheets: the changes to the work that concern its files."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from wellworn.core.times.dates import day_of
from wellworn.memory.days import new_day
from wellworn.tables.answers import AnswerStore
from wellworn.tables.tabs import shared_tabs
from wellworn.web.kind import DONE, ORDERS
from wellworn.web.reading import Reading, label_of
from wellworn.web.work import Inputs, Work

Read: TypeAlias = Callable[[Inputs], Reading]

NEXT = "next orders"
"""The role of a new day's sheet until it can be read. Until then, the open plan stays."""


def of_open_day(inputs: Inputs) -> Inputs:
    return replace(inputs, sheets=_without(inputs, NEXT))


def being_loaded(inputs: Inputs) -> Inputs:
    """The inputs that the screen of sheets shows: a new day's, if its sheet is waiting."""
    if NEXT not in inputs.sheets:
        return inputs
    sheets = _without(inputs, NEXT, DONE) | {ORDERS: inputs.sheets[NEXT]}
    return replace(inputs, sheets=sheets, added=[], cancelled=[], known=[], facts={}, now="")


def not_begun(inputs: Inputs) -> Inputs:
    return replace(inputs, facts={}, now="")


def with_loaded(work: Work, loaded: Inputs) -> Work:
    """The work after a change to `being_loaded`. An open plan stays until a day is `begun`."""
    if NEXT not in work.inputs.sheets:
        return replace(work, inputs=loaded)
    if work.plan is None:
        return _on_new_day(work, loaded)
    sheets = loaded.sheets | {ORDERS: work.inputs.sheets[ORDERS], NEXT: loaded.sheets[ORDERS]}
    inputs = replace(work.inputs, sheets=sheets, columns=loaded.columns, settings=loaded.settings)
    return replace(work, inputs=inputs)


def begun(work: Work, read: Read) -> Work:
    """The new day in place of the open plan, if its sheet is waiting and can be read."""
    loaded = being_loaded(work.inputs)
    is_ready = NEXT in work.inputs.sheets and read(loaded).day
    return _on_new_day(work, loaded) if is_ready else work


def with_sheet(
    work: Work, role: str, sheet: dict[str, str], same_day: bool, read: Read, store: AnswerStore
) -> Work:
    """Other orders begin a new day, unless they are of the `same_day`."""
    inputs, tab = work.inputs, being_loaded(work.inputs).sheets.get(role, {}).get("tab")
    same_day = same_day and ORDERS in inputs.sheets
    if role == ORDERS and same_day:
        inputs = read(inputs).settled(keeps_done=True)
    target = NEXT if role == ORDERS and not same_day else role
    work = replace(work, inputs=replace(inputs, sheets=inputs.sheets | {target: sheet}))
    loaded = being_loaded(work.inputs)
    # The tab that was chosen for the last workbook holds for this one, if it has such a tab.
    tab = tab if tab in read(loaded).tabs.get(role, ()) else read(loaded).tab(role)
    loaded = with_tab(loaded, role, tab, read, store)
    work = replace(with_loaded(work, loaded), deed=f"Loaded {sheet['name']}")
    return begun(work, read) if role == ORDERS else work


def with_tab(inputs: Inputs, role: str, tab: str | None, read: Read, store: AnswerStore) -> Inputs:
    """With one tab of a sheet's workbook. That of the orders brings the other tabs along."""
    reading, sheet = read(inputs), inputs.sheets[role]
    tabs = {role: tab}
    if role == ORDERS and tab and "tab" not in sheet:
        others = shared_tabs(reading.tabs[role], reading.kind.form, tab)
        tabs |= {key: None if names[1:] else names[0] for key, names in others.items()}
    for key, name in tabs.items():
        own = {"name": sheet["name"], "file": sheet["file"]} | ({"tab": name} if name else {})
        inputs = replace(inputs, sheets=inputs.sheets | {key: own})
    for key in tabs:
        inputs = read(inputs).recalled(key, store)
    return inputs


def with_header(inputs: Inputs, role: str, row: int) -> Inputs:
    sheet = inputs.sheets[role] | {"header_row": str(row)}
    return replace(inputs, sheets=inputs.sheets | {role: sheet})


def without_sheet(work: Work, role: str) -> Work:
    loaded = being_loaded(work.inputs)
    work = replace(work, deed=f"Removed {loaded.sheets[role]['name']}")
    if role != ORDERS:
        return with_loaded(work, replace(loaded, sheets=_without(loaded, role)))
    if NEXT in work.inputs.sheets:
        return replace(work, inputs=of_open_day(work.inputs))
    sheets = _without(loaded, ORDERS, DONE)
    return replace(work, inputs=Inputs(sheets, loaded.columns, loaded.settings), plan=None)


def _on_new_day(work: Work, inputs: Inputs) -> Work:
    """A sheet with a date in its name is of that day, however often it is loaded."""
    date = day_of(label_of(inputs), ahead=True)
    day = date.timestamp() if date else new_day()
    return replace(work, inputs=inputs, plan=None, day=day, placing=None)


def _without(inputs: Inputs, *roles: str) -> dict[str, dict[str, str]]:
    return {role: sheet for role, sheet in inputs.sheets.items() if role not in roles}
