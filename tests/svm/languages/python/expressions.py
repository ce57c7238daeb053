"""Checks one expression at a time against CPython, over inputs that stay symbolic."""

import os
import random
import re

from svm import api
from svm.engine.report import outcome_of
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import follow
from svm.solver.chain import Solver
from tests.svm.languages.python import oracle

SAMPLES = int(os.environ.get("SYMDB_TEST_SAMPLES", "2"))
ALPHABET = "aabAB  ,,.-+_0019\t\n\r'\"\\ßİΣσǆ²٣é\u2003\u0345\x1c\U0001f600\ud800"
BYTES = b"aabAB  ,,-_019\t\n\r'\\\x00\x7f\x80\xa9\xc3\xe2\x82\xed\xa0\xf0\x9f\xff"


def _text(chance, longest):
    letters = chance.choice((ALPHABET, "ab, ", "019-_ ", "aA Σ'"))
    return "".join(chance.choices(letters, k=chance.randint(0, longest)))


def _bytes(chance, longest):
    return bytes(chance.choices(chance.choice((BYTES, b"ab, ")), k=chance.randint(0, longest)))


def _numbers(chance):
    return [chance.randint(-2, 3) for _ in range(chance.randint(0, 5))]


VARIABLES = {
    "s": ("str", lambda chance: _text(chance, 6)),
    "t": ("str", lambda chance: _text(chance, 2)),
    "b": ("bytes", lambda chance: _bytes(chance, 6)),
    "c": ("bytes", lambda chance: _bytes(chance, 2)),
    "i": ("int", lambda chance: chance.randint(-7, 7)),
    "j": ("int", lambda chance: chance.randint(-3, 4)),
    "n": ("int", lambda chance: chance.choice((0, 7, -1, 10, 99, 255, -1234, 1234567, 10**21, 0x110000))),
    "p": ("bool", lambda chance: chance.random() < 0.5),
    "xs": ("list[int]", _numbers),
    "ys": ("list[int]", _numbers),
    "ts": ("tuple[int, ...]", lambda chance: tuple(_numbers(chance))),
    "ws": ("list[str]", lambda chance: [_text(chance, 2) for _ in range(chance.randint(0, 3))]),
}

# Iterating makes text that was put off be computed, rather than taken from the host's own operation.
PRELUDE = """
import io, json, os, re

def spell(value):
    if isinstance(value, (list, tuple)):
        return type(value).__name__, [spell(item) for item in value]
    if isinstance(value, str):
        return value, [ord(char) for char in value]
    if isinstance(value, (bytes, bytearray)):
        return type(value).__name__, [byte for byte in value]
    return value
"""


def _variables(code):
    bare = re.sub(r"(?<![f\w])[rb]*'[^']*'", "", code)
    return [name for name in VARIABLES if re.search(rf"(?<![\w.!%]){name}\b(?!['\"])", bare)]


def _function(number, code, bounded):
    names = _variables(code)
    *statements, result = code.split("; ")
    guards = [f"if len({name}) > 9: return None" for name in names if bounded and name not in "ijnp"]
    signature = ", ".join(f"{name}: {VARIABLES[name][0]}" for name in names)
    body = "".join(f"    {line}\n" for line in (*guards, *statements, f"return spell(({result}))"))
    return f"\ndef f{number}_{bounded}({signature}):\n{body}"


def _predicted(program, args):
    """Follows the inputs' own path. z3 is left out, since it would only work on the sides not taken."""
    solver = Solver()
    with solver.limited(deadline=0):
        *_, state = follow(Traverser(program, solver), initial_state(program, oracle.model_of(program, args)))
    outcome = outcome_of(state)
    if outcome.ending == "returned":
        return "returned", str(program.display.result(state, outcome.value, state.path.model))
    return (
        ("raised", outcome.kind)
        if outcome.ending in ("raised", "failed")
        else (outcome.ending, outcome.message)
    )


class Expressions:
    """Lines of statements joined by `;`, the last of them an expression over the `VARIABLES`."""

    def __init__(self, lines):
        self.lines, self.file = lines.strip().splitlines(), None

    def program(self, tmp_path_factory, code, bounded):
        if self.file is None:
            functions = [_function(*line, mode) for line in enumerate(self.lines) for mode in (True, False)]
            self.file = oracle.write(tmp_path_factory.mktemp("expressions"), PRELUDE + "".join(functions))
        return api.load(f"{self.file}::f{self.lines.index(code)}_{bounded}", alias="none")

    def assert_agree(self, tmp_path_factory, code, examples=None):
        """With and without a bound on lengths, since the two are encoded differently."""
        chance = random.Random(f"{SAMPLES} {code}")
        for bounded in (True, False):
            program = self.program(tmp_path_factory, code, bounded)
            drawn = ([VARIABLES[name][1](chance) for name in _variables(code)] for _ in range(SAMPLES))
            for args in examples or drawn:
                ours, theirs = _predicted(program, args), oracle.actual(program, args)
                assert ours == theirs, f"on {args!r} the VM gives {ours}, and CPython {theirs}"
