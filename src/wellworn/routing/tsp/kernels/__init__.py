"""The TSP engine's compiled code. Each module is plain Python; its .pxd gives the C types."""
