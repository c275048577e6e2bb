import numpy as np
import pytest

import wellworn as ww


def filled(probe, count, path=None):
    memory = ww.Memory(path)
    for number in range(count, 0, -1):
        memory.solve(probe(number))
    return memory


def test_earlier_solves_serve_any_confidence_and_tolerance_at_once(probe, path):
    filled(probe, 99, path).close()
    with ww.Memory(path) as memory:
        assert probe(0.5).recalled(memory).radius is None
        assert probe(0.5).recalled(memory, confidence=0.9).radius == 90
        assert probe(0.5).recalled(memory, confidence=0.8, tolerance=0.01).radius == 40
        assert probe(0.5).recalled(memory, confidence=0.995).radius is None
        assert probe(0.5, "xyz").recalled(memory, confidence=0.9).radius is None
        result = memory.solve(probe(0.5), confidence=0.9, remember=False)
    assert (result.status, result.confidence) == ("probably-optimal", 0.9)
    assert "Claimed coverage: 90%" in result.explain()
    assert "Observed coverage: 100% (90 of 90" in result.explain()


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"status": "optimal"}, "optimal"),
        ({"interrupted": True}, "feasible"),
        ({"focused": False}, "feasible"),
    ],
)
def test_only_a_covered_region_is_probably_optimal(probe, changes, status):
    result = filled(probe, 9).solve(probe(changes=changes), confidence=0.9, remember=False)
    assert (result.status, result.confidence) == (status, None)


@pytest.mark.parametrize(
    "ninth",
    [
        lambda memory, probe: memory.solve(probe(3)),
        lambda memory, probe: memory.remember(probe(), 1),
        lambda memory, probe: memory.solve(probe(), remember=False),
        lambda memory, probe: memory.solve(probe(), seconds=0),
        lambda memory, probe: memory.solve(probe(changes={"interrupted": True})),
        lambda memory, probe: memory.solve(probe(changes={"focused": True})),
    ],
    ids=["repeat", "given", "not kept", "timed out", "interrupted", "focused"],
)
def test_what_is_no_evidence(probe, ninth):
    memory = filled(probe, 8)
    ninth(memory, probe)
    assert "8 of the 9 full solves" in memory.solve(probe(20), confidence=0.9).explain()
    assert probe(21).recalled(memory, confidence=0.9).radius == 20


def test_audits_are_a_repeatable_random_tenth_and_keep_the_coverage(probe):
    def audited(seed):
        memory = filled(probe, 9)
        problems = list(map(probe, np.random.default_rng(0).uniform(0, 10, 1500)))
        results = [memory.solve(problem, confidence=0.9, seed=seed) for problem in problems]
        covered = [p.number <= p.experience.radius for p in problems if p.experience.radius]
        assert 0.85 < np.mean(covered) < 0.95
        return [result.status == "feasible" for result in results]

    first = audited(0)
    assert 0.08 < np.mean(first) < 0.2
    assert first == audited(0) != audited(1)


def test_drift_withdraws_the_claim_until_there_is_new_evidence(probe):
    memory = filled(probe, 50)
    problems = list(map(probe, np.random.default_rng(0).uniform(1000, 2000, 80)))
    notes = [memory.solve(problem, confidence=0.9).explain() for problem in problems]
    first_audit = next(i for i, problem in enumerate(problems) if problem.experience.wants_evidence)
    assert all("No coverage is claimed" in note for note in notes[first_audit : first_audit + 12])
    assert any("showed drift" in note for note in notes)
    assert probe().recalled(memory, confidence=0.9).radius > 1000
