"""Turns what an annotation says of a value into a condition: its `Annotated` bounds, and its type."""

from __future__ import annotations

import ast
import collections
import collections.abc as abc
import math
import re
import types
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from svm.ir.source import Span
from svm.languages.python.contracts.conditions import RESULT, Condition, Values, compiled
from svm.languages.python.host.signatures import annotations_of
from svm.languages.python.values.base import is_plain

_BOUNDS = {
    "gt": "{value} > {bound}",
    "ge": "{value} >= {bound}",
    "lt": "{value} < {bound}",
    "le": "{value} <= {bound}",
    "multiple_of": "{value} % {bound} == 0",
    "min_length": "len({value}) >= {bound}",
    "max_length": "len({value}) <= {bound}",
}
"""By the attribute that holds the bound, in annotated-types and pydantic alike."""
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque, abc.Sequence, abc.MutableSequence, abc.Set)
_ALSO_ACCEPTED: dict[type, tuple[type, ...]] = {float: (int,), complex: (int, float)}
_QUALIFIERS = (typing.Final, typing.Required, typing.NotRequired)
_DEEPEST, _MOST_PARTS = 6, 1000


def bounds_on(
    name: str, hint: object, default: object, scope: dict[str, Any], span: Span
) -> tuple[Condition | None, list[str]]:
    """The bounds of a parameter or of the result, and the text of those that cannot be checked.

    A default such as `Query(ge=1)` may hold some.
    """
    writer, subject = _Writer(scope, checks_types=False), "result" if name == RESULT else name
    tests = writer.tests(hint, subject, 0)
    if type(getattr(default, "metadata", None)) is list:
        tests += writer.bounds(default, subject)
    if not tests:
        return None, writer.skipped
    code = " and ".join(tests)
    code = f"{subject} is None or {code}" if default is None and f"{subject} is None" not in code else code
    return Condition(writer.shown(code), span, writer.test(code, subject, name, span)), writer.skipped


def bounds_in(hint: object, scope: dict[str, Any]) -> list[str]:
    """The text of each bound that lies anywhere in an annotation."""
    writer = _Writer(scope, checks_types=False)
    writer.skip(hint)
    return writer.skipped


def _has_fields(cls: object) -> bool:
    return typing.is_typeddict(cls) or (
        isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")
    )


def type_of_result(hint: object, scope: dict[str, Any], span: Span, is_operator: bool) -> Condition | None:
    writer = _Writer(scope, checks_types=True)
    code = " and ".join(writer.tests(hint, "result", 0))
    if not code:
        return None
    code = f"result is NotImplemented or {code}" if is_operator else code
    return Condition(writer.shown(code), span, writer.test(code, "result", RESULT, span))


class _Writer:
    """Writes tests as source text. It evaluates annotations, so the project's world must be active."""

    def __init__(self, scope: dict[str, Any], checks_types: bool) -> None:
        self._scope, self._checks_types = scope, checks_types
        self._constants: dict[str, Any] = {}
        self.skipped: list[str] = []

    def skip(self, hint: Any) -> None:
        """Notes the bounds in an annotation for which no test is written."""
        parts, seen = [hint], set[int]()
        for part in parts:
            if id(part) in seen or len(seen) > _MOST_PARTS:
                continue
            seen.add(id(part))
            part = self._resolved(part)
            origin, arguments = typing.get_origin(part), typing.get_args(part)
            if origin is typing.Annotated:
                self.skipped += [repr(one) for each in arguments[1:] for one in _single_bounds(each)]
                parts.append(arguments[0])
            elif _has_fields(part):
                parts += annotations_of(part).values()
            elif origin is not typing.Literal:
                parts += part if type(part) is list else arguments

    def test(self, code: str, subject: str, key: str, span: Span) -> Callable[[Values], object]:
        return compiled(ast.parse(code, mode="eval").body, [(subject, key)], self._constants, span)

    def shown(self, code: str) -> str:
        def spelled(found: re.Match[str]) -> str:
            value = self._constants[found[0]]
            return str(getattr(value, "__qualname__", None) or repr(value)).rpartition("<locals>.")[2]

        return re.sub(r"\b_constant\d+_\b", spelled, ast.unparse(ast.parse(code)))

    def _constant(self, value: object) -> str:
        if is_plain(value) and not (type(value) is float and not math.isfinite(value)):
            return repr(value)
        name = f"_constant{len(self._constants)}_"
        self._constants[name] = value
        return name

    def _resolved(self, hint: Any) -> Any:
        for _ in range(_DEEPEST):
            if isinstance(hint, str | typing.ForwardRef):
                text = hint if isinstance(hint, str) else hint.__forward_arg__
                try:
                    hint = eval(text, self._scope)
                except Exception:  # A name may be there only for type checkers.
                    self.skipped += [text] * ("Annotated[" in text)
                    return Any
            elif isinstance(hint, typing.NewType):
                hint = hint.__supertype__
            elif type(hint).__name__ == "TypeAliasType":
                with suppress(Exception):
                    hint = hint.__value__
            elif typing.get_origin(hint) in _QUALIFIERS:
                hint = typing.get_args(hint)[0]
        return hint

    def tests(self, hint: Any, subject: str, depth: int) -> list[str]:
        """Each is an operand of `and`."""
        if depth >= _DEEPEST:
            self.skip(hint)
            return []
        hint = self._resolved(hint)
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is typing.Annotated:
            bounds = [test for each in arguments[1:] for test in self.bounds(each, subject)]
            may_be_none = types.NoneType in typing.get_args(self._resolved(arguments[0]))
            if bounds and may_be_none:
                bounds = [f"({subject} is None or {' and '.join(bounds)})"]
            return [*self.tests(arguments[0], subject, depth), *bounds]
        if origin in (typing.Union, types.UnionType):
            return self._any_of(arguments, subject, depth)
        kind = self._kind(hint, subject) if self._checks_types else []
        return [*kind, *self._parts(hint, subject, depth + 1)]

    def _any_of(self, options: tuple[Any, ...], subject: str, depth: int) -> list[str]:
        tests = [self.tests(option, subject, depth + 1) for option in options]
        if not any(tests):
            return []
        if not self._checks_types:
            tests = [[*self._kind(each, subject), *own] for each, own in zip(options, tests, strict=True)]
        if not all(tests):
            self.skip(list(options))
            return []
        return [f"({' or '.join(' and '.join(own) for own in tests)})"]

    def _kind(self, hint: Any, subject: str) -> list[str]:
        """Tests the outermost type alone, if a value can be asked about it."""
        hint = self._resolved(hint)
        cls, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if cls is typing.Annotated:
            return self._kind(arguments[0], subject)
        if cls is None or cls is types.NoneType:
            return [f"{subject} is None"]
        if cls is typing.Literal:
            return [f"{subject} in [{', '.join(map(self._constant, arguments))}]"]
        cls = dict if typing.is_typeddict(cls) else cls
        is_class = isinstance(cls, type) and cls is not object and cls is not types.UnionType
        if not is_class or cls.__module__ == "typing" or vars(cls).get("_is_protocol"):
            return []
        classes = [self._constant(each) for each in (cls, *_ALSO_ACCEPTED.get(cls, ()))]
        return [f"isinstance({subject}, ({', '.join(classes)}))"]

    def _parts(self, hint: Any, subject: str, depth: int) -> Iterator[str]:
        cls, arguments, item = typing.get_origin(hint) or hint, typing.get_args(hint), f"item{depth}"
        item = "item" if depth == 1 and subject != "item" else item
        if not isinstance(cls, type):
            self.skip(hint)
        elif _has_fields(cls):
            yield from self._fields(cls, subject, depth)
        elif cls is tuple and arguments and ... not in arguments:
            yield from [f"len({subject}) == {len(arguments)}"] if self._checks_types else []
            for at, part in enumerate(arguments):
                yield from self.tests(part, f"{subject}[{at}]", depth)
        elif cls in _COLLECTIONS or issubclass(cls, abc.Mapping):
            sources = [subject, f"{subject}.values()"] if issubclass(cls, abc.Mapping) else [subject]
            for source, part in zip(sources, arguments, strict=False):
                if tests := self.tests(part, item, depth):
                    yield f"all({' and '.join(tests)} for {item} in {source})"
        else:
            self.skip(hint)

    def _fields(self, cls: Any, subject: str, depth: int) -> Iterator[str]:
        for name, hint in annotations_of(cls).items():
            if issubclass(cls, tuple):
                yield from self.tests(hint, f"{subject}.{name}", depth)
            elif tests := self.tests(hint, f"{subject}[{name!r}]", depth):
                yield f"({name!r} not in {subject} or {' and '.join(tests)})"

    def bounds(self, metadata: Any, subject: str) -> Iterator[str]:
        for each in _single_bounds(metadata):
            tests = list(self._bound(each, subject))
            self.skipped += [] if tests else [repr(each)]
            yield from tests

    def _bound(self, metadata: Any, subject: str) -> Iterator[str]:
        for name, pattern in _BOUNDS.items():
            if (bound := getattr(metadata, name, None)) is not None:
                yield pattern.format(value=subject, bound=self._constant(bound))
        if isinstance(wanted := getattr(metadata, "pattern", None), str | re.Pattern):
            yield f"{self._constant(re.search)}({self._constant(wanted)}, {subject})"
        if getattr(metadata, "allow_inf_nan", None) is False:
            yield f"{self._constant(math.isfinite)}({subject})"
        if (kind := type(metadata).__name__) in ("Predicate", "Not"):
            yield f"{'not ' * (kind == 'Not')}{self._constant(metadata.func)}({subject})"


def _single_bounds(metadata: Any) -> list[Any]:
    """What a piece of metadata states, with any group taken apart."""
    if hasattr(type(metadata), "__is_annotated_types_grouped_metadata__"):
        return [one for each in metadata for one in _single_bounds(each)]
    homes = {cls.__module__.partition(".")[0] for cls in type(metadata).__mro__}
    if homes.isdisjoint({"annotated_types", "pydantic"}):
        return []
    if type(getattr(metadata, "metadata", None)) is list:
        return [one for each in metadata.metadata for one in _single_bounds(each)]
    return [metadata]
