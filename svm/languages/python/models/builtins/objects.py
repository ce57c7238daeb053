"""`object`, `type`, functions and the built-ins that look into objects."""

from __future__ import annotations

import functools
import sys
import types
import typing
from types import FunctionType, MethodType
from typing import Any

from svm.languages.python.models.builtins.class_checks import is_in_own_code
from svm.languages.python.runtime import attributes, calls, generators, protocols
from svm.languages.python.runtime.calls import Pending, call
from svm.languages.python.runtime.cores import note_use
from svm.languages.python.runtime.outside_reads import note_subclasses
from svm.languages.python.runtime.own_attributes import check_not_reserved, own_names
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    lazy_primitive,
    methods,
    model,
    model_code,
    primitive,
)
from svm.languages.python.runtime.routines import Bound
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, as_int, force, is_a, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, ite
from svm.terms.references import Ref
from svm.terms.term import Value

_NO_NAME = "…"


# Classes


@model(type.__call__, forced=1)
def _instantiate(svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> ValueOrCall:
    return calls.construct(svm, cls, args, keywords)


@model(object.__new__, forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> Value:
    if (args or keywords) and (
        lookup(svm, cls, "__new__") is not object.__new__ or lookup(svm, cls, "__init__") is object.__init__
    ):
        throw(svm, TypeError, "object.__new__() takes exactly one argument (the type to instantiate)")
    if not isinstance(cls, type) or any(map(_has_built_in_new, cls.__mro__[:-1])):
        svm.hand_over("object.__new__ is not modelled for a built-in class, or a subclass of one")
    return calls.allocate(svm, cls)


def _has_built_in_new(cls: type) -> bool:
    return type(vars(cls).get("__new__")) is types.BuiltinFunctionType


@model(object.__init__, forced=1)
def _initialize(svm: SVM, value: Value, /, *args: Value, **keywords: Value) -> None:
    cls = type_of(value)
    takes_more = (
        lookup(svm, cls, "__init__") is object.__init__ and lookup(svm, cls, "__new__") is not object.__new__
    )
    if (args or keywords) and not takes_more:
        throw(svm, TypeError, "object.__init__() takes exactly one argument (the instance to initialize)")


@model_code(functools.singledispatch(repr).dispatch.__code__)
def _dispatch(dispatch: Any, svm: SVM, cls: type) -> Value:
    return host_call(svm, dispatch, cls)


@model_code(functools.singledispatch(repr).register.__code__)
def _register(register: Any, svm: SVM, /, *args: Value, **keywords: Value) -> Value:
    svm.hand_over("registering with singledispatch after the import is not modelled")


@interpreted_model(typing.NewType.__call__)
def _as_new_type(value: Any, /) -> Any:
    return value


@model(super)
def _super(svm: SVM, after: Value, receiver: Value, /) -> Value:
    if not isinstance(after, type) or receiver is None:
        svm.hand_over("super() is not modelled for these arguments")
    if not (is_a(receiver, after) or (isinstance(receiver, type) and issubclass(receiver, after))):
        throw(svm, TypeError, "super(type, obj): obj must be an instance or subtype of type")
    return attributes.Super(after, receiver)


def _on_host(function: Any, svm: SVM, *args: Value, **keywords: Value) -> Value:
    """Runs for real a callable that only holds its arguments, or looks at classes."""
    if any(type(each) is Ref for each in (*args, *keywords.values())):
        svm.mark("the attributes that a built-in copies from an object that it wraps were not read")
    return host_call(svm, function, *args, **keywords)


for _function in (
    property,
    staticmethod,
    classmethod,
    *methods(property, "getter", "setter", "deleter"),
    *methods(type, "__repr__", "__or__", "__ror__", "mro"),
    *methods(types.UnionType, "__or__", "__ror__"),
):
    model(_function)(functools.partial(_on_host, _function))


@model(methods(type, "__subclasses__"))
def _subclasses(svm: SVM, cls: Value, /) -> Value:
    note_subclasses(svm)
    found = _on_host(type.__subclasses__, svm, cls)
    if any("<locals>" in each.__qualname__ for each in found):
        svm.mark("a subclass that is local to a function may have been made on another path")
    return found


@model(methods(classmethod, "__get__"))
def _bind_class_method(svm: SVM, method: Value, instance: Value, owner: Value, /) -> Value:
    if (
        type(method) is not classmethod
        or type(method.__func__) is not FunctionType
        or not isinstance(owner, type)
    ):
        svm.hand_over("classmethod.__get__ is not modelled for these arguments")
    return Bound(method.__func__, owner)


# Attributes


def _name(svm: SVM, name: Value) -> str:
    if not is_a(name, str):
        throw(svm, TypeError, f"attribute name must be string, not {type_name(name)!r}")
    settled: str = text.settle(svm, name, "an attribute's name was fixed to one value")
    check_not_reserved(svm, settled)
    return settled


@model(getattr, forced=2)
def _getattr(svm: SVM, value: Value, name: Value, default: Value = Pending, /) -> ValueOrCall:
    if isinstance(name, text.Text) and (names := _attribute_names(svm, value)) is not None:
        name = next((known for known in names if svm.decide(text.equal(svm, name, known))), _NO_NAME)
    if default is Pending:  # Interpreted code passes `MISSING` itself as a default.
        return attributes.get_attribute(svm, value, _name(svm, name))
    return call(svm, _attribute_or, (value, _name(svm, name), default))


def _attribute_names(svm: SVM, value: Value) -> list[str] | None:
    """Every name that the object has, unless it can make up more."""
    cls = type_of(value)
    if lookup(svm, cls, "__getattr__") is not MISSING or not (
        type(value) is Ref or cls in (type, types.ModuleType)
    ):
        return None
    owners = (*cls.__mro__, *(value.__mro__ if cls is type else (value,)))
    names = dict.fromkeys(name for owner in owners for name in own_names(svm, owner))
    is_plain_lookup = type(lookup(svm, cls, "__getattribute__")) is types.WrapperDescriptorType
    return (
        sorted(names, key=lambda name: name.startswith("__"))
        if is_plain_lookup and "__getattr__" not in names
        else None
    )


@interpreted
def _attribute_or(value: Any, name: str, default: Any) -> Any:
    try:
        return getattr(value, name)
    except AttributeError:
        return default


@interpreted_model(hasattr)
def _hasattr(value: Any, name: Any, /) -> bool:
    return getattr(value, name, MISSING) is not MISSING


@interpreted_model(setattr)
def _setattr(target: Any, name: Any, value: Any, /) -> None:
    _set_by_name(target, name, value)


@interpreted_model(delattr)
def _delattr(target: Any, name: Any, /) -> None:
    _delete_by_name(target, name)


@lazy_primitive
def _set_by_name(svm: SVM, target: Value, name: Value, value: Value) -> ValueOrCall:
    return attributes.set_attribute(svm, target, _name(svm, force(svm, name)), value)


@lazy_primitive
def _delete_by_name(svm: SVM, target: Value, name: Value) -> ValueOrCall:
    return attributes.delete_attribute(svm, target, _name(svm, force(svm, name)))


_OWNERS = (object, type, BaseException, types.ModuleType, types.SimpleNamespace)


@model(methods((*_OWNERS[1:], dict, list, tuple, set, str), "__getattribute__"))
def _getattribute(svm: SVM, value: Value, name: Value, /) -> ValueOrCall:
    note_use(svm, value, _name(svm, name))
    return attributes.get_plainly(svm, value, _name(svm, name))


@model(methods(object, "__getattribute__"))
def _get_from_instance(svm: SVM, value: Value, name: Value, /) -> ValueOrCall:
    if is_a(value, type):
        svm.hand_over("object.__getattribute__ of a class is not modelled")
    return _getattribute(svm, value, name)


@model(methods(_OWNERS[1:], "__setattr__", "__delattr__"), forced=2)
def _set_plainly(svm: SVM, target: Value, name: Value, value: Value = MISSING, /) -> ValueOrCall:
    note_use(svm, target, _name(svm, name), is_write=True)
    return attributes.set_plainly(svm, target, _name(svm, name), value)


@model(methods(object, "__setattr__", "__delattr__"), forced=2)
def _set_on_instance(svm: SVM, target: Value, name: Value, value: Value = MISSING, /) -> ValueOrCall:
    if is_a(target, type):
        throw(svm, TypeError, f"can't apply this __setattr__ to {type_name(target)} object")
    return _set_plainly(svm, target, name, value)


@model(methods((FunctionType, types.WrapperDescriptorType, types.MethodDescriptorType), "__get__"))
def _bind(svm: SVM, function: Value, receiver: Value, owner: Value = None, /) -> Value:
    if receiver is None and owner is None:
        throw(svm, TypeError, "__get__(None, None) is invalid")
    if receiver is not None and not is_a(receiver, getattr(function, "__objclass__", object)):
        svm.hand_over("binding a built-in method to an object of another class is not modelled")
    return function if receiver is None else Bound(function, receiver)


@model(MethodType)
def _method(svm: SVM, function: Value, receiver: Value, /) -> Value:
    if not _callable(svm, function):
        throw(svm, TypeError, "first argument must be callable")
    if receiver is None:
        throw(svm, TypeError, "instance must not be None")
    method = Bound(function, receiver)
    if method.apparent_class is not MethodType and is_in_own_code(svm):
        svm.mark("a MethodType of a built-in method was taken to be that method")
    return method


@model(methods(MethodType, "__self__"))
def _receiver(svm: SVM, method: Any) -> Value:
    return method.receiver if type(method) is Bound else method.__self__


@model(methods(MethodType, "__func__"))
def _unbound(svm: SVM, method: Any) -> Value:
    return method.function if type(method) is Bound else method.__func__


_function_of = primitive(_unbound)


@interpreted_model(methods(MethodType, "__eq__"))
def _same_method(method: Any, other: Any, /) -> Any:
    if type(other) is not MethodType:
        return NotImplemented
    return _function_of(method) is _function_of(other) and method.__self__ is other.__self__


@model(methods((FunctionType, MethodType), "__call__"), forced=0)
def _call(svm: SVM, function: Value, /, *args: Value, **keywords: Value) -> ValueOrCall:
    return call(svm, function, args, keywords)


@model(callable)
def _callable(svm: SVM, value: Value, /) -> bool:
    return lookup(svm, type_of(value), "__call__") is not MISSING


# Comparing and hashing


@model(object.__eq__)
def _equal(svm: SVM, left: Value, right: Value, /) -> Value:
    return True if protocols.identical(svm, left, right) is True else NotImplemented


@interpreted_model(object.__ne__, methods(MethodType, "__ne__"))
def _unequal(left: Any, right: Any, /) -> Any:
    same = protocols.special(left, "__eq__", right)
    return same if same is NotImplemented else not same


@model(methods(object, "__lt__", "__le__", "__gt__", "__ge__"), forced=0)
def _unordered(svm: SVM, left: Value, right: Value, /) -> Value:
    return NotImplemented


@model(id, object.__hash__)
def _id(svm: SVM, value: Value, /) -> int:
    svm.mark("the result of id() or hash() differs from run to run")
    return value.address * 16 if type(value) is Ref else id(value)


@model(hash)
def _hash(svm: SVM, value: Value, /) -> ValueOrCall:
    method = lookup(svm, type_of(value), "__hash__")
    if method is None:
        throw(svm, TypeError, f"unhashable type: {type_name(value)!r}")
    if not isinstance(method, types.WrapperDescriptorType):
        return call(svm, _own_hash, (value,))
    if method is object.__hash__:
        return _id(svm, value)
    if (number := as_int(value)) is not None:
        return _hash_of_int(number)
    svm.mark("the result of id() or hash() differs from run to run")
    if is_a(value, tuple):
        return call(svm, _hash_items, (value,))
    if is_plain(value):
        return hash(value)
    return _id(svm, value) if type(value) is Ref else 0


@interpreted
def _own_hash(value: Any) -> Any:
    result = protocols.special(value, "__hash__")
    if not isinstance(result, int):
        raise TypeError("__hash__ method should return an integer")
    return _fitted_hash(result)


@primitive
def _fitted_hash(svm: SVM, result: Value) -> Value:
    number = as_int(result)
    fits = and_(integers.ge(number, -sys.maxsize - 1), integers.le(number, sys.maxsize))
    return ite(and_(fits, integers.ne(number, -1)), number, _hash_of_int(number))


def _hash_of_int(number: Value) -> Value:
    rest = integers.mod(integers.absolute(number), sys.hash_info.modulus)
    signed = ite(integers.lt(number, 0), integers.neg(rest), rest)
    return ite(integers.eq(signed, -1), -2, signed)


@interpreted
def _hash_items(items: Any) -> int:
    result = 0
    for item in items:
        result = result * 31 + hash(item)
    return result


@model(methods((object, FunctionType, MethodType, types.GeneratorType), "__repr__"))
def _repr(svm: SVM, value: Value, /) -> Value:
    """The default `repr`. It holds an address, so looking at it marks the path; showing it does not."""
    if type_of(value) is MethodType:
        svm.mark("the text of a method holds that of its object, which was not made")
    if generators.is_stand_in(svm, value):
        svm.mark("the text of a built-in iterator may hold that of its items, which was not made")
    shown = f"<{type_of(value).__module__}.{type_of(value).__qualname__} object at 0x7f0000000000>"

    def codes(svm: SVM) -> Any:
        svm.mark("the default repr of an object holds its address")
        return text.codes(svm, shown)

    def example(view: Any) -> str:
        if isinstance(view, View):
            view.lossy = True
        return shown

    return text.deferred(str, codes, example, lambda show: repr(shown))
