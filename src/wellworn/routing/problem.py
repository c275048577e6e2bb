"""What `Tour` and `Fleet` share. Each builds an `Instance`, and all else follows from that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from wellworn.core.arrays import Floats
from wellworn.core.comparing import Kept, Terms
from wellworn.core.problem import Array, Experience, Usual
from wellworn.plans.problem import PlanProblem
from wellworn.plans.table import Aside
from wellworn.plans.violation import Violation
from wellworn.routing.check import check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Plan
from wellworn.routing.model.sites import Name, Sites
from wellworn.routing.model.solutions import plan_of, solution_of
from wellworn.routing.reuse import layouts
from wellworn.routing.reuse.cases import encoded, recalled_plan

if TYPE_CHECKING:
    from wellworn.plans.writer import PlanWriter
    from wellworn.routing.formats.reader import ProblemData
    from wellworn.routing.formats.vroom_day import VroomDay


class RoutingProblem(PlanProblem):
    fatal_rules = ("unassigned", "vehicles", "forbidden")

    instance: Instance
    vroom: "VroomDay | None" = None
    """The VROOM request that it was read from, which its response repeats in part."""
    faults: Sequence[Violation] = ()
    """For a day of a history, where it had other vehicles than the options say."""
    aside: Mapping[str, Aside] = {}
    """The lines of those that are `set_aside`."""

    @classmethod
    def from_data(cls, data: "ProblemData") -> Self:
        """The problem that a reader found in a file."""
        build: Callable[..., Self] = cls
        with data.locating():
            arguments = data.lines.arguments(data.arguments) if data.lines else data.arguments
            problem = build(data.customers, **arguments)
        problem.column_reports, problem.vroom = data.reports, data.vroom
        problem.faults, problem.set_aside = data.faults, data.set_aside
        problem.aside = data.aside
        return problem

    def __len__(self) -> int:
        return len(self.instance)

    @property
    def sites(self) -> Sites:
        return self.instance.sites

    @property
    def names(self) -> Sequence[Name]:
        return self.instance.sites.names

    def path(self, stops: Iterable[Name]) -> Floats:
        """The line through these stops in turn, as rows of latitude and longitude, or of x and y.

        It follows the streets if there are roads, and is straight otherwise. No depot is added.
        """
        return self.sites.path(self.sites.rows(stops))

    def _judged(self, solution: Any) -> Evaluation:
        return check(self.instance, plan_of(self.instance, solution))

    @property
    def terms(self) -> Terms:
        is_priced = any(
            kind.fixed_cost or kind.cost_per_hour or kind.overtime for kind in self.instance.types
        )
        return Terms(better="cheaper", worse="dearer") if is_priced else Terms()

    def kept(self, theirs: Any, ours: Any) -> Kept:
        """The shares of the first plan's customers and legs that the second keeps."""
        from wellworn.routing.agreement import kept

        return kept(self.instance, plan_of(self.instance, theirs), plan_of(self.instance, ours))

    def encode(self, solution: Any) -> Array:
        return encoded(self.instance, plan_of(self.instance, solution))

    def decode(self, experience: Experience, solution: Array) -> Any:
        return solution_of(self.instance, self._stored_plan(experience, solution))

    def habits(self, experience: Experience) -> list[str]:
        from wellworn.routing.reuse.planning import habits_in

        assert experience.same
        plan = self._stored_plan(experience, experience.same.uses[-1].solution)
        return habits_in(self.instance, experience, plan)

    def usual(self, experience: Experience) -> Usual | None:
        from wellworn.routing.reuse.habit import Habit
        from wellworn.routing.reuse.planning import UsualRoutes

        habit = Habit.of(self.instance, experience, self.instance.usual_times, trials=False)
        return UsualRoutes(habit) if habit else None

    layout, places = staticmethod(layouts.layout), staticmethod(layouts.places)

    def _stored_plan(self, experience: Experience, solution: Array) -> Plan:
        assert experience.same
        return recalled_plan(self.instance, experience, experience.same, solution)

    def tabulate(self, solution: Any) -> dict[str, list[Any]]:
        from wellworn.routing.formats.plan_table import plan_table

        return plan_table(self.instance, self._judged(solution), self.set_aside, self.aside).columns

    def writer(self) -> "PlanWriter":
        from wellworn.routing.formats.plan_writing import RouteWriter

        return RouteWriter(self.instance, self.label, self.vroom, self.aside)
