"""Asking about the columns that no reader took, and that may state a rule.

A list of suspicious titles is never complete, so a column is judged by its cells too.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from wellworn.core.errors import InputError, option
from wellworn.tables.cells import (
    amounts,
    answer,
    only_clock_times,
    sample,
    several_days,
    stated,
    surely_times,
)
from wellworn.tables.field import Field
from wellworn.tables.form import Role
from wellworn.tables.names import parts_of
from wellworn.tables.numbers import looks_numeric
from wellworn.tables.states import (
    AVAILABLE,
    OTHER_PROCESSES,
    State,
    state_in_title,
    state_of,
    works,
)
from wellworn.tables.table import Table
from wellworn.tables.titles import folded, mentions

REMARKS = """note* comment* remark* instruction* description *bemerkung* notiz* opmerking* *phone*
    tel telefo* mobile fax e_mail contact time_zone (amount|invoice)_due balance*
    payment*"""
"""Free text and contacts, whose titles may hold any other word too, as "Driver notes" does."""
RECORDS = """order_(date|time|day) (date|time)_(of_)?order ordered created creation updated modified
    placed posting received entered registered since founded established timestamp actual invoice*
    birth* last_(visit*|order*|seen) purchase* bestel* auftragsdatum erstellt* commande
    last_delivery(_date)?$ pedido ordine zamowienia"""
"""What has happened already, which binds no plan."""
ADDRESSES = """zip* post_code* postal plz cp address* adres* street *strasse house* huisnr town city
    county region district state province country ort stadt ville"""
LABELS = f"""{ADDRESSES} id code no nr number ref* sku *nummer numer* size plate licen* reg
    registration vin year model make kennzeichen baujahr"""
"""Their cells may look like times or amounts."""
PRICES = "price* cost* value fee* charge* discount* tax vat preis* netto brutto prix eur usd gbp"
TIMES = """time times hour* minutes mins seconds duration eta *zeit *zeiten *dauer *tijd *tijden
    heure* horaire* duree hora* duracion tiempo tempo orario czas godzin* врем* *时间* *時間*"""

TIME = Field("time", "time")
SEVERAL_DAYS = Field("days", "choice of day")
STATUS = Field("status", "status", label="Status")
FLAG = Field("flag", "mark on one row")
MEASURE = Field("measure", "limit or a cost")


class Question(NamedTuple):
    title: str
    seems: Field


class UnclearColumnsError(InputError):
    """Columns that may state rules, to which the plan would not keep."""

    questions: Sequence[Question] = ()
    advice = ""


class Judge(NamedTuple):
    """What the columns of one table could be."""

    fields: Collection[Field]
    """The rules that a title may suggest."""
    names: Mapping[Field, Collection[str]] = {}
    """For a field whose cells name things, such as lines or skills, all that there are."""
    of_resources: bool = False
    """Whatever is measured of a vehicle or a line is likely to bind, in any language."""

    def questions(self, table: Table, titles: Iterable[str] | None = None) -> list[Question]:
        """One for each of `titles`, by default the unused ones, that seems to state a rule."""
        titles = table.unused if titles is None else titles
        found = ((title, self._seems(title, table.columns[title])) for title in titles)
        return [Question(title, seems) for title, seems in found if seems]

    def _seems(self, title: str, column: Sequence[str]) -> Field | None:
        if not (cells := stated(column)):
            return None
        if mentions(title, REMARKS):
            return TIME if all(only_clock_times([cell]) for cell in cells) else None
        if found := next((one for one in self.fields if one.recognises(title, cells)), None):
            return found
        if mentions(title, RECORDS) and not mentions(title, "by must"):
            return None
        if mentions(title, TIMES) or only_clock_times(cells):
            return TIME
        if state := self._as_states(title, column, cells):
            return state
        if not mentions(title, ADDRESSES) and (found := self._as_names(cells)):
            return found
        if mentions(title, LABELS) or (mentions(title, PRICES) and not self.of_resources):
            return None
        if surely_times(cells):
            return TIME
        if several_days(cells):
            return SEVERAL_DAYS
        if self.of_resources and amounts(cells) and not mentions(title, "name type"):
            return MEASURE
        return FLAG if _marks_rows(column, any_number=self.of_resources) else None

    def _as_states(self, title: str, column: Sequence[str], cells: Sequence[str]) -> Field | None:
        """The field of states, if some row may be one that is not to be planned."""
        is_titled = mentions(title, "status zustand etat")
        if self.of_resources:
            is_off = works(title) is not None or is_titled or False in map(works, cells)
            return AVAILABLE if is_off and {*map(works, cells)} != {True} else None
        if yes := state_in_title(title):
            said = {answer(cell) is not False for cell in sample(column)}
            return STATUS if (yes is not State.OPEN) in said else None
        states = list(map(state_of, cells))
        over = {*states} - {None, State.OPEN}
        if mentions(title, OTHER_PROCESSES):
            over.discard(State.DONE)
        is_known = 2 * states.count(None) <= len(states) or State.WITHDRAWN in over
        return STATUS if (over and is_known) or (is_titled and None in states) else None

    def _as_names(self, cells: Sequence[str]) -> Field | None:
        words = [cell for cell in cells if not looks_numeric(cell)]
        for field, names in self.names.items() if words else ():
            known = set(map(folded, names))
            named = sum(not known.isdisjoint(parts_of(word)) for word in words)
            if 2 * named >= len(words):
                return field
        return None


def _marks_rows(column: Sequence[str], *, any_number: bool) -> bool:
    """Whether a column of yes and no sets one row, or `any_number` of rows, apart from the rest."""
    said = {cell: answer(cell) for cell in sample(column)}
    if None in said.values() or len(column) < 2:
        return False
    answers = [said.get(cell) for cell in column]
    yeses, noes = answers.count(True), answers.count(False)
    return 0 < yeses < len(column) and (any_number or yeses == 1 or (noes == 1 and yeses > 2))


def ask(
    table: Table, questions: Sequence[Question], role: Role | None = None, advice: str = ""
) -> None:
    """Stop, if there are questions. `advice` is for columns that no field of the `role` takes."""
    if not questions:
        return
    causes = ", ".join(
        f"{title!r} looks like {'an' if seems.noun[0] in 'aeiou' else 'a'} {seems.noun}"
        for title, seems in questions
    )
    them = "it" if len(questions) == 1 else "them"
    taken = set(table.taken)
    namings = list(filter(None, (_naming(taken, role, *question) for question in questions)))
    remedies = [f"to read {them} so, say {' '.join(namings)}"] if namings else []
    remedies += [advice] if advice and len(namings) < len(questions) else []
    remedies += [f"to plan without {them}, say {option('ignore', *(q.title for q in questions))}"]
    error = UnclearColumnsError(
        f"{causes}, and the plan would not keep to {them}",
        remedy="; ".join(remedies),
        at=table.source._replace(column=questions[0].title),
    )
    error.questions, error.advice = questions, advice
    raise error


def _naming(taken: set[str], role: Role | None, title: str, seems: Field) -> str | None:
    """The option that would have the column read as what it seems, if this sheet has one."""
    if role is None or (field := role.fields.get(seems.key)) is None:
        return None
    if (field.key in taken and not field.repeatable) or mentions(title, "not_with except never"):
        return None
    taken.add(field.key)
    if role.column_option:
        return option(role.column_option, f"{field.key}={title}") if field.label else None
    return option(field.key, title) if field.help else None
