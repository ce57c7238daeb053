"""Solidity's types. `str` of one is the type as Solidity writes it."""

from __future__ import annotations

from fractions import Fraction

import attrs
from attrs import field, frozen

from svm.languages.solidity.syntax import nodes as n

STORAGE, MEMORY, CALLDATA = "storage", "memory", "calldata"


@frozen
class Type:
    pass


@frozen
class Word(Type):
    """A value type that is held as one integer between `low` and `high`."""

    bits: int
    signed: bool = field(default=False, kw_only=True)

    @property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return (1 << self.bits - self.signed) - 1


@frozen
class Integer(Word):
    def __str__(self) -> str:
        return f"{'int' if self.signed else 'uint'}{self.bits}"


@frozen
class FixedBytes(Word):
    def __str__(self) -> str:
        return f"bytes{self.bits // 8}"


@frozen
class Address(Word):
    contract: n.Contract | None = None

    def __str__(self) -> str:
        return self.contract.name if self.contract else "address"


@frozen
class Enum(Word):
    declaration: n.Enum

    @property
    def high(self) -> int:
        return len(self.declaration.members) - 1

    def __str__(self) -> str:
        return self.declaration.name


@frozen
class Bool(Type):
    def __str__(self) -> str:
        return "bool"


@frozen
class UserValue(Type):
    declaration: n.ValueType
    underlying: Type

    def __str__(self) -> str:
        return self.declaration.name


@frozen
class Reference(Type):
    location: str = field(default=MEMORY, kw_only=True)


@frozen
class Array(Reference):
    element: Type
    length: int | None = None

    def __str__(self) -> str:
        return f"{self.element}[{'' if self.length is None else self.length}]"


@frozen
class Bytes(Array):
    is_string: bool = False

    def __str__(self) -> str:
        return "string" if self.is_string else "bytes"


@frozen
class Struct(Reference):
    declaration: n.Struct
    # Filled after the type is made, because a struct may hold an array or mapping of itself.
    members: dict[str, Type] = field(eq=False, repr=False, factory=dict)

    def __str__(self) -> str:
        return self.declaration.name


@frozen
class Mapping(Reference):
    key: Type
    value: Type

    def __str__(self) -> str:
        return f"mapping({self.key} => {self.value})"


@frozen
class Function(Type):
    parameters: tuple[Type, ...]
    returns: tuple[Type, ...]
    is_external: bool = False
    writes: bool = field(default=True, eq=False)

    def __str__(self) -> str:
        return f"function({','.join(map(str, self.parameters))})"


@frozen
class Rational(Type):
    """The type of an expression made of number literals alone."""

    value: Fraction
    hex_digits: int = 0

    def __str__(self) -> str:
        return f"the number {self.value}"


@frozen
class Text(Type):
    """The type of a string literal."""

    value: bytes

    def __str__(self) -> str:
        return "a string literal"


@frozen
class Tuple(Type):
    items: tuple[Type, ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.items))})"


@frozen
class Error(Type):
    """A custom error with its arguments, on its way to `revert` or `require`."""

    def __str__(self) -> str:
        return "an error"


BOOL = Bool()
ERROR = Error()
UINT = Integer(256)
INT = Integer(256, signed=True)
ADDRESS = Address(160)
BYTE, BYTES4, BYTES32 = FixedBytes(8), FixedBytes(32), FixedBytes(256)
BYTES = Bytes(BYTE)
STRING = Bytes(BYTE, is_string=True)
NOTHING = Tuple(())

ELEMENTARY: dict[str, Type] = {
    "bool": BOOL,
    "address": ADDRESS,
    "payable": ADDRESS,
    "uint": UINT,
    "int": INT,
    "bytes": BYTES,
    "string": STRING,
    **{f"uint{bits}": Integer(bits) for bits in range(8, 257, 8)},
    **{f"int{bits}": Integer(bits, signed=True) for bits in range(8, 257, 8)},
    **{f"bytes{size}": FixedBytes(8 * size) for size in range(1, 33)},
}


def located(type_: Type, location: str) -> Type:
    """`type_` in `location`. The types of its parts take their location when they are reached."""
    if isinstance(type_, Reference) and type_.location != location:
        return attrs.evolve(type_, location=location)
    return type_


def location_of(type_: Type) -> str | None:
    return type_.location if isinstance(type_, Reference) else None


def plain(type_: Type) -> Type:
    """The type that a user-defined value type wraps; any other type itself."""
    return type_.underlying if isinstance(type_, UserValue) else type_


def abi_name(type_: Type) -> str:
    """The type as it appears in a function's signature."""
    match plain(type_):
        case Address():
            return "address"
        case Enum():
            return "uint8"
        case Function():
            return "function"
        case Bytes():
            return str(type_)
        case Array(element, length):
            return f"{abi_name(element)}[{'' if length is None else length}]"
        case Struct(_, members):
            return f"({','.join(map(abi_name, members.values()))})"
    return str(plain(type_))
