"""What the command needs of a family, beyond what the memory does."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from wellworn.core.column_report import ColumnReport
from wellworn.core.display import Columns
from wellworn.core.result import Result
from wellworn.learning.stamps import Report


class Family(ABC):
    """Made once a run, so that the files which all problems share are read once.

    The options of its `Form` that were given reach `__init__` as keywords.
    """

    @abstractmethod
    def read(self, file: str) -> Sequence[Any]:
        """The problems in a file."""

    @abstractmethod
    def check_output(self, path: str, problem: Any) -> None:
        """Raise whatever would stop `write`, so that no search is spent in vain."""

    @abstractmethod
    def table(self, result: Result[Any]) -> Columns:
        """A solution as the terminal shows it."""

    @abstractmethod
    def summary(self, result: Result[Any]) -> str:
        """A solution in one line."""

    def keep_answers(self, file: str | None) -> None:  # noqa: B027
        """Have the memory keep what the options say of the columns that were read last."""

    def read_days(self, file: str) -> Sequence[Any]:
        """The problems in a table that may hold many days, the oldest first."""
        return self.read(file)

    def write(self, results: Sequence[Result[Any]], path: str) -> None:
        """Write the results of one file. At least one of them has a solution."""
        (result,) = results
        result.write(path)

    def title(self, file: str, result: Result[Any]) -> str:
        return file

    def left_out(self, result: Result[Any]) -> list[str]:
        """A line for each name that the result leaves out, with the reason."""
        return []

    def fields(self, result: Result[Any]) -> dict[str, Any]:
        """What the JSON object holds besides the fields of every result."""
        return {}

    def remarks(self, result: Result[Any]) -> list[str]:
        """What a user should know of the work that is under way."""
        return []

    def changes(self, result: Result[Any]) -> list[str]:
        """How a steady solution differs from the usual one."""
        return []


class EditedFamily(Family):
    """One whose plans people also make or edit by hand."""

    @abstractmethod
    def read_plans(self, file: str, *, dated: bool) -> Iterator[tuple[Any, Any]]:
        """Each problem in a table of plans, with its plan, which has been checked."""

    @abstractmethod
    def read_times(self, file: str) -> tuple[list[Report], Sequence[ColumnReport]]:
        """Any time stamps in a table, and what was made of its columns for them."""

    @abstractmethod
    def is_written(self, file: str) -> bool:
        """Whether a table of plans is one that wellworn wrote."""

    @abstractmethod
    def read_plan(self, file: str, problem: Any) -> Any:
        """The plan of a known problem, checked."""
