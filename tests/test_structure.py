"""What import-linter's layers cannot say: no modules import each other at run time."""

import graphlib

import grimp

# `Term.__repr__` prints with the default syntax, which is built on terms.
ALLOWED = ("svm.terms.term", "svm.terms.printing")


def test_no_import_cycle_at_run_time():
    graph = grimp.build_graph(
        "svm", "serialization", "tui", exclude_type_checking_imports=True, cache_dir=None
    )
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports[ALLOWED[0]].remove(ALLOWED[1])
    # Sorting raises CycleError, which names the cycle.
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)
