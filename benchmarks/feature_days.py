"""The jobs that `features` times on a planner's day: from its sheets, on the page, or for VROOM."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from starlette.testclient import TestClient

import wellworn as ww
from benchmarks import vroom
from benchmarks.browser import Tab
from benchmarks.desk import STOPS_A_VAN, moves
from benchmarks.harness import Feature, Job, command
from wellworn.samples import PaintWorks, Wholesaler
from wellworn.tables.writing import csv_bytes
from wellworn.web.app import create_app

SIZES = {"deliveries": (20, 200, 2_000), "production": (20, 100, 1_000)}
TASKS = (20, 100, 1_000)
OUTPUTS = {
    "deliveries": (".csv", ".xlsx", ".html"),
    "production": (".csv", ".xlsx", ".json", ".png", ".svg", ".html"),
}
HASTE = 0.1
"""The seconds for a plan that is only needed to time something else."""
CLIENTS = ExitStack()
"""Those that are open. One that is not would run each request in another event loop."""


def sheets(kind: str, size: int, day: int = 0) -> dict[str, bytes]:
    vans = [str(van + 1) for van in range(size // STOPS_A_VAN + 3)]
    firm = Wholesaler(size * 6 // 5, vans) if kind == "deliveries" else PaintWorks(size)
    return {role: csv_bytes(table) for role, table in firm.sheets(day).items()}


def saved(kind: str, size: int, day: int = 0) -> dict[str, Any]:
    """Write orders.csv, and return the options with which it is read."""
    options: dict[str, Any] = {"speed": 40} if kind == "deliveries" else {}
    for role, content in sheets(kind, size, day).items():
        Path(f"{role}.csv").write_bytes(content)
        options[role] = f"{role}.csv"
    del options["orders"]
    return options


def reading(kind: str, size: int, day: int = 0) -> Job:
    family = ww.Fleet if kind == "deliveries" else ww.Schedule
    return partial(family.read, "orders.csv", **saved(kind, size, day))


def solving(kind: str, size: int) -> Job:
    return partial(ww.solve, reading(kind, size)())


def steadily(kind: str, size: int) -> Job:
    memory = ww.Memory()
    memory.solve(reading(kind, size)(), seconds=HASTE)
    return partial(memory.solve, reading(kind, size, day=1)(), steady=0.02)


def writing(kind: str, suffix: str, size: int) -> Job:
    return partial(ww.solve(reading(kind, size)(), seconds=HASTE).write, f"plan{suffix}")


def commanded(kind: str, size: int) -> Job:
    flags = [f"--{option}={value}" for option, value in saved(kind, size).items()]
    return command("solve", "orders.csv", *flags, "--seconds", 1, "--out", "plan.xlsx")


def client() -> TestClient:
    """It calls the server's routes in this process."""
    app = create_app(Path("desk"), ww.Memory("wellworn.db"))
    return CLIENTS.enter_context(TestClient(app, "http://localhost"))


class Page(Tab):
    """The steps of a day on the page."""

    def __init__(self, kind: str, size: int) -> None:
        super().__init__(client(), kind)
        self.sheets = sheets(kind, size)

    def load(self) -> None:
        for role, content in self.sheets.items():
            self.upload(role, f"{role}.csv", content)

    def plan(self, seconds: float = HASTE) -> None:
        """The search is stopped after those seconds, as by the button."""
        self.act("plan", steady=0.02)
        time.sleep(seconds)
        self.act("stop")

    def edit(self) -> None:
        [(stop, row)] = moves(self.view, 1)
        self.act("move", stop=stop, lane=list(self.view["plan"]["routes"])[row], place=None)

    def accept(self) -> None:
        self.act("accept")


STEPS = {
    "upload the sheets": Page.load,
    f"plan for {HASTE} s": Page.plan,
    "move to the best place": Page.edit,
    "accept": Page.accept,
}


def on_the_page(kind: str, step: int, size: int) -> Job:
    page, steps = Page(kind, size), list(STEPS.values())
    for earlier in steps[:step]:
        earlier(page)
    return partial(steps[step], page)


def request_file(tasks: int) -> Path:
    (path := Path("request.json")).write_text(json.dumps(vroom.working_day(0, tasks)))
    return path


def responding(tasks: int) -> Job:
    result = ww.solve(ww.Fleet.read(request_file(tasks)), seconds=HASTE)
    return partial(result.write, "response.json")


def posted(tasks: int) -> Job:
    post = partial(client().post, "/", json=vroom.working_day(0, tasks))
    return lambda: post().raise_for_status()


def features() -> Iterator[Feature]:
    for kind, sizes in SIZES.items():
        yield f"{kind}: read the sheets", sizes, partial(reading, kind)
        yield f"{kind}: solve", sizes, partial(solving, kind)
        yield f"{kind}: solve with `steady`", sizes, partial(steadily, kind)
        for suffix in OUTPUTS[kind]:
            yield f"{kind}: write {suffix}", sizes, partial(writing, kind, suffix)
        yield f"{kind}: `wellworn solve` for 1 s, to .xlsx", sizes, partial(commanded, kind)
        for step, title in enumerate(STEPS):
            yield f"{kind}, the page: {title}", sizes, partial(on_the_page, kind, step)
    yield "VROOM: read a request", TASKS, lambda n: partial(ww.Fleet.read, request_file(n))
    yield "VROOM: write the response", TASKS, responding
    yield "VROOM: a request over HTTP", TASKS, posted
