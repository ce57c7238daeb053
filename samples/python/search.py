"""Searching sorted lists. `closest` reads past the end for one kind of target."""


def lower_bound(items: list[int], target: int) -> int:
    """The first position whose item is not below the target."""
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low


def closest(items: list[int], target: int) -> int:
    if len(items) < 3 or items != sorted(items):
        raise ValueError("needs at least three sorted items")
    position = lower_bound(items, target)
    if position == 0:
        return items[0]
    before, after = items[position - 1], items[position]
    return before if target - before <= after - target else after


def median_of_three(a: int, b: int, c: int) -> int:
    if a > b:
        a, b = b, a
    middle = b if b <= c else max(a, c)
    assert middle == sorted([a, b, c])[1]
    return middle
