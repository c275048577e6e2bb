"""The kinds of problem that `wellworn solve` reads. Each is a module with a `FAMILY` class."""

from argparse import Namespace
from collections.abc import Iterable
from importlib import import_module

from wellworn.cli.families.family import Family
from wellworn.cli.flags import FORMS, flag_of, given_options
from wellworn.cli.kinds import kind_of
from wellworn.cli.roads import open_addresses, open_roads
from wellworn.core.errors import InputError
from wellworn.tables.answers import AnswerStore

__all__ = ["Family", "load_families", "load_family"]

MODULES = {
    "tour": "tours",
    "fleet": "fleets",
    "schedule": "schedules",
    "configuration": "orders",
    "milp": "programs",
}


def load_families(
    files: Iterable[str], args: Namespace, answers: AnswerStore | None
) -> dict[str, Family]:
    """Each file's family. Files of one kind share theirs."""
    kinds = {file: kind_of(file, args, answers) for file in files}
    families = {kind: load_family(kind, args, answers) for kind in dict.fromkeys(kinds.values())}
    return {file: families[kind] for file, kind in kinds.items()}


def load_family(kind: str, args: Namespace, answers: AnswerStore | None) -> Family:
    """Only a family in use is imported, so that a tour does not wait for HiGHS."""
    form, options = FORMS[kind], given_options(args)
    for key in sorted(options.keys() - form.options.keys()):
        raise InputError(f"{flag_of(key, options[key])} does not apply to {form.noun}")
    if kind == "configuration" and "catalogue" not in options:
        raise InputError("a configuration needs its components", remedy="give them as --catalogue")
    if roads := open_roads(args):
        options["roads"] = roads
    if addresses := open_addresses(args, roads):
        options["addresses"] = addresses
    if answers and "answers" in form.options:
        options["answers"] = answers
    family: type[Family] = import_module(f"{__name__}.{MODULES[kind]}").FAMILY
    return family(**options)
