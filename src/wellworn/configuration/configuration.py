"""The configuration problem as users state it, and the check of a parts list against it."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wellworn.configuration.catalogue import LARGEST_NUMBER, Amounts, Catalogue, amounts, require
from wellworn.configuration.counts import Counts
from wellworn.configuration.linear import as_milp, row_scales
from wellworn.configuration.planning import plan
from wellworn.configuration.rules import signature
from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Array, Description, Experience, Outcome, Prediction
from wellworn.core.result import Result
from wellworn.inference.predictor import Predictor
from wellworn.io import Dialect, write_table
from wellworn.io.report import ColumnReport
from wellworn.io.text import PathLike
from wellworn.io.writing import TABLE_SUFFIXES, check_target
from wellworn.search import State
from wellworn.search.forecast import PredictedRegion
from wellworn.search.problem import is_state

if TYPE_CHECKING:
    from wellworn.milp import Milp

Parts: TypeAlias = Mapping[Any, int]

# Past this many components, bounds from linear programming beat the compiled search.
LARGEST_SEARCHED = 12
# The shortfall that the check lets pass, in a resource's units. HiGHS works to half of it.
ROUNDING = 2e-6


class Configuration:
    """The cheapest counts of components with `offers @ counts >= demand`.

    `offers[resource, component]` is negative where a component needs the resource. `limits` caps
    the counts. `feasible(parts)` may reject a parts list, and `cost(parts)` replaces its price.
    A `Catalogue` may stand in for `offers`, with all that it holds left out.
    """

    column_reports: Sequence[ColumnReport] = ()
    """What was made of each table that it was read from."""

    def __init__(
        self,
        offers: ArrayLike | Catalogue,
        prices: Amounts | None = None,
        demand: Amounts | None = None,
        *,
        components: Iterable[Hashable] | None = None,
        resources: Iterable[Hashable] | None = None,
        limits: Amounts | None = None,
        feasible: Callable[[Parts], bool] | None = None,
        cost: Callable[[Parts], float] | None = None,
        label: str = "",
    ) -> None:
        if isinstance(offers, Catalogue):
            if any(given is not None for given in (prices, components, resources, limits)):
                raise InputError("a Catalogue has its own prices, names and limits")
            catalogue = offers
        elif prices is None:
            raise InputError("a configuration needs prices")
        else:
            catalogue = Catalogue(
                offers, prices, components=components, resources=resources, limits=limits
            )
        if demand is None:
            raise InputError("a configuration needs a demand")
        for name, function in ("feasible", feasible), ("cost", cost):
            if function is not None and not callable(function):
                raise InputError(f"{name} must be a function of a parts list, not {function!r}")
        wanted = amounts(demand, catalogue.listed_resources, "demand", "resource", 0)
        self.demand = wanted[catalogue.resource_order] + 0.0
        sane = np.abs(self.demand) <= LARGEST_NUMBER
        require(sane, catalogue.resources, "the demand for {!r} must be a number within 1e15")
        self.catalogue, self.feasible, self.cost, self.label = catalogue, feasible, cost, label
        self.is_linear = feasible is None and cost is None
        self.is_large = len(catalogue) > LARGEST_SEARCHED
        self.counts = Counts(self)
        self._least = self.demand - ROUNDING * catalogue.units - 1e-12 * np.abs(self.demand)

    @classmethod
    def read(cls, catalogue: Any, demands: Any, **options: Any) -> Self:
        """Read a catalogue and a table that holds one order."""
        orders = cls.read_orders(catalogue, demands, **options)
        if len(orders) > 1:
            raise InputError(f"there are {len(orders):,} orders: use Configuration.read_orders")
        return orders[0]

    @classmethod
    def read_orders(
        cls,
        catalogue: Any,
        demands: Any,
        *,
        sheet: str | None = None,
        catalogue_sheet: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        ignore: str | Iterable[str] | None = None,
        hidden_rows: str | None = None,
        **options: Any,
    ) -> list[Self]:
        """Read a catalogue and a table of orders. Each problem's `label` names its order."""
        from wellworn.configuration.reading import read_demands

        saved = {
            "encoding": encoding,
            "delimiter": delimiter,
            "decimal": decimal,
            "hidden_rows": hidden_rows,
        }
        if not isinstance(catalogue, Catalogue):
            catalogue = Catalogue.read(catalogue, sheet=catalogue_sheet, ignore=ignore, **saved)
        orders, report = read_demands(demands, catalogue, Dialect(sheet, **saved), ignore)
        problems = [
            cls(catalogue, demand=demand, **{"label": label, **options}) for label, demand in orders
        ]
        for problem in problems:
            problem.column_reports = (report, *catalogue.column_reports)
        return problems

    def __repr__(self) -> str:
        return f"<Configuration from {len(self.catalogue)} components>"

    @cached_property
    def milp(self) -> "Milp":
        """The same problem as an integer program, without the user's functions."""
        return as_milp(self.catalogue, self.demand, self.label)

    @property
    def is_delegated(self) -> bool:
        """Whether the memory holds this problem as an integer program."""
        return self.is_large and self.is_linear

    def parts(self, state: State) -> dict[Any, int]:
        counts = map(state.__getitem__, self.catalogue.places)
        return dict(zip(self.catalogue.listed, counts, strict=True))

    def tabulate(self, solution: Parts) -> dict[str, list[Any]]:
        """The components in use, each with its count and what it comes to."""
        catalogue, counts = self.catalogue, self._vector(solution)
        used = [place for place in catalogue.places if counts[place]]
        return {
            "component": [catalogue.components[place] for place in used],
            "count": counts[used].tolist(),
            "price": catalogue.prices[used].tolist(),
            "total": (catalogue.prices * counts)[used].tolist(),
        }

    def write(self, result: Result[Parts], path: PathLike) -> None:
        check_target(path, TABLE_SUFFIXES)
        write_table(path, result.table())

    def evaluate(self, solution: Parts) -> float:
        catalogue, counts = self.catalogue, self._vector(solution)
        require(counts <= catalogue.limits, catalogue.components, "{!r} is over its limit")
        supplied = catalogue.offers @ counts
        require(supplied >= self._least, catalogue.resources, "there is too little of {!r}")
        if self.is_linear:
            return math.fsum((catalogue.prices * counts).tolist())
        if (cost := self.counts.own_cost(tuple(counts.tolist()))) == math.inf:
            raise InputError("your own function rejects this parts list")
        return cost

    def encode(self, solution: Parts) -> Array:
        return self.milp.encode(solution) if self.is_delegated else self._vector(solution)

    def describe(self) -> Description:
        if self.is_delegated:
            program = self.milp.describe()
            resources = np.array(list(map(str, self.catalogue.resources)))
            features = {
                **program.features,
                "resources": resources,
                "scales": row_scales(self.catalogue),
            }
            return replace(program, features=features)
        # What was calibrated holds for one catalogue under one set of rules, so both are keys.
        keys = self.catalogue.keys
        if not self.is_linear:
            keys = [*keys, f"rules {signature(self.feasible)} {signature(self.cost)}"]
        arrays = {"catalogue": self.catalogue.cells, "demand": self.demand}
        return Description(
            "configuration",
            keys,
            arrays,
            label=self.label,
            recall=1,
            kinship=1,
            accepts=partial(is_state, len(self.catalogue)),
            accepts_model_state=partial(
                Predictor.accepts, len(self.counts.features), len(self.catalogue)
            ),
        )

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The order that was described, without any functions of the user's."""
        if description.kind == "milp":
            return cls._restore_delegated(description)
        names: dict[str, list[str]] = {}
        for role, _, name in (key.partition(" ") for key in description.keys):
            names.setdefault(role, []).append(name)
        cells = description.arrays["catalogue"]
        return cls(
            offers=cells[:-2],
            prices=cells[-2],
            demand=description.arrays["demand"],
            components=names["component"],
            resources=names["resource"],
            limits=cells[-1],
            label=description.label,
        )

    @classmethod
    def _restore_delegated(cls, description: Description) -> Self:
        from scipy.sparse import csc_array

        arrays, scales = description.arrays, description.features["scales"]
        entries = arrays["values"], arrays["rows"], arrays["starts"]
        matrix = csc_array(entries, shape=(len(scales), len(description.keys)), copy=True)
        matrix.check_format()
        return cls(
            offers=matrix.toarray() / scales[:, None],
            prices=arrays["c"],
            demand=arrays["row_bounds"][0] / scales,
            components=description.keys,
            resources=description.features["resources"].tolist(),
            limits=arrays["bounds"][1],
            label=description.label,
        )

    def search(self, experience: Experience, options: Options) -> Outcome:
        return plan(self, experience, options)

    def predict(self, experience: Experience, options: Options) -> Prediction:
        if not self.is_delegated:
            return PredictedRegion.of(self.counts, experience, options.confidence, self._vector)
        return self.milp.predict(experience, options)

    def _vector(self, solution: Parts) -> Array:
        names = self.catalogue.components
        if not hasattr(solution, "items"):
            raise InputError(f"a parts list maps components to counts, unlike {solution!r}")
        counts = amounts(solution, names, "count", "component", 0)
        whole = counts == counts.clip(0, 2**53).round()
        require(whole, names, "the count of {!r} must be a whole number, 0 or more")
        return counts.astype(np.int64)
