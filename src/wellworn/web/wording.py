"""The page's wording of an `InputError`, in which options are the page's own controls."""

from wellworn.core.errors import InputError, Option, Place, Wording
from wellworn.routing.formats.master_data import NoPlacesError
from wellworn.routing.model.visits import Contradiction
from wellworn.scheduling.formats.order_progress import UnknownProgressError
from wellworn.tables.answers import IGNORE
from wellworn.tables.questions import SEVERAL_DAYS, UnclearColumnsError
from wellworn.tables.table import NoRowsError
from wellworn.tables.tabs import SeveralTabsError
from wellworn.web.kind import Kind, setting_key

NOT_USED = "Do not use"
TAB, HEADER = "Worksheet", "Titles are in"
OTHER_OPTIONS = {
    IGNORE: f"“{NOT_USED}”",
    "sheet": f"“{TAB}”",
    "header_row": f"“{HEADER}”",
    "roads": "a road map",
    "max_snap": "limit",
    "now": "the time",
}
"""The words for those that are no setting, sheet or column."""
ADVISED = ("resources", "rates")
"""A column that needs one of these cannot be settled in its own list."""
REMEDIES = {
    SeveralTabsError: f"choose its “{TAB}” below",
    NoRowsError: "there is nothing to plan, so load another sheet",
    UnknownProgressError: "if it is in today's plan, undo this, say until when all went as planned "
    "or report its first step, and then use “Update, and keep the plan”. Or else clear its status",
    NoPlacesError: "choose its columns of latitude and longitude below, or add a sheet of “Sites” "
    "or “Distances”",
}
WITH_MAP = ". Or choose its columns of “Address”"
WITHOUT_MAP = ". To plan from addresses, start wellworn with --addresses and a map file"
NO_PLACES = "it does not say where the orders are"


class PageWording(Wording):
    def __init__(self, kind: Kind, *, placed: bool = True) -> None:
        """An error in what the planner typed is not `placed`: it lies in no row of a file."""
        self._kind, self._placed = kind, placed

    def place(self, place: Place) -> str:
        return str(place._replace(unit="row")) if self._placed else ""

    def cause(self, error: InputError) -> str:
        if isinstance(error, Contradiction):  # The page gives its facts no numbers.
            return error.fault
        return NO_PLACES if isinstance(error, NoPlacesError) else super().cause(error)

    def remedy(self, error: InputError) -> str:
        if isinstance(error, UnclearColumnsError):
            return self._choices(error)
        if isinstance(error, NoPlacesError):
            return REMEDIES[NoPlacesError] + (WITH_MAP if self._kind.has_map else WITHOUT_MAP)
        return REMEDIES.get(type(error)) or super().remedy(error)

    def _choices(self, error: UnclearColumnsError) -> str:
        seems = [question.seems for question in error.questions]
        if SEVERAL_DAYS in seems and "order_days" not in self._kind.form.options:
            return f"load one day at a time, or choose “{NOT_USED}” below"
        if any(own.name in ADVISED for own in error.options):
            return f"{self.spelt(error.advice)}, or choose “{NOT_USED}” below"
        like = f", such as “{seems[0].label}”" if seems[0].label else ""
        return f"choose below what such a column holds{like}, or “{NOT_USED}”"

    def option(self, option: Option) -> str:
        kind, name = self._kind, option.name
        field = kind.form.options.get(name)
        if field and (setting := kind.settings.get(setting_key(field))):
            values = [setting.choices.get(value, value) for value in map(str, option.values)]
            return f"“{': '.join([setting.label, *values])}”"
        labels = [role.label for role in kind.form.roles if role.key == name]
        labels += [role.fields[name].label for role in kind.form.roles if name in role.fields]
        if label := next(filter(None, labels), None):
            return f"“{label}”"
        return OTHER_OPTIONS.get("sheet" if name.endswith("_sheet") else name, "the column's list")
