"""Half-open booking intervals, in minutes since midnight."""

DAY = 24 * 60


def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def valid(spans: list[tuple[int, int]]) -> bool:
    return all(0 <= start < end <= DAY for start, end in spans)


def bug_longest_gap(spans: list[tuple[int, int]]) -> int:
    if not spans or not valid(spans):
        return DAY
    gaps = []
    cursor = 0
    for start, end in merge(spans):
        if start > cursor:
            gaps.append(start - cursor)
        cursor = end
    if cursor < DAY:
        gaps.append(DAY - cursor)
    return max(gaps)


def safe_busy_minutes(spans: list[tuple[int, int]]) -> int:
    if len(spans) > 3 or not valid(spans):
        return 0
    merged = merge(spans)
    for (_, left_end), (right_start, _) in zip(merged, merged[1:], strict=False):  # noqa: RUF007
        assert left_end < right_start
    busy = sum(end - start for start, end in merged)
    assert 0 <= busy <= DAY
    return busy
