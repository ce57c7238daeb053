"""`@given` tests as targets. Hypothesis itself is the oracle for the lines that a report says to paste."""

import os
import re
import subprocess
import sys

from svm import api

PROPERTIES = r"""
import enum, math, datetime as dt, string
from dataclasses import dataclass
import hypothesis.strategies as st
from hypothesis import assume, event, given, note, settings, example, target

@dataclass
class P:
    x: int
    y: int
class Acc:
    def __init__(self, n, name="a"): self.n, self.label = n * 2, name
class C(enum.Enum):
    A=1; B=2
@st.composite
def ordered(draw, lo=0):
    a = draw(st.integers(lo, 10**6)); b = draw(st.integers(min_value=a))
    return a, b
@st.composite
def nested(draw):
    a, b = draw(ordered(5))
    return P(a, draw(st.sampled_from([a, b]).map(lambda v: v + 1)))

@given(st.integers().map(lambda n: n * 2))
def test_safe_map(n): assert n % 2 == 0
@given(st.integers().filter(lambda n: n % 7 == 3))
def test_bug_filter(n): assert n != 70003
@given(ordered())
def test_safe_composite(p): assert 0 <= p[0] <= p[1]
@given(nested())
def test_bug_nested(p): assert p.y != p.x + 777
@given(st.builds(Acc, st.integers(1), name=st.text(max_size=3)))
def test_bug_builds(a): assert not (a.n == 8888 and a.label == "xy")
@given(st.builds(P))
def test_bug_infer(p): assert p.x != 3 * p.y + 1234
@given(st.data())
def test_bug_data(data):
    a = data.draw(st.integers(0, 100)); b = data.draw(st.integers(a, a + 10**6), label="b")
    assert b - a != 31337
@given(st.data())
def test_safe_data(data):
    a = data.draw(st.integers(0, 100)); b = data.draw(st.integers(a, a + 5))
    assert b <= 105
@given(st.integers(), st.integers())
@settings(max_examples=5)
@example(1, 2)
def test_safe_assume(a, b):
    assume(b > 0); note(f"{a}"); event("x"); target(a)
    assert 0 <= a % b < b
@given(st.lists(st.integers(0, 9), min_size=1))
def test_safe_lists(xs): assert 0 <= xs[0] <= 9
@given(st.lists(st.integers().filter(lambda n: n > 0), max_size=3, unique=True))
def test_safe_unique_items(xs): assert len(set(xs)) == len(xs) and sum(xs) >= 0
@given(st.text())
def test_safe_text(s): s.encode()
@given(st.text(alphabet=string.ascii_lowercase, min_size=1))
def test_bug_text(s): assert s != "secret"
@given(st.floats(0, 1))
def test_safe_floats(x): assert 0 <= x <= 1 and math.copysign(1, x) == 1
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_bug_floats(x): assert x != 1234.5
@given(st.one_of(st.none(), st.integers(1, 3)) | st.sampled_from(C))
def test_safe_oneof(v): assert v is None or v in (1, 2, 3, C.A, C.B)
@given(st.dictionaries(st.text(max_size=2), st.integers(), max_size=2), st.sets(st.integers(), max_size=2))
def test_bug_dicts(d, s): assert not (d.get("ab") == 99999 and 5555 in s)
@given(st.uuids())
def test_bug_sampled(u): assert u.int % 2
@given(st.dates())
def test_bug_dates(d): assert d != dt.date(2024, 2, 29)
@given(st.from_regex(r"[a-c]{2}\d", fullmatch=True))
def test_bug_regex(s): assert s != "cb7"
@given(x=..., y=st.from_type(bool))
def test_bug_ellipsis(x: int, y): assert not (y and x == 987654)
@given(st.integers(1, 5).flatmap(lambda n: st.lists(st.booleans(), min_size=n, max_size=n)))
def test_safe_flatmap(xs): assert 1 <= len(xs) <= 5
@given(st.fixed_dictionaries({"a": st.integers()}, optional={"b": st.just(0)}), st.permutations([1, 2, 3]))
def test_bug_fixed(d, p): assert not (p == [3, 1, 2] and d["a"] == 4242 and "b" in d)
@given(st.recursive(st.integers(), st.lists, max_leaves=3))
def test_unknown_recursive(v): assert v is not None
@given(st.lists(st.integers()), st.lists(st.integers()))
def test_safe_unshared(a, b): assert a is not b
class TestX:
    @given(st.tuples(st.integers(), st.booleans()))
    def test_bug_method(self, t): assert t != (4242, True)
@given(n=st.integers())
def test_bug_raise(n):
    if n == 5151: raise ValueError(n)
@given(st.lists(st.integers(), max_size=1), st.data())
def test_unknown_empty_range(xs, data): xs[data.draw(st.integers(0, len(xs) - 1))]
@given(st.floats(0, 1, allow_nan=True))
def test_unknown_invalid(x): pass
@given(st.lists(st.lists(st.booleans(), max_size=1), unique=True, max_size=1))
def test_unknown_unhashable(x): pass
@given(st.data())
def test_unknown_unknown_bound(data): data.draw(st.floats(data.draw(st.integers(2**53, 2**53 + 1))))
@given(st.floats())
def test_unknown_target(x): target(x)
@given(st.integers())
def test_unknown_returns(n): return n + 1 > n
@given(st.integers())
def test_bug_caught_assume(n):
    try: assume(n > 0)
    except Exception: assert n != -4242
"""
VERDICTS = {"bug": "failed", "safe": "verified", "unknown": "unknown"}


def test_properties_are_proved_or_broken_by_an_example_that_can_be_pasted(tmp_path):
    file = tmp_path / "test_properties.py"
    file.write_text(PROPERTIES)
    results = {
        target.function: api.check(api.load(str(target)), api.Budget(timeout=60))
        for target in api.functions(str(file))
        if "test_" in target.function
    }
    expected = {name: VERDICTS[re.search(r"test_([a-z]+)", name)[1]] for name in results}
    assert {name: result.verdict for name, result in results.items()} == expected
    assert "only sampled" in results["test_unknown_recursive"].reason
    assert os.listdir(tmp_path) == [file.name]

    examples = {name: result.failures[0].example for name, result in results.items() if result.failures}
    assert examples.pop("test_bug_data") is None
    assert examples["test_bug_builds"] == "@example(a=Acc(4444, name='xy'))"
    pasted = PROPERTIES
    for name, line in examples.items():
        pasted = re.sub(rf"( *)(?=def {name.rpartition('.')[2]}\()", rf"\g<1>{line}\n\g<1>", pasted, count=1)
    calls = [f"{name.replace('.', '().')}" for name in examples]
    script = f"""
from hypothesis import Phase, settings
settings.register_profile("explicit", phases=[Phase.explicit], database=None)
settings.load_profile("explicit")
{pasted}
for test in [{", ".join(calls)}]:
    try:
        test()
    except (AssertionError, ValueError):
        continue
    raise SystemExit(f"{{test.__name__}} passes")
"""
    (tmp_path / "pasted.py").write_text(script)
    subprocess.run([sys.executable, "pasted.py"], cwd=tmp_path, check=True, timeout=90)


def test_a_composite_strategy_is_no_target(tmp_path):
    file = tmp_path / "test_properties.py"
    file.write_text(PROPERTIES)
    assert not {"ordered", "nested"} & {target.function for target in api.functions(str(file))}
