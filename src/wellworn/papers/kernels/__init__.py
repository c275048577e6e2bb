"""The compiled steps of the 1995 methods."""
