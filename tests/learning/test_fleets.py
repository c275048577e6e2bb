"""Fleets learn their times from visits. The truth is known, as the tests make it up."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pytest

import wellworn as ww
from wellworn.core.times.pace import STEADY, Pace

NAMES = ["depot", *(f"shop {n}" for n in range(1, 13))]
XY = np.vstack(([50, 50], np.random.default_rng(0).uniform(30, 70, (12, 2))))
DRIVERS = "Ann", "Bo"


def label(day):
    return str(date(2025, 3, 1) + timedelta(day))


def fleet(day=99, **more):
    vans = [ww.Vehicle(name=name, hours=(360, 1200)) for name in DRIVERS]
    usual = {"xy": XY, "names": NAMES, "service": [0] + [5] * 12, "speed": 60, "vehicles": vans}
    return ww.Fleet(**usual | {"label": label(day)} | more)


def driven(day, stay=lambda *_: 5, pace=lambda _: STEADY, noise=0.0, start=480, demand=None):
    """Each driver's random half of the shops."""
    rng, visits = np.random.default_rng(day), []
    for driver, rows in zip(DRIVERS, rng.permutation(np.arange(1, 13)).reshape(2, 6), strict=True):
        time, here = float(start), 0
        visits.append(ww.Visit(driver, "depot", left=time))
        for row in rows:
            way = np.hypot(*(XY[row] - XY[here])) * rng.lognormal(0, noise)
            arrived = pace(driver).arrival(time, way)
            time, here = arrived + stay(driver, row) * rng.lognormal(0, noise), row
            visits.append(ww.Visit(driver, NAMES[row], arrived=arrived, left=time))
    return visits


def taught(days, change=lambda visits: visits, **truth):
    memory = ww.Memory()
    memory.remember_times(fleet(day, visits=change(driven(day, **truth))) for day in range(days))
    return memory


def stays(memory, problem=None):
    return memory.with_times(problem or fleet()).instance.stops.service[1:]


def slow_inn(_, row):
    return 45 if row == 3 else 5


INN = [5, 5, 45, *[5] * 9]


def test_three_days_teach_one_slow_stop_and_nothing_else():
    memory = taught(3, stay=slow_inn)
    assert stays(memory) == pytest.approx(INN, rel=0.02)
    result = memory.solve(fleet())
    [difference] = result.learned_times
    assert (difference.name, difference.given, difference.stamps) == ("shop 3", 5, 3)
    table = result.table()
    assert (
        table["learned times"][table["name"].index("shop 3")] == "service 45 min, not 5 (3 visits)"
    )
    assert "the service at shop 3: 45 min, not 5" in result.explain()
    assert "learned times" not in memory.solve(fleet(learn_times=False)).table()


def test_an_estimate_moves_away_from_the_users_figure_as_evidence_grows():
    one, two = (stays(taught(days, stay=slow_inn))[2] for days in (1, 2))
    assert 8 < one < 30 < two < 45.01


def test_recent_days_count_more():
    memory = taught(30, stay=slow_inn, noise=0.05)
    memory.remember_times(fleet(day, visits=driven(day, noise=0.05)) for day in range(30, 46))
    assert stays(memory)[2] < 6


@pytest.mark.parametrize("dropped", ["arrived", "left"])
def test_one_stamp_for_each_stop_teaches_too(dropped):
    def single(visits):
        return [own if own.stop == "depot" else replace(own, **{dropped: None}) for own in visits]

    truth = {"stay": lambda _, row: 45 if row == 3 else 10, "pace": lambda _: STEADY.scaled(1.4)}
    day = taught(20, single, noise=0.05, **truth).with_times(fleet()).instance
    assert day.stops.service[3] == pytest.approx(45, rel=0.12)
    assert np.median(day.stops.service[1:]) == pytest.approx(10, rel=0.25)
    assert day.durations.sum() / fleet().sites.legs(*np.indices((13, 13))).sum() == pytest.approx(
        1.4, rel=0.1
    )


def test_drivers_and_hours_are_learned():
    rush = Pace.daily([(420, 540, 1.6)])
    memory = ww.Memory()
    for day in range(60):
        truth = {
            "stay": lambda driver, _: 10 if driver == "Ann" else 15,
            "pace": lambda driver: rush.scaled(1 if driver == "Ann" else 1.3),
        }
        visits = driven(day, noise=0.05, start=420 + 40 * (day % 5), **truth)
        memory.remember(fleet(day, visits=visits))
    day = memory.with_times(fleet()).instance
    ann, bo = day.vehicles
    assert bo.service_factor / ann.service_factor == pytest.approx(1.5, rel=0.1)
    assert bo.pace.at(630) / ann.pace.at(630) == pytest.approx(1.3, rel=0.1)
    assert ann.pace.at(470) / ann.pace.at(630) == pytest.approx(1.6, rel=0.1)


def test_the_size_of_an_order_counts_and_a_new_place_takes_after_the_others():
    memory = ww.Memory()
    for day in range(20):
        demand = np.append(0, np.random.default_rng(100 + day).integers(1, 30, 12))
        visits = driven(day, stay=lambda _, row, demand=demand: 4 + demand[row], noise=0.05)
        memory.remember(fleet(day, demand=demand, visits=visits))
    names = [*NAMES[:-1], "new shop"]
    learned = stays(memory, fleet(demand=[0, 3, 25, *[10] * 9, 20], names=names))
    assert learned[[0, 1, -1]] == pytest.approx([7, 29, 24], rel=0.2)


def test_false_stamps_are_set_aside_and_reported():
    def lying(visits):
        """Ann confirms her last four stops at once."""
        return [
            replace(own, arrived=visits[6].left, left=visits[6].left) if 3 <= n <= 6 else own
            for n, own in enumerate(visits)
        ]

    memory = taught(12, lying, stay=lambda *_: 10)
    assert stays(memory) == pytest.approx([10] * 12, rel=0.05)
    assert memory.times().set_aside == {"confirmed at once": 48}


def test_a_wait_and_a_lunch_are_no_service():
    lunch = [ww.Vehicle(name="Ann", hours=(480, 1000), breaks=[((720, 780), 30)])]
    rules = {"xy": XY[:3], "names": NAMES[:3], "service": 5, "speed": 60, "vehicles": lunch}
    rules["windows"] = [None, (600, 700), None]
    visits = [
        ww.Visit("Ann", "shop 1", arrived=540, left=605),
        ww.Visit("Ann", "shop 2", arrived=725, left=760),
    ]
    with ww.Memory() as memory:
        memory.remember_times(ww.Fleet(**rules, visits=visits, label=label(n)) for n in range(4))
        assert stays(memory, ww.Fleet(**rules)) == pytest.approx([5, 5])


def test_a_day_that_only_went_as_planned_teaches_nothing():
    day, memory = fleet(), ww.Memory()
    plan = ww.solve(day).routes
    memory.remember(later := day.revised(visits=day.as_planned(plan, 1200)), plan)
    assert len(later.visits) > 12
    assert memory.times() is None
    with pytest.raises(ww.InputError, match="that have times"):
        memory.remember(later)


@pytest.mark.parametrize("dated", [True, False])
def test_a_report_counts_once_however_often_it_is_handed_in(dated):
    memory, visits = ww.Memory(), driven(0)
    for part in visits[:3], visits, visits:
        memory.remember(fleet(0, visits=part, label=label(0) * dated))
    assert (memory.times().stamps, memory.times().days) == (14, 1)
    memory.remember(fleet(0, visits=driven(1), label=label(1) * dated))
    assert (memory.times().stamps, memory.times().days) == (28, 2)


def test_dates_in_the_visits_name_the_day_and_a_correction_replaces_it():
    def dated(stay):
        midnight, keys = datetime(2025, 3, 1), ("arrived", "left")
        return [
            replace(
                own,
                **{
                    k: t and midnight + timedelta(minutes=t)
                    for k in keys
                    for t in [getattr(own, k)]
                },
            )
            for own in driven(0, stay=stay)
        ]

    memory = ww.Memory()
    for stay in slow_inn, lambda *_: 5:
        memory.remember(fleet(visits=dated(stay), label=""))
    assert memory.times().stamps == 14
    assert stays(memory) == pytest.approx([5] * 12, rel=0.01)


def test_changing_the_users_figures_counts_nothing_twice():
    memory = taught(10, stay=slow_inn, pace=lambda _: STEADY.scaled(1.5))
    before = memory.with_times(fleet()).instance
    after = memory.with_times(fleet(speed=40, service=[0, *INN])).instance
    assert after.stops.service == pytest.approx(before.stops.service, rel=0.03)
    assert after.durations.sum() == pytest.approx(before.durations.sum(), rel=0.03)
    assert stays(memory, fleet(service=[0, 60, *[5] * 11]))[0] == 60


def test_a_forbidden_leg_stays_so_and_another_firm_keeps_its_times():
    memory, times = (
        taught(10, pace=lambda _: STEADY.scaled(1.5)),
        fleet().sites.legs(*np.indices((13, 13))),
    )
    times[0, 1:6] = np.inf
    day = memory.with_times(fleet(speed=None, durations=times)).instance
    assert (np.isinf(day.durations) == np.isinf(times)).all()
    assert memory.with_times(fleet(xy=XY + 5000)).learned_times is None


def test_orders_share_their_sites_time():
    memory = taught(3, stay=slow_inn)
    orders = [ww.Order(f"order {n}", site) for n, site in enumerate(["shop 3", "shop 3", "shop 1"])]
    table = memory.solve(fleet(orders=orders, speed=None)).table()
    rows = [n for n, name in enumerate(table["name"]) if name == "shop 3"]
    assert table["departure"][rows[-1]] - table["arrival"][rows[0]] == pytest.approx(45, rel=0.02)


def test_the_same_day_is_planned_anew_once_its_times_are_known():
    windows = [None, *[(480, 680)] * 12]
    memory = ww.Memory()
    first = memory.solve(fleet(windows=windows))
    memory.remember_times(fleet(day, visits=driven(day, stay=lambda *_: 15)) for day in range(3))
    second = memory.solve(fleet(windows=windows))
    assert memory.with_times(fleet(windows=windows)).violations(first.solution)
    assert second.cost > first.cost == memory.solve(fleet(windows=windows, learn_times=False)).cost


def minutes(text):
    return 60 * int(text[:-3]) + int(text[-2:])


def test_promises_hold_as_often_as_they_say():
    truth = {"stay": lambda _, row: 5 + row, "pace": lambda _: STEADY.scaled(1.3), "noise": 0.3}
    memory, kept = taught(60, **truth), []
    day = memory.with_times(
        fleet(vehicles=[ww.Vehicle(name=n, hours=(480, 1200)) for n in DRIVERS]), confidence=0.8
    )
    for number in range(100, 200):
        visits = [own for own in driven(number, **truth) if own.stop != "depot"]
        table = day.tabulate(
            {who: [own.stop for own in visits if own.vehicle == who] for who in DRIVERS}
        )
        promised = dict(zip(table["name"], table["arrival by"], strict=True))
        kept += [own.arrived <= minutes(promised[own.stop]) for own in visits]
    assert 0.78 < np.mean(kept) < 0.92


@pytest.mark.parametrize("width", [5, 40, 120])
@pytest.mark.parametrize("by_orders", [False, True])
def test_every_promise_lies_in_its_window(width, by_orders):
    memory = taught(20, stay=lambda *_: 10, noise=0.3)
    opens = 480 + 35 * np.random.default_rng(width).permutation(12)
    windows = dict(zip(NAMES[1:], zip(opens, opens + width, strict=True), strict=True))
    orders = [ww.Order(f"{n}", site) for n, site in enumerate(NAMES[1:] + NAMES[1:4])]
    result = memory.solve(
        fleet(
            windows=windows,
            orders=orders if by_orders else None,
            vehicles=ww.Vehicle(count=6, hours=(360, 1200)),
        ),
        confidence=0.9,
    )
    table = result.table()
    assert result.status == "feasible"
    columns = (table[title] for title in ("name", "arrival", "arrival by"))
    for name, arrival, promise in zip(*columns, strict=True):
        if name != "depot":
            assert max(minutes(arrival), windows[name][0]) <= minutes(promise) <= windows[name][1]
    for name, (opening, _) in windows.items():
        last = max(n for n, own in enumerate(table["name"]) if own == name)
        assert minutes(table["departure"][last]) >= opening + 8
    assert "late by" not in table


def test_a_stop_that_cannot_be_promised_says_so_unless_its_goods_are_on_board():
    memory = taught(20, noise=0.3)
    closes = 360 + int(memory.with_times(fleet()).instance.durations[0, 1]) + 2
    day = fleet(windows={"shop 1": (0, closes)})
    assert memory.solve(day).status == "feasible"
    assert "to be promised by" in memory.solve(day, confidence=0.9).unassigned["shop 1"]
    loaded = day.revised(visits=[ww.Visit("Ann", "depot", left=360, loaded=["shop 1"])])
    result = memory.solve(loaded, confidence=0.9)
    assert result.routes["Ann"] == ["shop 1"]
    assert "lies after the window at 1 stop: shop 1" in result.explain()


@pytest.mark.parametrize("days", [0, 2, 4])
def test_too_little_history_promises_nothing(days):
    result = taught(days).solve(fleet(), confidence=0.9)
    assert "arrival by" not in result.table()
    assert "No arrival is promised" in result.explain()


def test_stamps_outlive_the_process_and_an_export_and_are_forgotten(tmp_path):
    with ww.Memory(tmp_path / "a.db") as memory:
        for day in range(4):
            visits = driven(day, stay=slow_inn)
            plan = [[own.stop for own in visits[first : first + 6]] for first in (1, 8)]
            memory.remember(fleet(day, visits=visits), plan)
        memory.export(tmp_path / "all.jsonl")
    with ww.Memory(tmp_path / "b.db") as copy:
        for _ in range(2):
            copy.load(tmp_path / "all.jsonl")
        assert copy.times().stamps == 56
        assert copy.forget(before=date(2025, 3, 3), times=True) == 28
        assert (copy.times().days, len(copy)) == (2, 4)
        copy.forget(series=copy.series()[0].id)
        assert copy.times() is None
    with ww.Memory(tmp_path / "a.db", read_only=True) as memory:
        assert stays(memory) == pytest.approx(INN, rel=0.02)
    with ww.Memory(tmp_path / "a.db") as memory:
        memory.forget(stop="shop 3")
        assert stays(memory) == pytest.approx([5] * 12, rel=0.02)
        assert memory.times().stamps == 52
    stored = (tmp_path / "a.db").read_bytes()
    assert "shop 3".encode("utf-32-le") not in stored
    assert "shop 4".encode("utf-32-le") in stored


def test_a_replay_compares_given_and_learned_times():
    truth = {"stay": slow_inn, "pace": lambda _: STEADY.scaled(1.4), "noise": 0.1}
    report = ww.replay(fleet(day, visits=driven(day, **truth)) for day in range(24))
    given, learned, promised = report.rows
    assert learned.error < given.error / 4
    assert given.on_time < 0.5 < 0.85 < min(promised.on_time, learned.on_time)
    assert len({*report.table()["day"]}) == 12


def test_a_week_teaches_and_is_planned_with_learned_times():
    days = [label(n) for n in range(3)]
    orders = [ww.Order(f"{site} on {day}", site, days=day) for day in days for site in NAMES[1:]]
    visits = [
        replace(own, vehicle=f"{own.vehicle} on {day}", stop=f"{own.stop} on {day}")
        for number, day in enumerate(days)
        for own in driven(number, stay=slow_inn)
        if own.stop != "depot"
    ]
    memory = ww.Memory()
    memory.remember(fleet(orders=orders, visits=visits))
    assert (memory.times().days, {*memory.stamps().lane}) == (3, {"ann", "bo"})
    learned = memory.solve(fleet(orders=orders)).learned_times
    assert [(round(own.learned), own.given) for own in learned] == [(45, 5)] * 3


def test_a_weeks_promises_lie_in_each_days_hours():
    hours = dict.fromkeys(NAMES[1:], "Mon 8:00-10:30, Tue 13:00-15:30")
    orders = [ww.Order(f"{n}", site, days="Mon-Tue") for n, site in enumerate(NAMES[1:])]
    memory = taught(20, stay=lambda *_: 20, noise=0.3)
    result = memory.solve(fleet(windows=hours, orders=orders), confidence=0.9)
    table, closes = result.table(), {"Mon": "10:30", "Tue": "15:30"}
    assert result.status == "feasible"
    promises = zip(table["day"], table["arrival by"], table["order"], strict=True)
    assert all(promise <= closes[day] for day, promise, order in promises if order)
    assert {*table["day"]} == {"Mon", "Tue"}


def test_a_few_stamps_after_a_long_pause_overrule_nothing_else():
    memory = taught(20, stay=slow_inn, noise=0.1)
    late = driven(400, stay=lambda *_: 30)[:4]
    memory.remember(fleet(400, visits=late))
    assert stays(memory) == pytest.approx(INN, rel=0.15)
    assert {own.service_factor for own in memory.with_times(fleet()).instance.vehicles} == {1}


@pytest.mark.parametrize(("then", "now"), [(5, 0), (0, 5), (0, 0)])
def test_a_service_of_0_is_no_figure(then, now):
    memory = ww.Memory()
    truth = {"stay": lambda _, row: 45 if row == 3 else 10}
    memory.remember_times(fleet(n, visits=driven(n, **truth), service=then) for n in range(5))
    learned = stays(memory, fleet(service=now, names=[*NAMES[:-1], "new shop"]))
    assert learned == pytest.approx([10, 10, 45, *[10] * 9], rel=0.1)


def test_todays_window_explains_a_wait_that_the_stamps_knew_nothing_of():
    memory = ww.Memory()
    visits = [ww.Visit("Ann", "shop 1", arrived=530, left=605)]
    memory.remember_times(fleet(day, visits=visits) for day in range(4))
    assert stays(memory, fleet(windows={"shop 1": (600, 700)}))[0] == pytest.approx(5)
    assert stays(memory, fleet(windows={"shop 1": (800, 900)}))[0] == pytest.approx(75, rel=0.05)


def test_a_poorer_report_or_one_row_again_adds_nothing():
    memory, visits = taught(1), driven(0)
    memory.remember(fleet(0, visits=[replace(own, arrived=None) for own in visits]))
    memory.remember(fleet(0, visits=visits[3:4]))
    stamps = memory.stamps()
    assert (len(stamps), (stamps.left > stamps.arrived).sum()) == (14, 12)
