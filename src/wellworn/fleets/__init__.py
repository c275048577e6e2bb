"""The fleet search."""
