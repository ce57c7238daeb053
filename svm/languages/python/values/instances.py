"""Objects of the program's classes as they stand in an example, and their text."""

from __future__ import annotations

import dataclasses
import reprlib
from types import FunctionType
from typing import Any

from svm.languages.python.values.syntax import SYNTAX


class Instance:
    """An object in an example: `cls(*args, **kwargs)`, or with `fields` a bare object that has them."""

    def __init__(
        self,
        cls: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
        fields: dict[str, Any] | None = None,
        later: dict[str, Any] | None = None,
    ) -> None:
        """`later` are attributes that are set once the class has been called."""
        self.later = later or {}
        self.cls = cls
        self.args = args
        self.kwargs = kwargs or {}
        self.fields = fields
        self.held: dict[str, Any] = {}
        """What a built-in object holds in no attribute. It is only shown."""

    def __repr__(self) -> str:
        return instance_text(self)


def built_as(cls: type, value: Any) -> Any:
    """The value if it is of this library class, or describes a call of it on ints or text; else `None`."""
    if type(value) is not Instance:
        return value if isinstance(value, cls) else None
    is_call = isinstance(value.cls, type) and value.cls.__module__ == cls.__module__ and value.fields is None
    # A fraction's text may hold an exponent that takes minutes to work out.
    allowed = (int,) if cls.__name__ == "Fraction" else (int, str)
    if not is_call or value.kwargs or not all(type(part) in allowed for part in value.args):
        return None
    try:
        return built_as(cls, value.cls(*value.args))
    except (ArithmeticError, TypeError, ValueError, NotImplementedError):
        return None


def is_stand_in_class(cls: Any) -> bool:
    """Whether it is one of the classes that our adapters put in the place of a library's."""
    return isinstance(cls, type) and cls.__module__.startswith("svm.languages.python.adapters.")


def is_shown(field: str) -> bool:
    """A library's bookkeeping, such as pydantic's, tells a reader nothing."""
    return not (field.startswith("__") and field.endswith("__")) or field in ("__cause__", "__context__")


def host_text(value: Any) -> str:
    """`repr`, which here may be the program's own code and so may fail."""
    if type(value) is int:
        return SYNTAX.text(value)
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__} object>"


@reprlib.recursive_repr("...")
def instance_text(instance: Instance) -> str:
    """What a dataclass or an exception would print; other objects look like dataclasses."""
    cls, named = instance.cls, instance.kwargs if instance.fields is None else instance.fields
    args = instance.args
    if is_stand_in_class(cls):
        return f"<{cls.__name__}>"
    if isinstance(cls, type) and issubclass(cls, BaseException) and instance.fields is not None:
        args, named = named.get("args", ()), {}
    elif dataclasses.is_dataclass(cls) and instance.fields is not None:
        shown = [field.name for field in dataclasses.fields(cls) if field.repr]
        named = {name: named[name] for name in shown if name in named}
    shown_fields = {name: item for name, item in (instance.held | named).items() if is_shown(name)}
    parts = [*map(host_text, args), *(f"{name}={host_text(item)}" for name, item in shown_fields.items())]
    # An adapter's maker is a local function, and where it was defined tells a reader nothing.
    callee = cls.__name__ if isinstance(cls, FunctionType) else getattr(cls, "__qualname__", cls)
    return f"{callee}({', '.join(parts)})"
