"""One solve of an integer program."""

import math
from dataclasses import replace

import numpy as np

from wellworn.milp.model import Milp
from wellworn.milp.solver import Solver
from wellworn.options import Options
from wellworn.problem import Experience, Outcome


def plan(milp: Milp, experience: Experience, options: Options) -> Outcome:
    with Solver(milp.program, options, milp.sign) as solver:
        run = solver.search({}, None)
    if run.status == "unbounded":
        with Solver(replace(milp.program, c=np.zeros_like(milp.program.c)), options) as solver:
            status = solver.search({}, None).status
        return Outcome(None, "unbounded" if status == "optimal" else status)
    bound = milp.sign * run.bound if math.isfinite(run.bound) else None
    if run.x is None:
        return Outcome(None, run.status, bound, interrupted=solver.interrupted)
    status = "optimal" if run.status == "optimal" else "feasible"
    return Outcome(milp.solution(run.x), status, bound, interrupted=solver.interrupted)
