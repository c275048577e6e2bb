"""Flexible job shops, sequential ordering problems, and Cicirello's tardiness instances."""

import math
import re
from typing import Any

import numpy as np

from wellworn.core.errors import InputError, Place, naming
from wellworn.core.named import Name
from wellworn.scheduling.model.arguments import check_size
from wellworn.scheduling.model.shop import MAX_LINES, Line, Operation
from wellworn.tables.text import suffix_of
from wellworn.tables.tsplib import TsplibFile, is_tsplib, node_names

PRECEDES = -1
"""In row i and column j of an SOP file, it says that j comes before i."""
START = -1
"""In Cicirello's setups, the machine before its first job."""

_SIZE = re.compile(r"^Problem Size: *(\d{1,9})\s*$", re.M)
_SECTIONS = {"duration": "Process Times", "weight": "Weights", "due": "Duedates"}


def benchmark_arguments(source: str, text: str) -> dict[str, Any] | None:
    """Those of a `Schedule`, or None for a text in none of these formats."""
    if suffix_of(source) == ".fjs":
        with naming(source):
            return _flexible_job_shop(text)
    if is_tsplib(text):
        return _sequential_ordering(TsplibFile.parse(source, text))
    if size := _SIZE.search(text[:1000]):
        with naming(source):
            return _weighted_tardiness(text, int(size[1]))
    return None


def _flexible_job_shop(text: str) -> dict[str, Any]:
    """After the header, each job has its operations, and each of those its machines and times."""
    header, *rest = text.strip().splitlines() or [""]
    words = iter([*header.split()[:2], *" ".join(rest).split()])

    def number(what: str, most: float = math.inf, least: int = 1) -> int:
        word = next(words, "")
        if not re.fullmatch(r"\d{1,12}", word) or not least <= int(word) <= most:
            raise InputError(f"{what} cannot be {word!r}" if word else f"it ends before {what}")
        return int(word)

    check_size(jobs := number("the number of jobs"))
    machines = number("the number of machines", MAX_LINES)
    operations: dict[Name, list[Operation]] = {}
    for job in node_names(range(1, jobs + 1)):
        for step in range(1, number(f"the number of operations of job {job}") + 1):
            where, times = f"job {job}, operation {step},", {}
            for _ in range(number(f"the number of machines of {where}", machines)):
                machine = number(f"a machine of {where}", machines)
                times[str(machine)] = number(f"a time of {where}", least=0)
            operations.setdefault(job, []).append(Operation(str(step), duration=times))
    if next(words, None):
        raise InputError(f"there are more numbers than its {jobs} jobs need")
    return {
        "names": list(operations),
        "operations": operations,
        "lines": [Line(name=str(machine)) for machine in range(1, machines + 1)],
        "objective": "makespan",
    }


def _sequential_ordering(file: TsplibFile) -> dict[str, Any]:
    """The first and the last node stay jobs, so that costs are the published ones."""
    with naming(file.source):
        if (kind := file.word("TYPE")) != "SOP":
            raise InputError(f"TYPE is {kind}, and that of a schedule is SOP")
        if file.word("EDGE_WEIGHT_FORMAT", "FULL_MATRIX") != "FULL_MATRIX":
            raise InputError("the EDGE_WEIGHT_FORMAT of an SOP file is FULL_MATRIX")
        check_size(size := file.dimension())
        numbers = file.numbers("EDGE_WEIGHT_SECTION")
        if len(numbers) != size * size + 1 or numbers[0] != size:  # Most repeat the dimension.
            numbers = file.numbers("EDGE_WEIGHT_SECTION", size * size)
    costs, names = numbers[-size * size :].reshape(size, size), node_names(range(1, size + 1))
    np.fill_diagonal(costs, 0)
    waits = costs == PRECEDES
    waits[1:, 0] = waits[-1, :-1] = True
    after = [[names[job] for job in np.flatnonzero(row).tolist()] for row in waits]
    return {"changeovers": np.where(waits, np.inf, costs), "names": names, "after": after}


def _weighted_tardiness(text: str, size: int) -> dict[str, Any]:
    check_size(size)
    columns = {key: _section(text, heading, size) for key, heading in _SECTIONS.items()}
    triples = _section(text, "Setup Times", 3 * size * size).reshape(-1, 3)
    origins, targets = triples[:, :2].T
    if not (np.isin(origins, range(START, size)) & np.isin(targets, range(size))).all():
        raise InputError(f"Setup Times has jobs that are not among 0 to {size - 1}")
    setups = np.full((size + 1, size), np.nan)
    setups[origins.astype(int), targets.astype(int)] = triples[:, 2]
    return {
        "changeovers": setups[:START],
        "names": node_names(range(size)),
        "lines": [Line(first=setups[START])],
        **columns,
    }


def _section(text: str, heading: str, count: int) -> Any:
    if not (found := re.search(rf"^{heading}:([-+.\d\s]*)", text, re.M)):
        raise InputError(f"there is no section {heading!r}")
    try:
        numbers = np.array(found[1].split(), np.float64)
    except ValueError as error:
        raise InputError(error, at=Place(part=heading)) from None
    if len(numbers) != count:
        raise InputError(f"{heading} holds {len(numbers):,} numbers, and needs {count:,}")
    return numbers
