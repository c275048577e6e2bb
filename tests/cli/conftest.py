import shlex
from pathlib import Path

import pytest

from wellworn.cli import main

SQUARE = "name,x,y\na,0,0\nb,0,1\nc,1,1\nd,1,0\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("square.csv").write_text(SQUARE)


@pytest.fixture
def run(capsys):
    def run(line, expect=0):
        code = main(shlex.split(line))
        printed = capsys.readouterr()
        assert code == expect, printed.err
        return printed

    return run
