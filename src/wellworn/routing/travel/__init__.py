"""The cost and time of going from one site to another."""
