"""`operator`."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable
from typing import Any

from svm.languages.python.models.builtins.operands import to_machine_int
from svm.languages.python.models.stdlib.pure_python import model_by_twin
from svm.languages.python.runtime.calls import give_up
from svm.languages.python.runtime.protocols import converted, has_special, to_index
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, primitive
from svm.languages.python.values.base import fields_of
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_twin = model_by_twin("operator", "index", "length_hint", "concat", "iconcat")
_SEQUENCES = (str, bytes, bytearray, list, tuple, deque)


def _on_sequences(twin: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @interpreted
    def concatenate(left: Any, right: Any, /) -> Any:
        # The twin uses `+`, which C does only as a last resort, and never for a mapping.
        may_add = has_special(right, "__radd__") and type(right) not in (int, bool, float)
        if has_special(left, "__getitem__") and (type(left) not in _SEQUENCES or may_add):
            give_up("concatenating what is no built-in sequence")
        return twin(left, right)

    return concatenate


for _name in ("concat", "iconcat"):
    interpreted_model(getattr(operator, _name))(_on_sequences(_twin[_name]))


@interpreted_model(operator.index)
def _index(value: Any, /) -> Any:
    if isinstance(value, int) or not has_special(value, "__index__"):
        return to_index(value)
    return converted(value, "__index__", int)


@interpreted_model(operator.length_hint)
def _length_hint(value: Any, default: int = 0, /) -> Any:
    to_machine_int(default)
    try:
        return len(value)
    except TypeError:
        return _unknown_hint()


_unknown_hint = primitive(lambda svm: svm.hand_over("an iterator's length hint is not modelled"))
_getter = primitive(
    lambda svm, cls, args, kwargs: svm.create_object(cls, {"<args>": args, "<kwargs>": kwargs})
)


@primitive
def _arguments(svm: SVM, getter: Value) -> Value:
    """What a getter was made with."""
    if type(getter) is Ref:
        fields = fields_of(svm.memory, getter)
        return fields["<args>"], fields["<kwargs>"]
    maker, args = getter.__reduce__()
    return (*getattr(maker, "args", ()), *args), getattr(maker, "keywords", {})


def _maker(cls: type) -> Callable[..., Any]:
    @interpreted
    def make(first: Any, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs and cls is not operator.methodcaller:
            raise TypeError(f"{cls.__name__}() takes no keyword arguments")
        names = (first, *args) if cls is operator.attrgetter else (first,)
        if cls is not operator.itemgetter and not all(isinstance(name, str) for name in names):
            raise TypeError("the name must be a string")
        return _getter(cls, (first, *args), kwargs)

    return make


for _cls in (operator.itemgetter, operator.attrgetter, operator.methodcaller):
    interpreted_model(_cls)(_maker(_cls))


@interpreted_model(methods(operator.itemgetter, "__call__"))
def _get_items(self: Any, value: Any, /) -> Any:
    keys = _arguments(self)[0]
    return value[keys[0]] if len(keys) == 1 else tuple([value[key] for key in keys])


@interpreted
def _follow(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = getattr(value, name)
    return value


@interpreted_model(methods(operator.attrgetter, "__call__"))
def _get_attributes(self: Any, value: Any, /) -> Any:
    paths = _arguments(self)[0]
    return _follow(value, paths[0]) if len(paths) == 1 else tuple([_follow(value, path) for path in paths])


@interpreted_model(methods(operator.methodcaller, "__call__"))
def _call_method(self: Any, value: Any, /) -> Any:
    args, kwargs = _arguments(self)
    return getattr(value, args[0])(*args[1:], **kwargs)
