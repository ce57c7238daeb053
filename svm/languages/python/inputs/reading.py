"""Reads types and example values from text. The text may come from a state file, so none of it is run."""

from __future__ import annotations

import ast
import builtins
import collections.abc
import datetime
import enum
import functools
import importlib.util
import inspect
import operator
import typing
from collections import deque
from collections.abc import Callable
from typing import Any

from svm.errors import InputError, suggestion
from svm.languages.python.host.files import source_text
from svm.languages.python.host.graph import Stub
from svm.languages.python.host.importer import Loaded
from svm.languages.python.values.base import MISSING, is_plain
from svm.languages.python.values.instances import Instance

_MAX_TEXT = 100_000
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: pow,
}
_BUILT_AT_ONCE = (int, float, complex, bool, str, list, tuple, dict, set, frozenset, range, slice, deque)
_DATES = (datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone)


def parse_expression(text: str) -> ast.expr:
    if len(text) > _MAX_TEXT:
        raise InputError(f"an expression is longer than the limit of {_MAX_TEXT} characters")
    try:
        return ast.parse(text.strip(), mode="eval").body
    except SyntaxError as error:
        raise InputError(f"{text}: not a Python expression: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{text[:60]}: not a Python expression, or nested too deeply") from None


class Reader:
    """Evaluates the text of a type or of an example value, without running it.

    Names are those of one module, then built-ins, `typing` and what the module imports for type checkers.
    """

    def __init__(self, loaded: Loaded, scope: dict[str, Any]) -> None:
        self.loaded, self.scope = loaded, scope
        self._resolving: set[str] = set()

    def _name(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute) and not node.attr.startswith("__"):
            owner = self._name(node.value)
            is_namespace = isinstance(owner, type) or inspect.ismodule(owner)
            found = getattr(owner, node.attr, MISSING) if is_namespace else MISSING
            if found is MISSING:
                raise InputError(f"{ast.unparse(node)} is not defined")
            return found
        if not isinstance(node, ast.Name):
            raise InputError(
                f"{ast.unparse(node)} is not allowed here: only literals, names and calls of classes are"
            )
        for scope in (self.scope, vars(builtins), vars(typing), vars(collections.abc)):
            if node.id in scope:
                return scope[node.id]
        if (found := self._imported_for_checkers(node.id)) is not MISSING:
            return found
        if node.id in ("collections", "datetime", "decimal", "fractions", "pathlib", "typing"):
            return importlib.import_module(node.id)
        raise InputError(f"{node.id} is not defined{suggestion(node.id, [*self.scope, *vars(builtins)])}")

    def _imported_for_checkers(self, name: str) -> Any:
        """What the name means to a type checker, or to the module that an alias came from."""
        if name in self._resolving:
            return MISSING
        self._resolving.add(name)
        try:
            for node in ast.walk(ast.parse(source_text(self.scope["__file__"]))):
                match node:
                    case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                        for alias in aliases:
                            if (alias.asname or alias.name) == name:
                                return self._import(node, alias.name)
                    case ast.Assign([ast.Name(found)], value) | ast.AnnAssign(ast.Name(found), _, value):
                        if found == name and value is not None:
                            return self._type(value)
            package = str(self.scope["__name__"]).partition(".")[0]
            siblings = [
                vars(module)
                for key, module in self.loaded.world.modules.items()
                if key.partition(".")[0] == package
            ]
            meanings = {id(scope[name]): scope[name] for scope in siblings if name in scope}
            return meanings.popitem()[1] if len(meanings) == 1 else MISSING
        except Exception:  # Whatever stops the import, the name stays unknown.
            return MISSING
        finally:
            self._resolving.discard(name)

    def _import(self, node: ast.Import | ast.ImportFrom, name: str) -> Any:
        if isinstance(node, ast.Import):
            return self.loaded.world.import_module(name)
        module = importlib.util.resolve_name(
            "." * node.level + (node.module or ""), self.scope.get("__package__")
        )
        scope = vars(self.loaded.world.import_module(module))
        if name in scope:
            return scope[name]
        other = Reader(self.loaded, scope)
        other._resolving = self._resolving - {name} if scope is not self.scope else self._resolving
        return other._name(ast.Name(name))

    def type(self, text: str) -> Any:
        try:
            with self.loaded.world.active():
                return self._type(parse_expression(text))
        except (TypeError, RecursionError) as error:
            raise InputError(f"{text} is not a type: {error}") from None

    def _type(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant() | ast.UnaryOp():
                return self._value(node)
            case ast.BinOp(left, ast.BitOr(), right):
                return operator.getitem(typing.Union, (self._type(left), self._type(right)))
            case ast.Tuple(items) | ast.List(items):
                return (tuple if isinstance(node, ast.Tuple) else list)(map(self._type, items))
            case ast.Subscript(owner, arguments):
                generic = self._name(owner)
                if generic is typing.Annotated and isinstance(arguments, ast.Tuple):
                    return self._type(arguments.elts[0])
                if isinstance(generic, type):
                    if generic is not type and not hasattr(generic, "__class_getitem__"):
                        return generic
                elif type(generic).__module__ not in ("typing", "types", "collections.abc"):
                    raise InputError(f"{ast.unparse(owner)} is not a generic type")
                return generic[self._type(arguments)]
        return self._name(node)

    def value(self, node: ast.expr) -> Any:
        """The value of literals, names and calls of classes. Such a call becomes an `Instance`, unmade."""
        try:
            return self._value(node)
        except InputError:
            raise
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"{ast.unparse(node)}: {error}") from None

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), operand) if type(number := self._value(operand)) in (int, float):
                return -number
            case ast.BinOp(left, sign, right):
                return _folded(sign, self._value(left), self._value(right))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)](map(self._value, items))
            case ast.Dict(keys, values) if all(keys):
                return {
                    self._value(key): self._value(item) for key, item in zip(keys, values, strict=True) if key
                }
            case ast.Lambda(_, body):
                is_test = isinstance(body, ast.Compare | ast.BoolOp) or ast.unparse(body).startswith("not ")
                return Stub([True if is_test else body.value if isinstance(body, ast.Constant) else 0])
            case ast.Call(callee, args, keywords) if isinstance(cls := self._name(callee), type):
                given = tuple(map(self._value, args))
                named = {keyword.arg or "": self._value(keyword.value) for keyword in keywords}
                return made_by_call(cls, given, named)
        return self._name(node)


def _folded(sign: ast.operator, left: Any, right: Any) -> Any:
    numbers = type(left) in (int, float) and type(right) in (int, float)
    operation = _ARITHMETIC.get(type(sign))
    if not numbers or operation is None or (operation is pow and max(abs(left), abs(right)) > 4096):
        raise InputError("only literals, names, small sums and calls of classes are allowed in a value")
    return operation(left, right)


def made_by_call(cls: Any, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """What calling a class gives: the value itself if no code of the program's runs, else an `Instance`."""
    if cls in _BUILT_AT_ONCE and not any(type(part) is range and len(part) > _MAX_TEXT for part in given):
        return cls(*given, **named)
    if cls in _DATES and not any(isinstance(part, Instance) for part in (*given, *named.values())):
        return cls(*given, **named)
    if cls is bytearray and [type(part) for part in given] == [bytes]:
        return cls(*given)
    if issubclass(cls, enum.Enum) and len(given) == 1 and is_plain(given[0]):
        return next((member for member in cls if member.value == given[0]), Instance(cls, given))
    if issubclass(cls, tuple) and "_fields" in vars(cls):
        return cls(*given, **named)
    return Instance(cls, given, named)


def type_of_example(value: Any) -> Any:
    """The annotation that a value suggests."""

    def common(values: Any) -> Any:
        found = list(dict.fromkeys(map(type_of_example, values)))
        known = [one for one in found if not any(typing.get_origin(other) is one for other in found)]
        return functools.reduce(operator.or_, known) if known else int

    kind: Any = type(value)
    if isinstance(value, Instance):
        return value.cls
    if kind is Stub:
        return collections.abc.Callable[..., type(value.returns[0])]
    if kind in (list, set, frozenset):
        return kind[common(value)] if value else kind
    if kind is dict:
        return kind[common(value), common(value.values())] if value else kind
    if kind is tuple:
        return kind[tuple(map(type_of_example, value))] if value else kind
    return kind
