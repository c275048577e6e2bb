"""The columns of a list of jobs that state its operations' times, waits and needs."""

from collections.abc import Mapping, Sequence
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.scheduling.fields import STEP_FIELDS
from wellworn.scheduling.formats.job_columns import JobTable
from wellworn.scheduling.formats.line_columns import line_in_row
from wellworn.scheduling.formats.plant_tables import quantities_in
from wellworn.scheduling.formats.steps import previous_steps, times_by_line
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.operations import Step, Steps
from wellworn.scheduling.model.shop import Operation
from wellworn.tables.names import Spellings
from wellworn.tables.numbers import Notation
from wellworn.tables.titles import listed

WAITS = ("least_wait", "most_wait")


def resources_in(given: Any) -> dict[str, Any]:
    """From a mapping, or from texts such as "crew=3, mould A=1"."""
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    resources = {}
    for part in (part for text in listed(given) for part in text.split(",") if part.strip()):
        name, _, amount = map(str.strip, part.partition("="))
        if not (name and (number := float(Notation().parse([amount])[0])) >= 0):
            example = option("resources", "crew=3")
            raise InputError(f"{part!r} is no resource with its amount, as in {example}")
        resources[name] = number
    return resources


class StepColumns:
    """It takes its columns at once, so that they are not asked about."""

    def __init__(self, jobs: JobTable, resources: Mapping[str, Any], rate: str | None) -> None:
        """`rate` is the title of the rates, if there is a table of them."""
        self._rate, has_rates = rate or "", rate is not None
        self._jobs, self._resources, table = jobs, resources, jobs.table
        self._amounts = {
            name: table.use(title, f"need of {name}")
            for name in resources
            if (title := table.titled(name)) and title in table.free
        }
        keys = [*WAITS * bool(jobs.step_title), *["needs"] * bool(resources)]
        keys += ["quantity"] * has_rates
        self.titles = {key: title for key in keys if (title := STEP_FIELDS[key].take(table))}
        jobs.check_alike([*self._amounts.values(), *self.titles.values()])
        if has_rates and "quantity" not in self.titles:
            raise table.missing("for the quantities", f"name it with {option('quantity')}")
        if resources and not self._amounts and "needs" not in self.titles:
            remedy = f"call it as the resource is called, or name it with {option('needs')}"
            raise (jobs.routings or table).missing("for what each job needs", remedy)
        for key in STEP_FIELDS.keys() - {"step", *keys, *table.taken}:
            if table.named(key):
                other = {"needs": "resources", "quantity": "rates"}.get(key, "step")
                raise InputError(f"{option(key)} needs {option(other)} too")

    @property
    def is_plain(self) -> bool:
        """Whether each row is a whole job with one duration."""
        is_by_line = any("=" in cell for cell in self._jobs.cells("duration"))
        return not (self._jobs.step_title or self.titles or self._amounts or is_by_line)

    def arguments(
        self, times: TimeReader, lines: Sequence[str], due: list[Any] | None, turns: list[float]
    ) -> dict[str, Any]:
        """`turns` put steps in order that have no numbers."""
        jobs, table, blank = self._jobs, self._jobs.table, [None] * len(self._jobs.table)
        previous = [-1] * len(table)
        if jobs.step_title:
            previous = previous_steps(jobs.owners, table, jobs.step_title, turns)
        least, most = (
            times.lengths_in(table, self.titles[key]) if key in self.titles else blank
            for key in WAITS
        )
        for key, waits in zip(WAITS, (least, most), strict=True):
            for row in (row for row, wait in enumerate(waits) if wait and wait < 0 * wait):
                raise table.bad_cell(row, self.titles[key], "which is below 0")
        durations, needs = self._durations(times, lines), self._needs()
        steps = Steps(
            Step(
                jobs.owners[row],
                Operation(
                    name, duration=durations[row], wait=(least[row], most[row]), needs=needs[row]
                ),
                previous[row],
            )
            for row, name in enumerate(jobs.steps)
        )
        arguments: dict[str, Any] = {"operations": steps, "resources": self._resources}
        if title := self.titles.get("quantity"):
            numbers = quantities_in(table, title, self._rate, empty=0)
            amounts = zip(numbers, table.columns[title], strict=True)
            arguments["quantity"] = [amount if cell else None for amount, cell in amounts]
        return arguments | {"due": due and _on_last_steps(due, steps)}

    def _durations(self, times: TimeReader, lines: Sequence[str]) -> list[Any]:
        table, durations = self._jobs.table, list[Any]([None] * len(self._jobs.table))
        if not (title := self._jobs.titles.get("duration")):
            return durations
        (parts, owners), known = times_by_line(table), Spellings(lines)
        named: dict[str, list[str]] = {}
        for (row, cell), time in zip(owners, times.lengths_in(parts, title), strict=True):
            if cell not in named:
                named[cell] = [line_in_row(table, row, name, lines) for name in known.listed(cell)]
            by_line = dict.fromkeys(named[cell], time)
            durations[row] = (durations[row] or {}) | by_line if cell else time
        return durations

    def _needs(self) -> list[dict[str, float]]:
        table, known = self._jobs.table, Spellings(self._resources)
        cells = table.columns[self.titles["needs"]] if "needs" in self.titles else [""] * len(table)
        needs = [dict.fromkeys(known.listed(cell), 1.0) for cell in cells]
        for name, title in self._amounts.items():
            for own, amount in zip(needs, table.numbers(title, empty=0).tolist(), strict=True):
                own |= {name: amount} if amount else {}
        return needs


def _on_last_steps(due: list[Any], steps: Steps) -> list[Any]:
    """A due date that stands alone among a job's rows, or on several alike, is the job's."""
    due, earlier = list(due), {step.previous for step in steps}
    for rows in steps.rows_by_job().values():
        if len(dates := {due[row] for row in rows} - {None}) == 1:
            for row in rows:
                due[row] = None if row in earlier else next(iter(dates))
    return due
