"""Makes one call in plain CPython, and prints how it ended as JSON. It uses nothing of symdb's.

    python fix_commits_driver.py ROOT MODULE STATEMENT...

The last statement is the call. The answer is null if it could not be made in this version.
"""

import ast
import contextlib
import importlib
import itertools
import json
import re
import resource
import signal
import sys
import traceback
from collections.abc import Iterator, Mapping

CPU_SECONDS = 3
MOST_ITEMS = 10_000
RESULT = "the result"


class Endless(BaseException):
    """The call used up its time."""


def give_up(*_):
    raise Endless


def described(value, seen):
    """A value's contents, without its addresses, in a form that two processes can compare."""
    kind = type(value).__qualname__
    if isinstance(value, Iterator):
        return ["iterator", [described(item, seen) for item in itertools.islice(value, MOST_ITEMS)]]
    if isinstance(value, Mapping):
        return [kind, sorted(([repr(key), described(value[key], seen)] for key in value), key=str)]
    if isinstance(value, list | tuple):
        return [kind, [described(item, seen) for item in value]]
    if isinstance(value, set | frozenset):
        return [kind, sorted((described(item, seen) for item in value), key=str)]
    # This is every field, whether it is kept in a slot or in the object's dict.
    fields = None if callable(value) else object.__getstate__(value)
    if not fields or isinstance(value, str | bytes | int | float):
        return re.sub(r" at 0x[0-9a-f]+>", ">", repr(value))
    if id(value) in seen:
        return kind
    seen[id(value)] = value
    return [kind, described(fields, seen)]


def keeping_result(statements):
    """The statements as code that leaves the call's result in `RESULT`, even from inside a `with`."""
    tree = block = ast.parse("\n".join(statements))
    while isinstance(block.body[-1], ast.With):
        block = block.body[-1]
    block.body[-1] = ast.Assign([ast.Name(RESULT, ast.Store())], block.body[-1].value)
    return compile(ast.fix_missing_locations(tree), "<call>", "exec")


def ending(root, module, statements):
    sys.path.insert(0, root)
    scope, code = dict(vars(importlib.import_module(module))), keeping_result(statements)
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        exec(code, scope)
        return ["returns", described(scope[RESULT], {})]
    except Endless:
        return ["does not end"]
    except Exception as error:
        # An error of the statement itself, such as an unknown keyword, only shows that it does not fit.
        is_own = traceback.extract_tb(error.__traceback__)[-1].name == "<module>"
        if is_own and isinstance(error, TypeError | NameError | AttributeError):
            return None
        return ["raises", type(error).__name__]
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    with contextlib.redirect_stdout(sys.stderr):
        answer = ending(sys.argv[1], sys.argv[2], sys.argv[3:])
    print(json.dumps(answer))
