"""Regular expressions as small programs, from the standard library's own parse of them."""

from __future__ import annotations

import importlib
import re
from functools import lru_cache
from typing import Any, NamedTuple

from svm.languages.python.values.unicode import ASCII, CASED_PLANES, char_class, characters, one
from svm.terms.rangeset import RangeSet

_parser: Any = importlib.import_module("re._parser")
_compiler: Any = importlib.import_module("re._compiler")
EVERYTHING = ~RangeSet(())
_MAX_STEPS = 4000
_ASCII_SPACES = RangeSet.of(b" \t\n\r\v\f")


class UnsupportedPatternError(Exception):
    pass


class PatternStep(NamedTuple):
    """One instruction of a pattern's program.

    | `kind` | `first` | `second` |
    |---|---|---|
    | `char` | the set of characters | |
    | `split` | the step to try first | the step to try next |
    | `jump` | the step to go to | |
    | `save` | the mark to set | |
    | `at` | the anchor's name | for a boundary, the word characters |
    | `note` | the key under which a loop notes its position | |
    | `moved` | that key | the step to go to if the turn took no text |
    | `look` | a program | whether it must match, and how far back it starts |
    | `atomic` | a program | |
    | `same` | the group to repeat | |
    | `match` | | |
    """

    kind: str
    first: Any = None
    second: Any = None


def _category(name: str, flags: int) -> RangeSet:
    narrow = not flags & re.UNICODE
    if name.endswith("SPACE"):
        members = _ASCII_SPACES if narrow else char_class("isspace")
    elif name.endswith("DIGIT"):
        members = char_class("isdecimal", narrow)
    else:
        members = char_class("isalnum", narrow) | one(ord("_"))
    return ~members if "_NOT_" in name else members


def _members(kind: str, argument: Any, flags: int) -> RangeSet:
    if kind in ("LITERAL", "NOT_LITERAL"):
        return one(argument) if kind == "LITERAL" else ~one(argument)
    if kind == "ANY":
        return EVERYTHING if flags & re.DOTALL else ~one(10)
    if kind == "RANGE":
        return RangeSet.between(*argument)
    if kind == "CATEGORY":
        return _category(str(argument), flags)
    parts = [_members(str(op), inner, flags) for op, inner in argument if str(op) != "NEGATE"]
    members = parts[0]
    for part in parts[1:]:
        members |= part
    return members if len(parts) == len(argument) else ~members


def _ignoring_case(node: Any, flags: int, members: RangeSet) -> RangeSet:
    """The set with its other cases. The rules are `re`'s own, so it is asked about each cased character."""
    state = _parser.State()
    state.flags = flags
    repeated = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [node])))
    runs = _compiler.compile(_parser.SubPattern(state, [repeated]), flags)
    edges = tuple(edge for run in runs.finditer(characters(0, CASED_PLANES)) for edge in run.span())
    return RangeSet(edges) | (members & ~RangeSet((0, CASED_PLANES)))


class _Compiler:
    def __init__(self) -> None:
        self.steps: list[PatternStep] = []

    def emit(self, kind: str, first: Any = None, second: Any = None) -> int:
        if len(self.steps) > _MAX_STEPS:
            raise UnsupportedPatternError("it is too long")
        self.steps.append(PatternStep(kind, first, second))
        return len(self.steps) - 1

    def sequence(self, nodes: Any, flags: int) -> None:
        if flags & re.LOCALE:
            raise UnsupportedPatternError("it depends on the locale")
        for node in nodes:
            self.node(node, flags)

    def node(self, node: Any, flags: int) -> None:
        kind, argument = str(node[0]), node[1]
        if kind in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            self.character(node, flags)
        elif kind == "SUBPATTERN":
            group, added, removed, body = argument
            # CPython looks for where a match may start with the outer flags' classes.
            if added & (re.ASCII | re.UNICODE) & ~flags and "CATEGORY" in repr(body):
                raise UnsupportedPatternError("a group switches between ASCII and Unicode classes")
            if group:
                self.emit("save", 2 * group)
            self.sequence(body, _compiler._combine_flags(flags, added, removed))
            if group:
                self.emit("save", 2 * group + 1)
        elif kind == "BRANCH":
            self.branch(argument[1], flags)
        elif kind in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, body = argument
            self.repeat(least, most, body, flags, greedy=kind == "MAX_REPEAT")
        elif kind == "ATOMIC_GROUP":
            self.emit("atomic", _program(argument, flags))
        elif kind == "POSSESSIVE_REPEAT":
            # What such a group captures differs between versions of Python.
            if argument[1] > 1 and "SUBPATTERN" in repr(argument[2]):
                raise UnsupportedPatternError("it has a group in a possessive loop")
            self.emit(
                "atomic", _program([(_parser.MAX_REPEAT, (*argument[:2], _atomic(argument[2])))], flags)
            )
        elif kind == "AT":
            self.anchor(str(argument).removeprefix("AT_"), flags)
        elif kind in ("ASSERT", "ASSERT_NOT"):
            back = argument[1].getwidth()[0] if argument[0] < 0 else 0
            self.emit("look", _program(argument[1], flags), (kind == "ASSERT", back))
        elif kind == "GROUPREF" and not flags & re.I:
            self.emit("same", argument)
        else:
            raise UnsupportedPatternError(f"it uses {kind.lower().replace('_', ' ')}")

    def character(self, node: Any, flags: int) -> None:
        kind, argument = str(node[0]), node[1]
        members = _members(kind, argument, flags)
        caseless = kind == "LITERAL" and argument in ASCII and not chr(argument).isalpha()
        if flags & re.I and not caseless:
            members = _ignoring_case(node, flags, members)
        self.emit("char", members)

    def anchor(self, name: str, flags: int) -> None:
        if flags & re.MULTILINE and name in ("BEGINNING", "END"):
            name += "_LINE"
        self.emit("at", name, "BOUNDARY" in name and _category("WORD", flags))

    def branch(self, options: Any, flags: int) -> None:
        exits = []
        for option in options[:-1]:
            fork = self.emit("split")
            self.sequence(option, flags)
            exits.append(self.emit("jump"))
            self.steps[fork] = PatternStep("split", fork + 1, len(self.steps))
        self.sequence(options[-1], flags)
        for jump in exits:
            self.steps[jump] = PatternStep("jump", len(self.steps))

    def repeat(self, least: int, most: int, body: Any, flags: int, greedy: bool) -> None:
        # A turn that takes no text is the last. Each loop notes where its turn began, under its own key.
        key = None if most == 1 or body.getwidth()[0] else object()
        for _ in range(least):
            self.sequence(body, flags)
        forks, checks = [], []
        for _ in range(1 if most == _parser.MAXREPEAT else most - least):
            forks.append(self.emit("split"))
            if key:
                self.emit("note", key)
            self.sequence(body, flags)
            if key:
                checks.append(self.emit("moved"))
        if most == _parser.MAXREPEAT:
            self.emit("jump", forks[0])
        for check in checks:
            self.steps[check] = PatternStep("moved", key, len(self.steps))
        for fork in forks:
            again, out = fork + 1, len(self.steps)
            self.steps[fork] = (
                PatternStep("split", again, out) if greedy else PatternStep("split", out, again)
            )


def _atomic(body: Any) -> Any:
    return _parser.SubPattern(body.state, [(_parser.ATOMIC_GROUP, body)])


def _program(nodes: Any, flags: int) -> tuple[PatternStep, ...]:
    compiler = _Compiler()
    compiler.sequence(nodes, flags)
    compiler.emit("match")
    return tuple(compiler.steps)


@lru_cache(256)
def program(pattern: re.Pattern[Any]) -> tuple[PatternStep, ...]:
    parsed = _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)
    return _program(parsed, parsed.state.flags)
