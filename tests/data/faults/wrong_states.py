# ruff: noqa
"""Objects with a history that matters. Each function is run on 3; a `left_` one may leave the model."""

import copy
import enum
import functools
import io
import itertools
import struct
import threading
from collections import deque, namedtuple

LAYOUT = struct.Struct("<i")
HELD = threading.Lock()
HELD.acquire()


class Box:
    def __init__(self, value):
        self.value = value


class Point(namedtuple("Point", "x y")):
    pass


class CountsMemo:
    def __deepcopy__(self, memo):
        return len(memo)


class PassesMemoOn(Box):
    def __deepcopy__(self, memo):
        return PassesMemoOn(copy.deepcopy(self.value, memo))


class Aliased(enum.Enum):
    def __new__(cls, value, alias):
        member = object.__new__(cls)
        member._value_ = value
        cls._value2member_map_[alias] = member
        return member

    A = 1, 3
    B = 2, 4


def same_partial_with_an_attribute_is_not_flattened(k: int):
    inner = functools.partial(max, k)
    flat = functools.partial(inner, 2)
    inner.tag = 1
    return flat.args, functools.partial(inner, 2).args


def left_lock_held_since_the_import(k: int):
    return HELD.locked()


def left_copy_of_a_struct(k: int):
    return copy.copy(LAYOUT).size


def left_deepcopy_of_a_named_tuple_with_an_attribute(k: int):
    point = Point(1, 2)
    point.note = k
    return copy.deepcopy(point).note


def same_deepcopy_of_a_named_tuple(k: int):
    return copy.deepcopy(Point(k, [1])).y


def left_deepcopy_hook_on_an_instance(k: int):
    box = Box(k)
    box.__deepcopy__ = lambda memo: 7
    return copy.deepcopy(box) == 7


def left_deepcopy_hook_that_reads_the_memo(k: int):
    return copy.deepcopy([Box(k), CountsMemo()])[1]


def same_deepcopy_hook_that_passes_the_memo_on(k: int):
    shared = [k]
    first, second = copy.deepcopy([shared, PassesMemoOn(shared)])
    return first is second.value, first is shared


def left_deepcopy_fills_the_given_memo(k: int):
    memo = {}
    copy.deepcopy([k], memo)
    return len(memo)


def same_enum_value_with_an_alias(k: int):
    return Aliased(k).name


def same_reversed_deque_sees_an_assignment(k: int):
    items, seen = deque([1, 2, k]), []
    for item in reversed(items):
        items[0] = 9
        seen.append(item)
    return seen


def same_reversed_deque_may_change_at_its_end(k: int):
    items = deque([k])
    for _ in reversed(items):
        items.append(1)
    return len(items)


def same_deque_that_stays_empty_has_not_changed(k: int):
    items = deque(maxlen=0)
    walk = iter(items)
    items.clear()
    items.extend([k])
    return list(walk)


def left_deque_changed_after_its_iterator_ended(k: int):
    items = deque([k])
    walk = iter(items)
    list(walk)
    items.append(1)
    return next(walk, 0)


def same_maxlen_is_a_plain_int(k: int):
    return deque([k], maxlen=True).maxlen


def same_closed_bytesio_is_its_own_iterator(k: int):
    stream = io.BytesIO()
    stream.close()
    return iter(stream) is stream


def same_memoryview_of_a_memoryview_is_new(k: int):
    view = memoryview(b"abc")
    return memoryview(view) is view


def left_os_error_given_other_args(k: int):
    error = OSError()
    error.args = (k, "a")
    return str(error)


def same_annotation_evaluates_the_owner(k: int):
    Box(k).missing.size: int
    return None


def same_annotation_evaluates_the_index(k: int):
    {}[1 // (k - 3)]: int
    return None


def same_local_class_keeps_its_docstring(k: int):
    class Local:
        "Text."

    return Local.__doc__


def left_class_name_with_a_nul(k: int):
    class Local:
        pass

    Local.__name__ = "a\0"
    return None


def left_vars_of_a_changed_class(k: int):
    class Local:
        pass

    Local.size = k
    return "size" in vars(Local)


def left_class_getitem_assigned_later(k: int):
    class Local:
        pass

    Local.__class_getitem__ = classmethod(lambda cls, key: key)
    return Local[k]


def left_descriptor_methods_assigned_later(k: int):
    class Field:
        pass

    class Local(Box):
        pass

    Field.__get__ = lambda *args: 1
    Field.__set__ = lambda *args: None
    box = Local(k)
    Local.value = Field()
    return box.value


def left_chain_has_from_iterable(k: int):
    return hasattr(itertools.chain([k]), "from_iterable")


def same_stop_iteration_is_the_context_of_its_runtime_error(k: int):
    def stops():
        yield next(iter([]))

    try:
        list(stops())
    except RuntimeError as error:
        return error.__suppress_context__, error.__context__ is error.__cause__
    return None


def left_os_error_whose_number_is_cleared(k: int):
    error = OSError(2, "a")
    error.args, error.errno = (), None
    return str(error)
