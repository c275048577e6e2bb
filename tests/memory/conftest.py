import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from wellworn.core.problem import Description, Evidence, Outcome


@dataclass
class Probe:
    """Its solution is its cost. It answers as told, and keeps what the memory recalled for it."""

    number: float = 0
    keys: str = "abc"
    kind: str = "probe"
    answer: float = 1
    maximize: bool = False
    changes: dict | None = None

    def describe(self):
        arrays = {"number": np.array([self.number], float)}
        return Description(self.kind, list(self.keys), arrays, maximize=self.maximize, recall=4)

    def search(self, experience, options):
        """The optimum needs a radius of `number`, or half of that for a gap of 1%."""
        self.experience = experience
        evidence = Evidence([self.number / 2, self.number], [0.01, 0])
        focused = experience.radius is not None
        outcome = Outcome(self.answer, "feasible", focused=focused, evidence=evidence)
        return replace(outcome, **self.changes or {})

    def evaluate(self, solution):
        return solution

    def encode(self, solution):
        return np.array([solution], float)

    def recalled(self, memory, **options):
        memory.solve(self, remember=False, **options)
        return self.experience


@pytest.fixture
def probe():
    return Probe


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def run_read_only(path):
    """Runs a script, given the memory's path, for which that file's folder is read-only."""
    if sys.platform == "win32" or (os.getuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("the folder cannot be made read-only")
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []

    def run(script):
        path.parent.chmod(0o555)
        command = [*unprivileged, sys.executable, "-Bc", script, path]
        done = subprocess.run(command, capture_output=True, text=True)
        path.parent.chmod(0o755)
        assert done.returncode == 0, done.stderr
        return done

    return run
