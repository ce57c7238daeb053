"""Loops on known values: the VM's CPU time over CPython's. `make bench` runs it.

python tests/benchmarks/concrete.py [NAME ...]

The VM's time is that of exploring the function's one path, with lowering and compiling, but not importing.
"""

import argparse
import runpy
import statistics
import time
from pathlib import Path

from svm import api
from svm.engine.engine import Engine

REPEATS = 3
LOOPS = Path(__file__).with_name("programs") / "concrete_loops.py"


class Ends:
    """A scenario that keeps the last state."""

    def visit(self, state):
        self.last = state
        return False


def timed(run):
    start = time.process_time()
    result = run()
    return time.process_time() - start, result


def in_the_vm(name):
    program = api.load(f"{LOOPS}::{name}")
    engine, ends = Engine(program, api.Budget(timeout=600)), Ends()
    seconds, _ = timed(lambda: engine.run(ends))
    assert (engine.paths, engine.doubt()) == (1, None), engine.doubt()
    return seconds, ends.last.outcome.value


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    loops = runpy.run_path(str(LOOPS))
    print("| Loop | symdb | CPython | Times as slow |\n|---|---|---|---|")
    for group, functions in loops["GROUPS"].items():
        ratios = []
        for function in functions:
            if arguments.names and function.__name__ not in arguments.names:
                continue
            ours, theirs = [], []
            for _ in range(REPEATS):
                ours.append(in_the_vm(function.__name__))
                theirs.append(timed(function))
            (vm, result), (host, expected) = min(ours), min(theirs)
            assert result == expected, (function.__name__, result, expected)
            ratios.append(vm / host)
            print(f"| `{function.__name__}` | {vm:.2f} s | {host:.3f} s | {vm / host:.0f} |", flush=True)
        if ratios:
            print(f"| {group}: median and worst | | | {statistics.median(ratios):.0f}, {max(ratios):.0f} |")


if __name__ == "__main__":
    main()
