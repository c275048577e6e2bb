import csv
import gzip

import highspy
import pytest

import wellworn as ww

MPS = """NAME small
{sense}ROWS
 N profit
 L hours
COLUMNS
 MARKER 'MARKER' 'INTORG'
 x profit 3 hours 2
 MARKER 'MARKER' 'INTEND'
RHS
 rhs hours 9
BOUNDS
 UP bound x 10
ENDATA
"""
LP = "Maximize\n profit: 3 x\nSubject To\n hours: 2 x <= 9\nGeneral\n x\nEnd\n"
PLAIN = MPS.format(sense="")
BOUNDED = LP.replace("3 x", "3 x + pick").replace(
    "General\n x", "Bounds\n 0 <= x <= 9\n 0 <= pick <= 1\nBinary\n pick"
)
FIXED = """NAME          small
ROWS
 N  the loss
 L  my hours
COLUMNS
    big x     the loss  -3             my hours  2
    y         my hours  1              the loss  -2
RHS
    RHS       my hours  9
BOUNDS
 UI BND       big x     10
 BV BND       y
ENDATA
"""


def read(folder, name, text):
    data = text if isinstance(text, bytes) else text.encode()
    (folder / name).write_bytes(data)
    return ww.Milp.read(folder / name)


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        (MPS.format(sense=""), 0),
        (MPS.format(sense="OBJSENSE\n    MAX\n"), 12),
        (MPS.format(sense="OBJSENSE\n    MAXIMIZE\n"), 12),
        (MPS.format(sense="OBJSENSE MAXIMIZE\n"), 12),
        (MPS.format(sense="OBJSENSE MAX\n").replace("\n", "\r\n"), 12),
        (MPS.format(sense="  OBJSENSE MAXIMIZE * for profit\n"), 12),
        (MPS.format(sense="OBJSENSE\n* for profit\n    MAX\n"), 12),
        (MPS.format(sense="OBJSENSE MINIMIZE\n"), 0),
        ("*SENSE:Maximize\n" + MPS.format(sense=""), 12),
        ("*SENSE:Minimize\n" + MPS.format(sense=""), 0),
    ],
)
def test_the_sense_is_honoured_and_shown(tmp_path, text, cost):
    result = ww.solve(read(tmp_path, "model.mps", text))
    assert result.cost == cost
    assert ("maximised" if cost else "minimised") in result.explain()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("model.lp", LP),
        ("MODEL.LP", LP.replace("\n", "\r\n").encode("utf-8-sig")),
        ("model.lp", LP.encode("utf-16")),
        ("model.lp", LP.replace("2 x", "2\N{NO-BREAK SPACE}x")),
        ("model.mps", MPS.format(sense="OBJSENSE MAX\n").replace(" ", "\N{NO-BREAK SPACE}")),
        ("model.lp", LP.replace("\n", "\r")),
        ("modèle.lp.gz", gzip.compress(LP.encode(), mtime=0)),
        ("model.lp", LP.replace("2 x", "x + x")),
        ("model.lp", LP.replace("2 x <= 9", "3x-x<=9")),
        ("model.lp", LP.replace("2 x", "2 * x").replace("3 x", "3*x")),
        ("model.lp", LP.replace("2 x", "2\n x")),
    ],
)
def test_ways_of_saving_one_model(tmp_path, name, data):
    assert ww.solve(read(tmp_path, name, data)).solution == {"x": 4}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.lp", LP.replace("2 x", "2 x + 5"), "constant on the left"),
        ("a.lp", LP.replace("3 x", "3 x + [ 2 x ^ 2 ] / 2"), "quadratic"),
        ("a.lp", LP.replace("2 x <=", "[ x ^ 2 ] <="), "(?i)quadratic"),
        ("a.lp", LP.replace("End", "SOS\n s: S3:: x:1\nEnd"), "S1:: or S2::"),
        ("a.lp", LP.removesuffix("End\n"), "end of file"),
        ("a.lp", "", "a.lp"),
        ("a.mps", MPS.format(sense="").replace("hours 2", "hours 2,5"), "2,5"),
        ("a.mps", MPS.format(sense="").replace("rhs hours", "rhs ours"), "ours"),
        ("a.mps", MPS.format(sense="").replace("x 10", "x 10\n UP bound x 2"), "duplicate"),
        ("a.mps", MPS.format(sense="").replace("hours 2", "hours"), "line 7 .* after 'hours'"),
        ("a.mps", MPS.format(sense="").replace("hours 9", "profit 1 hours"), "line 10 has no"),
        ("a.mps", MPS.format(sense="")[:-20], "a.mps"),
        ("a.mps", MPS.format(sense="OBJSENSE\n    UPWARDS\n"), "UPWARDS"),
        ("a.mps.gz", gzip.compress(MPS.encode(), mtime=0)[:-9], "ended before"),
        ("a.mps", MPS.format(sense="OBJSENSE\n    -1\n"), "not -1"),
        ("a.mps", MPS.format(sense="OBJNAME\n    hours\n"), "first N row"),
        ("a.mps", MPS.format(sense="").replace("bound x", "bound xx"), "'xx' that COLUMNS lacks"),
        ("a.mps", MPS.format(sense="").replace("UP bound x 10", "FR xx"), "COLUMNS lacks"),
        ("a.mps", MPS.format(sense="").replace("x 10", "x -10"), "negative upper bound"),
        ("a.mps", MPS.format(sense="").replace("BOUNDS", "RANGES\n r ours 1\nBOUNDS"), "ours"),
        ("a.mps", FIXED.replace("my hours  9", "my hours  9,5"), "9,5"),
        ("a.mps", FIXED.replace("BND       big x", "BND       big z"), "COLUMNS lacks"),
        ("a.mps", FIXED.replace("RHS       my hours", "RHS       my ours "), "ours"),
        ("a.lp", LP.replace("General\n x", "General\n xx"), "'xx' has a bound or a type"),
        ("a.lp", LP.replace("General", "Bounds\n -1 <= X <= 2\nGeneral"), "'X' has a bound"),
        ("a.lp", LP.replace("General\n x", "Binaries x, y"), "'x,' has a bound"),
        ("a.lp", LP.replace("2 x", "2 (x + y)"), "'.x' is no name"),
        ("a.lp", LP.replace("2 x", "2,5x"), "',5x' is no name"),
        ("a.lp", LP.replace("3 x", "\N{MINUS SIGN}x"), "is no name"),
        ("a.lp", LP.replace("2 x", "x/2"), "'x/2' is no name"),
        ("a.lp", LP.replace("2 x", "2 x + y + x*y"), "'x.y' is no name"),
        ("a.lp", LP.replace("9", "9 y"), "more than a number on the right"),
        ("a.lp", LP + "x <= 2\n", "line 8 comes after End"),
        ("a.lp", BOUNDED.replace("Binary\n pick", "Binary\n pik"), "'pik' has .* it 'pick'"),
        ("a.lp", BOUNDED.replace("Binary\n pick", "General\n z"), "'z' has a bound"),
        ("a.lp", BOUNDED.replace("Binary", " 0 <= pik <= 0\nBinary"), "'pik' has a bound"),
        ("a.lp", BOUNDED.replace("0 <= pick <= 1", "z = 0"), "'z' has a bound"),
        (
            "a.lp",
            BOUNDED.replace("Binary\n pick", "General\nx\nbin\npick").replace("9", "9\n bin >= 0"),
            "title or a variable",
        ),
        ("a.mps", PLAIN.replace("hours 9", "hours 9\n other profit 1"), "second RHS set"),
        ("a.mps", PLAIN.replace("x 10", "x 10\n LO other x 1"), "second BOUNDS set"),
        (
            "a.mps",
            PLAIN.replace("BOUNDS", "RANGES\n a hours 1\n b hours 2\nBOUNDS"),
            "second RANGES",
        ),
        ("a.mps", PLAIN.replace("x 10", "x 10\n BV bound y"), "'y' that COLUMNS lacks"),
        ("a.mps", PLAIN.replace("hours 2", "hours 2\n x hours 1"), "duplicate entry"),
        ("a.txt", LP, "must end in"),
    ],
)
def test_a_broken_file_gets_its_cause(tmp_path, name, data, cause):
    with pytest.raises(ww.InputError, match=cause):
        read(tmp_path, name, data)


@pytest.mark.parametrize(
    ("sense", "bound", "value"),
    [
        ("MAX", "FX b x 0", 0),
        ("MIN", "FX b x 1.0", 1),
        ("MAX", "UP b x 0", 0),
        ("MAX", "LO b x 0", 1),
    ],
)
def test_a_later_bound_narrows_a_binary_variable(tmp_path, sense, bound, value):
    text = MPS.format(sense=f"OBJSENSE {sense}\n").replace("UP bound x 10", f"BV b x\n {bound}")
    assert ww.solve(read(tmp_path, "model.mps", text)).solution == {"x": value}


@pytest.mark.parametrize(("sense", "value"), [("Maximize", 1), ("Minimize", 0)])
def test_no_bound_widens_a_binary_variable(tmp_path, sense, value):
    text = LP.replace("Maximize", sense).replace("General", "Bounds\n -3 <= x <= 3\nBinary")
    assert ww.solve(read(tmp_path, "model.lp", text)).solution == {"x": value}


@pytest.mark.parametrize(
    ("bounds", "value"),
    [("LI b x 0\n UI b x 10E20", 4), ("UI b x 2.5", 2), ("LO b x -5\n UP b x -2", -2)],
)
def test_odd_but_clear_bounds_are_kept(tmp_path, bounds, value):
    text = MPS.format(sense="OBJSENSE MAX\n").replace("UP bound x 10", bounds)
    assert ww.solve(read(tmp_path, "model.mps", text)).solution == {"x": value}


@pytest.mark.parametrize(
    ("sense", "width", "least", "most"),
    [("L", 4, 3, 4), ("G", -4, 5, 6), ("E", 4, 5, 6), ("E", -4, 3, 4)],
)
@pytest.mark.parametrize("before", ["RHS", "BOUNDS", "ENDATA"])
def test_ranges_may_stand_anywhere(tmp_path, before, sense, width, least, most):
    text = PLAIN.replace(before, f"RANGES\n r hours {width}\n{before}").replace(" L ", f" {sense} ")
    assert ww.solve(read(tmp_path, "model.mps", text)).solution == {"x": least}
    assert ww.solve(read(tmp_path, "model.mps", f"OBJSENSE MAX\n{text}")).solution == {"x": most}


def test_objname_picks_the_objective(tmp_path):
    text = MPS.format(sense="OBJSENSE MAX\nOBJNAME profit\n").replace("ROWS", "ROWS\n N other")
    assert ww.solve(read(tmp_path, "model.mps", text)).cost == 12


def test_names_with_spaces_keep_their_types(tmp_path):
    assert ww.solve(read(tmp_path, "model.mps", FIXED)).solution == {"big x": 4, "y": 1}


@pytest.mark.parametrize(
    "text",
    [
        LP.replace("3 x", "3 x + 0 spare").replace("General", "Bounds\n spare = 2\nGeneral"),
        LP.replace("General", "Bounds\n-inf <= x <= +inf\n2 <= spare <= 2\nGeneral"),
    ],
)
def test_a_variable_may_be_unused_on_purpose(tmp_path, text):
    assert ww.solve(read(tmp_path, "model.lp", text)).solution == {"x": 4, "spare": 2}


@pytest.mark.parametrize("name", ["model.lp", "model.mps"])
def test_an_unused_variable_in_a_file_by_highs(tmp_path, name):
    highs = highspy.Highs()
    highs.addVariable(obj=1, name="x")
    highs.addVariable(lb=2, ub=2, name="spare")
    highs.writeModel(str(tmp_path / name))
    assert ww.solve(ww.Milp.read(tmp_path / name)).solution == {"x": 0, "spare": 2}


def test_scips_count_tells_an_unused_variable_from_a_slip(tmp_path):
    header = "\\ SCIP STATISTICS\n\\   Variables        : 2 (1 binary, 1 integer)\n"
    text = header + LP.replace("General", "Binaries\n x2\nGeneral")
    assert len(read(tmp_path, "model.lp", text)) == 2
    with pytest.raises(ww.InputError, match="has a bound or a type"):
        read(tmp_path, "model.lp", text.replace("General\n x", "General\n xx"))


def test_from_highspy():
    highs = highspy.Highs()
    x, y = highs.addIntegral(name="x"), highs.addVariable(ub=1.25, name="y")
    highs.addConstr(2 * x + y <= 8)
    highs.setObjective(3 * x + 2 * y + 1, highspy.ObjSense.kMaximize)
    for model in (highs, highs.getModel(), highs.getLp()):
        result = ww.solve(ww.Milp.from_highs(model))
        assert (result.cost, result.solution) == (13, {"x": 4, "y": 0})


@pytest.mark.parametrize("name", ["plan.csv", "plan.sol", "plan.xlsx"])
def test_a_written_solution_can_be_given_back(tmp_path, name):
    names = ["007", "7", "=1+1"]
    model = ww.Milp([1, 1, 1], lower=[1 / 3, 2, 0], integer=[0, 1, 0], names=names)
    result = ww.solve(model)
    result.write(tmp_path / name)
    assert model.read_solution(tmp_path / name) == pytest.approx(result.solution, rel=1e-15)


def test_a_table_holds_every_variable_in_the_users_order():
    result = ww.solve(ww.Milp([1, 1], lower=[2.5, 0], names=["<b>", ("a", 1)]))
    assert result.table() == {"variable": ["<b>", "('a', 1)"], "value": [2.5, 0]}
    assert "&lt;b&gt;</td>" in result._repr_html_()


def test_a_solution_is_not_written_under_a_foreign_suffix(tmp_path):
    with pytest.raises(ww.InputError, match="suffix"):
        ww.solve(read(tmp_path, "model.lp", LP)).write(tmp_path / "model.lp")
    assert (tmp_path / "model.lp").read_text() == LP


def test_highs_reads_our_sol_file(tmp_path):
    ww.solve(read(tmp_path, "model.lp", LP)).write(tmp_path / "plan.sol")
    highs = highspy.Highs()
    highs.readModel(str(tmp_path / "model.lp"))
    highs.readSolution(str(tmp_path / "plan.sol"), 0)
    assert highs.getSolution().col_value == [4]


def test_a_sol_file_refuses_what_it_cannot_hold(tmp_path):
    with pytest.raises(ww.InputError, match="write CSV"):
        ww.solve(ww.Milp([1], names=["a b"])).write(tmp_path / "plan.sol")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no solution"), ("x 1,5", "line 1"), ("x 1\nx 2", "second value"), ("x 5", "hours")],
)
def test_a_broken_sol_file_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "plan.sol").write_text(text)
    with pytest.raises(ww.InputError, match=cause):
        read(tmp_path, "model.lp", LP).read_solution(tmp_path / "plan.sol")


def test_published_answers(data):
    folder = data / "miplib"
    with (folder / "optima.csv").open() as file:
        optima = {row["file"]: float(row["optimum"]) for row in csv.DictReader(file)}
    optima |= {"afiro.mps": -464.75314286, "fixed-binary.lp": 0}
    optima |= {"semi-continuous.lp": 8.22333333, "semi-integer.mps": 8.13333333}
    memory = ww.Memory()
    for name, optimum in optima.items():
        result = memory.solve(ww.Milp.read(folder / name))
        assert (result.status, result.cost) == ("optimal", pytest.approx(optimum, rel=1e-4)), name
    assert memory.solve(ww.Milp.read(folder / "woodinfe.mps")).status == "infeasible"


def test_a_long_sum_in_an_lp_file_may_mix_every_way_to_write_a_term(tmp_path):
    path = tmp_path / "mixed.lp"
    terms = "1 a +2 b - 3e+1 c[1,2] -4.5 d\n + 5\n e + f + 7 g+8 h - -9 i + 10 j(k l) + 11 a + 12"
    path.write_text(f"Minimize\n obj: {terms}\nEnd\n")
    model = ww.Milp.read(path)
    costs = {name: model.evaluate({name: 1}) - 12 for name in model.names}
    assert list(costs) == ["a", "b", "c[1,2]", "d", "e", "f", "g", "h", "i", "j(k l)"]
    assert list(costs.values()) == [12, 2, -30, -4.5, 5, 1, 7, 8, 9, 10]
