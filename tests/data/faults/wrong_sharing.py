# ruff: noqa
"""Failures that hide in what the import shares, or in how an input is made. Sampling does not find `k`."""

import enum
import functools
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Protocol, TypedDict

K = 123457


def zero_at_k(k):
    return k * 7 - 864199


class Attributed(dict):
    def __init__(self, **values):
        super().__init__(**values)
        self.__dict__ = self


SETTINGS = Attributed(workers=4)


def bug_dict_of_itself(k: int):  #! (K)
    SETTINGS["workers"] = zero_at_k(k)
    return 1 // SETTINGS.workers


class Borg:
    state = {"size": 1}

    def __init__(self):
        self.__dict__ = self.state


ONE, OTHER = Borg(), Borg()


def bug_dict_of_two(k: int):  #! (K)
    ONE.size = zero_at_k(k)
    return 1 // OTHER.size


def bug_dict_of_a_class(k: int):  #! (K)
    Borg.state["size"] = zero_at_k(k)
    return 1 // ONE.size


SIZE, NAMES = 1, globals()


def bug_dict_of_the_module(k: int):  #! (K)
    NAMES["SIZE"] = zero_at_k(k)
    return 1 // SIZE


class Box:
    size = 1


BOX = Box()
PROXY = weakref.proxy(BOX)


def bug_proxy(k: int):  #! (K)
    BOX.size = zero_at_k(k)
    return 1 // PROXY.size


def sized(*, size=1):
    return size


def bug_keyword_default(k: int):  #! (K)
    sized.__kwdefaults__["size"] = zero_at_k(k)
    return 1 // sized()


@functools.singledispatch
def measured(value):
    return 1


def bug_late_register(k: int):  #! (K)
    measured.register(int, zero_at_k)
    return 1 // measured(k)


def bug_changed_argument(read: Callable[[Box], int], k: int):  #! (lambda box: box.size, K)
    before = read(BOX)
    BOX.size = 2
    assert (before == read(BOX)) | (zero_at_k(k) != 0)


class Port(TypedDict):
    number: int


def bug_default_without_a_key(k: int, port: Port = {}):  #! (K)
    return zero_at_k(k) or port["number"]


def bug_default_callable(k: int, read: Callable[[], int] = lambda: None):  #! (K)
    return zero_at_k(k) or read() + 1


class MadeByNew:
    def __new__(cls, size: int = 1):
        made = super().__new__(cls)
        made.size = size
        return made

    def __init__(self, *args):
        pass


def bug_parameter_of_new(made: MadeByNew, k: int):  #! (MadeByNew(0), K)
    return zero_at_k(k) or 1 // made.size


class Open(enum.Enum):
    KNOWN = 1

    @classmethod
    def _missing_(cls, value):
        return object.__new__(cls)


UNLISTED = Open(9)


def bug_unlisted_member(n: int):  #! (K + 1)
    last = Open.KNOWN
    for turn in range(n):
        if not zero_at_k(turn):
            last = UNLISTED
    assert last is Open.KNOWN


class Reading(float, enum.Enum):
    NONE = float("nan")
    ONE = 1.0


def bug_member_that_is_nan(x: Reading, y: Reading, k: int):  #! (Reading.NONE, Reading.NONE, K)
    assert (x is not y) | (x == y) | (zero_at_k(k) != 0)


class Sized(Protocol):
    length: int


@dataclass
class Long:
    length: int = field(init=False, default=1)


class Empty:
    def __init__(self):
        self.length = 0


def bug_implementer(item: Sized, k: int):  #! (Empty(), K)
    return zero_at_k(k) or 1 // item.length


@dataclass
class Stamped:
    at: datetime = field(default_factory=time.time)


def bug_factory(stamped: Stamped, k: int):  #! (Stamped(), K)
    return zero_at_k(k) or stamped.at.year


def bug_one_nan(a: Decimal, b: Decimal, k: int):  #! (*[Decimal("NaN")] * 2, K)
    if a.is_nan():
        assert ([a] != [b]) | (zero_at_k(k) != 0)
