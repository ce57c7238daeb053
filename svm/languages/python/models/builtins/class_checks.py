"""`type`, `isinstance` and `issubclass`: which class the program sees a value as."""

from __future__ import annotations

import abc
import sys
import types
import typing
from contextlib import nullcontext
from types import FunctionType
from typing import Any

from svm.languages.python.runtime import calls, generators
from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.cores import CORE, note_look_inside, note_use
from svm.languages.python.runtime.own_attributes import Attributes
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    methods,
    model,
)
from svm.languages.python.runtime.routines import Bound
from svm.languages.python.values.base import MISSING, SCALARS, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import WRITTEN, lookup, writes_to
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_SOME_ITERATOR: type = type(iter([]))
_OWN_CLASS = vars(object)["__class__"]
_NO_HOOK = vars(object)["__subclasshook__"]
_HOST_CHECKS = ("builtins", "abc", "typing", "typing_extensions", "enum")
_HOMES_OF_STAND_INS = tuple(
    f"svm.languages.python.{home}" for home in ("adapters.", "models.", "runtime.delegation")
)


@model(type)
def _type(svm: SVM, value: Value, /) -> Value:
    cls = _apparent_class(svm, value)
    if cls is _SOME_ITERATOR and not svm.function.hidden:
        svm.mark("the class of a built-in iterator is not modelled")
    if not _is_stand_in(type_of(value)):
        return type_of(value) if svm.function.hidden else cls
    # Libraries ask for the class to call its methods, so they need ours.
    if is_in_own_code(svm):
        svm.mark("the class of a stand-in is not the real one")
    return type_of(value)


def is_in_own_code(svm: SVM) -> bool:
    return not svm.function.hidden and python_of(svm).loaded.owns(svm.span.file)


def _is_stand_in(cls: type) -> bool:
    """Whether the class is ours, or has a core. It may name the real one as its `__class__`."""
    return type(cls) is type and (
        str(vars(cls).get("__module__")).startswith(_HOMES_OF_STAND_INS) or hasattr(cls, CORE)
    )


def _apparent_class(svm: SVM, value: Value) -> Any:
    """The class that the program sees: hidden generators stand for C iterators, `Attributes` for a dict."""
    cls = type_of(value)
    if generators.is_stand_in(svm, value):
        return _SOME_ITERATOR
    if cls is types.CoroutineType and type(value) is Ref and svm.load(value).function.hidden:
        if not svm.function.hidden:
            svm.mark("the class of a built-in awaitable is not modelled")
        return cls
    if type(value) is Bound:
        note_look_inside(svm, value.receiver, "the class of a method of")
        return value.apparent_class
    if type(value) is Ref and not svm.function.hidden and _is_stand_in(cls):
        return vars(cls).get("__class__", cls)
    return dict if cls is Attributes and not svm.function.hidden else cls


model(methods(object, "__class__"))(_type)


def _options(classes: Any) -> list[Any]:
    if type(classes) is tuple:
        return [option for part in classes for option in _options(part)]
    is_union = typing.get_origin(classes) in (types.UnionType, typing.Union)
    return _options(classes.__args__) if is_union else [classes]


@interpreted
def _is_or_claims_to_be(value: Any, classes: tuple[type, ...], is_for_model: bool) -> bool:
    """A proxy or a mock counts as an instance of the class that its `__class__` gives, too."""
    for cls in classes:
        if type(value) is cls or (type(cls) is type and issubclass(type(value), cls)):
            return True
        claimed = value.__class__
        if issubclass(type(value), cls):
            return True
        if isinstance(claimed, type) and issubclass(claimed, cls):
            # C code goes by the true class, and a model does not say whether it stands for C code.
            if is_for_model and cls.__module__ == "builtins":
                give_up(f"an object that only claims to be a {cls.__name__}, given to a built-in,")
            return True
    return False


@model(isinstance)
def _isinstance(svm: SVM, value: Value, classes: Value, /) -> ValueOrCall:
    cls = _apparent_class(svm, value)
    is_of_a_stand_in = type(value) is Ref and not svm.function.hidden and _is_stand_in(cls)
    if is_of_a_stand_in and not all(type(each) is type and each in SCALARS for each in _options(classes)):
        note_use(svm, value, "__class__")
    if lookup(svm, cls, "__class__") is not _OWN_CLASS and not _is_stand_in(cls):
        if all(type(option) in (type, abc.ABCMeta) for option in _options(classes)):
            return calls.call(
                svm, _is_or_claims_to_be, (value, tuple(_options(classes)), svm.function.hidden)
            )
        svm.hand_over(f"isinstance of a {cls.__name__}, which has a __class__ of its own, is not modelled")
    if type(classes) is type and cls is not _SOME_ITERATOR:
        return classes in cls.__mro__
    options = _options(classes)
    if cls is _SOME_ITERATOR and any(map(_is_built_in_iterator, options)):
        svm.hand_over("the class of a built-in iterator is not modelled")
    for position, option in enumerate(options):
        if option is cls:  # CPython does not ask the metaclass then.
            return True
        _check_is_no_imitation(svm, option)
        if not isinstance(option, type) and type(option).__module__ != "typing":
            throw(svm, TypeError, "isinstance() arg 2 must be a type, a tuple of types, or a union")
        if option is Any:
            throw(svm, TypeError, "typing.Any cannot be used with isinstance()")
        _note_stale_hooks(svm, cls, option)
        check = lookup(svm, type(option), "__instancecheck__")
        if (
            getattr(option, "_is_protocol", False)
            and option not in cls.__mro__
            and option._is_runtime_protocol
        ):
            return _check_protocol(svm, value, option, tuple(options[position + 1 :]))
        if type(check) is FunctionType and check.__module__ not in _HOST_CHECKS:
            return call(svm, _passes, (check, option, value, tuple(options[position + 1 :])))
        # A plain class runs none of the program's code to answer, and entering its world is slow.
        with nullcontext() if type(option) is type else python_of(svm).loaded.world.active():
            if host_call(svm, issubclass, cls, option):
                return True
    return False


def _check_is_no_imitation(svm: SVM, cls: Value) -> None:
    """An object of the program's may pass for a class, through `__bases__` or checks of its own."""
    known = ("builtins",) if type(cls) is Ref else (*_HOST_CHECKS, "types", "collections.abc")
    if not isinstance(cls, type) and type_of(cls).__module__ not in known:
        svm.hand_over(f"a {type_name(cls)} in the place of a class is not modelled")


def _note_stale_hooks(svm: SVM, cls: Value, abstract: Value) -> None:
    """A `__subclasshook__` runs on the host, where a path's writes do not show."""
    if not (svm.get(WRITTEN) and isinstance(abstract, abc.ABCMeta) and isinstance(cls, type)):
        return
    hook = lookup(svm, abstract, "__subclasshook__")
    if hook is _NO_HOOK or abstract in cls.__mro__:
        return
    # The library's hooks look only at the class, but the program's may read anything.
    is_library = getattr(hook, "__module__", "").partition(".")[0] in sys.stdlib_module_names
    if not is_library or any(writes_to(svm, base) for base in cls.__mro__):
        svm.mark(f"{abstract.__name__}.__subclasshook__ does not see what this path has changed")


def _is_built_in_iterator(cls: Any) -> bool:
    is_iterator = type(cls) is type and type(vars(cls).get("__next__")) is types.WrapperDescriptorType
    return is_iterator and cls is not types.GeneratorType


def _protocol_members(protocol: Any) -> tuple[str, ...]:
    names = getattr(protocol, "__protocol_attrs__", None)
    return tuple(sorted(vars(typing)["_get_protocol_attrs"](protocol) if names is None else names))


def _check_protocol(svm: SVM, value: Value, protocol: Any, others: tuple[Any, ...]) -> ValueOrCall:
    members = tuple((name, callable(getattr(protocol, name, None))) for name in _protocol_members(protocol))
    if all(is_method for _, is_method in members):
        # The class alone may settle it, whatever the instance holds.
        with python_of(svm).loaded.world.active():
            if host_call(svm, issubclass, _apparent_class(svm, value), protocol):
                return True
    elif vars(abc)["_get_dump"](protocol)[0]:
        svm.hand_over("a protocol with data members and registered classes is not modelled")
    return call(svm, _conforms, (value, members, others))


@interpreted
def _conforms(value: Any, members: tuple[tuple[str, bool], ...], others: tuple[Any, ...]) -> bool:
    for name, is_method in members:
        found = getattr(value, name, MISSING)
        # Setting a method to `None` says that the object does not have it.
        if found is MISSING or (is_method and found is None):
            return isinstance(value, others)
    return True


@interpreted
def _passes(check: Any, cls: Any, value: Any, others: tuple[Any, ...]) -> bool:
    return bool(check(cls, value)) or isinstance(value, others)


@model(issubclass)
def _issubclass(svm: SVM, cls: Value, classes: Value, /) -> Value:
    _check_is_no_imitation(svm, cls)
    for option in _options(classes):
        _check_is_no_imitation(svm, option)
        _note_stale_hooks(svm, cls, option)
        check = lookup(svm, type(option), "__subclasscheck__")
        if type(check) is FunctionType and check.__module__ not in _HOST_CHECKS:
            svm.hand_over(f"{type(option).__name__}.__subclasscheck__ is not modelled")
    return host_call(svm, issubclass, cls, classes)
