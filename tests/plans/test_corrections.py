"""What a correction and a habit do, in fleets and schedules alike."""

import sqlite3
import threading
from contextlib import closing
from datetime import datetime

import pytest

import wellworn as ww
from tests.plans.firms import NAMES, Lines, Orders, Planner, UnnamedVans, Vans
from wellworn.cli.corrections import as_json, listing

pytestmark = pytest.mark.usefixtures("counted_clock")
steadiness = pytest.mark.parametrize("steady", [None, 0.05])


def only(*firms):
    return pytest.mark.parametrize("firm", firms, indirect=True)


@pytest.fixture(params=[Vans, UnnamedVans, Orders, Lines])
def firm(request):
    return request.param()


@pytest.fixture
def bob(firm):
    return firm.lanes[1]


@pytest.fixture
def planner(firm):
    return Planner(firm, ww.Memory())


@steadiness
def test_one_customer_moves_and_no_other(planner, firm, bob, steady):
    before = datetime.now().replace(microsecond=0)
    planner.correct(10, {"W0": bob})
    [own] = planner.memory.corrections()
    assert (own.subject, own.previous, own.choice, own.lasting) == ("W0", *firm.lanes[:2], True)
    assert before <= own.made <= datetime.now()
    for day in range(10, 14):
        assert planner.unusual(day, steady=steady) == {"W0": bob}
    assert planner.solve(14, steady=steady).unkept == {}


@steadiness
def test_as_few_others_move_as_make_room(planner, firm, bob, steady):
    moves = dict.fromkeys(["W0", "W1", "W2"], bob)
    planner.correct(10, moves)
    unusual = planner.unusual(13, steady=steady)
    assert moves.items() <= unusual.items()
    assert [firm.usual[name] for name in unusual.keys() - moves] == [bob]


@only(Vans, Orders, Lines)
@steadiness
@pytest.mark.parametrize("seconds", [0, 0.01])
def test_if_not_all_fit_as_many_are_kept_as_do(planner, firm, steady, seconds):
    planner.correct(10, dict.fromkeys(NAMES[:4], "Bob"))
    planner.correct(11, dict.fromkeys(NAMES[10:14], "Bob"))
    assert len(planner.held()) == 8
    result = planner.solve(12, seconds=seconds, steady=steady)
    assert result.solution and len(result.unkept) == 1
    assert len({*map(firm.site, result.routes["Bob"])}) == 7


def test_a_plan_that_is_accepted_as_it_is_corrects_nothing(planner):
    planner.correct(10, {})
    assert planner.held() == []


@steadiness
def test_a_correction_for_today_only(planner, firm, bob, steady):
    planner.correct(10, {"W0": bob}, lasting=False)
    assert planner.unusual(firm.day(10, NAMES[:-1]), steady=steady) == {"W0": bob}
    planner.correct(10, {})
    assert planner.unusual(11, steady=steady and 0.99) == {}


@only(Vans, Lines)
def test_lasting_may_name_some_of_the_moves(planner, bob):
    planner.correct(10, {"W0": bob, "W1": bob}, lasting=["W1"])
    assert planner.unusual(11) == {"W1": bob}
    with pytest.raises(ww.InputError, match="lasting must be True, False or a list"):
        planner.correct(11, {}, lasting="W1")


def test_a_withdrawn_correction_leaves_no_trace(planner, firm, bob):
    routes = planner.correct(10, {"W0": bob})
    planner.memory.remember(firm.day(10), routes)
    assert planner.held() == []
    assert planner.unusual(11, steady=0.99) == {}


def test_it_is_withdrawn_after_planning_again_too(planner, firm, bob):
    planner.correct(10, {"W0": bob})
    planner.correct(10, {"W0": firm.lanes[0]})
    assert planner.held() == []


@pytest.fixture
def edited(planner, firm, bob):
    """A plan with one move, which was handed in before the day was planned again."""
    routes = planner.solve(10).routes
    best = firm.moved(routes, W0=bob)
    count = len(best[bob]) - len(routes[bob])
    plan = best | {bob: [*routes[bob][: 2 * count], *best[bob][-count:], *routes[bob][2 * count :]]}
    planner.memory.remember(firm.day(10), plan)
    planner.memory.hand_out(firm.day(10), best)
    return plan


def test_an_edited_plan_that_comes_again_after_planning_corrects_no_more(
    planner, firm, bob, edited
):
    planner.memory.remember(firm.day(10), edited)
    assert planner.held() == [("W0", bob)]
    planner.memory.remember(firm.day(10), firm.moved(edited, N0=firm.lanes[0]))
    assert sorted(planner.held()) == [("N0", firm.lanes[0]), ("W0", bob)]


@pytest.mark.parametrize("is_ours_too", [False, True])
def test_a_move_can_be_made_one_for_today_after_planning_again(
    planner, firm, bob, edited, is_ours_too
):
    if is_ours_too:
        planner.memory.hand_out(firm.day(10), edited)
    planner.memory.remember(firm.day(10), edited, lasting=False)
    assert planner.unusual(10) == {"W0": bob}
    assert planner.unusual(11) == {}


@only(Lines)
def test_the_family_can_follow_after_planning_again(planner, firm, edited):
    planner.memory.remember(firm.day(10), edited, with_family=True)
    assert list(map(str, planner.memory.corrections())) == ["All W jobs run on Bob"]


def test_a_move_for_today_in_our_next_plan_leaves_the_first_lasting(planner, firm, bob, edited):
    planner.memory.hand_out(firm.day(10), edited)
    planner.memory.remember(firm.day(10), firm.moved(edited, N0=firm.lanes[0]), lasting=False)
    assert planner.unusual(11) == {"W0": bob}


def test_the_latest_word_holds(planner, firm):
    for day, lane in enumerate([1, 2, 1, 0], 10):
        planner.correct(day, {"W0": firm.lanes[lane]})
        assert planner.held() == [("W0", firm.lanes[lane])]
        assert planner.unusual(day + 1) == ({"W0": firm.lanes[lane]} if lane else {})


def test_one_days_exception_does_not_end_a_correction(planner, firm, bob):
    planner.correct(10, {"W0": bob})
    planner.correct(11, {"W0": firm.lanes[2]}, lasting=False)
    assert planner.unusual(11) == {"W0": firm.lanes[2]}
    assert planner.unusual(12) == {"W0": bob}


def test_a_later_plan_of_ones_own_does_not_end_it(planner, firm, bob):
    planner.correct(10, {"W0": bob})
    planner.memory.remember(firm.day(11), firm.plan(firm.day(11), firm.usual))
    assert planner.unusual(12) == {"W0": bob}


def test_one_is_dropped_with_those_that_it_replaced_and_leaves_no_habit(planner, firm, bob):
    planner.correct(10, {"W0": firm.lanes[2], "N0": bob})
    planner.correct(11, {"W0": bob})
    for day in range(12, 20):
        planner.correct(day, {})
    [id] = [own.id for own in planner.memory.corrections() if own.subject == "W0"]
    assert planner.memory.forget(correction=id, dry_run=True) == 1 and len(planner.held()) == 2
    assert planner.memory.forget(correction=id) == 1
    assert planner.held() == [("N0", bob)]
    assert planner.unusual(20, steady=0.99) == {"N0": bob}
    with pytest.raises(ww.InputError, match=f"no correction {id}"):
        planner.memory.forget(correction=id)


@only(Vans, Lines)
def test_it_outlasts_any_number_of_days_away(planner, firm, bob):
    planner.correct(10, {"W0": bob})
    days = [firm.day(number, NAMES[1:]) for number in range(11, 111)]
    planner.memory.remember_many((day, firm.plan(day, firm.usual)) for day in days)
    assert planner.unusual(111) == {"W0": bob}


@only(Vans, Orders)
def test_two_firms_with_the_same_names_far_apart(planner, firm, bob):
    planner.correct(10, {"W0": bob})
    far, plan = firm.day(11, east=1000), firm.plan(firm.day(11), firm.usual)
    planner.memory.remember(far, plan)
    assert planner.unusual(firm.day(12, east=1000)) == {}
    planner.memory.remember(far, firm.moved(plan, W0="Cy"), proposed=plan)
    assert planner.unusual(13) == {"W0": bob}
    assert planner.unusual(firm.day(13, east=1000)) == {"W0": "Cy"}
    assert len(planner.memory.series()) == 2
    held = planner.memory.corrections()
    assert listing(held).count("W0 (at ") == 2 and listing(held, 1).count("W0 (at ") == 1
    assert as_json(held[0])["place"] != as_json(held[1])["place"]


def fleet_of(**bobs):
    return {"vehicles": [ww.Vehicle(name="Ann", skills=["lift"]), ww.Vehicle(**bobs), *CY]}


def lines_of(**bobs):
    ann, _, cy = Lines().vehicles()
    return {"lines": [ann, ww.Line(**{"name": "Bob", "first": "E"} | bobs), cy]}


CY = [ww.Vehicle(name="Cy")]
OBSTACLES = [
    (Vans, fleet_of(name="Di"), "Bob is not there today"),
    (Vans, {"pinned": {"W0": "Cy"}}, "it is pinned to Cy"),
    (Vans, fleet_of(name="Bob") | {"skills": {"W0": ["lift"]}}, "it needs lift, which Bob lacks"),
    (Vans, {"done": {"Ann": ["W0"]}}, "Ann has it already"),
    (
        Vans,
        {"visits": [ww.Visit("Bob", "Depot", left=0)], "broken_down": {"Bob": 1}, "now": 2},
        "Bob",
    ),
    (
        Vans,
        {"visits": [ww.Visit("Ann", "W0", left=1)], "broken_down": {"Bob": 1}, "now": 2},
        "Bob has broken down",
    ),
    (Vans, fleet_of(name="Bob", capacity=0.5), "no plan was found that has room for it, as then"),
    (Lines, lines_of(name="Di"), "Bob is not there today"),
    (Lines, {"pinned": {"W0": "Cy"}}, "W0 is pinned to Cy"),
    (Lines, {"done": {"Ann": ["W0"]}}, "W0 has begun on Ann"),
    (Lines, lines_of(jobs=["E"]), "Bob cannot make W0"),
    (Lines, lines_of(hours=[(0, 14)]), "no plan was found that has room for it, as then"),
]


@pytest.mark.parametrize(("firm", "rules", "reason"), OBSTACLES, indirect=["firm"])
def test_one_that_cannot_be_kept_is_told_and_holds_again_next_day(planner, firm, rules, reason):
    planner.correct(10, {"W0": "Bob"})
    result = planner.solve(firm.day(11, NAMES[:7] + NAMES[10:], **rules))
    [(correction, why)] = result.unkept.items()
    assert result.solution and correction.subject == "W0" and why.startswith(reason)
    assert f"“{correction}” was not kept: {why}" in result.explain()
    assert planner.unusual(12) == {"W0": "Bob"}


@only(Vans, Lines)
def test_a_customer_who_is_away_is_not_told_of(planner, firm):
    planner.correct(10, {"W0": "Bob"})
    assert planner.solve(firm.day(11, NAMES[1:])).unkept == {}


@only(Vans, Orders)
def test_covering_for_a_whole_round_is_for_today_only(planner, firm):
    day = firm.day(10, NAMES[:2] + NAMES[5:])
    plan = firm.plan(day, firm.usual)
    planner.memory.remember(day, firm.moved(plan, W0="Bob", W1="Cy"), proposed=plan)
    assert [own.lasting for own in planner.memory.corrections()] == [False, False]
    assert planner.unusual(11) == {}


@only(Orders)
def test_an_order_that_leaves_its_sites_others_does_so_for_today_only(planner, firm):
    plan = planner.solve(10).routes
    plan["Ann"].remove("W0/10a")
    planner.memory.remember(firm.day(10), plan | {"Bob": [*plan["Bob"], "W0/10a"]})
    assert [(own.subject, own.lasting) for own in planner.memory.corrections()] == [
        ("W0/10a", False)
    ]
    routes = planner.solve(10).routes
    assert "W0/10a" in routes["Bob"] and "W0/10b" in routes["Ann"]
    assert planner.unusual(11) == {}


@only(Orders)
def test_a_move_of_a_whole_site_replaces_those_of_its_orders(planner, firm):
    ours = planner.solve(10).routes
    for moved in ["W0/10a"], ["W0/10a", "W0/10b"]:
        plan = {"Ann": [own for own in ours["Ann"] if own not in moved], "Bob": ours["Bob"] + moved}
        planner.memory.remember(firm.day(10), ours | plan, proposed=ours)
    assert list(map(str, planner.memory.corrections())) == ["W0 goes with Bob"]


@only(Vans, Lines)
def test_a_stop_keeps_the_position_that_it_was_given(planner, firm):
    plan = planner.solve(10).routes
    a, b, c, d, e = plan["Ann"]
    planner.memory.remember(firm.day(10), plan | {"Ann": [b, c, d, a, e]})
    assert list(map(str, planner.memory.corrections())) == [f"{a} comes after {d}"]
    route = planner.solve(11).routes["Ann"]
    assert route[route.index(d) + 1] == a


@only(Vans, Lines)
@pytest.mark.parametrize("mover", [0, 1, None])
def test_of_two_neighbours_the_one_that_is_named_has_moved(planner, firm, mover):
    plan = planner.solve(10).routes
    a, b, *rest = plan["Ann"]
    placed = mover is not None and [(a, b)[mover]]
    planner.memory.remember(firm.day(10), plan | {"Ann": [b, a, *rest]}, placed=placed)
    expected = {0: [f"{a} comes after {b}"], 1: [f"{b} comes first"], None: []}
    assert list(map(str, planner.memory.corrections())) == expected[mover]


def test_an_order_with_its_sites_name_leaves_the_others_behind():
    sites = {"names": ["Depot", "Farm", "Mill"], "xy": [(0, 0), (5, 0), (0, 5)]}
    orders = [ww.Order(name, name[:4], demand=1) for name in ("Farm", "Farm #2", "Mill")]
    vehicles = [ww.Vehicle(name=name, capacity=3) for name in ("Ann", "Bob")]
    fleet, memory = ww.Fleet(**sites, orders=orders, vehicles=vehicles), ww.Memory()
    ours = {"Ann": ["Farm", "Farm #2", "Mill"], "Bob": []}
    memory.remember(fleet, {"Ann": ["Farm #2", "Mill"], "Bob": ["Farm"]}, proposed=ours)
    assert memory.solve(fleet).routes["Bob"] == ["Farm"]


@only(Vans, Lines)
def test_trials_teach_nothing(firm):
    def usual_after(trials):
        memory, day = ww.Memory(), firm.day(0)
        memory.hand_out(day, firm.plan(day, firm.usual))
        for count in range(trials):
            trial = firm.day(1, NAMES[: 15 - count % 2])
            memory.hand_out(trial, firm.plan(trial, firm.usual | {"W0": "Bob"}))
        return memory.usual(firm.day(1)).changes(firm.plan(day, firm.usual)).as_dict()

    assert usual_after(6) == usual_after(0)


@only(Vans)
@pytest.mark.parametrize("is_accepted", [False, True])
def test_one_plan_counts_for_each_day(firm, is_accepted):
    """It is the last that was accepted, or else the last that was handed out."""
    memory, odd = ww.Memory(), firm.usual | {"W0": "Bob"}
    for count in range(6):
        day = firm.day(count, label="2025-01-01")
        memory.hand_out(day, firm.plan(day, odd))
        if is_accepted:
            memory.remember(day, firm.plan(day, odd))
    memory.hand_out(day, plan := firm.plan(day, firm.usual))
    if is_accepted:
        memory.remember(day, plan, proposed=plan)
        memory.hand_out(day, firm.plan(day, odd))
    assert memory.corrections() == []
    assert memory.usual(firm.day(9)).changes(plan).handovers == {}


@only(Vans, Orders, Lines)
@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_stopped_or_very_short_search_keeps_habits_and_corrections(planner, firm, is_stopped):
    habit = firm.usual | firm.dear_habit
    days = map(firm.day, range(10, 30))
    planner.memory.remember_many((day, firm.plan(day, habit)) for day in days)
    planner.correct(30, {"W0": "Bob"})
    (stop := threading.Event()).set()
    options = {"stop": stop} if is_stopped else {"seconds": 0}
    assert planner.unusual(31, steady=0.99, **options) == {"W0": "Bob"} | firm.dear_habit


@only(Vans, Lines)
def test_the_price_is_measured_from_the_best_plan_that_keeps_the_corrections(planner, firm):
    days = map(firm.day, range(10, 30))
    planner.memory.remember_many(
        (day, firm.plan(day, firm.usual | firm.dear_habit)) for day in days
    )
    planner.correct(30, {"W0": "Bob"})
    result, day = planner.solve(31, steady=0.99), firm.day(31)
    cheapest = result.changes.cheapest
    assert firm.lanes_in(cheapest)["W0"] == "Bob" and result.changes.extra > 0
    assert result.cost == pytest.approx(day.result_of(cheapest).cost * (1 + result.changes.extra))
    again = planner.memory.usual(day).changes(result.routes, cheapest)
    assert again.as_dict() == result.changes.as_dict()


def test_an_export_keeps_them_and_a_second_import_adds_none(planner, firm, bob, tmp_path):
    planner.correct(10, {"W0": firm.lanes[2]})
    planner.correct(11, {"W0": bob})
    planner.correct(12, {"N0": bob}, lasting=False)
    planner.memory.export(file := tmp_path / "export.jsonl")
    stored, planner.memory = planner.memory.corrections(), ww.Memory()
    for _ in range(2):
        planner.memory.load(file)
        assert planner.memory.corrections() == stored
    assert planner.unusual(12) == {"W0": bob, "N0": bob}
    assert planner.unusual(13, steady=0.99) == {"W0": bob}


@only(Vans, Orders, Lines)
@pytest.mark.parametrize("what", [{"stop": "W0"}, {"older_than": 0}, {"series": 1}])
def test_forgetting_erases_them_from_the_file(firm, tmp_path, what):
    with ww.Memory(path := tmp_path / "memory.db") as memory:
        (planner := Planner(firm, memory)).correct(10, {"W0": "Bob"})
        memory.forget(**what, dry_run=True)
        assert planner.held() == [("W0", "Bob")]
        memory.forget(**what)
        assert planner.held() == []
    assert b'"W0"' not in path.read_bytes()


@only(Vans, Lines)
def test_forgetting_old_days_spares_the_corrections_of_current_customers(planner):
    planner.correct(10, {"W0": "Bob"})
    planner.solve(11)
    assert planner.memory.forget(before=datetime(2025, 1, 12)) == 11
    assert planner.unusual(12) == {"W0": "Bob"}


@only(Vans, Lines)
@pytest.mark.parametrize("lasting", [True, False, ["W0"]])
def test_those_made_while_the_file_is_locked_wait_in_the_inbox(firm, tmp_path, lasting):
    with ww.Memory(path := tmp_path / "memory.db") as memory:
        planner = Planner(firm, memory)
        with closing(sqlite3.connect(path)) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM cases")
            planner.correct(10, {"W0": "Bob"}, lasting=lasting)
            plan = firm.plan(firm.day(11), firm.usual)
            memory.remember(firm.day(11), firm.moved(plan, E0="Cy"), proposed=plan)
            assert len(list(tmp_path.glob("*-inbox/*"))) == 3
    with ww.Memory(path) as memory:
        found = [(own.subject, own.lasting) for own in memory.corrections()]
        assert found == [("W0", bool(lasting)), ("E0", True)]
