"""Aware datetimes, decimals, fractions, complex numbers and paths, as inputs and in computations."""

import itertools
import math
import random
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from svm.languages.python.audit.scalars import Scalars
from svm.languages.python.host.graph import GraphBuilder
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.values.shapes import Place
from svm.languages.python.values.views import View
from svm.machine.memory import EMPTY_MEMORY
from tests.svm.languages.python import oracle

IMPORTS = """
import math, os, time as clock
from datetime import *
from decimal import *
from fractions import Fraction
from pathlib import Path, PurePath
from zoneinfo import ZoneInfo
CENT, EAST = Decimal("0.01"), timezone(timedelta(hours=5, minutes=30))
"""
_WEST = timezone(timedelta(hours=-8))
VALUES = {
    "datetime": [
        datetime(2024, 2, 29, 23, 30, tzinfo=UTC),
        datetime(2024, 2, 29, 15, 30, tzinfo=_WEST),
        datetime(2024, 2, 29, 23, 30),
        datetime(1969, 12, 31, 1, 2, 3, 4, tzinfo=timezone(timedelta(seconds=86_399))),
        datetime.max.replace(tzinfo=_WEST),
        datetime.min.replace(tzinfo=UTC),
    ],
    "Decimal": [
        *map(Decimal, ["0", "1", "-2.5", "19.95", "0.0000000007", "-3", "NaN", "Infinity", "-Infinity"]),
        Decimal("123456789012345678901234567890.125"),
    ],
    "Fraction": [Fraction(0), Fraction(5, 37), Fraction(-7, 2), Fraction(3), Fraction(10**20, 3)],
    "complex": [0j, complex(-0.0, -0.0), 1 + 2j, complex(math.inf, math.nan), complex(1.7e308, 1.7e308)],
    "Path": [*map(Path, [".", "a", "/", "//", "//a", "/a", "a/b.tar.gz", "../.x", "a.", "/a/../b"])],
    "int": [0, 3, -7, 1_700_000_000, 10**30],
    "float": [0.0, -1.5, 1_700_000_000.1234565, -0.0000005],
}
EXACT = [
    ("datetime datetime", "a < b", "a == b, a != b", "a - b", "a.tzinfo == b.tzinfo", "b.date() - a"),
    ("datetime", "a + timedelta(hours=9)", "a.utcoffset(), a.dst(), a.tzinfo is UTC", "a.isoformat()"),
    ("datetime", "a.tzinfo and (a.astimezone(EAST), a.astimezone(a.tzinfo))", "a.tzinfo and a.timestamp()"),
    ("datetime", "a.replace(tzinfo=None), a.replace(hour=1, tzinfo=EAST), a.replace(year=2023)"),
    ("datetime", "a >= datetime(2024, 3, 1, 5, tzinfo=EAST)", "a == a.date()", "a < a.date()", "1 - a"),
    ("datetime", "list(a.isoformat()), str(a)[10:]"),
    ("Decimal", "a and (list(f'{a:,.2f}'), list(f'{a:+9.0f}'), list(f'{a:<7.1f}'))"),
    ("int", "datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=a % 30)))"),
    ("int", "datetime.fromtimestamp(a % 10**11, EAST), datetime.fromtimestamp(a % 10**12 / 1000, UTC)"),
    ("float", "datetime.fromtimestamp(a, UTC)"),
    ("Decimal Decimal", "a + b, a - b", "a * b", "a < b", "a == b", "b.is_finite() and b and a / b"),
    ("Decimal Decimal", "a.is_finite() and b.is_finite() and (a // b, a % b)"),
    ("Decimal", "(a / 3).quantize(CENT, ROUND_HALF_UP)", "int(a * 100), round(a, 1)", "a > 0.1, a == None"),
    ("Decimal", "a + 0.5", "a.is_finite() and 1 / a", "+a, a.normalize(), a.to_integral_value(), float(a)"),
    ("Fraction Fraction", "a + b, a - b, a * b, a < b, a == b", "a / b", "a // b, a % b"),
    ("Fraction", "a.numerator, (a * 6).denominator, int(a), round(a), math.ceil(a), float(a), abs(-a)"),
    ("Fraction", "str(a), repr(a + 1), a == 'x', a > 0.25, a + 0.5", "a < None", "math.sqrt(a)"),
    ("int int", "Fraction(a, b) * 2"),
    ("complex complex", "a + b, a - b, a * b, a == b", "a / b", "a < b"),
    ("complex float", "a + b, b - a, a * b, a != b, complex(b, 1)", "b / a", "abs(a)"),
    ("complex", "-a, a.conjugate(), a.real, bool(a), a == 10**400", "a + 'x'"),
    ("Path", "a.name, a.suffix, a.stem, str(a.parent), os.fspath(a), a.parts, a.is_absolute()"),
    ("Path", "str(a / 'x'), str(a / ''), str(a / 'x//y'), str('x' / a)", "str(a.with_suffix('.c'))", "a / 1"),
    ("Path Path", "str(a / b), a == b, a.parent == b"),
]


def _load(tmp_path, kinds, expression):
    parameters = ", ".join(f"{name}: {kind}" for name, kind in zip("ab", kinds, strict=False))
    return oracle.load(tmp_path, f"{IMPORTS}def f({parameters}): return {expression}")


@pytest.mark.parametrize(("kinds", "expression"), [(row[0], one) for row in EXACT for one in row[1:]])
def test_an_operation_agrees_with_cpython_and_marks_no_path(tmp_path, kinds, expression):
    program = _load(tmp_path, kinds.split(), expression)
    cases = list(itertools.product(*[VALUES[kind] for kind in kinds.split()]))
    for args in random.Random(expression).sample(cases, min(len(cases), 30)):
        oracle.assert_exact(program, oracle.MACHINE, *args)


@pytest.mark.parametrize(
    ("expression", "texts"),
    [
        ("Decimal(a) * 2", ["", "1", "-0.50", "+.5", "7.", ".", "1.2.3", "NaN", "-Infinity", "1 2", "e5"]),
        ("date.fromisoformat(a)", ["", "2024-02-29", "2023-02-29", "0000-01-01", "x024-02-29", "2024-13-01"]),
        (
            "datetime.fromisoformat(a)",
            [
                "2024-02-29",
                "2024-02-29 10:61",
                "2024-02-29T10:11:12Z",
                "2024-02-29T10:11:12.345-00:00",
                "2024-02-29T10:11:12.345678-08:30",
                "2024-02-29T10:11+23:59",
            ],
        ),
        ("datetime.strptime(a, '%d/%m/%Y %H%M')", ["29/02/2024 2359", "29/02/2023 0101", "01/11/0001 1111"]),
        ("Path(a).suffix, str(Path('x') / a)", ["", "a.b", "/a//b.c/", "./a/."]),
    ],
)
def test_common_forms_of_text_are_read_exactly(tmp_path, expression, texts):
    program = _load(tmp_path, ["str"], expression)
    for text in texts:
        oracle.assert_exact(program, oracle.MACHINE, text)


@pytest.mark.parametrize(
    ("expression", "texts"),
    [
        ("datetime.strptime(a, '%Y%m%d')", ["202411", "20241301", "00000101", ""]),
        ("Decimal(a)", [" 1_0 ", "1e3", "٣", "sNaN1", "_-_i_n_f", "1e", "\x1c1"]),
        ("datetime.fromisoformat(a)", ["20240229", "2024-W01-1", "2024-02-29T24:00", "2024-02-29x10:00"]),
    ],
)
def test_rare_forms_of_text_are_left_to_cpython(tmp_path, expression, texts):
    program = _load(tmp_path, ["str"], expression)
    for text in texts:
        oracle.assert_agrees(program, text)


@pytest.mark.parametrize(
    ("parameters", "condition"),
    [
        ("a: datetime", "a.tzinfo and a.year == 2030 and a.astimezone(UTC).year == 2031"),
        ("", "datetime.now(EAST) - datetime(2030, 1, 1, tzinfo=UTC) == timedelta(hours=7)"),
        ("", "datetime.now().hour == 3 and datetime.now(UTC).hour == 4 and datetime.utcnow().hour == 5"),
        ("", "date.today().day == 3 and clock.time() == 5 and datetime.now(tz=UTC).day == 4"),
        ("n: int", "0 <= n < 2**32 and datetime.fromtimestamp(n, UTC).weekday() == 6"),
        ("a: Decimal", "a.is_finite() and a * 2 == Decimal('14.9208')"),
        ("a: Decimal", "a.is_finite() and 0 < a < 100 and (a / 3).quantize(CENT) == Decimal('4.11')"),
        ("a: Decimal", "a != a"),
        ("a: Fraction", "a * 37 == 5"),
        ("a: Fraction", "a.denominator == 12 and 1 < a < 2"),
        ("a: complex", "a + 75 == 2j"),
        ("a: Path", "a.suffix == '.csv' and a.parent.name == 'in'"),
    ],
)
def test_the_one_bad_value_is_found_and_confirmed(tmp_path, parameters, condition):
    result = oracle.check(tmp_path, f"{IMPORTS}def f({parameters}): assert not ({condition})")
    assert result.verdict == "failed"
    assert (result.failures[0].kind, result.failures[0].confirmed) == ("AssertionError", True)


@pytest.mark.parametrize(
    ("parameters", "claim"),
    [
        ("a: datetime", "a.tzinfo is None or a > datetime.now(UTC) or a.year < 2202"),
        ("a: datetime", "a.tzinfo is None or not 1 < a.year < 9999 or a.astimezone(EAST) == a"),
        ("a: Decimal", "not a.is_finite() or not 0 <= a <= 1000 or 0 <= (a / 3).quantize(CENT) <= 334"),
        ("a: Fraction", "a <= 0 or a / 2 < a"),
        ("a: complex", "a == 0 or 1 / a is not None"),
        ("a: Path", "'/' not in a.name and os.fspath(a)"),
    ],
)
def test_a_safe_function_is_proved(tmp_path, parameters, claim):
    assert oracle.check(tmp_path, f"{IMPORTS}def f({parameters}): assert {claim}").verdict == "verified"


def test_the_simplest_path_is_a_plain_name(tmp_path):
    for body in ("assert False", "assert not os.fspath(a)"):
        assert (
            oracle.check(tmp_path, f"{IMPORTS}def f(a: Path): {body}").failures[0].call.endswith("Path('a'))")
        )


@pytest.mark.parametrize(
    "kind", ["datetime", "timezone", "Decimal", "Fraction", "complex", "Path", "PurePath"]
)
def test_a_made_up_value_can_be_placed_as_unknowns(tmp_path, kind):
    program = _load(tmp_path, [kind], "a")
    scalars = Scalars(program.callee.function, random.Random(0))
    scalars.is_bold = True
    make = scalars.makers[getattr(program.loaded.module, kind, complex)]
    for value in [make() for _ in range(40)]:
        builder = GraphBuilder()
        graph = {"inputs": {"a": builder.encode(value)}, "objects": builder.objects}
        view = View(EMPTY_MEMORY, program.callee.model_of(values_of(program.loaded, graph)).evaluate)
        assert repr(view.input(program.callee.inputs[0].shape, Place("a"))) == repr(value)
