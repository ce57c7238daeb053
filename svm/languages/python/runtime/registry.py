"""Which callables the VM models, and how.

This package holds two kinds of code, which look alike:

- *Host code* runs on CPython. It sees the VM's values as they are (terms, references, lazy inputs) and works
  on them through `svm`. It cannot run the program's code: it can only end by asking the VM to call it.
- *Interpreted code* is source that the VM runs, in hidden frames, just as it runs the program. So its `if`
  forks, its `==` may call the program's `__eq__`, and its `raise` is an exception of the program's.
  It is marked with `interpreted` or `interpreted_model`, takes no `svm`, and is never called by CPython.

Host code starts interpreted code with `return call(svm, function, args)`. Interpreted code reaches host code
only through a *primitive*. A *model*, of either kind, is what the VM runs in place of a built-in.

Operators and methods are found as CPython finds them, in the class's `__mro__`, and the descriptor found
there is looked up here. So `list.__add__` is a model like any other, and may return `NotImplemented`.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterable, Mapping
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeAlias, TypeVar

from svm.machine.signals import Invoke
from svm.terms.term import Value

F = TypeVar("F", bound=Callable[..., Any])

ValueOrCall: TypeAlias = Value | Invoke
"""A result, or an `Invoke`: a call that the VM has yet to make, and whose result will take its place.

Host code cannot wait for that result, so it must return a `ValueOrCall` at once. Work that has to follow the
call belongs in interpreted code.
"""


class Primitive(NamedTuple):
    """Host code that the VM calls as `run(svm, *args, **kwargs)`, within one instruction.

    When `run` forks, as `svm.decide` and `force` may, its writes are undone and it starts again on each side.
    So it must change nothing but through `svm`, and must ask the same questions in the same order each time.
    """

    run: Callable[..., ValueOrCall]
    forced: int | None = None
    """How many leading arguments are forced first; by default all of them, keywords too."""
    pure: bool = False
    """With plain arguments, the host's own callable is called instead."""


MODELS: dict[int, Primitive | Callable[..., Any]] = {}
"""By the id of a host callable or descriptor: a `Primitive`, or an interpreted function."""
INTERPRETED: set[FunctionType] = set()
"""The functions that are marked as interpreted code."""
_by_code: dict[CodeType, Callable[..., Any]] = {}
_modelled: list[object] = []
"""The keys of `MODELS` stay the ids of these objects only as long as they live."""
_pending: dict[str, tuple[str, ...]] = {}
"""By host module: the files of models that are not imported yet."""


def interpreted(code: F) -> F:
    """Marks a function, or every method of a class, as interpreted code, and returns it unchanged.

    Whatever is nested in it is interpreted too, and must not be marked: the VM would run the decorator.
    It reads its module's globals once, as constants.
    """
    members = vars(code).values() if isinstance(code, type) else [code]
    INTERPRETED.update(member for member in members if type(member) is FunctionType)
    return code


def methods(classes: type | Iterable[type], *names: str) -> list[Any]:
    """The methods or attribute descriptors of these names, as targets for `model` or `interpreted_model`.

    `methods((list, tuple), "__len__", "count")` gives four. A name that a class only inherits is skipped,
    since it is its base's to model, and so is one that this version of Python lacks.
    """
    owners = [classes] if isinstance(classes, type) else classes
    return [vars(cls)[name] for cls in owners for name in names if vars(cls).get(name) is not None]


def _register(targets: Iterable[Any], implementation: Primitive | Callable[..., Any]) -> None:
    for target in targets:
        for host in target if type(target) is list else [target]:
            _modelled.append(host)
            MODELS[id(host)] = implementation


def model(*targets: Any, forced: int | None = None, pure: bool = False) -> Callable[[F], F]:
    """Models callables, or lists of them from `methods`, by host code: `run(svm, *args, **kwargs)`.

        @model(methods(list, "append"), forced=1)
        def append(svm: SVM, target: Ref, item: Value, /) -> None:
            svm.store(target, svm.load(target).append(item))

    Choose it to build terms or to reach into the heap. `Primitive` gives the rules that `run` must keep, and
    the meaning of `forced` and `pure`. Arguments that do not fit `run` count as a call with no model.

    A class stands for calling exactly that class; subclasses go through `__new__` and `__init__`.
    A class method gets the class first, and an attribute descriptor gets just the object.
    """

    def register(run: F) -> F:
        _register(targets, Primitive(run, forced, pure))
        return run

    return register


def interpreted_model(*targets: Any) -> Callable[[F], F]:
    """Models the same targets as `model`, but by interpreted code, which it marks as such.

        @interpreted_model(math.prod)
        def _product(items: Any, /, *, start: Any = 1) -> Any:
            for item in items:
                start = start * item
            return start

    Choose it when the callable can be written in plain Python, or may run the program's code more than once.
    """

    def register(function: F) -> F:
        _register(targets, interpreted(function))
        return function

    return register


def primitive(run: Callable[..., ValueOrCall]) -> Callable[..., Any]:
    """Lets interpreted code call the host code `run(svm, *args)`, leaving out `svm`.

        @primitive
        def _size(svm: SVM, value: Value) -> Value:
            return content(svm, value).length

    Interpreted code then writes `_size(items)`. The arguments are forced first, so their classes are known.
    Host code cannot call the result; if it needs `run` too, keep both names: `to_index = primitive(index)`.
    """
    return Primitive(run)  # type: ignore[return-value]


def lazy_primitive(run: Callable[..., ValueOrCall]) -> Callable[..., Any]:
    """Makes a primitive whose arguments are not forced.

    Choose it when an argument is only stored or passed on, since forcing an input may fork on its class.
    """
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


def find_model(host: Any) -> Primitive | Callable[..., Any] | None:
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
