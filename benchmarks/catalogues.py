"""Seeded configuration problems of the paper's size, and their answers by enumeration."""

import re
from functools import cache
from itertools import product

import numpy as np

import wellworn as ww
from wellworn.configuration import Catalogue
from wellworn.papers.reproduce import profiles

OFFERS, PRICES = np.array(profiles.OFFERS), np.array(profiles.PRICES)
CATALOGUE = Catalogue(OFFERS, PRICES)


def demands(count, seed, lowest=0, highest=6):
    """Drawn uniformly, and never the same twice."""
    side = highest - lowest + 1
    drawn = np.random.default_rng(seed).choice(side**5, count, replace=False)
    return lowest + np.column_stack(np.unravel_index(drawn, [side] * 5))


def order(demand):
    return ww.Configuration(CATALOGUE, demand=demand)


def trained(demands, path=None):
    memory = ww.Memory(path)
    for demand in demands:
        memory.solve(order(demand))
    return memory


@cache
def grid(side=12):
    return np.array(list(product(range(side), repeat=5)))


def states_visited(result):
    return int(re.search(r"Visited ([\d,]+)", result.explain())[1].replace(",", ""))
