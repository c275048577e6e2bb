"""What a problem of your own needs, to be solved with a memory. See docs/own-problem.md."""

from wellworn.core.options import Options
from wellworn.core.problem import (
    RESTORERS,
    UPGRADES,
    Array,
    Arrays,
    Case,
    Description,
    Evidence,
    Experience,
    Outcome,
    Predictable,
    Prediction,
    Problem,
    Upgrade,
    relative_gap,
)

__all__ = [
    "RESTORERS",
    "UPGRADES",
    "Array",
    "Arrays",
    "Case",
    "Description",
    "Evidence",
    "Experience",
    "Options",
    "Outcome",
    "Predictable",
    "Prediction",
    "Problem",
    "Upgrade",
    "relative_gap",
]
