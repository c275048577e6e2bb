"""The flags of each kind of problem, and their help. Both come from the kinds' fields."""

import csv
import re
import textwrap
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection, Iterable
from functools import partial
from itertools import chain
from typing import Any

from wellworn.cli.parser import Parser
from wellworn.cli.roads import ROAD_SETTINGS
from wellworn.routing.fields.forms import FLEET, TOUR
from wellworn.scheduling.fields import SCHEDULE
from wellworn.tables.field import Field, Type
from wellworn.tables.form import ENCODING, HISTORY, LAYOUT, SAVING, Form, tab_option

CONFIGURATION = Form(
    "configuration",
    "a configuration",
    {
        "the catalogue": (
            Field("catalogue", type=Type.FILE, help="the components on offer", shape="FILE"),
            tab_option("catalogue", "catalogue"),
        ),
        "how the files were saved": SAVING,
    },
)
MILP = Form(
    "milp",
    "an integer program",
    {
        "the model's file": (
            Field("maximize", type=Type.SWITCH, help="if the file does not say", shape=""),
            Field("minimize", type=Type.SWITCH, help="the same, the other way", shape=""),
            ENCODING,
        )
    },
)
FORMS = {form.kind: form for form in (TOUR, FLEET, SCHEDULE, CONFIGURATION, MILP)}
PLANNED = ("tour", "fleet", "schedule")
"""The kinds whose plans people also make or edit by hand."""
OPPOSITES = {"closed": "--open", "learn_times": "--no-learn-times"}
"""The flags that turn a switch off."""
WIDTH = 100


def add_kind_arguments(
    parser: Parser, kinds: Collection[str] = tuple(FORMS), *, history: bool = False
) -> None:
    """`history` adds the options for tables of plans that were carried out."""
    forms = [FORMS[kind] for kind in kinds]
    parser.add_argument(
        "--kind", choices=kinds, metavar="KIND", help="default: told from the file and the options"
    )
    fields = (one for form in forms for group in _groups(form, history).values() for one in group)
    for one in {one.key: one for one in fields}.values():
        _add_flag(parser, one)
    parser.more_help = partial(_help, parser.prog, forms, history)


def given_options(args: Namespace) -> dict[str, Any]:
    """The options of reading that the user gave, whichever kind they belong to."""
    keys = {key for form in FORMS.values() for key, one in form.options.items() if one.help}
    return {key: value for key, value in vars(args).items() if key in keys and value is not None}


def shared_files(args: Namespace) -> list[str]:
    """The files that options name."""
    fields = (one for form in FORMS.values() for one in form.options.values())
    keys = {"problem", *(one.key for one in fields if one.takes_file)}
    return [path for key in sorted(keys) if isinstance(path := vars(args).get(key), str)]


def flag_of(key: str, value: object = None) -> str:
    return OPPOSITES[key] if value is False else f"--{key.replace('_', '-')}"


def _groups(form: Form, history: bool) -> dict[str, list[Field]]:
    wanted = (heading for heading in form.groups if history or heading != HISTORY)
    return {
        heading: [
            one
            for own in form.groups[heading]
            for one in (own, *(ROAD_SETTINGS if own.key == "roads" else ()))
            if one.help
        ]
        for heading in wanted
    }


def _add_flag(parser: ArgumentParser, one: Field) -> None:
    add = partial(parser.add_argument, dest=one.key, help=SUPPRESS)
    if one.key in OPPOSITES:
        add(OPPOSITES[one.key], action="store_const", const=False)
    if one.type is Type.SWITCH:
        add(flag_of(one.key), action="store_const", const=True)
        return
    add(
        *one.flags,
        flag_of(one.key),
        action="append" if one.repeatable else "store",
        choices=one.choices or None,
        type=_PARSERS.get(one.type, str),
    )


def _help(command: str, forms: list[Form], history: bool, words: list[str], general: str) -> str:
    """The options of the kind that `words` name, or else the `general` ones and a list of all."""
    said = " ".join(words).replace("=", " ")
    for form in forms:
        if f"--kind {form.kind}" in said:
            lines = [f"The options for {form.noun}. `{command} --help` has those of every kind."]
            for heading, fields in _groups(form, history).items():
                lines += [f"\n{heading}:", *(f"  {_usage(one):27}  {one.help}" for one in fields)]
            return "\n".join(lines) + "\n"
    lines = [general, f"each kind's options, which `{command} --kind KIND --help` explains:"]
    kinds = {form.kind: [*chain(*_groups(form, history).values())] for form in forms}
    of_tables = [one for one in (*SAVING, *LAYOUT) if one.help]
    kinds = {kind: [one for one in own if one not in of_tables] for kind, own in kinds.items()}
    for heading, fields in (kinds | {"any table": of_tables}).items():
        lines += textwrap.wrap(
            " ".join(flag for one in fields for flag in _flags(one)),
            WIDTH,
            initial_indent=f"  {heading:15}",
            subsequent_indent=" " * 17,
            break_on_hyphens=False,
        )
    return "\n".join(lines) + "\n"


def _flags(one: Field) -> list[str]:
    return [*(one.flags or [flag_of(one.key)]), *filter(None, [OPPOSITES.get(one.key)])]


def _usage(one: Field) -> str:
    shape = "|".join(one.choices) or one.shape
    return f"{', '.join(_flags(one))} {shape}{' ...' * one.repeatable}"


def _count_or_path(text: str) -> int | str:
    return int(text) if re.fullmatch(r"-?[0-9]+", text) else text


def _names(text: str) -> list[str]:
    rows: Iterable[list[str]] = csv.reader(text.splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row]


_PARSERS: dict[Type, Any] = {Type.COUNT_OR_FILE: _count_or_path, Type.NAMES: _names}
