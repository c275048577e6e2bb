"""Rolling a schedule forward: finished jobs leave it, and their lines keep the state."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import takewhile

from wellworn.core.named import Name
from wellworn.scheduling.check import check
from wellworn.scheduling.model.shop import Run, Shop
from wellworn.scheduling.revising import without_jobs


def without_finished(shop: Shop, setups: Mapping[Name, str]) -> Shop:
    """`setups` has the finished jobs, each with its name among the changeovers.

    One stays while another job waits for it, or has begun before it on its line.
    """
    if not setups:
        return shop
    shop = _ended(shop, setups)
    names = shop.jobs.names
    awaited = {names[a] for a, b in shop.precedences.tolist() if names[b] not in setups}
    if not (runs := _leading_runs(shop, setups.keys() - awaited)):
        return shop
    past, lines = replace(shop, runs=runs), shop.lines
    first, cleaning, last_made = lines.first.copy(), lines.cleaning, {**lines.last_made}
    for run in runs:
        first[lines.row(run.line)] = shop.changeovers[
            shop.setup[shop.jobs.row(run.job)], shop.setup
        ]
        last_made[run.line] = setups[run.job]
    if cleaning is not None:
        cleaning = cleaning.copy()
        cleaning[:, 2] = check(past, past.begun).since_cleaning
    lines = replace(lines, first=first, cleaning=cleaning, last_made=last_made)
    return without_jobs(replace(shop, lines=lines), shop.jobs.rows([run.job for run in runs]))


def _ended(shop: Shop, jobs: Collection[Name]) -> Shop:
    """The shop in which these jobs have ended by now, or are gone if they could not begin."""
    runs = [
        replace(run, state="done", remaining=None, at=shop.now)
        if run.job in jobs and run.state in ("", "running")
        else run
        for run in shop.runs
    ]
    rows = shop.jobs.rows(jobs)
    return without_jobs(replace(shop, runs=runs), rows[~shop.is_done[rows]])


def _leading_runs(shop: Shop, jobs: Collection[Name]) -> list[Run]:
    """The runs of these jobs that begin each line's day. An interrupted job needs all of its."""
    by_line = ([run for run in shop.runs if run.line == line] for line in shop.lines.names)
    runs = [run for own in by_line for run in takewhile(lambda run: run.job in jobs, own)]
    leading = {*map(id, runs)}
    staying = {run.job for run in shop.runs if id(run) not in leading}
    is_whole = staying.isdisjoint(run.job for run in runs)
    return runs if is_whole else _leading_runs(shop, {*jobs} - staying)
