"""No file imports itself by way of others, be it inside a function or only for typing."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_circle():
    graph = grimp.build_graph("wellworn", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # Its error names the circle.
    assert "wellworn.memory.cycle" in order
