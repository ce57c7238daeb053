# ruff: noqa
"""Code that a built-in calls back, or whose overrides it skips. Each function is run on 3."""

import collections
import copy
import enum
import functools
import heapq
import io
import itertools
import json
import logging
import struct
import sys
import types
from types import SimpleNamespace

STACK = [1, 2]


class Comparing:
    def __init__(self, action):
        self.action = action

    def __eq__(self, other):
        return self.action()

    __lt__ = __gt__ = __eq__


class Pausing:
    def __init__(self, *items):
        self.items = list(items)

    def __iter__(self):
        return self

    def __next__(self):
        if not self.items or self.items.pop(0) is None:
            raise StopIteration
        return 1


class Nines(list):
    def __iter__(self):
        return iter([9])


class LongPair(tuple):
    def __len__(self):
        return 9


class Fixed(functools.partial):
    args = (9,)


class Refused(OSError):
    errno, strerror = 13, "refused"


class Usage(Exception):
    args = ("usage",)


class Color(enum.Enum):
    RED = 1


def attempt(action):
    try:
        return action()
    except Exception as error:
        return type(error).__name__


def left_members_pop_through_a_pure_name(n: int):
    abs = [1, 2].pop
    return sum(i * abs() for i in {n + 4, n + 5})


def left_members_pop_a_global(n: int):
    holder = SimpleNamespace(get=STACK.pop)
    return sum(i * holder.get() for i in {n + 4, n + 5})


def left_members_append_through_a_key(n: int):
    seen = []
    return sorted([i * max([1], key=seen.append) * len(seen) for i in {n + 4, n + 5}])


def left_members_are_stored_in_an_item(n: int):
    last = {}
    {1 for last[0] in {n + 4, n + 5}}
    return last


def left_update_reads_its_set(n: int):
    first = set()
    first.update(i for i in {n + 4, n + 5} if len(first) == 0)
    return min(first)


def left_members_fill_a_cache(n: int):
    holder = SimpleNamespace(get=functools.lru_cache(1)(abs))
    sum(holder.get(i) for i in {n + 4, n + 5})
    holder.get(n + 4)
    return holder.get.cache_info().hits


def same_members_only_read(n: int):
    members, more = {n + 4, n + 5}, {0}
    more.update(i + 1 for i in members)
    sums = {sum(i * j for j in STACK) for i in members}
    return sorted(more), sorted(sums), len([i for i in members if i in more])


def left_stream_goes_on_after_its_end(n: int):
    file = io.StringIO("a\n")
    lines = enumerate(file)
    list(lines)
    file.seek(0)
    return list(lines)


def left_group_goes_on_after_its_end(n: int):
    _, group = next(itertools.groupby(Pausing(1, None, 1)))
    return list(group), list(group)


def left_stop_is_thrown_before_the_start(n: int):
    return attempt(lambda: (i for i in [n]).throw(StopIteration))


def left_bytearray_is_initialized_again(n: int):
    data = bytearray(b"x")
    return attempt(lambda: data.__init__(iter([n, 300]))), data


def same_tuples_compare_items_first(n: int):
    failing = Comparing(lambda: 1 / 0)
    return attempt(lambda: (failing, n) == (2,)), [failing, n] == [2]


def same_remove_from_an_emptied_list(n: int):
    items = [n, Comparing(lambda: items.clear() or True)]
    return items.remove(5), items


def same_heap_holds_all_its_items(n: int):
    heap, seen = [1, 2, n], []
    heapq.heappush(heap, Comparing(lambda: seen.append([type(i) is int for i in heap]) or True))
    return seen


def same_heap_is_resized_or_fails(n: int):
    heap, mixed = [1, n], [0, 1, 2, n, "a", 5]
    growing = Comparing(lambda: heap.append(0))
    return attempt(lambda: heapq.heappush(heap, growing)), attempt(lambda: heapq.heappop(mixed)), mixed


def same_heap_layouts(n: int):
    heap = [(i * 7 + n) % 11 for i in range(10)]
    heapq.heapify(heap)
    taken = (
        heapq.heappushpop(heap, 4),
        heapq.heapreplace(heap, 9),
        heapq.heappop(heap),
        heapq.heappushpop([], n),
    )
    return taken, heap, heapq.nsmallest(3, iter(heap)), list(heapq.merge([n, 1], [4, 2], [0], reverse=True))


def left_subclass_extends_itself(n: int):
    items = Nines([n])
    items.extend(items)
    return items.copy()


def same_items_read_a_pair_directly(n: int):
    return LongPair((1, n)) in {1: n}.items()


def left_partial_hides_its_arguments(n: int):
    return Fixed(abs, n)()


def left_error_hides_its_number(n: int):
    return str(Refused())


def left_error_hides_its_arguments(n: int):
    return str(Usage())


def same_member_gets_another_value(n: int):
    Color.RED._value_ = n
    return Color.RED.value, Color.RED.name


def same_keyword_comes_twice(n: int):
    class Twice:
        def keys(self):
            return ["a", "a"]

        def __getitem__(self, key):
            return n

    return attempt(lambda: (lambda a: a)(**Twice()))


def same_deep_copy_forgets_what_is_its_own_copy(n: int):
    calls = []

    class Shared:
        def __deepcopy__(self, memo):
            calls.append(n)
            return self

    copy.deepcopy([Shared()] * 2)
    return calls


class Unpadded(str):
    def rjust(self, width):
        return "x"


class ShownUnpadded:
    def __str__(self):
        return Unpadded("abc")


def same_padding_of_a_subclass(k: int):
    return "%*s" % (k + 2, ShownUnpadded())


class Shortening:
    def __init__(self, items):
        self.items = items

    def __repr__(self):
        del self.items[1:]
        return "s"


def same_list_that_its_repr_shortens(k: int):
    items = []
    items += [Shortening(items), k]
    return repr(items)


class Copied(enum.Enum):
    ONE = 1

    def __deepcopy__(self, memo):
        return 5


def left_member_with_a_copy_of_its_own(k: int):
    return copy.deepcopy(Copied.ONE) == k + 2


class ClaimsToBeAList:
    __class__ = property(lambda self: list)

    def __iter__(self):
        return iter([1])


class ListsOfItems(dict):
    def items(self):
        return [["a", 1]]


def left_json_of_a_false_list(k: int):
    return json.dumps([k, ClaimsToBeAList()])


def left_json_of_items_that_are_no_tuples(k: int):
    return json.dumps(ListsOfItems(a=k))


def same_json_from_a_negative_index(k: int):
    return json.JSONDecoder().raw_decode("111", -k)


def same_exit_with_an_exit(k: int):
    try:
        sys.exit(SystemExit(k))
    except SystemExit as error:
        return error.code == k


class Bottomless:
    def __str__(self):
        raise RecursionError


def left_message_that_recurses(k: int):
    logging.getLogger("bottomless").error(Bottomless())


class NeverLess(int):
    def __ge__(self, other):
        return False


def same_packed_subclass(k: int):
    return struct.pack("<h", NeverLess(k))


async def counting():
    yield 1


def left_class_of_an_async_step(k: int):
    return isinstance(counting().__anext__(), types.CoroutineType)


def left_slots_of_a_key(k: int):
    return hasattr(functools.cmp_to_key(lambda a, b: k), "__slots__")


def left_text_of_an_item_that_a_deque_lacks(k: int):
    collections.deque([k]).remove(Unshowable())


def left_text_of_a_method(k: int):
    f"{Unshowable().__repr__}"


class Unshowable:
    def __repr__(self):
        raise KeyError
