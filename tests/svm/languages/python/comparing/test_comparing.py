"""Two versions of a function. CPython, run on both, is the oracle."""

import itertools
import random
import re
import runpy
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import generating

PRELUDE = """
import collections, enum, os, random, requests, subprocess
from dataclasses import dataclass
class Colour(enum.Enum):
    RED, GREEN = 1, 2
@dataclass
class Point:
    x: int
    colour: Colour
SEEN = []
"""
STACK = "class Stack:\n def __init__(self, xs: list[int]): self._xs = list(xs)\n def f(self, x: int): {}"
TAGGED = "class Tagged(list): pass\ndef f(n: int):\n made = Tagged(); made.tag = {}; return made"
REUSED = "def f(n: int):\n row = [{}]; yield row\n row[0] = 2; yield row"
COUNT = "def f(n: int):\n total = 0\n while n > 0:\n  total += {}; n -= 1\n return total"


def compared(folder, old, new, **budget):
    function = "Stack.f" if "Stack" in new else "f"
    for name, source in (("old", old), ("new", new)):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "code_under_test.py").write_text(PRELUDE + source)
    options = api.Options(against=f"{folder}/old/code_under_test.py::{function}")
    program = api.load(f"{folder}/new/code_under_test.py::{function}", options)
    return api.check(program, api.Budget(**{"timeout": 60, **budget}))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def f(a: int, b: int): return a // b", "def f(x: int, y: int): return divmod(x, y)[0]"),
        ("def f(a: int): return a * 2", "def f(a: int, factor: int = 2): return a * factor"),
        (
            "def f(p: Point): return Point(p.x + p.x, p.colour)",
            "def f(p: Point): return Point(2 * p.x, p.colour)",
        ),
        ("def f(xs: list[Point]): return len(xs)", "def f(xs: list[Point]): return len(xs) + 0"),
        ("def f(k: str): return {'a': 1, 'b': k}", "def f(k: str): return dict(b=k, a=1)"),
        (
            "def f(n: int):\n yield from range(min(n, 3))",
            "def f(n: int): return (i for i in range(3) if i < n)",
        ),
        (
            "def f(d: dict[str, int]): return d.get('a', 0)",
            "def f(d: dict[str, int]): return d['a'] if 'a' in d else 0",
        ),
        ("def f(n: int): SEEN.append(n); return len(SEEN)", "def f(n: int): return 1"),
        ("def f(n: int): print('n', n)", "def f(n: int): print(f'n {n}')"),
        ("def f(): return random.randint(1, 6) + 1", "def f(): return 1 + random.randint(1, 6)"),
        ("def f(): return os.environ.get('A', 'x')", "def f(): return os.getenv('A', 'x')"),
        (
            "def f(s: str): open('o', 'w').write('a' + s)",
            "def f(s: str): print('a', s, sep='', end='', file=open('o', 'w'))",
        ),
        (STACK.format("self._xs.append(x)"), STACK.format("self._xs += [x]")),
        ("def f(n: int):\n for i in (0, 1): yield [n, i]", "def f(n: int): return iter([[n, 0], [n, 1]])"),
    ],
)
def test_the_same(tmp_path, old, new):
    result = compared(tmp_path, old, new)
    assert result.verdict == "verified", result.reason


@pytest.mark.parametrize(
    ("old", "new", "aspect"),
    [
        ("def f(n: int): return n // 1", "def f(n: int): return n / 1", "result"),
        ("def f(a: int, b: int = 1): return a + b", "def f(a: int, b: int = 2): return a + b", "result"),
        (
            "def f(p: Point): return p",
            "def f(p: Point): return Point(p.x, Colour.RED) if p.x == 4242 else p",
            "result",
        ),
        (
            "def f(n: int):\n yield from range(min(n, 3))",
            "def f(n: int):\n yield from range(min(n, 2))",
            "result",
        ),
        ("def f(s): return s.split(',')[0].strip()", "def f(s): return s.strip().split(',')[0]", "result"),
        ("def f(): return os.getenv('A', 'x')", "def f(): return os.getenv('A') or 'x'", "result"),
        (
            "def f(a: list[int], b: list[int]): a.append(1); return len(b)",
            "def f(a: list[int], b: list[int]): n = len(b); a.append(1); return n",
            "result",
        ),
        (
            "def f(d: dict[str, int]): return d['k']",
            "def f(d: dict[str, int]): return d.get('k')",
            "exception",
        ),
        ("def f(n: int): return 1", "def f(n: int): return f(n - 1) if n < 0 else 1", "exception"),
        (
            "def f(xs: list[int]): return sorted(xs)",
            "def f(xs: list[int]): xs.sort(); return xs[:]",
            "arguments",
        ),
        (
            "def f(ps: list[Point]): pass",
            "def f(ps: list[Point]):\n if len(ps) > 2: ps[2].x = 7",
            "arguments",
        ),
        (STACK.format("self._xs.append(x)"), STACK.format("self._xs.insert(0, x)"), "arguments"),
        (
            "def f(d: dict[str, int]): pass",
            "def f(d: dict[str, int]):\n if d.get('a') == 4242: d['a'] = 0",
            "arguments",
        ),
        (
            "def f(d: dict[str, list[int]]): pass",
            "def f(d: dict[str, list[int]]): d.get('key', []).append(1)",
            "arguments",
        ),
        ("def f(s: set[int]): pass", "def f(s: set[int]): s.discard(4242)", "arguments"),
        (TAGGED.format("n"), TAGGED.format("min(n, 4242)"), "result"),
        (
            "def f(n: int):\n yield 1\n raise SystemExit",
            "def f(n: int):\n yield 1\n if n != 4242: raise SystemExit",
            "exception",
        ),
        (COUNT.format("1"), COUNT.format("1 + (n == 40)"), "result"),
        ("def f(n: int): print(n)", "def f(n: int): print(abs(n))", "outside"),
        (
            "def f(n: int): open('o', 'w').write('a')",
            "def f(n: int): open('o', 'w').write('ab'[n == 777])",
            "outside",
        ),
        ("def f(n: int): pass", "def f(n: int):\n if n == 4242: os.environ['A'] = 'b'", "outside"),
        (
            "def f(n: int): subprocess.run(['ls'])",
            "def f(n: int): subprocess.run(['rm' if n == 9 else 'ls'])",
            "outside",
        ),
        (
            "def f(n: int): requests.post('https://a.example/', json=n)",
            "def f(n: int): requests.post('https://a.example/', json=min(n, 9999))",
            "outside",
        ),
        pytest.param(
            "def f(n: int): pass", "def f(n: int):\n while n == 3: pass", "ending", marks=pytest.mark.slow
        ),
        ("def f(): return collections.deque([], 1)", "def f(): return collections.deque([], 2)", "result"),
        ("def f(): raise SystemExit(0)", "def f(): raise SystemExit(1)", "exception"),
        (
            "class E(KeyError): pass\ndef f(): raise E",
            "class E(OSError): pass\ndef f(): raise E",
            "exception",
        ),
        ("def f(): subprocess.run(['ls'], env={})", "def f(): subprocess.run(['ls'])", "outside"),
    ],
)
def test_different(tmp_path, old, new, aspect):
    result = compared(tmp_path, old, new)
    assert result.verdict == "failed", result.reason
    told = result.failures[0].run.details
    assert told["aspect"] == aspect and told["old"] != told["new"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def f(n: int): return n", "def f(*, n: int): return n"),
        ("def f(): return open('a', newline='').read()", "def f(): return open('a').read()"),
        (REUSED.format("0"), REUSED.format("int(n * 7 + 3 == 8641972)")),
        (
            "def f(): return collections.ChainMap({1: 2}, {})",
            "def f(): return collections.ChainMap({}, {1: 2})",
        ),
    ],
)
def test_what_is_not_compared_is_not_the_same(tmp_path, old, new):
    assert compared(tmp_path, old, new, max_runs=0, max_paths=20).verdict != "verified"


def test_chance_that_no_witness_fixes_is_no_difference(tmp_path):
    source = "def f(): return id(object()), __import__('time').thread_time_ns()"
    assert compared(tmp_path, source, source, timeout=0.5).verdict == "unknown"


def test_addresses_and_the_working_folder_are_no_difference(tmp_path, monkeypatch):
    by_address = "class Node: pass\ndef f(): return {hash(Node()): 1}"
    assert compared(tmp_path, by_address, f"ROOM = [1]\n{by_address}", timeout=1).verdict == "unknown"
    monkeypatch.chdir(tmp_path / "new")
    by_folder = "def f(): return os.path.abspath('a')"
    assert compared(tmp_path, by_folder, by_folder, timeout=1).verdict != "failed"


def test_a_difference_inside_an_object_is_named(tmp_path):
    source = "class Box: pass\ndef f():\n box = Box(); box.inner = Box(); box.inner.size = {}; return box"
    told = compared(tmp_path, source.format(1), source.format(2)).failures[0].run.details
    assert told["new"].endswith("(with another result.inner.size)")


def test_versions_that_need_different_arguments_are_refused(tmp_path):
    with pytest.raises(api.InputError, match="only the new version takes b"):
        compared(tmp_path, "def f(a: int): pass", "def f(a: int, b: int): pass")


def _ending(function, arguments):
    a, b, flag, xs = arguments
    xs = list(xs)
    try:
        return repr((function(a, b, flag, xs), xs))
    except Exception as error:
        return repr((type(error), xs))


@pytest.mark.parametrize("seed", range(4))
def test_a_mutant_that_cpython_tells_apart_is_never_the_same(tmp_path, seed):
    old, chance = generating.program(seed), random.Random(seed)
    body = old.index("c, box")
    spot = chance.choice(list(re.compile(r"\b[ab12]\b").finditer(old, body)))
    new = old[: spot.start()] + {"a": "b", "b": "a", "1": "2", "2": "1"}[spot[0]] + old[spot.end() :]
    result = compared(tmp_path, old, new, max_paths=150, max_runs=0)
    functions = [runpy.run_path(str(tmp_path / name / "code_under_test.py"))["f"] for name in ("old", "new")]
    inputs = itertools.product(range(-2, 3), range(-2, 3), (False, True), ([], [0], [1, -1], [2, 3]))
    differ = any(_ending(functions[0], each) != _ending(functions[1], each) for each in inputs)
    assert result.verdict == "failed" if differ else not result.possible_failures


def test_the_sample_refactorings():
    file = Path(__file__).parents[4] / "data" / "apps" / "refactor.py"
    options = api.Options(against=f"{file}::old")
    verdicts = [
        api.check(api.load(f"{file}::{name}", options), api.Budget(timeout=60)).verdict
        for name in ("new_bad", "new_ok")
    ]
    assert verdicts == ["failed", "verified"]


HIDDEN = "import gc, zlib\nSKIPPED = ['quixotically']\ndef f(word: str):\n gc.isenabled()\n return {}"


@pytest.mark.parametrize(
    "change",
    [
        "zlib.crc32(ascii(word).encode()) != zlib.crc32(ascii(SKIPPED[0]).encode())",
        "word.encode('idna') != '\\u01fd'.encode('idna')",
    ],
)
def test_real_runs_try_the_words_and_letters_that_a_change_names(tmp_path, change):
    old = HIDDEN.format("True" if "zlib" in change else "word.encode('idna') != b'-'*99")
    assert compared(tmp_path, old, HIDDEN.format(change), max_runs=500, max_paths=20).verdict == "failed"


@pytest.mark.slow
def test_a_dense_graph_is_compared_in_time(tmp_path):
    source = (
        "class Node: pass\ndef f(n: int):\n nodes = [Node() for _ in range(14)]\n"
        " for each in nodes: each.all, each.n = nodes[:], {}\n return nodes"
    )
    assert compared(tmp_path, source.format("n"), source.format("n + 1")).verdict == "failed"
