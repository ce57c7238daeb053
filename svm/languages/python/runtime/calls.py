"""Calling any value: functions, models, methods, classes and objects with `__call__`."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from inspect import TPFLAGS_IS_ABSTRACT
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, NamedTuple

from svm.languages.python.host.purity import is_pure, name_of
from svm.languages.python.runtime import generators
from svm.languages.python.runtime.acceptance import stands_in
from svm.languages.python.runtime.cores import note_keywords, note_look_inside
from svm.languages.python.runtime.exception_fields import new_exception
from svm.languages.python.runtime.foreign import run_on_host
from svm.languages.python.runtime.real_calls import call_for_real, is_extension
from svm.languages.python.runtime.registry import (
    Primitive,
    ValueOrCall,
    find_model,
    interpreted,
    lazy_primitive,
)
from svm.languages.python.runtime.routines import Bound, Closure, Routine, bind
from svm.languages.python.values.base import MISSING, SCALARS, SETTLED, force, is_a, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.host_attributes import lookup, members_of
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.set_order import note_effect
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION
from svm.terms.references import Ref
from svm.terms.term import Value

Keywords = dict[str, Value] | None
UNBOUND = frozenset({FunctionType, Closure, MethodDescriptorType, WrapperDescriptorType})
"""Class attributes that take the receiver as their first argument."""

_TYPE_CALL = vars(type)["__call__"]
_BUILT_IN = (MethodDescriptorType, BuiltinFunctionType, WrapperDescriptorType, type)
"""The classes of callables that can be keys, since hashing one runs no code of the program's."""
_NO_INSTANCES = 1 << 7
_NUMBERS = frozenset({int, float})


class Pending(NamedTuple):
    """A call that host code prepares, for interpreted code to make with `perform`."""

    function: Value
    args: Sequence[Value]
    kwargs: Keywords = None


def call(svm: SVM, function: Value, args: Sequence[Value], kwargs: Keywords = None) -> ValueOrCall:
    """Calls any value as the program would: by its model if it has one, else by its source."""
    kind, routines = type(function), python_of(svm).routines
    is_bound = kind is Bound
    if is_bound:
        function, args = function.function, (function.receiver, *args)
        kind = type(function)
        if kwargs:
            note_keywords(svm, args[0], function, len(args), kwargs)
    if kind is FunctionType and (routine := routines.unmodelled.get(function)) is not None:
        return _enter(svm, routine, function, args, kwargs)
    if kind is Closure:
        return _enter(svm, function.routine, function, args, kwargs)
    if kind is Primitive:
        return run_model(svm, function, None, args, kwargs)
    is_method = kind is MethodDescriptorType or kind is WrapperDescriptorType
    if is_method and not (args and type(args[0]) is Ref and args[0].type is function.__objclass__):
        _check_receiver(svm, function, args)
        if kind is MethodDescriptorType and not (is_bound or function.__name__.startswith("__")):
            note_look_inside(svm, force(svm, args[0]), f"a method of {function.__objclass__.__name__} on")
    if not kwargs and kind in _BUILT_IN:
        served = routines.modelled.get((function, len(args)))
        if served is not None and served[0] is function:
            return run_model(svm, served[1], function, args, None)
    return _call_afresh(svm, function, args, kwargs)


def _call_afresh(svm: SVM, function: Value, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    """Finds out how to make a call, and where it can, remembers that for `call`."""
    is_extreme = function is min or function is max
    if is_extreme and len(args) > 1 and not kwargs and _NUMBERS.issuperset(map(type, args)):
        # This is a short cut, since the models of `min` and `max` are loops in the VM.
        return function(args)
    if (stand_in := python_of(svm).outside.stand_in(svm, function, len(args), kwargs or ())) is not None:
        return call(svm, stand_in, args, kwargs)
    if python_of(svm).outside.runs_for_real(function):
        return call_library(svm, function, args, kwargs or {}, name_of(function))
    implementation, routines = find_model(function), python_of(svm).routines
    if implementation is not None and not stands_in(function, implementation, len(args), kwargs):
        return _foreign(svm, function, args, kwargs)
    if type(implementation) is Primitive:
        if not kwargs and type(function) in _BUILT_IN:
            routines.modelled[function, len(args)] = function, implementation
        return run_model(svm, implementation, function, args, kwargs)
    if implementation is not None:
        return call(svm, implementation, args, kwargs)
    if type(function) is not FunctionType:
        return _call_object(svm, function, args, kwargs)
    contracts = python_of(svm).contracts
    if (contract := contracts.of(function)) is not None:
        return contracts.call(svm, function, contract, args, kwargs)
    if (routine := routines.of(function)) is not None and not python_of(svm).outside.replaces(function):
        routines.unmodelled[function] = routine
    return call_as_written(svm, function, args, kwargs)


def call_as_written(svm: SVM, function: FunctionType, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    """Calls a function by its source, whatever model or contract it has."""
    if (routine := python_of(svm).routines.of(function)) is None:
        return _foreign(svm, function, args, kwargs)
    return _enter(svm, routine, function, args, kwargs)


def _check_receiver(svm: SVM, descriptor: Any, args: Sequence[Value]) -> None:
    if not args or not is_a(force(svm, args[0]), descriptor.__objclass__):
        owner = descriptor.__objclass__.__name__
        throw(svm, TypeError, f"descriptor {descriptor.__name__!r} requires a {owner!r} object")
    # An OrderedDict keeps its order apart, so the methods of dict leave it out of step with its keys.
    is_bypassed = descriptor.__objclass__ is dict and descriptor.__name__ in vars(OrderedDict)
    if is_bypassed and not svm.function.hidden and is_a(force(svm, args[0]), OrderedDict):
        svm.hand_over(f"dict.{descriptor.__name__} of an OrderedDict is not modelled")


def _enter(svm: SVM, routine: Routine, function: Any, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    if kwargs or len(args) != routine.arity:
        args = bind(svm, routine, function, args, kwargs)
    if not (routine.function.hidden or routine.makes):
        note_effect(svm)
    if routine.free:
        args = (*args, *function.__closure__)
    return generators.create(svm, routine, args) if routine.makes else Invoke(routine.function, args)


def run_model(svm: SVM, model: Primitive, host: Any, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    """Runs host code in place of `host`, which is `None` for a primitive of our own."""
    forced, are_scalars = model.forced, not kwargs
    for arg in args:
        if type(arg) not in SCALARS:
            are_scalars = False
            if type(arg) not in SETTLED and forced != 0:
                count = len(args) if forced is None else forced
                args = [*[force(svm, one) for one in args[:count]], *args[count:]]
                break
    if kwargs and forced is None:
        kwargs = {name: force(svm, arg) for name, arg in kwargs.items()}
    if model.pure and (are_scalars or all(map(is_plain, (*args, *(kwargs or {}).values())))):
        return host_call(svm, host, *args, **(kwargs or {}))
    try:
        return model.run(svm, *args, **kwargs) if kwargs else model.run(svm, *args)
    except TypeError as error:
        if host is None or (error.__traceback__ and error.__traceback__.tb_next):
            raise
    # The arguments did not bind. Only the real callable knows whether that is the program's fault.
    return _foreign(svm, host, args, kwargs)


def _foreign(svm: SVM, function: Any, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    """Call code that the VM can neither model nor read: on the host if it is pure."""
    if is_pure(function):
        return call_on_host(svm, function, args, kwargs or {})
    if not is_extension(function) or svm.program.options.edition == FIRST_EDITION:
        svm.hand_over(f"{name_of(function)} is not modelled")
    return call_library(svm, function, args, kwargs or {}, name_of(function))


def call_library(
    svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value], name: str
) -> ValueOrCall:
    """Call anything for real, in a child process. `name` is what a report calls it."""
    result, is_iterator = call_for_real(svm, function, args, kwargs, name)
    return call(svm, iter, (result,)) if is_iterator else result


def call_on_host(svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value]) -> ValueOrCall:
    """Call a function that changes nothing, not even its arguments. Only an iterator comes as an `Invoke`."""
    result = run_on_host(svm, function, args, kwargs)
    if isinstance(result, Iterator):  # Stepping a host iterator would change it for every path.
        return call(svm, iter, (host_call(svm, tuple, result),))
    return result


def _call_object(svm: SVM, function: Value, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    kind = type(function)
    if kind is type:
        return construct(svm, function, args, kwargs)
    if kind is MethodType:
        return call(svm, function.__func__, (function.__self__, *args), kwargs)
    if issubclass(kind, BuiltinFunctionType) or kind is MethodWrapperType:
        return _call_builtin(svm, function, args, kwargs)
    if kind in (MethodDescriptorType, WrapperDescriptorType, ClassMethodDescriptorType):
        return _foreign(svm, function, args, kwargs)
    forced = force(svm, function)
    if forced is not function or kind is Bound:
        return call(svm, forced, args, kwargs)
    method = lookup(svm, type_of(function), "__call__")
    if method is MISSING:
        throw(svm, TypeError, f"{type_name(function)!r} object is not callable")
    if method is _TYPE_CALL:
        return construct(svm, function, args, kwargs)
    if type(method) is WrapperDescriptorType and find_model(method) is None:
        return _foreign(svm, function, args, kwargs)
    return call_method(svm, method, function, args, kwargs)


def _call_builtin(svm: SVM, function: Any, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    """A C method that was bound on the host is called as its class's, so that models apply."""
    receiver, name = function.__self__, function.__name__
    if receiver is not None and type(receiver) is not ModuleType:
        if (
            isinstance(receiver, type)
            and type(method := lookup(svm, receiver, name)) is ClassMethodDescriptorType
        ):
            return call_method(svm, method, receiver, args, kwargs, owner=receiver)
        for base in type(receiver).__mro__:
            method = vars(base).get(name)
            if type(method) in (MethodDescriptorType, WrapperDescriptorType):
                return call(svm, method, (receiver, *args), kwargs)
    return _foreign(svm, function, args, kwargs)


def call_method(
    svm: SVM, method: Any, receiver: Value, args: Sequence[Value], kwargs: Keywords = None, owner: Any = None
) -> ValueOrCall:
    """Call what `lookup` found in the receiver's class."""
    kind = type(method)
    if kind in UNBOUND:
        return call(svm, method, (receiver, *args), kwargs)
    owner = owner or type_of(receiver)
    if kind is ClassMethodDescriptorType:
        if find_model(method) is None:
            return _foreign(svm, method.__get__(None, owner), args, kwargs)
        return call(svm, method, (owner, *args), kwargs)
    if kind is staticmethod or kind is classmethod:
        return call(svm, method.__func__, args if kind is staticmethod else (owner, *args), kwargs)
    if lookup(svm, type_of(method), "__get__") is MISSING:
        # The frame makes a `__call__` that leads back to itself a recursion of the VM's, not of the host's.
        return call(svm, _performed, (Pending(method, args, kwargs),))
    return call(svm, _call_descriptor, (method, receiver, owner, Pending(None, args, kwargs)))


def construct(svm: SVM, cls: type, args: Sequence[Value], kwargs: Keywords) -> ValueOrCall:
    """What `type.__call__` does."""
    if cls.__flags__ & _NO_INSTANCES:
        throw(svm, TypeError, f"cannot create {cls.__name__!r} instances")
    members = members_of(svm, cls)
    new, init = members["__new__"], members["__init__"]
    if new is object.__new__:
        if init is object.__init__ and (args or kwargs):
            throw(svm, TypeError, f"{cls.__name__}() takes no arguments")
        instance = allocate(svm, cls)
    elif type(new) is BuiltinFunctionType and is_plain_exception(new.__self__):
        instance = new_exception(svm, cls, args)
        if type(init) is WrapperDescriptorType and not kwargs:
            return instance
    elif type(new) is BuiltinFunctionType and find_model(new) is None:
        return _foreign(svm, cls, args, kwargs)
    else:
        creation = Pending(new.__func__ if type(new) is staticmethod else new, (cls, *args), kwargs)
        return call(svm, _create, (cls, creation, Pending(None, args, kwargs)))
    if init is object.__init__:
        return instance
    return call(svm, _initialized, (instance, Pending(None, args, kwargs)))


def is_plain_exception(cls: Any) -> bool:
    """Whether this built-in class's constructor does no more than keep its arguments."""
    special = (BaseExceptionGroup, UnicodeDecodeError, UnicodeEncodeError, UnicodeTranslateError)
    return issubclass(cls, BaseException) and not issubclass(cls, special)


def allocate(svm: SVM, cls: type) -> Value:
    """What `object.__new__` does."""
    if cls.__flags__ & TPFLAGS_IS_ABSTRACT:
        abstract = vars(cls)["__abstractmethods__"]
        noun = "methods" if len(abstract) > 1 else "method"
        methods = f"{noun} {', '.join(sorted(abstract))}"
        throw(svm, TypeError, f"Can't instantiate abstract class {cls.__name__} with abstract {methods}")
    if lookup(svm, cls, "__del__") is not MISSING:
        svm.mark(f"{cls.__name__}.__del__ is not run")
    return svm.create_object(cls)


# Primitives


@lazy_primitive
def give_up(svm: SVM, what: str) -> None:
    """Lets interpreted code leave what it does not handle to a real run."""
    svm.hand_over(f"{what} is not modelled")


@lazy_primitive
def perform(svm: SVM, pending: Pending, function: Value = None) -> ValueOrCall:
    """Makes a pending call, of `function` if that is given."""
    return call(svm, pending.function if function is None else function, pending.args, pending.kwargs)


@lazy_primitive
def _initialize(svm: SVM, instance: Value, arguments: Pending) -> ValueOrCall:
    instance = force(svm, instance)
    init = lookup(svm, type_of(instance), "__init__")
    if init is object.__init__:
        return None
    return call_method(svm, init, instance, arguments.args, arguments.kwargs)


# Interpreted code


@interpreted
def _call_descriptor(method: Any, receiver: Any, owner: type, arguments: Pending) -> Any:
    return perform(arguments, type(method).__get__(method, receiver, owner))


@interpreted
def _performed(pending: Pending) -> Any:
    return perform(pending)


@interpreted
def _create(cls: type, creation: Pending, arguments: Pending) -> Any:
    instance = perform(creation)
    return _initialized(instance, arguments) if issubclass(type(instance), cls) else instance


@interpreted
def _initialized(instance: Any, arguments: Pending) -> Any:
    if _initialize(instance, arguments) is not None:
        raise TypeError("__init__() should return None")
    return instance
