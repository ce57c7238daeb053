"""Calls a library for real on pinned values, so that a path goes on past code that the VM cannot run.

Each call is made in a guarded child, so it can neither change this process nor take it down.
"""

from __future__ import annotations

import base64
import io
import pickle
import sys
from collections.abc import Iterator, Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any

from svm.languages.python.host.child import in_child
from svm.languages.python.host.graph import Items, Stub
from svm.languages.python.host.runner import RUN_SECONDS
from svm.languages.python.runtime.foreign import sample
from svm.languages.python.values.base import SCALARS, force
from svm.languages.python.values.exceptions import host_error_fields, throw_object
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.views import View
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.term import Value

_NOW: SlotFamily[int, tuple[object, object] | None] = SlotFamily("changed by real calls", None)
"""By the id of a library's object: that object, and what this path's calls have made of it."""
_CONTAINERS = (list, tuple, set, frozenset, dict)
_LONGEST_ANSWER = 2**24


def library_of(function: Any) -> str:
    """The top-level module that a callable comes from."""
    owner = getattr(function, "__objclass__", function)
    has_own_module = isinstance(owner, type | FunctionType | BuiltinFunctionType) or hasattr(
        owner, "__code__"
    )
    module = getattr(owner if has_own_module else type(owner), "__module__", None)
    if module is None:
        module = type(getattr(function, "__self__", None)).__module__
    return str(module).partition(".")[0]


def is_extension(function: Any) -> bool:
    """Whether this is C code from outside the standard library."""
    return type(function) is not FunctionType and library_of(function) not in sys.stdlib_module_names


def call_for_real(
    svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value], name: str
) -> tuple[Any, bool]:
    """The result as a host object, and whether it is only the tuple of an iterator's items."""
    world = python_of(svm).loaded.world
    reason = f"{name} was run for real, on one value of its arguments"
    values = [sample(svm, force(svm, value), reason) for value in (*args, *kwargs.values())]
    trial = View(svm.memory, svm.example)
    if not all(_is_real(trial.concrete(value)) for value in values) or trial.lossy:
        svm.hand_over(f"{name} is not modelled")
    view = View(svm.memory, lambda value: svm.settle(value, reason))
    given = [view.concrete(value) for value in values]
    objects = {at: value for at, value in enumerate(given) if type(value) not in (*SCALARS, *_CONTAINERS)}
    for at, value in objects.items():
        given[at] = (svm.get(_NOW[id(value)]) or (value, value))[1]

    def job(refusals: list[str]) -> str | None:
        with world.active():
            answer = _answer(function, given, list(kwargs), list(objects))
        return None if refusals or len(answer) > _LONGEST_ANSWER else base64.b64encode(answer).decode()

    try:
        encoded = in_child(job, RUN_SECONDS)
        with world.active():
            result, error, is_iterator, changed = _Unpickler(base64.b64decode(encoded or ""), given).load()
            changed = {at: pickle.loads(now) for at, now in changed.items()}
    except Exception:  # The child was stopped, or the library's own unpickling has raised.
        svm.hand_over(f"{name} is not modelled")
    svm.mark(reason)
    for at, now in changed.items():
        svm.set(_NOW[id(objects[at])], (objects[at], now))
    if error is not None:
        throw_object(svm, svm.create_object(type(error), host_error_fields(error)))
    return result, is_iterator


def _is_real(value: Any, depth: int = 0) -> bool:
    """Whether a value holds nothing that only describes an object of the VM's."""
    if isinstance(value, Instance | Items | Stub) or depth > 20:
        return False
    parts = [*value, *value.values()] if type(value) is dict else value if type(value) in _CONTAINERS else ()
    return all(_is_real(part, depth + 1) for part in parts)


def _answer(function: Any, given: list[Any], keywords: list[str], watched: list[int]) -> bytes:
    """Runs in the child: the result, the error and the arguments that have changed."""
    before = {at: _pickled(given[at]) for at in watched}
    count, result, error, is_iterator = len(given) - len(keywords), None, None, False
    try:
        result = function(*given[:count], **dict(zip(keywords, given[count:], strict=True)))
        is_iterator = isinstance(result, Iterator)  # Stepping a host iterator would change it for every path.
        result = tuple(result) if is_iterator else result
    except Exception as raised:
        error = raised
    changed = {at: now for at in watched if (now := _pickled(given[at])) not in (None, before[at])}
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream)
    unchanged = {id(given[at]): at for at in watched if at not in changed}
    pickler.persistent_id = lambda value: unchanged.get(id(value))  # type: ignore[method-assign]
    pickler.dump((result, error, is_iterator, changed))
    return stream.getvalue()


def _pickled(value: object) -> bytes | None:
    try:
        return pickle.dumps(value)
    except Exception:
        return None


class _Unpickler(pickle.Unpickler):
    """An argument that comes back unchanged stays the same object."""

    def __init__(self, data: bytes, given: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._given = given

    def persistent_load(self, pid: int) -> Any:
        return self._given[pid]
