"""The methods of the 1995 paper, and the experiments of both papers."""
