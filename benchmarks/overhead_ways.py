"""The same deeds through the library, the command and the page, each in the current folder.

A deed's method prepares it off the clock, and returns the job to time.
"""

import csv
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import wellworn as ww
from benchmarks.browser import Server, Tab
from benchmarks.harness import Job, command
from benchmarks.overhead_days import Columns, Day
from wellworn.tables.writing import csv_bytes, write_table

SECONDS = 0.1
REGISTER = Path("register.csv")
PLAN, STAMPS = "plan.csv", "stamps.csv"


class Files(ABC):
    """What the library and the command share: a day's sheets, and a written plan."""

    def plan(self, day: Day) -> Job:
        self.day, self.orders = day, f"{day.date}.csv"
        self.options = day.settings | ({"addresses": REGISTER} if REGISTER.exists() else {})
        for role, sheet in day.sheets.items():
            write_table(self.orders if role == "orders" else f"{role}.csv", sheet)
            self.options |= {} if role == "orders" else {role: f"{role}.csv"}
        return self.solving(PLAN)

    def plan_again(self, now: str, late: dict[str, str], stopped: str = "", **settings: str) -> Job:
        """All went as planned until `now`. Then a `late` order comes, or a lane is `stopped`."""
        if late:
            with Path(self.orders).open("a", encoding="utf-8") as file:
                file.write(",".join(late.values()) + "\n")
        self.options |= {"done": Path(PLAN).replace("done.csv"), "now": now, **settings}
        if stopped and self.day.kind == "deliveries":
            self.options["broken_down"] = f"{stopped}={now}"
        elif stopped:
            self.options["down"] = f"{stopped}={now}-"
        return self.solving(PLAN)

    def learn(self, day: Day, stamps: Columns) -> Job:
        self.plan(day)
        write_table(STAMPS, stamps)
        return self.learning()

    @abstractmethod
    def solving(self, out: str) -> Job: ...

    @abstractmethod
    def learning(self) -> Job: ...


class Library(Files):
    def __init__(self, cleanup: ExitStack) -> None:
        self.memory = cleanup.enter_context(ww.Memory("wellworn.db"))

    def solving(self, out: str) -> Job:
        def solve() -> None:
            family = ww.Fleet if self.day.kind == "deliveries" else ww.Schedule
            self.problem = family.read(self.orders, **self.options)
            self.result = self.memory.solve(self.problem, seconds=SECONDS, **self.day.search)
            self.result.write(out)

        return solve

    def report(self, form: str) -> Job:
        return partial(self.result.write, f"plan.{form}")

    def correct(self) -> Job:
        routes = {lane: [*own] for lane, own in self.result.routes.items()}
        giver, taker = two_lanes(routes)
        routes[taker].append(routes[giver].pop())
        return partial(self.memory.remember, self.problem, routes)

    def learning(self) -> Job:
        read = partial(ww.Fleet.read_times, STAMPS, **self.options)
        return lambda: (self.memory.remember_times(read()), self.memory.times())


class Command(Files):
    def __init__(self, cleanup: ExitStack) -> None:
        """Each deed is a process of its own, so nothing stays open."""

    def solving(self, out: str) -> Job:
        """It exits with 1 if an order is left out."""
        flags = self._flags(self.options | self.day.search)
        return command("solve", self.orders, *flags, "--seconds", SECONDS, "--out", out, ok=(0, 1))

    def report(self, form: str) -> Job:
        return self.solving(f"plan.{form}")

    def correct(self) -> Job:
        self.solving(PLAN)()
        with Path(PLAN).open(encoding="utf-8-sig") as file:
            rows = [*csv.DictReader(file)]
        lane, name = ("vehicle name", "order") if self.day.kind == "deliveries" else ("line", "job")
        routes: dict[str, list[dict[str, str]]] = {}
        for row in rows:
            if row[lane] and row[name]:
                routes.setdefault(row[lane], []).append(row)
        giver, taker = two_lanes(routes)
        last = routes[taker][-1]
        routes[giver][-1][lane] = last[lane]
        routes[giver][-1]["position"] = f"{last['position']}.5"
        write_table("edited.csv", {title: [row[title] for row in rows] for title in rows[0]})
        return command("remember", "edited.csv")

    def learning(self) -> Job:
        return command("remember", STAMPS, *self._flags(self.options))

    @staticmethod
    def _flags(options: dict[str, Any]) -> list[str]:
        return [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]


class Page:
    """It makes the page's requests of a real server. A search is stopped as by the button."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.server = Server(Path.cwd(), *["--addresses", REGISTER] * REGISTER.exists())
        cleanup.callback(self.server.kill)
        self.client = cleanup.enter_context(self.server.client())
        self.day: Day | None = None

    def plan(self, day: Day) -> Job:
        """Settings, and sheets other than the orders, are sent only if they are new."""
        before, self.day, self.tab = self.day, day, Tab(self.client, day.kind)
        promise = {key: str(own) for key, own in day.search.items() if key == "confidence"}
        self._set(day.settings | promise)
        sheets = {role: own for role, own in day.sheets.items() if not before or role == "orders"}
        contents = {role: csv_bytes(sheet) for role, sheet in sheets.items()}

        def load_and_plan() -> None:
            for role, content in contents.items():
                self.tab.upload(role, f"{day.date if role == 'orders' else role}.csv", content)
            self._search()

        return load_and_plan

    def plan_again(self, now: str, late: dict[str, str], stopped: str = "", **settings: str) -> Job:
        def tell_and_plan() -> None:
            self.tab.act("now", time=now)
            self._set(settings)
            if late:
                self.tab.act("add", cells=late)
            if stopped:
                event = "breakdown" if self.day.kind == "deliveries" else "stopped"
                self.tab.act("report", event=event, subject=stopped, time=now)
            self._search()

        return tell_and_plan

    def report(self, form: str) -> Job:
        return lambda: self.client.get(f"{self.tab.path}/plan.{form}").raise_for_status()

    def correct(self) -> Job:
        giver, taker = two_lanes(routes := self.tab.view["plan"]["routes"])
        move = {"stop": routes[giver][-1], "lane": taker, "place": len(routes[taker])}
        return lambda: (self.tab.act("move", **move), self.tab.act("accept"))

    def learn(self, day: Day, stamps: Columns) -> None:
        """The page takes no table of stamps, so the command teaches its memory."""
        Command(ExitStack()).learn(day, stamps)()

    def _set(self, settings: dict[str, str]) -> None:
        for key, value in settings.items():
            self.tab.act("setting", key=key, value=value)

    def _search(self) -> None:
        asked = {key: self.day.search.get(key, 0) for key in ("steady", "balance")}
        self.tab.act("plan", **asked)
        time.sleep(SECONDS)
        self.tab.act("stop")
        if failure := self.tab.view["failure"]:
            raise RuntimeError(failure)


def two_lanes(routes: dict[str, list[Any]]) -> list[str]:
    """The first two that have work. In the joinery, both glue."""
    return [lane for lane, own in routes.items() if own and not lane.startswith("saw")][:2]
