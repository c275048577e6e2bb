"""The options that make a table of stops a job for a fleet."""

import re
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from wellworn.core.errors import InputError
from wellworn.io import read_text, suffix_of

OPTIONS = {
    "depot": ("NAME", "default: the stop called depot, or else the first"),
    "vehicles": ("N|FILE", "how many there are, or a table of their types; default: enough"),
    "capacity": ("AMOUNT", "what a vehicle holds; repeat it with --demand for more units"),
    "demand": ("TITLE", "the column of what each stop gets"),
    "fixed_cost": ("COST", "the price of using a vehicle, in the unit of the costs"),
    "shift": ("8:00", "the longest that a vehicle may be out"),
    "speed": ("PER_HOUR", "such as 40, for km/h"),
    "durations": ("FILE", "a matrix of minutes between sites, in place of --speed"),
    "service": ("TIME|TITLE", "the time spent at every stop, or its column"),
    "earliest": ("TITLE", "the column of the times at which windows open"),
    "latest": ("TITLE", "the column of the times at which they close"),
    "window": ("TITLE", "the column that holds both, as in 8:00-12:00"),
    "rounding": ("RULE", "of a benchmark file's distances: nearest, dimacs or none"),
}
_INSTANCE = re.compile(r"^\s*(DEMAND|TIME_WINDOW|PICKUP_AND_DELIVERY)_SECTION\b", re.M)


def add_fleet_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("fleets (any of these options plans one)").add_argument
    for option, (metavar, purpose) in OPTIONS.items():
        add(
            f"--{option.replace('_', '-')}",
            metavar=metavar,
            help=purpose,
            action="append" if option in ("capacity", "demand") else "store",
            type=_count_or_path if option == "vehicles" else str,
        )


def is_fleet(file: str, args: Namespace) -> bool:
    """Benchmark files and VROOM requests say so themselves, unless --start asks for a tour."""
    if any(vars(args)[option] is not None for option in OPTIONS):
        return True
    if args.start is not None:
        return False
    if suffix_of(file) in (".txt", ".json") and Path(file).is_file():
        from wellworn.io.routing.solomon import is_solomon
        from wellworn.io.routing.vroom_json import is_request

        with suppress(InputError):  # The reader reports it, in its turn.
            text = read_text(file, args.encoding)
            if suffix_of(file) == ".json":
                return is_request(text)
            return is_solomon(text) or _INSTANCE.search(text) is not None
    return suffix_of(file) == ".vrp"


def _count_or_path(text: str) -> int | str:
    return int(text) if re.fullmatch(r"-?[0-9]+", text) else text
