"""Runs CrossHair on each function with a contract that a module defines, and prints its verdicts as JSON.

    python contracts_crosshair.py ROOT MODULE SECONDS

It runs in CrossHair's own venv. A function's time is shared between its postconditions, since CrossHair
searches once for each.
"""

import ast
import contextlib
import importlib
import inspect
import json
import multiprocessing
import resource
import sys
import time
from pathlib import Path

from crosshair.core import ConditionCheckable, analyze_class
from crosshair.core_and_libs import analyze_function, run_checkables
from crosshair.options import AnalysisOptionSet

FAILURES = {"POST_FAIL", "POST_ERR", "EXEC_ERR"}


def options(seconds):
    # `enabled` overrides the comments with which a corpus turns CrossHair off.
    return AnalysisOptionSet(enabled=True, per_condition_timeout=seconds, max_uninteresting_iterations=0)


def conditions(module, name, seconds):
    """What CrossHair would check of a function or a method."""
    owner, _, method = name.partition(".")
    subject = inspect.getattr_static(module, owner)
    if method:
        # This leaves out the methods of abstract classes, of which CrossHair can make no object.
        checks = [getattr(check, "checkable", check) for check in analyze_class(subject, options(seconds))]
    else:
        checks = analyze_function(subject, options(seconds))
    checks = [check for check in checks if isinstance(check, ConditionCheckable)]
    return [check for check in checks if not method or check.ctxfn.name == method]


def defined(module):
    names = []
    for node in ast.parse(Path(module.__file__).read_bytes()).body:
        if isinstance(node, ast.FunctionDef):
            names.append(node.name)
        elif isinstance(node, ast.ClassDef):
            names += [f"{node.name}.{part.name}" for part in node.body if isinstance(part, ast.FunctionDef)]
    return list(dict.fromkeys(names))


def verdict(module_name, name, seconds):
    module = sys.modules[module_name]
    count, spent, messages = len(conditions(module, name, seconds)), 0, []
    for index in range(count):
        # What one condition leaves of its share goes to the next, but each has its share at least.
        share = max(seconds - spent, seconds * (count - index) / count) / (count - index)
        check = conditions(module, name, share)[index]
        start = time.process_time()
        messages += run_checkables([check])
        spent += time.process_time() - start
        for message in messages:
            if message.state.name in FAILURES:
                return {"verdict": "failed", "detail": message.message}
    is_proved = {message.state.name for message in messages} == {"CONFIRMED"}
    return {"verdict": "verified" if is_proved else "unknown", "detail": ""}


def guarded_verdict(module_name, name, seconds):
    """CrossHair looks at the clock only at a symbolic branch, so a plain endless loop needs a process."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(verdict, (module_name, name, seconds)).get(3 * seconds + 5)
        except Exception as error:
            return {"verdict": "unknown", "detail": f"CrossHair gave no result: {error!r}"}


def main(root, module_name, seconds):
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    sys.path.insert(0, root)
    with contextlib.redirect_stdout(sys.stderr):
        module = importlib.import_module(module_name)
        names = [name for name in defined(module) if conditions(module, name, seconds)]
        verdicts = {name: guarded_verdict(module_name, name, seconds) for name in names}
    print(json.dumps(verdicts))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
