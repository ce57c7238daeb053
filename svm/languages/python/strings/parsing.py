"""`int` and `float` of symbolic text."""

from __future__ import annotations

import re
from functools import cache, reduce
from string import ascii_lowercase
from typing import NamedTuple, NoReturn

from svm.languages.python.sequences import captions, quantified
from svm.languages.python.sequences.segments import same
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import search, text
from svm.languages.python.strings.digits import number_behind, spelled_number
from svm.languages.python.strings.lookup import Offsets
from svm.languages.python.strings.regex_matching import accepts, automaton
from svm.languages.python.strings.reprs import repr_later
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.unicode import ASCII_DIGITS, char_class, one, zeros
from svm.machine.svm import SVM
from svm.terms.integers import add, gt, le, lt, member, mul, neg, sub, weighted_sum
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import Term, Value

_BEYOND_ASCII = 128
_MOST_IN_EXPONENT = 2
_SPACE = r"[^\S\x1c-\x1f]*"
_PREFIXES = {16: "xX", 8: "oO", 2: "bB"}  # Hexadecimal comes first, since b is one of its digits.
_DIGITS = r"\d(?:_?\d)*"
_WORDS = "(?ai:inf(?:inity)?|nan)"
_FLOAT = rf"(?:(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?{_DIGITS})?|{_WORDS})"
_MARKS = {
    kind: RangeSet.of(map(ord, characters))
    for kind, characters in {"point": ".", "minus": "-", "exponent": "eE", "inf": "iI", "nan": "nN"}.items()
}


def _is_number(svm: SVM, seq: Seq, body: str, binary: bool) -> Value:
    machine = automaton(re.compile(f"{_SPACE}[+-]?{body}{_SPACE}", re.ASCII if binary else 0), "fullmatch")
    assert machine is not None
    return accepts(svm, machine, seq)


class _DigitValues:
    """What each digit of a base is worth."""

    def __init__(self, values: dict[int, int]) -> None:
        self._values = values
        self._in_ascii = Offsets({code: value for code, value in values.items() if code < _BEYOND_ASCII})
        self._has_other_scripts = max(values) >= _BEYOND_ASCII
        decimal = [value for value in range(10) if value in values.values()]
        self.alike = [RangeSet.of(code for code in values if values[code] == value) for value in decimal]
        """For each value up to nine, its digits in every script."""

    def apply(self, code: Value) -> Value:
        """A test for each value, and none for each script, leaves the solver only ten kinds of digit."""
        if type(code) is not Term:
            return self._values.get(code, code)
        other: Value = 0
        for value, members in enumerate(self.alike if self._has_other_scripts else ()):
            other = ite(member(code, members), value, other)
        return ite(lt(code, _BEYOND_ASCII), self._in_ascii.apply(code), other)


@cache
def _digit_values(base: int, every_script: bool) -> tuple[RangeSet, _DigitValues]:
    values = {
        zero + digit: digit for zero in (zeros() if every_script else [48]) for digit in range(min(base, 10))
    }
    for digit, letter in enumerate(ascii_lowercase[: max(base - 10, 0)], 10):
        values[ord(letter)] = values[ord(letter.upper())] = digit
    return ASCII_DIGITS if len(values) == 10 == base else RangeSet.of(values), _DigitValues(values)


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


def _negative_behind(svm: SVM, codes: list[Value]) -> Value:
    size = number_behind(svm, codes[1:]) if codes and same(codes[0], ord("-")) else None
    return None if size is None else neg(size)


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
    return captions.called(values.apply(code), lambda: f"int({text.operand_text(value)}, {base})")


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
        if base == 10 and (number := number_behind(svm, seq.at_hand() or [])) is not None:
            return number
        return quantified.fold(svm, quantified.indices(seq), step, "number", call)
    if base == 10 and (number := _negative_behind(svm, seq.at_hand() or [])) is not None:
        return number
    size = quantified.fold(svm, quantified.indices(seq), step, "number", lambda: f"abs({call()})")
    return ite(search.has_any(svm, seq, one(ord("-"))), neg(size), size)


def float_literal(svm: SVM, value: text.Text) -> list[Value]:
    """The codes of a text that `float` accepts. For any other, it raises what `float` does."""
    seq, binary = text.codes(svm, value).narrowed(svm), value.type is bytes
    bare = and_(gt(seq.length, 0), search.has_only(svm, seq, char_class("isdecimal", binary)))
    valid = or_(bare, _is_number(svm, seq, _FLOAT, binary))
    if not svm.decide(
        captions.called(valid, lambda: f"is_float_literal({text.operand_text(value)})", True), "check"
    ):
        _refuse(svm, "could not convert string to float: ", value)
    return seq.items(svm)


class DecimalLiteral(NamedTuple):
    """What a float's literal says: `units * 10**exponent`, or else a `word`, which is inf or nan."""

    is_negative: bool
    units: Value = 0
    exponent: int = 0
    length: int = 0
    """How many digits the units have."""
    word: str | None = None


@cache
def _kinds_of_code() -> dict[str, RangeSet]:
    kinds = {"digit": _digit_values(10, True)[0], **_MARKS}
    return {**kinds, "ignored": ~reduce(RangeSet.__or__, kinds.values())}


def _kind_of_code(svm: SVM, code: Value) -> str | None:
    """The kind that a code is of. Only where text is spelled out does it fork to tell."""
    for kind, members in _kinds_of_code().items():
        is_member = member(code, members)
        if svm.decide(is_member) if svm.spells_out else svm.known(is_member) is True:
            return kind
    return None


def _value_of_digits(svm: SVM, codes: list[Value]) -> Value:
    if (number := number_behind(svm, codes)) is not None:
        return number
    is_ascii = svm.known(and_(*[member(code, ASCII_DIGITS) for code in codes]))
    if svm.spells_out:
        is_ascii = svm.decide(is_ascii)
    values = [sub(code, 48) if is_ascii is True else _digit_values(10, True)[1].apply(code) for code in codes]
    return weighted_sum((10**place, value) for place, value in enumerate(reversed(values)))


def _exponent(svm: SVM, codes: list[Value]) -> int | None:
    """The number after an `e`. That takes a path for each value, so only short ones are spelled out."""
    kinds = [_kind_of_code(svm, code) for code in codes]
    found = [code for code, kind in zip(codes, kinds, strict=True) if kind == "digit"]
    if not svm.spells_out or len(found) > _MOST_IN_EXPONENT:
        return None
    size, alike = 0, _digit_values(10, True)[1].alike
    for code in found:
        size = size * 10 + next(value for value in range(10) if svm.decide(member(code, alike[value])))
    return -size if "minus" in kinds else size


def read_decimal(svm: SVM, codes: list[Value]) -> DecimalLiteral | None:
    """The parts of a valid literal; `None` if the path leaves its form or its exponent open."""
    found: list[Value] = []
    is_negative, before_point = False, None
    exponent: int | None = 0
    for position, code in enumerate(codes):
        kind = _kind_of_code(svm, code)
        if kind is None:
            return None
        if kind in ("inf", "nan"):
            return DecimalLiteral(is_negative, word=kind)
        if kind == "exponent":
            exponent = _exponent(svm, codes[position + 1 :])
            break
        if kind == "digit":
            found.append(code)
        elif kind == "point":
            before_point = len(found)
        elif kind == "minus":
            is_negative = True
    if exponent is None:
        return None
    places = 0 if before_point is None else len(found) - before_point
    return DecimalLiteral(is_negative, _value_of_digits(svm, found), exponent - places, len(found))
