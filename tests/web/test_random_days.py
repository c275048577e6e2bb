"""Random actions at the desk, with the day's invariants checked after each by this file's own code.

WELLWORN_SEQUENCES sets how many sequences run, half on fleets and half on schedules, and makes
them new ones. Without it, the same few run each time.
"""

import os
import random
import shutil
import tempfile
from collections import Counter
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import wellworn as ww
from tests.web.conftest import SITES
from wellworn.core.errors import InputError
from wellworn.memory.days import new_day
from wellworn.routing.vrp import engine as fleet_engine
from wellworn.scheduling.engine import engine as schedule_engine
from wellworn.web.deliveries import Deliveries
from wellworn.web.desk import Desk
from wellworn.web.folder import Folder
from wellworn.web.production import Production
from wellworn.web.work import Inputs, Work

SEQUENCES = int(os.environ.get("WELLWORN_SEQUENCES", "0"))
STEPS = 10
CUSTOMERS = ["Mill", "Inn", "School", "Cafe", "Farm", "Lodge"]

picks = st.integers(0, 11)
waits = st.sampled_from([20, 45, 5, 1, 0, 90, 240])


def pick(items, number):
    return list(items)[number % len(items)]


def is_break(visit):
    return visit["stop"] is None


def facts_in(visit):
    """What is known of it, each with whether it is only estimated."""
    estimated = visit.get("estimated") or ()
    return {
        (key, repr(own), key in estimated)
        for key, own in visit.items()
        if own is not False and key != "estimated"
    }


def clock(minutes):
    return f"{minutes // 60}:{minutes % 60:02}"


class AnyDay(RuleBasedStateMachine):
    """`self.view` is what the page shows, and `self.work` what is saved."""

    def __init__(self):
        super().__init__()
        self.folder, self.memory = Path(tempfile.mkdtemp(), "desk"), ww.Memory()
        self.desk = Desk(self.kind(), self.folder, self.memory)

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder.parent)

    @initialize(seed=st.integers(0, 2**32))
    def morning(self, seed):
        self.random = random.Random(seed)
        self.sheets = self.random_sheets()
        if self.random.random() < 0.7:
            self.yesterday()
        self.begin(self.sheets)
        self.typed, self.count = {}, len(self.sheets["orders"]) - 1
        self.look()
        self.plan_again(self.random.choice([0, 0.1]))

    def yesterday(self):
        """A plan of the same orders that was dealt out at random, so that its habits are dear."""
        self.begin(self.sheets)
        day = self.desk.reading(self.desk.work().inputs).day
        routes = {}
        for stop in day.stops:
            routes.setdefault(self.random.choice(day.lanes), []).append(stop)
        self.memory.remember(day.dated(new_day(), {}).problem, routes)

    def begin(self, sheets):
        keep = self.desk.folder.keep
        files = {
            role: {"name": f"{role}.csv", "file": keep("\n".join(rows).encode(), ".csv")}
            for role, rows in sheets.items()
        }
        self.desk.folder.push(Work(Inputs(files), day=new_day()))

    @property
    def revision(self):
        return self.desk.status()["revision"]

    @property
    def plan(self):
        return self.view["plan"]

    @property
    def day(self):
        return self.view["outline"]["day"]

    @property
    def stops(self):
        return [place["name"] for place in self.day["places"] if not place["is_depot"]]

    @property
    def lanes(self):
        return [lane["name"] for lane in self.plan["lanes"]]

    @property
    def now(self):
        return round(self.day["now"] or 410)

    @property
    def costs(self):
        """Changeovers decide between schedules that otherwise cost the same."""
        return self.plan["cost"], (self.plan.get("second") or {}).get("cost", 0)

    def lane_of(self):
        return {s: lane for lane, own in self.plan["routes"].items() for s in own if s != "Depot"}

    def look(self):
        self.view, self.work = self.desk.view(), self.desk.work()
        assert not self.view["outline"]["error"]

    def act(self, action, more=0, **request):
        return self.change(
            lambda: self.desk.act(self.revision, {"action": action, **request}), more
        )

    def change(self, make, more=0):
        """Whether the change was made. It brings `more` stops."""
        before, revision = self.work, self.revision
        try:
            make()
        except InputError:
            assert (self.revision, self.desk.work()) == (revision, before)
            return False
        if self.desk._thread:
            self.desk._thread.join()
        self.look()
        assert not self.view["failure"]
        self.count += more
        self.check_each_stop_is_in_one_place()
        self.check_states()
        self.check_price()
        self.check_facts_stay(before.inputs.facts, self.work.inputs.facts)
        self.check_undo_and_saving(before)
        return True

    def check_each_stop_is_in_one_place(self):
        planned = [stop for own in self.plan["routes"].values() for stop in own if stop != "Depot"]
        assert Counter(planned + [own["name"] for own in self.plan["left_out"]]) == Counter(
            self.stops
        )
        assert len(self.stops) == self.count

    def check_price(self):
        """The price shown is the difference of two plans that serve the same stops."""
        if not (price := self.plan["usual"] and self.plan["usual"]["price"]):
            return
        cheapest, day = self.work.plan.cheapest, self.desk._planned()[0]
        assert {*chain(*cheapest.values())} - {"Depot"} == self.lane_of().keys()
        other = day.board(cheapest)
        assert price["amount"] == pytest.approx(self.plan["cost"] - other["cost"], abs=0.002)
        if second := self.plan.get("second"):
            assert price["changeovers"] == pytest.approx(second["cost"] - other["second"]["cost"])

    def check_undo_and_saving(self, before):
        assert Folder(self.folder).work() == self.work
        self.desk.act(self.revision, {"action": "undo"})
        assert self.desk.work() == before
        self.desk.act(self.revision, {"action": "redo"})
        assert self.desk.work() == self.work

    @rule(wait=waits)
    def time_passes(self, wait):
        before, time = self.plan, clock(self.now + wait)
        assert self.act("now", time=time)
        if not before["broken"]:
            assert not self.plan["broken"]
            assert self.timetable(self.plan) == pytest.approx(self.timetable(before), abs=0.02)

    @rule(wait=waits)
    def more_time_passes(self, wait):
        self.time_passes(wait)

    def timetable(self, plan):
        times = {}
        for lane in plan["lanes"]:
            for number, visit in enumerate(lane["visits"]):
                times |= {(lane["name"], number, visit["name"], k): visit[k] for k in self.times}
            times |= {(lane["name"], "break", n): own[0] for n, own in enumerate(lane["breaks"])}
        return times

    @rule(steady=st.sampled_from([0, 0.1]))
    def plan_again(self, steady):
        before, served = self.plan, self.plan and self.lane_of()
        is_planned = self.act("plan", steady=steady)
        assert is_planned or before["locked"] or before["broken"]
        if not (before and is_planned):
            return
        lanes = self.lane_of()
        if not before["broken"]:
            assert not self.plan["broken"] and len(lanes) >= len(served)
        assert not lanes.keys() & before["taken_out"]
        for stop in before["pinned"] + before["placed"]:
            assert lanes.get(stop) == served[stop] or stop in self.view["deed"]
        for lane in before["locked"]:
            assert self.plan["routes"][lane] == before["routes"][lane]

    @rule(stop=picks, lane=picks, place=st.none() | st.integers(0, 4))
    def move(self, stop, lane, place):
        self.act("move", stop=pick(self.stops, stop), lane=pick(self.lanes, lane), place=place)

    def another_lane(self, stop, lane):
        """A planned stop and a lane that it is not in, if there are any."""
        if not self.lane_of() or len(self.lanes) < 2:
            return None
        stop = pick(self.lane_of(), stop)
        return {"stop": stop, "lane": pick(sorted({*self.lanes} - {self.lane_of()[stop]}), lane)}

    @rule(stop=picks, lane=picks)
    def correct(self, stop, lane):
        """Where there is room for a correction, it changes no other driver."""
        has_late_orders = bool(self.plan["left_out"])
        self.plan_again(self.work.steady)
        if has_late_orders:
            # With them in, the planner's detours may cost less, so the next plan has less slack
            # to stay as it is. That change would come with no correction too.
            self.plan_again(self.work.steady)
        if self.plan["broken"] or self.plan["left_out"] or self.plan["unkept"]:
            return
        pinned = self.plan["pinned"]
        if (move := self.another_lane(stop, lane)) and self.act("move", **move):
            by_hand, has_room = self.lane_of(), not (self.plan["broken"] or self.plan["left_out"])
            costs = self.costs
            self.plan_again(self.work.steady)
            # Others were placed around its earlier pin, and may now move if that is cheaper.
            frees_room = move["stop"] in pinned and self.costs < costs
            assert self.lane_of() == by_hand or not has_room or frees_room

    @rule(stop=picks, lane=picks, by_undo=st.booleans())
    def withdraw(self, stop, lane, by_undo):
        """A correction that is taken back leaves no trace."""
        if not (move := self.another_lane(stop, lane)):
            return
        stop, routes = move["stop"], self.plan["routes"]
        sites = {place["name"]: place.get("site") for place in self.day["places"]}
        others = {sites[own] for own, *_ in self.plan["moves"] if own != stop}
        if sites[stop] in others - {None}:
            return  # Parting a customer's orders makes the earlier move one for today.
        if move["lane"] in self.desk._planned()[0].out_of_service:
            return  # The way back from there is forced, and withdraws nothing.
        is_moved = any(own == stop for own, *_ in self.plan["moves"])
        if is_moved and not by_undo and stop in self.desk._planned()[0].bound:
            return  # The way back to its goods is forced, and makes no correction anew.
        home, before = self.lane_of()[stop], self.accept()
        choices = {}
        if is_moved:
            # The way back makes its earlier move anew, so the page asks again how long that holds.
            choices["today_only"] = [o["stop"] for o in self.plan["offers"] if not o["lasting"]]
        if not self.act("move", **move):
            return
        self.accept()
        if by_undo:
            self.desk.act(self.revision, {"action": "undo"})
        else:
            assert self.act("move", stop=stop, lane=home, place=routes[home].index(stop))
        assert self.accept(**choices) == before

    def accept(self, **choices):
        """What the memory has then learned: its corrections, and who usually has which stop."""
        self.desk.act(self.revision, {"action": "accept", **choices})
        self.look()
        tomorrow = self.desk._planned()[0].dated(new_day(), {}).problem
        usual = self.memory.usual(tomorrow)
        handovers = usual and usual.changes(self.plan["routes"]).handovers
        return sorted(map(str, self.memory.corrections())), handovers

    @rule(stop=picks, action=st.sampled_from(["take out", "pin", "release"]))
    def mark(self, stop, action):
        self.act(action, stop=pick(self.stops, stop), on=True)

    @rule(lane=picks)
    def lock(self, lane):
        lane = pick(self.lanes, lane)
        self.act("lock", lane=lane, on=lane not in self.plan["locked"])

    @rule(stop=picks)
    def cancel(self, stop):
        others = {*self.stops} - {stop := pick(self.stops, stop)}
        if self.act("cancel", -1, stop=stop):
            assert {*self.stops} == others
            self.typed.pop(stop, None)

    @rule(in_sheet=st.booleans())
    def late_order(self, in_sheet):
        known, rows = {*self.stops}, self.sheets["orders"]
        is_typed = in_sheet and bool(self.typed)
        row = self.typed.pop(next(iter(self.typed))) if is_typed else self.random_order()
        if in_sheet:  # The office enters first what the planner has typed, which must not double.
            rows.append(row)
            upload = self.revision, "orders", "new.csv", "\n".join(rows).encode(), True
            assert self.change(lambda: self.desk.upload(*upload), 0 if is_typed else 1)
        else:
            cells = dict(zip(rows[0].split(","), row.split(","), strict=True))
            assert self.act("add", 1, cells=cells)
            self.typed |= dict.fromkeys({*self.stops} - known, row)
        assert known <= {*self.stops}
        assert not ({*self.stops} - known) & self.lane_of().keys()

    @rule(event=picks, subject=picks, wait=waits, as_planned=st.booleans())
    def report(self, event, subject, wait, as_planned):
        event, time = pick(self.day["events"], event), self.now + wait
        details = {"remaining": "25 min", "stopped": clock(time + 50) * (subject % 3 > 0)}
        self.act(
            "report",
            event=event["key"],
            subject=pick(self.stops if event["of"] == "stop" else self.lanes, subject),
            time=clock(time),
            detail=details.get(event["key"], ""),
            as_planned=as_planned,
        )

    @rule()
    def accept_and_restart(self):
        if self.lane_of():
            self.accept()
        self.desk.download("csv")
        view, self.desk = self.desk.view(), Desk(self.kind(), self.folder, self.memory)
        assert self.desk.view() == view


class FleetDay(AnyDay):
    kind, times = Deliveries, ("arrive", "start")

    def random_sheets(self):
        choice = self.random.choice
        vans = [
            f"{name},{choice([4, 6, 10])},{choice(['7:00-17:00', '7:00-10:30', '8:00-12:00'])},"
            f"{choice(['', '8:00-9:00 30 min', '8:30-9:00'])},{choice(['yes', 'yes', 'no'])}"
            for name in ["Ann", "Bo", "Cy"][: choice([1, 2, 2, 3])]
        ]
        orders = [self.random_order() for _ in range(self.random.randint(2, 6))]
        return {
            "sites": SITES.splitlines(),
            "vehicles": ["Name,Capacity,Hours,Break,Reload", *vans],
            "orders": ["Customer,Crates,Service (min),Window", *orders],
        }

    def random_order(self):
        choice = self.random.choice
        window = choice(["", "", "", "7:00-9:00", "9:00-11:00"])
        return f"{choice(CUSTOMERS)},{choice([1, 2, 3, 4])},{choice([5, 20])},{window}"

    def check_facts_stay(self, before, after):
        assert before.get("broken_down", {}).items() <= after.get("broken_down", {}).items()
        for van in self.lanes:
            old, new = (
                [v for v in f.get("visits", ()) if v["vehicle"] == van] for f in (before, after)
            )
            later = iter(sorted(new, key=is_break))
            for visit in sorted(old, key=is_break):
                if visit["stop"] not in (None, "Depot", *self.stops):
                    assert visit.keys() == {"vehicle", "stop", "set_off", "failed"}
                    continue  # It was cancelled while the van was on its way.
                assert any(facts_in(visit) <= facts_in(own) for own in later), (visit, new)

    def waiting(self, facts, van):
        """A van's last calls, from the first whose window is not open by now or its breakdown."""
        calls = [own for own in facts["visits"] if own["vehicle"] == van and own["stop"]]
        ends = [n for n, own in enumerate(calls, 1) if {"left", "started"} & own.keys()]
        rest, time = calls[max(ends, default=0) :], facts["broken_down"].get(van, self.day["now"])
        fleet = self.desk._planned()[0].problem
        opens = dict(zip(fleet.sites.texts, fleet.stated.stops.windows[:, 0, 0], strict=True))
        return dropwhile(lambda own: opens.get(own["stop"], 0) <= time, rest)

    def check_states(self):
        """Follow the goods through the facts, and then through the rest of the plan."""
        if not (facts := self.work.inputs.facts):
            return
        held, over = {van: set() for van in self.lanes}, {}
        last = {visit["vehicle"]: visit for visit in facts["visits"] if visit["stop"]}
        waiting = {id(visit) for van in last for visit in self.waiting(facts, van)}
        for visit in facts["visits"]:
            van, stop = visit["vehicle"], visit["stop"]
            is_over = "left" in visit or not {"arrived", "set_off"} & visit.keys()
            if stop == "Depot":
                held[van] = {*visit.get("loaded", held[van])}
            elif stop and (is_over or "arrived" in visit) and id(visit) not in waiting:
                assert stop in held[van] and stop not in over
                over[stop] = ["failed" if visit["failed"] else "delivered", van]
        home = {van for van, own in last.items() if own["stop"] == "Depot" and "arrived" in own}
        for stop in self.stops:
            vans = [van for van in held if stop in held[van]]
            running = [van for van in vans if van not in facts["broken_down"]]
            assert len(running) <= 1
            places = [["on board", v] for v in running] + [["stranded", v] for v in vans]
            if running and running[0] in home:
                places.append(["at the depot", None])  # It has brought them back.
            state, holder = self.day["states"][stop]
            state = [state.removeprefix("being "), holder]
            assert state in ([over[stop]] if stop in over else places or [["at the depot", None]])
        faulty = {fault["lane"] for fault in self.plan["broken"]}
        for van, route in self.plan["routes"].items():
            loads = [v["loaded"] for v in facts["visits"] if v["vehicle"] == van and "loaded" in v]
            trips = [{*trip.split(",")} - {""} for trip in ",".join(route).split("Depot")]
            assert van in faulty or all(map(set.issubset, trips, loads))


class ScheduleDay(AnyDay):
    kind, times = Production, ("start", "end")

    def random_sheets(self):
        choice, self.jobs = self.random.choice, []
        hours = ["7:00-17:00", "7:00-10:00", '"7:00-8:30, 9:00-14:00"']
        lines = [f"{name},{choice(hours)}" for name in ["North", "South"][: choice([1, 2, 2])]]
        jobs = [self.random_order(may_wait=True) for _ in range(self.random.randint(2, 5))]
        return {
            "matrix": ["min,white,red", "white,0,10", "red,30,2"],
            "lines": ["Line,Hours", *lines],
            "orders": ["Job,Colour,Duration (min),Due,After", *jobs],
        }

    def random_order(self, may_wait=False):
        choice = self.random.choice
        after = choice(["", "", *self.jobs[-1:]]) * may_wait
        self.jobs.append(job := f"J{len(self.jobs)}")
        colour, due = choice(["white", "red"]), choice(["8:00", "10:00"])
        return f"{job},{colour},{choice([15, 40, 70])},{due},{after}"

    def check_facts_stay(self, before, after):
        assert after.get("stops", [])[: len(before.get("stops", ()))] == before.get("stops", [])
        for run in before.get("runs", ()):
            known = {key: run[key] for key in ("job", "line", "started", "ended") if key in run}
            is_kept = any(known.items() <= own.items() for own in after["runs"])
            # A changeover is given up if its line stops for good, or starts another job.
            # The page shows that at the report, and the saved facts follow with the next fact.
            is_given_up = "report" in self.last or run["job"] not in self.on_record
            assert is_kept or (run["state"] == "changeover" and is_given_up), run

    def act(self, action, more=0, **request):
        self.last, self.on_record = action, self.day.get("states") or {}
        return super().act(action, more, **request)

    def check_states(self):
        """A job is shown where and when it ran, and no other starts in the past."""
        shown = {
            v["name"]: (lane["name"], v) for lane in self.plan["lanes"] for v in lane["visits"]
        }
        runs = [r for r in self.work.inputs.facts.get("runs", ()) if r["state"] != "interrupted"]
        assert len({run["job"] for run in runs}) == len(runs)
        for run in runs:
            if run["job"] in self.plan["done"]:
                line, visit = shown.pop(run["job"])
                assert line == run["line"]
                assert visit["start"] == pytest.approx(run.get("started", visit["start"]), abs=0.01)
                assert visit["end"] == pytest.approx(run.get("ended", visit["end"]), abs=0.01)
        assert all(visit["start"] >= (self.day["now"] or 0) for _, visit in shown.values())


@pytest.mark.parametrize("machine", [FleetDay, ScheduleDay])
def test_no_sequence_of_actions_breaks_an_invariant(machine, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr("wellworn.web.folder.write_private", Path.write_bytes)
    monkeypatch.setattr(fleet_engine, "Tuning", partial(fleet_engine.Tuning, work_per_stop=300))
    monkeypatch.setattr(schedule_engine, "Tuning", partial(schedule_engine.Tuning, most_work=3000))
    options = settings(
        max_examples=SEQUENCES // 2 or 25,
        derandomize=not SEQUENCES,
        stateful_step_count=STEPS,
        phases=[Phase.generate],  # A sequence is short, and shrinking one takes minutes.
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=options)
