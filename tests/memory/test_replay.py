import numpy as np
import pytest

import wellworn as ww
from wellworn.replaying import Replay, Step
from wellworn.replaying.comparison import agreement


def steps(speedups, cases=3):
    return [Step("", cases, 1, 1, ratio, True, 1, 0, None, None, None) for ratio in speedups]


@pytest.mark.parametrize(
    ("later", "cases", "words"),
    [
        ([3] * 8, 3, "Memory helps"),
        ([1.1] * 8, 3, "Memory does not help on"),
        ([3] * 8, 0, "Memory does not help on"),
        ([3] * 5 + [0.5] * 3, 3, "could be chance"),
        ([3] * 2, 3, "Too few"),
    ],
)
def test_the_verdict_is_plain(later, cases, words):
    assert words in repr(Replay(steps([1] * len(later) + later, cases)))


def test_agreement_counts_only_what_is_shared():
    assert agreement(list("abcd"), list("axbcd")) == 1
    assert agreement(list("abcd"), list("abdc")) == 1 / 3
    assert agreement([list("ab"), list("cd")], [list("cd"), list("ba")]) == 1 / 2
    assert agreement({"a": 1, "b": 2, "c": 0}, {"a": 1, "b": 3}) == 1 / 2


def test_a_replay_checks_each_claim_against_the_optimum():
    rng = np.random.default_rng(0)
    offers, prices = rng.integers(0, 5, (3, 4)), [3, 4, 5, 6]
    orders = [ww.Configuration(offers, prices, rng.uniform(10, 40, 3)) for _ in range(50)]
    report = ww.replay(iter(orders), confidence=0.8)
    claims = [(s, o) for s, o in zip(report.steps, orders, strict=True) if s.covered is not None]
    assert len(claims) > 10
    assert all(step.covered == (step.cost == ww.solve(order).cost) for step, order in claims)
    assert f"of {len(claims)} claims at 80%" in report.verdict()
    assert len(report.table()["speedup"]) == 50


def test_unrelated_problems_show_no_gain():
    rng = np.random.default_rng(0)
    tours = [ww.Tour(xy=rng.random((7, 2)), names=range(7 * i, 7 * i + 7)) for i in range(12)]
    assert "Memory does not help on" in ww.replay(tours).verdict()
    with pytest.raises(ww.InputError):
        ww.replay([])
