# ruff: noqa
"""What pydantic does beyond checking types. Each function is run on 3; a `left_` one may leave the model."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


class Stripped(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)
    key: int | str


class Base(BaseModel):
    a: int


class Sub(Base):
    b: int


@dataclass
class Point:
    x: int


class Holder(BaseModel):
    item: Base = Base(a=1)
    items: tuple[Base, ...] = (Base(a=1),)
    anything: Any = None
    flag: Literal[0, True] = 0


def left_setting_of_a_union(k: int):
    return Stripped(key=" " * k).key


def left_dump_of_a_subclass(k: int):
    return Holder(item=Sub(a=1, b=k)).model_dump()["item"]


def left_dump_of_a_tuple(k: int):
    return Holder(anything=k).model_dump()["items"]


def left_dump_of_a_dataclass(k: int):
    return type(Holder(anything=Point(k)).model_dump()["anything"]).__name__


def left_dump_of_no_fields(k: int):
    return Base(a=k).model_dump(include=set())


def left_copy_of_a_default(k: int):
    return Holder(anything=k).item is Holder().item


def left_literal_of_two_types(k: int):
    return Holder(flag=k != 3).flag


class Named(BaseModel):
    model_config = ConfigDict(validate_by_alias=False, validate_by_name=True)
    size: int = Field(0, alias="Size")


def left_alias_that_is_switched_off(k: int):
    return Named(Size=k).size


class Shares(BaseModel):
    parts: list[Annotated[int, AfterValidator(lambda part: 1 // (part - 3))]]


def left_item_after_a_bad_one(k: int):
    return Shares(parts=[None, k])
