"""Small cases of kinds that have tripped symbolic executors."""

import math

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def bug_move_last(source: list[int], target: list[int]) -> int:
    if not source:
        return 0
    before = len(target)
    target.append(source.pop())
    assert len(target) == before + 1
    return before


def bug_banner(name: str) -> str:
    line = "-" * 32 + name + "!"
    assert "k7" + "q-9" not in line
    return line


def bug_apply_rate(rate: int, amount: int) -> int:
    if amount * 3 == rate + 8191 and rate > 40:
        return rate(amount)
    return rate * amount


def safe_join_tags(tags: list[str]) -> str:
    if len(tags) > 3 or any(len(tag) > 2 for tag in tags):
        return ""
    line = "|".join(tags)
    assert len(line) == sum(len(tag) for tag in tags) + max(len(tags) - 1, 0)
    return line


def safe_weekday_from_end(offset: int) -> str:
    if not -7 <= offset < 7:
        return ""
    day = WEEKDAYS[offset]
    assert day == WEEKDAYS[offset % 7]
    return day


def safe_diagonal(width: int, height: int) -> float:
    if not (1 <= width <= 4 and 1 <= height <= 4):
        return 0.0
    length = math.sqrt(width * width + height * height)
    assert length > width
    return length
