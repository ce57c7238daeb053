# ruff: noqa
"""Uses of the library that a careless model gets wrong. The cases and their labels are model-written.

The VM must follow each `same_` function exactly. It may leave a `left_` one, but must not misstate it.
"""

import asyncio, bisect, collections, contextvars, copy, decimal, enum, functools, importlib, itertools, logging, threading, types
from dataclasses import dataclass, field
from typing import Any


class Two:
    def __index__(self):
        return 2


class Grows:
    def __init__(self, items):
        self.items = items

    def __eq__(self, other):
        self.items.append(1)
        return True


class Interrupts(Exception):
    def __str__(self):
        raise KeyboardInterrupt


class Copies(type):
    def __copy__(cls, original):
        return 5


class Copied(metaclass=Copies):
    pass


class Empty(enum.Enum):
    pass


class Odd(enum.Enum):
    NAN = float("nan")


class Strict(enum.Enum):
    A = 1

    @classmethod
    def _missing_(cls, value):
        raise KeyError(value)


class Lenient(enum.Flag):
    A = 1
    B = 2

    @classmethod
    def _missing_(cls, value):
        ASKED.append(value)
        return cls.A


class Bits(enum.Flag):
    A = 1
    B = 2


@dataclass
class Node:
    children: Any


@dataclass(frozen=True, slots=True)
class Frozen:
    a: int


@dataclass
class Late:
    a: int


@dataclass
class Clashing:
    _absent_: int
    items: list = field(default_factory=list)


Late.__post_init__ = lambda self: 1 / 0
Swapped = collections.namedtuple("Swapped", "a b")
Swapped._fields = ("b", "a")
ASKED = []
UNSET = contextvars.ContextVar("unset")
LOG = logging.getLogger("library.fresh")


def _attempt(action):
    try:
        action()
    except Exception as error:
        return error


def left_deque_times_an_index(n: int):
    return collections.deque([n]) * Two()


def left_deque_new_of_a_list(n: int):
    return collections.deque.__new__(list)


def left_deque_grows_while_compared(n: int):
    q = collections.deque([0, 2])
    q[0] = Grows(q)
    return q == collections.deque([n, 2])


def same_empty_ordered_dict_hashes_nothing(n: int):
    collections.OrderedDict().move_to_end([n])


def same_counter_with_its_own_get(n: int):
    c = collections.Counter([0])
    c.get = max
    c.update([n])
    return c[n]


def same_unset_variable_is_the_argument(n: int):
    return _attempt(UNSET.get).args[0] is UNSET


def same_copy_by_the_metaclass(n: int):
    return copy.copy(Copied())


def left_enum_with_no_members(n: int):
    return Empty(n)


def left_enum_of_a_nan(n: int):
    return Odd(Odd.NAN.value)


def same_context_of_missing(n: int):
    return repr(_attempt(lambda: Strict(n)).__context__)


def left_flag_with_its_own_missing(n: int):
    ASKED.clear()
    Lenient(8)
    return len(ASKED)


def left_flag_with_a_changed_value(n: int):
    Bits.A._value_ = 2
    r = (Bits.A | Bits.B).value
    Bits.A._value_ = 1
    return r


def same_cache_of_no_function(n: int):
    functools.lru_cache(2)(n)


def same_cache_of_a_huge_size(n: int):
    functools.lru_cache(2**70)(abs)


def left_copy_of_a_key(n: int):
    copy.copy(functools.cmp_to_key(min)(n))


def left_bisect_a_proxy(n: int):
    return bisect.bisect(types.MappingProxyType({0: 1}), n)


def left_count_from_an_index(n: int):
    itertools.count(Two())


def left_relative_import(n: int):
    importlib.import_module(".x")


def left_gather_not_awaited(n: int):
    asyncio.gather(n)


def left_lock_with_a_decimal(n: int):
    return threading.Lock().acquire(True, decimal.Decimal(-1))


def same_reentrant_release(n: int):
    return str(_attempt(threading.RLock().release))


def same_dataclass_in_itself(n: int):
    node = Node([n])
    node.children.append(node)
    return repr(node)


def same_frozen_with_slots(n: int):
    Frozen(n).other = 1


def same_late_post_init(n: int):
    return Late(n).a


def left_field_with_a_reserved_name(n: int):
    return Clashing(n).items


def same_changed_fields(n: int):
    return tuple(Swapped(n, 9))


def same_level_that_is_set(n: int):
    a = LOG.isEnabledFor(10)
    LOG.setLevel(10)
    b = LOG.isEnabledFor(10)
    LOG.setLevel(0)
    return a, b


def left_level_that_is_assigned(n: int):
    LOG.isEnabledFor(10)
    LOG.level = 10
    r = LOG.isEnabledFor(10)
    LOG.setLevel(0)
    return r


def left_level_that_is_a_float(n: int):
    return LOG.isEnabledFor(0.5)


def same_disabled_is_zero(n: int):
    LOG.disabled = 0
    return LOG.isEnabledFor(50)


def same_exception_that_interrupts(n: int):
    LOG.error("a", exc_info=Interrupts())
