"""Takes over the calls of a Python function, in a real run's process."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any

FORWARDING_FILE = "<forwarding>"


@contextmanager
def intercepted(function: FunctionType, handle: Callable[..., Any]) -> Iterator[None]:
    """Has `handle(body, args, kwargs)` take each call of a function.

    The code is replaced, not the name, since decorators, tables and other modules hold the function too.
    """
    code = function.__code__
    body = FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    body.__kwdefaults__ = function.__kwdefaults__
    forwarding = _forwarding(len(code.co_freevars))
    constants = [functools.partial(handle, body) if each is ... else each for each in forwarding.co_consts]
    _set_code(function, forwarding.replace(co_consts=tuple(constants)))
    vars(function).setdefault("__wrapped__", body)  # This keeps its signature.
    try:
        yield
    finally:
        _set_code(function, code)
        if vars(function).get("__wrapped__") is body:
            del vars(function)["__wrapped__"]


def _set_code(function: FunctionType, code: CodeType) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # A generator's code gives way to plain code.
        function.__code__ = code


@functools.cache
def _forwarding(cells: int) -> CodeType:
    """Code with that many free variables, which passes its arguments to the constant `...`."""
    free = "".join(f"cell{at}, " for at in range(cells))
    text = f"lambda {free}: lambda *args, **kwargs: (handle := ...)(args, kwargs) if True else ({free})"
    outer = compile(text, FORWARDING_FILE, "eval").co_consts[0]
    inner: CodeType = next(each for each in outer.co_consts if isinstance(each, CodeType))
    return inner
