"""A schedule as a PyJobShop model, solved by CP-SAT on one core.

PyJobShop lets a changeover run outside working hours, so its problem is a little easier than ours.
"""

import os
from itertools import pairwise, permutations

import numpy as np
from pyjobshop import Model

import wellworn as ww

WORKERS = 8
"""They share the one core. With a single worker CP-SAT has no large neighbourhood search."""


def model_of(schedule: ww.Schedule) -> Model:
    """For whole-number times and the objective of tardiness."""
    shop, model, tasks = schedule.shop, Model(), []
    for weight, release, due in zip(shop.weight, shop.release, shop.due, strict=True):
        tasks.append(model.add_task(model.add_job(int(weight), int(release), due_date=int(due))))
    for before, after in shop.precedences.tolist():
        model.add_end_before_start(tasks[before], tasks[after])
    for line, spells in enumerate(shop.lines.spells):
        pauses = [(int(a[1]), int(b[0])) for a, b in pairwise([(0, 0), *spells]) if a[1] < b[0]]
        # A task of no length at the line's opening stands for its state.
        machine, opens = model.add_machine(pauses), int(spells[0, 0])
        state = model.add_task(earliest_start=opens, latest_start=opens)
        model.add_mode(state, machine, 0)
        jobs = np.flatnonzero(shop.lines.can_make[line]).tolist()
        for job in jobs:
            model.add_mode(tasks[job], machine, round(shop.duration[job] / shop.lines.speed[line]))
            model.add_setup_time(machine, state, tasks[job], int(shop.lines.first[line, job]))
        for a, b in permutations(jobs, 2):
            time = int(shop.changeovers[shop.setup[a], shop.setup[b]])
            model.add_setup_time(machine, tasks[a], tasks[b], time)
    model.set_objective(weight_total_tardiness=1)
    return model


def job_shop_of(schedule: ww.Schedule) -> Model:
    """For a flexible job shop with whole-number times, and the objective of the makespan."""
    shop, model = schedule.shop, Model()
    machines = [model.add_machine() for _ in shop.lines.names]
    tasks = [model.add_task() for _ in range(len(shop))]
    for before, after in shop.precedences.tolist():
        model.add_end_before_start(tasks[before], tasks[after])
    for line, job in np.argwhere(shop.lines.can_make).tolist():
        model.add_mode(tasks[job], machines[line], round(shop.lengths[line, job]))
    model.set_objective(weight_makespan=1)
    return model


def run_pyjobshop(schedule: ww.Schedule, seconds: float, workers: int = WORKERS) -> float:
    """Its own cost, or infinity with no plan. Building its model is off the clock."""
    build = job_shop_of if schedule.shop.routings else model_of
    model, cores = build(schedule), os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        result = model.solve(time_limit=seconds, display=False, num_workers=workers)
    finally:
        os.sched_setaffinity(0, cores)
    return result.objective
