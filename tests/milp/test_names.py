"""No name changes a model: each file is written by a modelling library, or as Gurobi writes it."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import wellworn as ww

KEYWORDS = [
    *["gen", "general", "Generals", "bin", "binary", "Binaries", "semi", "integer", "sos"],
    *["st", "end", "End", "free", "inf", "infinity", "nan", "bounds", "Bounds", "max", "min"],
    *["e1", "E5", "name", "NAME", "ROWS", "RHS", "RANGES", "BOUNDS", "MARKER", "ENDATA", "x"],
]
MARKED = ["x[0]", "x[a-b,1]", "a*b", "c+d", "2y", "-q", "p<=q", "a\\b", "*s", "$d", "(c", "é"]
GUROBI = "\\ Model shop\n\\ LP format - for model browsing. Use MPS format for full detail.\n"


@dataclass
class Knapsack:
    """Its limit is fractional, so the optimum changes if a variable stops being whole."""

    names: list
    profits: list
    weights: list
    upper: list
    row: str = "room"
    limit: float = 7.5

    def total(self, factors, variables):
        return sum(factor * variable for factor, variable in zip(factors, variables, strict=True))

    def check(self, path, enumerated):
        model = ww.Milp.read(path)
        zeros = np.zeros(len(self.names))
        least = enumerated(
            -np.array(self.profits), [self.weights], -np.inf, self.limit, zeros, self.upper
        )
        assert f"{len(zeros)} variables ({len(zeros)} integer)" in repr(model)
        assert ww.solve(model).cost == pytest.approx(-least)


@st.composite
def knapsacks(draw, names):
    chosen = draw(st.lists(st.sampled_from(names), min_size=1, max_size=5, unique=True))
    numbers = st.lists(st.integers(1, 3), min_size=len(chosen), max_size=len(chosen))
    row = draw(st.sampled_from([name for name in KEYWORDS if name not in chosen]))
    return Knapsack(chosen, draw(numbers), draw(numbers), draw(numbers), row)


def by_pulp(case, path):
    pulp = pytest.importorskip("pulp")
    problem = pulp.LpProblem("shop", pulp.LpMaximize)
    variables = [
        problem.add_variable(name, 0, upper, "Integer")
        for name, upper in zip(case.names, case.upper, strict=True)
    ]
    problem += case.total(case.profits, variables)
    problem += case.total(case.weights, variables) <= case.limit, case.row
    (problem.writeLP if path.suffix == ".lp" else problem.writeMPS)(str(path))


def by_pyomo(case, path):
    pyo = pytest.importorskip("pyomo.environ")
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(len(case.names)), domain=pyo.Integers)
    variables = list(model.x.values())
    for variable, upper in zip(variables, case.upper, strict=True):
        variable.bounds, variable.domain = (0, upper), pyo.Binary if upper == 1 else pyo.Integers
    model.profit = pyo.Objective(expr=case.total(case.profits, variables), sense=pyo.maximize)
    model.room = pyo.Constraint(expr=case.total(case.weights, variables) <= case.limit)
    labels = {f"x[{j}]": name for j, name in enumerate(case.names)} | {"room": case.row}
    model.write(str(path), io_options={"labeler": lambda part: labels.get(part.name, part.name)})


def as_gurobi(case, path):
    def terms(factors):
        pairs = zip(factors, case.names, strict=True)
        return "\n   + ".join(name if factor == 1 else f"{factor} {name}" for factor, name in pairs)

    upper = dict(zip(case.names, case.upper, strict=True))
    generals = [name for name in upper if upper[name] > 1]
    lines = ["Maximize", f"  {terms(case.profits)}", "Subject To"]
    lines += [f" {case.row}: {terms(case.weights)} <= {case.limit}", "Bounds"]
    lines += [f" {name} <= {upper[name]}" for name in generals]
    if binaries := [name for name in upper if upper[name] == 1]:
        lines += ["Binaries", " " + " ".join(binaries)]
    if generals:
        lines += ["Generals", " " + " ".join(generals)]
    path.write_text(GUROBI + "\n".join([*lines, "End\n"]), encoding="utf-8")


@pytest.mark.parametrize(
    ("write", "suffix"),
    [(by_pulp, "lp"), (by_pulp, "mps"), (by_pyomo, "lp"), (by_pyomo, "mps"), (as_gurobi, "lp")],
)
@settings(max_examples=60, deadline=None)
@given(case=knapsacks(KEYWORDS))
@example(case=Knapsack(["a", "gen", "name", "NAME"], [1, 3, 2, 1], [2, 3, 1, 3], [3, 3, 2, 1]))
@example(case=Knapsack(["Binaries", "End", "x"], [3, 1, 2], [3, 1, 2], [3, 1, 2]))
@example(case=Knapsack(["Binaries", "A"], [3, 2], [3, 2], [1, 3]))
def test_keywords_as_names(tmp_path_factory, enumerated, write, suffix, case):
    path = tmp_path_factory.getbasetemp() / f"keywords.{suffix}"
    write(case, path)
    case.check(path, enumerated)


@pytest.mark.parametrize(
    ("write", "suffix"), [(by_pulp, "lp"), (by_pulp, "mps"), (as_gurobi, "lp")]
)
@pytest.mark.filterwarnings("ignore:The name .* has illegal characters")
@settings(max_examples=60, deadline=None)
@given(case=knapsacks([*MARKED, "gen", "x"]))
def test_marks_in_names(tmp_path_factory, enumerated, write, suffix, case):
    path = tmp_path_factory.getbasetemp() / f"marks.{suffix}"
    write(case, path)
    case.check(path, enumerated)


@pytest.mark.parametrize("explicit", [False, True])
def test_linopys_keywords_and_unused_variables(tmp_path, explicit):
    model = pytest.importorskip("linopy").Model()
    gen = model.add_variables(lower=0, name="gen", integer=True)
    end = model.add_variables(name="end", binary=True)
    model.add_variables(name="bin", binary=True)
    model.add_constraints(2 * gen + 2 * end <= 5)
    model.add_objective(gen + 2 * end, sense="max")
    model.to_file(tmp_path / "model.lp", progress=False, explicit_coordinate_names=explicit)
    assert ww.solve(ww.Milp.read(tmp_path / "model.lp")).cost == 3


def solved(folder, text, name="model.lp"):
    (folder / name).write_text(text)
    return ww.solve(ww.Milp.read(folder / name))


SHOP = """Maximize
  3 make[0] + 2 a*b + make[New York,a-b] + 7 Constant
Subject To
 hours[mon,1]: make[0] + a*b + make[New York,a-b] <= 4.5
 empty: <= 3
Lazy Constraints 2
 lazy: make[0] <= 2
User Cuts
 cut: a*b <= 1
Bounds
 Constant = 1
Binaries
 a*b
Generals
 make[0] make[New York,a-b]
End
"""
PLAN = {"make[0]": 2, "a*b": 1, "make[New York,a-b]": 1}


def test_gurobis_sections_and_constant(tmp_path):
    result = solved(tmp_path, GUROBI + SHOP)
    assert (result.cost, result.solution) == (16, PLAN)


def test_gurobis_names_need_no_header(tmp_path):
    result = solved(tmp_path, SHOP)
    assert (result.cost, result.solution) == (16, {**PLAN, "Constant": 1})


def test_gurobis_file_may_be_edited_by_hand(tmp_path):
    assert solved(tmp_path, GUROBI + SHOP.replace("make[0] <= 2", "2make[0]<=2")).cost == 14


def test_lazy_rows_in_mps(tmp_path):
    text = "ROWS\n N o\nLAZYCONS 2\n G lazy\nCOLUMNS\n x o 1 lazy 1\nRHS\n b lazy 2 o -7\nENDATA\n"
    assert solved(tmp_path, text, "model.mps").cost == 9


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("empty: <= 3", "g: a*b = 1 -> make[0] = 0", "line 7 has an indicator constraint"),
        ("empty: <= 3", "q: [ make[0] ^2 ] <= 4", "line 7 has quadratic terms"),
        ("7 Constant", "[ 2 make[0] * a*b ] / 2", "line 4 has quadratic terms"),
        ("End", "SOS\n s: S2 :: a*b:1 make[0]:1\nEnd", "needs distinct weights"),
        ("End", "General Constraints\n g: a*b = ABS ( make[0] )\nEnd", "general constraints"),
        ("End", "PWLObj\n a*b: (0, 0) (1, 1)\nEnd", "piecewise-linear"),
        ("End", "Scenario dry\nBounds\n a*b <= 0\nEnd", "scenarios"),
        ("Maximize", "Maximize multi-objectives\n first: Priority=1", "multiple objectives"),
        ("empty: <= 3", "own: Constant <= 3", "'Constant' is both"),
        ("empty: <= 3", "zero: a*b + 0 <= 3", "a number as a name"),
        ("empty: <= 3", "edit: -make[0] <= 3", "is no name"),
    ],
)
def test_what_cannot_be_honoured_is_refused_in_one_line(tmp_path, old, new, cause):
    with pytest.raises(ww.InputError, match=cause) as refusal:
        solved(tmp_path, GUROBI + SHOP.replace(old, new))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("ENDATA", "INDICATORS\n IF r x 1\nENDATA", "indicator constraints"),
        ("ENDATA", "QCMATRIX r\n x x 1\nENDATA", "quadratic terms"),
        ("ENDATA", "ENDATA\nNAME more\nQSECTION o\n x x 1\nENDATA", "quadratic terms"),
        ("ENDATA", "GENCONS\n ABS g\n x\nENDATA", "general constraints"),
        ("ENDATA", "SOS\n S1 s\n y 1\nENDATA", "a column and its weight"),
        ("N o", "N o 1 1 0 0", "multiple objectives"),
    ],
)
def test_mps_sections_that_cannot_be_honoured(tmp_path, old, new, cause):
    text = "ROWS\n N o\n G r\nCOLUMNS\n x o 1 r 1\nENDATA\n"
    with pytest.raises(ww.InputError, match=cause):
        solved(tmp_path, text.replace(old, new), "model.mps")
