"""Tours from files."""

from pathlib import Path
from typing import Any, TypeVar

from wellworn.files import read_text
from wellworn.tours.tour import Tour
from wellworn.tours.tsplib import Tsplib

AnyTour = TypeVar("AnyTour", bound=Tour)


def read_tour(cls: type[AnyTour], path: Any, **options: Any) -> AnyTour:
    sites = Tsplib.parse(str(path), read_text(path)).sites()
    return cls(sites, **{"label": Path(path).name, **options})


def read_plan(path: Any) -> list[str]:
    """The names in a file, in the order of their visits."""
    return Tsplib.parse(str(path), read_text(path)).tour()
