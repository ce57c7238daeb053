"""`x.name` and `x.name = value`, quickly where `attributes` has found the class to be plain."""

from __future__ import annotations

from svm.languages.python.runtime.attributes import get_attribute, set_attribute
from svm.languages.python.runtime.calls import UNBOUND
from svm.languages.python.runtime.registry import ValueOrCall
from svm.languages.python.runtime.routines import Bound
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Lazy
from svm.machine.memory import Record
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_UNKNOWN = object()
_WITHOUT_ATTRIBUTES = frozenset({str, list, dict, set})
"""Common classes whose instances have no attributes of their own."""


def read_attribute(svm: SVM, value: Value, name: str) -> ValueOrCall:
    if type(value) is Ref and type(value.type) is type:
        cls = value.type
    elif type(value) is str:
        cls = str
    else:
        return get_attribute(svm, value, name)
    found = python_of(svm).classes.readable.get((cls, name), _UNKNOWN)
    if cls in _WITHOUT_ATTRIBUTES:
        own = MISSING
    elif found is not _UNKNOWN and type(content := svm.memory.load(value)) is Record:
        own = content.fields.get(name, MISSING)
    else:
        return get_attribute(svm, value, name)
    if own is MISSING:
        return Bound(found, value) if type(found) in UNBOUND else get_attribute(svm, value, name)
    return get_attribute(svm, value, name) if type(own) is Lazy else own


def write_attribute(svm: SVM, target: Value, name: str, value: Value) -> ValueOrCall:
    if (
        type(target) is Ref
        and type(target.type) is type
        and (target.type, name) in python_of(svm).classes.writable
        and type(content := svm.memory.load(target)) is Record
        and value is not MISSING
    ):
        svm.memory = svm.memory.with_content(target.address, content.set(name, value))
        return None
    return set_attribute(svm, target, name, value)
