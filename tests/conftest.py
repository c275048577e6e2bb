import os
import shutil
import signal
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job begins with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def counted_clock(monkeypatch):
    """Time limits count work: each look at the clock, between two slices, takes 0.1 ms."""
    looks = count()
    clock = SimpleNamespace(perf_counter=lambda: next(looks) * 1e-4)
    monkeypatch.setattr("wellworn.core.budget.time", clock)
    monkeypatch.setattr("wellworn.core.options.Options.elapsed", 0.0)
    monkeypatch.setattr("wellworn.memory.steps.MEMORY_SHARE", 0.0)  # Writing is timed for real.


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose programs are missing, or fails it if WELLWORN_PROGRAMS=required."""

    def needs(*programs):
        if missing := [program for program in programs if not shutil.which(program)]:
            end = pytest.fail if os.environ.get("WELLWORN_PROGRAMS") == "required" else pytest.skip
            end(f"{' and '.join(missing)} must be on the PATH")

    return needs


@pytest.fixture(scope="session")
def data():
    """The public benchmark data, which the repository does not hold."""
    if "WELLWORN_DATA" not in os.environ:
        pytest.skip("WELLWORN_DATA does not name the folder of public data")
    return Path(os.environ["WELLWORN_DATA"])
