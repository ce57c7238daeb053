# ruff: noqa
"""Containers and their helpers. Each `bug_` fails in CPython 3.11 on (12345, 3)."""

import copy
import functools
import heapq
import itertools
import math
import operator
from collections import OrderedDict, namedtuple

Point = namedtuple("Point", "x y")


class L(list):
    def __getitem__(self, i):
        return 0


class LA(list):
    def append(self, x):
        raise KeyError(x)


class OD(OrderedDict):
    def __iter__(self):
        return iter([])


class T(tuple):
    def __copy__(self):
        return 5

    __slots__ = ()


class Hint:
    def __iter__(self):
        return iter([1])

    def __len__(self):
        return -1


class Seq:
    def __len__(self):
        return 3

    def __getitem__(self, i):
        return [1][i]


def gt(a, b):
    return a - b


def bug_list_hint(n: int, k: int):
    if k != 3:
        return
    try:
        r = list(Hint())
    except Exception as e:
        r = type(e).__name__
    assert r != ("ValueError") or n * 7 != 86415


def bug_sorted_hint(n: int, k: int):
    if k != 3:
        return
    try:
        r = sorted(Hint())
    except Exception as e:
        r = type(e).__name__
    assert r != ("ValueError") or n * 7 != 86415


def bug_star_hint(n: int, k: int):
    if k != 3:
        return
    try:
        r = [*Hint()]
    except Exception as e:
        r = type(e).__name__
    assert r != ("ValueError") or n * 7 != 86415


def bug_heap_sub(n: int, k: int):
    if k != 3:
        return
    try:
        h = L([1, 2, k])
        r = heapq.heappop(h)
    except Exception as e:
        r = type(e).__name__
    assert r != (1) or n * 7 != 86415


def bug_heap_append(n: int, k: int):
    if k != 3:
        return
    try:
        h = LA()
        heapq.heappush(h, k)
        r = len(h)
    except Exception as e:
        r = type(e).__name__
    assert r != (1) or n * 7 != 86415


def bug_od_eq(n: int, k: int):
    if k != 3:
        return
    try:
        r = OD(a=1, b=k) == OD(b=k, a=1)
    except Exception as e:
        r = type(e).__name__
    assert r != (False) or n * 7 != 86415


def bug_od_dict_set(n: int, k: int):
    if k != 3:
        return
    try:
        d = OrderedDict()
        dict.__setitem__(d, "a", k)
        r = list(d)
    except Exception as e:
        r = type(e).__name__
    assert r != ([]) or n * 7 != 86415


def bug_copy_tuple(n: int, k: int):
    if k != 3:
        return
    try:
        r = copy.copy(T([k]))
    except Exception as e:
        r = type(e).__name__
    assert r != (5) or n * 7 != 86415


def bug_reversed_short(n: int, k: int):
    if k != 3:
        return
    try:
        r = list(reversed(Seq()))
    except Exception as e:
        r = type(e).__name__
    assert r != ([]) or n * 7 != 86415


def bug_key_cmp(n: int, k: int):
    if k != 3:
        return
    try:
        r = functools.cmp_to_key(gt)(k) == 3
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_key_attr(n: int, k: int):
    if k != 3:
        return
    try:
        r = hasattr(functools.cmp_to_key(gt)(k), "compare")
    except Exception as e:
        r = type(e).__name__
    assert r != (False) or n * 7 != 86415


def bug_key_name(n: int, k: int):
    if k != 3:
        return
    try:
        r = functools.cmp_to_key(gt).__name__
    except Exception as e:
        r = type(e).__name__
    assert r != ("AttributeError") or n * 7 != 86415


def bug_attrgetter_arg(n: int, k: int):
    if k != 3:
        return
    try:
        r = callable(operator.attrgetter("a", k))
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_itemgetter_kw(n: int, k: int):
    if k != 3:
        return
    try:
        r = callable(operator.itemgetter(0, x=k))
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_length_hint(n: int, k: int):
    if k != 3:
        return
    try:
        r = operator.length_hint([k], "a")
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_count_dec(n: int, k: int):
    if k != 3:
        return
    try:
        r = next(itertools.count(k > 1, 1.0)) is True
    except Exception as e:
        r = type(e).__name__
    assert r != (True) or n * 7 != 86415


def bug_sort_rev(n: int, k: int):
    if k != 3:
        return
    try:
        r = sorted([1, k], reverse=2**40)
    except Exception as e:
        r = type(e).__name__
    assert r != ("OverflowError") or n * 7 != 86415


def bug_int_and_bool(n: int, k: int):
    if k != 3:
        return
    try:
        r = type(int.__and__(k > 1, k > 2)).__name__
    except Exception as e:
        r = type(e).__name__
    assert r != ("int") or n * 7 != 86415


def bug_comb_type(n: int, k: int):
    if k != 3:
        return
    try:
        r = math.comb(-k, 1.5)
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


class Sized:
    def __init__(self, k):
        self.k, self.asked = k, 0

    def __iter__(self):
        yield self.k

    def __len__(self):
        self.asked += 1
        return 1


class Heap(list):
    pass


def same_everyday_uses(n: int, k: int):
    sized, heap = Sized(k), Heap([n])
    heapq.heappush(heap, k)
    copies = list(sized), sorted(sized), [*sized], gt(*sized, 1), (lambda x: x)(*sized)
    ordered = sorted([k, n], key=functools.cmp_to_key(gt), reverse=k > 1)
    flags = (k > 1) & (n > 1), next(itertools.count(k > 1)), OrderedDict(a=k) == OrderedDict(a=3)
    return copies, sized.asked, heapq.heappop(heap), ordered, flags, copy.copy(Point(n, k)).y


class Forwarding:
    def __init__(self):
        self.held = {}

    def __getattr__(self, name):
        return self.held[name]


class Sealed:
    __slots__ = ("size",)

    def __init__(self):
        object.__setattr__(self, "size", 1)

    def __setattr__(self, name, value):
        raise TypeError(name)


def bug_copy_forwarding(n: int, k: int):
    copy.copy(Forwarding())


def bug_deepcopy_forwarding(n: int, k: int):
    copy.deepcopy(Forwarding())


def bug_copy_sealed(n: int, k: int):
    copy.copy(Sealed())


def bug_equal_cycles(n: int, k: int):
    one, other = [], []
    one.append(one)
    other.append(other)
    return one == other


def same_sets_leave_an_iterator_early(n: int, k: int):
    left = []
    for name in ("isdisjoint", "issuperset", "issubset", "intersection", "intersection_update"):
        for members in ({n}, {n, k}, {7}, set()):
            items = iter([n, 2, k, 5])
            answer = getattr(members, name)(items)
            left.append((len(answer) if name == "intersection" else answer, len(members), list(items)))
    return left


class Reflecting:
    def __iter__(self):
        return iter([1])

    def __index__(self):
        return 2

    def __radd__(self, other):
        return "added"

    def __rmul__(self, other):
        return "multiplied"


def same_in_place_after_the_reflected_method(n: int, k: int):
    from collections import deque

    seen = []
    for make in (list, deque, Heap):
        for operand, factor in ((Reflecting(), Reflecting()), ((n,), k)):
            summed = first = make([n])
            summed += operand
            repeated = second = [n] if make is deque else make([n])
            repeated *= factor
            seen.append((summed is first, len(first), repeated is second, len(second)))
    return seen


def same_lone_star_is_spread_after_the_keywords(n: int, k: int):
    def collect(*items, last):
        return items, last

    items = [n, k, 7]
    return collect(*items, last=items.pop()), collect(0, *items, last=items.pop())


def bug_bytearray_added_to_itself(n: int, k: int):
    empty, data = bytearray(), bytearray([k])
    empty += empty
    data.extend(data)
    data += data


def same_dict_of_an_object_has_only_a_dicts_names(n: int, k: int):
    return [hasattr(vars(Reflecting()), name) for name in ("_names", "_viewed", "_walk", "__len__")]


def bug_sort_changed_and_restored(n: int, k: int):
    items = [n, k]
    items.sort(key=lambda item: (items.append(item), items.pop()))


def bug_tee_read_by_its_source(n: int, k: int):
    turns = [n]
    first, second = itertools.tee(iter(lambda: next(second) if turns and turns.pop() else k, None))
    next(first)


def bug_bytearray_resized_in_its_join(n: int, k: int):
    separator = bytearray([k])
    separator.join(separator.clear() or b"a" for _ in range(k))


def bug_hash_of_a_local_class(n: int, k: int):
    class Key:
        def __hash__(self):
            return n // (k - 3)

    return {Key(): n}


def same_repeated_deque_of_a_subclass(n: int, k: int):
    from collections import deque

    class Tagged(deque):
        def __init__(self, items=(), maxlen=None):
            super().__init__([*items, 0], maxlen)

    return list(Tagged([n]) * k), list(deque([n, k], 3) * 2), list(deque([n]) * -1)


def bug_deepcopy_of_a_factory(n: int, k: int):
    from collections import defaultdict

    left = [n]
    copy.deepcopy(defaultdict(functools.partial(list.pop, left)))[k]
    assert not left


def bug_deepcopy_of_one_dict_twice(n: int, k: int):
    view = vars(Reflecting())
    first, second = copy.deepcopy([view, view])
    assert first is not second
