"""Walking over iterables. Sequences are walked by position, with no iterator in the heap."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from types import FunctionType, GeneratorType
from typing import Any, NamedTuple

from svm.languages.python.runtime import generators
from svm.languages.python.runtime.calls import call, call_method, give_up
from svm.languages.python.runtime.length_hints import (
    TUPLE_ASKS_SIZE,
    gives_own_hint,
    has_own_hint,
    reserve_room,
)
from svm.languages.python.runtime.protocols import has_special, is_iterable, special
from svm.languages.python.runtime.registry import (
    F,
    ValueOrCall,
    interpreted,
    lazy_primitive,
    methods,
    model,
)
from svm.languages.python.runtime.routines import Closure, Routine
from svm.languages.python.sequences.lists import fixed_items
from svm.languages.python.values.base import DONE, MISSING, as_int, force, type_of
from svm.languages.python.values.exceptions import throw, type_name
from svm.languages.python.values.host_attributes import lookup
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_
from svm.terms.references import Ref
from svm.terms.term import Value

_POSITIONAL = (list, tuple, str, bytes, range)
STEPPERS: dict[type, Callable[..., Value]] = {}
"""By the class of a sequence: its step function, as `steps` describes it."""
ADVANCERS: dict[type, Callable[..., Value]] = {}
"""By the class of a heap iterator: `advance(svm, iterator)` gives its next item or `DONE`."""


class Walk(NamedTuple):
    """A sequence with the function that gives its items. It can be walked any number of times."""

    step: Callable[..., Value]
    sequence: Value


def _step_tuple(svm: SVM, items: tuple[Value, ...], position: int) -> Value:
    # A proof by induction asks for any position.
    if type(position) is not int:
        is_within = and_(integers.ge(position, 0), integers.lt(position, len(items)))
        return items[svm.pin(position)] if svm.decide(is_within) else DONE
    return items[position] if position < len(items) else DONE


def begin(svm: SVM, iterable: Value) -> ValueOrCall:
    """Starts a loop, and gives what `step` takes: a `Walk` or an iterator."""
    if type(iterable) is tuple:
        return Walk(_step_tuple, iterable)
    iterable = force(svm, iterable)
    cls = type_of(iterable)
    if cls is Walk or (cls is GeneratorType and type(iterable) is Ref):
        return iterable
    method = lookup(svm, cls, "__iter__")
    if (owner := getattr(method, "__objclass__", None)) in STEPPERS:
        return Walk(STEPPERS[owner], iterable)
    if method is MISSING and is_iterable(svm, cls):
        return call(svm, _by_index, (iterable,))
    if method is MISSING or method is None:
        # These start their loop over what `__iter__` has already given, which need not be iterable itself.
        starts_again = svm.function.hidden or svm.function.name.endswith("<genexpr>")
        if starts_again and lookup(svm, cls, "__next__") is not MISSING:
            svm.hand_over("an iterator that has no __iter__ is not modelled")
        throw(svm, TypeError, f"{type_name(iterable)!r} object is not iterable")
    if hasattr(method, "__objclass__"):
        return call_method(svm, method, iterable, ())
    is_lazy = svm.function.name.endswith("<genexpr>") or (
        svm.function.hidden and getattr(svm.function.meta, "makes", None)
    )
    if is_lazy:
        note_restart(svm, cls)
    if svm.function.hidden and lookup(svm, cls, "__length_hint__") is not MISSING:
        svm.mark(f"a built-in may ask for {cls.__name__}.__length_hint__, which is not run")
    return call(svm, _own_iterator, (iterable, svm.function.hidden))


def note_restart(svm: SVM, cls: type) -> None:
    """The VM asks an object for its iterator more or less often than CPython, as an iterator could tell."""
    method = lookup(svm, cls, "__iter__")
    if lookup(svm, cls, "__next__") is MISSING or type(method) not in (FunctionType, Closure):
        return
    routine = method.routine if type(method) is Closure else python_of(svm).routines.of(method)
    if routine is None or not (routine.function.hidden or _only_gives_self(routine)):
        svm.mark(f"how often {cls.__name__}.__iter__ is called here is not modelled")


def _only_gives_self(routine: Routine) -> bool:
    match routine.definition.node.body:
        case [ast.Return(ast.Name(name))] | [ast.Expr(ast.Constant()), ast.Return(ast.Name(name))]:
            return [name] == routine.parameters
    return False


def begin_call(svm: SVM, function: Value, *args: Value) -> ValueOrCall:
    """`function(*args)` as the source of a loop. Nobody else sees that iterator, so it need not be made."""
    if (function is enumerate and len(args) in (1, 2)) or (function is zip and args):
        sources = [force(svm, arg) for arg in (args[:1] if function is enumerate else args)]
        start = as_int(force(svm, args[1])) if function is enumerate and args[1:] else 0
        if start is not None and all(type_of(source) in _POSITIONAL for source in sources):
            walks = tuple(begin(svm, source) for source in sources)
            return Walk(_step_counted, (walks[0], start)) if function is enumerate else Walk(_step_all, walks)
    return call(svm, function, args)


def _step_counted(svm: SVM, source: tuple[Walk, Value], position: int) -> Value:
    item = step(svm, source[0], position)
    return DONE if item is DONE else (integers.add(source[1], position), item)


def _step_all(svm: SVM, walks: tuple[Walk, ...], position: int) -> Value:
    items = []
    for walk in walks:
        items.append(step(svm, walk, position))
        if items[-1] is DONE:
            return DONE
    return tuple(items)


def step(svm: SVM, walk: Value, position: int) -> ValueOrCall:
    """The next item, or `DONE`."""
    if type(walk) is Walk:
        return walk.step(svm, walk.sequence, position)
    if type(walk) is Ref and walk.type is GeneratorType:
        return generators.resume(svm, walk, quiet=True)
    if type(walk) is Ref and walk.type in ADVANCERS:
        return ADVANCERS[walk.type](svm, walk)
    return call(svm, _next_or_done, (walk,))


def iterator(svm: SVM, iterable: Value) -> ValueOrCall:
    """What `iter` gives."""
    walk = begin(svm, iterable)
    return call(svm, walked, (walk,)) if type(walk) is Walk else walk


def spread(svm: SVM, iterable: Value, is_lone: bool = False) -> ValueOrCall:
    """All the items, as a host tuple. CPython gathers a call's lone `*items` as `tuple` does."""
    iterable = force(svm, iterable)
    items = fixed_items(svm, iterable) if type_of(iterable) in (list, tuple) else None
    if items is not None:
        return tuple(items)
    is_asked = (TUPLE_ASKS_SIZE or not is_lone) and has_own_hint(svm, iterable)
    return call(svm, _gather_hinted if is_asked else _gather, (iterable,))


@interpreted
def _gather_hinted(iterable: Any) -> Any:
    return _gather(with_size_asked(iterable))


@interpreted
def with_size_asked(iterable: Any) -> Any:
    """The same items, for C code that asks for the iterator, and then asks the iterable for its size."""
    if not gives_own_hint(iterable):
        return iterable
    walk = start_walk(iterable)
    reserve_room(iterable)
    return walked(walk)


def steps(*classes: type) -> Callable[[F], F]:
    """Lets `for` walk these classes by position: `step(svm, value, position)` gives an item or `DONE`.

    Positions are concrete and count up from 0. The classes' `__iter__` is derived from it.
    """

    def register(step: F) -> F:
        STEPPERS.update(dict.fromkeys(classes, step))
        model(methods(classes, "__iter__"))(iterate)
        return step

    def iterate(svm: SVM, sequence: Value) -> ValueOrCall:
        return call(svm, walked, (Walk(STEPPERS[classes[0]], sequence),))

    return register


# Primitives


start_walk = lazy_primitive(begin)


take_step = lazy_primitive(step)


drop_stop = lazy_primitive(generators.note_dropped_stop)


@lazy_primitive
def appended(svm: SVM, items: tuple[Value, ...], item: Value) -> tuple[Value, ...]:
    return (*items, item)


# Interpreted code


@interpreted
def walked(walk: Any) -> Iterator[Any]:
    for item in walk:  # noqa: UP028 (`yield from` would ask for this very iterator)
        yield item


@interpreted
def _own_iterator(iterable: Any, is_for_built_in: bool) -> Any:
    result = special(iterable, "__iter__")
    if not has_special(result, "__next__"):
        raise TypeError(f"iter() returned non-iterator of type {type(result).__name__!r}")
    if is_for_built_in and not has_special(result, "__iter__"):
        give_up("an iterator that has no __iter__")  # Some built-ins ask the iterator for one again.
    return result


@interpreted
def _by_index(sequence: Any) -> Iterator[Any]:
    position = 0
    while True:
        try:
            item = sequence[position]
        except (IndexError, StopIteration):
            return
        yield item
        position += 1


@interpreted
def _next_or_done(source: Any) -> Any:
    try:
        return next(source)
    except StopIteration as stop:
        drop_stop(stop)
        return DONE


@interpreted
def _gather(iterable: Any) -> Any:
    items: Any = ()
    for item in iterable:
        items = appended(items, item)
    return items
