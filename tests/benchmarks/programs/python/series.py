"""Lists of numbers."""


def bug_median(values: list[int]) -> int:
    if len(values) < 4:
        return 0
    ordered = sorted(values)
    middle = (ordered[len(values) // 2] + values[len(values) // 2 - 1]) // 2
    assert middle <= ordered[-2]
    return middle


def safe_median(values: list[int]) -> int:
    if not 0 < len(values) <= 6:
        return 0
    middle = sorted(values)[len(values) // 2]
    assert min(values) <= middle <= max(values)
    return middle


def safe_search(values: list[int], wanted: int) -> int:
    if len(values) > 8 or values != sorted(values):
        return -1
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    assert (wanted in values) == (low < len(values) and values[low] == wanted)
    return low


def bug_rotate(values: list[int], count: int) -> list[int]:
    if not values:
        return []
    rotated = values[-count:] + values[: len(values) - count]
    assert len(rotated) == len(values)
    return rotated


def safe_rotate(values: list[int], count: int) -> list[int]:
    if not 0 <= count < len(values):
        return []
    rotated = values[count:] + values[:count]
    assert len(rotated) == len(values) and rotated[0] == values[count]
    return rotated


def safe_discard(values: list[int], unwanted: int) -> int:
    before = len(values)
    if unwanted in values:
        values.remove(unwanted)
        assert len(values) == before - 1
    return len(values)


def bug_drop_negatives(values: list[int]) -> list[int]:
    for value in values:
        if value < 0:
            values.remove(value)
    assert all(value >= 0 for value in values)
    return values


def bug_page(items: list[str], page: int) -> str:
    pages = len(items) // 25 + 1
    if not items or not 0 <= page < pages:
        return ""
    return items[page * 25 : page * 25 + 25][0]


def safe_swap(values: list[int], left: int, right: int) -> None:
    if 0 <= left < len(values) and 0 <= right < len(values):
        before = values[:]
        for _ in range(2):
            values[left], values[right] = values[right], values[left]
        assert values == before


def bug_histogram(scores: list[int]) -> list[int]:
    buckets = [0] * 10
    for score in scores:
        if 0 <= score <= 100:
            buckets[score // 10] += 1
    return buckets


def bug_grid(width: int, height: int, x: int, y: int) -> int:
    if not (0 <= x < width <= 50 and 0 <= y < height <= 50):
        return 0
    grid = [[0] * width] * height
    grid[y][x] = 1
    assert sum(row[x] for row in grid) == 1
    return 1


def safe_chunks(values: list[int], size: int) -> list[list[int]]:
    if size < 1 or len(values) > 6:
        return []
    chunks = [values[start : start + size] for start in range(0, len(values), size)]
    assert [value for chunk in chunks for value in chunk] == values
    return chunks
