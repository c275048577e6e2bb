import pytest

import wellworn as ww
from wellworn.files import write_table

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
    write_table(tmp_path / "parts.csv", problem.tabulate(ww.solve(problem).solution))
    lines = (tmp_path / "parts.csv").read_text().splitlines()
    assert lines == ["component,count,price,total", "7,1,2,2", "NA,1,3,3"]


@pytest.mark.parametrize(
    ("orders", "catalogue", "cause"),
    [
        ("light,heat\n1,2\n", CATALOGUE, "orders.csv.*no resource 'heat'"),
        ("light,power\n1,2\nlots,3\n", CATALOGUE, "'lots'"),
        ("light\n1\n", CATALOGUE + "7,again,1,,1,\n", "line 5: '7'"),
        ("light\n1\n", "part,light\na,1\n", "price"),
    ],
)
def test_a_bad_file_names_the_cause(read, orders, catalogue, cause):
    with pytest.raises(ww.InputError, match=cause):
        read(orders, catalogue)
