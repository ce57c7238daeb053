from collections import Counter, defaultdict, deque
from typing import Any


class Holder:
    def __init__(self, content: Any, untyped=5):
        self.content = content
        self.untyped = untyped


class Opaque:
    def __init__(self, content, count: int):
        self.content = content
        self.count = count


def each_type(value: Any):
    return type(value).__name__


def every_type(a: Any, b: Any, c: Any, d: Any, e: Any, f: Any, g: Any):
    if type(a) is int and a == 11 and b == "b" and c is None and type(d) is float and d == 0.5:
        assert not (type(e) is bool and e and f == [12] and g == {"k": 13})


def objects(a: object, b: object):
    assert not (a == "a" and b == {"k": 1})


def any_in_list(items: list[Any]):
    assert not (len(items) == 3 and items[0] == "a" and items[1] == [2] and items[2] == {"k": 3})


def any_in_dict(table: dict[str, Any]):
    assert not (table.get("a") == 1.5 and table.get("b", 0) is None and table.get("c") == {"k": 3})


def any_in_union(a: Any | None, b: bytes | Any, c: bytes | Any):
    assert not (a == [1] and b == b"b" and c == {"k": 3})


def any_in_field(holder: Holder):
    assert not (holder.content == {"k": 1} and holder.untyped == 8)


def bare(a: list, b: dict, c: set, d: tuple, e: frozenset):
    assert not (a == [4, 5] and b.get("k") == 6 and 7 in c and d == (8,) and 9 in e)


def bare_collections(a: deque, b: defaultdict, c: Counter):
    assert not (len(a) == 1 and a[0] == 4 and b.get("k") == 5 and c.get(6) == 7)


def by_default(count=1, name="", ratio=0.5, items=(1,), flag=False):
    assert not (count == 4 and name == "n" and ratio == 2.0 and items == (7,) and flag)


def only_default(count: int, unused=None, **more):
    assert not (count == 2 and unused is None and not more)


def by_doctest(value, items):
    """
    >>> by_doctest(1, ["a"])
    >>> by_doctest("one", ["a"])
    """
    assert not (value == "v" and items == ["i"])


def untyped_field(opaque: Opaque):
    assert opaque.count != 3


def unmodelled(span: range, count: int):
    assert count != 3
