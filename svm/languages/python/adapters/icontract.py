"""Reads the contracts of icontract's wrappers."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import CoroutineType, FunctionType, MethodType
from typing import Any

from svm.languages.python.contracts.conditions import (
    OLD,
    RESULT,
    Condition,
    Contract,
    Parameters,
    Values,
    message_about,
    quoted,
)
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.module_table import World
from svm.languages.python.runtime.registry import interpreted
from svm.languages.python.target.harness import run_coroutine

_KEYS_AT_EXIT = {"result": RESULT, "OLD": OLD}


def _contract(wrapper: FunctionType, world: World) -> Contract | None:
    if wrapper.__globals__.get("__name__") != "icontract._checkers" or "__wrapped__" not in vars(wrapper):
        return None
    body, made_by = vars(wrapper)["__wrapped__"], wrapper.__code__.co_qualname.partition(".")[0]
    violation = vars(world.import_module("icontract"))["ViolationError"]
    is_async = inspect.iscoroutinefunction(wrapper)

    def condition(stated: Any, keys: dict[str, str]) -> Condition:
        text, span = quoted(stated.condition, world)
        test = _settled(_by_name(stated.condition, keys), is_async)
        return Condition(text, span, test, _error(stated.error or violation, text, keys))

    @functools.cache
    def invariants(cls: type) -> tuple[Condition, ...]:
        event = "_on_setattr" if name == "__setattr__" else "" if is_constructor else "_on_call"
        listed = getattr(cls, f"__invariants{event}__", None)
        return tuple(
            condition(each, {})
            for each in (vars(cls).get("__invariants__", ()) if listed is None else listed)
        )

    name = wrapper.__name__
    is_constructor = name in ("__init__", "__setstate__")
    contract = functools.partial(
        Contract,
        name=wrapper.__qualname__,
        body=body,
        is_constructor=is_constructor,
        result="awaited" if is_async else "value",
    )
    if made_by == "_decorate_with_invariants":
        return contract(parameters=Parameters.of(body), invariants=invariants)
    if made_by != "decorate_with_checker":
        return None
    stated = vars(wrapper)
    return contract(
        parameters=Parameters.of(body),
        requires=tuple(tuple(condition(each, {}) for each in group) for group in stated["__preconditions__"]),
        snapshots=tuple(
            (each.name, _settled(_by_name(each.capture, {}), is_async))
            for each in stated["__postcondition_snapshots__"]
        ),
        ensures=tuple(condition(each, _KEYS_AT_EXIT) for each in stated["__postconditions__"]),
    )


def _by_name(function: Callable[..., Any], keys: dict[str, str]) -> Callable[[Values], Any]:
    """The function gets the values that its parameters name."""
    wanted = tuple((name, keys.get(name, name)) for name in inspect.signature(function).parameters)
    return lambda values: function(**{name: values[key] for name, key in wanted if key in values})


def _settled(function: Callable[[Values], Any], is_async: bool) -> Callable[[Values], Any]:
    return MethodType(_settle, (function, is_async))


@interpreted
def _settle(condition: tuple[Callable[[Values], Any], bool], values: Values) -> Any:
    """icontract awaits a coroutine that a condition gives, but only for an `async` function."""
    function, is_async = condition
    result = function(values)
    if type(result) is not CoroutineType:
        return result
    if not is_async:
        raise ValueError(message_about("a condition of a function that is not async gave a coroutine"))
    return run_coroutine(result)


def _error(error: Any, text: str, keys: dict[str, str]) -> Callable[[Values], BaseException]:
    if isinstance(error, type):
        return lambda values: error(message_about(text))
    return _by_name(error, keys) if callable(error) else lambda values: error


ADAPTER = Adapter(contract=_contract)
