"""Values as the debugger and reports get them."""

from __future__ import annotations

from typing import NamedTuple

from svm.languages.solidity.semantics import types as t
from svm.terms.term import Value


class Typed(NamedTuple):
    """A value that cannot be shown without its type."""

    type: t.Type
    value: Value


def typed(type_: t.Type, value: Value) -> Value:
    """A value with its type. Integers and booleans stay bare, so the engine knows that they have a range."""
    return value if isinstance(t.plain(type_), t.Integer | t.Bool) else Typed(type_, value)


def untyped(value: Value) -> Value:
    return value.value if type(value) is Typed else value
