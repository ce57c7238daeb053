"""Runs CPython's own tests through the VM, and lists those that pass for real but fail on an exact path.

Usage: python tests/benchmarks/cpython_suite.py FOLDER [--only NAME...] [--steps 30000]

FOLDER is the `test` package of the Python that runs this. It exits with 1 if it lists any test, or ran none.
"""

import argparse
import itertools
import multiprocessing
import resource
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from svm import api
from svm.engine.report import outcome_of
from svm.errors import InputError
from svm.languages.python.host.isolation import OutOfTime, time_limit
from svm.machine import walks
from svm.machine.traverser import Traverser, initial_state
from svm.solver.chain import Solver

SUBJECTS = """
    augassign baseexception binop bool builtin bytes class compare contains dict dictviews enumerate
    exceptions float format generators index int isinstance iter list long patma pow property raise range
    richcmp set slice sort super tuple unicode unpack with yield_from
    bisect collections copy decimal defaultdict deque enum functools heapq itertools json math memoryio
    operator ordered_dict posixpath print re struct unicodedata zlib
""".split()  # noqa: SIM905 (a list would take a line for each)
MODULES = {name: f"test_{name}" for name in SUBJECTS} | {"datetime": "datetimetester"}

# The plain `assertEqual` words no message, since making one is seldom exact and would hide the failure.
DRIVER = """
import unittest
import {package}.{module} as subject

def flat(suite):
    if isinstance(suite, unittest.TestCase):
        return [suite]
    return [case for part in suite for case in flat(part)]

def assert_equal(first, second, msg=None):
    if not first == second:
        raise AssertionError(first, second)

loader = unittest.TestLoader()
if hasattr(subject, "__path__"):
    CASES = flat(loader.loadTestsFromModule(subject))
else:
    classes = [c for c in vars(subject).values() if isinstance(c, type) and issubclass(c, unittest.TestCase)]
    CASES = flat(map(loader.loadTestsFromTestCase, classes))
CASES = [case for case in CASES if case._testMethodName != "runTest"]
for case in CASES:
    case.assertEqual = assert_equal

def run():
    case.setUp()
    getattr(case, case._testMethodName)()
"""
_STEPS_IN_A_POLL = 5000
_SECONDS = 1.0  # This is CPU time. One step can be a long call of a C function.
_BACKSTOP_SECONDS = 8.0
_MEMORY = 2 << 30


def in_vm(program, solver, steps):
    """How the test ends in the VM, and for a failure its words."""
    states = walks.follow(Traverser(program, solver), initial_state(program, program.first_model()))
    try:
        with time_limit(_BACKSTOP_SECONDS):
            deadline = time.process_time() + _SECONDS
            for state in itertools.islice(states, steps // _STEPS_IN_A_POLL):
                end = state
                if time.process_time() > deadline:
                    break
    except (OutOfTime, MemoryError):
        return "too long", ""
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic of a Rust library is no `Exception`.
        print(f"{program.loaded.module.case.id()}: symdb crashed: {type(error).__name__}", flush=True)
        return "crash symdb", ""
    outcome = outcome_of(end)
    if outcome is None:
        return "too long", ""
    if outcome.ending == "cut" or end.marks:
        return "cut or marked", ""
    if outcome.ending == "returned":
        return "agree", ""
    where = f"{Path(outcome.span.file).name}:{outcome.span.line}"
    return "differ", f"{where}: {outcome.kind}: {ascii(outcome.message)[1:-1][:150]}"


def passes_for_real(program):
    try:
        with program.loaded.world.active(), time_limit(_BACKSTOP_SECONDS):
            program.loaded.module.run()
    except BaseException:
        return False
    return True


def measure(folder, name, steps, scratch):
    """Counts one module's tests by how they end. It has a process of its own, which they may spoil."""
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    sys.path.insert(0, str(folder.parent))
    counts, failing, solver = Counter(), [], Solver()
    driver = Path(scratch, "driver.py")
    driver.write_text(DRIVER.format(package=folder.name, module=MODULES[name]), encoding="utf-8")
    try:
        program = api.load(f"{driver}::run")
    except InputError as error:
        print(f"{name} is left out: {error}", flush=True)
        return counts
    module = program.loaded.module
    # Failures are placed in the test's own file, as they would be in the user's package.
    object.__setattr__(program.loaded, "places", (f"{folder}/",))
    for case in module.CASES:
        module.case = case
        ending, words = in_vm(program, solver, steps)
        if ending == "differ":
            failing.append((module.case, words))
        else:
            counts[ending] += 1
    for module.case, words in failing:
        if passes_for_real(program):
            counts["differ"] += 1
            print(f"{module.case.id().removeprefix(folder.name + '.')}: {words}", flush=True)
        else:
            counts["fail or are skipped in CPython too"] += 1
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=MODULES, default=list(MODULES), metavar="NAME")
    parser.add_argument("--steps", type=int, default=30_000, help="the most instructions for one test")
    arguments = parser.parse_args()
    if not (arguments.folder / "support").is_dir():
        parser.error(f"{arguments.folder} is not CPython's test package")
    steps, totals = max(arguments.steps, _STEPS_IN_A_POLL), Counter()
    for name in arguments.only:
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool,
        ):
            totals += pool.submit(measure, arguments.folder.resolve(), name, steps, scratch).result()
    print(f"{totals.total()} tests: " + ", ".join(f"{count} {name}" for name, count in totals.most_common()))
    return 1 if totals["differ"] or totals["crash symdb"] or not totals else 0


if __name__ == "__main__":
    sys.exit(main())
