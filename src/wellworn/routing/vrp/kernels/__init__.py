"""Compiled moves. Each module is plain Python; its .pxd gives the C types."""
