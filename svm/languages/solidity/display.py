"""Terms, objects and storage as the debugger shows them."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from svm.engine.ranges import is_integer, number_text
from svm.languages.solidity.cheats.assertions import FAILED_AT
from svm.languages.solidity.examples import bytes_text, example, key_text, key_type, place_text, word_text
from svm.languages.solidity.runtime import byte_strings, storage
from svm.languages.solidity.runtime.accounts import DEPLOYED, all_roots, variables_of
from svm.languages.solidity.runtime.contents import LENGTH, Content, Input, Step, Updated, part_type, snapshot
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.runtime.typed import Typed, typed
from svm.languages.solidity.runtime.world import BALANCES
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.machine.display import Display
from svm.machine.memory import Memory
from svm.machine.state import ExecutionState
from svm.terms.model import Model
from svm.terms.printing import ADDITIVE, PRIMARY, UNARY, Syntax, Text, fill
from svm.terms.references import Ref
from svm.terms.term import Term, Value

_SHOWN_ITEMS = 64
_HASH_BITS = 140


class SoliditySyntax(Syntax):
    def constant(self, value: Value) -> Text:
        if type(value) is not int:
            return super().constant(value)
        if value < 0:  # Solidity would read `-2**8` as `(-2)**8`.
            text, level = self.constant(-value)
            return (f"-{text}", min(level, UNARY)) if text.isalnum() else (f"-({text})", UNARY)
        text = number_text(value)
        if "**" in text:
            return text, ADDITIVE if " " in text else UNARY
        return hex(value) if value.bit_length() > _HASH_BITS and value % 1000 else text, PRIMARY


SYNTAX = SoliditySyntax()


class AllStorage(NamedTuple):
    """A contract's state variables, as one object for the heap pane."""

    name: str
    address: Value
    roots: tuple[Root, ...]


class SolidityDisplay(Display):
    lexer = "solidity"
    syntax = SYNTAX

    def __init__(self, project: Declarations) -> None:
        self._project = project

    def result(self, state: ExecutionState, value: Value, model: Model) -> str | None:
        if value is None:
            return None
        return str(model.evaluate(value)) if is_integer(value) else self.example(state, value, model)

    def source(self, file: str) -> str:
        texts = (unit.text for unit in self._project.units.values() if unit.span.file == file)
        return next(texts, None) or super().source(file)

    def globals(self, state: ExecutionState) -> list[tuple[str, Value]]:
        """What the path has used of the storage and the environment, then each contract's storage."""
        memory = state.memory
        plumbing = {FAILED_AT, *(root for _, variable, root in all_roots(memory) if variable.is_plumbing)}
        used = (
            each for each in storage.touched(memory) if each.root not in plumbing and each != Place(BALANCES)
        )
        roots = dict.fromkeys(place.root for place in used)
        shown = [(root.name, typed(root.type, stored(state, Place(root)))) for root in roots]
        for account, address, _ in memory.get(DEPLOYED):
            everything = map(account.root, variables_of(memory, account))
            if whole := tuple(root for root in everything if root not in plumbing):
                shown.append((account.name or "storage", AllStorage(account.title, address, whole)))
        return shown

    def describe(self, state: ExecutionState, value: Value) -> str:
        return describe(state.memory, value)

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        return example_text(state.memory, value, model)

    def is_data(self, state: ExecutionState, value: Value) -> bool:
        """Registers also hold messages and handles, which have no type here."""
        return type(value) in (Term, int, bool, Typed)

    def as_variable(self, operand: Value, variable: Value) -> Value:
        return variable if type(variable) is Typed and variable.value == operand else operand

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        return children(state, value)

    def identity(self, state: ExecutionState, value: Value) -> Value:
        return identity(value)


def content_of(memory: Memory, value: Value) -> Value:
    if type(value) is tuple:
        return tuple(content_of(memory, item) for item in value)
    return storage.peek(memory, value) if type(value) is Place else snapshot(memory, value)


def describe(memory: Memory, shown: Value) -> str:
    if type(shown) is AllStorage:
        where = f" at {shown.address:#x}" if type(shown.address) is int else ""
        return f"storage of {shown.name}{where}"
    if type(shown) is not Typed:
        return "nothing" if shown is None else SYNTAX.text(shown)
    type_, value = shown
    if isinstance(type_, t.Tuple):
        return (
            f"({', '.join(describe(memory, typed(*pair)) for pair in zip(type_.items, value, strict=True))})"
        )
    if value is None:
        return "unset"
    if not isinstance(type_, t.Reference):
        is_number = type(value) is Term or isinstance(t.plain(type_), t.Integer)
        return SYNTAX.text(value) if is_number else word_text(type_, value)
    content = content_of(memory, value)
    if isinstance(type_, t.Bytes) and (data := byte_strings.concrete(content, 1000)) is not None:
        return bytes_text(data, type_.is_string)
    if type(value) is Place and value.steps:
        return f"{type_} at {place_text(value, _key)}"
    if isinstance(content, Input) and type(value) is not Place:
        return fill(content.pattern, [SYNTAX.text(key) for key in content.keys])
    if isinstance(type_, t.Array) and type_.length is None:
        return f"{type_} of length {SYNTAX.text(content.length())}"
    return str(type_)


def example_text(memory: Memory, shown: Value, model: Model) -> str:
    if type(shown) is Typed and shown.value is not None and not isinstance(shown.type, t.Mapping):
        return example(shown.type, content_of(memory, shown.value), model).text
    if type(shown) in (Term, int):
        value = model.evaluate(shown)
        is_a_number = type(value) is int and not _HASH_BITS < value.bit_length() <= t.ADDRESS.bits
        return number_text(value) if is_a_number else SYNTAX.text(value)
    return describe(memory, shown)


def _key(type_: t.Type, key: Value) -> str:
    return SYNTAX.text(key) if type(key) is Term else key_text(type_, key)


def children(state: ExecutionState, shown: Value) -> list[tuple[str, Value]]:
    memory = state.memory
    if type(shown) is AllStorage:
        # Wrapped, so that no range is listed: the variables that a path uses are globals of their own.
        return [
            (root.name.removeprefix(f"{shown.name}."), Typed(root.type, stored(state, Place(root))))
            for root in shown.roots
        ]
    if type(shown) is not Typed or shown.value is None:
        return []
    type_, value = shown
    if isinstance(type_, t.Tuple):
        return [(f"[{k}]", typed(*pair)) for k, pair in enumerate(zip(type_.items, value, strict=True))]
    if not isinstance(type_, t.Reference):
        return []
    content = memory.load(value) if type(value) is Ref else content_of(memory, value)
    parts = []
    for step in _steps(state, type_, value, content):
        if type(value) is Place:
            part = stored(state, value.then(step))
        else:
            cases = content.cases(step)
            part = cases[0][1] if len(cases) == 1 else content_of(memory, value).get(step)
        label = step if type(step) is str else f"[{_key(key_type(type_), step)}]"
        is_idle = type(value) is Place and not _is_used(memory, value.then(step))
        parts.append((label, (Typed if is_idle else typed)(part_type(type_, step), part)))
    return parts


def _is_used(memory: Memory, place: Place) -> bool:
    """Whether the path has used a place or one around it. Other storage is in no witness, so has no range."""
    outer = (Place(place.root, place.steps[:size]) for size in range(len(place.steps) + 1))
    return any(storage.is_touched(memory, one) for one in outer)


def stored(state: ExecutionState, place: Place) -> Value:
    """A pointer to an object, or the value of anything else."""
    return (
        place
        if isinstance(place.types()[-1], t.Reference)
        else storage.peek(state.memory, place, state.known)
    )


def _steps(state: ExecutionState, type_: t.Reference, value: Value, content: Content) -> list[Step]:
    """A struct's members; else the items that surely exist, and those that the path has used."""
    if isinstance(type_, t.Struct):
        return list(type_.members)
    steps: list[Step] = []
    if isinstance(type_, t.Array):
        if type_.length is None:
            steps.append(LENGTH)
        if isinstance(type_, t.Bytes):
            return steps
        steps += range(min(state.path.bounds(content.length())[0] or 0, _SHOWN_ITEMS))
    if type(value) is Place:
        depth = len(value.steps)
        inside = (place for place in storage.touched(state.memory) if place.root is value.root)
        steps += [p.steps[depth] for p in inside if len(p.steps) > depth and p.steps[:depth] == value.steps]
    elif isinstance(content, Updated) and content.items:
        steps += [keys[0] for keys, _, _ in content.items.writes()]
    return list(dict.fromkeys(steps))[: 2 * _SHOWN_ITEMS]


def identity(shown: Value) -> Ref | None:
    """The object that a value is. Storage has no addresses, so a place gets a negative one from its name."""
    if type(shown) is AllStorage:
        return Ref(-1 - zlib.crc32(f"storage of {shown.name}".encode()), shown.name)
    value = shown.value if type(shown) is Typed else None
    if type(value) is Place:
        name = place_text(value, _key)
        return Ref(-1 - zlib.crc32(name.encode()), name)
    return value if type(value) is Ref else None
