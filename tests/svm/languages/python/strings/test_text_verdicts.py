"""What the solver rules out on text is really impossible, and what it proposes really happens."""

import itertools
import os
import random
import re

import pytest

from svm import api
from tests.svm.languages.python import oracle

CONDITIONS = [
    *(
        f"s.{name}()"
        for name in ("isdigit", "isdecimal", "isalpha", "isalnum", "isspace", "islower", "istitle")
    ),
    *(
        "',' in s",
        "'a,' in s",
        "s.endswith('a')",
        "s[1:].startswith(',')",
        "s == s[::-1]",
        "s < 'a,'",
        "len(s) == 2",
    ),
    *(
        "s.find(',') == 1",
        "s.rfind('a') > s.find(',')",
        "s.count('a') == 2",
        "s.strip() == 'a'",
        "bool(s.strip('a'))",
    ),
    *(
        "s.lower() == 'k'",
        "s.upper().isupper()",
        "s.replace(',', '').isdigit()",
        "len(s.replace('a', 'bb')) == 3",
    ),
    *("s.partition(',')[2].isalpha()", "len(s.split(',', 2)) == 2", "bool(re.fullmatch(r'\\w,?\\d*', s))"),
]
TEXTS = ["".join(chars) for size in range(4) for chars in itertools.product("aA, 1²\u212a", repeat=size)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYMDB_TEST_SEEDS", "6"))))
def test_every_real_combination_has_a_path(tmp_path, seed):
    chosen = random.Random(seed).sample(CONDITIONS, 3)
    answers = ", ".join(f"'y' if {condition} else 'n'" for condition in chosen)
    guard = "if len(s) > 4: return None" if seed % 2 else "pass"
    program = oracle.load(tmp_path, f"import re\ndef f(s: str):\n    {guard}\n    return {answers}\n")
    result = api.paths(program, api.Budget(max_paths=60, timeout=30))
    found = {path.result for path in result.paths if path.outcome == "returned"}
    for path in result.paths:
        if path.outcome == "returned":
            assert repr(eval(path.call, {"f": program.callee.callable})) == path.result, chosen
    if result.complete:
        assert {repr(program.callee.callable(text)) for text in TEXTS} <= found, chosen
    assert found


SOURCE = """
def value_of(line: str) -> str:
    if ":" not in line:
        raise ValueError(f"no colon in {line!r}, which is {len(line):>3} long")
    name, value = line.split(":", 1)
    return value.strip().title() if name.lower() == "host" else ""

def port(text: str) -> int:
    return int(text) if text.isdigit() else 80

def domain(address: str) -> int:
    return len(address.split("@")[1]) if address.count("@") == 1 else 0

def clock(seconds: int) -> None:
    if 0 <= seconds < 3600:
        minutes, rest = f"{seconds // 60:02d}:{seconds % 60:02d}".split(":")
        assert int(minutes) * 60 + int(rest) == seconds

def discard(items: list[int], item: int) -> None:
    before = len(items)
    if item in items:
        items.remove(item)
        assert len(items) == before - 1

def version(text: str) -> str:
    parts = text.split(".")
    return parts[2] if len(parts) == 3 else parts[0] + parts[-1]

def clean(path: str) -> None:
    assert "../" not in path.replace("../", "")

def command(line: str) -> str:
    words = line.split()
    return words[1] if words and words[0] == "get" else ""
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return oracle.write(tmp_path_factory.mktemp("text"), SOURCE)


@pytest.mark.parametrize("name", ["value_of", "domain", "clock", "discard", "version"])
def test_verifies_without_a_bound_on_lengths(file, name):
    assert api.check(api.load(f"{file}::{name}"), api.Budget(timeout=60)).verdict == "verified"


@pytest.mark.parametrize(
    ("name", "call"),
    [("port", r"port\('\W|port\('²'\)"), ("clean", r"clean\('.{6}'\)"), ("command", r"command\('get'\)")],
)
def test_finds_a_short_failing_text(file, name, call):
    (failure,) = api.check(api.load(f"{file}::{name}"), api.Budget(timeout=60)).failures
    assert failure.confirmed
    assert re.match(call, failure.call)


def test_an_example_call_is_followed_first(file):
    program = api.load(f"{file}::value_of", like="value_of('host: a b')")
    (path,) = api.paths(program, api.Budget(max_paths=1)).paths
    assert path.where[-1] == "line[:position#1].lower() == 'host'"


def test_conditions_read_as_source(file):
    paths = api.paths(api.load(f"{file}::value_of"), api.Budget(timeout=60)).paths
    assert {tuple(path.where) for path in paths} == {
        ("':' not in line",),
        ("':' in line", "position#1 == line.index(':')", "line[:position#1].lower() == 'host'"),
        ("':' in line", "position#1 == line.index(':')", "line[:position#1].lower() != 'host'"),
    }
