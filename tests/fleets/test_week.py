"""Fleets with days: the search against enumeration, and a week as it goes on."""

import math
from datetime import date, datetime
from itertools import product

import numpy as np
import pytest

import wellworn as ww
from tests.fleets.week_judge import DAYS, random_week


def served(days):
    return [order for routes in days.values() for route in routes.values() for order in route]


pytestmark = pytest.mark.usefixtures("counted_clock")


@pytest.mark.parametrize("seed", range(45))
def test_the_search_finds_the_best_days_and_routes(seed):
    week = random_week(seed)
    result, (most, least) = ww.solve(week.fleet(), seconds=0.01), week.best()
    assert len(served(result.days)) == most
    assert week.cost(result.days) < math.inf
    if most == len(week.orders):
        assert result.cost == pytest.approx(least)
        assert result.cost == pytest.approx(week.cost(result.days))
    else:
        assert result.solution is None
    for text in (*result.unassigned.values(), *result.notes):
        assert "skill" not in text
        assert "\x1f" not in text


@pytest.mark.parametrize("seed", range(15))
def test_the_checker_agrees_with_the_judge_also_once_the_week_was_stored(seed):
    week, rng = random_week(seed), np.random.default_rng(seed)
    fleet = week.fleet()
    restored = ww.Fleet.restore(stored := fleet.describe())
    assert restored.describe().arrays.keys() == stored.arrays.keys()
    for name, array in restored.describe().arrays.items():
        np.testing.assert_array_equal(array, stored.arrays[name])
    lanes = [(day, own["name"]) for own in week.drivers for day in own["days"]]
    for _ in range(30):
        day, driver = lanes[rng.integers(len(lanes))]
        route = [week.orders[n]["name"] for n in rng.permutation(5)[: rng.integers(1, 4)]]
        plan = {day: {driver: route}}
        for own in (fleet, restored):
            broken = [fault for fault in own.violations(plan) if fault.rule != "unassigned"]
            assert bool(broken) == (week.cost(plan) == math.inf)


@pytest.mark.parametrize("seed", range(21))
def test_a_late_order_on_tuesday_leaves_monday_as_it_was_driven(seed):
    week = random_week(seed, releases=False)
    *early, late = week.orders
    monday = ww.solve(fleet := week.fleet(early), seconds=0.005)
    visits = fleet.as_planned(monday.routes, "Tue")
    result = ww.solve(week.fleet(visits=visits, now="Tue"), seconds=0.01)
    assert result.days["Mon"] == monday.days["Mon"]
    driven = {"Mon": monday.days["Mon"]}
    rest = [own for own in week.orders if own["name"] not in served(driven)]
    most, least = week.best(DAYS[1:], rest)
    assert len(served(result.days)) == len(served(driven)) + most
    if most == len(rest):
        assert result.cost == pytest.approx(week.cost(driven) + least)
    elif late["days"] == ["Mon"]:
        cause = "too late for" if "Mon" in week.hours[late["site"]] else "closed on"
        assert result.unassigned[late["name"]] == f"no day: it is {cause} Mon"


@pytest.mark.parametrize("seed", range(21))
def test_a_week_that_is_planned_again_at_any_time_keeps_its_past_and_its_rules(seed):
    week, rng = random_week(seed), np.random.default_rng(seed)
    fleet = week.fleet()
    result, past = ww.solve(fleet, seconds=0.005), []
    for moment in sorted(rng.choice(3 * 300, 4, replace=False)):
        now = f"{DAYS[moment // 300]} {(450 + moment % 300) // 60}:{(450 + moment % 300) % 60:02}"
        visits = fleet.as_planned(result.routes, now)
        fleet = week.fleet(visits=visits, now=now).revised(start=result.routes)
        before, result = result, ww.solve(fleet, seconds=0.005)
        assert [own for own in past if own not in visits] == []
        past = [own for own in visits if own.left is not None]
        for day in DAYS[: moment // 300]:
            assert result.days[day] == before.days[day]
        assert len(served(result.days)) >= len(served(before.days))
        assert week.cost(result.days) < math.inf
        assert {fault.rule for fault in fleet.violations(result.days)} <= {"unassigned"}
        again = ww.Fleet.restore(fleet.describe())
        assert len(again.violations(result.routes)) == len(result.unassigned)


@pytest.mark.parametrize("seed", range(30))
def test_a_correction_gives_way_only_where_no_plan_keeps_it(seed):
    week, memory = random_week(seed, releases=False), ww.Memory()
    week.orders = list({own["site"]: own for own in week.orders}.values())
    week.pinned, order = {}, week.orders[0]
    ours = memory.solve(week.fleet(label="2021-03-01"), seconds=0.005)
    if ours.solution is None:
        return
    was = place_of(ours)[order["name"]]
    others = [(d, who) for d, own in ours.days.items() for who in own if (d, who) != was]
    day, driver = others[seed % len(others)]
    memory.remember(ours.problem, moved(ours.days, order["name"], day, driver), proposed=ours.days)
    steady = 0.02 if seed % 2 else None
    result = memory.solve(week.fleet(label="2021-03-08"), seconds=0.02, steady=steady)
    if day == was[0]:
        week.pinned = {order["name"]: driver}
    else:
        order["days"] = [day] * (day in order["days"])
    can_be_kept = week.best()[0] == len(week.orders)
    assert (week.cost(result.days) < math.inf) == can_be_kept
    assert bool(result.unkept) != can_be_kept
    assert result.solution is not None


NAMES = ["Depot", "Inn", "Mill", "Cafe", "Farm", "Shop", "Lodge"]
POINTS = [(0, 0), (0, 10), (2, 10), (10, 0), (10, 2), (-10, 0), (-10, 2)]
MARCH = [date(2027, 3, day) for day in range(1, 6)]


def small(days_of, **more):
    """An order for each of these customers, named after it, on these days."""
    orders = [ww.Order(name, name, demand=1, days=days) for name, days in days_of.items()]
    vans = [ww.Vehicle(name=name, capacity=3) for name in ("Ann", "Bob")]
    return ww.Fleet(xy=POINTS, names=NAMES, **{"orders": orders, "vehicles": vans} | more)


def place_of(result):
    days = result.days.items()
    return {o: (day, who) for day, own in days for who, route in own.items() for o in route}


def moved(days, order, day, driver):
    plan = {d: {v: [o for o in r if o != order] for v, r in own.items()} for d, own in days.items()}
    plan[day][driver].append(order)
    return plan


@pytest.mark.parametrize(
    ("given", "days"),
    [
        ("Mon-Wed", ["Mon", "Tue", "Wed"]),
        ("Fri to Mon except Sat, Sun", ["Fri", "Mon"]),
        (["Monday", "tue"], ["Monday", "tue"]),
        ("Mo/Di & Do", ["Mon", "Tue", "Thu"]),
        (MARCH[::-1], MARCH),
        ("2027-03-01 to 2027-03-03 except Tue", ["2027-03-01", "2027-03-03"]),
        ("Mon 2027-03-01; 13.03.2027", ["2027-03-01", "2027-03-13"]),
        (np.array(["2027-03-01"], "M8[D]"), [np.datetime64("2027-03-01")]),
    ],
)
def test_days_are_written_as_people_do(given, days):
    assert [*ww.solve(small({"Inn": None}, days=given)).days] == days


@pytest.mark.parametrize(
    ("hours", "arrivals"),
    [
        ("Mon-Tue 8:00-12:00, Wed 13:00-14:00", ["08:00", "08:00", "13:00", None]),
        ("9:00-12:00; closed Tue, Thu", ["09:00", None, "09:00", None]),
        ("Mon, Wed: 9:00-10:00, 14:00-15:00; Thu closed", ["09:00", None, "09:00", None]),
        ("9:00-12:00 Tue-Thu", [None, "09:00", "09:00", "09:00"]),
        ("daily 9:00-12:00, closed 2027-03-03", ["09:00", "09:00", None, "09:00"]),
        ({MARCH[1]: ("7:00", "8:00"), "Mon-Wed": "9:00-12:00"}, ["09:00", "07:00", "09:00", None]),
    ],
)
def test_a_single_day_has_its_weekdays_hours(hours, arrivals):
    for day, arrival in zip(MARCH, arrivals, strict=False):
        result = ww.solve(small({"Inn": None}, days=day, windows={"Inn": hours}, speed=60))
        if arrival is None:
            assert result.unassigned == {"Inn": f"no day: it is closed on {day}"}
        else:
            table = result.table()
            assert (table["departure"][1], table["day"][1]) == (arrival, str(day))
            assert [*result.routes] == ["Ann", "Bob"]


def test_reasons_speak_of_days():
    vans = [ww.Vehicle(name="Ann", capacity=1, days="Mon-Tue"), ww.Vehicle(name="Bob", days="Thu")]
    days = {"Inn": "Wed", "Mill": "Sat", "Cafe": "Mon-Tue", "Farm": "Mon", "Shop": "Mon"}
    hours = {"Cafe": "Mon 0:00-0:05, Tue 0:00-0:07"}
    fleet = small(
        days, days="Mon-Thu", vehicles=vans, windows=hours, speed=60, priority={"Farm": 1}
    )
    result = ww.solve(fleet)
    assert result.unassigned == fleet.reasons(result.days)
    assert result.unassigned == {
        "Inn": "no day: no vehicle works on Wed",
        "Mill": "no day: it may go on none of the days that are planned",
        "Cafe": "on Mon, window out of reach: it closes at 00:05, and none comes before 00:10; "
        "on Tue, window out of reach: it closes at 00:07, and none comes before 00:10",
        "Shop": "no room: with it, Ann on Mon carries 2 and holds 1",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"days": "Someday"}, "'Someday' is no day"),
        ({"days": [1, 2]}, "1 is no day"),
        ({"days": "2027-01-01 to 2027-12-31"}, "more than the 62"),
        ({"days": "Mon, 2027-03-02"}, "all dates, or all weekdays"),
        ({"vehicles": ww.Vehicle(days="Mon")}, "no day to plan is named"),
        ({"days": "Tue", "vehicles": ww.Vehicle(days="Mon")}, "no vehicle works on Tue"),
        ({"days": "Mon", "vehicles": ww.Vehicle(days="not 2027-03-01")}, "are only weekdays"),
        ({"days": "Mon-Tue", "done": {"Ann": ["Inn"]}}, "Ann works on several days"),
        ({"days": "Mon-Tue", "now": "Wed"}, "Wed is not among the days"),
        ({"days": "Mon-Tue", "now": "Mon", "visits": [ww.Visit("Ann on Tue", "Inn")]}, "only Mon"),
    ],
)
def test_unclear_days_are_refused(arguments, message):
    with pytest.raises(ww.InputError, match=message):
        small({"Inn": None}, **arguments)


def test_a_driver_with_other_hours_on_friday_keeps_one_name():
    vans = [
        ww.Vehicle(name="Ann", days="Mon-Thu", hours="7:00-16:00"),
        ww.Vehicle(name="Ann", days="Fri", hours="9:00-12:00"),
    ]
    table = ww.solve(small({"Inn": "Thu", "Cafe": "Fri"}, vehicles=vans, speed=60)).table()
    assert table["vehicle name"] == ["Ann"] * 6
    assert table["departure"][::3] == ["07:00", "09:00"]


def test_visits_name_their_day_by_their_times():
    visits = [
        ww.Visit("Ann", "Inn", left=datetime(2027, 3, 1, 16)),
        ww.Visit("Ann", "Cafe", left="2027-03-02 8:30"),
    ]
    orders = dict.fromkeys(NAMES[1:5], MARCH[:3])
    broken = {"Bob": "Tue 8:00"}
    result = ww.solve(small(orders, visits=visits, broken_down=broken, now="Tue 9:00", speed=60))
    assert result.days[MARCH[0]] == {"Ann": ["Inn"], "Bob": []}
    assert result.days[MARCH[1]]["Ann"][:2] == ["Cafe", "Farm"]
    assert len(served(result.days)) == 4


@pytest.mark.parametrize("now", ["Tue 15:00", datetime(2027, 3, 2, 15)])
def test_on_a_day_with_no_plan_the_next_lies_ahead(now):
    days = MARCH[::2]
    result = ww.solve(
        small({"Inn": days[:2]}, days=days, now=now, windows={"Inn": "8:00-9:00"}, speed=60)
    )
    assert place_of(result)["Inn"][0] == MARCH[2]


@pytest.mark.parametrize("late", [0, 0.1, 5])
def test_lateness_is_counted_within_each_day(late):
    hours = {"Inn": "Mon 0:00-0:04, Tue 0:00-0:08", "Cafe": "Mon 1:00-2:00, Tue 3:00-4:00"}
    fleet = small({"Inn": "Mon-Tue", "Cafe": "Tue"}, windows=hours, late=late, speed=60)
    result = ww.solve(fleet)
    assert result.cost == pytest.approx(20 + math.sqrt(200) + 2 * late)


def week_of(monday, **more):
    days = [date.fromordinal(monday.toordinal() + day) for day in range(3)]
    return small(dict.fromkeys(NAMES[1:], days), label=str(monday), **more)


USUAL = {
    "Mon": {"Ann": ["Shop", "Lodge"]},
    "Tue": {"Bob": ["Cafe", "Farm"]},
    "Wed": {"Ann": ["Inn", "Mill"]},
}


def weekdays(result):
    return {o: (f"{day:%a}", who) for o, (day, who) in place_of(result).items()}


@pytest.mark.parametrize("as_single_days", [False, True])
def test_customers_keep_their_weekday_and_driver(as_single_days):
    memory = ww.Memory()
    for monday in (date(2021, 3, 1), date(2021, 3, 8)):
        if not as_single_days:
            memory.remember(week_of(monday), USUAL)
        for number, routes in enumerate(USUAL.values() if as_single_days else ()):
            label = str(date.fromordinal(monday.toordinal() + number))
            memory.remember(small(dict.fromkeys(*routes.values()), label=label), routes)
    usual = {o: (d, who) for d, own in USUAL.items() for who, route in own.items() for o in route}
    assert weekdays(memory.solve(week_of(date(2021, 3, 15)), steady=0.02)) == usual

    vans = [ww.Vehicle(name="Ann", capacity=3, days="not Wed"), ww.Vehicle(name="Bob", capacity=3)]
    result = memory.solve(week_of(date(2021, 3, 22), vehicles=vans), steady=0.02)
    assert weekdays(result) == usual | dict.fromkeys(["Inn", "Mill"], ("Wed", "Bob"))

    only_wednesday = small(dict.fromkeys(NAMES[1:], "Wed"), days="Mon-Wed", capacity=9)
    day = small(dict.fromkeys(["Cafe", "Farm"]))
    assert place_of(memory.solve(only_wednesday, steady=0.02, remember=False))["Cafe"][1] == "Bob"
    assert {*memory.solve(day, steady=0.02).routes["Bob"]} == {"Cafe", "Farm"}


@pytest.mark.parametrize("label", ["a day", "2021-03-05"])
def test_customers_with_no_usual_day_in_this_week_keep_their_driver(label):
    memory, usual = ww.Memory(), {"Ann": ["Shop", "Cafe", "Inn"], "Bob": ["Lodge", "Farm", "Mill"]}
    memory.remember(small(dict.fromkeys(NAMES[1:]), label=label), usual)
    result = memory.solve(week_of(date(2021, 3, 15)), steady=0.9)
    drivers = {order: who for order, (_, who) in place_of(result).items()}
    assert drivers == {order: who for who, route in usual.items() for order in route}
    assert (result.changes.customers_kept, result.changes.handovers) == (1, {})


def test_a_customer_with_two_visits_a_week_keeps_both():
    def fleet(week):
        halves = enumerate(["Mon-Tue", "Wed-Thu"])
        orders = [
            ww.Order(f"{s} {week}{n}", s, demand=1, days=own)
            for n, own in halves
            for s in NAMES[1:3]
        ]
        return small({}, orders=orders)

    memory = ww.Memory()
    memory.remember(
        fleet(1), {"Tue": {"Bob": ["Inn 10", "Mill 10"]}, "Thu": {"Bob": ["Inn 11", "Mill 11"]}}
    )
    places = place_of(memory.solve(fleet(2), steady=0.02))
    assert (places["Inn 20"], places["Inn 21"]) == (("Tue", "Bob"), ("Thu", "Bob"))


@pytest.mark.parametrize("steady", [None, 0.02])
def test_a_move_to_another_day_is_a_correction(steady):
    memory, fleet = ww.Memory(), week_of(date(2021, 3, 1))
    memory.remember(fleet, moved(USUAL, "Mill", "Tue", "Bob"), proposed=USUAL)
    assert [*map(str, memory.corrections())] == ["Mill is served on Tue"]
    result = memory.solve(week_of(date(2021, 3, 8)), steady=steady)
    assert weekdays(result)["Mill"][0] == "Tue"
    assert not result.unkept

    closed = memory.solve(week_of(date(2021, 3, 15), windows={"Mill": "closed Tue"}), steady=steady)
    assert [*closed.unkept.values()] == ["it is closed on 2021-03-16"]
    assert not memory.solve(small(dict.fromkeys(NAMES[1:]))).unkept


@pytest.mark.parametrize("steady", [None, 0.02])
def test_a_correction_of_the_driver_holds_on_every_day(steady):
    memory, plan = ww.Memory(), {**USUAL, "Wed": {**USUAL["Wed"], "Bob": []}}
    memory.remember(week_of(date(2021, 3, 1)), moved(plan, "Mill", "Wed", "Bob"), proposed=USUAL)
    assert [*map(str, memory.corrections())] == ["Mill goes with Bob"]
    for day in DAYS:
        result = memory.solve(small(dict.fromkeys(NAMES[1:3], day), days=DAYS), steady=steady)
        assert place_of(result)["Mill"] == (day, "Bob")
    assert "Mill" in memory.solve(small(dict.fromkeys(NAMES[1:])), steady=steady).routes["Bob"]

    vans = [ww.Vehicle(name="Ann"), ww.Vehicle(name="Bob", days="Mon")]
    result = memory.solve(small({"Mill": "Tue-Wed", "Inn": "Mon"}, vehicles=vans), steady=steady)
    assert [*result.unkept.values()] == ["Bob does not work on Tue, Wed"]


def test_a_day_and_a_driver_are_corrected_apart_and_each_can_be_taken_back():
    memory, first = ww.Memory(), {**USUAL, "Tue": {**USUAL["Tue"], "Ann": []}}
    on_tuesday = moved(first, "Mill", "Tue", "Bob")
    memory.remember(week_of(date(2021, 3, 1)), on_tuesday, proposed=first)
    with_ann = moved(on_tuesday, "Mill", "Tue", "Ann")
    memory.remember(fleet := week_of(date(2021, 3, 8)), with_ann, proposed=on_tuesday)
    assert [*map(str, memory.corrections())] == ["Mill is served on Tue", "Mill goes with Ann"]
    assert weekdays(memory.solve(week_of(date(2021, 3, 15)), remember=False))["Mill"] == (
        "Tue",
        "Ann",
    )
    memory.remember(fleet, on_tuesday, proposed=on_tuesday)
    assert [*map(str, memory.corrections())] == ["Mill is served on Tue"]


@pytest.mark.parametrize("seed", range(12))
def test_a_week_with_every_rule_is_as_good_as_its_best_split_into_single_days(seed):
    rng = np.random.default_rng(seed)

    def maybe(**rules):
        return {key: own for key, own in rules.items() if rng.random() < 0.3}

    def window(first, last):
        return (opens := int(rng.integers(first, last))), opens + int(rng.integers(30, 200))

    van = maybe(breaks=[((560, 620), 20)], reload=True, shift=150, cost_per_hour=6, end=False)
    van |= maybe(overtime=30, fixed_cost=9, max_stops=3) | {"hours": (470, 700), "capacity": 5}
    hours = {site: {day: window(480, 600) for day in DAYS[:2]} for site in NAMES[1:4]}
    hours["Depot"] = {day: (int(rng.integers(450, 520)), 900) for day in DAYS[:2]}
    shared = {"xy": POINTS[:4], "names": NAMES[:4], "speed": 20, "service": 5} | maybe(
        late=0.2, slowdown={"8:00-9:00": 1.5}
    )
    shared["vehicles"] = ww.Vehicle(count=2, **van)
    orders = [
        ww.Order(f"order {n}", NAMES[rng.integers(1, 4)], demand=int(rng.integers(1, 5)), **own)
        for n, own in enumerate(
            maybe(pickup=2, windows=window(480, 600), service=9) for _ in "abcd"
        )
    ]
    result = ww.solve(ww.Fleet(**shared, orders=orders, windows=hours, days=DAYS[:2]), seconds=0.01)

    def alone(day, chosen):
        windows = {site: own[day] for site, own in hours.items()}
        own = ww.solve(ww.Fleet(**shared, orders=chosen, windows=windows), seconds=0.002)
        return math.inf if own.cost is None else own.cost

    def cost(monday):
        days = [[o for o, on in zip(orders, monday, strict=True) if on == n] for n in (1, 0)]
        return sum(alone(day, own) for day, own in zip(DAYS, days, strict=False) if own)

    least = min(map(cost, product([0, 1], repeat=len(orders))))
    assert (result.cost or math.inf) <= least + 1e-6
