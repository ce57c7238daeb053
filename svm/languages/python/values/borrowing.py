"""Members of a class that break what the VM takes for granted of those that are written in C.

It takes a C method to do what its name says, for objects of its class, and it keeps a C field under its name.
"""

from __future__ import annotations

from types import (
    BuiltinFunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    WrapperDescriptorType,
)
from typing import Any

_FIELDS = (MemberDescriptorType, GetSetDescriptorType)
_METHODS = (MethodDescriptorType, WrapperDescriptorType)
_CALLED_PLAINLY = frozenset(
    f"__{name}__" for name in ("str", "repr", "format", "call", "getattr", "setattr", "delattr", "getitem")
)
"""Whatever a class has under these names is called as the program's own methods are."""
_HEAP_TYPE = 1 << 9


def is_misplaced(cls: type, name: str, member: Any) -> bool:
    """`cls` holds the member itself."""
    kind = type(member)
    if not cls.__flags__ & _HEAP_TYPE:
        return False
    if name == "__new__":
        return kind is classmethod or (kind is BuiltinFunctionType and member.__self__ is not cls)
    if kind in (*_FIELDS, *_METHODS):
        needs_own_name = kind in _FIELDS or (name.startswith("__") and name not in _CALLED_PLAINLY)
        return not issubclass(cls, member.__objclass__) or (needs_own_name and member.__name__ != name)
    if issubclass(cls, BaseException) and not hasattr(kind, "__get__"):
        return any(type(vars(base).get(name)) in _FIELDS for base in cls.__mro__[1:-1])
    return False
