import pytest

from wellworn.fleets import planning


@pytest.fixture(autouse=True)
def _brief_searches(monkeypatch):
    monkeypatch.setattr(planning, "WORK_PER_STOP", 40_000)
