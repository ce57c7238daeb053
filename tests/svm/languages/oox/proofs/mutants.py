"""Small changes to an OOX program, and two judges of each: the heap prover and bounded exploration."""

import re
import time

from svm.api import load
from svm.machine.state import TerminalExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import explore
from svm.solver.chain import Solver

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_CHANGES = [
    (r"(?<= )<(?= )", ("<=", ">")),
    (r"<=", ("<",)),
    (r"(?<= )>(?= )", (">=", "<")),
    (r">=", (">",)),
    (r"==(?!>)", ("!=",)),
    (r"!=", ("==",)),
    (r"&&", ("||",)),
    (r"\|\|", ("&&",)),
    (r"[\w.]+ [!=]= null", ("true", "false")),
    (r"(?<= )\+(?= )", ("-",)),
    (r"(?<=[\w)\]] )[-*](?= )", ("+",)),
    (r"\b\d+\b", (r"(\g<0> + 1)", r"(\g<0> - 1)")),
    (r"(?<=\w\[)[^\]\n]+(?=\])", (r"\g<0> + 1", r"\g<0> - 1")),
    (r"\btrue\b", ("false",)),
    (r"\bfalse\b", ("true",)),
    (r"(?<=:= )new \w+\([^;]*\)", ("null",)),
    (r"(?<=[;{}])\s*[\w.]+(\[[^\]]*\])? := [^;]*;", (";",)),
    (r"\bassume\b[^;]*;", (";",)),
]


def mutants_of(text):
    """Each text that one change makes: to a comparison, a null check, a number, an index or an assignment."""
    text = _COMMENT.sub("", text)
    return [
        text[: match.start()] + match.expand(change) + text[match.end() :]
        for pattern, changes in _CHANGES
        for match in re.finditer(pattern, text)
        for change in changes
    ]


def program_in(folder, text, **options):
    path = folder / "program.oox"
    path.write_text(text)
    return load(str(path), **options)


def is_proved(program, seconds=60):
    return program.prover.prove(Solver(), time.monotonic() + seconds)


def fails(program, polls=300, seconds=60):
    """Whether breadth-first exploration soon meets a violation, or a misuse of a value."""
    solver, deadline = Solver(), time.monotonic() + seconds
    states = explore(Traverser(program, solver), initial_state(program), max_polls=polls, deadline=deadline)
    with solver.limited(deadline=deadline):
        return any(
            isinstance(state, TerminalExecutionState)
            and (state.outcome.ending == "failed" or state.outcome.is_cut("unsupported"))
            for state in states
        )
