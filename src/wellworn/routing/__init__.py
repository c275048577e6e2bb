"""Tours and fleets: one model, one checker, one way to reuse cases, and two engines."""
