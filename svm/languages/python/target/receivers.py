"""What a method may be called on, and how one that is hidden in a descriptor is reached."""

from __future__ import annotations

import inspect
from types import FunctionType
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.decorators import written_function
from svm.languages.python.inputs.basic import OneOf
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.runtime.registry import interpreted
from svm.languages.python.values.shapes import Shape


def instances(types: Types, owner: type, name: str) -> Shape:
    """The objects that run this very method: by inheriting it, or through `super()`."""
    if getattr(owner, "__members__", None) or types.adapted(owner) is not None:
        return types.shape(owner, {})
    classes = types.hierarchy.subclasses(owner)
    heirs = [cls for cls in classes if _inherits(cls, owner, name)] or classes
    strays = [cls for cls in types.hierarchy.strays(owner) if owner in cls.__mro__]
    others = [cls for cls in (*classes, *strays) if cls not in heirs and _runs(cls, owner, name)]
    if not heirs and not others:
        raise InputError(f"{owner.__qualname__}.{name}: no imported class implements {owner.__qualname__}")
    types.note_omitted(owner, [*classes, *strays])
    later = [types.exactly(cls) for cls in others]
    return types.union([types.exactly(cls) for cls in heirs], owner.__qualname__, later)


def classes(types: Types, owner: type, name: str) -> Shape | None:
    """The classes that a class method may get; `None` if that is only its own."""
    found = dict.fromkeys([*types.hierarchy.subclasses(owner), *types.hierarchy.strays(owner)])
    named = [cls for cls in found if owner in cls.__mro__ and types.hierarchy.can_be_written(cls)]
    types.note_omitted(owner, [owner, *named])
    others = [cls for cls in named if cls is not owner and _runs(cls, owner, name)]
    return OneOf(f"type[{owner.__qualname__}]", [owner, *others]) if others else None


def concrete_class(types: Types, owner: type, name: str) -> type:
    """The class to call so that this constructor runs. An abstract one cannot be called itself."""
    if not inspect.isabstract(owner):
        return owner
    for cls in types.hierarchy.subclasses(owner):
        is_at_hand = cls.__module__ == owner.__module__ and not inspect.isabstract(cls)
        if is_at_hand and all(_inherits(cls, owner, each) for each in ("__new__", "__init__", name)):
            types.notes[f"the object being made is of the class {cls.__qualname__}"] = None
            return cls
    raise InputError(f"{owner.__qualname__} is abstract, so {name} runs only from those of its subclasses")


def _inherits(cls: type, owner: type, name: str) -> bool:
    return inspect.getattr_static(cls, name, None) is inspect.getattr_static(owner, name, None)


def _runs(cls: type, owner: type, name: str) -> bool:
    """Whether the class inherits the method, or has code that may call it past an override."""
    if _inherits(cls, owner, name):
        return True
    routes = {"super", *(base.__name__ for base in cls.__mro__)}
    for base in cls.__mro__:
        for key, stored in vars(base).items() if base not in owner.__mro__ else ():
            used = _names_in(written_function(stored.fget if isinstance(stored, property) else stored, key))
            if name in used and used & routes:
                return True
    return False


def _names_in(function: Any) -> set[str]:
    codes = [function.__code__] if isinstance(function, FunctionType) else []
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    return {name for code in codes for name in code.co_names}


@interpreted
def read_descriptor(descriptor: Any, receiver: Any, /) -> Any:
    return type(descriptor).__get__(descriptor, receiver, type(receiver))


@interpreted
def call_descriptor(descriptor: Any, receiver: Any, /, *args: Any, **kwargs: Any) -> Any:
    return read_descriptor(descriptor, receiver)(*args, **kwargs)
