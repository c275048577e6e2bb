"""The same variable is recognised, whatever becomes of its name."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import wellworn as ww

pytestmark = pytest.mark.usefixtures("never_stands_aside")

HOURS = 6
SIZES = {"coal": 50, "gas_1": 30, "gas_2": 30, "oil": 20, "peat": 45, "wood": 35, "waste": 12}


def commitment(first_hour, name, without=(), by_hour=False):
    """The model, and what each of its variables stands for: its role, unit and place in time."""
    units = [unit for unit in SIZES if unit not in without]
    roles = [(r, unit, t) for r in ("on", "start") for unit in units for t in range(HOURS)]
    if by_hour:
        roles.sort(key=lambda role: role[::2])
    column = dict(zip(roles, np.eye(len(roles)), strict=True))
    rows = [sum(SIZES[unit] * column["on", unit, t] for unit in units) for t in range(HOURS)]
    rows += [
        column["start", unit, t] - column["on", unit, t] + column["on", unit, t - 1]
        for unit in units
        for t in range(1, HOURS)
    ]
    load = 90 + 60 * np.sin(np.arange(first_hour, first_hour + HOURS) / 2)
    names = name and [name(j, r, unit, first_hour + t) for j, (r, unit, t) in enumerate(roles)]
    costs = [SIZES[unit] ** 0.8 * (1 if role == "on" else 0.3) for role, unit, _ in roles]
    lower = np.r_[load, np.zeros(len(rows) - HOURS)]
    model = ww.Milp(costs, rows, lower, upper=1, integer=True, names=names)
    meanings = dict(zip(model.texts, roles, strict=True))
    return model, [meanings[key.partition("@")[0]] for key in model.keys]


def dated(style):
    start = datetime(2030, 1, 31)
    return lambda _, role, unit, hour: f"{role}[{start + timedelta(hours=hour):{style}},{unit}]"


def counted(_, role, unit, hour):
    return f"{role}_{unit}_{hour}"


def serial(column, *_):
    return f"x{column}"


def pairs(earlier, later):
    """What the matched variables stand for on both days, and the result of the later day."""
    seen = []

    class Watched:
        def __getattr__(self, name):
            return getattr(later[0], name)

        def search(self, experience, options):
            seen.extend(experience.matches[experience.cases[0].id].places)
            return later[0].search(experience, options)

    memory = ww.Memory()
    memory.solve(earlier[0])
    result = memory.solve(Watched())
    assert len(memory.series()) == 1
    return [(old, later[1][j]) for old, j in zip(earlier[1], seen, strict=True) if j >= 0], result


@pytest.mark.parametrize(
    "name", [counted, *map(dated, ["%Y%m%dT%H", "%Y-%m-%d %H:%M", "%a %d %B %Y %H"])]
)
def test_another_day_is_matched_hour_by_hour(name):
    found, result = pairs(commitment(7, name), commitment(97, name))
    assert len(found) == 2 * len(SIZES) * HOURS
    assert all(old == new for old, new in found)
    assert "by the names' pattern" in result.explain()


@pytest.mark.parametrize("name", [counted, dated("%Y%m%dT%H")])
def test_a_rolling_horizon_is_matched_by_the_clock(name):
    found, result = pairs(commitment(20, name), commitment(24, name))
    assert all(new == (role, unit, (t - 4) % HOURS) for (role, unit, t), new in found)
    assert "where the horizons overlap" in result.explain()


@pytest.mark.parametrize("by_hour", [False, True])
@pytest.mark.parametrize("name", [serial, None])
@pytest.mark.parametrize(
    ("before", "after"), [((), ["coal"]), ((), ["gas_2"]), (["oil"], ()), (["coal"], ["wood"])]
)
def test_positions_are_followed_when_units_come_and_go(before, after, name, by_hour):
    found, result = pairs(commitment(0, name, before, by_hour), commitment(9, name, after, by_hour))
    staying = SIZES.keys() - {*before, *after}
    right = [old for old, new in found if old == new]
    assert len(right) == 2 * len(staying) * HOURS
    assert len(found) <= len(right) + 2 * HOURS * bool(before and after)
    assert "as their positions have moved" in result.explain()


def test_telling_names_are_trusted_when_a_unit_drops_out():
    def name(_, role, unit, hour):
        return f"{role}_{unit}_{hour % 24}"

    found, result = pairs(commitment(0, name), commitment(24, name, ["gas_1"]))
    assert all(old == new for old, new in found)
    assert "matched by name:" in result.explain()


def test_dated_series_in_one_memory_stay_apart(tmp_path):
    def other(*place):
        return "north " + dated("%Y%m%d%H")(*place)

    for day in range(3):
        with ww.Memory(tmp_path / "both.db") as memory:
            for name in (dated("%Y%m%d%H"), other):
                assert len(memory.solve(commitment(24 * day, name)[0]).helped) == day
            assert len(memory.series()) == 2
