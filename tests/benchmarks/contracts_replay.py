"""Makes a reported call in plain CPython, and prints as JSON why it is a false alarm, or null if it is none.

    python contracts_replay.py ROOT MODULE FUNCTION STATEMENT...

It uses nothing of symdb's. icontract and deal enforce their own contracts, so an error that comes before the
function's body shows a broken precondition. Nothing enforces PEP 316: CrossHair's parser reads those
preconditions, and they are evaluated as the body starts.
"""

import contextlib
import importlib
import json
import resource
import sys
import traceback

from crosshair.condition_parser import condition_parser
from crosshair.fnutil import FunctionInfo
from crosshair.options import AnalysisKind

STATEMENTS = "<statements>"


def docstring_contract(module, function):
    owner, _, method = function.partition(".")
    with condition_parser([AnalysisKind.PEP316]) as parser:
        if method:
            return parser.get_class_conditions(getattr(module, owner)).methods.get(method)
        contract = parser.get_fn_conditions(FunctionInfo.from_module(module, owner))
    return contract if contract and contract.has_any() else None


def holds(condition, arguments):
    try:
        return bool(condition.evaluate(arguments))
    except Exception:
        return False


class Watcher:
    """Sees whether the last call that the statements made reached the function's body, and with what."""

    def __init__(self, module, function, preconditions):
        self.body = (module.__file__, function)
        self.preconditions = preconditions
        self.has_entered = False
        self.broken = []

    def __call__(self, frame, event, _):
        if event != "call":
            return
        caller = frame.f_back.f_code
        if (caller.co_filename, caller.co_name) == (STATEMENTS, "<module>"):
            self.has_entered = False
        if self.has_entered or (frame.f_code.co_filename, frame.f_code.co_qualname) != self.body:
            return
        # A precondition or a constructor may call the function too, and that is not the reported call.
        callers = traceback.walk_stack(frame.f_back)
        if all(outer.f_code.co_filename != self.body[0] for outer, _ in callers):
            self.has_entered = True
            self.broken = [pre.expr_source for pre in self.preconditions if not holds(pre, frame.f_locals)]


def false_alarm(module, function, statements):
    contract = docstring_contract(module, function)
    watcher = Watcher(module, function, contract.pre if contract else [])
    code, error = compile("\n".join(statements), STATEMENTS, "exec"), None
    sys.setprofile(watcher)
    try:
        exec(code, dict(vars(module)))
    except Exception as raised:
        error = raised
    finally:
        sys.setprofile(None)
    if watcher.broken:
        return f"it breaks the precondition {watcher.broken[0]}"
    # CPython drops the watcher when the stack overflows, which says nothing of a precondition.
    if error is not None and not watcher.has_entered and not isinstance(error, RecursionError):
        return f"it fails before the body, with {type(error).__name__}: {' '.join(str(error).split())}"
    if error is None and contract is None:
        return "it does not fail"
    return None


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    sys.path.insert(0, sys.argv[1])
    with contextlib.redirect_stdout(sys.stderr):
        answer = false_alarm(importlib.import_module(sys.argv[2]), sys.argv[3], sys.argv[4:])
    print(json.dumps(answer))
