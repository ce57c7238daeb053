"""Numbers, dates and small machines."""

import bisect
import contextlib
import datetime
import functools
import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass


def bug_bin(value: float, low: float, high: float) -> str:
    if not low <= value < high:
        return ""
    return ("cold", "mild", "warm", "hot")[int((value - low) / (high - low) * 4)]


def bug_clamp(value: float) -> int:
    if value < 0 or value > 100:
        raise ValueError("out of range")
    return round(value)


def safe_clamp(value: float, limit: float) -> float:
    if math.isnan(value) or not limit >= 0:
        return 0.0
    result = max(-limit, min(limit, value))
    assert abs(result) <= limit
    return result


def bug_size_label(size: int) -> str:
    if size <= 0:
        return "0 B"
    scale = 0
    while size >= 1024:
        size //= 1024
        scale += 1
    return f"{size:.1f} {['B', 'KB', 'MB', 'GB', 'TB'][scale]}"


def bug_deviation(values: list[float]) -> float:
    if len(values) < 2 or not all(0 <= value <= 1000 for value in values):
        return 0.0
    mean = sum(values) / len(values)
    return math.sqrt(sum(value * value for value in values) / len(values) - mean * mean)


def safe_percent(done: int, total: int) -> int:
    if not 0 <= done <= total or total == 0:
        return 0
    percent = done * 100 // total
    assert 0 <= percent <= 100
    return percent


def bug_anniversary(day: datetime.date) -> datetime.date:
    return day.replace(year=day.year + 1) if day.year < 9000 else day


def safe_month_start(year: int, month: int) -> int:
    if not (2000 <= year <= 2100 and 1 <= month <= 12):
        return 0
    following = datetime.date(year + month // 12, month % 12 + 1, 1)
    days = (following - datetime.date(year, month, 1)).days
    assert 28 <= days <= 31
    return days


def bug_grade(score: int) -> str:
    if not 0 <= score <= 100:
        raise ValueError("bad score")
    return "FDCBA"[bisect.bisect([60, 70, 80, 90, 100], score)]


def safe_smallest(values: list[int]) -> int:
    if not 0 < len(values) <= 4:
        return 0
    heap: list[int] = []
    for value in values:
        heapq.heappush(heap, value)
    assert heap[0] == min(values)
    return heapq.heappop(heap)


@dataclass
class Task:
    name: str


def bug_schedule(tasks: list[tuple[int, Task]]) -> int:
    queue: list[tuple[int, Task]] = []
    for entry in tasks:
        heapq.heappush(queue, entry)
    return len(queue)


def bug_mean(values: Iterable[int]) -> float:
    positive = (value for value in values if value > 0)
    if not any(positive):
        return 0.0
    rest = list(positive)
    return sum(rest) / len(rest)


def runs(values: Sequence[int]) -> Iterator[tuple[int, int]]:
    for value, group in itertools.groupby(values):
        yield value, len(list(group))


def safe_runs(values: list[int]) -> int:
    if len(values) > 5:
        return 0
    packed = list(runs(values))
    assert [value for value, count in packed for _ in range(count)] == values
    return len(packed)


def bug_calculate(tokens: list[str]) -> int:
    stack: list[int] = []
    operations: dict[str, Callable[[int, int], int]] = {"+": lambda a, b: a + b, "/": lambda a, b: a // b}
    for token in tokens:
        if token in operations and len(stack) >= 2:
            right = stack.pop()
            stack.append(operations[token](stack.pop(), right))
        elif token.isdecimal():
            stack.append(int(token))
        else:
            raise ValueError(f"unexpected {token!r}")
    return stack[-1] if stack else 0


@functools.cache
def ways(steps: int) -> int:
    return 1 if steps < 2 else ways(steps - 1) + ways(steps - 2)


def safe_ways(steps: int) -> int:
    if not 0 <= steps <= 12:
        return 0
    assert ways(steps) >= steps
    return ways(steps)


@contextlib.contextmanager
def held(locks: list[str], name: str) -> Iterator[None]:
    locks.append(name)
    yield
    locks.remove(name)


def bug_release(amount: int) -> None:
    locks: list[str] = []
    with contextlib.suppress(ValueError), held(locks, "ledger"):
        if amount % 1000 == 999:
            raise ValueError("refused")
    assert not locks


@dataclass
class Tree:
    key: int
    left: "Tree | None" = None
    right: "Tree | None" = None


def bug_remove_root(tree: Tree) -> int:
    if tree.left is None or tree.right is None:
        return tree.key
    parent = tree.right
    while parent.left.left is not None:
        parent = parent.left
    return parent.left.key


def safe_varint(number: int) -> bytes:
    if not 0 <= number < 2**28:
        return b""
    out, rest = bytearray(), number
    while rest > 127:
        out.append(rest & 127 | 128)
        rest >>= 7
    out.append(rest)
    assert sum((byte & 127) << (7 * index) for index, byte in enumerate(out)) == number
    return bytes(out)


def bug_length_prefix(size: int) -> bytes:
    if not 0 <= size <= 65536:
        raise ValueError("too long")
    return size.to_bytes(2, "big")


def safe_distance(left: str, right: str) -> int:
    if len(left) > 3 or len(right) > 3:
        return 0
    row = list(range(len(right) + 1))
    for index, char in enumerate(left, 1):
        previous, row = row, [index]
        for column, other in enumerate(right, 1):
            row.append(min(row[-1] + 1, previous[column] + 1, previous[column - 1] + (char != other)))
    assert (row[-1] == 0) == (left == right)
    return row[-1]


def safe_roman(number: int) -> str:
    if not 0 < number < 400:
        return ""
    out = ""
    for value, letters in zip(
        (100, 90, 50, 40, 10, 9, 5, 4, 1), ("C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"), strict=True
    ):
        count, number = divmod(number, value)
        out += letters * count
    assert out and "IIII" not in out
    return out


def safe_positive_total(values: list[int]) -> int:
    total = 0
    for value in values:
        if value > 0:
            total += value
    assert total >= 0
    return total


def bug_event(event: dict[str, int | str]) -> int:
    match event:
        case {"kind": "move", "steps": int(steps)} if steps > 0:
            return steps
        case {"kind": "wait", "seconds": seconds}:
            return seconds + 1
    return 0
