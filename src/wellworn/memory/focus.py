"""The choice between a focused search and a full one, which audits the conformal calibration."""

import math
from dataclasses import dataclass, replace
from hashlib import sha256

from wellworn.core.options import Options
from wellworn.core.problem import Experience, Outcome
from wellworn.inference.calibration import Calibration

AUDIT_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Focus:
    """It is made before the search starts, so that audits are a fair sample."""

    radius: float | None = None
    wants_evidence: bool = False
    calibration: Calibration | None = None
    reason: str = ""
    """Why the search is full although a confidence was asked for."""

    def applied(self, experience: Experience) -> Experience:
        if self.radius is None and not self.wants_evidence:
            return experience
        return replace(experience, radius=self.radius, wants_evidence=self.wants_evidence)

    def admits_evidence(self, outcome: Outcome, options: Options) -> bool:
        """Only a full search that was chosen beforehand, and that finished, is a fair sample."""
        timed_out = outcome.status != "optimal" and options.remaining <= 0
        is_chosen = self.wants_evidence or outcome.declined
        return is_chosen and not (outcome.focused or outcome.interrupted or timed_out)

    def is_probably_optimal(self, outcome: Outcome) -> bool:
        covered = outcome.focused and not outcome.interrupted
        return self.radius is not None and covered and outcome.status == "feasible"

    def notes(self, outcome: Outcome) -> list[str]:
        if (known := self.calibration) is None:
            return []
        if self.is_probably_optimal(outcome):
            claim = (
                f"Claimed coverage: {100 * known.confidence:g}% of such answers are within "
                f"{100 * known.tolerance:g}% of a full search's, from {known.solves} full solves."
            )
        else:
            reason = self.reason or "the search went beyond the predicted region"
            claim = f"No coverage is claimed: {reason}."
        if not known.checks:
            return [claim, "Observed coverage: no full solve has checked the region yet."]
        share = known.hits / known.checks
        notes = [claim, f"Observed coverage: {share:.0%} ({known.hits} of {known.checks} checks)."]
        if known.worst_miss == math.inf:
            notes.append("In the worst miss, no solution was known within the region.")
        elif known.worst_miss:
            notes.append(f"The worst miss was up to {100 * known.worst_miss:.2g}% off.")
        return notes


def choose_focus(
    calibration: Calibration | None, digest: bytes, seed: int, *, repeat: bool, remember: bool
) -> Focus:
    """`calibration` is None when no confidence was asked for. Only kept solves are audited."""
    if calibration is None:
        return Focus(wants_evidence=remember and not repeat)
    if repeat:
        reason = "this problem was seen before, so it is no random draw"
    elif calibration.radius is None:
        reason = _shortfall(calibration)
    elif remember and calibration.suspicious:
        reason = "a recent audit missed, so this solve is a full one too"
    elif remember and _random_draw(digest, seed) < AUDIT_SHARE:
        reason = "this solve was drawn for an audit in full"
    else:
        return Focus(calibration.radius, False, calibration)
    return Focus(None, remember and not repeat, calibration, reason)


def _shortfall(known: Calibration) -> str:
    if known.solves >= known.solves_needed:
        return "no region held a good enough solution often enough"
    count = f"{known.solves} of the {known.solves_needed} full solves needed"
    if known.drifted:
        return f"audits showed drift, and since then there are {count}"
    return f"the evidence is {count}"


def _random_draw(digest: bytes, seed: int) -> float:
    """Uniform in [0, 1). Drawn from the problem, as most callers never change the seed."""
    return int.from_bytes(sha256(digest + int(seed).to_bytes(8)).digest()[:6]) / 2**48
