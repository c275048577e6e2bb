"""The two errors that wellworn raises on purpose, and the options that their messages name."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_OPTION = re.compile(r"\ufdd0(\[.*?\])\ufdd1")
"""Unicode keeps these two characters for a program's internal use."""


class Option(NamedTuple):
    """An option that would mend an error, and any values to give it."""

    name: str
    values: list[Any]

    def __str__(self) -> str:
        given = self.values[0] if len(self.values) == 1 else self.values
        return f"{self.name}={given!r}" if self.values else f"{self.name}="


def option(name: str, *values: object) -> str:
    """The placeholder for an `Option` in the message of an `InputError`."""
    return f"\ufdd0{json.dumps([name, values])}\ufdd1"


class InputError(ValueError):
    """A problem, plan, file or option that cannot be used. The message names the cause."""

    def __init__(self, cause: object = "", where: object = None) -> None:
        """`cause` may be another error, and `where` is a file or a line in it."""
        text = cause._template if isinstance(cause, InputError) else str(cause)
        self._template: str = text if where is None else f"{where}: {text}"
        self.options = [Option(*json.loads(found)) for found in _OPTION.findall(text)]
        super().__init__(self.worded(str))

    def worded(self, spell: Callable[[Option], str]) -> str:
        """The message with its options spelt in another way, as the command's flags are."""
        return _OPTION.sub(lambda found: spell(Option(*json.loads(found[1]))), self._template)


class StoreError(Exception):
    """A memory file that cannot be used. The file is left as it was."""
