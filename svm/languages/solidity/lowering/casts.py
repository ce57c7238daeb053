"""Conversions and assignments. An implicit conversion that solc would refuse is read as a cast."""

from __future__ import annotations

from functools import partial

from svm.ir.instructions import Register
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.dirt import CLEAN, DIRTY, Origin
from svm.languages.solidity.lowering.emitter import Emitter
from svm.languages.solidity.lowering.meanings import Local, Meaning, Operand, Part, StateVariable
from svm.languages.solidity.runtime import arithmetic, byte_strings, objects
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.conversions import converts, natural_type
from svm.languages.solidity.semantics.literals import whole
from svm.languages.solidity.syntax import nodes as n


def value_as(e: Emitter, node: n.Node, type_: t.Type) -> Register:
    return convert(e, e.value(node), type_).register


def natural(e: Emitter, operand: Operand) -> Operand:
    return convert(e, operand, natural_type(operand.type))


def convert(e: Emitter, operand: Operand, target: t.Type) -> Operand:
    source, register = operand.type, operand.register
    match source, target:
        case t.Tuple(items), t.Tuple(wanted) if len(items) == len(wanted):
            parts = [convert(e, item, type_) for item, type_ in zip(operand.items, wanted, strict=True)]
            return Operand(target, items=tuple(parts))
        case _ if source == target:
            return operand
        case t.Rational(value), t.Word() as word:
            if not word.low <= whole(value) <= word.high:
                raise Unsupported(f"{value} does not fit in `{target}`")
            return e.constant(target, whole(value))
        case t.Text(text), t.FixedBytes(bits) if len(text) * 8 <= bits:
            return e.constant(target, int.from_bytes(text.ljust(bits // 8, b"\0")))
        case t.Text(text), t.Bytes():
            content = e.code.constant(byte_strings.literal(text))
            return Operand(t.located(target, t.MEMORY), e.run(objects.in_memory)(content))
        case t.Word() as given, t.Word() as word:
            return Operand(
                target, _convert_word(e, register, given, word), origin=_origin(operand, given, word)
            )
        case t.Reference(), t.Reference() if converts(source, target, e.project):
            return Operand(target, e.run(objects.copy)(register))
        case t.Function(), t.Function():
            return Operand(target, register)
    raise Unsupported(f"cannot convert {source} to {target}")


def _origin(operand: Operand, source: t.Word, target: t.Word) -> Origin:
    """solc cleans a value to widen it, to check it, or by shifting it to the other end of the word."""
    if isinstance(target, t.Enum):
        return CLEAN
    if not (target.low <= source.low and source.high <= target.high):
        return DIRTY
    changes_ends = isinstance(source, t.FixedBytes) != isinstance(target, t.FixedBytes)
    return CLEAN if target.bits > source.bits or changes_ends else operand.origin


def _convert_word(e: Emitter, register: Register, source: t.Word, target: t.Word) -> Register:
    if isinstance(target, t.Enum):
        return e.run(arithmetic.to_enum, target, may_fail=True)(register)
    if isinstance(source, t.FixedBytes) and isinstance(target, t.FixedBytes):
        return e.pure(partial(arithmetic.resize_bytes, from_bits=source.bits, to_bits=target.bits), register)
    if target.low <= source.low and source.high <= target.high:
        return register
    return e.run(partial(arithmetic.wrap, type_=target))(register)


def cast(e: Emitter, operand: Operand, target: t.Type) -> Operand:
    match operand.type, target:
        case t.Bytes(location=location), t.Bytes():
            return Operand(t.located(target, location), operand.register)
        case t.Bytes(), t.FixedBytes():
            return Operand(target, e.run(objects.leading_bytes, target)(operand.register))
        case t.Rational(value), t.Integer() if value < 0:  # Versions before 0.8 allow `uint256(-1)`.
            return convert(e, natural(e, operand), target)
    return convert(e, operand, target)


def for_storage(e: Emitter, operand: Operand, target: t.Type) -> Operand:
    """The operand, ready to be stored. Storage copies what it is given, so a reference needs no copy here."""
    if isinstance(target, t.Reference) and type(operand.type) is type(target):
        return operand
    return convert(e, operand, t.located(target, t.MEMORY))


def assign(e: Emitter, slot: Meaning, operand: Operand) -> Operand:
    """Store the operand, and give the value of the assignment."""
    if not isinstance(slot, Local | Part | StateVariable):
        raise Unsupported("this cannot be assigned to")
    copies = t.location_of(slot.type) == t.STORAGE and not isinstance(slot, Local)
    stored = (for_storage if copies else convert)(e, operand, slot.type)
    if isinstance(slot, Local):
        e.store(slot, stored)
    elif isinstance(slot, Part):
        e.run(objects.store)(slot.handle, slot.step, stored.register)
    else:
        e.run(objects.assign)(slot.place, stored.register)
    return e.load(slot) if copies else stored


def default(e: Emitter, type_: t.Type) -> Operand:
    """The zero value. A storage pointer has none: solc makes sure that it is set before use."""
    if t.location_of(type_) == t.STORAGE:
        return e.constant(type_, None)
    if isinstance(type_, t.Reference):
        return Operand(type_, e.run(objects.default, type_)())
    return e.constant(type_, False if t.plain(type_) == t.BOOL else 0)
