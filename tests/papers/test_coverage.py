import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

import wellworn as ww
from wellworn.inference.coverage import overlap_curve


def chance_of_a_miss(sites, stops, overlap):
    ways = sum(math.comb(stops, k) * math.comb(sites - stops, stops - k) for k in range(overlap))
    return Fraction(ways, math.comb(sites, stops))


def test_the_figure_of_the_paper():
    assert ww.cases_needed(sites=500, stops=100, overlap=30, risk=0.05) == 598


@given(st.data(), st.integers(1, 12), st.sampled_from(["0.5", "0.25", "0.1", "0.05", "0.001"]))
def test_it_is_the_fewest_cases_that_keep_to_the_risk(data, sites, risk):
    stops = data.draw(st.integers(1, sites))
    overlap = data.draw(st.integers(0, stops))
    cases = ww.cases_needed(sites=sites, stops=stops, overlap=overlap, risk=float(risk))
    miss = chance_of_a_miss(sites, stops, overlap)
    assert miss**cases <= Fraction(risk) < miss ** (cases - 1)


@pytest.mark.parametrize(
    ("sites", "stops", "overlap"),
    [(500, 40, 12), (500, 100, 50), (5000, 1200, 400), (5000, 1200, 288), (10**6, 100, 9)],
)
def test_every_digit_is_right_in_the_far_tail(sites, stops, overlap):
    miss = chance_of_a_miss(sites, stops, overlap)
    with localcontext(prec=200):
        exact = Decimal("0.05").ln() / (Decimal(miss.numerator) / miss.denominator).ln()
    cases = ww.cases_needed(sites=sites, stops=stops, overlap=overlap)
    assert abs(cases - math.ceil(exact)) <= cases // 10**24


def test_counts_beyond_the_floats():
    cases = ww.cases_needed(sites=10**6, stops=1000, overlap=1000)
    assert cases / math.comb(10**6, 1000) == pytest.approx(-math.log(0.05), rel=1e-14)


@pytest.mark.parametrize("overlap", [10, 249_900, 250_000, 250_001, 251_000])
def test_a_million_sites(overlap):
    miss = hypergeom.cdf(overlap - 1, 10**6, 500_000, 500_000)
    expected = math.ceil(math.log(0.05) / math.log(miss)) if miss else 1
    cases = ww.cases_needed(sites=10**6, stops=500_000, overlap=overlap)
    assert cases == pytest.approx(expected, rel=1e-4)


def test_a_simulation_agrees():
    rng = np.random.default_rng(0)
    cases = ww.cases_needed(sites=50, stops=10, overlap=5, risk=0.2)
    target = np.arange(50) < 10
    shuffled = rng.permuted(np.broadcast_to(target, (2000, cases, 50)), axis=2)
    best = shuffled[..., :10].sum(axis=2).max(axis=1)
    assert (best < 5).mean() == pytest.approx(0.2, abs=0.025)


@pytest.mark.parametrize(
    "wrong",
    [
        {"sites": 0},
        {"sites": 10**9},
        {"sites": "500"},
        {"stops": 501},
        {"overlap": 101},
        {"overlap": 0.3},
        {"overlap": -1},
        {"risk": 0},
        {"risk": 1},
        {"risk": math.nan},
        {"risk": None},
    ],
)
def test_an_impossible_argument_is_named(wrong):
    with pytest.raises(ww.InputError, match=f"^{next(iter(wrong))} must"):
        ww.cases_needed(**{"sites": 500, "stops": 100, "overlap": 30, **wrong})


def test_the_curve_of_a_weekly_rota_jumps_at_seven_days():
    history = [np.array([0, 1 + day % 7, 8 + day % 7, 15 + day]) for day in range(28)]
    curve = overlap_curve(history)
    assert curve.targets == 7
    assert curve.cases.tolist() == list(range(1, 22))
    assert curve.mean.tolist() == curve.assured.tolist() == [0.25] * 6 + [0.75] * 15


def test_the_curve_of_uniform_tours_follows_the_formula():
    rng = np.random.default_rng(0)
    curve = overlap_curve([rng.choice(500, 100, replace=False) for _ in range(700)], risk=0.5)
    for overlap in (24, 27, 30):
        cases = ww.cases_needed(sites=500, stops=100, overlap=overlap, risk=0.5)
        assert curve.assured[cases - 1] * 100 == pytest.approx(overlap, abs=1.01)


def test_one_tour_makes_no_curve():
    with pytest.raises(ww.InputError, match="2 tours or more"):
        overlap_curve([np.arange(3)])


def test_a_whole_number_may_be_written_as_a_float():
    assert ww.cases_needed(sites=5e2, stops=100.0, overlap=30) == 598
