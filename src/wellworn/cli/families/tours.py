"""One route or one sequence of jobs in each file."""

from typing import Any

from wellworn.cli.families.routing import Routing
from wellworn.core.display import Columns
from wellworn.core.result import Result
from wellworn.plans.table import without_left_out
from wellworn.routing.formats.stop_columns import PLAN_TITLES
from wellworn.routing.formats.tour_reader import TourReader
from wellworn.routing.tour import Tour


class Tours(Routing):
    problem_type, reader_type = Tour, TourReader

    def table(self, result: Result[Any]) -> Columns:
        assert isinstance(result.problem, Tour)
        table, family = without_left_out(result.table()), result.problem.sites.family
        titles = *PLAN_TITLES[:-1], family
        return {title: table[title] for title in titles if title and title in table}

    def fields(self, result: Result[Any]) -> dict[str, Any]:
        return self._table_and_costs(result)


FAMILY = Tours
