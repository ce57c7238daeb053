"""Calls that stay exact on any value: each agrees with CPython and leaves no mark, on both machines."""

import random

import pytest

from svm.machine.sizing import SizingSVM
from svm.machine.svm import SVM
from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

HEAD = "import json\nfrom datetime import date, datetime"
BODIES = """
n.bit_length(), n.bit_count()
date(k * 37 + 1, k % 12 + 1, k % 28 + 1).strftime("%Y-%m-%d %y%% %H")[::-1]
datetime(2000 + k, 1, 2, k % 24, k % 60, 7, k).strftime("%d/%m/%YT%H:%M:%S.%f")[::-1]
row = [k] ;; json.dumps({"a": row, "b": (row, row)})
row = [k] ;; row.append({"a": row}) ;; json.dumps(row)
digit = chr([0x30, 0x660, 0x966, 0x1D7D8][k % 4] + k % 10) ;; int(digit), int("1" + digit, 16)
"""


@pytest.mark.parametrize("machine", [SVM, SizingSVM])
@pytest.mark.parametrize("body", bodies.split(BODIES))
def test_against_cpython(tmp_path, body, machine):
    program = bodies.program_of(tmp_path, HEAD, "n: int, k: int", body)
    rng = random.Random(f"{body}{machine.__name__}")
    for bits, k in ((0, 0), (12, 1), (300, rng.randrange(200))):
        oracle.assert_exact(program, machine, rng.getrandbits(bits) * rng.choice([1, -1]), k)
