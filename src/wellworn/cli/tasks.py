"""The work of `wellworn solve` on one file: reading, solving, writing and printing."""

import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from wellworn.cli import corrections
from wellworn.cli.console import BAD_INPUT, INTERRUPTED, NO_SOLUTION, Progress, complain
from wellworn.cli.families import Family
from wellworn.cli.inputs import show_columns
from wellworn.cli.outputs import write_output
from wellworn.core.budget import Budget
from wellworn.core.display import printable, text_table
from wellworn.core.errors import InputError
from wellworn.core.result import Result, set_aside
from wellworn.core.times.differences import TimeNote, listed
from wellworn.tables.table import NoRowsError
from wellworn.tables.writing import check_writable

RESULT_FIELDS = ("solution", "cost", "status", "bound", "confidence", "seconds", "interrupted")
DIFFERENCES_SHOWN = 3


@dataclass
class Task:
    """Bad input is reported and sets the exit code, so that it does not stop other files."""

    file: str
    family: Family
    outputs: list[str]
    args: Namespace
    problems: Sequence[Any] = ()
    results: list[Result[Any]] = field(default_factory=list)
    is_written: bool = False
    exit_code: int = 0

    def read(self) -> bool:
        """Whether the file can be used, and its outputs written."""
        try:
            self.problems = self.family.read(self.file)
            show_columns(self.problems[0])
            for path in self.outputs:
                self.family.check_output(path, self.problems[0])
                check_writable(path)
            self.family.keep_answers(self.file)
        except NoRowsError as error:
            complain(error)
            self.exit_code = NO_SOLUTION
        except InputError as error:
            self._refuse(error)
        return not self.exit_code

    def solve(self, solver: Callable[..., Result[Any]]) -> None:
        """Solve the problems in turn and hand them out. Ctrl-C keeps the results so far."""
        try:
            with Progress(self.file) as progress, Budget().interruptible():
                self._search(solver, progress)
        except InputError as error:
            self._refuse(error)
            return
        solved, wanted = len(self.results), len(self.problems)
        if 0 < solved < wanted:
            complain(f"{self.file}: interrupted after {solved:,} of {wanted:,}")
        self.hand_out()
        if solved < wanted or self.results[-1].interrupted:
            self.exit_code = INTERRUPTED

    def hand_out(self) -> None:
        for result in self.results:
            if result.error:
                self._refuse(f"{self.file}: {result.notes[0]}")
            elif result.solution is None or set_aside(result.problem):
                self.exit_code = max(self.exit_code, NO_SOLUTION)
        try:  # Files come first, since a reader such as `head` may close stdout early.
            self._write()
        finally:
            report = self._as_json if self.args.json else self._as_text
            for result in self.results:
                print(report(result), flush=True)

    def _refuse(self, message: object) -> None:
        complain(message)
        self.exit_code = BAD_INPUT

    def _search(self, solver: Callable[..., Result[Any]], progress: Progress) -> None:
        for problem in self.problems:
            if len(self.problems) > 1:
                progress.show(f"{len(self.results):,} of {len(self.problems):,} solved")
            self.results.append(solver(problem, progress=progress))
            if self.results[-1].interrupted:
                break

    def _write(self) -> None:
        if any(result.solution is not None or result.routes is not None for result in self.results):
            for path in self.outputs:
                if write_output(path, partial(self.family.write, self.results)):
                    self.is_written = True
                else:
                    self.exit_code = BAD_INPUT

    def _as_json(self, result: Result[Any]) -> str:
        return json.dumps(
            {
                "file": self.file,
                **({"unassigned": result.unassigned} if result.unassigned else {}),
                **self.family.fields(result),
                **{name: getattr(result, name) for name in RESULT_FIELDS},
                "changes": result.changes and result.changes.as_dict(),
                "unkept": [
                    {**corrections.as_json(own), "reason": why}
                    for own, why in result.unkept.items()
                ],
                "explanation": result.explain(habits=self.args.explain),
            }
        )

    def _as_text(self, result: Result[Any]) -> str:
        family, args = self.family, self.args
        title = family.title(self.file, result)
        explanation = list(map(printable, result.explain(habits=args.explain).split("\n")))
        if result.solution is None and result.routes is None:
            return "\n".join([printable(f"{title}: {result.status}"), *explanation])
        lines = [] if self.is_written else [text_table(family.table(result))]
        helped = f"{len(result.helped)} earlier case{'s' * (len(result.helped) != 1)}"
        how = f"{'interrupted after' if result.interrupted else 'in'} {result.seconds:.3g} s"
        lines.append(printable(f"{title}: {family.summary(result)} ({how}, {helped})"))
        lines += [printable(f"  Left out {line}") for line in family.left_out(result)]
        lines += [printable(f"  {line}") for line in family.remarks(result)]
        lines += [printable(f"  {line}") for line in _on_times(result, args)]
        lines += [
            printable(f"  Correction {own.id} ({own}) was not kept: {why}")
            for own, why in result.unkept.items()
        ]
        if result.balance and result.solution is not None and not args.explain:
            lines.append(f"  {result.balance}")
        if args.steady is not None:
            lines += [f"  {printable(line)}" for line in family.changes(result)]
        return "\n".join(lines + explanation if args.explain or result.solution is None else lines)


def _on_times(result: Result[Any], args: Namespace) -> list[str]:
    """What an explanation would say of learned times and promises, unless one is printed."""
    if args.explain or result.solution is None:
        return []
    notes = [own for own in result.notes if isinstance(own, TimeNote)]
    return [*notes, *(f"  {line}" for line in listed(result.learned_times, DIFFERENCES_SHOWN))]
