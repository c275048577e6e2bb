"""The experiments of the two papers, rerun on the product's own code."""

from collections.abc import Iterator

from wellworn.papers.reproduce.case_coverage import case_base_sizes
from wellworn.papers.reproduce.evaluation import evaluation
from wellworn.papers.reproduce.example import worked_example
from wellworn.papers.reproduce.exhibit import FULL, QUICK, Exhibit, Row, Size
from wellworn.papers.reproduce.profiles import precision_and_correctness

__all__ = ["FULL", "QUICK", "Exhibit", "Row", "Size", "exhibits"]


def exhibits(size: Size, seed: int) -> Iterator[Exhibit]:
    """Each figure as soon as it is ready. Only the times differ between runs with one seed."""
    yield worked_example(seed)
    yield case_base_sizes()
    yield from evaluation(size, seed)
    yield precision_and_correctness(size, seed)
