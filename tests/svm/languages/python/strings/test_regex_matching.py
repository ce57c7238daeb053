"""Random regular expressions: the matcher and the automaton agree with `re`."""

import os
import random
import re
from types import SimpleNamespace

from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings.regex_matching import Matcher, accepts, automaton
from svm.languages.python.strings.regex_programs import UnsupportedPatternError, program

ATOMS = ("a", "b", "a", ".", "[^a]", r"\w", r"\s", "[a-b]", "K")
ANCHORS = ("^", "$", r"\b", r"\B", r"\Z", "(?<=a)", "(?<!b)")
REPEATS = ("*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?", "*+", "?+")
CONCRETE = SimpleNamespace(
    spells_out=False,
    fix_sizes=id,
    decide=bool,
    known=lambda value: value,
    bounds=lambda value: (value, value),
)


def _pattern(chance, depth):
    kind = chance.random()
    if depth == 0 or kind < 0.15:
        return chance.choice(ANCHORS if chance.random() < 0.15 else ATOMS)
    inner, other = _pattern(chance, depth - 1), _pattern(chance, depth - 1)
    if kind < 0.45:
        return inner + other
    if kind < 0.7:
        return f"(?:{inner}){chance.choice(REPEATS)}"
    return chance.choice(
        (f"({inner})", f"({inner}|{other})", f"(?:{inner}|)", f"(?={inner})", f"(?>{inner})")
    )


def test_random_patterns():
    chance, compared = random.Random(0), 0
    for _ in range(int(os.environ.get("SYMDB_TEST_SEEDS", "150"))):
        pattern = re.compile(_pattern(chance, 4), chance.choice((0, 0, 0, re.M, re.S, re.I)))
        try:
            steps = program(pattern)
        except UnsupportedPatternError:
            continue
        for method in ("match", "fullmatch", "search") * 3:
            subject = "".join(chance.choices("aaabb \n\u212a", k=chance.randint(0, 5)))
            seq, expected = Seq.of(map(ord, subject)), getattr(pattern, method)(subject)
            marks = Matcher(CONCRETE, seq).find(steps, method, 0)
            groups = range(pattern.groups + 1)
            spans = marks and tuple(
                (marks[2 * n], marks[2 * n + 1]) if 2 * n + 1 in marks else (-1, -1) for n in groups
            )
            assert spans == (expected and expected.regs), (pattern, method, subject)
            assert not marks or marks.get(-1) == expected.lastindex, (pattern, method, subject)
            if (machine := automaton(pattern, method)) is not None:
                assert accepts(CONCRETE, machine, seq) == bool(expected), (pattern, method, subject)
            compared += 1
    assert compared > 1000
