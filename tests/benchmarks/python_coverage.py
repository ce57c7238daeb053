"""Branch coverage of the inputs that symdb and `crosshair cover` find, for the same functions and time.

    python tests/benchmarks/python_coverage.py --crosshair FOLDER humanize inflection ...

FOLDER is where `pip install --target FOLDER crosshair-tool` put it. Only top-level functions that have a
branch and annotations of their own are taken. A branch is one way out of a conditional jump in the
function's own code; both tools' calls are run and traced alike.
"""

import argparse
import dis
import inspect
import os
import random
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial

from svm import api
from svm.batch.single import in_worker
from svm.languages.python.export.cases import cases_of
from svm.languages.python.host import runner
from svm.languages.python.host.child import ChildStopped, in_child
from svm.languages.python.host.importer import load_module


def function_of(target):
    return inspect.unwrap(getattr(load_module(target.location).module, target.function))


def jumps_of(function):
    steps = dis.get_instructions(function)
    return {step.offset for step in steps if "_IF_" in step.opname or step.opname == "FOR_ITER"}


def is_comparable(target):
    if target.function is None or "." in target.function or not inspect.isfunction(function_of(target)):
        return False
    function = function_of(target)
    parameters = inspect.signature(function).parameters
    return jumps_of(function) and parameters and all(name in function.__annotations__ for name in parameters)


def branches_taken(target, setup, call):
    loaded, function, taken = load_module(target.location), function_of(target), set()
    code = function.__code__
    # A long jump starts with EXTENDED_ARG, and is traced at that offset.
    starts = {
        offset - 2 if code.co_code[offset - 2] == dis.EXTENDED_ARG else offset
        for offset in jumps_of(function)
    }

    def trace(frame, event, _):
        previous = None

        def step(frame, event, _):
            nonlocal previous
            if event == "opcode":
                if previous in starts:
                    taken.add((previous, frame.f_lasti))
                previous = frame.f_lasti
            return step

        frame.f_trace_opcodes = True
        return step if frame.f_code is code else None

    def job(_):
        scope = dict(vars(loaded.module))
        with loaded.world.active(), suppress(Exception):
            exec(setup, scope)
            sys.settrace(trace)
            result = eval(call, scope)
            if inspect.isgenerator(result):
                list(result)
        sys.settrace(None)
        return sorted(taken)

    try:
        return set(map(tuple, in_child(job, 2)))
    except ChildStopped:
        return set()


def symdb_calls(target, seconds, _):
    with closing(api.load(target)) as program:
        scripts = [
            runner.script_of(program.loaded, case.graph)
            for case in cases_of(program, api.Budget(timeout=seconds))[0]
        ]
    return [(script.setup, script.call) for script in scripts]


def crosshair_calls(target, seconds, folder):
    command = [sys.executable, "-m", "crosshair", "cover", f"{target.location}.{target.function}"]
    command += ["--per_condition_timeout", str(seconds), "--example_output_format", "eval_expression"]
    paths = os.pathsep.join([os.environ.get("PYTHONPATH", ""), folder])
    try:
        done = subprocess.run(
            command,
            env=os.environ | {"PYTHONPATH": paths},
            capture_output=True,
            text=True,
            timeout=10 * seconds + 20,
        )
    except subprocess.TimeoutExpired:
        return []
    return [("", line) for line in done.stdout.splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="+")
    parser.add_argument("--crosshair", required=True, metavar="FOLDER")
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--sample", type=int, default=40)
    given = parser.parse_args()
    targets = [
        target for module in given.modules for target in api.functions(module) if is_comparable(target)
    ]
    rows, answered = [], []
    for target in random.Random(0).sample(targets, min(given.sample, len(targets))):
        ours = []
        with suppress(api.InputError):
            ours = in_worker(str(target), partial(symdb_calls, target, given.timeout), given.timeout + 20)
        found = ours, crosshair_calls(target, given.timeout, given.crosshair)
        row = [len(set().union(*(branches_taken(target, *call) for call in calls))) for calls in found]
        row.append(2 * len(jumps_of(function_of(target))))
        rows.append(row)
        answered += [row] * bool(found[1])
        print(f"{row[0]:4} {row[1]:4} of {row[2]:4}  {target}", flush=True)
    for title, part in (("all", rows), ("where CrossHair gave a call", answered)):
        ours, theirs, total = (sum(row[column] for row in part) for column in range(3))
        print(f"{title}: {len(part)} functions; symdb {ours}, CrossHair {theirs}, of {total} branches")


if __name__ == "__main__":
    main()
