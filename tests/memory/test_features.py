"""Retrieval by feature vector."""

import json
import shutil

import pytest

import wellworn as ww
from tests.memory import format_1


class Target(ww.SearchProblem):
    def __init__(self, value):
        super().__init__([value], upper=[40], label=str(value))

    def cost(self, state):
        return abs(state[0] - round(self.features[0]))


def nearest(memory, value):
    return [case.label for case, _ in memory.solve(Target(value), remember=False).helped]


def test_the_nearest_cases_are_found_whichever_process_stored_them(path):
    with ww.Memory(path) as memory, ww.Memory(path) as other:
        for value in 0, 40, 10:
            memory.solve(Target(value))
            assert nearest(other, value + 0.1)[0] == str(value)
        assert nearest(memory, 12) == nearest(other, 12) == ["10", "0", "40"]


def test_every_case_of_a_batch_serves():
    memory = ww.Memory()
    memory.solve_many([format_1.order(demand) for demand in (7, 9, 12)], jobs=1)
    assert len(memory.solve(format_1.order(10)).helped) == 3


def test_the_model_holds_no_copy_of_a_case(tmp_path):
    memory, file = ww.Memory(), tmp_path / "export.jsonl"
    memory.solve(Target(12.3456))
    memory.export(file)
    _, case, series, _ = file.read_text().splitlines()
    assert "12.3456" in case and "12.3456" not in series
    assert "solutions" not in json.loads(series)["lessons"]


@pytest.mark.filterwarnings("error")
def test_the_model_of_format_1_predicts_as_a_new_one_does(path):
    new = ww.Memory()
    for demand in 7, 9, 12:
        new.solve(format_1.order(demand))
    with ww.Memory(shutil.copy(format_1.DATABASE, path)) as old:
        today = format_1.order(10)
        sizes = [memory.predict(today).size for memory in (old, new, ww.Memory())]
        assert sizes[0] == sizes[1] < sizes[2]
        assert len(old.solve(today).helped) == 3
