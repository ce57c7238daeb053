"""Terms as source text. A language subclasses `Syntax` and changes what it spells differently."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import ClassVar, TypeAlias

from svm.terms.integers import EQ, LE, LT, MEMBER, SUM, ge, gt, le, lt
from svm.terms.logic import AND, FORALL, ITE, NOT, OR, SAME
from svm.terms.term import INT, Symbol, Term, Value, postorder

Text: TypeAlias = tuple[str, int]
"""Source text, and the precedence of its outermost operator."""

CONDITIONAL, DISJUNCTION, CONJUNCTION, NEGATION, COMPARISON = range(1, 6)
BIT_OR, BIT_XOR, BIT_AND, SHIFT, ADDITIVE, MULTIPLICATIVE, UNARY, PRIMARY = range(6, 14)

_HOLE = re.compile(r"\{(\d+)\}")
_MAX_LENGTH = 600
_RELATIONS = {
    (LT, True): "<",
    (LT, False): ">=",
    (LE, True): "<=",
    (LE, False): ">",
    (EQ, True): "==",
    (EQ, False): "!=",
}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}


def grouped(text: Text, level: int) -> str:
    """The text, in brackets if it binds looser than `level`."""
    return text[0] if text[1] >= level else f"({text[0]})"


def fill(pattern: str, arguments: Sequence[str]) -> str:
    """A symbol's name with its `{0}` holes filled. A name with no holes prints as a call."""
    if not arguments:
        return pattern
    if not _HOLE.search(pattern):
        return f"{pattern}({', '.join(arguments)})"
    return _HOLE.sub(
        lambda hole: arguments[int(hole[1])] if int(hole[1]) < len(arguments) else hole[0], pattern
    )


def integer_text(value: int) -> str:
    """Decimal, or hexadecimal where CPython refuses that many digits."""
    return str(value) if value.bit_length() < 14_000 else hex(value)


class Syntax:
    """Prints terms in the C family's spelling, with no more brackets than precedence needs."""

    true, false, null = "true", "false", "null"
    and_, or_ = "&&", "||"
    has_extrema = False
    """The language can say `min(a, b)` and `max(a, b)`."""
    infix: ClassVar[dict[str, tuple[str, int]]] = {
        "mul": ("*", MULTIPLICATIVE),
        "fmul": ("*", MULTIPLICATIVE),
        "rmul": ("*", MULTIPLICATIVE),
        "floordiv": ("/", MULTIPLICATIVE),
        "quot": ("/", MULTIPLICATIVE),
        "fdiv": ("/", MULTIPLICATIVE),
        "rdiv": ("/", MULTIPLICATIVE),
        "mod": ("%", MULTIPLICATIVE),
        "rem": ("%", MULTIPLICATIVE),
        "fadd": ("+", ADDITIVE),
        "radd": ("+", ADDITIVE),
        "concat": ("+", ADDITIVE),
        "fsub": ("-", ADDITIVE),
        "rsub": ("-", ADDITIVE),
        "flt": ("<", COMPARISON),
        "rlt": ("<", COMPARISON),
        "slt": ("<", COMPARISON),
        "fle": ("<=", COMPARISON),
        "rle": ("<=", COMPARISON),
        "sle": ("<=", COMPARISON),
        "feq": ("==", COMPARISON),
        "band": ("&", BIT_AND),
        "bor": ("|", BIT_OR),
        "bxor": ("^", BIT_XOR),
        "shl": ("<<", SHIFT),
        "shr": (">>", SHIFT),
    }
    functions: ClassVar[dict[str, str]] = {"fneg": "-{0}", "fabs": "abs", "fsqrt": "sqrt"}
    """Other operators by name, as patterns for `fill`. The rest print as calls."""

    def text(self, value: Value) -> str:
        """Source text for a term or a constant. A very long operand is cut short with `…`."""
        return self.render(value)[0]

    def render(self, value: Value) -> Text:
        if type(value) is not Term:
            return self.constant(value)
        done: dict[Term, Text] = {}
        for term in postorder([value]):
            text = self.term(term, done)
            too_long = len(text[0]) > _MAX_LENGTH and term is not value
            done[term] = (text[0][: _MAX_LENGTH // 4] + "…", CONDITIONAL) if too_long else text
        return done[value]

    def operand(self, value: Value, done: dict[Term, Text]) -> Text:
        return done[value] if type(value) is Term else self.constant(value)

    def constant(self, value: Value) -> Text:
        if value is None or isinstance(value, bool):
            return self.null if value is None else self.true if value else self.false, PRIMARY
        if isinstance(value, str):
            import json

            return json.dumps(value, ensure_ascii=False), PRIMARY
        text = integer_text(value) if isinstance(value, int) else str(value)
        return text, MULTIPLICATIVE if "/" in text else UNARY if text.startswith("-") else PRIMARY

    def term(self, term: Term, done: dict[Term, Text]) -> Text:
        """One term, given the text of its operands."""
        op = term.op
        if op is NOT:
            inner = term.args[0]
            return self.relation(inner, False, done) or self.negation(done[inner])
        if op is SUM:
            return self.sum(term.args[0], list(zip(term.args[1::2], term.args[2::2], strict=True)), done)
        if relation := self.relation(term, True, done):
            return relation
        args = [self.operand(arg, done) for arg in term.args]
        if op is AND or op is OR:
            word, level = (self.and_, CONJUNCTION) if op is AND else (self.or_, DISJUNCTION)
            return f" {word} ".join(grouped(arg, level) for arg in args), level
        if op is ITE:
            if term.sort is INT and (picks := self._extremum(*term.args)):
                return f"{picks}({args[1][0]}, {args[2][0]})", PRIMARY
            return self.conditional(*args)
        if op is FORALL:
            return self.quantifier(*args)
        return self._application(term, args)

    def _application(self, term: Term, args: list[Text]) -> Text:
        """An unknown, an infix operator or a call."""
        op = term.op
        if isinstance(op, Symbol):
            loose = f"[{{{len(args) - 1}}}]" in op.name or not _HOLE.search(op.name)
            return fill(op.name, [arg[0] if loose else grouped(arg, PRIMARY) for arg in args]), PRIMARY
        if op.name in self.infix:
            sign, level = self.infix[op.name]
            tight = level + 1 if level == COMPARISON else level
            return f"{grouped(args[0], tight)} {sign} {grouped(args[1], level + 1)}", level
        if op.name == "wrap":
            return f"{'int' if term.args[2] else 'uint'}{term.args[1]}({args[0][0]})", PRIMARY
        pattern = self.functions.get(op.name, op.name)
        if _HOLE.search(pattern):
            return fill(pattern, [grouped(arg, PRIMARY) for arg in args]), UNARY
        return fill(pattern, [arg[0] for arg in args]), PRIMARY

    def _extremum(self, condition: Term, then: Value, otherwise: Value) -> str | None:
        """Whether a conditional just picks the smaller or the larger of its operands."""
        if condition.op in (LT, LE) and self.has_extrema:
            for word, tests in (("min", (lt, le)), ("max", (gt, ge))):
                if any(test(then, otherwise) is condition for test in tests):
                    return word
        return None

    def negation(self, operand: Text) -> Text:
        return "!" + grouped(operand, UNARY), UNARY

    def conditional(self, condition: Text, then: Text, otherwise: Text) -> Text:
        return (
            f"{grouped(condition, DISJUNCTION)} ? {grouped(then, DISJUNCTION)} : {otherwise[0]}",
            CONDITIONAL,
        )

    def quantifier(self, index: Text, count: Text, body: Text) -> Text:
        return f"forall {index[0]} < {count[0]} : {body[0]}", CONDITIONAL

    def sum(self, constant: int, pairs: list[tuple[int, Term]], done: dict[Term, Text]) -> Text:
        parts: list[tuple[bool, Text]] = []
        for factor, term in pairs:
            scaled = f"{self.constant(abs(factor))[0]} * {grouped(done[term], UNARY)}", MULTIPLICATIVE
            parts.append((factor < 0, done[term] if abs(factor) == 1 else scaled))
        if constant or not parts:
            parts.append((constant < 0, self.constant(abs(constant))))
        parts.sort(key=lambda part: part[0])
        negative, first = parts[0]
        if negative:
            # `-2 * x` needs no brackets, but `-x // y` is not `-(x // y)`.
            is_scaled = bool(pairs) and pairs[0][0] < -1
            first = "-" + grouped(first, MULTIPLICATIVE if is_scaled else UNARY), MULTIPLICATIVE
        if len(parts) == 1:
            return first
        rest = (f" {'-' if minus else '+'} {grouped(text, MULTIPLICATIVE)}" for minus, text in parts[1:])
        return grouped(first, ADDITIVE) + "".join(rest), ADDITIVE

    def relation(self, term: Term, holds: bool, done: dict[Term, Text]) -> Text | None:
        """A comparison or its negation, or `None` for any other term."""
        if term.op is SAME:
            left, right = (grouped(self.operand(arg, done), COMPARISON + 1) for arg in term.args)
            return f"{left} {'==' if holds else '!='} {right}", COMPARISON
        if term.op is MEMBER:
            text = self.membership(term, done)
            return text if holds else self.negation(text)
        sign = _RELATIONS.get((term.op, holds))
        if sign is None:
            return None
        body, limit = term.args
        if term.op is EQ and isinstance(body.op, Symbol) and body.op.labels:
            return self.choice(body, limit, holds, done)
        pairs = list(zip(body.args[1::2], body.args[2::2], strict=True)) if body.op is SUM else [(1, body)]
        lhs = [pair for pair in pairs if pair[0] > 0]
        rhs = [(-factor, operand) for factor, operand in pairs if factor < 0]
        if rhs and len(lhs) > len(rhs) and limit == 0:
            lhs, rhs, sign = rhs, lhs, _MIRRORED[sign]
        sides = self.sum(0, lhs, done), self.sum(limit, rhs, done)
        return f" {sign} ".join(grouped(side, COMPARISON + 1) for side in sides), COMPARISON

    def choice(self, atom: Term, value: int, holds: bool, done: dict[Term, Text]) -> Text:
        assert isinstance(atom.op, Symbol)
        labels = atom.op.labels
        if not holds and len(labels) == 2:
            value, holds = 1 - value, True
        label = labels[value]
        arguments = [self.operand(arg, done)[0] for arg in atom.args] if _HOLE.search(label) else []
        text = fill(label, arguments), COMPARISON
        return text if holds else self.negation(text)

    def membership(self, term: Term, done: dict[Term, Text]) -> Text:
        value, members = grouped(done[term.args[0]], COMPARISON + 1), term.args[1]
        if members.name:
            return fill(members.name, [value]), PRIMARY
        tests = []
        for lo, hi in members:
            ends = [f"{value} {sign} {end}" for sign, end in ((">=", lo), ("<=", hi)) if end is not None]
            tests.append(f"{value} == {lo}" if lo == hi else f" {self.and_} ".join(ends))
        return f" {self.or_} ".join(tests), DISJUNCTION
