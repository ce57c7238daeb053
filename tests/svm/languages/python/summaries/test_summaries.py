"""Loop summaries prove safe loops of any length, and never one that can fail."""

import contextlib
import random
import time

import pytest

from svm.solver.chain import Solver
from tests.svm.languages.python.oracle import check, load

HEADER = """
from dataclasses import dataclass
@dataclass
class Item:
    size: int
class Tally:
    def __init__(self): self.count = 0
    def add(self): self.count += 1
TOTAL = 0
def numbered(xs):
    count = 0
    for x in xs:
        yield count
        count += 1
def f(xs: list[int], text: str, items: list[Item], n: int, stock: dict[str, int]):
    global TOTAL
"""
SAFE = {
    "best": "return max([item for item in items if item.size > 0], key=lambda item: item.size, default=None)",
    "dict": "return {name: count // 2 for name, count in stock.items()}",
    "values": "return max(stock.values()) if stock else sum(stock.values())",
    "mean": "return sum(xs) // len(xs) if xs else 0",
    "comprehension": "assert len([x * 2 for x in xs if x > 0]) <= len(xs)",
    "generator": "return all(x > 0 for x in xs), sum(numbered(xs))",
    "objects": "return sum(item.size for item in items)",
    "counts": "seen = {}\nfor c in text: seen[c] = seen.get(c, 0) + 1",
    "set": "seen = set()\nfor x in xs:\n  if x in seen: return x\n  seen.add(x)",
    "stack": "stack = []\nfor c in text:\n  if c == '(': stack.append(c)\n  elif stack: stack.pop()",
    "optional": "best = None\nfor x in xs:\n  if best is None or x > best: best = x",
    "index": "i = 0\nwhile i < len(text) and text[i] == ' ': i += 1\nassert i <= len(text)",
    "nested": "out = []\nfor i in range(len(xs)):\n  for j in range(i): out.append((xs[i], xs[j]))",
    "field": "tally = Tally()\nfor x in xs: tally.add()\nassert tally.count == len(xs)",
}
FAIL_LATE = {
    "chosen item": "best = None\nfor item in items: best = item\n"
    "if len(items) > 50 and items[-1].size:\n  best.size = 0\n  assert items[-1].size",
    "same item": "best = None\nfor item in items: best = item\n"
    "assert len(items) < 50 or best is not items[-1]",
    "values": "for i, count in enumerate(stock.values()): assert i < 50 or count",
    "grown": "for i, name in enumerate(stock):\n  if i == 50: stock[name + 'x'] = 0",
    "append": "out = []\nfor x in xs: out.append(x)\nassert len(out) != 50",
    "generator": "for count in numbered(xs): assert count != 50",
    "field": "tally = Tally()\nfor x in xs: tally.add()\nassert tally.count != 50",
    "global": "for x in xs: TOTAL += 1\nassert TOTAL != 50",
    "cell": "k = 0\ndef read(): return k\nfor x in xs: k += 1\nassert read() != 50",
    "item": "if len(items) < 51 or items[50].size: return\n"
    "for item in items: item.size = 1\nassert not items[50].size",
    "unseen item": "if len(items) < 51: return\n"
    "for i in range(len(items)):\n  items[i].size = 7\n  assert i < 40 or items[i - 30].size != 7",
    "type": "v = 0\nfor i in range(n):\n  v = None if i == 50 else v\nreturn v + 1",
    "item type": "out = [0]\nfor i in range(n): out.append('' if i == 50 else i)\nreturn out[-1] + 1",
    "dict": "seen = {}\nfor i in range(n): seen[i] = i\nassert 50 not in seen",
    "unbound": "k = 0\nfor i in range(n):\n  if i == 50: del k\nreturn k",
    "alias": "a = b = []\nfor i in range(n): a = [] if i == 50 else a\nassert a is b",
    "text": "out = ''\nfor c in text: out += c\nassert len(out) != 50",
}


def source(body):
    return HEADER + "".join(f"    {line}\n" for line in body.splitlines())


def is_proved(program):
    with contextlib.closing(Solver()) as solver:
        return program.prover.prove(solver, time.monotonic() + 60)


@pytest.mark.parametrize("name", SAFE)
def test_safe_loops_are_proved(tmp_path, name):
    assert is_proved(load(tmp_path, source(SAFE[name])))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name == "grown" else name for name in FAIL_LATE]
)
def test_a_late_failure_prevents_the_proof(tmp_path, name):
    assert not is_proved(load(tmp_path, source(FAIL_LATE[name])))


def test_check_reports_the_proof(tmp_path):
    result = check(tmp_path, source(SAFE["mean"]), timeout=60)
    assert (result.verdict, result.proof) == ("verified", "induction")


LOOPS = (
    "for x in xs:",
    "for x in numbered(xs):",
    "for x, _ in enumerate(xs):",
    "for x in range(n):",
    "for x in stock.values():",
)
STEPS = (
    *("a += 1", "b += 1", "a -= 1", "b = a", "a = x", "a, b = b, a", "out.append(x)", "out.append(a)"),
    *("out and out.pop()", "seen.add(x)", "table[x] = a", "tally.add()", "last = x", "continue", "break"),
)
GUARDS = ("", "", "if x > 0: ", "if a == 3: ", "if len(out) > 2: ", "if x in seen: ", "if b > a: ")
MEASURES = (
    "a",
    "b",
    "len(out)",
    "len(xs)",
    "len(seen)",
    "len(table)",
    "tally.count",
    "0",
    "4",
    "(last or 0)",
)


def random_loop(generator):
    steps = [generator.choice(GUARDS) + generator.choice(STEPS) for _ in range(generator.randint(1, 3))]
    claim = f" {generator.choice(('<=', '>=', '!='))} ".join(generator.sample(MEASURES, 2))
    start = "a, b, out, seen, table, tally, last = 0, 0, [], set(), {}, Tally(), None"
    return "\n".join([start, generator.choice(LOOPS), *[f"  {step}" for step in steps], f"assert {claim}"])


@pytest.mark.parametrize("seed", range(12))
def test_no_input_fails_a_generated_loop_that_was_proved(tmp_path, seed):
    generator = random.Random(seed)
    programs = (load(tmp_path, source(random_loop(generator))) for _ in range(100))
    function = next(program for program in programs if is_proved(program)).callee.callable
    for _ in range(300):
        xs = [generator.randint(-2, 6) for _ in range(generator.randint(0, 12))]
        assert (
            function(xs, "", [], generator.randint(-1, 12), dict(zip("abcdefgh", xs, strict=False))) is None
        )
