"""The options for driving along roads, and for finding addresses."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from wellworn.addresses.finder import Addresses
from wellworn.cli.console import ProgressBar, say
from wellworn.core.amounts import amount
from wellworn.core.errors import InputError
from wellworn.routing.fields.forms import ADDRESSES, FLEET
from wellworn.tables.field import Field

if TYPE_CHECKING:
    from wellworn.routing.travel.roads.network import Roads

ROAD_SETTINGS = (
    Field("max_snap", help="how far from a road a stop may be; default: 1", shape="KM"),
    Field("profile", help="VROOM's name for what that server drives; default: car", shape="NAME"),
)
"""The command's own options, from which it makes the `Roads` that a reader takes."""


def add_road_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("roads").add_argument
    for one in FLEET.options["roads"], *ROAD_SETTINGS, ADDRESSES:
        add(f"--{one.key.replace('_', '-')}", metavar=one.shape, help=one.help)


def open_roads(args: Namespace) -> "Roads | None":
    """The roads that the options name. A file that has to be prepared shows a bar."""
    given = {key: vars(args)[key] for key in ("max_snap", "profile") if vars(args)[key] is not None}
    if args.roads is None:
        for key in given:
            raise InputError(f"--{key.replace('_', '-')} needs --roads")
        return None
    from wellworn.routing.travel.roads.network import Roads

    if "max_snap" in given:
        given["max_snap"] = amount(given["max_snap"], "--max-snap", limit=True)
    with ProgressBar(f"Preparing {Path(args.roads).name}, once") as bar:
        return Roads(args.roads, progress=bar, **given)


def open_addresses(args: Namespace, roads: "Roads | None") -> Addresses | None:
    """A server is asked only if `--addresses` names it, and never for being that of the roads."""
    source = args.addresses or (roads and roads.file)
    return Addresses(source, progress=say) if source else None
