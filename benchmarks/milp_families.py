"""Four seeded series of integer programs. `base` picks the series, and `day` a member of it."""

import numpy as np
from scipy import sparse

from wellworn import Milp


def _generators(base: int, day: int) -> tuple[np.random.Generator, np.random.Generator]:
    """One for what stays the same through a series, and one for the day's numbers."""
    return np.random.default_rng([base, 0]), np.random.default_rng([base, 1, day])


def facility(base: int, day: int, sites: int = 30, customers: int = 50) -> Milp:
    """Open sites and share customers among them (Cornuéjols et al. 1991). Demand moves by 20%."""
    fixed, daily = _generators(base, day)
    offsets = fixed.random((sites, 1, 2)) - fixed.random((1, customers, 2))
    usual = fixed.uniform(5, 35, customers)
    capacity = fixed.uniform(10, 160, sites)
    opening = fixed.uniform(100, 110, sites) * np.sqrt(capacity) + fixed.uniform(0, 90, sites)
    capacity = np.round(capacity * 3 * usual.sum() / capacity.sum())
    demand = usual * daily.uniform(0.8, 1.2, customers)

    each_site, shares = sparse.eye_array(sites), sites * customers
    served = [None, sparse.kron(np.ones((1, sites)), sparse.eye_array(customers))]
    within_capacity = [sparse.diags_array(-capacity), sparse.kron(each_site, [demand])]
    only_if_open = [sparse.kron(each_site, -np.ones((customers, 1))), sparse.eye_array(shares)]
    enough_in_all = [sparse.csr_array([capacity]), None]
    return Milp(
        np.r_[opening, (10 * np.linalg.norm(offsets, axis=2) * demand).ravel()],
        sparse.block_array([served, within_capacity, only_if_open, enough_in_all]),
        np.r_[np.ones(customers), np.full(sites + shares, -np.inf), demand.sum()],
        np.r_[np.ones(customers), np.zeros(sites + shares), np.inf],
        upper=1,
        integer=np.arange(sites + shares) < sites,
    )


def lot_sizing(base: int, day: int, items: int = 8, periods: int = 12) -> Milp:
    """Set up, make and stock items on one machine (Trigeiro et al. 1989). Demand moves by 15%."""
    fixed, daily = _generators(base, day)
    usual = fixed.uniform(30, 170, (items, periods))
    setup_cost, holding = fixed.uniform(200, 1000, items), fixed.uniform(1, 3, items)
    setup_time = fixed.uniform(10, 50, items)
    hours = np.full(periods, (usual.sum() / periods + setup_time.sum() / 2) / 0.8)
    hours[0] = max(hours[0], 1.15 * usual[:, 0].sum() + setup_time.sum())
    demand = usual * daily.uniform(0.85, 1.15, usual.shape)
    still_to_come = demand[:, ::-1].cumsum(axis=1)[:, ::-1]
    largest_lot = np.minimum(still_to_come, hours - setup_time[:, None]).ravel()

    lots, each_period = items * periods, sparse.eye_array(periods)
    carried = sparse.kron(sparse.eye_array(items), sparse.eye_array(periods, k=-1) - each_period)
    balance = [None, sparse.eye_array(lots), carried]
    only_if_set_up = [sparse.diags_array(-largest_lot), sparse.eye_array(lots), None]
    busy = [sparse.kron([time], each_period) for time in (setup_time, np.ones(items))]
    is_setup = np.arange(3 * lots) < lots
    return Milp(
        np.r_[setup_cost.repeat(periods), np.zeros(lots), holding.repeat(periods)],
        sparse.block_array([balance, only_if_set_up, [*busy, None]]),
        np.r_[demand.ravel(), np.full(lots + periods, -np.inf)],
        np.r_[demand.ravel(), np.zeros(lots), hours],
        upper=np.where(is_setup, 1, np.inf),
        integer=is_setup,
    )


def knapsack(base: int, day: int, items: int = 60, limits: int = 5) -> Milp:
    """Pack items within several limits (Chu and Beasley 1998). Profits move by 10%."""
    fixed, daily = _generators(base, day)
    weights = fixed.integers(1, 1001, (limits, items))
    usual = weights.mean(axis=0) + 500 * fixed.random(items)
    profits = np.round(usual * daily.uniform(0.9, 1.1, items))
    room = weights.sum(axis=1) // 4
    return Milp(profits, weights, None, room, upper=1, integer=True, maximize=True)


def configuration(base: int, day: int, resources: int = 25, components: int = 50) -> Milp:
    """Buy components that offer some resources and need others. Demand moves by 20%."""
    fixed, daily = _generators(base, day)
    offers = np.zeros((resources, components))
    for component, column in enumerate(offers.T):
        main = component % resources
        others = fixed.permutation(np.delete(np.arange(resources), main))
        offered = [main, *others[: fixed.integers(1, 3)]]
        needed = others[-fixed.integers(1, 3) :]
        column[offered] = fixed.integers(1, 10, len(offered))
        column[needed] = -fixed.integers(1, 3, len(needed))
    prices = fixed.integers(10, 101, components)
    demand = np.round(fixed.uniform(10, 50, resources) * daily.uniform(0.8, 1.2, resources))
    return Milp(prices, offers, demand, None, integer=True)


FAMILIES = {make.__name__: make for make in (facility, lot_sizing, knapsack, configuration)}
