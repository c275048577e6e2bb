"""The benchmarks' own logic, on made-up solvers whose times are known."""

import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import wellworn as ww
from benchmarks import overhead, profile
from benchmarks.race import ALL, Entrant, Mark, Solver, race, time_to
from benchmarks.targets import Target, judged

GAP, INSTANCES = 0.001, range(8)


class MadeUp(Solver):
    """Its mean gap falls with the square of its time, and is GAP at `needs` seconds."""

    efforts = tuple(1e-3 * 2 ** (step / 4) for step in range(60))

    def __init__(self, needs, *, is_peer=False, noisy=False, turns=None):
        self.needs, self.is_peer, self.noisy = needs, is_peer, noisy
        self.turns, self.rng = [] if turns is None else turns, np.random.default_rng(int(1 / needs))

    def begin_pass(self):
        self.turns.append(self)

    def run(self, instance, effort, seed):
        luck = self.rng.exponential() if self.noisy else 1
        return effort, 1 + luck * GAP * (self.needs / effort) ** 2


def raced(solvers, patience=1.0):
    best = np.ones(len(INSTANCES))
    entrants = {title: Entrant(solver, [Mark(GAP, 16)], best) for title, solver in solvers.items()}
    race(list(entrants.values()), INSTANCES, patience)
    return entrants


def test_time_is_interpolated_on_log_scales():
    curve = [(1, 0.1), (100, 0.001)]
    assert time_to(curve, 0.01) == (pytest.approx(10), True)
    assert time_to(curve, 0.5) == (1, True)
    assert time_to(curve, 0.0001) == (100, False)


def test_a_race_finds_a_ratio_through_noise_and_takes_turns():
    turns = []
    solvers = {needs: MadeUp(needs, noisy=True, turns=turns) for needs in (0.03, 0.06)}
    quick, slow = raced(solvers).values()
    assert slow.time_to(GAP).seconds / quick.time_to(GAP).seconds == pytest.approx(2, rel=0.1)
    assert 0.005 < quick.error(GAP) < 0.07
    assert sum(a is not b for a, b in pairwise(turns)) > len(turns) / 2


def test_a_peer_is_stopped_once_another_has_clearly_won():
    entrants = raced({needs: MadeUp(needs, is_peer=True) for needs in (0.01, 0.5)})
    seconds, reached = entrants[0.5].time_to(GAP)
    assert not reached
    assert 0.015 <= seconds < 0.03


@pytest.mark.parametrize(
    ("ours", "peers", "ratio", "expected"),
    [
        (0.01, [0.05, 0.08], 4, ("5.0x", "met")),
        (0.01, [0.05, 0.02], 4, ("2.00x", "short")),
        (0.01, [0.9], 4, ("over 12.8x", "met")),
        (0.01, [0.9], 20, ("over 12.8x", "not shown")),
        (0.9, [0.05], 0.1, ("not reached", "short")),
    ],
)
def test_a_target_is_judged_against_the_fastest_peer(ours, peers, ratio, expected):
    solvers = {f"peer {needs}": MadeUp(needs, is_peer=True) for needs in peers}
    entrants = raced({"ours": MadeUp(ours), **solvers}, patience=0.127)
    assert judged(Target("", "", "ours", ("peer",), ratio), entrants, GAP, ALL) == expected


def test_a_ratio_between_our_own_solvers_comes_with_its_error():
    entrants = raced({"one": MadeUp(0.03), "two": MadeUp(0.02)})
    assert judged(Target("", "", "two", "one", 1.6), entrants, GAP, ALL) == (
        "1.50x ± 0.00",
        "short",
    )


def test_the_profile_sees_every_phase_of_a_solve():
    tour, stopwatch = np.random.default_rng(0).random((200, 2)), profile.Stopwatch()
    with stopwatch.watching():
        ww.Memory().solve(ww.Tour(xy=tour))
    assert set(stopwatch.seconds) == {*profile.PHASES, "other"}


def test_the_profile_fails_on_a_function_that_is_gone(monkeypatch):
    monkeypatch.setitem(profile.PHASES, "recall", ["routing.tour:Tour.gone"])
    with pytest.raises(AttributeError, match="gone"), profile.Stopwatch().watching():
        pass


@pytest.mark.parametrize(
    ("story", "way"),
    [
        *((story, overhead.Library) for story in overhead.STORIES),
        (overhead.week, overhead.Command),
        (overhead.factory, overhead.Page),
    ],
)
def test_each_deed_of_the_overhead_is_done_and_timed(story, way):
    waits = overhead.waits(story, way, 40)
    assert waits and all(cell.replace(",", "").isdecimal() for cell in waits.values())


def test_the_command_saves_what_succeeds_and_fails_with_any_part(tmp_path):
    out = tmp_path / "build/benchmarks/quick"
    out.mkdir(parents=True)
    (out / "files.md").write_text("from an earlier run")
    paths = os.pathsep.join([str(Path(__file__).parent.parent), str(Path(ww.__file__).parents[1])])
    process = subprocess.run(
        [sys.executable, "-m", "benchmarks", tmp_path, "files", "configuration", "--quick"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 1
    assert process.stderr.endswith("These parts failed: files\n")  # The folder holds no data.
    assert [path.name for path in out.iterdir()] == ["configuration.md"]
    table = (out / "configuration.md").read_text()
    assert table.startswith("| solver | ms an order |\n|---|--:|\n")
    assert table in process.stdout
