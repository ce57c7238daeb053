"""The types of Micro-SVM programs. Variables hold scalars and references; references point to the rest."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from attrs import frozen


@frozen(eq=False)
class Scalar:
    """A scalar type. There is one of each, named in this module; a copy or a pickle gives that same one."""

    name: str
    bits: int = 0

    def __reduce__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name


@frozen(cache_hash=True)
class Ref:
    target: ObjectType | None = None

    def __str__(self) -> str:
        return "ref" if self.target is None else f"ref<{self.target}>"


@frozen(cache_hash=True)
class Container:
    """An array or set of one item type, or a map or transform with a key and a value type."""

    kind: str
    items: tuple[ValueType, ...]

    def __str__(self) -> str:
        return f"{self.kind}<{', '.join(map(str, self.items))}>"

    @property
    def erased(self) -> Container:
        """The kind at run time, where all reference types count as one."""
        return Container(self.kind, tuple(erase(item) for item in self.items))


@frozen(cache_hash=True)
class StructureType:
    name: str

    def __str__(self) -> str:
        return self.name


ValueType: TypeAlias = Scalar | Ref
ObjectType: TypeAlias = Container | StructureType
Type: TypeAlias = ValueType | ObjectType

boolean = Scalar("boolean")
int8 = Scalar("int8", 8)
int16 = Scalar("int16", 16)
int32 = Scalar("int32", 32)
int64 = Scalar("int64", 64)
integer = Scalar("integer")
real = Scalar("real")
char = Scalar("char")
string = Scalar("string")
reference = Ref()

SCALARS = {t.name: t for t in (boolean, int8, int16, int32, int64, integer, real, char, string)}
ITEM_COUNTS = {"array": 1, "set": 1, "map": 2, "transform": 2}
ITEM_KEYS = {1: ("item",), 2: ("key", "value")}


class FieldSlot(NamedTuple):
    """Where a field is stored: under the topmost structure that declares it."""

    structure: str
    name: str
    type: ValueType


def ref(target: ObjectType | str) -> Ref:
    """A reference to a container or structure; a string names a structure."""
    if isinstance(target, str):
        return Ref(StructureType(target))
    if not isinstance(target, Container | StructureType):
        raise TypeError(f"a reference points to a container or structure, not to {target}")
    return Ref(target)


def _container(kind: str, *items: ValueType) -> Container:
    for item in items:
        if not isinstance(item, Scalar | Ref):
            raise TypeError(f"containers hold scalars and references; write ref({item})")
    return Container(kind, items)


def array(item: ValueType) -> Container:
    return _container("array", item)


def set_of(item: ValueType) -> Container:
    return _container("set", item)


def map_of(key: ValueType, value: ValueType) -> Container:
    return _container("map", key, value)


def transform_of(key: ValueType, value: ValueType) -> Container:
    return _container("transform", key, value)


def erase(type_: ValueType) -> ValueType:
    return reference if isinstance(type_, Ref) else type_


def width(type_: ValueType | None) -> int:
    """The bits of a fixed-width integer type; 0 for any other."""
    return type_.bits if isinstance(type_, Scalar) else 0


def encode_type(type_: Type) -> dict[str, Any]:
    """The type as JSON, in program files, state files and witnesses alike."""
    match type_:
        case Scalar(name):
            return {"_": name}
        case Ref(target):
            return {"_": "ref"} if target is None else {"_": "ref", "item": encode_type(target)}
        case Container(kind, items):
            return {"_": kind, **dict(zip(ITEM_KEYS[len(items)], map(encode_type, items), strict=True))}
        case StructureType(name):
            return {"_": "structure", "name": name}
