"""Reading, writing and deleting attributes: descriptors, `__getattr__`, classes, modules and `super`."""

from __future__ import annotations

import _thread
import collections
import enum
import sys
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    GeneratorType,
    MemberDescriptorType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, NoReturn

from svm.languages.python.runtime import exception_fields, generators
from svm.languages.python.runtime.calls import UNBOUND, call, call_method
from svm.languages.python.runtime.cores import CORE, note_look_inside, note_use
from svm.languages.python.runtime.outside_reads import note_defaults, note_member
from svm.languages.python.runtime.own_attributes import STORED, Attributes, own_attribute, store
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    find_model,
    interpreted,
    lazy_primitive,
)
from svm.languages.python.runtime.routines import Bound, Closure
from svm.languages.python.values.base import (
    MISSING,
    SCALARS,
    Symbolic,
    fields_of,
    force,
    is_a,
    type_of,
)
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import lookup, members_of, writes_to
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Lazy
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Term, Value

_TUPLE_FIELD = type(vars(collections.namedtuple("Pair", "first"))["first"])
_ENUM_FIELDS = {id(vars(enum.Enum)[name]): f"_{name}_" for name in ("name", "value")}
_SHADOWABLE = frozenset({*UNBOUND, *SCALARS, type(MISSING)})
"""Classes of class attributes that an instance's own attribute takes precedence over."""
_IMMUTABLE_TYPE = 1 << 8
_LABELS: dict[str, type] = {
    "__name__": str,
    "__qualname__": str,
    "__doc__": object,
    "__module__": object,
    "__annotations__": dict,
    "__annotate__": object,
    "__type_params__": tuple,
}
"""The attributes of functions and classes that may be assigned, with the class that the value must have."""
_READ_FROM_HOST_CLASS = frozenset(
    f"__{name}__"
    for names in (
        "get set delete set_name del class_getitem init_subclass subclasshook",
        "hash index int float len iter next reversed contains getitem",
    )
    for name in names.split()
)
"""The special methods that some model looks for in the real class, where a path's writes do not show."""
_OF_GENERATORS_ONLY = frozenset(dir(GeneratorType)) - frozenset(dir(zip))
_OF_SOME_ITERATORS = ("__length_hint__", "__setstate__", "__copy__", "from_iterable")
_OF_THE_TREE_OF_LOGGERS = frozenset({"parent", "handlers", "loggerDict"})
"""All paths share the loggers that any has asked for, and none sees the root's implicit handler."""
_MODELS = "svm.languages.python.models."
_OF_PYTHON_CLASSES = frozenset({"__slots__", "__module__", "__doc__", "__weakref__", "__annotations__"})
"""What a model's class has only because it is written in Python, or has in place of the C class's own."""


class Super(Symbolic):
    """What `super()` gives: it looks names up in the receiver's classes that come `after` the given one."""

    __slots__ = ("after", "receiver")
    type = super

    def __init__(self, after: Any, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


def get_attribute(svm: SVM, value: Value, name: str) -> ValueOrCall:
    if type(value) is not Ref:
        value = force(svm, value)
        if type(value) is Super:
            return _inherited(svm, value, name)
        if type(value) is Bound:
            note_look_inside(svm, value.receiver, "looking into a method of")
            _check_method_has(svm, value.apparent_class, name)
    if type(value) is Ref:
        if value.type is GeneratorType and generators.is_stand_in(svm, value):
            _check_iterator_has(svm, name)
        elif value.type is Attributes:
            _check_dict_has(svm, name)
        elif name in _OF_PYTHON_CLASSES and value.type.__module__.startswith(_MODELS):
            svm.mark(f"{name} of a built-in object is not modelled")
    cls = type_of(value)
    members = members_of(svm, cls)
    if members[CORE] is not MISSING:
        note_use(svm, value, name)
    if members["__getattr__"] is not MISSING:
        return call(svm, _with_fallback, (value, name))
    if type(members["__getattribute__"]) is not WrapperDescriptorType:
        return _get(svm, value, name)
    if type(found := members[name]) in _SHADOWABLE and _may_remember(svm, cls):
        python_of(svm).classes.readable[cls, name] = found
    if type(value) is Ref and type(found) in _SHADOWABLE:
        own = fields_of(svm.memory, value).get(name, MISSING)
        if own is MISSING and type(found) in UNBOUND:
            return Bound(found, value)
        if own is not MISSING and type(own) is not Lazy:
            return own
    return get_plainly(svm, value, name)


def _may_remember(svm: SVM, cls: type) -> bool:
    """Whether what holds of this instance's class holds of all its instances, on all paths."""
    is_ordinary = type(cls) is type and cls is not GeneratorType and cls is not Attributes
    classes = python_of(svm).classes
    is_fixed = is_ordinary and cls in classes.members and not classes.was_written
    return is_fixed and lookup(svm, cls, CORE) is MISSING


def _check_iterator_has(svm: SVM, name: str) -> None:
    """A generator stands in for a built-in iterator, which has other attributes."""
    if name in _OF_GENERATORS_ONLY:
        throw(svm, AttributeError, f"'iterator' object has no attribute {name!r}")
    if name in _OF_SOME_ITERATORS:
        svm.hand_over(f"{name} of a built-in iterator is not modelled")


def _check_method_has(svm: SVM, cls: type, name: str) -> None:
    """A method that is written in C has no `__func__`, and does not pass other names on to it."""
    if cls is not Bound.type and name not in dir(cls):
        throw(svm, AttributeError, f"{cls.__name__!r} object has no attribute {name!r}")


def _check_dict_has(svm: SVM, name: str) -> None:
    """`Attributes` stands in for a dict, so only its own methods may see its other names."""
    is_own_method = svm.function.hidden and svm.function.name.startswith(("Attributes.", "DictLike."))
    if not (is_own_method or hasattr(dict, name)):
        throw(svm, AttributeError, f"'dict' object has no attribute {name!r}")


def _get(svm: SVM, value: Value, name: str) -> ValueOrCall:
    getter = lookup(svm, type_of(value), "__getattribute__")
    if type(getter) is not WrapperDescriptorType:
        return call_method(svm, getter, value, (name,))
    return get_plainly(svm, value, name)


def get_plainly(svm: SVM, value: Value, name: str) -> ValueOrCall:
    """What `object.__getattribute__` and its built-in overrides do."""
    cls = type_of(value)
    found = lookup(svm, cls, name)
    if found is not MISSING and type(found) not in UNBOUND and _is_data_descriptor(svm, found):
        return bind_member(svm, found, value, cls)
    if value is sys and (read := python_of(svm).outside.reader(svm, name)):
        return call(svm, read, ())
    if issubclass(cls, type):
        if name == "_value2member_map_" and issubclass(value, enum.Flag):
            svm.mark("the combinations that a Flag remembers are not modelled")
        own = lookup(svm, value, name)
        if own is not MISSING:
            return bind_member(svm, own, MISSING, value)
    elif (own := own_attribute(svm, value, name)) is not MISSING:
        if name in _OF_THE_TREE_OF_LOGGERS and cls.__module__ == "logging":
            svm.mark("the loggers and handlers that logging makes by itself are not modelled")
        return force(svm, own) if svm.program.options.lazy == "fork" else own
    return _absent(svm, value, name) if found is MISSING else bind_member(svm, found, value, cls)


def _absent(svm: SVM, value: Value, name: str) -> ValueOrCall:
    """What reading an attribute gives when neither the object nor its class has it."""
    if type(value) is Bound:
        return get_attribute(svm, value.function, name)
    if name == "__dict__" and is_a(value, _thread._local):
        return _attributes_of(svm, value)
    if type(value) is ModuleType:
        if (fallback := vars(value).get("__getattr__")) is not None:
            return call(svm, fallback, (name,))
        throw(svm, AttributeError, f"module {value.__name__!r} has no attribute {name!r}")
    if issubclass(type(value), type):
        throw(svm, AttributeError, f"type object {value.__name__!r} has no attribute {name!r}")
    getter = lookup(svm, type_of(value), "__getattribute__")
    forwards = type(getter) is WrapperDescriptorType and getter is not object.__getattribute__
    # Generic aliases, for example, forward what they lack to their origin.
    if forwards and _is_host(value) and name not in writes_to(svm, value):
        return host_call(svm, getter, value, name)
    _no_attribute(svm, value, name)


def _no_attribute(svm: SVM, value: Value, name: str) -> NoReturn:
    throw(svm, AttributeError, f"{type_name(value)!r} object has no attribute {name!r}")


def _is_host(value: Value) -> bool:
    return not issubclass(type(value), Ref | Term | Symbolic)


def _is_data_descriptor(svm: SVM, found: Value) -> bool:
    members = members_of(svm, type_of(force(svm, found)))
    can_write = members["__set__"] is not MISSING or members["__delete__"] is not MISSING
    return can_write and members["__get__"] is not MISSING


def bind_member(svm: SVM, found: Value, receiver: Value, owner: type) -> ValueOrCall:
    """A class attribute as seen from an instance, or from the class if the receiver is `MISSING`."""
    kind = type(found)
    if kind in UNBOUND:
        return found if receiver is MISSING else Bound(found, receiver)
    if kind is staticmethod:
        return found.__func__
    if kind is classmethod:
        inner = type_of(force(svm, found.__func__))
        if inner is not FunctionType and not callable(found.__func__) and hasattr(inner, "__get__"):
            svm.hand_over("a descriptor inside a classmethod is not modelled")
        return Bound(found.__func__, owner)
    if kind is ClassMethodDescriptorType:
        return Bound(found, owner) if find_model(found) else found.__get__(None, owner)
    if kind in (property, _TUPLE_FIELD, *STORED):
        return found if receiver is MISSING else _read_descriptor(svm, found, receiver)
    if id(found) in _ENUM_FIELDS and receiver is not MISSING:
        field = _ENUM_FIELDS[id(found)]
        return get_plainly(svm, receiver, field) if writes_to(svm, receiver) else getattr(receiver, field)
    return found if kind is BuiltinFunctionType else _bind_by_getter(svm, found, receiver, owner)


def _bind_by_getter(svm: SVM, found: Value, receiver: Value, owner: type) -> ValueOrCall:
    """Binds a class attribute of any other class, through its `__get__` if it has one."""
    getter = lookup(svm, type_of(force(svm, found)), "__get__")
    if getter is MISSING:
        return found
    if type(getter) is WrapperDescriptorType and find_model(getter) is None:
        if isinstance(found, property):
            return found if receiver is MISSING else _read_descriptor(svm, found, receiver)
        # A cached function, for example, binds as a plain one does.
        if callable(found) and not hasattr(type(found), "__set__"):
            return found if receiver is MISSING else Bound(found, receiver)
    return call(svm, getter, (found, None if receiver is MISSING else receiver, owner))


def _read_descriptor(svm: SVM, descriptor: Any, receiver: Value) -> ValueOrCall:
    if find_model(descriptor) is not None:
        return call(svm, find_model(descriptor), (receiver,))
    if isinstance(descriptor, property):
        if descriptor.fget is None:
            throw(svm, AttributeError, f"property of {type_name(receiver)!r} object has no getter")
        return call(svm, descriptor.fget, (receiver,))
    if type(descriptor) is _TUPLE_FIELD:
        return host_call(svm, descriptor.__get__, receiver)
    name = descriptor.__name__
    if name == "__dict__" and not issubclass(type(receiver), type):
        return _attributes_of(svm, receiver)
    if name == "__dict__":
        note_member(svm, receiver, name)
        if writes_to(svm, receiver):
            svm.hand_over("the __dict__ of a class that this path has changed is not modelled")
    if type(receiver) is FunctionType and name in ("__defaults__", "__kwdefaults__"):
        note_defaults(svm, receiver)
    getter: Value = receiver.fget if type(receiver) is property else None
    if type(getter) is Closure and name.startswith("__"):
        svm.hand_over(f"{name} of a property that was made on this path is not modelled")
    if _is_exception_field(descriptor):
        return exception_fields.read(svm, force(svm, receiver), name)
    stored = fields_of(svm.memory, receiver) if type(receiver) is Ref else writes_to(svm, receiver)
    if stored.get(name, MISSING) is not MISSING:
        return stored[name]
    if _is_host(receiver) and name not in stored:
        return host_call(svm, descriptor.__get__, receiver)
    if type(receiver) is Closure and receiver.label(name) is not MISSING:
        return receiver.label(name)
    if type(receiver) is Closure or (name not in stored and not _is_slot(descriptor)):
        svm.hand_over(f"{type_name(receiver)}.{name} is not modelled")
    _no_attribute(svm, receiver, name)


def _is_exception_field(descriptor: Any) -> bool:
    owner = descriptor.__objclass__
    return issubclass(owner, BaseException) and owner.__module__ == "builtins"


def _attributes_of(svm: SVM, value: Value) -> ValueOrCall:
    return call(svm, Attributes, (value,))


def _is_slot(descriptor: Any) -> bool:
    return "__slots__" in vars(descriptor.__objclass__)


def _inherited(svm: SVM, proxy: Super, name: str) -> ValueOrCall:
    receiver = proxy.receiver
    on_class = issubclass(type(receiver), type) and issubclass(receiver, proxy.after)
    cls = receiver if on_class else type_of(receiver)
    if name == "__class__":
        return super
    found = lookup(svm, cls, name, proxy.after)
    if found is MISSING:
        own = {"__thisclass__": proxy.after, "__self__": receiver, "__self_class__": cls}
        if name in own:
            return own[name]
        if name in vars(super):
            svm.hand_over(f"super.{name} is not modelled")
        _no_attribute(svm, proxy, name)
    nearest = lookup(svm, cls, name)
    if nearest is not found and type(nearest) is type(found) is MemberDescriptorType:
        svm.hand_over("a slot that a subclass declares again is not modelled")
    return bind_member(svm, found, MISSING if on_class else receiver, cls)


def set_attribute(svm: SVM, target: Value, name: str, value: Value) -> ValueOrCall:
    target = force(svm, target)
    members = members_of(svm, type_of(target))
    if members[CORE] is not MISSING:
        note_use(svm, target, name, is_write=True)
    setter = members["__setattr__"]
    if (
        setter is object.__setattr__
        and type(target) is Ref
        and type(members[name]) in _SHADOWABLE
        and target.type.__dictoffset__
    ):
        if _may_remember(svm, target.type):
            python_of(svm).classes.writable.add((target.type, name))
        store(svm, target, name, value)
        return None
    if type(setter) is not WrapperDescriptorType or setter.__name__ != "__setattr__":
        return call_method(svm, setter, target, (name, value))
    return set_plainly(svm, target, name, value)


def delete_attribute(svm: SVM, target: Value, name: str) -> ValueOrCall:
    target = force(svm, target)
    note_use(svm, target, name, is_write=True)
    deleter = lookup(svm, type_of(target), "__delattr__")
    if type(deleter) is not WrapperDescriptorType or deleter.__name__ != "__delattr__":
        return call_method(svm, deleter, target, (name,))
    return set_plainly(svm, target, name, MISSING)


def set_plainly(svm: SVM, target: Value, name: str, value: Value) -> ValueOrCall:
    """What `object.__setattr__` does, or with `MISSING` what `object.__delattr__` does."""
    cls = type_of(target)
    found, deleting = lookup(svm, cls, name), value is MISSING
    given = () if deleting else (value,)
    hook_name = "__delete__" if deleting else "__set__"
    if isinstance(found, property) and lookup(svm, type(found), hook_name) is vars(property)[hook_name]:
        accessor = found.fdel if deleting else found.fset
        if accessor is None:
            lacks = "deleter" if deleting else "setter"
            throw(svm, AttributeError, f"property {name!r} of {cls.__name__!r} object has no {lacks}")
        return call(svm, accessor, (target, *given))
    if type(found) is _TUPLE_FIELD:
        throw(svm, AttributeError, f"can't {'delete' if deleting else 'set'} attribute")
    if type(found) in STORED:
        if _is_exception_field(found) and name != "__dict__":
            exception_fields.write(svm, target, name, value)
            return None
        if name == "__dict__" and type(target) is Ref and type_of(force(svm, value)) is dict:
            svm.mark("an object was given a copy of the dict that was assigned to its __dict__")
            return call(svm, _replace_attributes, (target, value))
        if not (_is_slot(found) or _is_label(svm, target, name, value)) or name in ("__class__", "__dict__"):
            svm.hand_over(f"assigning to {cls.__name__}.{name} is not modelled")
    else:
        if (hook := _write_hook(svm, found, hook_name)) is not MISSING:
            return call_method(svm, hook, force(svm, found), (target, *given))
        _check_takes_attributes(svm, target, name)
    if deleting and type(found) in STORED and type(target) is not Ref:
        _read_descriptor(svm, found, target)  # This raises if the slot is empty.
    elif deleting and own_attribute(svm, target, name) is MISSING:
        _no_attribute(svm, target, name)
    store(svm, target, name, value)
    return None


def _write_hook(svm: SVM, found: Value, name: str) -> Value:
    """A class attribute's `__set__` or `__delete__`. Having either makes it answer for both."""
    cls = type_of(force(svm, found))
    hooks = {hook: lookup(svm, cls, hook) for hook in ("__set__", "__delete__")}
    if hooks[name] is MISSING and any(hook is not MISSING for hook in hooks.values()):
        throw(svm, AttributeError, name)
    return hooks[name]


def _is_label(svm: SVM, target: Value, name: str, value: Value) -> bool:
    """Whether this assignment only gives a function or a class a new name, or the like."""
    is_own_class = is_a(target, type) and not target.__flags__ & _IMMUTABLE_TYPE
    if (
        name not in _LABELS
        or value is MISSING
        or not (is_own_class or is_a(target, (FunctionType, property)))
    ):
        return False
    value = force(svm, value)
    if is_own_class and name == "__name__":
        # CPython refuses a NUL or a lone surrogate.
        return type(value) is str and value.isprintable()
    return is_a(value, _LABELS[name])


def _check_takes_attributes(svm: SVM, target: Value, name: str) -> None:
    cls = type_of(target)
    if issubclass(cls, type):
        if target.__flags__ & _IMMUTABLE_TYPE:
            throw(svm, TypeError, f"cannot set {name!r} attribute of immutable type {target.__name__!r}")
        if name in _READ_FROM_HOST_CLASS:
            svm.hand_over(f"assigning to {name} of a class is not modelled")
    elif not cls.__dictoffset__ and not issubclass(cls, _thread._local):
        if cls.__module__ != "builtins" and "__slots__" not in vars(cls):
            svm.hand_over(f"assigning to {cls.__name__}.{name} is not modelled")
        _no_attribute(svm, target, name)


# Primitives


_get_first = lazy_primitive(_get)


@lazy_primitive
def _fall_back(svm: SVM, value: Value, name: str) -> ValueOrCall:
    return call_method(svm, lookup(svm, type_of(value), "__getattr__"), value, (name,))


# Interpreted code


@interpreted
def _with_fallback(value: Any, name: str) -> Any:
    try:
        return _get_first(value, name)
    except AttributeError:
        pass
    return _fall_back(value, name)


@interpreted
def _replace_attributes(owner: Any, attributes: dict[str, Any]) -> None:
    vars(owner).clear()
    vars(owner).update(attributes)
