"""`int` and `float` of symbolic text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from string import ascii_lowercase
from typing import NoReturn

from svm.languages.python.sequences import captions, quantified
from svm.languages.python.sequences.segments import same
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import search, text
from svm.languages.python.strings.digits import spelled_number
from svm.languages.python.strings.lookup import Offsets
from svm.languages.python.strings.regex_matching import accepts, automaton
from svm.languages.python.strings.reprs import repr_later
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.unicode import ASCII_DIGITS, char_class, one, zeros
from svm.machine.svm import SVM
from svm.terms.integers import add, gt, le, mul, neg, sub
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import FLOAT, Term, Value
from svm.terms.theories import opaque

_SPACE = r"[^\S\x1c-\x1f]*"
_PREFIXES = {16: "xX", 8: "oO", 2: "bB"}  # Hexadecimal comes first, since b is one of its digits.
_DIGITS = r"\d(?:_?\d)*"
_WORDS = "(?ai:inf(?:inity)?|nan)"
_FLOAT = rf"(?:(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?{_DIGITS})?|{_WORDS})"


def _is_number(svm: SVM, seq: Seq, body: str, binary: bool) -> Value:
    machine = automaton(re.compile(f"{_SPACE}[+-]?{body}{_SPACE}", re.ASCII if binary else 0), "fullmatch")
    assert machine is not None
    return accepts(svm, machine, seq)


@cache
def _digit_values(base: int, every_script: bool) -> tuple[RangeSet, Offsets]:
    values = {
        zero + digit: digit for zero in (zeros() if every_script else [48]) for digit in range(min(base, 10))
    }
    for digit, letter in enumerate(ascii_lowercase[: max(base - 10, 0)], 10):
        values[ord(letter)] = values[ord(letter.upper())] = digit
    return ASCII_DIGITS if len(values) == 10 == base else RangeSet.of(values), Offsets(values)


def _refuse(svm: SVM, message: str, value: Value, limit: int | None = None) -> NoReturn:
    shown = repr_later(value)
    if limit is not None:
        whole = shown

        def compute(svm: SVM) -> Seq:
            seq = text.codes(svm, whole)
            return seq if svm.decide(le(seq.length, limit)) else seq.part(svm, 0, limit)

        shown = text.Later(str, compute, lambda full: full[:limit], (whole,), f"{{}}[:{limit}]", filled=True)
    throw(svm, ValueError, text.concat(svm, str, (message, shown)))


def _spelled(seq: Seq, base: int) -> Value:
    """The number, if the text is what formatting it gave."""
    number = spelled_number(Seq.joined(seq.segments[-1:]), base)
    prefix = search.constant(Seq.joined(seq.segments[:-1]))
    if number is None or prefix is None or not re.fullmatch(" *[+-]?0*", "".join(map(chr, prefix))):
        return None
    return neg(number) if ord("-") in prefix else number


def _base_by_prefix(svm: SVM, seq: Seq) -> int:
    """The base that the text has if it is a literal at all."""
    for base, letters in _PREFIXES.items():
        if svm.decide(search.has_any(svm, seq, RangeSet.of(map(ord, letters)))):
            return base
    return 10


def _integer_pattern(base: int, is_literal: bool, binary: bool) -> str:
    def one_of(members: RangeSet) -> str:
        return "[" + "".join(f"{chr(lo or 0)}-{chr(hi or 0)}" for lo, hi in members) + "]"

    digits, zero = _digit_values(base, not binary)[0], RangeSet.of([48] if binary else zeros())
    rest = f"(?:_?{one_of(digits)})*"
    if is_literal and base == 10:
        return f"(?:{one_of(zero)}(?:_?{one_of(zero)})*|{one_of(digits & ~zero)}{rest})"
    prefix = (
        f"(?:{one_of(zero)}[{_PREFIXES[base]}]_?){'' if is_literal else '?'}" if base in _PREFIXES else ""
    )
    return prefix + one_of(digits) + rest


def _one_digit(svm: SVM, value: text.Text, seq: Seq, base: int) -> Value:
    """`int` of one character. Loops convert many, so the digits of other scripts get no path of their own."""
    members, values = _digit_values(base, value.type is str)
    if not svm.decide(seq.test(0, members), "check"):
        _refuse(svm, f"invalid literal for int() with base {base}: ", value)
    code = seq.term(0)
    if not svm.can(not_(seq.test(0, ASCII_DIGITS))):
        return sub(code, 48)
    number = values.apply(code)
    captions.called(
        sub(number, code), lambda: f"(int({text.operand_text(value)}, {base}) - {SYNTAX.text(code)})"
    )
    return number


def to_int(svm: SVM, value: Value, base: Value = 10) -> Value:
    """`int(value, base)` for forced text and an integer."""
    value, base = text.shallow(svm, value), svm.pin(base)
    if not isinstance(value, text.Text) or not (base == 0 or 2 <= base <= 36):
        return host_call(svm, int, "" if isinstance(value, text.Text) else value, base)
    seq, binary = text.codes(svm, value), value.type is bytes
    if (number := _spelled(seq, base)) is not None:
        return number
    seq, given = seq.narrowed(svm), base
    if base and same(seq.length, 1):
        return _one_digit(svm, value, seq, base)
    base = base or _base_by_prefix(svm, seq)
    members, values = _digit_values(base, False)
    shown = text.operand_text
    simple = and_(gt(seq.length, 0), search.has_only(svm, seq, members))
    is_simple = given != 0 and svm.decide(
        captions.called(simple, lambda: f"only_digits({shown(value)})"), "check"
    )
    if not is_simple:
        members, values = _digit_values(base, not binary)
        bare = and_(given != 0, gt(seq.length, 0), search.has_only(svm, seq, members))
        valid = or_(bare, _is_number(svm, seq, _integer_pattern(base, given == 0, binary), binary))
        if not svm.decide(captions.called(valid, lambda: f"is_int_literal({shown(value)})", True), "check"):
            _refuse(svm, f"invalid literal for int() with base {given}: ", value, 200)

    def step(total: Value, index: Value) -> Value:
        code = seq.term(index)
        longer = add(mul(total, base), sub(code, 48) if members is ASCII_DIGITS else values.apply(code))
        return longer if is_simple else ite(seq.test(index, members), longer, total)

    def call() -> str:
        return f"int({shown(value)}{'' if given == 10 else f', {given}'})"

    if is_simple:
        return quantified.fold(svm, quantified.indices(seq), step, "number", call)
    size = quantified.fold(svm, quantified.indices(seq), step, "number", lambda: f"abs({call()})")
    return ite(search.has_any(svm, seq, one(ord("-"))), neg(size), size)


def _parsed(*codes: int) -> float:
    try:
        return float("".join(map(chr, codes)))
    except (ValueError, OverflowError):
        return 0.0


@cache
def _float_of(size: int) -> Callable[..., Value]:
    """The operator that parses this many codes. Each must be made only once, so all are kept."""
    return opaque(f"float_of_{size}", _parsed, FLOAT)


def to_float(svm: SVM, value: Value) -> Value:
    """`float(value)` for forced text. Which texts are numbers is exact; the solver guesses at the value."""
    value = text.shallow(svm, value)
    if not isinstance(value, text.Text):
        return host_call(svm, float, value)
    seq, binary = text.codes(svm, value).narrowed(svm), value.type is bytes
    bare = and_(gt(seq.length, 0), search.has_only(svm, seq, char_class("isdecimal", binary)))
    valid = or_(bare, _is_number(svm, seq, _FLOAT, binary))
    if not svm.decide(
        captions.called(valid, lambda: f"is_float_literal({text.operand_text(value)})", True), "check"
    ):
        _refuse(svm, "could not convert string to float: ", value)
    items = seq.items(svm)
    number = _float_of(len(items))(*items)
    return captions.called(number, lambda: f"float({text.operand_text(value)})", type(number) is Term)
