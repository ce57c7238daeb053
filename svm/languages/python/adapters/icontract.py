"""Reads the contracts of icontract's wrappers."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from svm.languages.python.contracts.conditions import (
    OLD,
    RESULT,
    Condition,
    Contract,
    Parameters,
    Values,
    quoted,
)
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.module_table import World

_KEYS_AT_EXIT = {"result": RESULT, "OLD": OLD}


def _contract(wrapper: FunctionType, world: World) -> Contract | None:
    if wrapper.__globals__.get("__name__") != "icontract._checkers" or "__wrapped__" not in vars(wrapper):
        return None
    body, made_by = vars(wrapper)["__wrapped__"], wrapper.__code__.co_qualname.partition(".")[0]
    violation = vars(world.import_module("icontract"))["ViolationError"]

    def condition(stated: Any, keys: dict[str, str]) -> Condition:
        text, span = quoted(stated.condition, world)
        test = _by_name(stated.condition, keys)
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
        result="awaited" if inspect.iscoroutinefunction(wrapper) else "value",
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
            (each.name, _by_name(each.capture, {})) for each in stated["__postcondition_snapshots__"]
        ),
        ensures=tuple(condition(each, _KEYS_AT_EXIT) for each in stated["__postconditions__"]),
    )


def _by_name(function: Callable[..., Any], keys: dict[str, str]) -> Callable[[Values], Any]:
    """The function gets the values that its parameters name."""
    wanted = tuple((name, keys.get(name, name)) for name in inspect.signature(function).parameters)
    return lambda values: function(**{name: values[key] for name, key in wanted if key in values})


def _error(error: Any, text: str, keys: dict[str, str]) -> Callable[[Values], BaseException]:
    if isinstance(error, type):
        return lambda values: error(text)
    return _by_name(error, keys) if callable(error) else lambda values: error


ADAPTER = Adapter(contract=_contract)
