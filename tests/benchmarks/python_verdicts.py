"""How many `bug_` functions fail and how many `safe_` ones are verified, within a budget of CPU time.

Usage: python tests/benchmarks/python_verdicts.py [FOLDER] [--seconds 5]

It exits with 1 on a false verdict, or if the folder has no such function. An `unknown` is not false.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from svm import api

EXPECTED = {"bug": "failed", "safe": "verified"}
_CLOCK_FACTOR = 3  # the clock's limit is looser, so that a busy machine measures the same


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "programs" / "python")
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    totals, right, false = Counter(), Counter(), 0
    for file in sorted(arguments.folder.glob("*.py")):
        for target in api.functions(str(file)):
            kind = target.function.partition("_")[0]
            if kind not in EXPECTED:
                continue
            program, start = api.load(target), time.process_time()
            result = api.check(program, api.Budget(timeout=arguments.seconds * _CLOCK_FACTOR))
            seconds = time.process_time() - start
            program.close()
            is_right = result.verdict == EXPECTED[kind] and seconds <= arguments.seconds
            totals[kind] += 1
            right[kind] += is_right
            false += result.verdict not in (EXPECTED[kind], "unknown")
            if not is_right:
                print(f"{file.name}::{target.function}: {result.verdict} in {seconds:.1f} s: {result.reason}")
    print(f"{right['bug']} of {totals['bug']} bugs found")
    print(f"{right['safe']} of {totals['safe']} safe functions verified")
    print(f"{false} false verdicts")
    return 1 if false or not totals else 0


if __name__ == "__main__":
    sys.exit(main())
