"""The fleet engine: ruin and recreate by string removals, under simulated annealing."""
