"""Which of a class's methods says what its instances are made from."""

from __future__ import annotations

import inspect
from types import FunctionType
from typing import Any

from svm.languages.python.host.files import is_library
from svm.languages.python.host.signatures import signature_of

STARRED = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def constructor_of(cls: Any) -> FunctionType | None:
    """The method whose parameters are the class's."""
    initializers = (base.__init__ for base in cls.__mro__)
    methods = [next(each for each in initializers if not _only_forwards(each)), cls.__new__]
    own = [method for method in methods if isinstance(method, FunctionType) and method.__module__ != "typing"]
    return own[0] if own else None


def _only_forwards(method: Any) -> bool:
    """Whether a library has given a class this constructor, only to have one that it can wrap."""
    written = inspect.unwrap(method)
    if written is method or not isinstance(written, FunctionType) or "<locals>" not in written.__qualname__:
        return False
    later = list(signature_of(written).parameters.values())[1:]
    return [each.kind for each in later] == list(STARRED) and is_library(written.__code__.co_filename)


def takes_other_arguments(cls: Any) -> bool:
    """Whether a metaclass, a decorator or `__new__` takes more arguments than the constructor."""
    constructor = constructor_of(cls)
    known = signature_of(constructor).parameters if constructor else {}
    for layer in (type(cls).__call__, cls.__new__, cls.__init__):
        if isinstance(layer, FunctionType) and not is_library(layer.__code__.co_filename):
            code = layer.__code__
            if any(
                name not in known for name in code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
            ):
                return True
    # What `__new__` passes over may still fill a built-in container.
    is_container = issubclass(cls, dict | list | set) and not isinstance(cls.__init__, FunctionType)
    return is_container and any(each.kind in STARRED for each in known.values())
