"""Jobs of several operations, as a row for each operation.

A row is named "job/operation". All other code plans, reports and remembers rows, and calls them
jobs, since a job with no operations is one row of its own name.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from wellworn.core.amounts import amount, is_blank, is_sequence, label
from wellworn.core.errors import InputError, Place, concerning, naming
from wellworn.core.named import Name
from wellworn.scheduling.model.precedence import listed_names
from wellworn.scheduling.model.shop import (
    MAX_RESOURCES,
    Jobs,
    Line,
    Operation,
    Resources,
    Routings,
    Shop,
    operation_name,
)
from wellworn.scheduling.model.times import Calendar


class Step(NamedTuple):
    """One row, as it was stated. A job with no operations has one whose name is empty."""

    job: Name
    operation: Operation
    previous: int = -1
    """The row of the job's operation before it."""


class Steps(list[Step]):
    """As `operations`, it says that all other arguments already have a value for each row."""

    def rows_by_job(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, step in enumerate(self):
            rows.setdefault(str(step.job), []).append(row)
        return rows


def steps_of(operations: Any, jobs: Jobs) -> Steps:
    if not isinstance(operations, Mapping):
        raise InputError(f"operations must map each job to a list of them, not {operations!r}")
    with naming(Place(part="operations")):
        given = dict(zip(jobs.rows(operations).tolist(), operations.values(), strict=True))
    steps = Steps()
    for row, job in enumerate(jobs.names):
        own = listed_names(given.get(row))
        if not all(isinstance(one, Operation) and label(one.name) for one in own):
            raise InputError(f"the operations of {job!r} must be a list of Operation, with names")
        for place, operation in enumerate(own or [Operation("")]):
            steps.append(Step(job, operation, len(steps) - 1 if place else -1))
    return steps


def by_operation(
    steps: Steps, jobs: Jobs, cells: Mapping[str, Sequence[Any]], needs_families: bool
) -> dict[str, Any]:
    """The arguments for each row, from `cells` for each job. A job is due with its last row."""
    names = [operation_name(step.job, step.operation.name) for step in steps]
    owners = [own - 1 for own in accumulate(step.previous < 0 for step in steps)]
    last = {owner: row for row, owner in enumerate(owners)}
    rows: dict[str, Any] = {key: [own[job] for job in owners] for key, own in cells.items()}
    rows["due"] = [due if last[owners[row]] == row else None for row, due in enumerate(rows["due"])]

    def ending(name: Name) -> Name:
        return name if (job := jobs.find(name)) is None else names[last[job]]

    rows["after"] = [
        [*map(ending, listed_names(earlier))] if step.previous < 0 else []
        for step, earlier in zip(steps, rows["after"], strict=True)
    ]
    families = [
        step.operation.family if is_blank(family) or step.operation.family is not None else family
        for step, family in zip(steps, rows["families"], strict=True)
    ]
    if needs_families or any(family is not None for family in families):
        has_own = any(family is not None for family in cells["families"])
        rows["families"] = [
            step.job if family is None and not has_own else family
            for step, family in zip(steps, families, strict=True)
        ]
    else:
        rows["families"] = None
    columns = {title: [own[job] for job in owners] for title, own in jobs.columns.items()}
    return rows | {"names": replace(jobs, names=names, columns=columns)}


def making_operations(line: Line, steps: Steps) -> Line:
    """The line, with the operations of each job that its `jobs` name."""
    if line.jobs is None:
        return line
    given, rows = listed_names(line.jobs), steps.rows_by_job()
    if len(given) == len(rows) and np.asarray(given).dtype == bool:
        return replace(line, jobs=np.repeat(given, list(map(len, rows.values()))))
    names = [operation_name(step.job, step.operation.name) for step in steps]
    listed = [[names[row] for row in rows.get(str(name), ())] or [name] for name in given]
    return replace(line, jobs=[name for own in listed for name in own])


def with_routings(shop: Shop, steps: Steps, calendar: Calendar) -> Shop:
    """The shop in which each operation follows the one before it, within its wait."""
    if not any(label(step.operation.name) for step in steps):
        return shop
    wait = np.tile([0, math.inf], (len(steps), 1))
    for row, step in enumerate(steps):
        if step.operation.wait is not None and step.previous >= 0:
            with naming(Place(part=shop.jobs.texts[row])), concerning("job", row, "most_wait"):
                wait[row] = _wait(step.operation.wait, calendar)
    previous = np.array([step.previous for step in steps], np.int32)
    later = np.flatnonzero(previous >= 0).astype(np.int32)
    pairs = np.concatenate((shop.precedences, np.column_stack((previous[later], later))))
    jobs, names = [step.job for step in steps], [step.operation.name for step in steps]
    routings = Routings(jobs, names, previous, wait)
    return replace(shop, routings=routings, precedences=np.unique(pairs, axis=0))


def _wait(given: Any, calendar: Calendar) -> tuple[float, float]:
    pair = list(given) if is_sequence(given) else [given, None]
    if len(pair) != 2:
        raise InputError(f"wait is the least and the most time, as in (0, '2 h'), not {given!r}")
    least = 0.0 if is_blank(pair[0]) else calendar.length(pair[0], "the least wait")
    is_open = is_blank(pair[1]) or pair[1] == math.inf
    most = math.inf if is_open else calendar.length(pair[1], "the most wait")
    if most < least:
        raise InputError(f"the most wait, {pair[1]}, is shorter than the least, {pair[0]}")
    return least, most


def resources_of(given: Any, steps: Iterable[Step], jobs: Jobs) -> Resources | None:
    """Those that some operation needs, in the order of their names."""
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"resources must map names to amounts, as in {{'crew': 3}}, not {given!r}")
    if len(given := {label(name): own for name, own in (given or {}).items()}) > MAX_RESOURCES:
        raise InputError(f"there are more resources than the limit of {MAX_RESOURCES}")
    names = sorted(given)
    capacity = np.array([amount(given[name], f"the amount of {name}") for name in names])
    resources = Resources(names, capacity, np.zeros((len(jobs), len(names))))
    for row, step in enumerate(steps):
        if not (needs := step.operation.needs):
            continue
        needs = needs if isinstance(needs, Mapping) else dict.fromkeys(listed_names(needs), 1)
        for name, own in needs.items():
            with naming(Place(part=jobs.texts[row])), concerning("job", row, f"need of {name}"):
                resource = resources.row(name)
                resources.needs[row, resource] = own = amount(own, f"its need of {name}")
                if own > capacity[resource]:
                    raise InputError(
                        f"it needs {own:g} of {name}, of {capacity[resource]:g} in all"
                    )
    return resources.of_rows(np.arange(len(jobs)))
