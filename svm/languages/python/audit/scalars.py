"""Boundary and random numbers, text, dates and paths, with the constants of the code among them."""

from __future__ import annotations

import datetime
import math
import random
import re
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath
from types import CodeType, FunctionType
from typing import Any

_INTEGERS = (10, 100, 127, 255, 256, 1000, 2**16, 2**31, 2**32, 2**53 + 1, 2**63, 2**64, 10**30)
_FLOATS = (0.0, 1.0, 0.5, 0.1, 1.5, 2.5, 2.675, 1e-7)
_FAR_FLOATS = (1e16, 1e22, 2.0**53, 2.0**63, sys.float_info.max, 5e-324, math.inf, math.nan)
_LETTERS = "ab01 "
# Among these are letters whose case changes their length, digits that `int` refuses, and rare line ends.
RARE_LETTERS = "AZz9_-+.,:/\\%{}'\"\n\r\t\0\x1c\x85\xa0éßİǅﬁ²٣\u2028\U0001f600\ud800"
_DAYS = ((2000, 1, 1), (2024, 2, 29), (2023, 1, 31), (1999, 12, 31), (1, 1, 1), (9999, 12, 31))
_OFFSETS = (0, 0, 3600, -18_000, 19_800, 50_400, -86_399)
_NAMES = ("a", "b", "a.txt", "b.tar.gz", ".a", "a.", "a b", "é")
_SPECIAL_DECIMALS = ("NaN", "Infinity", "-Infinity")
_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,10})?")
_FILE_NAME = re.compile(r"\.?\w[\w.-]{0,40}")
_MOST_CONSTANTS = 200


class Scalars:
    """Draws values. While `is_bold` is false they stay small, so that a loop over one ends soon."""

    def __init__(self, function: FunctionType, chance: random.Random) -> None:
        self.chance = chance
        self.is_bold = False
        self._constants: dict[type, list[Any]] = {int: [], float: [], str: [], bytes: []}
        for value in _constants_of(function.__code__, function.__globals__):
            value = str(value) if type(value) is Decimal else value
            known = self._constants.get(type(value))
            if known is not None and len(known) < _MOST_CONSTANTS and value is not function.__doc__:
                known.append(value)
        self.makers: dict[type, Callable[[], Any]] = {
            bool: lambda: self.one_in(2),
            int: self.integer,
            float: self._float,
            str: self._text,
            bytes: self._bytes,
            bytearray: lambda: bytearray(self._bytes()),
            datetime.date: lambda: datetime.date(*self._day()),
            datetime.time: self._time,
            datetime.datetime: self._moment,
            datetime.timedelta: self._duration,
            datetime.timezone: self._zone,
            Decimal: self._decimal,
            Fraction: lambda: Fraction(self.integer(), abs(self.integer()) or 1),
            complex: lambda: complex(self._float(), self._float() if self.one_in(2) else 0.0),
            Path: lambda: Path(self._path()),
            PurePath: lambda: PurePath(self._path()),
        }

    def one_in(self, count: int) -> bool:
        return self.chance.randrange(count) == 0

    def length(self) -> int:
        return self.chance.choice((0, 1, 1, 2, 2, 3, 4, 7) if self.is_bold else (0, 1, 1, 2, 2, 3))

    def integer(self) -> int:
        chance = self.chance
        if self._constants[int] and self.one_in(3):
            near: int = chance.choice(self._constants[int]) + chance.choice((0, 0, 1, -1))
            if self.is_bold or abs(near) <= 1000:
                return near
        if self.is_bold and self.one_in(2):
            return chance.choice((1, -1)) * chance.choice(_INTEGERS) + chance.choice((0, -1))
        return chance.randint(-12, 12) if self.is_bold or self.one_in(4) else chance.randint(-2, 3)

    def _float(self) -> float:
        chance = self.chance
        if self._constants[float] and self.one_in(3):
            return float(chance.choice(self._constants[float]))
        if self.one_in(4):
            return round(chance.uniform(-10, 10), chance.randrange(4))
        return chance.choice((1, -1)) * chance.choice(_FAR_FLOATS if self.is_bold else _FLOATS)

    def _text(self) -> str:
        pieces = [_LETTERS, RARE_LETTERS] if self.is_bold else [_LETTERS]
        if self._constants[str]:
            pieces.append(self._constants[str])  # type: ignore[arg-type]
        return "".join(self.chance.choice(self.chance.choice(pieces)) for _ in range(self.length()))

    def _bytes(self) -> bytes:
        if self._constants[bytes] and self.one_in(3):
            return bytes(self.chance.choice(self._constants[bytes]))
        return bytes(self.integer() % 256 for _ in range(self.length()))

    def _day(self) -> tuple[int, int, int]:
        if self.one_in(2):
            return self.chance.choice(_DAYS)
        return self.chance.randint(1990, 2040), self.chance.randint(1, 12), self.chance.randint(1, 28)

    def _time(self) -> datetime.time:
        hour, minute, second, microsecond = (self.integer() % limit for limit in (24, 60, 60, 10**6))
        return datetime.time(hour, minute, second, microsecond)

    def _zone(self) -> datetime.timezone:
        return datetime.timezone(datetime.timedelta(seconds=self.chance.choice(_OFFSETS)))

    def _moment(self) -> datetime.datetime:
        zone = self._zone() if self.one_in(2) else None
        return datetime.datetime.combine(datetime.date(*self._day()), self._time(), zone)

    def _decimal(self) -> Decimal:
        """One that reports do not assume away: it is in its shortest form, and of a moderate size."""
        if self.is_bold and self.one_in(8):
            return Decimal(self.chance.choice(_SPECIAL_DECIMALS))
        written = [text for text in self._constants[str] if _DECIMAL.fullmatch(text)]
        if written and self.one_in(2):
            number = Fraction(self.chance.choice(written)) + self.chance.choice((0, 0, 1, -1)) * Fraction(
                1, 100
            )
        else:
            number = Fraction(self.integer(), 10 ** self.chance.choice((0, 0, 1, 2, 2, 3, 10)))
        places = next(places for places in range(11) if (number * 10**places).denominator == 1)
        return Decimal(f"{number * 10**places}e-{places}") if abs(number) < 10**30 else Decimal(0)

    def _path(self) -> str:
        """It never leads up or names the root, since a real run may write there."""
        names = [*_NAMES, *filter(_FILE_NAME.fullmatch, self._constants[str])]
        parts = [
            self.chance.choice(names) + self.chance.choice(("", "", *names)) for _ in range(self.length())
        ]
        return ("/a/" if self.one_in(6) else "") + "/".join(parts)

    def _duration(self) -> datetime.timedelta:
        return datetime.timedelta(days=self.integer() % 2000 - 2, seconds=self.integer() % 86_400)


def _constants_of(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """The literals of a function and of those nested in it, and the globals that they name."""
    for value in (*code.co_consts, *(scope[name] for name in code.co_names if name in scope)):
        if type(value) is CodeType:
            yield from _constants_of(value, scope)
        elif type(value) in (tuple, list, dict):
            yield from value
        elif type(value) in (set, frozenset):
            yield from sorted((item for item in value if type(item) in (int, str)), key=repr)
        else:
            yield value
