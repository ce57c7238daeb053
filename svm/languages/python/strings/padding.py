"""Padding, and the format specifications of text and numbers."""

from __future__ import annotations

import re
from collections.abc import Callable

from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.strings import text
from svm.languages.python.strings.digits import digits, zero_filled
from svm.languages.python.strings.reprs import literal
from svm.languages.python.values.exceptions import host_call, throw
from svm.languages.python.values.unicode import MAX_CODE
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION
from svm.terms.integers import absolute, floordiv, ge, le, lt, maximum, neg, sub
from svm.terms.logic import and_
from svm.terms.term import Term, Value

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<unsigned_zero>z)?(?P<prefixed>#)?"
    r"(?P<zero>0)?(?P<width>\d*)(?P<group>[,_])?(?:\.(?P<precision>\d+))?(?P<style>.?)",
    re.DOTALL,
)
_LOCAL_TEXT = "the text of a number in the locale's style is approximated"
_FIRST_TOO_LARGE_FOR_FLOAT = 2**1024 - 2**970


def shortfall(svm: SVM, width: Value, length: Value) -> Value:
    """How many characters a text of this length lacks to fill the width."""
    missing = sub(width, length)
    if svm.known(le(missing, 0)) is True:
        return 0
    return svm.known(missing if svm.known(ge(missing, 0)) is True else maximum(missing, 0))


def pad(svm: SVM, seq: Seq, width: Value, fill: Seq, align: str, lead: Seq = EMPTY) -> Seq:
    """The text, filled up to a width. `lead` is a sign, which precedes the padding if `align` is `=`."""
    missing = shortfall(svm, sub(width, lead.length), seq.length)
    before = {"<": 0, "^": floordiv(missing, 2)}.get(align, missing)
    left, right = (fill.repeated(svm, count) for count in (before, sub(missing, before)))
    return (lead.concat(left) if align == "=" else left.concat(lead)).concat(seq).concat(right)


def _later(value: Value, spec: str, compute: Callable[[SVM], Seq], filled: bool = True) -> Value:
    return text.Later(str, compute, format, (value, spec), "format({}, {})", filled)


def fields_of(svm: SVM, sample: Value, spec: str) -> dict[str, str]:
    host_call(svm, format, sample, spec)
    found = _SPEC.fullmatch(spec)
    if found is None:
        svm.hand_over(f"the format {spec!r} is not modelled")
    fields = found.groupdict("")
    fields["fill"] = fields["fill"] or ("0" if fields["zero"] else " ")
    return fields


def format_text(svm: SVM, value: text.Text, spec: str) -> Value:
    if spec in ("", "s"):
        return value
    fields = fields_of(svm, "", spec)

    def compute(svm: SVM) -> Seq:
        seq = text.codes(svm, value)
        if fields["precision"] and not svm.decide(le(seq.length, int(fields["precision"]))):
            seq = seq.part(svm, 0, int(fields["precision"]))
        return pad(svm, seq, int(fields["width"] or 0), literal(fields["fill"]), fields["align"] or "<")

    return _later(value, spec, compute, filled=False)


def fits_already(svm: SVM, value: Value, spec: str) -> Value:
    """The condition that a text is not empty, and that the format neither pads nor cuts it."""
    fields, length = fields_of(svm, "", spec), text.length(svm, value)
    is_whole = not fields["precision"] or le(length, int(fields["precision"]))
    return and_(ge(length, max(int(fields["width"] or 0), 1)), is_whole)


def check_code(svm: SVM, number: Value, error: type[Exception], message: str) -> None:
    if not svm.decide(and_(ge(number, 0), le(number, MAX_CODE)), "check"):
        throw(svm, error, message)


def check_fits_float(svm: SVM, number: Value) -> None:
    if not svm.decide(lt(absolute(number), _FIRST_TOO_LARGE_FOR_FLOAT), "check"):
        throw(svm, OverflowError, "int too large to convert to float")


def format_int(svm: SVM, number: Term, spec: str) -> Value:
    """`format`, in any style that does not first make the number a float."""
    fields = fields_of(svm, 0, spec)
    style = fields["style"] or "d"
    if style == "c":
        check_code(svm, number, OverflowError, "%c arg not in range(0x110000)")
    elif style == "n":
        return _later(number, spec, lambda svm: literal(format(svm.settle(number, _LOCAL_TEXT), spec)))

    def compute(svm: SVM) -> Seq:
        is_fixed = re.fullmatch(r"-?0\d{1,3}[boxX]", spec) and svm.program.options.edition != FIRST_EDITION
        if is_fixed and (filled := zero_filled(svm, number, style, int(fields["width"]))) is not None:
            return filled
        negative = svm.decide(lt(number, 0))
        seq = Seq.of([number]) if style == "c" else digits(svm, neg(number) if negative else number, style)
        return lay_out_number(svm, fields, negative, seq)

    return _later(number, spec, compute)


def lay_out_number(svm: SVM, fields: dict[str, str], negative: bool, whole: Seq, tail: Seq = EMPTY) -> Seq:
    """A number with its sign, prefix, groups and padding. `tail` is what follows its whole digits."""
    width, align = int(fields["width"] or 0), fields["align"] or ("=" if fields["zero"] else ">")
    has_base = fields["style"] in ("b", "o", "x", "X")
    lead = "-" if negative else fields["sign"].replace("-", "")
    if fields["prefixed"] and has_base:
        lead += "0" + fields["style"]
    if fields["group"]:
        least = width - len(lead) - tail.length if (fields["fill"], align) == ("0", "=") else 0
        whole = _grouped(whole.narrowed(svm).items(svm), 4 if has_base else 3, ord(fields["group"]), least)
    if not width:
        return literal(lead).concat(whole).concat(tail)
    return pad(svm, whole.concat(tail), width, literal(fields["fill"]), align, literal(lead))


def _grouped(items: list[Value], size: int, separator: int, least: int) -> Seq:
    backward: list[Value] = []
    while items or len(backward) < least:
        if len(backward) % (size + 1) == size:
            backward.append(separator)
        backward.append(items.pop() if items else ord("0"))
    return Seq.of(backward[::-1])
