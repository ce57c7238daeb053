import datetime
import enum
from collections import abc
from dataclasses import dataclass
from numbers import Number
from typing import AnyStr, Literal, Optional, SupportsFloat, TypeVar, Union

Tree = Union[int, str, list["Tree"], dict[str, "Tree"]]  # noqa: UP007
Bounded = TypeVar("Bounded", bound=float)
Free = TypeVar("Free")


class Color(enum.Enum):
    RED = "r"
    GREEN = "g"
    CRIMSON = "r"
    BLUE = "b"


class Level(enum.IntEnum):
    HIGH = 3
    LOW = 1
    MIDDLE = 2


class Access(enum.Flag):
    READ = 1
    WRITE = 2
    RUN = 4


Wide = enum.IntFlag("Wide", "A B C D E F G H I J")


@dataclass
class Box:
    size: int


def scalars(a: int | str | float | bytes, b: int | str | float | bytes, c: int | str | float | bytes):
    assert not (a == "s" and type(b) is float and b == 2.5 and c == b"z")


def optional(a: Optional[int], b: str | int | None, c: str | int | None, d: str | int | None):  # noqa: UP045
    assert not (a == 4 and b is None and c == "c" and d == 5)


def none_default(a: int = None, b: str = None):  # noqa: RUF013
    assert not (a == 3 and b is None)


def deep_options_first(a: list[int] | Box | int, b: list[int] | Box | int, c: list[int] | Box | int):
    assert not (a == [1] and b == Box(2) and c == 3)


def in_list(items: list[int | str | None]):
    assert not (len(items) == 3 and items[0] == "a" and items[1] is None and items[2] == 7)


def in_dict(table: dict[str, bytes | bool | None]):
    assert not (table.get("a") is True and table.get("b") == b"b" and table.get("c", 0) is None)


def in_keys(table: dict[int | str, int]):
    assert not (table.get("a") == 1 and table.get(2) == 3)


def in_tuple(pair: tuple[int | str, float | bytes | None], rest: tuple[str | int, ...]):
    assert not (pair == ("a", b"b") and rest == (1, "c"))


def recursive(tree: Tree):
    assert tree != {"k": ["leaf", 3]}


def beside_unmodelled(a: range | Box | datetime.time | str, b: range | Box | datetime.time | str):
    assert not (a == "a" and b == Box(1))


def literal(a: Literal["x", "y", "z"], b: Literal["x", "y", "z"], c: Literal[1, "one", b"1", None, True]):
    assert not (a == "y" and b == "z" and c is True)


def literal_or_type(a: Literal["auto", "off"] | int | Color, b: Literal["auto", "off"] | int | Color):
    assert not (a == "off" and b is Color.BLUE)


def enums(a: Color, b: Color, level: Level, maybe: Color | None):
    assert not (a is Color.GREEN and b is Color.BLUE and level is Level.MIDDLE and maybe is Color.BLUE)


def flags(a: Access, b: Access, c: Access):
    assert not (a is Access.WRITE and b is Access.READ | Access.RUN and c is ~Access(0))


def many_flags(a: Wide, b: Wide):
    assert not (a is Wide.B | Wide.C and b is Wide.J)


def sequences(a: abc.Sequence[int], b: abc.Sequence[int], c: abc.Collection[str], d: abc.Sequence[int] | str):
    assert not (a == [1] and b == (2,) and c == ("c",) and d == "d")


def iterables(a: abc.Iterable[int], b: abc.Iterable[int], c: abc.Iterator[int]):
    assert not (a == [1] and type(b) is not list and next(b, 0) == 2 and next(c, 0) == 3)


def abstract_tables(a: abc.Set[int], b: abc.Mapping[str, int], c: abc.MutableSet[int]):
    assert not (type(a) is frozenset and 1 in a and b.get("k") == 2 and 3 in c)


def abstract_scalars(a: Number, b: SupportsFloat, c: abc.Hashable, d: abc.Sized):
    assert not (type(a) is float and a == 0.5 and type(b) is float and b == 1.5 and c == 9 and len(d) == 2)


def type_variables(a: Free, b: Bounded, c: AnyStr):
    assert not (a == 6 and b == 0.25 and c == "c")
