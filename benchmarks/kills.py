"""Writers that share a file and are killed at random."""

import multiprocessing
import random
import sqlite3
import time
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np

import wellworn as ww

WORLD = np.random.default_rng(0).uniform(0, 100, (300, 2))


def kill_writers(folder: Path, writers: int, kills: int) -> dict[str, int]:
    """Counts the cases acknowledged, those of them lost, half cases, and writers' errors."""
    path, chance, errors = folder / "shared.db", random.Random(0), 0

    def start(number: int) -> tuple[multiprocessing.Process, Path]:
        log = folder / f"{number}.log"
        log.touch()
        process = multiprocessing.Process(target=_write, args=(path, number, log))
        process.start()
        return process, log

    running = [start(number) for number in range(writers)]
    try:
        for number in range(writers, writers + kills):
            while not (busy := [w for w in running if w[1].stat().st_size or not w[0].is_alive()]):
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.05))
            running.remove(victim := chance.choice(busy))
            errors += _kill(victim[0])
            running.append(start(number))
    finally:
        errors += sum(_kill(process) for process, _ in running)

    acknowledged = {line for log in folder.glob("*.log") for line in log.read_text().split()}
    with ww.Memory(path) as memory:
        whole = {tour.label for tour in memory.problems()}
        half = len(memory) - len(whole)
    with closing(sqlite3.connect(path)) as connection:
        errors += connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    lost = len(acknowledged - whole)
    return {"acknowledged": len(acknowledged), "lost": lost, "half": half, "errors": errors}


def _kill(process: multiprocessing.Process) -> bool:
    """Whether it had failed by itself."""
    failed = not process.is_alive()
    process.kill()
    process.join()
    return failed


def _write(path: Path, number: int, log: Path) -> None:
    warnings.simplefilter("error")
    rng, count = np.random.default_rng(number), 0
    with log.open("a", buffering=1) as file:
        while True:
            with ww.Memory(path) as memory:
                for _ in range(rng.integers(1, 40)):
                    rows, count = rng.choice(300, 40, replace=False), count + 1
                    tour = ww.Tour(xy=WORLD[rows], names=rows, label=f"{number}:{count}")
                    memory.solve(tour, seconds=0.001)
                    print(tour.label, file=file)
