"""What each operation takes and gives, and the conversions that its operands undergo."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from svm.languages.spec.model.types import (
    Container,
    Ref,
    ValueType,
    boolean,
    char,
    erase,
    integer,
    real,
    reference,
    string,
    width,
)
from svm.languages.spec.statements.tree import Expr, constant

_NUMBERS = frozenset({"integer", "real", "fixed"})
_ORDERED = _NUMBERS | {"string", "char"}
_BITS = frozenset({"boolean", "fixed"})
# Each operation has a number of operands, and the kinds of type it applies to. `fixed` is any fixed width.
PRIMITIVES: dict[str, tuple[int, frozenset[str]]] = {
    "ADD": (2, _NUMBERS | {"string"}),
    "SUB": (2, _NUMBERS),
    "MUL": (2, _NUMBERS),
    "DIV": (2, _NUMBERS),
    "MOD": (2, frozenset({"integer", "fixed"})),
    "NEGATE": (1, _NUMBERS),
    "ABS": (1, _NUMBERS),
    "AND": (2, _BITS),
    "OR": (2, _BITS),
    "XOR": (2, _BITS),
    "NOT": (1, _BITS),
    "SHL": (2, frozenset({"fixed"})),
    "SHR": (2, frozenset({"fixed"})),
    "EQ": (2, _ORDERED | {"boolean", "ref"}),
    "NEQ": (2, _ORDERED | {"boolean", "ref"}),
    "LESS": (2, _ORDERED),
    "LEQ": (2, _ORDERED),
    "GREATER": (2, _ORDERED),
    "GEQ": (2, _ORDERED),
    "MIN": (2, _ORDERED),
    "MAX": (2, _ORDERED),
    "FLOOR": (1, frozenset({"real", "fixed"})),
}
COMPARISONS = frozenset({"EQ", "NEQ", "LESS", "LEQ", "GREATER", "GEQ"})

# Operands, then the result after `>`: c the container, k its key or item, v its value,
# i an integer of any width, s a string, b a boolean.
SIGNATURES = {
    "string": {
        "LENGTH": "s>i",
        "CONCAT": "ss>s",
        "CONTAINS": "ss>b",
        "STARTS_WITH": "ss>b",
        "ENDS_WITH": "ss>b",
        "INDEX_OF": "ssi>i",
        "LAST_INDEX_OF": "ss>i",
        "COPY": "sii>s",
        "REPLACE_ONCE": "sss>s",
        "INT_TO_STR": "i>s",
        "STR_TO_INT": "s>i",
        "ORD": "s>i",
    },
    "array": {
        "NEW": "i>c",
        "SET_SIZE": "ci>",
        "GET": "ci>v",
        "SET": "civ>",
        "COPY": "cicii>",
        "EQUALS_RANGE": "cicii>b",
    },
    "set": {
        "NEW": ">c",
        "CONTAINS": "ck>b",
        "ADD": "ck>",
        "REMOVE": "ck>",
        "ANY_ITEM": "c>k",
        "EQUALS": "cc>b",
        "UNION": "ccc>",
        "INTERSECTION": "ccc>",
    },
    "map": {
        "NEW": ">c",
        "GET": "ck>v",
        "SET": "ckv>",
        "REMOVE": "ck>",
        "HAS_KEY": "ck>b",
        "HAS_VALUE": "cv>b",
        "HAS_PAIR": "ckv>b",
        "ANY_KEY": "c>k",
        "ANY_VALUE": "c>v",
        "EQUALS": "cc>b",
        "UNION": "ccc>",
        "INTERSECTION": "ccc>",
    },
    "transform": {"NEW": ">c", "GET": "ck>v", "SET": "ckv>"},
}

_TOWER: tuple[ValueType, ...] = (boolean, integer, real)


def kind_of(type_: ValueType | None) -> str:
    if type_ is None:
        return "nothing"
    if isinstance(type_, Ref):
        return "ref"
    return "fixed" if type_.bits else type_.name


def convert(value: Expr, type_: ValueType) -> Expr:
    """The value as `type_`. Narrowing within boolean, integer and real assumes that the value fits."""
    source = value.type
    if source is not None and erase(source) == erase(type_):
        return value
    if value.op == "const" and source == integer:
        if type_ == real:
            return constant(Fraction(value.detail), real)
        if isinstance(type_, Ref) and value.detail == 0:
            return constant(None, reference)
    problem = None if source in _TOWER and type_ in _TOWER else f"expected {type_}, found {source}"
    return Expr("convert", (value,), type_, problem=problem)


def common_type(values: Sequence[Expr]) -> ValueType:
    types = [value.type or boolean for value in values]
    if all(type_ in _TOWER for type_ in types):
        return max(types, key=_TOWER.index, default=boolean)
    return next(type_ for type_ in types if type_ not in _TOWER)


def primitive(name: str, operands: Sequence[Expr]) -> Expr:
    type_ = common_type(operands)
    kinds = PRIMITIVES[name][1]
    if type_ == boolean and "boolean" not in kinds and "integer" in kinds:
        type_ = integer
    problem = None if kind_of(type_) in kinds else f"{name} does not apply to {type_}"
    result = type_
    if name in COMPARISONS:
        result = boolean
    elif name == "FLOOR" and type_ == real:
        result = integer
    return Expr(name, tuple(convert(operand, type_) for operand in operands), result, problem=problem)


def distinct(operands: Sequence[Expr]) -> Expr:
    type_ = common_type(operands)
    return Expr("distinct", tuple(convert(operand, type_) for operand in operands), boolean)


def simple_diff(condition: Expr, type_: ValueType) -> Expr:
    numeric = type_ not in (string, char) and not isinstance(type_, Ref)
    problem = None if numeric else f"SimpleDiff cannot give {type_}"
    return Expr("diff", (convert(condition, boolean),), type_, problem=problem)


def signature(
    family: str, name: str, container: Container | None
) -> tuple[list[ValueType], ValueType | None]:
    """The operand types and the result type of a string or container operation."""
    letters: dict[str, ValueType] = {"i": integer, "s": string, "b": boolean, "c": Ref(container)}
    if container is not None:
        letters.update(k=container.items[0], v=container.items[-1])
    operands, result = SIGNATURES[family][name].split(">")
    return [letters[letter] for letter in operands], letters[result] if result else None


def operation(family: str, name: str, container: Container | None, operands: Sequence[Expr]) -> Expr:
    types, result = signature(family, name, container)
    args = tuple(
        operand if letter == "i" and width(operand.type) else convert(operand, type_)
        for operand, type_, letter in zip(operands, types, SIGNATURES[family][name], strict=False)
    )
    return Expr(f"{family}.{name}", args, result, container)
