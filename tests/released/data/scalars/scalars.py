import math
import os
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath
from uuid import UUID


def integers(a: int, b: int, c: int, flag: bool):
    assert not (a == -7 and b == 2**53 + 1 and c == -(2**2100) and flag)


def floats(a: float, b: float, c: float, d: float, e: float):
    if a != a and b == math.inf and c == -math.inf and e == 5e-324:
        assert not (d == 0 and math.copysign(1, d) < 0)


def text(a: str, b: str):
    assert not (a == "é\0\ud800😀'" and len(b) == 4 and b.endswith("!"))


def binary(a: bytes, b: bytearray):
    assert not (a == b"\0\xff" and len(b) == 2 and b[1] == 200)


def decimals(a: Decimal, b: Decimal | None, c: int | Decimal):
    assert not (a == Decimal("-12.345") and b == Decimal("0.5") and type(c) is Decimal and c == 7)


def dates(day: date, span: timedelta):
    assert not (day == date(2024, 2, 29) and span == timedelta(days=-2, seconds=5, microseconds=7))


def moments(moment: datetime, either: date | datetime | None):
    assert not (moment == datetime(2001, 2, 3, 4, 5, 6, 7) and type(either) is datetime)


def fractions(a: Fraction, b: Fraction, c: complex, d: complex):
    assert not (a.denominator == 3 and b.denominator == 2 and c == 1j and d == 1 + 2j)


def paths(a: Path, b: PurePath, c: os.PathLike):
    assert not (a.name == "a.txt" and b.name == "b.tar.gz" and c.name == "a")


def uuids(key: UUID):
    assert key.int == 0


def pinned(count: int):
    if 5 <= count <= 9:
        assert math.comb(count, 2) != 28


def pinned_sample(count: int):
    if count > 1000:
        return math.comb(count, 2)


def raises(count: int):
    if count == 3:
        raise ValueError("three")
    return count + 1
