from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path


def samples(ratio: Fraction, number: complex, path: Path):
    assert not (ratio == Fraction(5, 2) and number == 1j and path.suffix == ".gz")


def amount(price: Decimal):
    assert price != Decimal("19.955")


def aware(at: datetime):
    return at.hour == 7 and datetime(2024, 1, 1) - at


def zone(at: datetime):
    assert at.hour != 7 or at.utcoffset() != timedelta(0)


def clocks():
    datetime.now()
    assert datetime.now().hour != 5 or datetime.now(UTC).year < 2020
