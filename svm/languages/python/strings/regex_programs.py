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


class Step(NamedTuple):
    """One of: char (set), split (first, second), jump (to), save (mark), at (name, word set), note (key),
    moved (key, exit), look (program, how), atomic (program), same (group), match.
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
    """The engine's rules for case are its own, so ask it about each character that could have one."""
    state = _parser.State()
    state.flags = flags
    repeated = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [node])))
    runs = _compiler.compile(_parser.SubPattern(state, [repeated]), flags)
    edges = tuple(edge for run in runs.finditer(characters(0, CASED_PLANES)) for edge in run.span())
    return RangeSet(edges) | (members & ~RangeSet((0, CASED_PLANES)))


class _Compiler:
    def __init__(self) -> None:
        self.steps: list[Step] = []

    def emit(self, kind: str, first: Any = None, second: Any = None) -> int:
        if len(self.steps) > _MAX_STEPS:
            raise UnsupportedPatternError("it is too long")
        self.steps.append(Step(kind, first, second))
        return len(self.steps) - 1

    def sequence(self, nodes: Any, flags: int) -> None:
        if flags & re.LOCALE:
            raise UnsupportedPatternError("it depends on the locale")
        for node in nodes:
            self.node(node, flags)

    def node(self, node: Any, flags: int) -> None:
        kind, argument = str(node[0]), node[1]
        if kind in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            members = _members(kind, argument, flags)
            caseless = kind == "LITERAL" and argument in ASCII and not chr(argument).isalpha()
            self.emit(
                "char", _ignoring_case(node, flags, members) if flags & re.I and not caseless else members
            )
        elif kind == "SUBPATTERN":
            group, added, removed, body = argument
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
            if argument[1] > 1 and "SUBPATTERN" in repr(argument[2]):  # what it captures differs by version
                raise UnsupportedPatternError("it has a group in a possessive loop")
            self.emit(
                "atomic", _program([(_parser.MAX_REPEAT, (*argument[:2], _atomic(argument[2])))], flags)
            )
        elif kind == "AT":
            name = str(argument).removeprefix("AT_")
            line = flags & re.MULTILINE and name in ("BEGINNING", "END")
            self.emit("at", f"{name}_LINE" if line else name, "BOUNDARY" in name and _category("WORD", flags))
        elif kind in ("ASSERT", "ASSERT_NOT"):
            back = argument[1].getwidth()[0] if argument[0] < 0 else 0
            self.emit("look", _program(argument[1], flags), (kind == "ASSERT", back))
        elif kind == "GROUPREF" and not flags & re.I:
            self.emit("same", argument)
        else:
            raise UnsupportedPatternError(f"it uses {kind.lower().replace('_', ' ')}")

    def branch(self, options: Any, flags: int) -> None:
        exits = []
        for option in options[:-1]:
            fork = self.emit("split")
            self.sequence(option, flags)
            exits.append(self.emit("jump"))
            self.steps[fork] = Step("split", fork + 1, len(self.steps))
        self.sequence(options[-1], flags)
        for jump in exits:
            self.steps[jump] = Step("jump", len(self.steps))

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
            self.steps[check] = Step("moved", key, len(self.steps))
        for fork in forks:
            self.steps[fork] = Step("split", *(fork + 1, len(self.steps))[:: 1 if greedy else -1])


def _atomic(body: Any) -> Any:
    return _parser.SubPattern(body.state, [(_parser.ATOMIC_GROUP, body)])


def _program(nodes: Any, flags: int) -> tuple[Step, ...]:
    compiler = _Compiler()
    compiler.sequence(nodes, flags)
    compiler.emit("match")
    return tuple(compiler.steps)


@lru_cache(256)
def program(pattern: re.Pattern[Any]) -> tuple[Step, ...]:
    parsed = _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)
    return _program(parsed, parsed.state.flags)
