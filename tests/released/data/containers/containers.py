from collections import Counter, OrderedDict, defaultdict, deque


def lists(rows: list[list[int]], at: int):
    if len(rows) == 3 and at == 2 and len(rows[1]) == 2:
        return rows[at][1]


def dicts(table: dict[str, list[int]], key: str):
    assert not (key == "k" and "absent" not in table and table.get(key) == [1] and len(table) == 3)


def dict_order(table: dict[int, str]):
    assert not (len(table) == 2 and list(table.items()) == [(5, "a"), (2, "b")])


def tuple_keys(table: dict[tuple[int, str], float]):
    assert table.get((1, "a")) != 0.5


def sets(a: set[int], b: frozenset[str], c: set[int | str]):
    assert not (3 in a and 0 not in a and len(a) == 2 and "b" in b and "c" in c)


def deques(queue: deque[int | str]):
    assert not (len(queue) == 2 and queue.popleft() == 1 and queue.pop() == "q")


def default_dicts(groups: defaultdict[str, list[int]], counts: defaultdict[int, int]):
    assert not (groups["a"] == [1] and "b" not in groups and groups["b"] == [] and counts[2] == 3)


def other_mappings(ordered: OrderedDict[str, int], counts: Counter[str]):
    assert not (ordered.get("a") == 1 and counts["b"] == 2)


def star_args(first: int, *rest: int | str, last: bool):
    assert not (first == 1 and rest == (2, "r") and last)


def aliased(a: list[int], b: list[int], c: list[int]):
    assert not (a is not b and c is b and len(a) == 1 and len(b) == 2)


def aliased_tables(a: dict[str, int], b: dict[str, int]):
    a["k"] = 1
    b["k"] = 2
    assert a["k"] == 1
