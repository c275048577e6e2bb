"""What the recalled cases give a fleet's search."""

import numpy as np

from wellworn.core.problem import Experience
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.reuse.cases import LEAST_OVERLAP, recalled_plan

FEWEST_TO_JUDGE, LONGEST_LEGS = 20, 0.7


def fitting_plans(instance: Instance, experience: Experience) -> dict[int, Plan]:
    """The solutions of the cases that have something to say about today, by their place.

    A plan of other places that have the same names has legs as long as those of a shuffled one.
    """
    plans, sites = {}, instance.sites
    for index, (case, overlap) in enumerate(
        zip(experience.cases, experience.overlaps, strict=True)
    ):
        if overlap < LEAST_OVERLAP:
            break
        plan = recalled_plan(instance, experience, case, case.solution)
        rows = np.concatenate([IDLE, *plan])
        if len(rows) > FEWEST_TO_JUDGE and case is not experience.same:
            half = len(rows) // 2
            own, random = sites.legs(rows[:-1], rows[1:]), sites.legs(rows[:half], rows[-half:])
            if np.median(own) > LONGEST_LEGS * np.median(random):
                continue
        plans[index] = plan
    return plans
