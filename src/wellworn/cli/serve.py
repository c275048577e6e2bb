"""wellworn serve: the planner's desk in a browser, and VROOM's HTTP interface."""

import ipaddress
import os
import secrets
import socket
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from wellworn.cli import inputs
from wellworn.cli.roads import add_road_arguments, open_addresses, open_roads
from wellworn.core.display import printable
from wellworn.core.errors import InputError
from wellworn.core.extras import require
from wellworn.memory import Memory

PORT = 8750
TOKEN_VARIABLE = "WELLWORN_TOKEN"
SHORTEST_TOKEN = 16


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    inputs.add_memory_argument(parser)
    add_folder_argument(parser)
    add("--port", type=int, default=PORT, help="default: %(default)s; 0 takes any that is free")
    add(
        "--host",
        default="127.0.0.1",
        help=f"default: this machine alone; others need {TOKEN_VARIABLE}",
    )
    add("--name", action="append", default=[], help="another name that this machine goes by")
    add("--tiles", metavar="URL", help="a server of street tiles, with {z}, {x} and {y}")
    add("--no-browser", action="store_true", help="do not open the page")
    add_road_arguments(parser)


def add_folder_argument(parser: ArgumentParser) -> None:
    purpose = "where the page keeps its work; default: wellworn-desk, beside the memory"
    parser.add_argument("--folder", type=Path, help=purpose)


def folder_of(args: Namespace) -> Path:
    return (args.folder or Path(args.memory).with_name("wellworn-desk")).absolute()


def run(args: Namespace) -> int:
    require("uvicorn", extra="web")
    require("starlette", extra="web")
    from wellworn.web.app import TILES, create_app
    from wellworn.web.ownership import Owner, announce, owning
    from wellworn.web.server import serve

    if args.tiles and urlsplit(args.tiles).scheme not in ("http", "https"):
        raise InputError(f"--tiles takes an address such as {TILES}")
    token, folder = _token(args.host), folder_of(args)
    names = [*args.name, *([args.host, socket.gethostname()] if token else [])]
    os.umask(0o077)
    with (
        owning(folder),
        _listening(args.host, args.port) as listener,
        Memory(args.memory) as memory,
    ):
        announce(folder, Owner(_address(listener), *_local_end(listener), secrets.token_urlsafe()))
        app = create_app(
            folder,
            memory,
            roads=(roads := open_roads(args)),
            addresses=open_addresses(args, roads),
            token=token,
            names=names,
            tiles=args.tiles or TILES,
        )
        address = _address(listener) + f"?token={quote(token)}" * bool(token)
        print(
            f"The page is open at {address}\nKeep this window open. Ctrl-C closes it.", flush=True
        )
        if not args.no_browser:
            webbrowser.open(address)
        serve(app, listener)
    return 0


def forget_steps(args: Namespace) -> None:
    """The part of `wellworn memory forget` that concerns the page. Its steps are in no series."""
    folder, given = folder_of(args), (args.older_than, args.before, args.stop)
    if args.folder and not folder.is_dir():
        raise InputError(f"there is no folder {args.folder}")
    if folder.is_dir() and args.series is None and given != (None, None, None):
        from wellworn.web.forgetting import Conditions, forget

        token = os.environ.get(TOKEN_VARIABLE, "")
        count = forget(folder, Conditions(*given), dry_run=args.dry_run, token=token)
        done = "that would be forgotten" if args.dry_run else "forgotten"
        print(printable(f"Steps of the page {done}, in {folder}: {count:,}."))


def _token(host: str) -> str:
    token = os.environ.get(TOKEN_VARIABLE, "")
    if (token or not _is_loopback(host)) and len(token) < SHORTEST_TOKEN:
        raise InputError(
            f"set {TOKEN_VARIABLE} to a secret of {SHORTEST_TOKEN} letters or more, such "
            f"as {secrets.token_urlsafe(18)}",
            remedy=f"other machines can reach {host} only with it",
        )
    return token


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"port {port} of {host} cannot be used: {cause}. "
            "If wellworn is not serving there already, choose another with --port"
        ) from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _local_end(listener: socket.socket) -> tuple[str, int]:
    """The host and port at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"
