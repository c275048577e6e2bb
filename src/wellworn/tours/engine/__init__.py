"""The search for the cheapest loop: Python decides what to try, and the kernels do it."""
