"""The attributes that built-in exceptions keep apart from their `__dict__`: how they are set and read."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from types import NoneType, TracebackType, WrapperDescriptorType

from svm.languages.python.strings.messages import in_our_words
from svm.languages.python.values.base import MISSING, fields_of, force, is_a, set_fields
from svm.languages.python.values.exceptions import ORIGIN, TRACEBACK, WORDED
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_GIVEN = "<given>"
"""What the built-in `__init__` was called with, where that is not `args`."""
_FROM_ARGUMENTS = {"value": (0, 1), "code": (0, 1), "msg": (0, 1), "errno": (0, 2), "strerror": (1, 2)}
"""For an attribute that `__init__` sets: the position of its argument, and how many there must be."""
_SET_BY: dict[type, tuple[str, ...]] = {
    StopIteration: ("value",),
    SystemExit: ("code",),
    ImportError: ("msg",),
    SyntaxError: ("msg",),
    OSError: ("errno", "strerror", "filename"),
}
"""The attributes that only this class's `__init__` takes from its arguments."""
_CLASSES_OF: dict[str, type | tuple[type, ...]] = {
    "args": tuple,
    "__cause__": (BaseException, NoneType),
    "__context__": (BaseException, NoneType),
    "__traceback__": (TracebackType, NoneType),
    "__suppress_context__": bool,
    "start": int,
    "end": int,
    "characters_written": int,
}


def new_exception(svm: SVM, cls: type, args: Sequence[Value]) -> Ref:
    """What a built-in `__new__` gives. If the class has no `__init__` of its own, it is initialised too."""
    init = lookup(svm, cls, "__init__")
    if type(init) is not WrapperDescriptorType:
        return svm.create_object(cls, {"args": () if issubclass(cls, OSError) else tuple(args), _GIVEN: ()})
    if _set_by(init.__objclass__) != _set_by(cls):
        return svm.create_object(cls, {"args": tuple(args), _GIVEN: ()})
    # The error number picks a subclass.
    if cls is OSError and len(args) > 1 and is_a(code := force(svm, args[0]), int):
        cls = type(OSError(svm.settle(code, "an OSError was made with one error number only"), ""))
    return svm.create_object(cls, _fields_from(svm, cls, args))


def _set_by(cls: type) -> tuple[str, ...]:
    return next((names for base, names in _SET_BY.items() if issubclass(cls, base)), ())


def initialize(svm: SVM, owner: type, error: Ref, args: Sequence[Value], keywords: dict[str, Value]) -> None:
    """What the built-in `__init__` of `owner` does."""
    fields, names = dict(fields_of(svm.memory, error)), _set_by(error.type)
    earlier = fields.pop(_GIVEN, fields["args"])
    if _set_by(owner) != names:
        set_fields(svm, error, {**fields, "args": tuple(args), _GIVEN: earlier, **keywords})
        return
    # Each class has its own rules for what a second call keeps.
    is_first = (
        type(earlier) is tuple and len(earlier) in (0, len(args)) and all(map(operator.is_, earlier, args))
    )
    if names and not (is_first and fields.keys().isdisjoint(names)):
        svm.hand_over(f"initialising a {error.type.__name__} whose fields are set is not modelled")
    set_fields(svm, error, {**fields, **_fields_from(svm, error.type, args), **keywords})


def _fields_from(svm: SVM, cls: type, args: Sequence[Value]) -> dict[str, Value]:
    has_details = issubclass(cls, SyntaxError) and len(args) == 2
    if has_details or (
        issubclass(cls, OSError) and len(args) > (2 if issubclass(cls, BlockingIOError) else 3)
    ):
        svm.hand_over(f"{cls.__name__} is not modelled with {len(args)} arguments")
    if issubclass(cls, OSError) and len(args) == 3 and force(svm, args[2]) is not None:
        return {"args": tuple(args[:2]), "filename": args[2]}
    return {"args": tuple(args)}


def read(svm: SVM, error: Ref, name: str) -> Value:
    fields = fields_of(svm.memory, error)
    if name == "args":
        return _as_seen(fields, fields["args"])
    if name in fields:
        return fields[name]
    if name == "__traceback__":
        return TRACEBACK if ORIGIN in fields else None
    if name in _FROM_ARGUMENTS:
        given = fields[_GIVEN if _GIVEN in fields else "args"]
        if type(given) is not tuple:
            svm.hand_over(f"{name} of an input {error.type.__name__} is not modelled")
        return _from_arguments(error, name, _as_seen(fields, given))
    # CPython fills these in as it raises the error, or as the error leaves an attribute's getter.
    is_filled_in = WORDED in fields or (ORIGIN in fields and is_a(error, AttributeError))
    if name == "characters_written" or (is_filled_in and not name.startswith("__")):
        svm.hand_over(f"{error.type.__name__}.{name} is not modelled")
    return False if name == "__suppress_context__" else None


def _as_seen(fields: dict[str, Value], args: tuple[Value, ...]) -> tuple[Value, ...]:
    return (in_our_words(args[0]),) if fields.get(WORDED) is args else args


def _from_arguments(error: Ref, name: str, given: tuple[Value, ...]) -> Value:
    position, needed = _FROM_ARGUMENTS[name]
    if len(given) > 1 and is_a(error, (SystemExit, ImportError)):
        return given if name == "code" else None
    return given[position] if len(given) >= needed else None


def write(svm: SVM, error: Ref, name: str, value: Value) -> None:
    """Sets an attribute. Deleting one, or a value that CPython would convert or refuse, is handed over."""
    if name in _CLASSES_OF:
        value = force(svm, value)
    is_odd = name == "args" and type(value) is not tuple
    if is_a(error, OSError) and name in ("errno", "strerror", "filename", "filename2"):
        # The error's text tells `None` from a field that was never set.
        is_odd = force(svm, value) is None
    if value is MISSING or is_odd or (name in _CLASSES_OF and not is_a(value, _CLASSES_OF[name])):
        svm.hand_over(f"this change to {error.type.__name__}.{name} is not modelled")
    fields = {**fields_of(svm.memory, error)}
    if name == "args":
        fields.setdefault(_GIVEN, fields["args"])
    if name == "__cause__":
        fields["__suppress_context__"] = True
    set_fields(svm, error, {**fields, name: value})
