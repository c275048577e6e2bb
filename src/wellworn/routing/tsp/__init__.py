"""The tour engine: Lin-Kernighan local search and edge assembly crossover."""
