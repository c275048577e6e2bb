"""One integer program in each MPS or LP file."""

from collections.abc import Sequence
from typing import Any

from wellworn.cli.families.family import Family
from wellworn.display import Columns
from wellworn.files.writing import TABLE_SUFFIXES, check_target
from wellworn.milp import Milp
from wellworn.result import Result


class Programs(Family):
    noun = "an integer program"
    options = ("encoding",)

    def __init__(self, encoding: str | None = None) -> None:
        self._encoding = encoding

    def read(self, file: str) -> list[Milp]:
        return [Milp.read(file, encoding=self._encoding)]

    def check_output(self, path: str, problem: Milp) -> None:
        check_target(path, (*TABLE_SUFFIXES, ".sol"))

    def table(self, result: Result[Any]) -> Columns:
        used = {name: value for name, value in result.solution.items() if value}
        return {"variable": list(used), "value": [f"{x:.10g}" for x in used.values()]}

    def summary(self, result: Result[Any]) -> str:
        values = result.solution.values()
        count = f"{sum(map(bool, values)):,} of {len(values):,} variables not zero"
        proved = result.bound is None or result.status == "optimal"
        bound = "" if proved else f", bound {result.bound:.10g}"
        sense = "maximised" if _milp(result).maximize else "minimised"
        return f"{count}, {sense} to {result.cost:.10g}{bound}, {result.status}"

    def write(self, results: Sequence[Result[Any]], path: str) -> None:
        (result,) = results
        _milp(result).write_solution(path, result.solution)

    def fields(self, result: Result[Any]) -> dict[str, Any]:
        return {"sense": "maximize" if _milp(result).maximize else "minimize"}


def _milp(result: Result[Any]) -> Milp:
    assert isinstance(result.problem, Milp)
    return result.problem


FAMILY = Programs
