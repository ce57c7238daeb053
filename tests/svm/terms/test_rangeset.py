"""Range sets against Python's sets. Every edge lies well inside a window, whose ends stand for infinity."""

import random

from svm.terms.rangeset import RangeSet

FAR = 40
WINDOW = set(range(-FAR, FAR + 1))


def random_set(chance, depth=2):
    kind = chance.choice(["between", "of", "and", "or", "not"] if depth else ["between", "of"])
    if kind == "between":
        lo, hi = (chance.choice([None, *range(-4, 5)]) for _ in range(2))
        return RangeSet.between(lo, hi), set(
            range(-FAR if lo is None else lo, (FAR if hi is None else hi) + 1)
        )
    if kind == "of":
        members = chance.choices(range(-6, 7), k=chance.randrange(9))
        return RangeSet.of(members), set(members)
    (left, in_left), (right, in_right) = random_set(chance, depth - 1), random_set(chance, depth - 1)
    if kind == "not":
        return ~left, WINDOW - in_left
    return (left & right, in_left & in_right) if kind == "and" else (left | right, in_left | in_right)


def samples():
    chance = random.Random(0)
    return [random_set(chance) for _ in range(500)]


def test_membership_and_emptiness():
    for ranges, members in samples():
        assert {value for value in WINDOW if value in ranges} == members
        assert bool(ranges) == bool(members)


def test_equal_sets_are_equal_however_they_were_made():
    first_seen = {}
    for ranges, members in samples():
        other = first_seen.setdefault(frozenset(members), ranges)
        assert ranges == other and hash(ranges) == hash(other)
    assert len(set(first_seen.values())) == len(first_seen)


def test_ranges_hull_and_nearest_member():
    for ranges, members in samples():
        starts = [None if value == -FAR else value for value in sorted(members) if value - 1 not in members]
        ends = [None if value == FAR else value for value in sorted(members) if value + 1 not in members]
        assert list(ranges) == list(zip(starts, ends, strict=True))
        if members:
            assert ranges.hull() == (starts[0], ends[-1])
            for target in range(-8, 9):
                assert (
                    ranges.nearest(target)
                    == min((abs(value - target), -value, value) for value in members)[2]
                )
