"""What registers hold.

A value is a host object, a `Term` (int, bool or float), a host tuple of values, a `Symbolic`, or a `Ref`
to something mutable. Lazy inputs and mutable host containers stand for a `Ref` until `force` makes it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import CellType, MemberDescriptorType
from typing import TYPE_CHECKING, Any, TypeVar

from svm.ir.function import UNSET
from svm.languages.python.values.summarising import note_first_look
from svm.machine.memory import Memory, Record, SlotFamily
from svm.machine.svm import SVM
from svm.terms.integers import from_bool
from svm.terms.references import Ref
from svm.terms.term import BOOL, FLOAT, INT, Term, Value

if TYPE_CHECKING:
    from svm.languages.python.values.views import View
    from svm.machine.svm import SVM

Adopter = TypeVar("Adopter", bound=Callable[..., Any])


class Sentinel:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<{self.name}>"


MISSING: Any = Sentinel("missing")
"""An argument that was not given, or an attribute that is not there."""
DONE: Any = Sentinel("done")
"""What stepping an exhausted iterator gives."""

SCALARS = frozenset({int, bool, float, complex, str, bytes, type(None), range, type(...)})
TERM_TYPES: dict[Any, type] = {INT: int, BOOL: bool, FLOAT: float}


class Viewable:
    """Something a `View` can show: a `Symbolic`, or the immutable content of a heap object of class `cls`."""

    __slots__ = ()

    def concrete(self, view: View, cls: type) -> Any:
        """The host value, from `view.evaluate` of each term and `view.concrete` of each item."""
        raise NotImplementedError

    def describe(self, view: View, cls: type) -> str:
        """One line in terms of the inputs, from `view.describe` of each item."""
        return f"<{cls.__name__}>"

    def children(self, view: View) -> list[tuple[str, Value]]:
        return []


class Symbolic(Viewable):
    """An immutable value that no host object can stand for. `type` is its Python class."""

    __slots__ = ()

    type: Any


class Deferred(Symbolic):
    """A value whose class is not known until it is forced."""

    __slots__ = ()

    def force(self, svm: SVM) -> Value:
        raise NotImplementedError


class DerivedInt(Symbolic):
    """An instance of a subclass of int, whose number is a term."""

    def __init__(self, cls: type, number: Term) -> None:
        self.type, self.number = cls, number

    def concrete(self, view: View, cls: Any) -> Any:
        return int.__new__(cls, view.evaluate(self.number))

    def describe(self, view: View, cls: type) -> str:
        return f"{cls.__name__}({view.describe(self.number)})"


def type_of(value: Value) -> Any:
    """The Python class of a forced value."""
    kind = type(value)
    if kind is Term:
        return TERM_TYPES[value.sort]
    return value.type if kind is Ref or issubclass(kind, Symbolic) else kind


def is_a(value: Value, classes: type | tuple[type, ...]) -> bool:
    """`isinstance` for a forced value and built-in classes."""
    return issubclass(type_of(value), classes)


def as_int(value: Value) -> Value:
    """A forced int, bool or int subclass as a plain int or an INT term; `None` for anything else."""
    if type(value) is Term:
        if value.sort is INT:
            return value
        return from_bool(value) if value.sort is BOOL else None
    if type(value) is int:
        return value
    if type(value) is DerivedInt:
        return value.number
    return int.__add__(value, 0) if issubclass(type(value), int) else None


def is_plain(value: Value) -> bool:
    """Whether a value is concrete and deeply immutable.

    The host's own operations on such a value are exact, and run no user code.
    """
    kind = type(value)
    if kind in SCALARS:
        return True
    if kind is slice:
        return is_plain((value.start, value.stop, value.step))
    return kind is tuple and all(type(item) in SCALARS or is_plain(item) for item in value)


ADOPTED: SlotFamily[int, tuple[Ref, object] | None] = SlotFamily("adopted", None, is_memo=True)
"""By the id of a mutable host object: the path's copy, and the object itself, which keeps that id its own."""
SHARED_DICT = "a __dict__ that the import left under a second name is taken for two objects"
EXTRA_FIELDS: SlotFamily[int, dict[str, Value]] = SlotFamily("extra fields", {})
"""By address: the attributes of an object whose content is no `Record`, such as a subclass of list."""
_adopters: dict[type, Callable[[SVM, Any], Any]] = {}
SETTLED = frozenset({*SCALARS, Term, Ref, tuple, type, type(type_of)})


def adopts(*classes: type) -> Callable[[Adopter], Adopter]:
    """Registers `content(svm, host)`, the heap content of a mutable host object. Items stay as they are."""

    def register(content: Adopter) -> Adopter:
        _adopters.update(dict.fromkeys(classes, content))
        return content

    return register


def force(svm: SVM, value: Value) -> Value:
    """The value with a known class. It may fork or detour, so call it before any other work."""
    kind = type(value)
    if kind in SETTLED:
        return value
    if issubclass(kind, Symbolic):
        return value.force(svm) if issubclass(kind, Deferred) else value
    for base in kind.__mro__:
        if base in _adopters:
            return _adopt(svm, value, _adopters[base])
    return value


def _adopt(svm: SVM, host: Any, content: Callable[[SVM, Any], Any]) -> Value:
    known = svm.get(ADOPTED[id(host)])
    if known is not None:
        return known[0]
    start = svm.memory.allocated
    reference = svm.allocate(type(host), content(svm, host))
    svm.set(ADOPTED[id(host)], (reference, host))
    is_of_a_module = type(host) is dict and "__builtins__" in host
    if is_of_a_module or getattr(host, "__dict__", None) is host:
        svm.mark(SHARED_DICT)
    if fields := {**getattr(host, "__dict__", {}), **_slots_of(host)}:
        set_fields(svm, reference, {**fields, **fields_of(svm.memory, reference)})
    note_first_look(svm, start)
    return reference


def _slots_of(host: Any) -> dict[str, Any]:
    filled = {}
    for base in type(host).__mro__:
        for name, member in vars(base).items() if "__slots__" in vars(base) else ():
            if type(member) is MemberDescriptorType:
                with suppress(AttributeError):
                    filled[name] = member.__get__(host)
    return filled


def fields_of(memory: Memory, reference: Ref) -> dict[str, Value]:
    """An object's own attributes; never change the result. Names in `<>` are the VM's notes."""
    content = memory.load(reference)
    return content.fields if type(content) is Record else memory.get(EXTRA_FIELDS[reference.address])


def set_fields(svm: SVM, reference: Ref, fields: dict[str, Value]) -> None:
    if type(svm.load(reference)) is Record:
        svm.store(reference, Record(reference.type, fields))
    else:
        svm.set(EXTRA_FIELDS[reference.address], fields)


def set_field(svm: SVM, reference: Ref, name: str, value: Value) -> None:
    set_fields(svm, reference, {**fields_of(svm.memory, reference), name: value})


@adopts(CellType)
def host_cell_value(svm: SVM | None, cell: CellType) -> Value:
    try:
        return cell.cell_contents
    except ValueError:
        return UNSET
