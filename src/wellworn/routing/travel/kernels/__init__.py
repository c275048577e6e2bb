"""Compiled distances and nearest neighbours, for both engines."""
