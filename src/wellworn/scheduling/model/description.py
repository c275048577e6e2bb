"""A shop as the arrays that the memory stores, and the arguments that state it again.

Jobs are in the order of their names, so that the order of the user's rows makes no difference.
"""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.problem import Arrays
from wellworn.core.times.moments import zone_named
from wellworn.scheduling.model.changeovers import Matrix
from wellworn.scheduling.model.clock import Clock
from wellworn.scheduling.model.operations import Step, Steps
from wellworn.scheduling.model.shop import Line, Operation, Run, RunState, Shop

RUN_TIMES = ("started", "ended", "remaining", "at", "changeover")


def shop_arrays(shop: Shop) -> Arrays:
    order, key, lines = shop.jobs.by_name, shop.jobs.key_of_row, shop.lines
    # Numbered by the first job that needs each, as the matrix may list them in any order.
    _, firsts, setup = np.unique(shop.setup[order], return_index=True, return_inverse=True)
    setups = np.argsort(firsts)
    pairs = key[shop.precedences]
    runs = [_stored_run(shop, run) for run in shop.runs]
    origin = shop.clock.origin.toordinal() if shop.clock.origin else 0
    arrays: dict[str, Any] = {
        "changeovers": shop.changeovers.take(setups, axis=0).take(setups, axis=1),
        "setups": np.argsort(setups)[setup].astype(np.int32),
        "times": np.array([shop.duration, shop.due, shop.weight, shop.release])[:, order],
        "after": pairs[np.lexsort(pairs.T)],
        "objective": np.array(shop.objective),
        "lines": np.array(lines.names),
        "speeds": lines.speed,
        "spells": _by_line(lines.spells),
        "first": lines.first[:, order],
        "can make": lines.can_make[:, order],
        "pinned": np.array(sorted((key[job], line) for job, line in shop.pinned.items()), np.int32),
        "done": np.array([run[:3] for run in runs], float),
        "clock": np.array([shop.now, shop.clock.is_minutes, origin], float),
    }
    if any(max(run[3:]) >= 0 for run in runs):
        arrays["reports"] = np.array([run[3:] for run in runs])
    if len(down := _by_line(lines.down)):
        arrays["down"] = down
    if shop.held:
        arrays["held"] = np.sort(key[list(shop.held)])
    if shop.clock.zone:
        arrays["zone"] = np.array(str(shop.clock.zone))
    arrays |= _factory_arrays(shop)
    return arrays if shop.families is None else arrays | {"families": shop.family[order]}


def _factory_arrays(shop: Shop) -> dict[str, Any]:
    """Each is there only if its rule is used, so that other problems stay the same."""
    order, lines, arrays = shop.jobs.by_name, shop.lines, dict[str, Any]()
    if routings := shop.routings:
        arrays["operations"] = np.array([str(routings.operation[row]) for row in order])
        arrays["previous"] = np.append(shop.jobs.key_of_row, np.int32(-1))[routings.previous[order]]
        arrays["waits"] = routings.wait[order]
    if resources := shop.resources:
        arrays["resources"], arrays["capacity"] = np.array(resources.names), resources.capacity
        arrays["needs"] = resources.needs[order]
    if lines.times is not None:
        arrays["line times"] = lines.times[:, order]
    if lines.cleaning is not None:
        arrays["cleaning"] = lines.cleaning
    if shop.pausable is not None:
        arrays["pausable"] = shop.pausable[order]
    if shop.frozen_until:
        arrays["frozen until"] = np.array(shop.frozen_until)
    return arrays


def _restored_steps(jobs: Sequence[str], arrays: Arrays) -> Steps:
    steps, lines = Steps(), arrays["lines"].tolist()
    for row, job in enumerate(jobs):
        operation, previous = Operation(""), -1
        if "operations" in arrays:
            operation = Operation(
                str(arrays["operations"][row]), wait=arrays["waits"][row].tolist()
            )
            previous = int(arrays["previous"][row])
        if "line times" in arrays:
            times = zip(lines, arrays["line times"][:, row].tolist(), strict=True)
            operation = replace(operation, duration=dict(times))
        if "needs" in arrays:
            needs = zip(arrays["resources"].tolist(), arrays["needs"][row].tolist(), strict=True)
            operation = replace(operation, needs=dict(needs))
        name = job.removesuffix(f"/{operation.name}") if operation.name else job
        steps.append(Step(name, operation, previous))
    return steps


def _restored_cleaning(arrays: Arrays, line: int) -> dict[str, Any]:
    if "cleaning" not in arrays or (own := arrays["cleaning"][line].tolist())[0] == np.inf:
        return {}
    return dict(zip(("clean_after", "cleaning", "since_cleaning"), own, strict=True))


def _by_line(spans: Sequence[Floats]) -> Floats:
    return np.concatenate([np.insert(own, 0, line, axis=1) for line, own in enumerate(spans)])


def _stored_run(shop: Shop, run: Run) -> list[float]:
    """Its line, its job, its `RUN_TIMES` and its state, with -1 for what is not known."""
    times = (-1 if (time := getattr(run, key)) is None else time for key in RUN_TIMES)
    job = shop.jobs.key_of_row[shop.jobs.row(run.job)]
    return [shop.lines.row(run.line), job, *times, get_args(RunState).index(run.state) - 1]


def _restored_runs(jobs: Sequence[str], arrays: Arrays) -> list[Run]:
    done = arrays["done"].tolist()
    reports = arrays.get("reports", np.full((len(done), len(RUN_TIMES)), -1)).tolist()
    runs = []
    for (line, job, start), (*others, state) in zip(done, reports, strict=True):
        times = {k: own for k, own in zip(RUN_TIMES, (start, *others), strict=True) if own >= 0}
        line, state = str(arrays["lines"][int(line)]), get_args(RunState)[int(state) + 1]
        runs.append(Run(jobs[int(job)], line, state=state, estimated=True, **times))
    return runs


def stored_clock(arrays: Arrays) -> Clock:
    _, is_minutes, origin = arrays["clock"].tolist()
    day = datetime.date.fromordinal(int(origin)) if origin else None
    return Clock(bool(is_minutes), day, zone_named(str(arrays.get("zone", ""))))


def shop_arguments(jobs: Sequence[str], families: Sequence[str], arrays: Arrays) -> dict[str, Any]:
    """Those of `Schedule`, with all times as numbers."""
    lines, spells, setups = arrays["lines"].tolist(), arrays["spells"], arrays["setups"]
    job_families = [families[family] for family in arrays.get("families", ())] or None
    after: dict[str, list[str]] = {}
    for before, later in arrays["after"].tolist():
        after.setdefault(jobs[later], []).append(jobs[before])
    down = arrays.get("down", np.empty((0, 3)))
    return {
        "changeovers": _matrix(arrays["changeovers"], setups.tolist(), job_families),
        "names": jobs,
        "families": job_families,
        **dict(zip(("duration", "due", "weight", "release"), arrays["times"], strict=True)),
        "after": after,
        "lines": [
            Line(
                name=name,
                first=arrays["first"][line],
                hours=spells[spells[:, 0] == line, 1:].tolist(),
                speed=arrays["speeds"][line],
                jobs=arrays["can make"][line],
                down=down[down[:, 0] == line, 1:].tolist(),
                **_restored_cleaning(arrays, line),
            )
            for line, name in enumerate(lines)
        ],
        "objective": str(arrays["objective"]),
        "pinned": {jobs[job]: lines[line] for job, line in arrays["pinned"].tolist()},
        "runs": _restored_runs(jobs, arrays),
        "now": arrays["clock"][0] or None,
        "operations": _restored_steps(jobs, arrays),
        "resources": dict(
            zip(arrays.get("resources", ()), arrays.get("capacity", ()), strict=True)
        ),
        "pausable": arrays["pausable"].tolist() if "pausable" in arrays else False,
        "frozen_until": float(arrays.get("frozen until", 0)),
    }


def _matrix(times: Any, setups: list[int], families: list[str] | None) -> Matrix | None:
    if times.size == 1 and not times.any():
        return None
    by_setup = dict(zip(setups, families or (), strict=False))
    if len({*by_setup.values()}) == len(times):
        return Matrix(times, [by_setup[setup] for setup in range(len(times))])
    return Matrix(times)
