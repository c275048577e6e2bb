"""A pace against driving minute by minute."""

import numpy as np
import pytest

from wellworn.core.times.pace import STEADY, Pace


@pytest.mark.parametrize("seed", range(20))
def test_a_leg_takes_as_long_as_driving_it_minute_by_minute(seed):
    rng = np.random.default_rng(seed)
    bounds = np.sort(rng.choice(1440, 6, replace=False)) + rng.integers(1440)
    spans = [(a, b, rng.uniform(0.3, 4)) for a, b in bounds.reshape(3, 2).tolist()]
    pace, factors = Pace.daily(spans), np.ones(1440)
    for start, end, factor in spans:
        factors[np.arange(start, end) % 1440] = factor
    for start, length in zip(rng.integers(0, 20_000, 30), rng.geometric(0.002, 30), strict=True):
        plain = (1 / factors[np.arange(start, start + length) % 1440]).sum()
        assert pace.at(start) == factors[start % 1440]
        assert pace.covered(start, start + length) == pytest.approx(plain)
        assert pace.arrival(start, plain) == pytest.approx(start + length)
        assert pace.departure(start + length, plain) == pytest.approx(start)


def test_slowdowns_multiply_and_equal_ones_are_one_key():
    morning, day = Pace.daily([(420, 540, 2)]), Pace.daily([(480, 1080, 1.5)])
    assert morning.combined(day) == Pace((420, 480, 540, 1080), (1, 2, 3, 1.5, 1))
    assert len({STEADY.scaled(2), Pace.daily([(0, 600, 2), (600, 1440, 2)])}) == 1
