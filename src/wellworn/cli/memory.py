"""wellworn memory: show, list corrections, export, import and forget."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import asdict
from datetime import date
from pathlib import Path

from wellworn.cli import corrections, inputs, serve
from wellworn.core.display import printable, some_of, text_table
from wellworn.core.errors import InputError
from wellworn.learning.stamps import TIMED_KINDS
from wellworn.memory import Memory

SERIES_SHOWN = 30
SERIES_WITH_HABITS = 5
CORRECTIONS_SHOWN = 5
KINDS_WITH_HABITS = ("tour", "fleet", "schedule")
PLACES_NAMED = 10


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_memory_argument(parser)
    parser.add_argument("--json", action="store_true", help="show one JSON object")
    parser.set_defaults(action=_show)
    actions = parser.add_subparsers(metavar="ACTION")

    def action(name: str, purpose: str, function: object) -> ArgumentParser:
        added = actions.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        added.add_argument("--memory", default=SUPPRESS, metavar="FILE")
        added.set_defaults(action=function)
        return added

    for listing in (
        action("show", "list what is stored (the default)", _show),
        action("corrections", "list the corrections that hold", _corrections),
    ):
        listing.add_argument("--json", action="store_true", default=SUPPRESS)
    action("export", "write everything as JSON Lines, or .gz", _export).add_argument("file")
    action("import", "add the cases of an export", _import).add_argument("file")
    forget = action("forget", "erase the cases that meet every condition given", _forget)
    serve.add_folder_argument(forget)
    add = forget.add_argument
    add("--older-than", type=float, metavar="DAYS")
    add("--before", type=date.fromisoformat, metavar="2025-03-31")
    add("--series", type=int, metavar="N", help="as `wellworn memory` lists it")
    add("--stop", metavar="NAME", help="every case with this stop, job, family or variable")
    add("--correction", type=int, metavar="ID", help="drop this correction, and nothing else")
    add("--times", action="store_true", help="erase only time stamps")
    add("--dry-run", action="store_true", help="only count them")


def run(args: Namespace) -> int:
    with _opened(args) as memory:
        args.action(memory, args)
    return 0


def _opened(args: Namespace) -> Memory:
    if args.action is _import:
        if not Path(args.file).is_file():
            raise InputError("there is no such file", at=args.file)
        return Memory(args.memory)
    erases = args.action is _forget and not args.dry_run
    return inputs.existing_memory(args.memory, read_only=not erases)


def _show(memory: Memory, args: Namespace) -> None:
    series, size = memory.series(), Path(args.memory).stat().st_size
    shown = sorted(series, key=lambda one: -one.cases)[:SERIES_SHOWN]
    planned = [one for one in shown if one.kind in KINDS_WITH_HABITS][:SERIES_WITH_HABITS]
    habits = {one.id: memory.habits(one.id) for one in planned}
    held = memory.corrections()
    if args.json:
        listed = [{**asdict(one), "habits": habits.get(one.id)} for one in series]
        totals = {"cases": len(memory), "bytes": size, "corrections": len(held)}
        totals |= {"time_stamps": sum(own.stamps for own in map(memory.times, TIMED_KINDS) if own)}
        print(json.dumps({**totals, "series": listed}, default=str))
        return
    total = f"{len(memory):,} cases in {len(series):,} series, {size / 1e6:.1f} MB"
    print(printable(f"{args.memory}: {total}"))
    _show_times(memory)
    if held:
        print(f"Corrections: {len(held):,}. `wellworn memory corrections` lists all. The latest:")
        print(corrections.listing(held, CORRECTIONS_SHOWN))
    if not series:
        return
    names = "kind", "cases", "first", "last", "given", "proved", "helped", "audits"
    columns = {
        "series": [one.id for one in shown],
        **{name: [getattr(one, name) for one in shown] for name in names},
        "ms cold": [_milliseconds(one.cold_seconds) for one in shown],
        "ms helped": [_milliseconds(one.warm_seconds) for one in shown],
        "latest": [one.label for one in shown],
    }
    print(text_table(columns))
    if len(series) > len(shown):
        print(f"and {len(series) - len(shown):,} smaller series, which --json lists")
    for one in planned:
        if habits[one.id]:
            print(printable(f"The strongest habits of series {one.id}, priced on {one.label}:"))
            print("\n".join(f"  {printable(line)}" for line in habits[one.id]))
    print(f"{sum(one.helped for one in series):,} of these solves used earlier cases.")
    print(printable(f"To measure the gain: wellworn replay --memory {args.memory} --last 20"))


def _corrections(memory: Memory, args: Namespace) -> None:
    held = memory.corrections()
    if args.json:
        print(json.dumps({"corrections": list(map(corrections.as_json, held))}))
    elif held:
        print(corrections.listing(held), corrections.TO_DROP, sep="\n")
    else:
        print(printable(f"{args.memory} has no corrections."))


def _export(memory: Memory, args: Namespace) -> None:
    print(printable(f"Cases written to {args.file}: {memory.export(args.file):,}."))
    _show_times(memory)


def _import(memory: Memory, args: Namespace) -> None:
    count = memory.load(args.file)
    print(printable(f"Cases imported: {count:,}. Cases in {args.memory}: {len(memory):,}."))
    _show_times(memory)


def _show_times(memory: Memory) -> None:
    for kind in TIMED_KINDS:
        if lessons := memory.times(kind):
            print(f"For {kind}s: {lessons}")


def _forget(memory: Memory, args: Namespace) -> None:
    names = "older_than", "before", "series", "stop"
    conditions = {name: vars(args)[name] for name in names}
    if args.times:
        count = memory.forget(
            **conditions, correction=args.correction, times=True, dry_run=args.dry_run
        )
        print(f"Time stamps {'that would be ' * args.dry_run}forgotten: {count:,}.")
        return
    if args.correction is None:
        serve.forget_steps(args)  # First, as it may end a search that stores one more case.
    before = memory.corrections()
    stamps = 0 if args.correction else memory.forget(**conditions, times=True, dry_run=True)
    places = memory.places_to_forget(**conditions) if args.correction is None else []
    count = memory.forget(**conditions, correction=args.correction, dry_run=args.dry_run)
    if args.correction is not None:
        dropped = next((own for own in before if own.id == args.correction), "")
        done = "would be dropped" if args.dry_run else "dropped"
        print(printable(f"Correction {args.correction} {done}: {dropped}."))
    elif args.dry_run:
        print(f"Cases that would be forgotten: {count:,} of {len(memory):,}.")
    else:
        print(f"Cases forgotten: {count:,}. Cases left: {len(memory):,}.")
        if gone := len({*before} - {*memory.corrections()}):
            print(f"Corrections forgotten with them: {gone:,}.")
    if places:
        counted = f"{len(places):,} ({some_of(places, PLACES_NAMED)})"
        print(printable(f"Chosen places {'that would be ' * args.dry_run}forgotten: {counted}."))
    if stamps:
        print(f"Time stamps {'that would be ' * args.dry_run}forgotten: {stamps:,}.")


def _milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{1e3 * seconds:.1f}"
