"""`Milp`: a `Model` joined to its files, to the memory and to the search."""

import os
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import csc_array

from wellworn.core.errors import InputError, naming
from wellworn.core.options import Options
from wellworn.core.problem import Case, Description, Experience, Outcome
from wellworn.core.result import Result
from wellworn.milp.formats import highs_model, read_model
from wellworn.milp.layout import Layout
from wellworn.milp.matching import Matcher
from wellworn.milp.model import Model, Values
from wellworn.milp.search import Search
from wellworn.milp.solutions import read_solution, write_solution
from wellworn.milp.sos import listed_sets
from wellworn.milp.tuning import Tuning
from wellworn.milp.warm_start import PredictedBox, predict


class Milp(Model):
    __doc__ = Model.__doc__

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        maximize: bool | None = None,
        encoding: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Read an MPS or LP file, gzipped or not. `maximize` gives the sense that it lacks."""
        if maximize not in (None, True, False):
            raise InputError(f"maximize must be True or False, not {maximize!r}")
        with naming(path):
            return cls(**read_model(path, encoding, maximize), options=options)

    @classmethod
    def from_highs(cls, model: Any) -> Self:
        """Copy a `highspy.Highs` with its options, or a `HighsModel` or `HighsLp`."""
        return cls(**highs_model(model))

    def tabulate(self, solution: Mapping[Any, Any]) -> dict[str, list[Any]]:
        return {"variable": list(map(str, solution)), "value": list(solution.values())}

    def write(self, result: Result[Values], path: str | os.PathLike[str]) -> None:
        write_solution(result, path)

    def read_solution(self, path: str | os.PathLike[str]) -> dict[Any, float]:
        """Read and check what `Result.write`, or another solver, wrote."""
        solution = read_solution(path)
        with naming(path):
            self.evaluate(solution)
        return dict(zip(self.names, [solution.get(text, 0.0) for text in self.texts], strict=True))

    def describe(self) -> Description:
        stated = self.stated
        arrays = {
            "c": self.sign * stated.c,
            "objective": np.array([self.maximize, self.sign * stated.offset]),
            "values": stated.matrix.data,
            "rows": stated.matrix.indices.astype(np.int32),
            "starts": stated.matrix.indptr.astype(np.int32),
            "row_bounds": np.array([stated.row_lower, stated.row_upper]),
            "bounds": np.array([stated.lower, stated.upper]),
            "kinds": np.array([stated.integer, self.semi]),
        }
        if self.sets:
            arrays["sets"] = self.sets.table()
        recall = Tuning.recalled_values // max(stated.matrix.shape)
        # A linear program needs only its series, which holds the last basis.
        is_linear = not self.program.integer.any()
        return Description(
            "milp",
            self.keys,
            arrays,
            {**({} if is_linear else self.sketches), **self.layout._asdict()},
            label=self.label,
            maximize=self.maximize,
            recall=1 if is_linear else min(max(recall, Tuning.min_cases), Tuning.max_cases),
            least_overlap=Tuning.min_overlap,
            accepts=_is_sound,
            accepts_model_state=lambda state: all(
                a.dtype in (float, np.uint8) for a in state.values()
            ),
            matcher=Matcher(self.keys, self.layout),
            has_predictors=not is_linear,
        )

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The model that was described, without the names of its rows or its options."""
        arrays, keys = description.arrays, description.keys
        entries = arrays["values"], arrays["rows"], arrays["starts"]
        matrix = csc_array(entries, shape=(arrays["row_bounds"].shape[1], len(keys)), copy=True)
        matrix.check_format()
        numbered = all(key.startswith(f"{j}@") for j, key in enumerate(keys))
        names = range(len(keys)) if numbered else keys
        sets: dict[str, Any] = listed_sets(arrays["sets"], names) if "sets" in arrays else {}
        return cls(
            arrays["c"],
            matrix,
            row_lower=arrays["row_bounds"][0],
            row_upper=arrays["row_bounds"][1],
            lower=arrays["bounds"][0],
            upper=arrays["bounds"][1],
            integer=arrays["kinds"][0],
            semi=arrays["kinds"][1],
            maximize=description.maximize,
            offset=arrays["objective"][1],
            names=None if numbered else keys,
            label=description.label,
            **sets,
        )

    def search(self, experience: Experience, options: Options) -> Outcome:
        return Search(self, experience, options).run()

    def predict(self, experience: Experience, options: Options) -> PredictedBox:
        return predict(self, experience, options)


def _is_sound(case: Case) -> bool:
    names = case.features.keys() & {"sketch", "placed_sketch", "relaxed", "search"}
    arrays = case.solution, *(case.features[name] for name in names)
    is_numeric = all(array.dtype.kind in "iuf" for array in arrays)
    return is_numeric and Layout.is_sound(case.features, len(case.key_ids))
