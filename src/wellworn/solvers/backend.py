"""What all the libraries' solvers share: the memory, the options, and rows collected one by one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scipy import sparse

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.result import Result, finished
from wellworn.memory import Memory, solve
from wellworn.memory.cycle import Keywords
from wellworn.milp import Milp
from wellworn.milp.settings import checked_settings

SOLVE_OPTIONS = {*Keywords.__annotations__, "remember"}
SYNONYMS = {
    "mip_rel_gap": "gap",
    "time_limit": "seconds",
    "random_seed": "seed",
    "threads": "threads",
}
"""HiGHS's names for options of `solve`."""


class Backend:
    """`keywords` are the options of `solve`, and any others are HiGHS's, as are `options`.

    Both are checked at once, before a model is converted.
    """

    def __init__(
        self, memory: Memory | None, options: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        if not isinstance(memory, Memory | None):
            raise InputError(f"expected a Memory, such as Memory('plans.db'), not {memory!r}")
        self._memory = memory
        self._keywords = {name: keywords.pop(name) for name in SOLVE_OPTIONS & keywords.keys()}
        Options(**{name: value for name, value in self._keywords.items() if name != "remember"})
        self._options = {**checked_settings(options), **checked_settings(keywords)}

    def updated(self, keywords: Mapping[str, Any]) -> "Backend":
        """With more options, which overrule the present ones under either of their names."""
        new = Backend(self._memory, **keywords)
        overruled = {SYNONYMS.get(name) for name in new._options}
        kept = {name: value for name, value in self._keywords.items() if name not in overruled}
        new._keywords, new._options = kept | new._keywords, self._options | new._options
        return new

    def solve(self, *, verbose: bool = False, **model: Any) -> Result[Any]:
        """Takes the keywords of `Milp`. `verbose` shows HiGHS's log."""
        milp = Milp(
            **model, options={**self._options, **({"output_flag": True} if verbose else {})}
        )
        result = (solve if self._memory is None else self._memory.solve)(milp, **self._keywords)
        # A library's user does not look at `interrupted`, so Ctrl-C must end their loop.
        return result if self._keywords.get("stop") else finished(result)


@dataclass
class Rows:
    lower: list[float | None] = field(default_factory=list)
    upper: list[float | None] = field(default_factory=list)
    _columns: list[int] = field(default_factory=list)
    _values: list[float] = field(default_factory=list)
    _starts: list[int] = field(default_factory=lambda: [0])

    def add(
        self,
        columns: Iterable[int],
        values: Iterable[float],
        lower: float | None,
        upper: float | None,
    ) -> None:
        self._columns += columns
        self._values += values
        self._starts.append(len(self._columns))
        self.lower.append(lower)
        self.upper.append(upper)

    def keywords(self, columns: int) -> dict[str, Any]:
        """Those of `Milp`, where the first row is the objective."""
        entries = self._values, self._columns, self._starts
        matrix = sparse.csr_array(entries, shape=(len(self.lower), columns), dtype=float)
        return {
            "c": matrix[[0]].toarray()[0],
            "A": matrix[1:],
            "row_lower": self.lower[1:],
            "row_upper": self.upper[1:],
        }
