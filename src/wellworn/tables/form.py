"""A `Form` lists the sheets and the options from which one kind of problem is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wellworn.tables.field import Field, Setting, Type, by_key


@dataclass(frozen=True, eq=False)
class Role:
    """A sheet that a day may have, such as its orders or its vehicles."""

    key: str
    """The option that gives its file. The day's own sheet has none."""
    label: str
    hint: str
    fields: Mapping[str, Field] = field(default_factory=dict)
    """What its columns can be. A matrix has none."""
    column_option: str = ""
    """The option that names its columns, unless each field has an option of its own."""
    tabs: str = ""
    """Words in the name of its tab, in a workbook that holds the whole day."""
    signs: Sequence[Field] = ()
    """The fields that tell its tab by the header, where the tab's name does not."""
    is_rare: bool = False

    def field_of(self, title: str) -> str | None:
        """The key of the field that a title alone would be read as."""
        fields = (one for one in self.fields.values() if one.label and one.rank(title) is not None)
        return next((one.key for one in fields), None)


@dataclass(frozen=True, eq=False)
class Form:
    kind: str
    """The value of `--kind`."""
    noun: str
    groups: Mapping[str, Sequence[Field]]
    """Its options, under the headings of the help."""
    roles: Sequence[Role] = ()
    """The day's own sheet, then any list of sites, then the rest."""

    @cached_property
    def options(self) -> dict[str, Field]:
        return by_key(*(one for group in self.groups.values() for one in group))

    @property
    def day(self) -> Role:
        """The day's own sheet."""
        return self.roles[0]

    @property
    def shared(self) -> Sequence[Role]:
        """The sheets that all days share."""
        return self.roles[1:]

    def tab_key(self, role: Role) -> str:
        """The option that chooses a role's tab."""
        return "sheet" if role is self.day else f"{role.key}_sheet"

    def role(self, key: str) -> Role:
        return next(role for role in self.roles if role.key == key)


HISTORY = "plans that were carried out"
"""The heading of the options that only a history takes."""


def tab_option(key: str, noun: str) -> Field:
    """The option that chooses the tab of one of the files that all days share."""
    return Field(f"{key}_sheet", help=f"the tab of the {noun}", shape="NAME")


LEARN_TIMES = Field(
    "learn_times",
    type=Type.SWITCH,
    help="whether to plan with the times that the memory has learned; default: yes",
    shape="",
    setting=Setting("Times", choices={"": "As learned", "no": "As in your sheets"}),
)
ENCODING = Field(
    "encoding",
    help="that of the text files, such as cp1250; default: detected",
    shape="NAME",
    setting=Setting("Text encoding", "If letters look wrong, such as cp1250", is_rare=True),
)
SAVING = (
    Field("sheet", help="the tab, in a workbook with several", shape="NAME"),
    ENCODING,
    Field("delimiter", help="what stands between cells", shape="CHARACTER"),
    Field(
        "decimal",
        help="a point or a comma, where 1,234 could be either",
        shape="MARK",
        setting=Setting(
            "Decimal mark", choices={"": "As found", ".": "Point", ",": "Comma"}, is_rare=True
        ),
    ),
    Field(
        "hidden_rows",
        help="what to do with a sheet's hidden rows",
        choices=("skip", "keep"),
        setting=Setting(
            "Hidden rows", choices={"": "Ask", "skip": "Leave out", "keep": "Read"}, is_rare=True
        ),
    ),
    Field(
        "ignore",
        help="a column to plan without, as Notes or sites:Hours",
        shape="COLUMN",
        repeatable=True,
    ),
)
"""The options of every reader of tables."""

LAYOUT = (
    Field("header_row", help="the row of the titles; default: detected", shape="N"),
    Field(
        "dates",
        help="where 01/03/2027 could be either",
        choices=("day-first", "month-first"),
        setting=Setting(
            "Dates such as 3/2/2027",
            choices={"": "As found", "day-first": "Day first", "month-first": "Month first"},
            is_rare=True,
        ),
    ),
    Field(
        "skip",
        help="the words in a column of states that leave a row out",
        shape="A,B",
        setting=Setting("States to leave out", "Such as Z9, paused", is_rare=True),
    ),
    Field("ask_again", type=Type.SWITCH, help="drop what you said before of its columns", shape=""),
    Field("answers", shape=""),
)
"""The further options of the readers of days. `answers` is a memory's, which keeps the user's."""

MATRIX = (
    Field(
        "forbidden",
        help="a value in the matrix that means never, such as -1",
        shape="VALUE",
        repeatable=True,
        setting=Setting("Value that means never", "Such as -1", is_rare=True),
    ),
    Field(
        "blanks",
        help="what an empty cell of the matrix means",
        choices=("zero", "never"),
        setting=Setting(
            "An empty cell of a matrix means",
            choices={"": "Ask", "zero": "Zero", "never": "Never"},
            is_rare=True,
        ),
    ),
)
