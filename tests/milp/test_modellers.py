import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "modelling.md"


@pytest.mark.parametrize("library", ["pulp", "pyomo", "linopy"])
def test_the_manuals_example_gets_its_values_back(library, tmp_path, monkeypatch):
    pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    (example,) = (block for block in blocks if block.startswith(f"import {library}"))
    names = {}
    exec(f"import wellworn as ww\nmemory = ww.Memory()\n{example}", names)
    assert (names["result"].status, names["result"].cost) == ("optimal", 20)
