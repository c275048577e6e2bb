"""The TSP engine: alpha-nearness candidates, Lin-Kernighan and edge assembly crossover (EAX)."""
