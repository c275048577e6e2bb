"""Profiles, regions, calibration and coverage: pure functions of arrays."""
