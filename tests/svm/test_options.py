from pathlib import Path

import pytest

from svm import api
from svm.api import InputError, Options, Target

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lazy", "nonsense"),
        ("lazy", None),
        ("alias", "some"),
        ("objects", "all"),
        ("faults", True),
        ("assume", 1),
        ("fail_on", (ValueError,)),
        ("allow", None),
        ("types", ("x", "int")),
        ("types", {"x": int}),
        ("args", (("x", "1", "2"),)),
        ("like", 1),
        ("heap", {}),
        ("max_call_depth", -1),
        ("max_call_depth", True),
        ("max_call_depth", "5"),
    ],
)
def test_an_invalid_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name}: expected"):
        Options(**{name: value})
    with pytest.raises(InputError, match=f"^{name}: expected"):
        api.load(f"{SAMPLES}/oox/bank.oox", **{name: value})


@pytest.mark.parametrize("name", ["assume", "fail_on", "allow"])
def test_a_lone_string_is_one_item(name):
    assert getattr(Options(**{name: "KeyError"}), name) == ("KeyError",)


def test_a_near_miss_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean fork"):
        Options(lazy="frok")


def test_pairs_may_be_given_as_a_dict():
    assert Options(types={"x": "int"}, args={"y": "1"}) == Options(types=(("x", "int"),), args=(("y", "1"),))


@pytest.mark.parametrize(
    ("target", "foreign"),
    [
        ("python/checkout.py::shipping", {"faults": "report", "heap": "{}"}),
        ("oox/bank.oox", {"faults": "report", "objects": "any"}),
        ("solidity/Fees.sol::setRate", {"faults": "report", "objects": "any"}),
        ("spec/collections.spec.json::Stack.pop", {"objects": "any"}),
    ],
)
def test_another_languages_options_change_nothing(target, foreign):
    def endings(**settings):
        found = api.paths(api.load(f"{SAMPLES}/{target}", **settings)).paths
        return sorted((path.outcome, path.line, path.where) for path in found)

    assert endings(**foreign) == endings() != []


@pytest.mark.parametrize(
    ("text", "target"),
    [("a.py", Target("a.py")), ("a.py::C.f", Target("a.py", "C.f")), ("a::b.py::f", Target("a::b.py", "f"))],
)
def test_a_target_reads_and_prints_alike(text, target):
    assert (Target.parse(text), str(target)) == (target, text)
