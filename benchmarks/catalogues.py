"""Seeded configuration problems of the paper's size, and their answers by enumeration."""

import re
from functools import cache
from itertools import product

import numpy as np

import wellworn as ww
from wellworn.configuration import Catalogue

# The prices and the range of demands are the paper's. It shows its offers only in a figure.
OFFERS = np.array(
    [[1, 0, 2, 0, 3], [0, 1, -1, 0, 2], [2, -1, 0, 0, 1], [-1, 0, 1, 1, 0], [0, 0, 1, -1, 3]]
)
PRICES = np.array([2, 1, 3, 1, 6])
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
