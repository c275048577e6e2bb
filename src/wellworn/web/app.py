"""The server's addresses: the page, each desk's requests, and VROOM's."""

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import ExitStack, asynccontextmanager
from datetime import date
from functools import partial
from pathlib import Path
from threading import Lock

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from wellworn.addresses.finder import Addresses
from wellworn.core.errors import InputError, StoreError
from wellworn.memory import Memory
from wellworn.routing.travel.roads.network import Roads
from wellworn.web import examples, placing
from wellworn.web.bodies import TooLargeError, read_body
from wellworn.web.deliveries import Deliveries
from wellworn.web.desk import FAILED, Desk, OutdatedError
from wellworn.web.edits import NOT_UNDERSTOOD
from wellworn.web.folder import make_private
from wellworn.web.forgetting import DESKS, EXAMPLE_MEMORY, Conditions, desk_paths
from wellworn.web.guard import Guard
from wellworn.web.kind import Json, Kind
from wellworn.web.ownership import owner_of
from wellworn.web.production import Production
from wellworn.web.queues import Queue, UnavailableError
from wellworn.web.vroom_api import vroom_routes

PAGE = Path(__file__).parent / "page"
TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
SHEET_MEGABYTES = 100
REQUEST_MEGABYTES = 1
EXAMPLE = "example-"
DRAWING, FORGETTING, VROOM = "drawing", "forgetting", "vroom"
"""The queues that belong to no desk. Maps, downloads and habits in words hold up no edit."""
OUTDATED = "The work was changed in another tab, so this was not done. You now see the latest."


class Desks:
    """One for each kind of day, and one for its example, which has a memory of its own."""

    def __init__(self, folder: Path, memory: Memory, kinds: Collection[Kind]) -> None:
        self._folder = folder
        self._open = {kind.name: Desk(kind, folder / kind.name, memory) for kind in kinds}
        self._examples = {EXAMPLE + kind.name: type(kind) for kind in kinds}
        self._lock, self._memories = Lock(), ExitStack()

    def named(self, name: str) -> Desk:
        if name not in self._open and name not in self._examples:
            raise HTTPException(404)
        with self._lock:
            if name not in self._open:
                make_private(self._folder, folder := self._folder / name)
                memory = self._memories.enter_context(Memory(folder / EXAMPLE_MEMORY))
                self._open[name] = Desk(self._examples[name](), folder, memory)
            return self._open[name]

    def forget(self, conditions: Conditions) -> int:
        return sum(self.named(path.name).forget(conditions) for path in desk_paths(self._folder))

    def close(self) -> None:
        for desk in self._open.values():
            desk.stop()
        self._memories.close()


def create_app(
    folder: Path,
    memory: Memory,
    *,
    roads: Roads | None = None,
    addresses: Addresses | None = None,
    token: str = "",
    names: Collection[str] = (),
    tiles: str = TILES,
) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may say otherwise.
    desks = Desks(folder, memory, [Deliveries(roads, addresses), Production()])
    # Each desk has a queue, as a server of roads that hangs holds up the whole desk.
    queues = {name: Queue() for name in (*DESKS, DRAWING, FORGETTING, VROOM)}

    async def at_desk(
        request: Request, job: Callable[[Desk], Response], queue: str = ""
    ) -> Response:
        if (name := request.path_params["desk"]) not in DESKS:
            raise HTTPException(404)
        return await queues[queue or name].run(request, lambda _: job(desks.named(name)))

    def shown(request: Request, desk: Desk) -> Response:
        return _json({**desk.view(request.query_params.get("known", "")), "tiles": tiles})

    async def view(request: Request) -> Response:
        return await at_desk(request, partial(shown, request))

    async def act(request: Request) -> Response:
        asked, revision = await _asked(request), _revision(request)

        def change(desk: Desk) -> Response:
            if asked.get("action") == "example" and request.path_params["desk"].startswith(EXAMPLE):
                examples.next_day(desk, revision)
            else:
                desk.act(revision, asked)
            return shown(request, desk)

        return await at_desk(request, change)

    async def upload(request: Request) -> Response:
        content, revision = await read_body(request, SHEET_MEGABYTES), _revision(request)
        role, query = request.path_params["role"], request.query_params

        def change(desk: Desk) -> Response:
            desk.upload(revision, role, query.get("name", ""), content, "same_day" in query)
            return shown(request, desk)

        return await at_desk(request, change)

    def status(request: Request) -> Response:
        return _json(desks.named(request.path_params["desk"]).status())

    async def streets(request: Request) -> Response:
        path = (await _asked(request)).get("path")
        return await at_desk(request, lambda desk: _json({"line": desk.streets(path)}), DRAWING)

    async def surroundings(request: Request) -> Response:
        box = (await _asked(request)).get("box")
        return await at_desk(
            request, lambda _: _json(placing.surroundings(addresses, box)), DRAWING
        )

    async def find(request: Request) -> Response:
        text = (await _asked(request)).get("text")
        return await at_desk(request, lambda _: _json(placing.looked_up(addresses, text)), DRAWING)

    async def learned(request: Request) -> Response:
        return await at_desk(request, lambda desk: _json(desk.learned()), DRAWING)

    async def habits(request: Request) -> Response:
        return await at_desk(request, lambda desk: _json({"habits": [*desk.habits()]}), DRAWING)

    async def download(request: Request) -> Response:
        def attachment(desk: Desk) -> Response:
            content = desk.download(request.path_params["form"])
            headers = {"Content-Disposition": "attachment"}
            return Response(content, 200, headers, "application/octet-stream")

        return await at_desk(request, attachment, DRAWING)

    async def forget(request: Request) -> Response:
        """What `wellworn memory forget` asks while this server owns the folder."""
        asked, owner = await _asked(request), owner_of(folder)
        if owner is None or asked.pop("key", None) != owner.key:
            raise InputError("It serves another folder.")
        conditions = Conditions(
            **{**asked, "before": asked["before"] and date.fromisoformat(asked["before"])}
        )
        return _json(
            {"steps": await queues[FORGETTING].run(request, lambda _: desks.forget(conditions))}
        )

    async def close_queues() -> None:
        await asyncio.gather(*(queue.close() for queue in queues.values()))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        desks.close()

    app = Starlette(
        routes=[
            Route("/", lambda _: FileResponse(PAGE / "index.html")),
            *vroom_routes(memory, roads, queues[VROOM]),
            Route("/forget", forget, methods=["POST"]),
            Mount("/page", StaticFiles(directory=PAGE)),
            Route("/desks/{desk}", view),
            Route("/desks/{desk}", act, methods=["POST"]),
            Route("/desks/{desk}/status", status),
            Route("/desks/{desk}/learned", learned),
            Route("/desks/{desk}/habits", habits),
            Route("/desks/{desk}/sheets/{role}", upload, methods=["PUT"]),
            Route("/desks/{desk}/streets", streets, methods=["POST"]),
            Route("/desks/{desk}/surroundings", surroundings, methods=["POST"]),
            Route("/desks/{desk}/find", find, methods=["POST"]),
            Route("/desks/{desk}/plan.{form}", download),
        ],
        middleware=[Middleware(Guard, token=token, names=names, tiles=tiles)],
        exception_handlers={
            InputError: partial(_refusal, 400, None),
            OutdatedError: partial(_refusal, 409, OUTDATED),
            TooLargeError: partial(_refusal, 413, None),
            UnavailableError: partial(_refusal, 503, None),
            StoreError: partial(_refusal, 500, None),
            Exception: partial(_refusal, 500, FAILED),
        },
        lifespan=lifespan,
    )
    app.state.close_queues = close_queues
    return app


def _revision(request: Request) -> int:
    revision = request.query_params.get("revision", "")
    return int(revision) if revision.isdecimal() and len(revision) < 20 else -1


async def _asked(request: Request) -> Json:
    body = await read_body(request, REQUEST_MEGABYTES)
    try:
        return {**json.loads(body)}
    except (ValueError, TypeError, RecursionError):
        raise InputError(NOT_UNDERSTOOD) from None


def _refusal(status: int, message: str | None, _: Request, error: Exception) -> Response:
    return _json({"error": message or str(error)}, status)


def _json(value: Json, status: int = 200) -> Response:
    """As ASCII, which any name can be written in, even one that is not valid Unicode."""
    return Response(json.dumps(value, allow_nan=False), status, media_type="application/json")
