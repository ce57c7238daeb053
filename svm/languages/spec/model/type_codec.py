"""Reads Micro-SVM types and numbers, for program files and state files alike."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from typing import Any

from svm.jsonio import MAX_INTEGER_DIGITS, Json
from svm.languages.spec.model.types import (
    ITEM_COUNTS,
    ITEM_KEYS,
    SCALARS,
    Container,
    ObjectType,
    Ref,
    StructureType,
    ValueType,
)

_KINDS = (*SCALARS, "ref", *ITEM_COUNTS, "structure")


def exact_number(text: str) -> float | Fraction:
    """A JSON number with a point or exponent. A real is exact, so a float serves only if it loses nothing."""
    digits, _, exponent = text.lower().partition("e")
    if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > MAX_INTEGER_DIGITS:
        raise ValueError(f"the number {text[:20]} has more than {MAX_INTEGER_DIGITS} digits")
    exact, rounded = Fraction(text), float(text)
    return rounded if abs(rounded) < float("inf") and Fraction(repr(rounded)) == exact else exact


def plain(value: Any) -> Any:
    """JSON data in which every number too precise for a float has become a string such as "1/3"."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Fraction) else value


class TypeDecoder:
    def __init__(self, structures: Collection[str]) -> None:
        self._structures = structures

    def structure(self, data: Json) -> str:
        return data.one_of(self._structures, "structure")

    def value_type(self, data: Json) -> ValueType:
        kind = data["_"].one_of(_KINDS, "type")
        if kind == "ref":
            return Ref(None if data.get("item").is_null else self.object_type(data["item"]))
        if kind not in SCALARS:
            data.fail(f"expected a scalar or reference type, found {kind}; wrap it in a ref")
        return SCALARS[kind]

    def optional_value_type(self, data: Json) -> ValueType | None:
        return None if data.is_null else self.value_type(data)

    def object_type(self, data: Json) -> ObjectType:
        kind = data["_"].one_of(_KINDS, "type")
        if kind == "structure":
            return StructureType(self.structure(data["name"]))
        if kind not in ITEM_COUNTS:
            data.fail(f"expected a container or structure type, found {kind}")
        return Container(kind, tuple(self.value_type(data[key]) for key in ITEM_KEYS[ITEM_COUNTS[kind]]))
