import pandas as pd
import pytest

import wellworn as ww

CATALOGUE = """Part,Description,Price,Limit,light,power
007,flood,5,,3,-2
7,bulb,2,9,1,-1
NA,battery,3,,,4
"""


@pytest.fixture
def read(tmp_path):
    def read(orders, catalogue=CATALOGUE):
        paths = tmp_path / "catalogue.csv", tmp_path / "orders.csv"
        for path, text in zip(paths, (catalogue, orders), strict=True):
            path.write_text(text)
        return ww.Configuration.read_orders(*paths)

    return read


@pytest.mark.parametrize(
    "orders",
    [
        "order,light,power\nA,7,\nB,1,4\n",
        "order,light,power,seen\nA,7,,yes\nB,1,4,no\nTotal,8,4,\n",
        "customer,light,power\nA,7,\nB,1,4\nTotal,8,4\n",
        "Power;Order;Light\n0;A;7,0\n4;B;1\n",
        "order,resource,amount\nA,light,7\nB,light,1\nB,power,3\nB,power,1\n",
    ],
)
def test_orders_in_any_layout(read, orders):
    first, second = read(orders)
    assert (first.label, second.label) == ("A", "B")
    assert ww.solve(first).solution == {"007": 2, "7": 1, "NA": 2}
    assert ww.solve(second).cost == 8


def test_a_total_row_is_no_component(read):
    (problem,) = read("light\n4\n", CATALOGUE + "Total,,10,9,4,1\n")
    assert list(ww.solve(problem).solution) == ["007", "7", "NA"]


def test_thousands_of_orders_share_one_catalogue(read):
    orders = read("light\n" + "".join(f"{n}\n" for n in range(3000)))
    assert (len(orders), orders[-1].demand[0]) == (3000, 2999)
    assert orders[0].catalogue is orders[-1].catalogue


def test_the_parts_list_is_written(read, tmp_path):
    (problem,) = read("resource,demand\nlight,1\n")
    ww.solve(problem).write(tmp_path / "parts.csv")
    lines = (tmp_path / "parts.csv").read_text().splitlines()
    assert lines == ["component,count,price,total", "7,1,2,2", "NA,1,3,3"]


@pytest.mark.parametrize(
    ("orders", "catalogue", "cause"),
    [
        ("light,heat\n1,2\n", CATALOGUE, "orders.csv.*no resource 'heat'"),
        ("light,power\n1,2\nlots,3\n", CATALOGUE, "'lots'"),
        ("light\n1\n", CATALOGUE + "7,again,1,,1,\n", "line 5: '7'"),
        ("light\n1\n", "part,light\na,1\n", "price"),
        ("light\n1\n", "part,price,light,power\na,1,1,-2 kW\n", "line 2: 'power' is '-2 kW'"),
        ("light\n1\n", "part,price,light,power\na,1,1,(2)\n", "line 2: 'power' is"),
        ("light\n1\n", "part,price,light,light\na,1,1,2\n", "two columns are called 'light'"),
        ("order,lihgt,power\nA,7 lm,1\n", CATALOGUE, "no resource 'lihgt'"),
        ("customer,resource,amount\nA,light,3\nB,light,4\n", CATALOGUE, "'customer' tells orders"),
        ("order,light\nA,3\nA,4\n", CATALOGUE, "line 3: 'A' is in line 2 too"),
        ("order,light\nA,3\nPrinted on Monday,\n", CATALOGUE, "line 3: this row asks for nothing"),
        ("order,light\nA,inf\n", CATALOGUE, "orders.csv, line 2: 'light' must be"),
    ],
)
def test_a_bad_file_names_the_cause(read, orders, catalogue, cause):
    with pytest.raises(ww.InputError, match=cause):
        read(orders, catalogue)


@pytest.mark.parametrize("title", ["Max qty", "max_count", "In stock", "On hand"])
def test_a_limit_is_not_taken_for_a_resource(read, title):
    (problem,) = read("light\n9\n", f"part,price,{title},light\nflood,5,1,3\nbulb,2,9,1\n")
    assert ww.solve(problem).solution == {"flood": 1, "bulb": 6}


def test_a_frame_of_offers_brings_its_names():
    offers = pd.DataFrame({"lamp": [3, -2], "cell": [0, 4]}, index=["light", "power"])
    problem = ww.Configuration(offers, {"cell": 3, "lamp": 5}, {"light": 7})
    assert ww.solve(problem).solution == {"lamp": 3, "cell": 2}


def test_an_order_spelt_in_two_ways_is_not_split(tmp_path):
    (tmp_path / "parts.csv").write_text("part,price,light\nbulb,2,1\n")
    (tmp_path / "orders.csv").write_text("order,resource,amount\nshed,light,1\nShed,light,2\n")
    with pytest.raises(ww.InputError, match="line 3: spell 'Shed' and 'shed' alike"):
        ww.Configuration.read_orders(tmp_path / "parts.csv", tmp_path / "orders.csv")
