"""On the corners of the object model the VM, with no audit, agrees with CPython or says that it may not."""

import re
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import oracle

FILE = Path(__file__).parents[4] / "data" / "faults" / "wrong_classes.py"
CASES = re.findall(r"def bug_(\w+).*# fails on \((\d+), (\d+)\)", FILE.read_text(encoding="utf-8"))
LEFT_TO_A_REAL_RUN = {"dc_hash", "dict_iter", "slot_dict", "dict_angle", "enum_eq"}
EVERYDAY = """
    import dataclasses

    @dataclasses.dataclass(frozen=True)
    class Key:
        a: int
        b: list = dataclasses.field(hash=False)

    class Box:
        pass

    def f(n: int):
        box = Box()
        own = vars(box)
        own |= {"a": n, "b": 2}
        for name, value in own.items():
            setattr(box, name, value + 1)
        seen = [repr(own.keys()), list(reversed(own.values())), ["b", 3] in own.items(), own is vars(Box())]
        seen += [own.setdefault("c", 5), own.pop("b"), own.pop("b", 0), own.keys() == {"a", "c"}]
        return seen, dict(own), {**own}, len({Key(n, []), Key(n, [])})
"""


@pytest.mark.parametrize(("name", "n", "k"), CASES)
def test_an_exact_path_agrees_with_cpython(name, n, k):
    program, args = api.load(f"{FILE}::bug_{name}"), [int(n), int(k)]
    predicted = oracle.predicted(program, args)
    if name in LEFT_TO_A_REAL_RUN:
        assert predicted[0] == "cut" or oracle.follow(program, args).marks
    else:
        assert predicted == oracle.actual(program, args)


def test_everyday_code_stays_exact(tmp_path):
    program = oracle.load(tmp_path, EVERYDAY)
    oracle.assert_agrees(program, 4)
    assert not oracle.follow(program, [4]).marks
