"""The fullest plan that keeps every rule, for a day on which no plan of all jobs was found."""

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.kernels.rng import Rng
from wellworn.scheduling.engine.kernels.filling import Filling
from wellworn.scheduling.engine.search import COSTS, Search
from wellworn.scheduling.model.shop import Plan


def fullest_plan(search: Search, budget: Budget) -> Plan:
    """Start from the search's best plan, less the jobs that break a rule in it, and anneal."""
    encoding, tuning, jobs = search.encoding, search.tuning, len(search.encoding.jobs)
    changeovers = encoding.changeovers[encoding.changeovers < encoding.forbidden_time]
    longest = encoding.lengths_by_line.max()
    # At this price, no job's time outweighs making it.
    time_price = 0.5 / (longest + changeovers.max(initial=0) or 1)
    criteria = COSTS.index(encoding.shop.objective), COSTS.index(encoding.shop.tie_breaker)
    filling = Filling(search.data, criteria, time_price, Rng(int(search.random.integers(2**62))))
    search.start_from(search.best())
    order, lines = search.current()
    filling.start_from(order.astype(np.int32), lines)

    mean_job = time_price * encoding.sizes.job
    hottest = tuning.tiny_filling_heat if jobs <= tuning.tiny else tuning.filling_hottest * mean_job
    fall = tuning.filling_coldest / tuning.filling_hottest
    with budget.interruptible():
        while filling.best_count < jobs and (spent := budget.spent(search.work + filling.work)) < 1:
            filling.run(search.slice_work, hottest * fall**spent)
    made, lines = filling.best()
    counts = np.bincount(lines[made], minlength=len(encoding.lines)).astype(np.int32)
    return encoding.decode(made[np.argsort(lines[made], kind="stable")], counts)
