"""Reads the contracts of deal's wrappers."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from attrs import evolve

from svm.ir.source import Span
from svm.languages.python.contracts.conditions import (
    ARGS,
    ERROR,
    KWARGS,
    RESULT,
    Condition,
    Contract,
    Parameters,
    Raises,
    Values,
    message_about,
    quoted,
)
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.module_table import World
from svm.languages.python.target.callee import Callee

_INVARIANTS = "deal._runtime._invariant"
_ASSUMED_OF_HAS = "under deal.has, no request, log or warning breaks the contract; only printing is checked"
Test = Callable[[Values], object]


def _contract(wrapper: FunctionType, world: World) -> Contract | None:
    home = wrapper.__globals__.get("__name__", "")
    if home == _INVARIANTS and wrapper.__name__ == "_deal_validate":
        return _invariants_of(wrapper, world)
    stated = vars(wrapper).get("__deal_contract")
    if stated is None or stated.wrapped is not wrapper or not wrapper.__globals__["state"].debug:
        return None
    state = wrapper.__globals__["state"]
    state.color = False  # Its messages would hold terminal controls.
    parameters = Parameters.of(stated.func)
    names = tuple(parameters.names)

    def of_arguments(check: Any) -> Test:
        return lambda values: check(*values[ARGS], **values[KWARGS])

    def of_result(check: Any) -> Test:
        return lambda values: check(values[RESULT])

    def of_both(check: Any) -> Test:
        return lambda values: check(*values[ARGS], **values[KWARGS], result=values[RESULT])

    def read(validator: Any, spread: Callable[[Any], Test]) -> Condition:
        return _condition(validator, spread, lambda values: _named(values, names), world)

    def alone(validator: Any, spread: Callable[[Any], Test]) -> Condition:
        """deal turns all of its contracts off while it works out a precondition or a postcondition."""
        condition = read(validator, spread)
        own_test = condition.test

        def test(values: Values) -> object:
            state.debug = False
            try:
                return own_test(values)
            finally:
                state.debug = True

        return evolve(condition, test=test)

    ensures = [
        *(alone(each, of_result) for each in stated.posts),
        *(alone(each, of_both) for each in stated.ensures),
    ]
    contract_error = vars(world.import_module("deal"))["ContractError"]
    code = inspect.unwrap(stated.func).__code__
    on_error = [
        _only_raises(each, contract_error, Span(code.co_filename, code.co_firstlineno))
        for each in stated.raises
    ]
    on_error += [_on(each.event, read(each, of_arguments)) for each in stated.reasons]
    declared = [cls for each in stated.raises for cls in each.exceptions] + [
        each.event for each in stated.reasons
    ]
    is_generator = inspect.isgeneratorfunction(wrapper)
    return Contract(
        name=wrapper.__qualname__,
        parameters=parameters,
        body=stated.func,
        requires=(tuple(alone(each, of_arguments) for each in stated.pres),) if stated.pres else (),
        ensures=tuple(ensures),
        on_error=tuple(on_error),
        raises=Raises(tuple(declared), is_complete=False) if declared else None,
        result="items" if is_generator else "awaited" if inspect.iscoroutinefunction(wrapper) else "value",
        is_on=lambda: state.debug,
        patcher=stated.patcher,
        assumption=None if stated.patcher is None else _ASSUMED_OF_HAS,
    )


def _named(values: Values, names: tuple[str, ...]) -> Values:
    named = {name: values[name] for name in names}
    return named | {"result": values[RESULT]} if RESULT in values else named


def _condition(
    validator: Any, spread: Callable[[Any], Test], named: Callable[[Values], Values], world: World
) -> Condition:
    check, error = validator.raw_validator, validator.exception_type
    text, span = quoted(check, world)
    container = vars(world.import_module("deal._runtime._validators"))["AttrDict"]
    takes_container = list(inspect.signature(check).parameters) == ["_"]
    answer = (lambda values: check(container(named(values)))) if takes_container else spread(check)

    def test(values: Values) -> object:
        result = answer(values)
        return type(result) is not str and result  # A text is the message of a failure.

    return Condition(text, span, test, lambda values: error(message_about(text)))


def _only_raises(validator: Any, contract_error: type, span: Span) -> Condition:
    classes, error = tuple(validator.exceptions), validator.exception_type
    text = f"it raises {' or '.join(cls.__name__ for cls in classes) or 'nothing'}"

    def test(values: Values) -> bool:
        return isinstance(values[ERROR], contract_error) or type(values[ERROR]) in classes

    return Condition(text, span, test, lambda values: error(message_about(text)))


def _on(event: type, reason: Condition) -> Condition:
    text = f"it raises {event.__name__} only if {reason.text}"
    return Condition(
        text,
        reason.span,
        lambda values: type(values[ERROR]) is not event or reason.test(values),
        reason.error,
    )


def _invariants_of(validate: FunctionType, world: World) -> Contract:
    """deal calls this method around each other one, and after each assignment."""

    def invariants(cls: Any) -> tuple[Condition, ...]:
        return tuple(
            _condition(each, _of_receiver, lambda values: dict(vars(values["self"])), world)
            for each in cls._deal_invariants
        )

    return Contract(
        name="the object",
        parameters=Parameters.of(validate),
        body=lambda receiver: None,
        invariants=invariants,
        is_constructor=True,
    )


def _of_receiver(check: Any) -> Test:
    return lambda values: check(values["self"])


def _name_classes(callee: Callee) -> None:
    """`deal.inv` puts a subclass in a class's place, under a name by which no witness could find it."""
    home = callee.types.loaded.world.module(_INVARIANTS)
    classes = type.__subclasses__(vars(home)["InvariantedClass"]) if home else []
    for cls in classes:
        classes += type.__subclasses__(cls)
        if cls.__module__ == _INVARIANTS:
            cls.__module__, cls.__qualname__ = cls.__bases__[-1].__module__, cls.__bases__[-1].__qualname__


ADAPTER = Adapter(contract=_contract, prepare_call=_name_classes)
