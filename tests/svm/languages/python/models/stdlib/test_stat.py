import random
import stat

import pytest

from tests.svm.languages.python import oracle

FUNCTIONS = [name for name in dir(stat) if name.startswith("S_I") and callable(getattr(stat, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_agrees_with_cpython(tmp_path, name):
    source = (
        f"import stat\ndef f(m: int):\n try: return stat.{name}(m)\n except OverflowError as e: return str(e)"
    )
    program = oracle.load(tmp_path, source)
    rng = random.Random(0)
    modes = [kind << 12 | rng.getrandbits(12) for kind in range(16)]
    for mode in (*modes, -(2**70), -1, 0, 2**16, 2**32 - 1, 2**32, 2**64 - 1, 2**64):
        oracle.assert_agrees(program, mode)
    oracle.assert_paths_agree(program)


@pytest.mark.parametrize(("kind", "value"), [("bool", True), ("float", 1.0), ("str", "a")])
def test_other_types_agree_with_cpython(tmp_path, kind, value):
    oracle.assert_agrees(
        oracle.load(tmp_path, f"import stat\ndef f(m: {kind}): return stat.S_IMODE(m)"), value
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("S_IFMT(m) + S_IMODE(m) == m", "verified"), ("not (S_ISLNK(m) and S_IMODE(m) == 0o751)", "failed")],
)
def test_verdicts(tmp_path, claim, verdict):
    source = f"from stat import *\ndef f(m: int):\n if 0 <= m < 2**16: assert {claim}"
    assert oracle.check(tmp_path, source).verdict == verdict
