"""Lowering the patterns of `match`."""

from __future__ import annotations

import ast
import operator
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from svm.ir.instructions import Label, Register
from svm.languages.python.lowering import intrinsics
from svm.languages.python.lowering.expressions import Expressions
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.cores import core_of, note_beyond
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, primitive
from svm.languages.python.values.base import MISSING, force, is_a, type_of
from svm.languages.python.values.exceptions import throw
from svm.languages.python.values.host_attributes import lookup
from svm.machine.svm import SVM
from svm.terms.term import Value

_SEQUENCE, _MAPPING, _MATCHES_SELF = 1 << 5, 1 << 6, 1 << 22


class Patterns(Expressions):
    """Lowers the patterns of `match` into tests that jump away on the first mismatch."""

    def match(self, pattern: ast.pattern, subject: Register, otherwise: Label) -> None:
        """Go on if the subject matches, else jump. Names are bound only once all of it has matched."""
        captures: dict[str, Register] = {}
        for part in ast.walk(pattern):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                captures[name] = self.code.temporary()
        self._match(pattern, subject, otherwise, captures)
        for name, register in captures.items():
            self.store(name, register)

    def _match(
        self, pattern: ast.pattern, subject: Register, otherwise: Label, captures: dict[str, Register]
    ) -> None:
        with self.at(pattern):
            match pattern:
                case ast.MatchValue(value):
                    same = self.code.apply(intrinsics.operator("eq"), subject, self.value(value))
                    self.unless(self.truth(same), otherwise)
                case ast.MatchSingleton(value):
                    self.unless(self.run(protocols.identical, subject, self.constant(value)), otherwise)
                case ast.MatchAs(name=name) | ast.MatchStar(name=name):
                    if inner := getattr(pattern, "pattern", None):
                        self._match(inner, subject, otherwise, captures)
                    if name:
                        self.code.move(captures[name], subject)
                case ast.MatchOr(options):
                    matched = Label()
                    for option in options:
                        self._match(option, subject, following := Label(), captures)
                        self.code.jump(matched)
                        self.code.place(following)
                    self.code.jump(otherwise)
                    self.code.place(matched)
                case _:
                    for part, held in self._parts(pattern, subject, otherwise, captures):
                        self._match(part, held, otherwise, captures)

    def _parts(
        self, pattern: Any, subject: Register, otherwise: Label, captures: dict[str, Register]
    ) -> Iterable[tuple[ast.pattern, Register]]:
        """Checks a compound pattern's form, and gives its subpatterns with their subjects."""

        def present(value: Register) -> Register:
            self.unless(self.compute(operator.is_not, value, self.constant(MISSING)), otherwise)
            return value

        parts = list(pattern.patterns)
        if isinstance(pattern, ast.MatchClass):
            cls = self.value(pattern.cls)
            self.unless(self.truth(self.run(_is_instance, subject, cls)), otherwise)
            wanted = self.constant(len(parts)), self.constant(tuple(pattern.kwd_attrs))
            values = [
                present(self.call(_attribute, subject, cls, *wanted, self.constant(at)))
                for at in range(len(parts) + len(pattern.kwd_attrs))
            ]
            return list(zip([*parts, *pattern.kwd_patterns], values, strict=True))
        kind = _MAPPING if isinstance(pattern, ast.MatchMapping) else _SEQUENCE
        self.unless(self.call(_has_flag, subject, self.constant(kind)), otherwise)
        if kind == _MAPPING:
            are_literal = not any(isinstance(key, ast.Attribute) for key in pattern.keys)
            if parts:
                needed = self.constant(len(parts)), self.constant(are_literal)
                self.unless(self.call(_is_large_enough, subject, *needed), otherwise)
            keys = [self.value(key) for key in pattern.keys]
            # The compiler has already refused equal literals.
            if len(keys) > 1 and not are_literal:
                self.call(_check_distinct, self.pack(*keys))
            getter = self.attribute(subject, "get") if keys else subject
            values = [
                present(self.run(intrinsics.call_positional, getter, key, self.constant(MISSING)))
                for key in keys
            ]
            if pattern.rest:
                self.call(_without, subject, self.pack(*keys), into=captures[pattern.rest])
            return list(zip(parts, values, strict=True))
        return self._sequence(parts, subject, otherwise)

    def _sequence(
        self, parts: list[Any], subject: Register, otherwise: Label
    ) -> Iterator[tuple[ast.pattern, Register]]:
        """Gives the parts one by one, since an item is read only if those before it have matched."""
        star = next((at for at, part in enumerate(parts) if isinstance(part, ast.MatchStar)), len(parts))
        starred = star < len(parts)
        if starred and len(parts) == 1:
            if parts[0].name:
                yield parts[0], self.call(list, subject)
            return
        size = self.run(protocols.length, subject)
        fits = self.code.apply(
            intrinsics.operator("ge" if starred else "eq"), size, self.constant(len(parts) - starred)
        )
        self.unless(fits, otherwise)
        wanted = [(at, part) for at, part in enumerate(parts) if not _is_wildcard(part)]
        # CPython reads by index only where there is a `*_`, and otherwise unpacks the subject.
        if wanted and not (starred and _is_wildcard(parts[star])):
            subject = self.run(_as_unpacked, subject, size)
        for at, part in wanted:
            position = self.constant(at)
            if at >= star:
                position = self.code.apply(
                    intrinsics.operator("sub"), size, self.constant(len(parts) - at - (at == star))
                )
            if at == star:
                yield part, self.call(_middle, subject, self.constant(at), position)
            else:
                yield part, self.run(protocols.get_item, subject, position)


def _is_wildcard(pattern: ast.pattern) -> bool:
    return isinstance(pattern, ast.MatchAs | ast.MatchStar) and pattern.name is None


def _is_instance(svm: SVM, subject: Value, cls: Value) -> ValueOrCall:
    """Unlike `isinstance`, a class pattern takes no union and no tuple."""
    if not is_a(force(svm, cls), type):
        throw(
            svm,
            TypeError,
            f"called match pattern must be a {'type' if sys.version_info < (3, 12) else 'class'}",
        )
    return call(svm, isinstance, (subject, cls))


def _as_unpacked(svm: SVM, subject: Value, size: Value) -> ValueOrCall:
    """A sequence whose indices give what iterating over the subject gives."""
    cls = type_of(force(svm, subject))
    methods = [lookup(svm, cls, name) for name in ("__iter__", "__getitem__", "__len__")]
    if all(hasattr(method, "__objclass__") for method in methods):
        return subject
    return call(svm, _iterated, (subject, size))


@interpreted
def _iterated(subject: Any, size: int) -> list[Any]:
    items = [item for item in subject]  # noqa: C416 (`list` would ask for the length again)
    if len(items) != size:
        give_up("matching a sequence whose length is not the number of its items")
    return items


@interpreted
def _is_large_enough(mapping: Any, count: int, are_literal: bool) -> bool:
    # Looking for literal keys in a plain dict settles this too, with fewer forks.
    return (are_literal and type(mapping) is dict) or len(mapping) >= count


@primitive
def _has_flag(svm: SVM, subject: Value, flag: int) -> bool:
    core = core_of(svm, subject)
    if core is not None and (core.real.__flags__ ^ type_of(subject).__flags__) & flag:
        note_beyond(svm, f"matching {core.noun}")
    return bool(type_of(subject).__flags__ & flag)


@interpreted
def _attribute(subject: Any, cls: Any, count: int, keywords: tuple[str, ...], position: int) -> Any:
    """The subject of one subpattern of a class pattern, which has `count` positional ones."""
    names = getattr(cls, "__match_args__", MISSING) if count else ()
    if names is MISSING:
        if count > 1 or not cls.__flags__ & _MATCHES_SELF:
            raise TypeError(f"{cls.__name__}() accepts fewer positional sub-patterns")
        return getattr(subject, keywords[position - 1], MISSING) if position else subject
    if type(names) is not tuple:
        raise TypeError(f"{cls.__name__}.__match_args__ must be a tuple (got {type(names).__name__})")
    if count > len(names):
        raise TypeError(f"{cls.__name__}() accepts fewer positional sub-patterns")
    names = names[:count] + keywords
    if type(names[position]) is not str:
        raise TypeError(f"__match_args__ elements must be strings (got {type(names[position]).__name__})")
    if names[position] in names[:position]:
        raise TypeError(f"{cls.__name__}() got multiple sub-patterns for attribute {names[position]!r}")
    return getattr(subject, names[position], MISSING)


@interpreted
def _check_distinct(keys: tuple[Any, ...]) -> None:
    # Whether CPython gets as far as its ValueError depends on the subject.
    if len(set(keys)) < len(keys):
        give_up("a mapping pattern with equal keys")


@interpreted
def _without(mapping: Any, keys: tuple[Any, ...]) -> dict[Any, Any]:
    rest = dict(mapping)
    for key in keys:
        del rest[key]
    return rest


@interpreted
def _middle(sequence: Any, start: int, stop: int) -> list[Any]:
    return list(sequence)[start:stop]
