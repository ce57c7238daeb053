"""What a report says where inputs are narrower than their annotations."""

from __future__ import annotations

import collections
import collections.abc as abc
import datetime
import enum
from typing import Any

_NEVER_SHARED = "no two {} inputs are the same object"
_BY_CLASS: dict[Any, tuple[str, ...]] = {
    float: ("a float input is never an int, and two nans are never the same object",),
    complex: ("a complex input is never an int or a float, and two with a nan are never the same object",),
    bytes: ("a bytes input is never a bytearray or a memoryview",),
    abc.Iterable: (_NEVER_SHARED.format("iterator"),),
    abc.Iterator: (_NEVER_SHARED.format("iterator"),),
    abc.Callable: (
        "callable inputs are pure and never raise, whatever arguments they get",
        "a callable input is a plain function with a __name__, and no docstring, defaults or annotations;"
        " for equal arguments (as 0.0 and -0.0 are) it returns one and the same object, which is never an"
        " argument or another input",
        _NEVER_SHARED.format("callable"),
    ),
    type: ("a class given as an input is one whose instances are inputs, so it is never abstract",),
    datetime.date: ("a datetime given as a date has no time zone, and its fold is 0",),
    datetime.datetime: (
        "a datetime's fold is 0, and any zone is a nameless datetime.timezone of whole seconds",
    ),
    collections.defaultdict: (
        "a defaultdict's factory is the built-in class of its values, such as int or list, and never another"
        " function; it is None only where the values have no such class",
    ),
}
_KNOWN_SUBCLASSES = {
    int: "a bool",
    str: "a member of a str enum",
    tuple: "a named tuple",
    dict: "a defaultdict",
}
_MOST_NAMED = 3


def notes_on(cls: Any) -> tuple[str, ...]:
    """What is assumed of every input of this class."""
    if isinstance(cls, type) and issubclass(cls, tuple):
        return (_NEVER_SHARED.format("tuple"),)
    if not isinstance(cls, enum.EnumType):
        return _BY_CLASS.get(cls, ())
    hook = next(base for base in cls.__mro__ if "_missing_" in vars(base))
    if hook.__module__ != "enum":
        return (f"{cls.__qualname__} inputs are its listed members, never one that _missing_ makes",)
    if getattr(cls, "_boundary_", None) is enum.KEEP:
        return (f"{cls.__qualname__} inputs have only the bits that its members name",)
    return ()


def exactness(classes: abc.Collection[type]) -> list[str]:
    """That the inputs of these modelled classes are of no subclass."""
    names = sorted(cls.__name__ for cls in classes if cls is not bool)
    examples = [text for cls, text in _KNOWN_SUBCLASSES.items() if cls in classes]
    such_as = f" (such as {' or '.join(examples)})" if examples else ""
    excepted = ", except that a date may be a datetime" if datetime.date in classes else ""
    return [f"no input is of a subclass of {', '.join(names)}{such_as}{excepted}"] if names else []


def omission(cls: type, omitted: abc.Sequence[type]) -> str:
    """That some subclasses are not tried. The first few are named."""
    names = ", ".join(one.__qualname__ for one in omitted[:_MOST_NAMED])
    others = ", nor of another that is local or from another package" if omitted[_MOST_NAMED:] else ""
    return f"no {cls.__qualname__} input is of the class {names}{others}"
