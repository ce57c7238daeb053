"""The values of the builder. Each is a typed piece of stack code, which runs again wherever it is used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NoReturn, TypeAlias

from svm.errors import InputError
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model.literals import BadLiteral, literal_of, value_of
from svm.languages.spec.model.types import (
    Container,
    Ref,
    ValueType,
    boolean,
    char,
    integer,
    real,
    ref,
    reference,
    string,
)
from svm.languages.spec.statements import operations
from svm.languages.spec.statements.tree import Expr

Operand: TypeAlias = "Value | bool | int | float | Fraction | str | None"
Code: TypeAlias = tuple[ins.Instruction, ...]

_PYTHON_TYPES: dict[type, ValueType] = {
    bool: boolean,
    int: integer,
    float: real,
    Fraction: real,
    str: string,
    type(None): reference,
}


class BuildError(InputError):
    """The builder was asked for something that is not a valid program."""


def _binary(name: str, swap: bool = False) -> Callable[[Value, Operand], Value]:
    def method(self: Value, other: Operand) -> Value:
        return primitive(name, other, self) if swap else primitive(name, self, other)

    return method


class Value:
    """A typed piece of stack code.

    Python's operators build on it: `&`, `|` and `~` are logical on booleans.
    """

    def __init__(self, code: Code, type_: ValueType) -> None:
        self.code = code
        self.type = type_

    def __bool__(self) -> NoReturn:
        raise BuildError("a value has no truth while building; use `with f.if_(...)`, and &, | and ~")

    def cast(self, type_: ValueType) -> Value:
        """The same reference, seen as pointing to another type."""
        if not isinstance(self.type, Ref) or not isinstance(type_, Ref):
            raise BuildError(f"only references can be cast, not {self.type} to {type_}")
        return Value(self.code, type_)

    __add__, __radd__ = _binary("ADD"), _binary("ADD", swap=True)
    __sub__, __rsub__ = _binary("SUB"), _binary("SUB", swap=True)
    __mul__, __rmul__ = _binary("MUL"), _binary("MUL", swap=True)
    __truediv__, __rtruediv__ = _binary("DIV"), _binary("DIV", swap=True)
    __mod__, __rmod__ = _binary("MOD"), _binary("MOD", swap=True)
    __and__, __rand__ = _binary("AND"), _binary("AND", swap=True)
    __or__, __ror__ = _binary("OR"), _binary("OR", swap=True)
    __xor__, __rxor__ = _binary("XOR"), _binary("XOR", swap=True)
    __lshift__, __rlshift__ = _binary("SHL"), _binary("SHL", swap=True)
    __rshift__, __rrshift__ = _binary("SHR"), _binary("SHR", swap=True)
    __lt__, __le__ = _binary("LESS"), _binary("LEQ")
    __gt__, __ge__ = _binary("GREATER"), _binary("GEQ")
    min, max = _binary("MIN"), _binary("MAX")

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return primitive("EQ", self, other)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return primitive("NEQ", self, other)

    def __neg__(self) -> Value:
        return primitive("NEGATE", self)

    def __pos__(self) -> Value:
        return self

    def __invert__(self) -> Value:
        return primitive("NOT", self)

    def __abs__(self) -> Value:
        return primitive("ABS", self)

    def floor(self) -> Value:
        return primitive("FLOOR", self)

    def diff(self, type_: ValueType = integer) -> Value:
        """0 if this condition holds, and 1 if not."""
        check(operations.simple_diff(self.shape(), type_))
        return Value((*self.code, ins.SimpleDiff(type_)), type_)

    def instance_of(self, structure: str, *, exact: bool = False) -> Value:
        return Value((*operand(self, reference).code, ins.InstanceOf(structure, exact)), boolean)

    def is_container(self, container: Container) -> Value:
        test = ins.ContainerTypeCheck(container.kind.upper(), container.items)
        return Value((*operand(self, reference).code, test), boolean)

    def size(self) -> Value:
        """The length of a string, or the size of a container."""
        if self.type == string:
            return self._text("LENGTH")
        return Value((*operand(self, reference).code, ins.ContainerGetSize()), integer)

    def __getitem__(self, key: Operand) -> Value:
        return self._query("GET", key)

    def __iter__(self) -> NoReturn:
        raise BuildError("a value cannot be iterated while building; use `with f.while_(...)`")

    def contains(self, item: Operand) -> Value:
        """Whether a string has this part, a set this item, or a map this key."""
        if self.type == string:
            return self._text("CONTAINS", item)
        return self._query("HAS_KEY" if self.container().kind == "map" else "CONTAINS", item)

    def has_value(self, value: Operand) -> Value:
        return self._query("HAS_VALUE", value)

    def has_pair(self, key: Operand, value: Operand) -> Value:
        return self._query("HAS_PAIR", key, value)

    def equals(self, other: Value) -> Value:
        """Whether two sets or two maps hold the same."""
        return self._query("EQUALS", other)

    def equals_range(self, start: Operand, other: Value, other_start: Operand, count: Operand) -> Value:
        return self._query("EQUALS_RANGE", start, other, other_start, count)

    def concat(self, other: Operand) -> Value:
        return self._text("CONCAT", other)

    def starts_with(self, prefix: Operand) -> Value:
        return self._text("STARTS_WITH", prefix)

    def ends_with(self, suffix: Operand) -> Value:
        return self._text("ENDS_WITH", suffix)

    def index_of(self, part: Operand, offset: Operand = 0) -> Value:
        return self._text("INDEX_OF", part, offset)

    def last_index_of(self, part: Operand) -> Value:
        return self._text("LAST_INDEX_OF", part)

    def substring(self, offset: Operand, count: Operand) -> Value:
        return self._text("COPY", offset, count)

    def replace_once(self, old: Operand, new: Operand) -> Value:
        return self._text("REPLACE_ONCE", old, new)

    def to_integer(self) -> Value:
        return self._text("STR_TO_INT")

    def to_string(self) -> Value:
        return self._text("INT_TO_STR")

    def ord(self) -> Value:
        return self._text("ORD")

    def container(self) -> Container:
        if isinstance(self.type, Ref) and isinstance(self.type.target, Container):
            return self.type.target
        raise BuildError(f"expected a reference to a container, found {self.type}; use .cast(ref(...))")

    def shape(self) -> Expr:
        """A stand-in for type checks."""
        return Expr("temp", (), self.type)

    def _text(self, name: str, *operands: Operand) -> Value:
        code, result = operation("string", name, None, (self, *operands))
        return Value(code, result or string)

    def _query(self, name: str, *operands: Operand) -> Value:
        container = self.container()
        code, result = operation(container.kind, name, container, (self, *operands))
        return Value(code, result or boolean)


class Place(Value):
    """A variable: a value that `set` can also write."""

    def __init__(self, name: str, type_: ValueType, is_local: bool) -> None:
        super().__init__((ins.VariableRead(name, is_local),), type_)
        self.write = ins.VariableWrite(name, is_local)


def const(value: bool | int | float | Fraction | str | None, type_: ValueType | None = None) -> Value:
    """A constant. Its type is that of the Python value unless given; None is the null reference."""
    if type(value) not in _PYTHON_TYPES:
        raise BuildError(f"expected a value or a constant, found {value!r}")
    type_ = type_ or _PYTHON_TYPES[type(value)]
    try:
        exact = value if isinstance(value, str) and type_ == string else value_of(value, type_)
    except BadLiteral as error:
        raise BuildError(str(error)) from None
    if isinstance(type_, Ref):
        return Value((ins.PushPrimitive(0, reference),), type_)
    return Value((ins.PushPrimitive(literal_of(exact, type_), type_),), type_)


def check(expr: Expr) -> Expr:
    for part in (*expr.args, expr):
        if part.problem is not None:
            raise BuildError(part.problem)
    return expr


def _adapted(value: Operand, type_: ValueType | None) -> Value:
    """The operand as a value. A constant takes the type of its surroundings, if it is a literal of it."""
    if isinstance(value, Value):
        return value
    whole = type(value) is int and type_ is not None and operations.kind_of(type_) in ("fixed", "real")
    return const(value, type_ if whole or (type_ == char and isinstance(value, str)) else None)


def operand(value: Operand, type_: ValueType) -> Value:
    result = _adapted(value, type_)
    check(operations.convert(result.shape(), type_))
    return result


def _alike(operands: Sequence[Operand]) -> list[Value]:
    type_ = next((value.type for value in operands if isinstance(value, Value)), None)
    return [_adapted(value, type_) for value in operands]


def _code(values: Sequence[Value], last: ins.Instruction) -> Code:
    return (*(instruction for value in values for instruction in value.code), last)


def primitive(name: str, *operands: Operand) -> Value:
    values = _alike(operands)
    result = check(operations.primitive(name, [value.shape() for value in values]))
    return Value(_code(values, ins.PrimitiveOp(name)), result.type or boolean)


def distinct(*operands: Operand) -> Value:
    """Whether the values differ pairwise."""
    values = _alike(operands)
    check(operations.distinct([value.shape() for value in values]))
    return Value(_code(values, ins.DistinctValues(len(values))), boolean)


def operation(
    family: str, name: str, container: Container | None, operands: Sequence[Operand]
) -> tuple[Code, ValueType | None]:
    if name not in operations.SIGNATURES[family]:
        raise BuildError(f"{container} has no operation {name}")
    types, result = operations.signature(family, name, container)
    values = [_adapted(value, type_) for value, type_ in zip(operands, types, strict=True)]
    check(operations.operation(family, name, container, [value.shape() for value in values]))
    for value, letter in zip(values, operations.SIGNATURES[family][name], strict=False):
        if letter != "c" or container is None or value.type == reference:
            continue
        if value.container().erased != container.erased:
            raise BuildError(f"expected {ref(container)}, found {value.type}")
    return _code(values, _instruction(family, name, container)), result


def _instruction(family: str, name: str, container: Container | None) -> ins.Instruction:
    if container is None:
        return ins.StringOperation(name) if family == "string" else ins.ArrayOperation(name, None)
    key, value = container.items[0], container.items[-1]
    if family in ("array", "set"):
        return ins.ArrayOperation(name, key) if family == "array" else ins.SetOperation(name, key)
    return (ins.MapOperation if family == "map" else ins.TransformOperation)(name, key, value)
