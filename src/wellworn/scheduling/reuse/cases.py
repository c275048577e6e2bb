"""Schedules as the memory stores them, and stored plans in terms of today's jobs and lines.

The keys are the jobs and then the families, since job names seldom recur. A stored plan lists the
keys of each line's jobs, and ends each line with -1. If it keeps jobs back, their keys follow, and
then the bits of their starts.
"""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.corrections import Layout
from wellworn.core.named import Rows
from wellworn.core.problem import LEAST_OVERLAP, Array, Case, Description, Experience, Match
from wellworn.scheduling.model.description import shop_arrays
from wellworn.scheduling.model.shop import Plan, Shop, unnamed_line
from wellworn.scheduling.model.timed_plans import not_before, timed

FAMILY_KEY = "\x1ffamily "
END_OF_LINE = GONE = -1
RECALLED = 32
EPOCH = datetime.date(2000, 1, 1)
"""A dated case stores this day's number on its clock, which ties its times to today's."""


class PastPlan(NamedTuple):
    """A stored plan. Each array has an entry for each of its jobs, line after line."""

    keys: Rows
    """Among the case's own."""
    job: Rows
    """Today's row, or `GONE`."""
    family: Rows
    """Today's family, or `GONE`."""
    line: Rows
    """The number that its line had."""
    start: Floats
    """When it started in the plan, roughly if that is not the one that the search found."""
    due: Floats
    lines: Rows
    """Today's number for each of the case's lines, or `GONE`."""
    not_before: Mapping[int, float]
    """By today's row, on today's clock."""

    @classmethod
    def of(cls, shop: Shop, plan: Plan, start: Floats) -> Self:
        """A plan of some of today's own jobs, given each job's start."""
        jobs, lines = flattened(plan)
        own = shop.family[jobs], lines, start[jobs], shop.due[jobs], np.arange(len(shop.lines))
        return cls(jobs, jobs, *own, not_before(plan))


def described(shop: Shop, label: str, day: float | None) -> Description:
    arrays = shop_arrays(shop)
    families = shop.families or ()
    features = {name: arrays[name] for name in ("lines", "families") if name in arrays}
    if shop.clock.origin:
        features["epoch"] = np.array([shop.clock.minutes(EPOCH)])
    return Description(
        "schedule",
        _keys(shop),
        arrays,
        features | {"due": shop.due[shop.jobs.by_name]},
        label,
        recall=RECALLED,
        recall_given=RECALLED,
        least_overlap=LEAST_OVERLAP,
        accepts=_is_sound,
        matcher=partial(_match, len(shop), len(families)) if families else None,
        day=day,
        continues=bool(shop.start or shop.runs),
    )


def _keys(shop: Shop) -> list[str]:
    families = [] if shop.families is None else shop.families.texts
    return [*shop.jobs.keys, *(FAMILY_KEY + name for name in families)]


def narrowed(experience: Experience, shop: Shop, part: Shop) -> Experience:
    """What was recalled for a shop, for a shop of only some of its jobs."""
    places = {key: place for place, key in enumerate(_keys(part))}
    moved = np.array([*(places.get(key, GONE) for key in _keys(shop)), GONE], np.int32)
    return replace(experience, key_places=moved[experience.key_places], same=None, matches={})


def split_keys(description: Description) -> tuple[list[str], list[str]]:
    """The names of the jobs, and of the families."""
    count, keys = len(description.arrays["setups"]), list(description.keys)
    return keys[:count], [key.removeprefix(FAMILY_KEY) for key in keys[count:]]


def encoded(shop: Shop, plan: Plan) -> Array:
    parts = (np.append(shop.jobs.key_of_row[rows], [END_OF_LINE]) for rows in plan)
    times = not_before(plan)
    kept_back = shop.jobs.key_of_row[[*times]], np.array([*times.values()], "<f8").view("<i4")
    return np.concatenate([*parts, *kept_back], dtype=np.int32)


def _split(case: Case, solution: Array) -> tuple[Array, Array, Floats]:
    """A stored plan's lines, the keys that it keeps back, and until when."""
    size = len(case.features["due"]) + len(case.features["lines"])
    lines, keys, bits = np.split(solution, [size, size + (len(solution) - size) // 3])
    return lines, keys, np.frombuffer(bits.astype("<i4").tobytes(), "<f8")


def layout(description: Description, solution: Array) -> Layout:
    features, keys = description.features, description.keys
    routes = np.split(solution, np.flatnonzero(solution == END_OF_LINE) + 1)
    lines = features["lines"].tolist()
    lanes = {
        line: [keys[key] for key in own[:-1].tolist()]
        for line, own in zip(lines, routes, strict=False)
    }
    count = len(features["due"])
    families = {
        job: keys[count + family].removeprefix(FAMILY_KEY)
        for job, family in zip(keys, features.get("families", ()), strict=False)
    }
    return Layout(lanes, families=families, is_named=lines[0] != unnamed_line(0))


def flattened(plan: Plan) -> tuple[Rows, Rows]:
    """The jobs line after line, and the line of each."""
    return np.concatenate(plan), np.repeat(np.arange(len(plan)), list(map(len, plan)))


def past_plan(shop: Shop, experience: Experience, case: Case, solution: Array) -> PastPlan:
    solution, *kept_back = _split(case, solution)
    places, is_job = experience.places(case), solution != END_OF_LINE
    keys, line = solution[is_job], np.cumsum(~is_job)[is_job]
    job = family = shop.jobs.row_of_key[np.where(places[keys] < len(shop), places[keys], GONE)]
    if shop.families is not None and "families" in case.features:
        family_keys = len(case.features["due"]) + case.features["families"][keys]
        family = np.maximum(places[family_keys] - len(shop), GONE)
        # An order number that comes again for another product is another job.
        job = np.where(shop.family[job] == family, job, GONE)
    elif shop.families is not None:
        family = np.where(job == GONE, GONE, shop.family[job])
    # Each line's times are put in its order, so that they serve an edited plan too.
    start = case.features.get("starts", case.features["due"])[keys]
    start = start[np.lexsort((start, line))]
    due, lines = case.features["due"][keys], _todays_lines(shop, case)
    plan = PastPlan(keys, job, family, line, start, due, lines, {})
    return plan._replace(not_before=todays_times(shop, case, plan, *kept_back))


def todays_times(
    shop: Shop, case: Case, plan: PastPlan, keys: Array, times: Floats
) -> dict[int, float]:
    """Times by a case's keys, by today's rows. They say nothing if only one day has dates."""
    if not len(keys) or ("epoch" in case.features) != bool(shop.clock.origin):
        return {}
    if shop.clock.origin:
        times = times + (shop.clock.minutes(EPOCH) - case.features["epoch"][0])
    rows = plan.job[np.argsort(plan.keys)][keys]
    is_known = (rows != GONE) & np.isfinite(times)
    return dict(zip(rows[is_known].tolist(), times[is_known].tolist(), strict=True))


def recalled_plan(shop: Shop, past: PastPlan) -> Plan:
    """A past plan, less the jobs and the lines that are gone. New jobs are missing."""
    jobs, lines = past.job, past.lines[past.line]
    plan = [jobs[(lines == line) & (jobs != GONE)] for line in range(len(shop.lines))]
    return timed(plan, past.not_before)


def fitting_cases(experience: Experience) -> list[int]:
    return [
        number for number, overlap in enumerate(experience.overlaps) if overlap >= LEAST_OVERLAP
    ]


def standing_plans(shop: Shop, experience: Experience) -> Iterator[Plan]:
    """Plans for these very jobs, which may be valid as they stand. No answer may be worse."""
    alike = experience.cases[:1] if experience.overlaps[:1] == [1] else []
    for case in [experience.same] if experience.same else alike:
        for solution in (case.habit, case.solution)[: 1 + (case.habit is not case.solution)]:
            yield recalled_plan(shop, past_plan(shop, experience, case, solution))


def _todays_lines(shop: Shop, case: Case) -> Rows:
    """Today's line for each of a case's lines, or `GONE`.

    They match by name. If no name is shared, and one day's lines have none, they match by number.
    A line that ran alone is none of several others, as nobody chose it for its jobs.
    """
    names = case.features["lines"].tolist()
    found = list(map(shop.lines.find, names))
    by_number = unnamed_line(0) in (names[0], shop.lines.names[0])
    if by_number and found.count(None) == len(found) and not len(names) == 1 < len(shop.lines):
        found = [line if line < len(shop.lines) else None for line in range(len(found))]
    return np.array([GONE if line is None else line for line in found])


def _match(jobs: int, families: int, case: Case, places: Array) -> Match:
    """The mean of two Jaccard indices, that of the jobs and that of the families."""
    count = len(case.features["due"])
    overlap = 0.0
    for own, today in ((places[:count], jobs), (places[count:], families)):
        shared = int(np.count_nonzero(own >= 0))
        overlap += shared / (len(own) + today - shared) / 2
    return Match(places, overlap, "by job and family")


def _is_sound(case: Case) -> bool:
    if not {"due", "lines"} <= case.features.keys():
        return False
    due, lines, families = (
        case.features["due"],
        case.features["lines"],
        case.features.get("families"),
    )
    if due.ndim != 1 or due.dtype != float or lines.ndim != 1 or lines.dtype.kind != "U":
        return False
    if (starts := case.features.get("starts", due)).shape != due.shape or starts.dtype != float:
        return False
    if families is not None and not (
        families.dtype == np.int32
        and families.shape == due.shape
        and 0 <= families.min() <= families.max() < len(case.key_ids) - len(due)
    ):
        return False
    if (epoch := case.features.get("epoch", np.zeros(1))).shape != (1,) or epoch.dtype != float:
        return False
    plans = case.solution, case.habit, *(use.solution for use in case.uses)
    return (
        len(due) <= len(case.key_ids)
        and all(len(use.times) in (0, len(due)) for use in case.uses)
        and all(_is_plan(case, plan) for plan in plans)
    )


def _is_plan(case: Case, solution: Array) -> bool:
    jobs, lines = len(case.features["due"]), len(case.features["lines"])
    if solution.dtype != np.int32 or solution.ndim != 1 or len(solution) < jobs + lines:
        return False
    if (len(solution) - jobs - lines) % 3:
        return False
    plan, keys, _ = _split(case, solution)
    whole = np.append(np.full(lines, END_OF_LINE), np.arange(jobs))
    is_whole = np.array_equal(np.sort(plan), whole) and plan[-1] == END_OF_LINE
    return is_whole and all(0 <= key < jobs for key in keys.tolist())
