"""Does the cost of a path or a fork stay level at ten times the size? `make bench` runs it."""

import gc
import multiprocessing
import tempfile
import time
from pathlib import Path

from svm.api import SymbolicAnalyzer, SymbolicExecutionState, load, make_selector
from svm.engine.engine import resident_mebibytes

CHOICES = "".join(f"    if {name} > 0:\n        total += 1\n" for name in "abcdefghijklmnopq")
FORKS = f"def work({', '.join(f'{name}: int' for name in 'abcdefghijklmnopq')}):\n    total = 0\n"
DEEP = "def work(n: int):\n    i = 0\n    while i < n:\n        i += 1\n"


def heap(objects):
    return FORKS + f"    keep = [[i] for i in range({objects})]\n" + CHOICES


def module(lines):
    return (
        "".join(f"def f{i}(x):\n    y = x + {i}\n    return y\n\n" for i in range(lines // 4))
        + FORKS
        + CHOICES
    )


def measure(source, forks, strategy):
    """Microseconds a fork, counted from the first one, and the MiB that memory grew by meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "work.py").write_text(source)
        analyzer = SymbolicAnalyzer(load(f"{folder}/work.py::work"), make_selector(strategy))
        while len(analyzer.successors) < 2:
            analyzer.poll_state()
        gc.collect()
        gc.freeze()
        memory, start, seen = resident_mebibytes(), time.process_time(), 0
        while seen < forks:
            state = analyzer.poll_state()
            assert isinstance(state, SymbolicExecutionState) or state.outcome.ending == "returned"
            seen += len(analyzer.successors) == 2
        return 1e6 * (time.process_time() - start) / forks, resident_mebibytes() - memory


CASES = {
    "10,000 and 100,000 paths, depth first": [(FORKS + CHOICES, count, "dfs") for count in (10_000, 100_000)],
    "10,000 and 100,000 paths, default strategy": [
        (FORKS + CHOICES, count, "fair") for count in (10_000, 100_000)
    ],
    "a path 1,000 and 10,000 forks deep": [(DEEP, count, "bfs") for count in (1_000, 10_000)],
    "a heap of 10,000 and 100,000 objects": [(heap(count), 5_000, "dfs") for count in (10_000, 100_000)],
    "a module of 1,000 and 10,000 lines": [(module(count), 5_000, "dfs") for count in (1_000, 10_000)],
}


def main():
    print("| Size | Small | Large | Ratio | Memory growth |\n|---|---|---|---|---|")
    for name, sizes in CASES.items():
        with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
            (small, little), (large, much) = (pool.apply(measure, size) for size in sizes)
        times = f"{small:.0f} µs | {large:.0f} µs | {large / small:.2f}"
        print(f"| {name} | {times} | {little:.0f} and {much:.0f} MiB |")


if __name__ == "__main__":
    main()
