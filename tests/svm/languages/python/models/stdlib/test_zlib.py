import random

import pytest

from tests.svm.languages.python import oracle


@pytest.mark.parametrize("data", ["b", "bytearray(b)"])
def test_adler32_agrees_with_cpython(tmp_path, data):
    program = oracle.load(tmp_path, f"import zlib\ndef f(b: bytes, n: int): return zlib.adler32({data}, n)")
    rng = random.Random(0)
    for length in (0, 1, 2, 20):
        for start in (0, 1, -1, 0xFFF0FFF0, 0xFFFFFFF0, 2**70 + 5, -(2**20) + 3, rng.getrandbits(32)):
            oracle.assert_agrees(program, rng.randbytes(length), start)


@pytest.mark.parametrize("arguments", ["s", "b'a', s", "b'abc' * 1000", "data=s.encode()"])
def test_other_arguments_agree_with_cpython(tmp_path, arguments):
    oracle.assert_agrees(
        oracle.load(tmp_path, f"import zlib\ndef f(s: str): return zlib.adler32({arguments})"), "a"
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("adler32(b) % 65536 == 1 + b[0] + b[1]", "verified"), ("adler32(b) != 0x012600C4", "failed")],
)
def test_verdicts(tmp_path, claim, verdict):
    source = f"from zlib import adler32\ndef f(b: bytes):\n if len(b) == 2: assert {claim}"
    assert oracle.check(tmp_path, source).verdict == verdict
