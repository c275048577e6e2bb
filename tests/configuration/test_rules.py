import os
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import wellworn as ww
from benchmarks.catalogues import CATALOGUE, demands
from wellworn.configuration.rules import signature


def at_most(most):
    return lambda parts: sum(parts.values()) <= np.sum(most)


def without(parts, banned):
    return not any(parts[name] for name in banned)


@dataclass(slots=True)
class Cap:
    most: int

    def __call__(self, parts):
        return max(parts.values()) <= self.most

    def allows(self, parts):
        return self(parts)


def rules():
    return [
        lambda parts: parts[0] < 2,
        lambda parts: parts[0] < 3,
        lambda parts: parts[0] > 3,
        lambda parts: all(name in {"a", "b", "c"} for name in parts),
        *map(at_most, (5, 6, [5], [6], np.array([5]), np.array([6]))),
        *(partial(without, banned=banned) for banned in ({"a", "b"}, {"a", "c"})),
        *(Cap(1), Cap(2), Cap(1).allows, Cap(2).allows),
        None,
    ]


def test_rules_differ_by_their_code_and_their_data():
    signatures = list(map(signature, rules()))
    assert len(set(signatures)) == len(signatures)
    assert signatures == list(map(signature, rules()))


def test_another_process_knows_the_same_rules():
    script = "from test_rules import *; print(*map(signature, rules()))"
    paths = Path(__file__).parent, Path(__file__).parents[2], Path(ww.__file__).parents[1]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths))}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == list(map(signature, rules()))


def test_a_function_that_counts_its_calls_stays_the_same():
    calls = []

    def rule(parts):
        calls.append(parts)
        return True

    before = signature(rule)
    rule({})
    assert signature(rule) == before


def test_what_was_calibrated_under_one_rule_is_not_claimed_of_another():
    *history, new = demands(41, 0)
    memory = ww.Memory()
    for demand in history:
        memory.solve(ww.Configuration(CATALOGUE, demand=demand, feasible=at_most(50)))
    same, other = (ww.Configuration(CATALOGUE, demand=new, feasible=at_most(n)) for n in (50, 6))
    assert memory.predict(same, confidence=0.8).confidence == 0.8
    assert memory.predict(other, confidence=0.8).confidence == 0


def test_a_list_of_prices_is_no_cost_function():
    with pytest.raises(ww.InputError, match="cost must be a function"):
        ww.Configuration(CATALOGUE, demand=1, cost=[1, 2, 3, 4, 5])
