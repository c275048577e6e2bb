"""A routing problem as plain data, which `Tour` and `Fleet` build."""
