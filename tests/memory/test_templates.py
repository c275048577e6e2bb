"""Cases that are stored as differences."""

import shutil
import sqlite3
import zlib
from contextlib import closing
from datetime import datetime

import numpy as np
import pytest

import wellworn as ww
from tests.memory import format_4
from tests.memory.test_upgrades import content, run_sql

COSTS = np.random.default_rng(0).uniform(1, 2, 2000)
SECRET = np.float64(1.2345678987654321)


def purchase(day):
    """A few of many prices change. The first day has a price and a name of its own."""
    costs, names = COSTS.copy(), [f"part {number}" for number in range(len(COSTS))]
    costs[day] = 0.5 if day else SECRET
    names[0] = names[0] if day else "Acme"
    rows = np.ones((1, len(costs)))
    return ww.Milp(costs, rows, 3, None, upper=1, integer=np.arange(2000) < 5, names=names)


def filled(path, days):
    with ww.Memory(path) as memory:
        for day in days:
            memory.solve(purchase(day))
    return path.stat().st_size


def assert_holds(memory, problems):
    np.testing.assert_equal(list(map(content, memory.problems())), list(map(content, problems)))


def test_a_case_takes_little_more_room_than_its_changes(path):
    first = filled(path, range(1, 5))
    whole = sum(array.nbytes for array in purchase(1).describe().arrays.values())
    assert (filled(path, range(5, 15)) - first) / 10 < whole / 20


@pytest.mark.parametrize("by", ["name", "age"])
def test_forgetting_the_first_case_leaves_the_others_whole_and_no_trace(path, by):
    filled(path, [0])
    between = datetime.now()
    filled(path, range(1, 4))
    with ww.Memory(path) as memory, ww.Memory(path) as other:
        assert_holds(other, map(purchase, range(4)))
        assert memory.forget(**({"stop": "Acme"} if by == "name" else {"before": between})) == 1
        assert other.solve(purchase(4)).helped
        assert_holds(memory, map(purchase, range(1, 5)))
        memory.export(export := path.with_name("export.jsonl"))
    with closing(sqlite3.connect(path)) as connection:
        templates = [
            zlib.decompress(row[0]) for row in connection.execute("SELECT data FROM templates")
        ]
    assert templates and not any(SECRET.tobytes() in own for own in [*templates, path.read_bytes()])
    (copy := ww.Memory()).load(export)
    assert_holds(copy, map(purchase, range(1, 5)))
    assert copy.forget(older_than=0) == 4


def test_a_damaged_template_loses_its_cases_and_no_later_ones(path):
    filled(path, [1, 2])
    run_sql(path, "UPDATE templates SET data = x'00' WHERE topic LIKE '%keys%'")
    with ww.Memory(path) as memory, pytest.warns(UserWarning, match="damaged"):
        assert memory.solve(purchase(3)).status == "optimal"
        assert_holds(memory, [purchase(3)])


@pytest.mark.parametrize("source", ["file", "export"])
def test_format_4_opens_whole_and_claims_only_on_new_evidence(path, source):
    if source == "file":
        shutil.copy(format_4.DATABASE, path)
    models = [format_4.packing(day) for day in range(format_4.DAYS + 24)]
    with ww.Memory(path) as memory:
        if source == "export":
            memory.load(format_4.EXPORT)
        assert_holds(memory, models[: format_4.DAYS])
        assert memory.series()[0].audits >= 9
        asked = {"confidence": 0.9, "tolerance": 0.01}
        later = [memory.solve(model, **asked) for model in models[format_4.DAYS :]]
        assert {own.status for own in later[:15]} == {"optimal"} and later[0].helped
        assert any("evidence is" not in own.explain() for own in later[15:])
        assert_holds(memory, models)
        memory.export(export := path.with_name("export.jsonl"))
        (copy := ww.Memory()).load(export)
        boxes = [own.predict(format_4.packing(99), **asked) for own in (memory, copy)]
    assert (boxes[0].confidence, boxes[0].upper) == (boxes[1].confidence, boxes[1].upper)
