"""What the memory learns of who serves whom, and in which order."""

import numpy as np
import pytest

import wellworn as ww

# The inn lies between the west and the east. It is a little cheaper to serve from the east.
PLACES = {
    "depot": (0, 0),
    **{"w1": (-9, 10), "w2": (-9, 14), "w3": (-3, 14)},
    **{"e1": (9, 10), "e2": (9, 14), "e3": (3, 14)},
    **{"inn": (0.5, 14), "hut": (-8, 12)},
}
WEST, EAST = ["w1", "w2", "w3"], ["e1", "e2", "e3"]
INN_WEST, INN_EAST = (
    {"West": [*WEST, "inn"], "East": EAST},
    {"West": WEST, "East": [*EAST, "inn"]},
)


def day(*more, vans=("West", "East"), number=0, capacities=(5, 5, 5), **rules):
    """Days of different numbers are different problems with the same plans."""
    names = ["depot", *WEST, *EAST, *more]
    vehicles = [ww.Vehicle(name=n, capacity=c) for n, c in zip(vans, capacities, strict=False)]
    demand = [0] + [1 + number / 1000] * (len(names) - 1)
    xy = [PLACES[n] for n in names]
    return ww.Fleet(xy=xy, names=names, demand=demand, vehicles=vehicles, **rules)


def van_of(result, stop):
    return next(van for van, stops in result.routes.items() if stop in stops)


@pytest.fixture
def memory():
    with ww.Memory() as memory:
        yield memory


@pytest.mark.parametrize("capacities", [(5, 5), (5, 4.5)])
@pytest.mark.parametrize("steady", [None, 0.02])
def test_vehicles_are_known_by_name_in_any_order(memory, steady, capacities):
    memory.remember(day(), {"West": WEST, "East": EAST})
    for vans in (("East", "West"), ("West", "East")):
        today = day("hut", vans=vans, capacities=capacities)
        result = memory.solve(today, steady=steady, remember=False)
        assert (van_of(result, "w1"), van_of(result, "e1")) == ("West", "East")
        assert result.changes.customers_kept == 1


@pytest.mark.parametrize("numbered", [False, True])
def test_one_days_cover_is_no_new_habit(memory, numbered):
    for number in range(10):
        memory.remember(day("inn", number=number * numbered), INN_WEST if number < 9 else INN_EAST)
    assert van_of(memory.solve(day("inn"), steady=0.05), "inn") == "West"


def test_a_lasting_change_becomes_the_habit(memory):
    for number in range(16):
        memory.remember(day("inn", number=number), INN_EAST if number < 9 else INN_WEST)
    assert van_of(memory.solve(day("inn"), steady=0.05), "inn") == "West"


def test_an_edit_outlasts_history_our_own_plans_and_days_with_no_order(memory):
    for number in range(9):
        memory.remember(day("inn", number=number), INN_EAST)
    assert van_of(memory.solve(day("inn", number=9), steady=0.05), "inn") == "East"
    memory.remember(day("inn", number=9), INN_WEST)
    for number in range(10, 50):  # More than are recalled.
        memory.solve(day(*["inn"] * (number % 2), number=number), seconds=0.002)
    result = memory.solve(day("inn", number=50), steady=0.05)
    assert van_of(result, "inn") == "West"
    assert result.cost > ww.solve(day("inn")).cost and result.changes.extra == 0  # It is a rule.

    memory.remember(day("inn", number=50), INN_EAST)
    assert van_of(memory.solve(day("inn", number=51), steady=0.05), "inn") == "East"


def test_steady_is_the_most_that_is_paid(memory):
    memory.remember(day("inn"), INN_WEST)
    result = memory.solve(day("inn", number=1), steady=0.001)
    assert result.cost == pytest.approx(ww.solve(day("inn")).cost)
    assert result.changes.handovers == {"inn": ("West", "East")}
    assert result.changes.customers_kept == pytest.approx(6 / 7)
    assert "From West to East: inn" in "\n".join(result.changes.lines())


def test_customers_go_back_to_a_driver_who_was_away(memory):
    memory.solve(day())
    west = van_of(memory.solve(day(), remember=False), "w1")
    others = [van for van in ("West", "East", "Spare") if van != west]
    away = memory.solve(day(vans=others, number=1), steady=0.02)
    assert {van_of(away, stop) for stop in WEST} == {"Spare"}
    assert away.changes.handovers["w1"] == (west, "Spare")
    memory.remember(day(vans=("West", "East", "Spare"), number=2), {west: WEST, others[0]: EAST})
    memory.solve(day(vans=others, number=3), steady=0.02)
    back = memory.solve(day(vans=("Spare", "West", "East"), number=4), steady=0.02)
    assert van_of(back, "w1") == west


def test_a_successor_has_the_territory_once_a_person_hands_it_over(memory):
    for number in range(8):
        memory.remember(day(number=number), {"West": WEST, "East": EAST})
    vans = ("West", "Blue")
    first = memory.solve(day(vans=vans, number=8), steady=0.02)
    assert first.changes.customers_kept == 0.5
    memory.remember(day(vans=vans, number=8), first.routes)
    assert memory.solve(day(vans=vans, number=9), steady=0.02).changes.customers_kept == 1
    assert van_of(memory.solve(day(vans=("Blue", "West", "East")), steady=0.02), "e1") == "East"


def test_a_new_customer_takes_after_its_neighbours(memory):
    """The west van passes closer to the new stop, but the east van serves those round it."""
    names = ["depot", "far", "a", "b", "c", "new"]
    xy = np.array([(0, 0), (0, 20), (2, 9), (2, 11), (12, 10), (0.5, 10)])
    vans = [ww.Vehicle(name=name, max_stops=4) for name in ("West", "East")]
    before = ww.Fleet(xy=xy[:5], names=names[:5], vehicles=vans)
    memory.remember(before, {"West": ["far"], "East": ["a", "b", "c"]})
    today = ww.Fleet(xy=xy, names=names, vehicles=vans)
    assert van_of(memory.solve(today, steady=0.9), "new") == "East"


def test_an_order_that_people_keep_is_learned_from_several_days(memory):
    """Each day lacks some of the stops, so no one plan shows the whole order."""
    rng = np.random.default_rng(0)
    xy = rng.random((30, 2))
    for _ in range(12):
        stops = [0, *np.sort(1 + rng.choice(29, 22, replace=False))]
        memory.remember(ww.Tour(xy=xy[stops], names=stops, start=0), stops)
    angles = np.linspace(0, 6, 30)  # Today that order is long, but within reach.
    today = np.column_stack((np.cos(angles), np.sin(angles))) + rng.normal(0, 0.15, (30, 2))
    tour = ww.Tour(xy=today, start=0)
    assert ww.solve(tour).solution != list(range(30))
    assert memory.solve(tour, steady=0.9).solution == list(range(30))


def test_a_day_is_learned_as_it_was_driven_but_never_handed_out(memory):
    driven = {"West": [*WEST, "inn", "hut", "w1"], "East": EAST}
    today = day("inn", "hut", capacities=(4, 5))
    assert {violation.rule for violation in memory.remember(today, driven)} == {
        "capacity",
        "repeated",
    }
    result = memory.solve(today, steady=0.5)
    assert not today.violations(result.solution)
    assert (van_of(result, "w2"), van_of(result, "e2")) == ("West", "East")
    with pytest.raises(ww.InputError, match="leaves out 'hut'"):
        memory.remember(today, INN_WEST)


def test_the_log_of_a_day_survives_an_export(memory, tmp_path):
    for number in range(10):
        memory.remember(day("inn"), INN_WEST if number < 9 else INN_EAST)
    memory.export(tmp_path / "all.jsonl")
    with ww.Memory() as other:
        other.load(tmp_path / "all.jsonl")
        other.refine(0.05)
        assert van_of(other.solve(day("inn"), steady=0.05), "inn") == "West"
        assert next(other.problems()).instance.vehicle_names == ["West", "East"]


def zoned_round(seed, block):
    """Four zones side by side, which people serve in the order 1, 2, 3, 4 wherever each lies."""
    rng = np.random.default_rng(seed)
    zones = np.repeat([1, 2, 3, 4], 6)
    xy = np.column_stack((np.array([0, 0, 2, 1, 3])[zones], np.zeros(24))) + rng.random((24, 2))
    names = ["depot", *(f"{seed}-{stop}" for stop in range(24))]
    zones = [None, *(f"{block}-{zone}" for zone in zones)]
    return {"xy": np.vstack(([2, -9], xy)), "names": names, "zones": zones}


@pytest.mark.parametrize("block", ["A", "Z"])
@pytest.mark.parametrize("kind", [ww.Tour, ww.Fleet])
def test_zones_are_learned_where_no_address_recurs_and_from_like_names(memory, kind, block):
    how = {"start": "depot"} if kind is ww.Tour else {"vehicles": 1}
    for seed in range(8):
        earlier = zoned_round(seed, "ABCD"[seed % 4])
        memory.remember(
            kind(**earlier, **how), earlier["names"] if kind is ww.Tour else [earlier["names"]]
        )
    today = zoned_round(9, block)
    zone_of = dict(zip(today["names"], today["zones"], strict=True))

    def order(result):
        stops = result.solution[1:] if kind is ww.Tour else result.solution[0]
        return "".join(zone_of[stop][-1] for stop in stops)

    usual = "111111222222333333444444"
    assert order(ww.solve(kind(**today, **how))) not in (usual, usual[::-1])
    assert order(memory.solve(kind(**today, **how), steady=0.5)) in (usual, usual[::-1])
    assert len(list(memory.problems())) == 9


def test_a_stop_that_nobody_can_serve_does_not_use_up_steady(memory):
    rng = np.random.default_rng(0)
    xy, vans = rng.random((41, 2)), ww.Vehicle(name="van", count=3, capacity=14)
    sectors = np.array_split(1 + np.argsort(xy[1:40, 0]), 3)
    memory.remember(ww.Fleet(xy=xy[:40], demand=1, vehicles=vans), sectors)
    today = ww.Fleet(xy=xy, demand=[1] * 40 + [99], prize={40: 1000}, vehicles=vans)
    free, steady = (memory.solve(today, steady=share, remember=False) for share in (None, 0.0005))
    assert steady.changes.customers_kept > free.changes.customers_kept

    fewer = ww.Fleet(xy=xy[:40], demand=1, vehicles=ww.Vehicle(name="van", count=2))
    assert "van 3" in {usual for usual, _ in memory.solve(fewer).changes.handovers.values()}


@pytest.mark.parametrize(("is_under_way", "van"), [(False, "West"), (True, "East")])
def test_what_is_done_earns_no_allowance(memory, is_under_way, van):
    """The inn's habit fits into a share of the day, and not into that share of what is left."""
    places = PLACES | {"far": (0, -300)}
    vans = [ww.Vehicle(name=name, capacity=5) for name in ("West", "East", "South")]
    plan = INN_WEST | {"South": ["far"]}

    def fleet(demand):
        names = ["depot", *WEST, *EAST, "inn", "far"]
        loads = [0, *[demand] * 7, 5]
        return ww.Fleet(
            xy=[places[name] for name in names], names=names, demand=loads, vehicles=vans, speed=1
        )

    memory.remember(fleet(1), plan)
    today = fleet(1.001)
    extra = ww.solve(today.revised(locked=plan)).cost - ww.solve(today).cost
    steady = 2 * extra / ww.solve(today).cost
    if is_under_way:
        today = today.revised(visits=today.as_planned({"South": ["far"]}, 50_000), now=50_000)
    assert van_of(memory.solve(today, steady=steady), "inn") == van


def breakdown(number):
    """The east van breaks down after its first stop, and the west van serves the rest."""
    visits = [ww.Visit("East", "depot", left=0), ww.Visit("East", "e1", arrived=14, left=15)]
    stated = day(number=number, capacities=(9, 9), speed=1)
    return stated.revised(visits=visits, broken_down={"East": 16}, now=16)


COVERED = {"West": [*WEST, "e3", "e2"], "East": ["e1"]}


@pytest.mark.parametrize("is_broken", [False, True], ids=["cover", "breakdown"])
def test_a_successor_also_gets_the_customers_that_another_covered_once(memory, is_broken):
    for number in range(8):
        memory.remember(day(number=number), {"West": WEST, "East": EAST})
    memory.remember(breakdown(8) if is_broken else day(number=8), COVERED)
    result = memory.solve(day(vans=("West", "Zoe"), number=9), steady=0.5)
    assert sorted(result.routes["Zoe"]) == EAST


def test_a_breakdown_is_no_new_habit_where_all_plans_were_ours(memory):
    for number, today in enumerate([*(day(number=number) for number in range(4)), breakdown(4)]):
        plan = COVERED if number == 4 else {"West": WEST, "East": EAST}
        memory.remember(today, plan, proposed=plan)
    assert sorted(memory.solve(day(number=5), steady=0.5).routes["East"]) == EAST


def test_a_customer_with_no_order_is_not_said_to_be_dropped(memory):
    memory.remember(day("inn"), INN_WEST)
    changes = memory.solve(day()).changes
    assert "Usual, but not today: inn" in changes.lines()
    assert changes.as_dict()["dropped"] == ["inn"]
