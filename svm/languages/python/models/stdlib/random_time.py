"""`random` and the clocks of `time`: each call gives a fresh unknown, which a real run is then given too."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from typing import Any

from svm.languages.python.host.draws import CLOCKS
from svm.languages.python.numbers.operations import compare, number
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.protocols import index
from svm.languages.python.runtime.registry import ValueOrCall, methods, model
from svm.languages.python.values.draws import DRAWS, next_draw, note_clock
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms import floats, integers
from svm.terms.logic import and_, not_
from svm.terms.term import FLOAT, INT, Value

_LATEST_SECOND = 2**33  # This is in the year 2242.
_SHARED: Any = random._inst
_GENERATOR = random.Random.__mro__[1]


def draw(svm: SVM, source: str, value: Value) -> Value:
    """Note a value for the real run to give in its turn."""
    svm.set(DRAWS, (*svm.get(DRAWS), (source, value)))
    return value


def _check_shared(svm: SVM, generator: Value) -> None:
    if generator is not _SHARED:
        svm.hand_over("a random generator other than the module's own is not modelled")


@model(methods(_GENERATOR, "random"))
def _fraction(svm: SVM, generator: Value) -> Value:
    _check_shared(svm, generator)
    steps = next_draw(svm, "random() * 2**53", INT, 0, 2**53 - 1)
    return draw(svm, "random.random", floats.mul(floats.from_int(steps), 2.0**-53))


@model(methods(_GENERATOR, "getrandbits"))
def _bits(svm: SVM, generator: Value, count: Value, /) -> Value:
    _check_shared(svm, generator)
    if svm.decide(integers.lt(index(svm, count), 0), "check"):
        if svm.decide(integers.lt(index(svm, count), -(2**31)), "check"):
            svm.hand_over("a number of bits that overflows is not modelled")
        throw(svm, ValueError, "number of bits must be non-negative")
    if svm.decide(integers.gt(index(svm, count), 4096), "check"):
        svm.cut("more than 4096 random bits", "limit")
    return draw(
        svm, "random.getrandbits", next_draw(svm, "getrandbits", INT, 0, 2 ** svm.pin(index(svm, count)) - 1)
    )


@model(methods(random.Random, "_randbelow"))
def _below(svm: SVM, generator: Value, limit: Value) -> Value:
    _check_shared(svm, generator)
    value = next_draw(svm, "random", INT, 0)
    svm.assume(integers.lt(value, index(svm, limit)), "input")
    return draw(svm, "random._randbelow", value)


@model(methods(random.Random, "seed", "setstate"))
def _seed(svm: SVM, generator: Value, *args: Value, **kwargs: Value) -> None:
    svm.hand_over("seeded random numbers are not modelled")


def _clock(name: str) -> Callable[[SVM], Value]:
    source = f"time.{name}"

    def read(svm: SVM) -> Value:
        note_clock(svm)
        earlier = [
            value for drawn, value in svm.get(DRAWS) if drawn == source and not name.startswith("time")
        ]
        if name.endswith("_ns"):
            now = next_draw(svm, name, INT, 0, _LATEST_SECOND * 10**9)
            svm.assume(integers.le(earlier[-1] if earlier else 0, now), "input")
        else:
            now = next_draw(svm, name, FLOAT)
            after = floats.le(earlier[-1] if earlier else 0.0, now)
            svm.assume(and_(after, floats.le(now, float(_LATEST_SECOND))), "input")
        return draw(svm, source, now)

    return read


for _name in (f"{clock}{unit}" for clock in CLOCKS for unit in ("", "_ns")):
    model(getattr(time, _name))(_clock(_name))


@model(time.sleep)
def _sleep(svm: SVM, seconds: Value, /) -> ValueOrCall:
    if number(seconds) is None:
        # `range` raises the same TypeError as `sleep` does.
        return call(svm, range, (seconds,))
    if svm.decide(not_(compare(svm, ">=", number(seconds), 0)), "check"):
        if svm.decide(compare(svm, "<", number(seconds), -_LATEST_SECOND), "check"):
            svm.hand_over("a sleep of centuries is not modelled")
        throw(svm, ValueError, "sleep length must be non-negative")
    if svm.decide(compare(svm, ">", number(seconds), _LATEST_SECOND), "check"):
        svm.hand_over("a sleep of centuries is not modelled")
    return None
