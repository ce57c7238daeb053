"""A proof must say something about the target's own body."""

import pytest

from svm import api
from tests.svm.languages.python import oracle

REQUEST = "class Request:\n def __init__(self): self.method: str | None = None\n"
CLOSED = "class Request:\n def __init__(self): self.method = 'GET'\n"
TURNS_AWAY = "import functools\ndef closed(g): return functools.wraps(g)(lambda n: 403)\n"


def test_the_lines_that_no_path_reached_are_listed(tmp_path):
    source = """\
    def f(n: int):
        for i in range(3):
            if n > 5:
                if n < 3:
                    continue
                break
            if i > 7:
                pass
        else:
            return 1
        return 2
    """
    result = oracle.check(tmp_path, source)
    assert result.verdict == "verified"
    assert result.to_json()["coverage"] == {"lines": 9, "reached": 7, "unreached": [5, 8]}


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (f"{TURNS_AWAY}@closed\ndef f(n: int): return 1 // 0", "no path gets into the function's body"),
        (f"{CLOSED}def f(r: Request):\n if r.method == 'POST':\n  return 1 // 0", "no path reaches line 5"),
        ("OPEN = False\ndef f(n: int):\n if not OPEN: raise KeyError\n return 1 // n", "every path raises"),
    ],
)
def test_a_hollow_proof_is_unknown(tmp_path, source, reason):
    result = oracle.check(tmp_path, source)
    assert (result.verdict, result.proof) == ("unknown", None)
    assert reason in result.reason


@pytest.mark.parametrize(
    "source",
    [
        "def f(n: int): raise NotImplementedError",
        f"{REQUEST}def f(r: Request):\n if r.method:\n  return None\n return r.method is None",
        "def f(n: int):\n if n != n:\n  return 1 // 0",
    ],
)
def test_a_proof_stands_if_what_it_missed_is_dead_or_cannot_fail(tmp_path, source):
    assert oracle.check(tmp_path, source).verdict == "verified"


def test_any_objects_reach_what_the_constructor_kept_out(tmp_path):
    source = f"{CLOSED}def f(r: Request):\n if r.method == 'POST':\n  return 1 // 0"
    assert oracle.check(tmp_path, source, objects="any").verdict == "failed"
    assert api.reach(oracle.load(tmp_path, source), 5).verdict == "unknown"


def test_a_field_that_a_framework_fills_in_later_has_any_value_of_its_type(tmp_path):
    result = oracle.check(tmp_path, f"{REQUEST}def f(r: Request):\n if r.method == 'POST':\n  return 1 // 0")
    assert [(failure.rank, failure.confirmed) for failure in result.failures] == [("speculative", True)]


def test_a_contract_function_that_always_reverts_is_unknown(tmp_path):
    (tmp_path / "a.sol").write_text("contract A { function f(uint8 x) public { require(x > 255); } }")
    result = api.check(api.load(f"{tmp_path}/a.sol::A.f"))
    assert (result.verdict, result.reason) == ("unknown", "every path reverts")
