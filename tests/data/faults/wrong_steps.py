# ruff: noqa
"""Code that sees the steps of a built-in: shared iterators, overrides and failures. Each is run on 3."""

import enum
import functools
import io
import itertools
from collections import OrderedDict, defaultdict
from types import MappingProxyType

STOPS = (KeyboardInterrupt, GeneratorExit)
MISSES = (KeyError, IndexError)


class Cache(OrderedDict):
    def __init__(self, capacity=128):
        super().__init__()
        self.capacity = capacity


class Doubling(dict):
    def __getitem__(self, key):
        return 2 * dict.__getitem__(self, key)


class DoublingInOrder(OrderedDict):
    def __getitem__(self, key):
        return 2 * super().__getitem__(key)

    def update(self, other):
        raise NotImplementedError


class Tags(set):
    def __iter__(self):
        return iter([3])


class Sized:
    asked = 0

    def __len__(self):
        self.asked += 1
        return 2

    def __iter__(self):
        return iter(["a", "b"])


class Two:
    def __index__(self):
        return 2


class Ending:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration(7)


class Log:
    def __init__(self):
        self.seen = []

    def __contains__(self, item):
        self.seen.append(item)
        return True


class Settings:
    level = 1


class Color(enum.Enum):
    RED = 1


def attempt(action):
    try:
        return action()
    except Exception as error:
        return type(error).__name__


def relay(source):
    yield from source


def returning(value):
    return value
    yield


def stop_value(iterator):
    try:
        next(iterator)
    except StopIteration as stop:
        return stop.value


def left_dropped_relay_closes_its_source(n: int):
    source = (i for i in (n, 1, 2))
    next(relay(relay(source)))
    return list(source)


def left_dropped_relay_closes_a_file(n: int):
    file = io.StringIO("a\nb\n")
    next(relay(file))
    return file.closed


def same_dropped_relay_of_its_own_source(n: int):
    shared = iter([n, 1, 2])
    return next(relay(relay(i for i in (n, 1)))), next(relay(shared)), list(relay(relay(shared)))


def left_dropped_inside_a_named_handler(n: int):
    log = []

    def items():
        try:
            yield n
        except STOPS:
            log.append(n)

    next(items())
    return log


def same_dropped_inside_other_handlers(n: int):
    def items():
        try:
            yield n
        except MISSES:
            pass
        except (ValueError, io.UnsupportedOperation):
            pass

    return next(items())


def left_map_passes_a_result_on(n: int):
    return stop_value(map(abs, enumerate(returning(n))))


def left_islice_passes_a_result_on(n: int):
    return stop_value(itertools.islice(returning(n), 2))


def left_filter_passes_a_stop_on(n: int):
    return stop_value(filter(None, Ending()))


def same_loop_ignores_a_result(n: int):
    return list(map(abs, returning(n))), stop_value(relay(map(abs, [])))


def left_two_reducers_share_a_set(n: int):
    members = (i for i in {n + 5, n + 4})
    any(members)
    return sum(members)


def left_any_stops_at_the_last_member(n: int):
    members = (i == n + 4 for i in {n + 5, n + 4})
    any(members)
    return list(members)


def left_inner_reducer_shares_the_members(n: int):
    members = (i for i in {n + 4, n + 5})
    return sum(i - sum(members) for i in members)


def left_members_search_one_iterator(n: int):
    rest = iter([n + 4, n + 5])
    return sum(i in rest for i in {n + 4, n + 5})


def left_members_drain_one_iterator(n: int):
    rest = iter({1: 0, 2: 0})
    return sum([i * sum(rest) for i in {n + 4, n + 5}])


def left_any_runs_an_operator(n: int):
    log = Log()
    any(i in log for i in {n + 4, n + 5})
    return log.seen


def left_variable_named_as_a_method(n: int):
    get = [1, 2].pop
    return sum(i * get() for i in {n + 4, n + 5})


def same_reducers_in_turn_and_nested(n: int):
    members, rest = {n + 4, n + 5}, iter([1, 2])
    found = any(i > 0 for i in members), all(i < 0 for i in members), next(rest)
    return found, sum(i * j + max(k for k in (1, i)) for i in members for j in members), next(rest)


def same_ordered_copy_takes_no_arguments(n: int):
    cache = Cache(n)
    cache[1] = 2
    return cache.copy().capacity, list(cache.copy().items())


def same_ordered_dict_asks_a_subclass(n: int):
    return list(OrderedDict(Doubling(k=n)).items()), dict(Doubling(k=n)), repr(DoublingInOrder(k=n))


def same_ordered_union_skips_update(n: int):
    ordered = DoublingInOrder(k=n)
    ordered |= [("j", 1)]
    return list((ordered | {"i": 1}).items()), list(ordered.copy().items())


def same_ordered_dict_stops_in_a_long_pair(n: int):
    pair = iter([n, 1, 2, 3])
    return attempt(lambda: OrderedDict([pair])), list(pair)


def same_ordered_dict_holds_itself(n: int):
    ordered = OrderedDict(k=1)
    ordered["self"] = ordered
    return repr(ordered)


def same_keywords_skip_a_subclass(n: int):
    return (lambda k: k)(**Doubling(k=n))


def same_factory_is_not_the_class_attribute(n: int):
    class Groups(defaultdict):
        default_factory = list

    return attempt(lambda: Groups()[n])


def same_proxy_applies_operators(n: int):
    proxy = MappingProxyType({1: n})
    return proxy == MappingProxyType({1: n}), proxy | proxy, {2: 0} | proxy, 1 in proxy, len(proxy)


def left_tee_of_a_tee(n: int):
    (items,) = itertools.tee([n, 5], 1)
    next(itertools.tee(items)[1])
    return next(items)


def same_intersection_changes_at_the_end(n: int):
    members = {n, 7, 8}
    attempt(lambda: members.intersection_update([n], None))
    size = len(members)
    members.intersection_update([n, 7], (i for i in (n, 7) if len(members) == 3))
    return size, len(members)


def left_symmetric_difference_takes_one(n: int):
    return attempt(lambda: {n}.symmetric_difference([1], [2])), attempt({n}.symmetric_difference_update)


def same_disjoint_walks_a_subclass(n: int):
    return {n + 1}.isdisjoint(Tags({n + 1})), {n}.isdisjoint(Tags())


def left_slice_of_a_shrinking_list(n: int):
    items = [1, 2, n, 4]
    items[:-1] = (items.pop() for _ in range(1))
    return items


def same_arguments_are_checked_first(n: int):
    rest = iter([1, 2])
    attempt(lambda: [1].__setitem__(slice(None, None, n - 3), rest))
    attempt(lambda: bytearray(1).__setitem__(slice(None, None, n - 3), rest))
    attempt(lambda: itertools.combinations(rest, 2.0))
    return list(rest), attempt(lambda: itertools.permutations([n], Two()))


def left_islice_takes_an_index(n: int):
    return list(itertools.islice([n, 1, 2], Two()))


def same_size_is_not_asked(n: int):
    sized, items = Sized(), [n]
    items[:] = sized
    first, *rest = sized
    return "".join(sized), dict([sized]), items, rest, sized.asked


def same_size_is_asked_as_this_python_does(n: int):
    class Numbers(Sized):
        def __iter__(self):
            return iter([n, 1])

    asked = []
    for gather in (tuple, bytes, bytearray, bytearray().extend, lambda x: max(*x), lambda x: max(*x, 1)):
        gather(numbers := Numbers())
        asked.append(numbers.asked)
    return asked


def same_count_in_a_shrinking_list(n: int):
    class Clearing:
        def __eq__(self, other):
            items.clear()
            return True

    items = [Clearing(), n]
    return items.count(n)


def same_cache_keeps_the_inner_result(n: int):
    calls = []

    @functools.lru_cache(maxsize=2)
    def depth(key):
        calls.append(key)
        return depth(key) + 1 if len(calls) == 1 else 0

    return depth(n), depth(n)


def left_hook_of_a_local_base(n: int):
    seen = []

    class Base:
        def __init_subclass__(cls):
            seen.append(n)

    class Derived(Base):
        pass

    return seen


def same_local_methods_that_type_wraps(n: int):
    class Box:
        def __new__(cls):
            return object.__new__(cls)

        def __class_getitem__(cls, key):
            return key

    return Box[n], type(Box().__new__(Box)) is Box


def left_view_of_a_class_before_a_write(n: int):
    view = vars(Settings)
    Settings.level = n
    return view["level"]


def left_keys_of_a_class_before_a_write(n: int):
    names = vars(Settings).keys()
    Settings.extra = n
    return "extra" in names


def left_enum_gains_an_alias(n: int):
    Color._value2member_map_[n] = Color.RED
    return Color(n).name


def same_enum_table_is_only_read(n: int):
    return n in Color._value2member_map_, list(Color.__members__), Color(n - 2).name, len(Color)
