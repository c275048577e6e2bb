"""The page's requests as changes to the work. Nothing in a request is trusted."""

from dataclasses import replace
from functools import partial

from wellworn.core.errors import InputError
from wellworn.core.names import normalised
from wellworn.tables.answers import IGNORE, AnswerStore
from wellworn.tables.limits import MAPS
from wellworn.web.kind import ORDERS, Day, Json, Kind
from wellworn.web.loading import (
    Read,
    begun,
    being_loaded,
    not_begun,
    of_open_day,
    with_header,
    with_loaded,
    with_tab,
    without_sheet,
)
from wellworn.web.order_lines import NAME, without_order
from wellworn.web.reading import Reading
from wellworn.web.record import Report
from wellworn.web.reporting import as_planned, reported
from wellworn.web.work import Inputs, Plan, Work

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv", ".txt", *MAPS)
MOST_LETTERS = 200
NOT_UNDERSTOOD = "That request was not understood. Reload the page."


def edited(work: Work, request: Json, read: Read, store: AnswerStore) -> Work:
    inputs, loaded = of_open_day(work.inputs), being_loaded(work.inputs)
    if change := _changed_sheets(loaded, request, read, store):
        return replace(with_loaded(work, change[0]), deed=change[1])
    match request:
        case {"action": "remove sheet", "role": str(role)} if role in loaded.sheets:
            return without_sheet(work, role)
        case {"action": "begin"}:
            return replace(begun(work, read), deed="Began a new day")
        case {"action": "now", "time": ""}:
            inputs, deed = not_begun(inputs), "Nothing is under way"
        case {"action": "now" | "report", "time": str()}:
            return _with_facts(work, request, read)
        case {"action": "add", "cells": dict(cells)}:
            inputs, deed = _with_order(inputs, cells, read), "Added an order"
        case {"action": "cancel", "stop": str(stop)} if stop in day_of(read(inputs)).stops:
            inputs, deed = _without_order(inputs, stop, read), f"Cancelled {stop}"
            day = day_of(read(inputs))
            work = replace(work, plan=work.plan and day.fitted(work.plan))
        case _:
            plan, deed = _edited_plan(*planned(work, read(inputs)), request)
            return replace(work, plan=plan, deed=deed)
    return replace(work, inputs=inputs, deed=deed)


def _changed_sheets(
    inputs: Inputs, request: Json, read: Read, store: AnswerStore
) -> tuple[Inputs, str] | None:
    """The inputs and the deed, if the request comes from the screen of sheets."""
    match request:
        case {"action": "column", "role": str(role), "title": str(title), "use": str(use)}:
            return _with_column(read(inputs).kind, inputs, role, title, use), f"Changed {title}"
        case {"action": "tab", "role": str(role), "tab": str(tab)}:
            if tab not in read(inputs).tabs.get(role, ()):
                raise InputError(NOT_UNDERSTOOD)
            return with_tab(inputs, role, tab, read, store), f"Chose the worksheet {tab}"
        case {"action": "header", "role": str(role), "row": int(row)} if role in inputs.sheets:
            return with_header(inputs, role, int(row)), f"Chose row {row} for the titles"
        case {"action": "setting", "key": str(key), "value": str(value)}:
            setting, value = read(inputs).kind.settings.get(key), _typed(value)
            if setting is None or (setting.choices and value not in setting.choices):
                raise InputError(NOT_UNDERSTOOD)
            settings = {**inputs.settings, key: value or setting.default}
            return replace(inputs, settings=settings), f"Changed “{setting.label}”"
    return None


def checked_suffix(kind: Kind, role: str, name: str) -> str:
    """It is the only part of an uploaded name that reaches the disk."""
    if role not in kind.roles or len(name) > MOST_LETTERS * 2:
        raise InputError(NOT_UNDERSTOOD)
    for suffix in SUFFIXES:
        if name.lower().endswith(suffix):
            return suffix
    raise InputError(f"{name} is not a sheet. Save it as an Excel workbook or as CSV.")


def names_in(request: Json, key: str) -> set[str]:
    names = request.get(key, [])
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise InputError(NOT_UNDERSTOOD)
    return {*names}


def _with_facts(work: Work, request: Json, read: Read) -> Work:
    day, plan = planned(work, read(work.inputs))
    if not (time := _typed(request["time"])):
        raise InputError("Give the time at which it happened.")
    match request:
        case {"action": "now"}:
            inputs, deed = as_planned(work.inputs, day, plan.routes, time)
        case {"event": str(event), "subject": str(subject)} if event in day.record.events and (
            subject in (day.stops if day.record.events[event].of == "stop" else day.lanes)
        ):
            detail, goes_on = (
                _typed(str(request.get("detail", ""))),
                request.get("as_planned", True),
            )
            report = Report(event, subject, day.record.moment(time), time, detail, bool(goes_on))
            inputs, deed = reported(work.inputs, day, plan.routes, report)
        case _:
            raise InputError(NOT_UNDERSTOOD)
    return replace(work, inputs=_readable(inputs, read), plan=plan, deed=deed)


def day_of(reading: Reading) -> Day:
    if reading.day is None:
        raise InputError(reading.error or "There are no orders yet.")
    return reading.day


def planned(work: Work, reading: Reading) -> tuple[Day, Plan]:
    day = day_of(reading)
    if work.plan is None:
        raise InputError("There is no plan yet.")
    day = day.dated(work.day, work.plan.usual_times)
    return day, day.fitted(work.plan)


def _edited_plan(day: Day, plan: Plan, request: Json) -> tuple[Plan, str]:
    match request:
        case {"action": "move" | "take out", "stop": str(stop)} if stop in day.done:
            raise InputError(f"{stop} is done or under way, and stays where it is.")
        case {"action": "take out", "stop": str(stop)} if stop in day.stops:
            return plan.moved(stop, None), f"Took {stop} out"
        case {"action": "move", "stop": str(stop), "day": int(on)} if stop in day.stops and (
            lane := day.lane_on(on, stop, plan.routes, plan.locked)
        ):
            return _edited_plan(day, plan, {"action": "move", "stop": stop, "lane": lane})
        case {"action": "move", "stop": str(stop), "lane": str(lane)} if (
            stop in day.stops and lane in day.lanes
        ):
            day.check_open(lane)
            deed = f"Moved {stop} {'within' if plan.lanes.get(stop) == lane else 'to'} {lane}"
            plan = plan.let_go(
                [s for s in plan.not_before if day.order_of(s) == day.order_of(stop)]
            )
            moved = partial(plan.moved, stop, lane, forced=day.is_forced(plan, stop, lane))
            if isinstance(place := request.get("place"), int):
                place = min(max(place, 0), len(plan.without(stop, lane)))
                edited, along = moved(place), day.after_move(plan.routes, stop, lane, place)
                return replace(edited, routes=edited.routes | along).place(stop, day.stops), deed
            return moved(day.best_place(stop, lane, plan.routes)).placed_by_us(stop), deed
        case {"action": "release", "stop": str(stop)} if stop in day.stops:
            return plan.released(stop), f"Released {stop}"
        case {"action": "pin", "stop": str(stop), "on": bool(on)} if stop in day.stops:
            return plan.pin(stop, on), f"{'Pinned' if on else 'Unpinned'} {stop}"
        case {"action": "lock", "lane": str(lane), "on": bool(on)} if plan.routes.get(lane):
            return plan.lock(lane, on), f"{'Locked' if on else 'Unlocked'} {lane}"
    raise InputError(NOT_UNDERSTOOD)


def _with_column(kind: Kind, inputs: Inputs, role: str, title: str, use: str) -> Inputs:
    """An empty use leaves the column to the reader again.

    An earlier choice of the same use stays beneath this one. So it holds again once the planner
    has merely passed through that use, as the arrow keys do.
    """
    if role not in kind.roles or use not in ("", IGNORE, *kind.roles[role].fields):
        raise InputError(NOT_UNDERSTOOD)
    chosen = {t: own for t, own in inputs.columns.get(role, {}).items() if t != title}
    return replace(inputs, columns={**inputs.columns, role: chosen | ({title: use} if use else {})})


def _with_order(inputs: Inputs, cells: Json, read: Read) -> Inputs:
    if NAME in cells or not all(isinstance(cell, str) for cell in cells.values()):
        raise InputError(NOT_UNDERSTOOD)
    row = {title: text for title, cell in cells.items() if (text := _typed(cell))}
    if not row:
        raise InputError("Fill in the order first.")
    inputs = read(inputs).settled()
    more = _readable(replace(inputs, added=[*inputs.added, row]), read)
    for own in read(more).set_aside():
        if "text" not in own and (name := own.get("customer", own["name"])) in row.values():
            raise InputError(f"{name} cannot be planned: {own['reason']}")
    return more


def _without_order(inputs: Inputs, stop: str, read: Read) -> Inputs:
    reading = read(inputs)
    day, lines = day_of(reading), reading.lines
    if not all(line.name for line in lines.lines):
        raise InputError("Only an order that has a name can be cancelled.")
    if {*map(day.order_of, day.stops)} == {order := day.order_of(stop)}:
        raise InputError(f"{order} is all that this day has, so it cannot be cancelled.")
    for own, (state, _) in day.record.states().items():
        if own in day.done and day.order_of(own) == order and state != "on board":
            raise InputError(f"{own} is {state}, so it cannot be cancelled.")
    return _readable(without_order(reading.settled(), lines, order), read)


def _readable(inputs: Inputs, read: Read) -> Inputs:
    """The inputs, if they can be read. An error names no row of the orders: none was changed."""
    reading = read(inputs)
    if fault := reading.fault:
        raise InputError(reading.worded(fault, placed=fault.file != inputs.sheets[ORDERS]["name"]))
    return inputs


def _typed(text: str) -> str:
    if len(text) > MOST_LETTERS:
        raise InputError(f"That is longer than {MOST_LETTERS} letters.")
    return normalised(text)
