"""Which host callables the VM models, and how.

Operators and methods are found as CPython finds them, in the class's `__mro__`, and the descriptor found
there is looked up here. So `list.__add__` is a model like any other, and may return `NotImplemented`.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterable, Mapping
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Primitive(NamedTuple):
    """Host code that the VM calls as `run(svm, *args, **kwargs)`. It gives a value or an `Invoke`."""

    run: Callable[..., Any]
    forced: int | None = None
    """How many leading arguments are forced first; by default all of them, keywords too."""
    pure: bool = False
    """With plain arguments, the host's own callable is called instead."""


MODELS: dict[int, Any] = {}
"""By the id of a host callable or descriptor: a `Primitive`, or a Python function for the VM to run."""
_by_code: dict[CodeType, Callable[..., Any]] = {}
_modelled: list[Any] = []
_pending: dict[str, tuple[str, ...]] = {}
"""By host module: the files of models that are not imported yet."""


def methods(classes: type | Iterable[type], *names: str) -> list[Any]:
    """The methods or attribute descriptors of these names that the classes themselves define."""
    owners = [classes] if isinstance(classes, type) else classes
    return [vars(cls)[name] for cls in owners for name in names if vars(cls).get(name) is not None]


def _register(targets: Iterable[Any], implementation: Any) -> None:
    for target in targets:
        for host in target if type(target) is list else [target]:
            _modelled.append(host)
            MODELS[id(host)] = implementation


def model(*targets: Any, forced: int | None = None, pure: bool = False) -> Callable[[F], F]:
    """Models host callables, or lists of them from `methods`, by `run(svm, *args, **kwargs)`.

    A class stands for calling exactly that class; subclasses go through `__new__` and `__init__`.
    A class method gets the class first, and an attribute descriptor gets just the object.
    """

    def register(run: F) -> F:
        _register(targets, Primitive(run, forced, pure))
        return run

    return register


def prelude(*targets: Any) -> Callable[[F], F]:
    """Models host callables by a Python function that the VM runs. All code of this package runs hidden."""

    def register(function: F) -> F:
        _register(targets, function)
        return function

    return register


def primitive(run: Callable[..., Any]) -> Callable[..., Any]:
    """Makes `run(svm, *args)` callable from a prelude, without `svm`. Its arguments are forced."""
    return Primitive(run)  # type: ignore[return-value]


def lazy_primitive(run: Callable[..., Any]) -> Callable[..., Any]:
    """Like `primitive`, but the arguments come as they are."""
    return Primitive(run, 0)  # type: ignore[return-value]


def announce_models(files_by_module: Mapping[str, tuple[str, ...]]) -> None:
    """Say which files model each host module. They are imported when that module is first met."""
    _pending.update(files_by_module)


def load_models(module: str | None) -> None:
    """Import the models of a host module, once."""
    for name in _pending.pop(module or "", ()):
        importlib.import_module(f"svm.languages.python.models.{name}")


def model_code(code: CodeType) -> Callable[[F], F]:
    """Models every closure made from this code, by `run(function, svm, *args)`."""

    def register(run: F) -> F:
        _by_code[code] = run
        return run

    return register


def find_model(host: Any) -> Any:
    """The model of a host callable or descriptor, or `None`."""
    found = MODELS.get(id(host))
    if found is None and (module := _module_of(host)) in _pending:
        load_models(module)
        found = MODELS.get(id(host))
    if found is None and type(host) is FunctionType and host.__code__ in _by_code:
        return Primitive(functools.partial(_by_code[host.__code__], host))
    return found


def _module_of(host: Any) -> str | None:
    if type(host).__module__ != "builtins" and not isinstance(host, type):
        return type(host).__module__
    owner = getattr(host, "__objclass__", host)
    module = getattr(owner, "__module__", None)
    if module is None and (receiver := getattr(host, "__self__", None)) is not None:
        module = (receiver if isinstance(receiver, type) else type(receiver)).__module__
    return module if type(module) is str else None
