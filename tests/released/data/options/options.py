from dataclasses import dataclass


@dataclass
class Link:
    value: int
    next: "Link | None" = None


class Even:
    def __init__(self, half: int, label: int | str | None = None):
        self.whole: int = half * 2
        self.label = label


class Parcel:
    def __init__(self, weight):
        self.weight = weight


def cycle(head: Link):
    assert not (head.next is not None and head.next is not head and head.next.next is head)


def shared_rows(rows: list[list[int]]):
    assert not (len(rows) == 2 and rows[0] is rows[1])


def apart(a: list[int], b: list[int]):
    assert not (a == [1] and b == [1])


def odd(number: Even):
    assert not (number.whole == 7 and number.label == "l")


def forked(head: Link | None, other: Link | None):
    unused = other  # noqa: F841
    assert not (head is not None and head.value == 2 and head.next is not None)


def assumed(a: int, items: list[int]):
    return items[a]


def typed(value, parcel: Parcel):
    assert not (value == b"v" and parcel.weight == "heavy")


def given(count, items, other: int):
    assert other != count + len(items)


def like(items, table, parcel):
    assert not (items == [2, "b"] and table.get("k") == 0.5 and parcel.weight == 9)


def judged(table: dict[str, int], count: int):
    if count == 1:
        raise ValueError("one")
    return table["k"]


def deep(count: int):
    return 0 if count <= 0 else deep(count - 1)
