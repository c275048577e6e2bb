import pytest

from tests.addresses import valley


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def extract(tmp_path):
    return valley.write(tmp_path / "valley.osm.pbf")
