"""Finds the contracts that only symdb checks: those in docstrings and annotations."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from collections.abc import Iterator
from contextlib import nullcontext
from types import FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from attrs import evolve

from svm.errors import InputError
from svm.ir.source import Span
from svm.languages.python.contracts import annotated, docstrings
from svm.languages.python.contracts.conditions import RESULT, Condition, Contract, Parameters, Raises
from svm.languages.python.contracts.docstrings import Clause, Place, Unreadable
from svm.languages.python.host.decorators import written_function
from svm.languages.python.host.definitions import file_of, find_definition
from svm.languages.python.host.module_table import World
from svm.languages.python.host.signatures import signature_of

_WITHOUT_INVARIANTS = frozenset(
    {"__new__", "__del__", "__repr__", "__post_init__", "__setstate__", "__getattribute__", "__getattr__"}
    | {"__setattr__", "__delattr__", "__init_subclass__", "__class_getitem__", "__set_name__"}
)
"""Python may call these on an object that is not whole yet."""


class Stated(NamedTuple):
    contracts: dict[FunctionType, Contract]
    skipped: dict[FunctionType, list[str]]
    """What each function states, or seems to state, that is not checked."""


class _Member(NamedTuple):
    function: Any
    owner: type | None
    name: str
    has_receiver: bool


_read: WeakKeyDictionary[ModuleType, Stated] = WeakKeyDictionary()


def stated_in(world: World, modules: list[ModuleType]) -> Stated:
    found = Stated({}, {})
    for module in modules:
        if module not in _read:
            _read[module] = _Reader(world, module).read()
        found.contracts.update(_read[module].contracts)
        found.skipped.update(_read[module].skipped)
    return found


def nested_in(world: World, function: FunctionType) -> list[str]:
    """Notes on the contracts of the functions and classes that this one defines. Those are not checked."""
    has_nested = any(map(inspect.iscode, function.__code__.co_consts))
    definition = find_definition(function, world.text_of) if has_nested else None
    if definition is None:
        return []
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nested = [
        each for each in ast.walk(definition.node) if isinstance(each, kinds) and each is not definition.node
    ]
    return [
        f"the contract of {node.name} is not checked, since it is defined inside {function.__qualname__}"
        for node in nested
        if _states_conditions(world, node, function.__globals__)
    ]


def _states_conditions(world: World, node: Any, scope: dict[str, Any]) -> bool:
    if any(each.keyword != "raises" for each in docstrings.clauses_of(ast.get_docstring(node))):
        return True
    if isinstance(node, ast.ClassDef) or world.module("annotated_types") is None:
        return False
    hints = [node.returns, *(getattr(each, "annotation", None) for each in ast.walk(node.args))]
    with world.active():
        return bool(annotated.bounds_in([ast.unparse(each) for each in hints if each], scope))


def with_checked_result(world: World, function: FunctionType, contract: Contract | None) -> Contract | None:
    """The contract, with the function's return annotation as one more postcondition."""
    name, hint = function.__name__, signature_of(function).return_annotation
    if hint is inspect.Signature.empty:
        return contract
    with world.active():
        condition = annotated.type_of_result(
            hint, function.__globals__, _span_of(function), _is_operator(name)
        )
    if condition is None:
        return contract
    contract = contract or _blank(function)
    return evolve(contract, ensures=(condition, *contract.ensures))


def _is_operator(name: str) -> bool:
    """Whether a method may return `NotImplemented`, whatever its annotation says."""
    return name.startswith("__") and name.endswith("__")


def _blank(function: FunctionType) -> Contract:
    return Contract(
        name=function.__qualname__,
        parameters=Parameters.of(function),
        is_constructor=function.__name__ == "__init__",
        result="awaited" if inspect.iscoroutinefunction(function) else "value",
    )


def _is_generator(function: FunctionType) -> bool:
    return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)


def _span_of(function: FunctionType) -> Span:
    return Span(file_of(function), function.__code__.co_firstlineno)


def _functions_in(stored: object, name: str) -> list[FunctionType]:
    """The written functions behind an attribute of a module or class."""
    kind = type(stored)  # A lazy proxy would answer `isinstance` by running the project's code.
    held: Any = stored
    if issubclass(kind, property):
        parts = [held.fget, held.fset, held.fdel]
    elif issubclass(kind, functools.cached_property):
        parts = [held.func]
    elif issubclass(kind, classmethod | staticmethod):
        parts = [held.__func__]
    else:
        parts = [stored]
    wrappers = (FunctionType, type(functools.cache(len)))
    written = [written_function(each, name) for each in parts if type(each) in wrappers]
    return [each for each in written if type(each) is FunctionType]


class _Reader:
    def __init__(self, world: World, module: ModuleType) -> None:
        self._world, self._module = world, module
        self._stated = Stated({}, {})
        self._invariants: dict[type, tuple[Condition, ...]] = {}
        self._reads_bounds = world.module("annotated_types") is not None

    def read(self) -> Stated:
        members = list(self._members(self._module, None))
        with self._world.active() if self._reads_bounds and members else nullcontext():
            for member in members:
                if (contract := self._contract(member)) is not None:
                    self._stated.contracts[member.function] = contract
        return self._stated

    def _members(self, holder: object, owner: type | None) -> Iterator[_Member]:
        scope = vars(self._module)
        for name, stored in list(vars(holder).items()):
            if issubclass(type(stored), type):
                path = f"{owner.__qualname__}.{name}" if owner else name
                if (stored.__module__, stored.__qualname__) == (scope.get("__name__"), path):
                    yield from self._members(stored, stored)
                continue
            has_receiver = owner is not None and not issubclass(type(stored), classmethod | staticmethod)
            for function in _functions_in(stored, name):
                is_generated = name == "__init__" and function.__code__.co_filename.startswith("<")
                if function.__globals__ is scope or is_generated:
                    yield _Member(function, owner, name, has_receiver)

    def _contract(self, member: _Member) -> Contract | None:
        function = member.function
        documented = [each for each in _overridden(member) if docstrings.clauses_of(each.__doc__)]
        bounds = self._bounds(member) if self._reads_bounds else {}
        has_invariants = self._keeps_invariants(member)
        if not (documented or bounds or has_invariants):
            return None
        contract = _blank(function)
        if has_invariants and _is_generator(function):
            self._note(
                function, f"`inv:` is checked as {contract.name} is called, but not as its generator runs"
            )
        names = contract.parameters.names
        # As in the PEP, an override keeps every postcondition, and its own preconditions replace the others.
        groups = [self._conditions(function, each, "pre", names) for each in documented]
        requires = [*(bounds[name] for name in bounds if name != RESULT), *next(filter(None, groups), ())]
        ensures = [*([bounds[RESULT]] if RESULT in bounds else [])]
        ensures += [one for each in documented for one in self._conditions(function, each, "post", names)]
        raises = self._raises(documented, names, is_complete=bool(any(groups) or ensures))
        if not (requires or ensures or raises or has_invariants):
            return None
        old = sorted({name for each in ensures for name in docstrings.old_names(each.text)})
        return evolve(
            contract,
            name=f"{member.owner.__qualname__}.{member.name}" if member.owner else contract.name,
            requires=(tuple(requires),) if requires else (),
            snapshots=tuple((name, docstrings.snapshot_of(name, ensures[0].span)) for name in old),
            ensures=tuple(ensures),
            raises=raises,
            invariants=self.invariants_of if has_invariants else None,
        )

    def _bounds(self, member: _Member) -> dict[str, Condition]:
        function = member.function
        signature, scope, span = signature_of(function), vars(self._module), _span_of(function)
        if span.file.startswith("<"):
            place = self._class_place(member.owner) if member.name == "__init__" and member.owner else None
            if place is None:
                return {}
            span = Span(place.file, place.first_line)
        declared = [
            (each.name, _collected(each), each.default)
            for each in signature.parameters.values()
            if each.annotation is not each.empty
        ]
        skipped = annotated.bounds_in(signature.return_annotation, scope) if _is_generator(function) else []
        if not _is_generator(function):
            declared.append((RESULT, signature.return_annotation, signature.empty))
        found = {}
        for name, hint, default in declared:
            condition, unread = annotated.bounds_on(name, hint, default, scope, span)
            skipped += unread
            if condition is not None:
                # An argument may be a default that stands for its value, but a result has to meet its bounds.
                found[name] = evolve(condition, is_lenient=name != RESULT or _is_operator(member.name))
        for text in skipped:
            self._note(function, f"`{text}` in an annotation of {function.__qualname__} is not checked")
        options = getattr(member.owner, "__dataclass_params__", None)
        if found and member.owner and member.name == "__init__" and options and not options.frozen:
            name = member.owner.__qualname__
            self._note(
                function, f"the bounds of {name}'s fields are checked as it is made, but not as they are set"
            )
        return found

    def _place(self, function: FunctionType) -> Place:
        file, owner = file_of(function), function.__qualname__.split(".")[-2:-1]
        first = function.__code__.co_firstlineno
        return Place(file, self._lines(file), first, function.__globals__, owner[0] if owner else None)

    def _lines(self, file: str) -> list[str]:
        try:
            return self._world.text_of(file).split("\n")
        except InputError:
            return []

    def _conditions(
        self, function: FunctionType, documented: FunctionType, keyword: str, names: list[str]
    ) -> list[Condition]:
        found = []
        for clause in _clauses(documented, keyword, names):
            try:
                found.append(docstrings.condition_of(clause, self._place(documented), names))
            except Unreadable as error:
                self._skip(function, clause, error)
        return found

    def _skip(self, function: FunctionType, clause: Clause, error: Unreadable) -> None:
        text = " ".join(clause.text.split())
        self._note(function, f"`{clause.keyword}: {text}` was not read as a condition, since {error}")

    def _note(self, function: FunctionType, note: str) -> None:
        self._stated.skipped.setdefault(function, []).append(note)

    def _raises(self, documented: list[FunctionType], names: list[str], is_complete: bool) -> Raises | None:
        classes: list[type] = []
        for each in documented:
            for clause in _clauses(each, "raises", names):
                try:
                    if is_complete or not clause.is_field:
                        classes += docstrings.classes_of(clause, self._place(each))
                except Unreadable:
                    is_complete = False  # It is prose, which may name more.
        return Raises(tuple(classes), is_complete) if classes else None

    def _keeps_invariants(self, member: _Member) -> bool:
        name = member.name
        is_public = not name.startswith("_") or (name.endswith("__") and name not in _WITHOUT_INVARIANTS)
        if member.owner is None or not (member.has_receiver and is_public):
            return False
        family = [member.owner]
        for cls in family:
            family += type.__subclasses__(cls)
        return any(map(self.invariants_of, family))

    def invariants_of(self, cls: type) -> tuple[Condition, ...]:
        if cls not in self._invariants:
            self._invariants[cls] = tuple(one for base in cls.__mro__ for one in self._own_invariants(base))
        return self._invariants[cls]

    def _class_place(self, cls: type) -> Place | None:
        module = self._world.module(cls.__module__)
        file = getattr(module, "__file__", None)
        if file is None:
            return None
        lines, header = self._lines(file), re.compile(rf"\s*class {re.escape(cls.__name__)}\b")
        first = next((number for number, line in enumerate(lines, 1) if header.match(line)), 1)
        return Place(file, lines, first, vars(module), cls.__name__)

    def _own_invariants(self, cls: type) -> Iterator[Condition]:
        clauses = [each for each in docstrings.clauses_of(vars(cls).get("__doc__")) if each.keyword == "inv"]
        place = self._class_place(cls) if clauses else None
        if place is None:
            return
        for clause in clauses:
            try:
                yield docstrings.condition_of(clause, place, ["self"])
            except Unreadable as error:
                for name, stored in vars(cls).items():
                    for function in _functions_in(stored, name):
                        self._skip(function, clause, error)


def _clauses(function: FunctionType, keyword: str, parameters: list[str]) -> list[Clause]:
    """A line that starts with the name of a parameter describes that."""
    clauses = docstrings.clauses_of(function.__doc__)
    return [each for each in clauses if each.keyword == keyword and keyword not in parameters]


def _overridden(member: _Member) -> list[FunctionType]:
    """The function, and then the methods that it overrides. A constructor owes nothing to its base's."""
    found = [member.function]
    if member.owner is not None and member.name not in ("__init__", "__new__"):
        count = member.function.__code__.co_argcount
        for base in member.owner.__mro__[1:]:
            others = _functions_in(vars(base).get(member.name), member.name)
            found += [each for each in others if len(others) == 1 or each.__code__.co_argcount == count]
    return found


def _collected(parameter: inspect.Parameter) -> object:
    hint: Any = parameter.annotation
    if parameter.kind is parameter.VAR_POSITIONAL:
        return tuple[hint, ...]
    return dict[str, hint] if parameter.kind is parameter.VAR_KEYWORD else hint
