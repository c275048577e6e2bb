import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import wellworn as ww
from benchmarks.kills import kill_writers
from wellworn.cli import main

WRITER = """
import sys, wellworn as ww
with ww.Memory(sys.argv[1]) as memory:
    for demand in range(int(sys.argv[2]), int(sys.argv[3])):
        memory.solve(ww.Configuration([[1, 3]], [2, 5], [demand]))
"""


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_processes_write_at_once_and_an_open_memory_sees_it(path):
    with ww.Memory(path) as memory:
        writers = [
            subprocess.Popen([sys.executable, "-c", WRITER, path, first, last])
            for first, last in (("0", "20"), ("10", "30"))
        ]
        assert [writer.wait() for writer in writers] == [0, 0]
        assert len(memory) == 30
        assert memory.solve(ww.Configuration([[1, 3]], [2, 5], [31])).helped


def test_threads_share_a_memory(probe):
    with ww.Memory() as memory, ThreadPoolExecutor(4) as pool:
        list(pool.map(memory.solve, map(probe, range(100))))
        assert len(memory) == 100


def test_recall_finds_the_oldest_case_and_ranks_by_overlap(probe):
    memory = ww.Memory()
    memory.solve(probe(keys="wxyz", answer=7))
    for number in range(300):
        memory.solve(probe(number, keys="abcz", answer=number))
    recalled = probe(keys="vwxz").recalled(memory)
    assert [case.cost for case in recalled.cases] == [7, 299, 298, 297]
    assert recalled.overlaps[:2] == [3 / 5, 1 / 7]
    assert recalled.places(recalled.cases[0]).tolist() == [1, 2, -1, 3]


def test_recall_follows_another_connection(probe, path):
    with ww.Memory(path) as first, ww.Memory(path) as second:
        first.solve(probe(1, answer=5))
        assert [case.cost for case in probe(2).recalled(first).cases] == [5]
        second.solve(probe(1, answer=3))
        assert [case.cost for case in probe(2).recalled(first).cases] == [3]


@pytest.mark.parametrize(("maximize", "best"), [(False, 3), (True, 8)])
def test_the_same_problem_is_one_case_with_the_better_solution(probe, maximize, best):
    memory = ww.Memory()
    for answer in 5, 3, 8, 4:
        memory.solve(probe(answer=answer, maximize=maximize))
    same = probe().recalled(memory).same
    assert (len(memory), same.cost, same.solution[0], same.habit[0]) == (1, best, best, 4)


def test_a_given_plan_stays_the_habit(probe, path):
    with ww.Memory(path) as memory:
        memory.remember(probe(), 9)
        memory.solve(probe(answer=2))
    with ww.Memory(path) as memory:
        same = probe().recalled(memory).same
    assert (same.solution[0], same.habit[0], same.habit_given, same.origin) == (2, 9, True, "full")


def test_kinds_are_never_mixed(probe):
    memory = ww.Memory()
    memory.solve(probe(kind="one", changes={"model_state": {"x": np.ones(1)}}))
    other = probe(kind="other").recalled(memory)
    assert (other.cases, other.same, other.model_state) == ([], None, {})
    assert probe(kind="one").recalled(memory).model_state["x"] == 1


def test_a_failed_write_leaves_nothing_and_still_answers(probe, path):
    with ww.Memory(path) as memory:
        memory.solve(probe(1))
        run_sql(
            path,
            "CREATE TRIGGER full BEFORE INSERT ON evidence BEGIN SELECT raise(ABORT, 'full'); END",
        )
        before = path.read_bytes()
        with pytest.warns(UserWarning, match="not stored"):
            result = memory.solve(probe(2, "abcd", changes={"model_state": {"x": np.ones(1)}}))
        assert result.cost == 1
        assert path.read_bytes() == before
        recalled = probe(2, "abcd").recalled(memory)
        assert (len(recalled.cases), recalled.same, recalled.model_state) == (1, None, {})


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("name,x,y\ndepot,0,0\n" * 50),
        lambda path: run_sql(path, "CREATE TABLE customers (name)"),
        lambda path: (ww.Memory(path).close(), run_sql(path, "PRAGMA user_version = 99")),
        lambda path: (ww.Memory(path).close(), path.write_bytes(path.read_bytes()[:-100])),
        lambda path: (ww.Memory(path).close(), path.write_bytes(path.read_bytes()[:8192])),
        lambda path: (ww.Memory(path).close(), run_sql(path, "CREATE VIEW v AS SELECT 1")),
    ],
    ids=["text", "another program's", "newer", "cut a little", "cut by pages", "with a view"],
)
def test_a_foreign_file_is_refused_and_left_alone(path, make):
    make(path)
    before = path.read_bytes()
    with pytest.raises(ww.StoreError, match=path.name):
        ww.Memory(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("table", ["cases", "evidence"])
def test_a_damaged_row_is_skipped(probe, path, table):
    with ww.Memory(path) as memory:
        for number in range(9):
            memory.solve(probe(number))
    run_sql(path, f"UPDATE {table} SET checksum = checksum + 1 WHERE id = 9")
    with ww.Memory(path) as memory, pytest.warns(UserWarning, match="damaged"):
        recalled = probe(20).recalled(memory, confidence=0.9)
    assert (len(recalled.cases), recalled.radius) == ((3, 8) if table == "cases" else (4, None))


def test_kills_lose_nothing(tmp_path):
    counts = kill_writers(tmp_path, writers=4, kills=25)
    assert counts.pop("acknowledged") >= 25
    assert counts == {"lost": 0, "half": 0, "errors": 0}


@pytest.mark.parametrize("stored", [0, 30])
def test_a_full_disk_still_gives_an_answer(probe, path, stored):
    pytest.importorskip("resource")
    for number in range(stored):
        with ww.Memory(path) as memory:
            memory.solve(probe(number))
    script = f"""
import resource, wellworn as ww
problem = ww.Configuration([[1, 3]], [2, 5], [7])
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(ww.Memory({str(path)!r}).solve(problem).cost)"""
    done = subprocess.run([sys.executable, "-Bc", script], capture_output=True, text=True)
    assert (done.stdout, "not stored" in done.stderr) == ("12.0\n", True)
    assert len(ww.Memory(path)) == stored


def test_a_closed_memory_is_one_plain_file(probe, path):
    with ww.Memory(path) as memory:
        for number in range(40):
            memory.solve(probe(number))
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes()[18:20] == b"\1\1"  # No write-ahead log, so it opens anywhere.


def test_a_bug_in_a_warm_start_is_not_blamed_on_the_file(probe):
    class Buggy(probe):
        def search(self, experience, options):
            return [][0] if experience.cases else super().search(experience, options)

    memory = ww.Memory()
    memory.solve(Buggy(1))
    with pytest.raises(IndexError):
        memory.solve(Buggy(2))


def test_a_solve_reads_no_case_back_that_it_wrote(probe, monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    memory = ww.Memory()
    memory.solve(probe(1))
    statements.clear()
    assert len(probe(2).recalled(memory).cases) == 1
    assert statements and not [statement for statement in statements if "FROM cases" in statement]


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    with pytest.raises(ww.StoreError, match=r"needs SQLite 3\.37"):
        ww.Memory()


@pytest.mark.parametrize("value", ["NULL", "'soon'"])
def test_the_command_says_that_a_file_is_damaged(probe, path, capsys, value):
    def redeclare(old, new):
        change = f"UPDATE sqlite_schema SET sql = replace(sql, '{old}', '{new}')"
        run_sql(path, f"PRAGMA writable_schema = ON; {change}")

    with ww.Memory(path) as memory:
        memory.solve(probe())
    redeclare("created REAL NOT NULL", "created ANY")
    run_sql(path, f"UPDATE cases SET created = {value}")
    redeclare("created ANY", "created REAL NOT NULL")
    assert main(["memory", "--memory", str(path)]) == 2
    assert "is damaged" in capsys.readouterr().err
