"""What a program needs to let a person revise a schedule."""

import pytest

import wellworn as ww

CHANGEOVERS = {"white": {"white": 1, "red": 10}, "red": {"white": 30, "red": 1}}
FAMILIES = {"A": "white", "B": "red", "C": "white", "D": "red", "E": "white"}


def day(**rules):
    rules = {"lines": [ww.Line(name="north"), ww.Line(name="south")], **rules}
    return ww.Schedule(CHANGEOVERS, families=FAMILIES, duration=20, **rules)


def test_a_locked_line_keeps_its_order_and_may_wait_for_another():
    schedule = day(after={"A": ["E"]})
    routes = ww.solve(schedule.revised(locked={"north": ["B", "A"]})).routes
    assert routes["north"] == ["B", "A"]
    assert not schedule.violations(routes)


def test_a_lock_that_leaves_no_plan_names_the_jobs():
    with pytest.raises(ww.InputError, match="'A'"):
        day(after={"B": ["A"]}).revised(locked={"north": ["B", "A"]})
    with pytest.raises(ww.InputError, match="no line can make 'C', 'D', 'E'"):
        day(lines=1).revised(locked={"line 1": ["A", "B"]})


def test_a_day_without_some_jobs_is_the_day_that_never_had_them():
    rules = {"after": {"C": ["B", "A"]}, "pinned": {"E": "south"}, "due": {"C": 5, "D": 9}}
    with ww.Memory() as memory:
        plan = {"north": ["A", "C"], "south": ["E"]}
        memory.remember(day(**rules).revised(without=["B", "D"]), plan)
        [restored] = memory.problems()
    assert restored.evaluate(plan) == 36
    assert [v.rule for v in restored.violations({"north": ["C", "A", "E"]})] == ["pinned", "after"]


def test_the_best_place_keeps_the_rules_and_costs_least():
    plan = {"north": ["A", "C", "B"], "south": ["D", "E"]}
    assert day().best_place("D", "north", plan) == 2
    assert day(after={"A": ["D"]}).best_place("D", "north", plan) == 0


def test_in_a_large_factory_the_best_place_keeps_the_most_waits():
    steps = [
        ww.Operation("mix", duration={"M1": 10, "M2": 10}),
        ww.Operation("fill", duration={"F": 5}, wait=(0, 30)),
    ]
    jobs = [f"J{number}" for number in range(400)]
    factory = ww.Schedule(operations=dict.fromkeys(jobs, steps))
    plan = {
        "M1": [f"{job}/mix" for job in jobs[::2]],
        "M2": [f"{job}/mix" for job in jobs[1::2]],
        "F": [f"{job}/fill" for job in jobs],
    }
    assert not factory.violations(plan)
    place = factory.best_place("J120/mix", "M2", plan)
    plan["M1"].remove("J120/mix")
    plan["M2"].insert(place, "J120/mix")
    assert abs(place - 60) <= 3
    assert not factory.violations(plan)
