"""Terms in Python's spelling."""

from __future__ import annotations

import math
import re
from typing import ClassVar

from svm.languages.python.values.membership_text import membership_text
from svm.terms.printing import (
    COMPARISON,
    CONDITIONAL,
    DISJUNCTION,
    MULTIPLICATIVE,
    NEGATION,
    PRIMARY,
    Syntax,
    Text,
    grouped,
)
from svm.terms.term import Symbol, Term, Value

_MAX_CODE_POINT = 0x10FFFF
_MEMBERSHIP = re.compile(r"""\(?('[^'\\]*'|[\w.\[\]]+) in ('[^'\\]*'|[\w.\[\]]+)\)?""")
_OPPOSITES = {" is not ": " is ", " is ": " is not ", " == ": " != "}


def _is_code_point(value: Value) -> bool:
    if type(value) is not Term or not isinstance(value.op, Symbol):
        return False
    return value.hi == _MAX_CODE_POINT and value.op.name.startswith("ord(")


class PythonSyntax(Syntax):
    true, false, null = "True", "False", "None"
    and_, or_ = "and", "or"
    has_extrema = True
    infix: ClassVar[dict[str, tuple[str, int]]] = {**Syntax.infix, "floordiv": ("//", MULTIPLICATIVE)}
    functions: ClassVar[dict[str, str]] = {
        **Syntax.functions,
        **{name: f"math.{name}" for name in ("isnan", "isinf")},
        **{f"f{name}": f"math.{name}" for name in ("sqrt", "floor", "ceil")},
        "fround": "round",
        "tofloat": "float",
        "truncate": "int",
    }

    def constant(self, value: Value) -> Text:
        if isinstance(value, str):
            return repr(value), PRIMARY
        if type(value) is float and not math.isfinite(value):
            return f"float('{value}')", PRIMARY
        return super().constant(value)

    def term(self, term: Term, done: dict[Term, Text]) -> Text:
        return super().term(term, done) if term.caption is None else term.caption()

    def membership(self, term: Term, done: dict[Term, Text]) -> Text:
        if not _is_code_point(term.args[0]):
            return super().membership(term, done)
        return membership_text(done[term.args[0]][0][len("ord(") : -1], term.args[1])

    def negation(self, operand: Text) -> Text:
        if operand[1] == NEGATION and operand[0].startswith("not "):
            return operand[0].removeprefix("not "), NEGATION
        if membership := _MEMBERSHIP.fullmatch(operand[0]):
            return f"{membership[1]} not in {membership[2]}", COMPARISON
        return "not " + grouped(operand, NEGATION), NEGATION

    def conditional(self, condition: Text, then: Text, otherwise: Text) -> Text:
        if (then[0], otherwise[0]) == ("1", "0"):
            return f"int({condition[0]})", PRIMARY
        test = grouped(condition, DISJUNCTION)
        return f"{grouped(then, DISJUNCTION)} if {test} else {otherwise[0]}", CONDITIONAL

    def quantifier(self, index: Text, count: Text, body: Text) -> Text:
        return f"all({body[0]} for {index[0]} in range({count[0]}))", PRIMARY

    def relation(self, term: Term, holds: bool, done: dict[Term, Text]) -> Text | None:
        text = super().relation(term, holds, done)
        if text and term.op.name in ("eq", "lt", "le") and _is_code_point(term.args[0]):
            character, sign = done[term.args[0]][0][len("ord(") : -1], text[0].rsplit(" ", 2)[1]
            return f"{character} {sign} {chr(term.args[1])!r}", COMPARISON
        return text

    def choice(self, atom: Term, value: int, holds: bool, done: dict[Term, Text]) -> Text:
        label = super().choice(atom, value, True, done)[0]
        for sign, opposite in () if holds else _OPPOSITES.items():
            if sign in label:
                return label.replace(sign, opposite, 1), COMPARISON
        return super().choice(atom, value, holds, done)


SYNTAX = PythonSyntax()
