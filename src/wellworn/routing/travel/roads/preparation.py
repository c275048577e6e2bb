"""Turning an extract into OSRM's contraction hierarchy, once, in the user's cache folder.

Each extract has a folder there, and in it one for the state of the file and the version of OSRM.
That one gets its name only when it is complete, so a preparation that was killed is never used.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from importlib import metadata, resources
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import TypeAlias

from filelock import FileLock

from wellworn.core.cache import cache_folder, digest
from wellworn.core.errors import InputError

Progress: TypeAlias = Callable[[float], object]
"""Takes the share of the preparation that is done."""

GRAPH = "roads.osm.bz2"
"""OSRM names its files by cutting one known suffix out of this path, wherever it stands. It looks
for this one first, and would otherwise find ".osm" in a folder such as /home/jo.osman."""
CONTENTS = "contents.txt"
MILESTONES = {
    "Parse ways and nodes": 0.02,
    "Parsing finished": 0.2,
    "Generating edge-expanded graph": 0.25,
    "Generating edge-expanded edges": 0.3,
    "Generating guidance turns": 0.35,
    "Building r-tree": 0.4,
    "Loading edge-expanded graph": 0.45,
    "Contraction took": 0.98,
}
"""Lines of OSRM's log, with roughly how much of the time has passed by then."""
CONTRACTION = (0.45, 0.9)
"""The part of the whole that the percentages of the first contraction stand for."""

_ERROR = re.compile(r"(?:\[error\]|what\(\):) *(.+?)(?:src/\S+)?$")
_PERCENTAGE = re.compile(r"\s*(\d+)%\s*")


def prepared(extract: Path, progress: Progress | None) -> Path:
    """The base name of the prepared files."""
    home = (
        cache_folder("roads") / f"{extract.name.partition('.')[0][:40]}-{digest(extract.resolve())}"
    )
    # If the file changes while it is being prepared, as during a download, this goes round again.
    while not _is_whole(folder := home / _state_of(extract)):
        report = progress or (lambda _: None)
        report(0)
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            if not _is_whole(folder):  # Another process may have made it while this one waited.
                _prepare(extract, folder, report)
        report(1)
    return folder / GRAPH


def _state_of(extract: Path) -> str:
    status = extract.stat()
    return digest((status.st_size, status.st_mtime_ns, metadata.version("osrm-bindings")))


def _is_whole(folder: Path) -> bool:
    """Programs that clean caches may take some files and leave others."""
    try:
        return {*(folder / CONTENTS).read_text().split()} <= {
            path.name for path in folder.iterdir()
        }
    except FileNotFoundError:
        return False


def _prepare(extract: Path, folder: Path, report: Progress) -> None:
    for outdated in filter(Path.is_dir, list(folder.parent.iterdir())):
        shutil.rmtree(outdated, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        draft, log = Path(scratch, "draft"), _Log(report)
        draft.mkdir()
        profile = resources.files("osrm") / "share" / "profiles" / "car.lua"
        extraction = ["extract", _quoted(extract), "--profile", _quoted(profile), "--output", GRAPH]
        if not (_run(extraction, draft, log) and _run(["contract", GRAPH], draft, log)):
            cause = log.error or "OSRM was stopped, perhaps for lack of memory"
            raise InputError(f"{extract} could not be prepared: {cause}")
        (draft / CONTENTS).write_text("\n".join(path.name for path in draft.iterdir()))
        for path in draft.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        draft.rename(folder)


class _Log:
    """Reads how far OSRM has come, and what went wrong, from the lines that it prints."""

    def __init__(self, report: Progress) -> None:
        self._report, self._done = report, 0.0
        self.error = ""

    def read(self, line: str) -> None:
        if not self.error and (error := _ERROR.search(line)):
            self.error = error[1]
        done = next((share for text, share in MILESTONES.items() if text in line), 0)
        first, last = CONTRACTION
        if self._done >= first and (percentage := _PERCENTAGE.fullmatch(line)):
            done = first + (last - first) * int(percentage[1]) / 100
        if done > self._done:
            self._done = done
            self._report(done)


def _quoted(path: object) -> str:
    """OSRM reads a path with C++'s `std::quoted`, so a bare one ends at its first space."""
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _run(arguments: list[str], folder: Path, log: _Log) -> bool:
    """Whether one of OSRM's tools succeeded."""
    command = [sys.executable, "-P", "-m", "osrm", *arguments]
    with Popen(
        command, cwd=folder, stdout=PIPE, stderr=STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            log.read(line)
    return process.returncode == 0
