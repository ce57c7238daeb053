"""Python functions as the VM knows them, and how arguments bind to their parameters."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import types
from collections.abc import Callable, Sequence
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType, MethodType
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from svm.ir.function import Body, Function
from svm.ir.source import Span
from svm.languages.python.host.definitions import OWN_FOLDER, Definition, find_definition, parameter_names
from svm.languages.python.host.files import source_text
from svm.languages.python.host.generated_methods import generated_source
from svm.languages.python.runtime.outside_reads import note_defaults
from svm.languages.python.runtime.registry import INTERPRETED, Primitive
from svm.languages.python.runtime.repr_guard import Printing
from svm.languages.python.values.base import ADOPTED, MISSING, Symbolic
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.host_attributes import HostClasses
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, slot
from svm.machine.state import Frame
from svm.machine.svm import SVM
from svm.terms.term import TooLargeError, Value

if TYPE_CHECKING:
    from svm.languages.python.values.views import View


Lower: TypeAlias = Callable[["Routine"], Body]
LAST_FRAME: Slot[Frame | None] = slot("the target's frame at its return", None, is_memo=True)
"""A path goes on after that to check a contract, but users want to see it end in the target."""


def keep_last_frame(svm: SVM) -> None:
    if svm.depth == 1 and svm.get(LAST_FRAME) is None:
        svm.set(LAST_FRAME, svm.frame())


def mangle(name: str, class_name: str | None) -> str:
    """The name as Python spells it inside a class, where `__x` becomes `_Class__x`."""
    if class_name is None or not name.startswith("__") or name.endswith("__") or not class_name.strip("_"):
        return name
    return f"_{class_name.lstrip('_')}{name}"


def span_of(file: str, node: Any) -> Span:
    return Span(file, node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)


class Routine:
    """One function's code. A frame's registers start with the parameters, then the cells of `free`.

    `makes` is the class of what a call gives without running the body: a generator or a coroutine.
    A generator `is_awaitable` if `types.coroutine` has marked its code.
    `lower` is handed in because a call lowers its callee, while lowered code makes calls.
    """

    def __init__(
        self,
        lower: Lower,
        definition: Definition,
        name: str,
        scope: dict[str, Any],
        free: Sequence[str] = (),
        *,
        hidden: bool = False,
        makes: type | None = None,
        is_awaitable: bool = False,
    ) -> None:
        self.definition, self.globals, self.free, self.makes = definition, scope, tuple(free), makes
        self.lower, self.is_awaitable = lower, is_awaitable
        self.was_resumed = False
        self.keeps_last_frame = False
        """Whether its returns set `LAST_FRAME`. Set this before its body is lowered."""
        arguments = definition.node.args
        self.parameters = [mangle(name, definition.class_name) for name in parameter_names(arguments)]
        self.positional_only = len(arguments.posonlyargs)
        self.positional = self.positional_only + len(arguments.args)
        self.named = self.positional + len(arguments.kwonlyargs)
        self.has_varargs, self.has_keywords = arguments.vararg is not None, arguments.kwarg is not None
        self.arity = self.positional if self.positional == len(self.parameters) else -1
        self.function = Function(
            name, span_of(definition.file, definition.node), self._lower, hidden=hidden, meta=self
        )

    def _lower(self) -> Body:
        try:
            return self.lower(self)
        except RecursionError:
            raise TooLargeError(f"{self.function.name} nests its code too deeply") from None


class Closure(Symbolic):
    """A function made on this path. Its fields are named as a host function's are."""

    type = FunctionType

    def __init__(
        self,
        routine: Routine,
        defaults: tuple[Value, ...],
        keywords: dict[str, Value],
        cells: tuple[Value, ...],
        annotations: dict[str, Value] | None = None,
        labels: dict[str, Value] | None = None,
    ) -> None:
        self.routine, self._annotations, self._labels = routine, annotations or {}, labels or {}
        self.__defaults__, self.__kwdefaults__, self.__closure__ = defaults, keywords, cells

    def label(self, name: str) -> Value:
        """The value of `__name__` or a like attribute, else `MISSING`."""
        qualname, node = self.routine.function.name, self.routine.definition.node
        return {
            "__name__": qualname.rpartition(".")[2],
            "__qualname__": qualname,
            "__module__": self.routine.globals.get("__name__"),
            "__doc__": None if isinstance(node, ast.Lambda) else ast.get_docstring(node, clean=False),
            "__defaults__": self.__defaults__ or None,
            "__annotations__": self._annotations,
            "__annotate__": None,
            "__type_params__": (),
            **self._labels,
        }.get(name, MISSING)

    def describe(self, view: View, cls: Any) -> str:
        return f"<function {self.routine.function.name}>"


class Bound(Symbolic):
    """A method with its receiver."""

    __slots__ = ("function", "receiver")
    type = MethodType

    def __init__(self, function: Value, receiver: Value) -> None:
        self.function = function
        self.receiver = receiver

    @property
    def apparent_class(self) -> Any:
        """The class that the program sees, which for a method written in C is not `MethodType`."""
        return _BOUND_IN_C.get(type(self.function), MethodType)

    def describe(self, view: View, cls: Any) -> str:
        return f"{view.describe(self.receiver)}.{getattr(self.function, '__name__', '<method>')}"


_BOUND_IN_C: dict[type, type] = {
    types.MethodDescriptorType: types.BuiltinMethodType,
    types.ClassMethodDescriptorType: types.BuiltinMethodType,
    types.WrapperDescriptorType: types.MethodWrapperType,
}
_SUSPENDABLE = {
    inspect.CO_GENERATOR: GeneratorType,
    inspect.CO_COROUTINE: CoroutineType,
    inspect.CO_ASYNC_GENERATOR: AsyncGeneratorType,
}


class Routines:
    """The routines of the host functions that one program has called."""

    def __init__(self, lower: Lower, classes: HostClasses, text_of: Callable[[str], str]) -> None:
        self._lower, self._classes, self._text_of = lower, classes, text_of
        self._found: dict[FunctionType, Routine | None] = {}
        self.unmodelled: dict[FunctionType, Routine] = {}
        """The functions that are known to have no model, so that a call need not look for one."""
        self.modelled: dict[tuple[Any, int], tuple[Any, Primitive]] = {}
        """By a built-in and a number of arguments: that very built-in, and the model of such a call."""

    def of(self, function: FunctionType) -> Routine | None:
        """The function's routine, or `None` if its source cannot be found."""
        if function not in self._found:
            self._found[function] = self._find(function)
        return self._found[function]

    def found(self) -> list[tuple[FunctionType, Routine]]:
        return [(function, routine) for function, routine in self._found.items() if routine is not None]

    def _find(self, function: FunctionType) -> Routine | None:
        if function.__code__.co_filename.startswith(OWN_FOLDER):
            return _own_routine(self._lower, function)
        owner = self._classes.method_owners.get(function)
        if owner is not None and (generated := generated_source(function, owner)):
            text, scope = generated
            scope["_printing_"] = Printing
            node: Any = ast.parse(text).body[0]
            definition = Definition(node, "<generated>", None)
            return Routine(self._lower, definition, function.__qualname__, scope, hidden=True)
        return _read_routine(self._lower, function, self._text_of)


def _own_routine(lower: Lower, function: FunctionType) -> Routine | None:
    """This package's interpreted functions are a fixed set, so all programs share their code."""
    code = function.__code__
    is_stand_in = code.co_filename.startswith(_ADAPTERS_FOLDER)
    if function not in INTERPRETED and not is_stand_in and os.environ.get("SYMDB_DEBUG"):
        name = f"{function.__module__}.{function.__qualname__}"
        raise RuntimeError(f"the VM was asked to run {name}, which is not marked @interpreted")
    key = code.co_filename, code
    if key not in _own_routines:
        _own_routines[key] = _read_routine(lower, function, _own_text)
    return _own_routines[key]


_ADAPTERS_FOLDER = os.path.join(OWN_FOLDER, "adapters", "")
_own_routines: dict[tuple[str, CodeType], Routine | None] = {}
_own_text = functools.cache(source_text)


def _read_routine(lower: Lower, function: FunctionType, text_of: Callable[[str], str]) -> Routine | None:
    code, definition = function.__code__, find_definition(function, text_of)
    if definition is None:
        return None
    return Routine(
        lower,
        definition,
        code.co_qualname,
        function.__globals__,
        code.co_freevars,
        hidden=definition.file.startswith((OWN_FOLDER, "<")),
        makes=next((kind for flag, kind in _SUSPENDABLE.items() if code.co_flags & flag), None),
        is_awaitable=bool(code.co_flags & inspect.CO_ITERABLE_COROUTINE),
    )


def _misfit(svm: SVM, routine: Routine, message: str) -> NoReturn:
    program = python_of(svm)
    is_first_call = all(frame.function is not routine.function for frame in svm.frame().stack())
    if routine.function is program.function and program.callee.is_wrapped and is_first_call:
        svm.cut(f"its decorator passes arguments of its own: {message}", "input")
    if routine.definition.file.startswith(_ADAPTERS_FOLDER):
        svm.hand_over(f"such arguments of {routine.function.name.rpartition('.')[2]}() are not modelled")
    throw(svm, TypeError, message)


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def bind(
    svm: SVM, routine: Routine, function: Any, args: Sequence[Value], kwargs: dict[str, Value] | None
) -> list[Value]:
    """A value for each parameter, in the registers' order. It throws if the call does not fit."""
    names, count, name = routine.parameters, routine.positional, routine.function.name
    given = dict(zip(names[:count], args, strict=False))
    extra = {}
    for keyword, value in (kwargs or {}).items():
        if keyword in names[routine.positional_only : routine.named]:
            if keyword in given:
                _misfit(svm, routine, f"{name}() got multiple values for argument {keyword!r}")
            given[keyword] = value
        elif routine.has_keywords:
            extra[keyword] = value
        else:
            _misfit(svm, routine, f"{name}() got an unexpected keyword argument {keyword!r}")
    if len(args) > count and not routine.has_varargs:
        takes, were = _counted(count, "positional argument"), "was" if len(args) == 1 else "were"
        _misfit(svm, routine, f"{name}() takes {takes} but {len(args)} {were} given")
    if len(given) < routine.named:
        defaults = dict(zip(reversed(names[:count]), reversed(function.__defaults__ or ()), strict=False))
        if type(function) is FunctionType and not routine.function.hidden:
            note_defaults(svm, function)
        if function.__kwdefaults__ and svm.get(ADOPTED[id(function.__kwdefaults__)]) is not None:
            svm.mark("a change to a function's __kwdefaults__ is not modelled")
        given = {**defaults, **(function.__kwdefaults__ or {}), **given}
        if missing := [repr(parameter) for parameter in names[: routine.named] if parameter not in given]:
            lacks = _counted(len(missing), "required positional argument")
            _misfit(svm, routine, f"{name}() missing {lacks}: {' and '.join(missing)}")
    values = [given[parameter] for parameter in names[: routine.named]]
    if routine.has_varargs:
        values.append(tuple(args[count:]))
    return [*values, extra] if routine.has_keywords else values
