"""No solve is lost, whatever other processes and programs do."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import numpy as np
import pytest

import wellworn as ww

PRELUDE = """
import os, sys, wellworn as ww
def order(demand):
    return ww.Configuration([[1, 3]], [2, 5], [demand])
memory = ww.Memory(sys.argv[1])
for demand in range(20):
    memory.solve(order(demand))
"""


def run(script, path, *wrapper):
    subprocess.run([*wrapper, sys.executable, "-c", PRELUDE + script, path], check=True)


@contextmanager
def reading(path):
    with closing(sqlite3.connect(path)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM cases")
        yield


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_keeps_its_solves_though_the_parent_closes_first(path):
    script = """
begun, closed = os.pipe(), os.pipe()
if not os.fork():
    own = ww.Memory(sys.argv[1])
    own.solve(order(20))
    os.write(begun[1], b".")
    os.read(closed[0], 1)
    for demand in range(21, 30):
        own.solve(order(demand))
    os._exit(0)
os.read(begun[0], 1)
memory.close()
os.write(closed[1], b".")
os.wait()"""
    run(script, path)
    assert len(ww.Memory(path)) == 30


@pytest.mark.skipif(not shutil.which("strace"), reason="strace shows the syncs")
def test_every_write_is_synced_before_its_call_returns(path):
    script = """
for demand in range(20, 30):
    os.getppid()
    memory.solve(order(demand)) if demand % 2 else memory.remember(order(demand), {0: 99})
os.getppid()"""
    log = path.with_name("calls")
    run(script, path, "strace", "-o", log, "-e", "trace=/sync|getppid|unlink|pwrite")
    calls = " ".join(re.findall(r"^\w+", log.read_text(), re.M)).split("getppid")[-11:-1]
    assert len(calls) == 10 and all(call.endswith("sync ") for call in calls)


@pytest.mark.parametrize("ending", ["", "os._exit(0)"])
def test_a_memory_that_is_never_closed_is_one_ordinary_file(path, run_read_only, ending):
    run(ending, path)
    assert list(path.parent.iterdir()) == [path]
    count = (
        "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute('SELECT 1 FROM cases'))"
    )
    assert len(run_read_only(count).stdout.split()) == 20


def test_solves_beside_a_reader_wait_for_nothing_and_are_all_kept(probe, path):
    with ww.Memory(path) as memory:
        memory.solve(probe(0))
    with reading(path), ww.Memory(path) as memory:
        for number in range(1, 30):
            memory.solve(probe(number), seconds=0.01)
        memory.remember(probe(5), 8)
        memory.remember(probe(5), 9)
    with ww.Memory(path) as memory:
        [series] = memory.series()
        assert (series.cases, series.audits) == (30, 30)
        assert probe(5).recalled(memory).same.habit == [9]
    assert list(path.parent.iterdir()) == [path]


def test_what_waited_for_a_reader_survives_a_kill_and_can_be_forgotten(path):
    tour = ww.Tour(
        np.random.default_rng(0).random((40, 40)), names=[f"shop {i}" for i in range(40)]
    )
    with ww.Memory(path) as memory:
        with reading(path):
            run("os._exit(0)", path)
            memory.solve(tour, seconds=0)
        assert memory.forget(stop="shop 7") == 1
        assert len(list(memory.problems())) == 20
    assert list(path.parent.iterdir()) == [path]
    assert b"shop" not in path.read_bytes()
