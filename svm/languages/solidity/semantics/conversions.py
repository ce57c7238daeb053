"""Which types convert to which without a cast, and the type that two operands share."""

from __future__ import annotations

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.literals import whole
from svm.languages.solidity.semantics.project import Project


def natural_type(type_: t.Type) -> t.Type:
    """The type a literal takes when nothing else decides: the narrowest that holds it."""
    if isinstance(type_, t.Text):
        return t.STRING
    if isinstance(type_, t.Tuple):
        return t.Tuple(tuple(map(natural_type, type_.items)))
    if not isinstance(type_, t.Rational):
        return type_
    if type_.hex_digits == 40:
        return t.ADDRESS
    value = whole(type_.value)
    bits = (~value).bit_length() + 1 if value < 0 else value.bit_length()
    if bits > 256:
        raise Unsupported("a literal does not fit in 256 bits")
    return t.Integer(max(8, -(-bits // 8) * 8), signed=value < 0)


def converts(source: t.Type, target: t.Type, project: Project) -> bool:
    """Whether `source` converts to `target` implicitly."""
    match source, target:
        case t.Rational(_, 40), _:
            return target == t.ADDRESS
        case t.Rational(value), t.Integer() as integer:
            return value.denominator == 1 and integer.low <= value <= integer.high
        case t.Rational(value, digits), t.FixedBytes(bits):
            return value == 0 or digits * 4 == bits
        case t.Text(text), t.FixedBytes(bits):
            return len(text) * 8 <= bits
        case t.Text(), t.Bytes(location=location):
            return location == t.MEMORY
        case (t.Integer() as narrow, t.Integer() as wide) | (
            t.FixedBytes() as narrow,
            t.FixedBytes() as wide,
        ):
            return narrow.signed == wide.signed and narrow.bits <= wide.bits
        case t.Address(_, derived), t.Address(_, base) if derived and base:
            return base in project.lineage(derived)
        case t.Reference(location=origin), t.Reference(location=location):
            reaches = location != t.STORAGE or origin == t.STORAGE
            return reaches and t.located(source, location) == target
        case (t.Tuple(items), t.Tuple(wanted)) if len(items) == len(wanted):
            return all(converts(item, want, project) for item, want in zip(items, wanted, strict=True))
        case t.Function() as given, t.Function() as expected:
            return _shape(given) == _shape(expected)
    return source == target


def _shape(function: t.Function) -> tuple[object, ...]:
    types = (*function.parameters, *function.returns)
    return (function.is_external, len(function.parameters), *(t.located(type_, t.MEMORY) for type_ in types))


def common_type(left: t.Type, right: t.Type, project: Project) -> t.Type:
    if isinstance(left, t.Tuple) and isinstance(right, t.Tuple) and len(left.items) == len(right.items):
        pairs = zip(left.items, right.items, strict=True)
        return t.Tuple(tuple(common_type(natural_type(a), natural_type(b), project) for a, b in pairs))
    if isinstance(left, t.Reference) and isinstance(right, t.Reference) and left.location != right.location:
        left, right = t.located(left, t.MEMORY), t.located(right, t.MEMORY)
    for wide, narrow in ((left, right), (right, left)):
        if converts(narrow, natural_type(wide), project):
            return natural_type(wide)
    if isinstance(left, t.Address) and isinstance(right, t.Address):
        return t.ADDRESS
    raise Unsupported(f"{left} and {right} have no common type")
