"""`dir` of an instance."""

from __future__ import annotations

from svm.languages.python.runtime.registry import model
from svm.languages.python.sequences.lists import new_list
from svm.languages.python.values.base import MISSING, fields_of
from svm.languages.python.values.host_attributes import lookup, writes_to
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_HOOKS = ("__dir__", "__getattribute__", "__class__")


@model(dir)
def _names(svm: SVM, value: Value, /) -> Value:
    is_ordinary = (
        type(value) is Ref
        and not any(cls.__module__.startswith("svm.") or writes_to(svm, cls) for cls in value.type.__mro__)
        and all(lookup(svm, value.type, name) is vars(object)[name] for name in _HOOKS)
        and lookup(svm, value.type, "__getattr__") is MISSING
        and not issubclass(value.type, BaseException)
    )
    if not is_ordinary:
        svm.hand_over("dir is modelled only for an ordinary instance")
    own = [
        name for name, item in fields_of(svm.memory, value).items() if name[:1] != "<" and item is not MISSING
    ]
    return new_list(svm, sorted({*own, *(name for cls in value.type.__mro__ for name in vars(cls))}))
