"""`re`, with a concrete pattern."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from functools import partial, reduce
from operator import or_
from typing import Any

from svm.languages.python.models.builtins.operands import leave_if_overridden, machine_int, to_machine_int
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences import captions, slices
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import search, text
from svm.languages.python.strings.regex_matching import Marks, Matcher, accepts, automaton
from svm.languages.python.strings.regex_programs import UnsupportedPatternError, program
from svm.languages.python.strings.text import Text
from svm.languages.python.values.base import MISSING, SCALARS, Symbolic, as_int, is_a, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM
from svm.terms.rangeset import RangeSet
from svm.terms.term import Value

_PATTERN = "a regular expression that depends on the inputs is approximated"


class Match(Symbolic):
    """A match on symbolic text. Where it lies is found out only when that is asked."""

    type = re.Match

    def __init__(
        self, pattern: re.Pattern[Any], method: str, subject: Text, start: int, marks: Marks | None
    ) -> None:
        self.re, self.method, self.string, self.pos, self._marks = pattern, method, subject, start, marks

    def marks(self, svm: SVM) -> Marks:
        marks = self._marks or Matcher(svm, text.codes(svm, self.string)).find(
            program(self.re), self.method, 0
        )
        assert marks is not None
        return marks

    def concrete(self, view: Any, cls: Any) -> Any:
        subject = view.concrete(self.string)
        if self._marks is None or self.method != "search":
            return getattr(self.re, self.method)(subject, self.pos)
        span = self._marks[0], self._marks[1]
        return next(found for found in self.re.finditer(subject, span[0]) if found.span() == span)

    def describe(self, view: Any, cls: Any) -> str:
        return f"re.{self.method}({self.re.pattern!r}, {view.describe(self.string)})"


@model(vars(re)["_compile"])
def _compile(svm: SVM, pattern: Value, flags: Value) -> Value:
    if as_int(flags) is None:
        svm.hand_over("flags that are no integer are not modelled")
    if is_a(pattern, (str, bytes)):
        pattern = text.settle(svm, pattern, _PATTERN, "(*\\")
    elif type(pattern) is not re.Pattern:
        throw(svm, TypeError, "first argument must be string or compiled pattern")
    flags = svm.pin(as_int(flags))
    if flags & re.DEBUG:
        svm.mark("what re.DEBUG prints is not modelled")
    if python_of(svm).loaded.world.fatal_warnings:
        re.purge()  # Only a pattern's first compilation warns.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return host_call(svm, re.compile, pattern, flags & ~int(re.DEBUG))


def _subject(svm: SVM, pattern: re.Pattern[Any], value: Value) -> Value:
    """The text to match: symbolic only if the pattern is one that can be run on that."""
    if text.kind_of(value) is None:
        throw(svm, TypeError, f"expected string or bytes-like object, got {type_name(value)!r}")
    if issubclass(type_of(value), bytearray | memoryview):
        svm.hand_over("matching a mutable buffer is not modelled")
    value = text.shallow(svm, value)
    if not isinstance(pattern.pattern, type_of(value)):
        host_call(svm, pattern.match, type_of(value)())
    if isinstance(value, Text):
        try:
            program(pattern)
        except UnsupportedPatternError as error:
            return text.settle(svm, value, f"a regular expression is approximated: {error}")
    return value


_subject_for = primitive(_subject)


def _position(svm: SVM, value: Value, length: Value) -> int:
    index = machine_int(svm, value)
    return (
        svm.pin(slices.clamped(svm, index, length))
        if svm.decide(protocols.compare(svm, "gt", index, 0))
        else 0
    )


def _find(
    method: str, svm: SVM, pattern: Any, /, string: Value, pos: Value = 0, endpos: Value = MISSING
) -> Value:
    subject = _subject(svm, pattern, string)
    length = text.length(svm, subject)
    start, end = _position(svm, pos, length), None if endpos is MISSING else _position(svm, endpos, length)
    if not isinstance(subject, Text):
        return getattr(pattern, method)(subject, start, len(subject) if end is None else end)
    if end is not None:
        svm.hand_over("matching with `endpos` is not modelled")
    seq = text.codes(svm, subject)
    steps = program(pattern)
    # Backtracking fixes every position, which keeps later queries small; but on a loop it never ends.
    is_endless = method == "search" or any(
        step.kind == "jump" and step.first < pc for pc, step in enumerate(steps)
    )
    machine = automaton(pattern, method) if is_endless and not pattern.groups and not start else None
    if machine is not None:
        found = accepts(svm, machine, seq)
        captions.called(
            found, lambda: f"re.{method}({pattern.pattern!r}, {text.operand_text(subject)})", True
        )
        if not svm.decide(found):
            return None
        # A full match has only characters of the pattern, but the solver would need induction to see that.
        if method == "fullmatch":
            alphabet = reduce(or_, [step.first for step in steps if step.kind == "char"], RangeSet(()))
            svm.assume(search.has_only(svm, seq, alphabet), "definition")
        return Match(pattern, method, subject, 0, None)
    marks = Matcher(svm, seq).find(steps, method, start)
    return marks and Match(pattern, method, subject, start, marks)


for _name in ("match", "fullmatch", "search"):
    model(methods(re.Pattern, _name))(partial(_find, _name))


@primitive
def _search_on(svm: SVM, pattern: Any, subject: Text, previous: Value) -> Value:
    start, end = (-1, 0) if previous is None else (previous.marks(svm)[0], previous.marks(svm)[1])
    marks = Matcher(svm, text.codes(svm, subject)).find(program(pattern), "search", end, start == end)
    return marks and Match(pattern, "search", subject, 0, marks)


@primitive
def _all_at_once(svm: SVM, pattern: Any, subject: Value, limits: tuple[Value, ...]) -> Value:
    if not isinstance(subject, Text):
        return tuple(pattern.finditer(subject, *[_position(svm, limit, len(subject)) for limit in limits]))
    if limits:
        svm.hand_over("finding all matches from a position is not modelled")
    return None


@interpreted
def _each_match(pattern: Any, subject: Any) -> Iterator[Any]:
    found = _search_on(pattern, subject, None)
    while found is not None:
        yield found
        found = _search_on(pattern, subject, found)


@interpreted_model(methods(re.Pattern, "finditer"))
def _find_each(pattern: Any, /, string: Any, *limits: Any) -> Any:
    subject = _subject_for(pattern, string)
    found = _all_at_once(pattern, subject, limits)
    return _each_match(pattern, subject) if found is None else iter(found)


@interpreted_model(methods(re.Pattern, "findall"))
def _find_all(pattern: Any, /, string: Any, *limits: Any) -> Any:
    matches, count, blank = pattern.finditer(string, *limits), pattern.groups, pattern.pattern[:0]
    return [
        found.groups(blank) if count > 1 else found.groups(blank)[0] if count else found[0]
        for found in matches
    ]


@interpreted_model(methods(re.Pattern, "split"))
def _split(pattern: Any, /, string: Any, maxsplit: int = 0) -> Any:
    pieces, position, count, maxsplit = [], 0, 0, to_machine_int(maxsplit)
    string = _subject_for(pattern, string)
    matches = pattern.finditer(string)
    while (maxsplit == 0 or count < maxsplit) and (found := next(matches, None)) is not None:
        pieces.append(string[position : found.start()])
        pieces.extend(found.groups())
        position, count = found.end(), count + 1
    pieces.append(string[position:])
    return pieces


@primitive
def _template_parts(svm: SVM, pattern: Any, template: Value) -> Value:
    """A replacement as text and group numbers, found by having the host expand it over stand-in groups."""
    if text.kind_of(template) is not type(pattern.pattern):
        svm.hand_over(f"a {type_name(template)} as a replacement is not modelled")
    if not svm.decide(text.contains(svm, template, "\\" if text.kind_of(template) is str else b"\\")):
        return (template,)
    source = text.settle(svm, template, _PATTERN)
    binary = type(source) is bytes
    names = {number: f"?P<{name}>" for name, number in pattern.groupindex.items()}
    marks = "".join(chr(0x100000 + number) for number in range(pattern.groups + 2))
    if binary:
        if re.search(rb"\\g<[^>]*[\x80-\xff]", source):
            svm.hand_over("a group's name that is not ASCII is not modelled in bytes")
        source = source.decode("latin-1")
    elif set(source) & set(marks):
        svm.hand_over("this replacement is not modelled")
    groups = "".join(f"({names.get(number, '')}.)" for number in range(1, pattern.groups + 1))
    stand_in: Any = re.match(f".(?={groups})", marks)
    expanded = re.split(f"([{marks}])", host_call(svm, stand_in.expand, source))
    literals = [part.encode("latin-1") if binary else part for part in expanded[::2]]
    numbers = [marks.index(mark) for mark in expanded[1::2]]
    return (literals[0], *(part for pair in zip(numbers, literals[1:], strict=True) for part in pair))


@interpreted
def _expanded(found: Any, parts: Any) -> Any:
    blank = found.re.pattern[:0]
    return blank.join([(found[part] or blank) if isinstance(part, int) else part for part in parts])


@interpreted_model(methods(re.Match, "expand"))
def _expand(found: Any, /, template: Any) -> Any:
    return _expanded(found, _template_parts(found.re, template))


@interpreted_model(methods(re.Pattern, "subn"))
def _substitute_and_count(pattern: Any, /, repl: Any, string: Any, count: int = 0) -> Any:
    count = to_machine_int(count)
    parts = None if callable(repl) else _template_parts(pattern, repl)
    pieces, position, done = [], 0, 0
    string = _subject_for(pattern, string)
    matches = pattern.finditer(string)
    while (count == 0 or done < count) and (found := next(matches, None)) is not None:
        pieces.append(string[position : found.start()])
        replacement = repl(found) if parts is None else _expanded(found, parts)
        if replacement is not None:
            pieces.append(replacement)
        position, done = found.end(), done + 1
    pieces.append(string[position:])
    return pattern.pattern[:0].join(pieces), done


@model(methods(re.Pattern, "sub"))
def _substitute(svm: SVM, pattern: Any, /, repl: Value, string: Value, count: Value = 0) -> ValueOrCall:
    if text.kind_of(string) is None:  # A bad replacement is refused before a bad subject is.
        return call(svm, _substituted, (pattern, repl, string, count))
    subject = _subject(svm, pattern, string)
    if type(repl) is type(pattern.pattern) and type(count) is int:
        if not isinstance(subject, Text):
            return host_call(svm, pattern.sub, repl, subject, count)
        if count == 0 and ("\\" if type(repl) is str else b"\\") not in repl:
            compute = partial(_replaced, pattern, repl, subject)
            return text.Later(subject.type, compute, re.sub, (pattern, repl, subject), "re.sub({}, {}, {})")
    return call(svm, _substituted, (pattern, repl, subject, count))


def _replaced(pattern: Any, replacement: Any, subject: Text, svm: SVM) -> Seq:
    matcher = Matcher(svm, text.codes(svm, subject))
    done, start, end = Seq.of(()), -1, 0
    while (marks := matcher.find(program(pattern), "search", end, start == end)) is not None:
        done = done.concat(matcher.seq.part(svm, end, marks[0] - end)).concat(text.codes(svm, replacement))
        start, end = marks[0], marks[1]
    return done.concat(matcher.seq.drop(svm, end))


@interpreted
def _substituted(pattern: Any, repl: Any, subject: Any, count: int) -> Any:
    return pattern.subn(repl, subject, count)[0]


@model(methods(re.Match, "span"))
def _span(svm: SVM, found: Any, group: Value = 0, /) -> tuple[int, int]:
    leave_if_overridden(svm, group, str, "__eq__", "__hash__")
    number = found.re.groupindex.get(text.pin(svm, group)) if text.kind_of(group) is str else as_int(group)
    if number is None or not svm.decide(call(svm, range.__contains__, (range(found.re.groups + 1), number))):
        if number is None and type_of(group) not in SCALARS and not is_a(group, str):
            svm.hand_over(f"a {type_name(group)} as the name of a group is not modelled")
        throw(svm, IndexError, "no such group")
    number = svm.pin(number)
    if not isinstance(found, Match):
        start, end = found.span(number)
        return start, end
    marks = found.marks(svm)
    return (marks[2 * number], marks[2 * number + 1]) if 2 * number + 1 in marks else (-1, -1)


def _end(side: int, svm: SVM, found: Any, group: Value = 0, /) -> int:
    return _span(svm, found, group)[side]


model(methods(re.Match, "start"))(partial(_end, 0))
model(methods(re.Match, "end"))(partial(_end, 1))


def _text_of(svm: SVM, found: Any, group: Value, default: Value = None) -> Value:
    start, end = _span(svm, found, group)
    if start < 0:
        return default
    if not isinstance(found, Match):
        return found.string[start:end]
    return text.text_of(
        found.string.type, text.codes(svm, found.string).narrowed(svm).part(svm, start, end - start)
    )


@model(methods(re.Match, "group", "__getitem__"))
def _group(svm: SVM, found: Any, /, *groups: Value) -> Value:
    texts = tuple(_text_of(svm, found, group) for group in groups or (0,))
    return texts[0] if len(texts) == 1 else texts


@model(methods(re.Match, "groups"))
def _groups(svm: SVM, found: Any, /, default: Value = None) -> Value:
    return tuple(_text_of(svm, found, number + 1, default) for number in range(found.re.groups))


@model(methods(re.Match, "groupdict"))
def _named_groups(svm: SVM, found: Any, /, default: Value = None) -> Value:
    return {name: _text_of(svm, found, number, default) for name, number in found.re.groupindex.items()}


@model(methods(re.Match, "lastindex"))
def _last_index(svm: SVM, found: Any) -> Value:
    return found.marks(svm).get(-1) if isinstance(found, Match) else found.lastindex


@model(methods(re.Match, "lastgroup"))
def _last_group(svm: SVM, found: Any) -> Value:
    last = _last_index(svm, found)
    return next((name for name, number in found.re.groupindex.items() if number == last), None)


def _attribute(name: str, svm: SVM, found: Any) -> Value:
    return getattr(found, name)


for _name in ("re", "string", "pos"):
    model(methods(re.Match, _name))(partial(_attribute, _name))
