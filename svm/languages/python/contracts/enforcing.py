"""Checks a contract around a call. The VM interprets this code, and real runs execute it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NoReturn, Protocol

from svm.languages.python.contracts.conditions import (
    ARGS,
    ERROR,
    KWARGS,
    OLD,
    RESULT,
    Condition,
    Contract,
    Role,
    Values,
)
from svm.languages.python.runtime.registry import interpreted

Body = Callable[..., Any]


class Referee(Protocol):
    """What differs between the VM and a real run."""

    checking: tuple[Contract, ...]
    """Those whose conditions are being worked out. A condition may call its own function."""
    busy: tuple[object, ...]
    """The receivers of the methods that are running, whose invariants may be broken for now."""

    is_assuming: bool
    """Whether the target's precondition is being worked out."""

    def is_given(self, contract: Contract, /) -> bool:
        """Whether this is the call of the target itself, whose precondition is assumed."""

    def invariants(self, contract: Contract, cls: type, /) -> tuple[Condition, ...]: ...

    def pass_over(self, condition: Condition, /) -> None:
        """Notes that a lenient condition said nothing of a value."""

    def exclude(self) -> NoReturn:
        """Ends a run whose inputs the target does not take."""

    def reject(
        self, contract: Contract, role: Role, condition: Condition, error: BaseException | None, /
    ) -> NoReturn:
        """Raises a library's error, or else ends the run as failed."""


class Old:
    """Its attributes are a contract's snapshots."""


@interpreted
def enforce(referee: Referee, contract: Contract, body: Body, args: tuple[Any, ...], kwargs: Values) -> Any:
    if contract.result == "awaited":
        return _enforce_awaited(referee, contract, body, args, kwargs)
    if contract.result == "items":
        return _enforce_on_items(referee, contract, body, args, kwargs)
    values = check_entry(referee, contract, args, kwargs)
    if values is None:
        return body(*args, **kwargs)
    if contract.invariants is None and not contract.on_error and contract.patcher is None:
        result = body(*args, **kwargs)
    else:
        with _Running(referee, contract, values):
            result = body(*args, **kwargs)
    _check_exit(referee, contract, values, result)
    return result


@interpreted
async def _enforce_awaited(
    referee: Referee, contract: Contract, body: Body, args: tuple[Any, ...], kwargs: Values
) -> Any:
    values = check_entry(referee, contract, args, kwargs)
    if values is None:
        return await body(*args, **kwargs)
    with _Running(referee, contract, values):
        result = await body(*args, **kwargs)
    _check_exit(referee, contract, values, result)
    return result


@interpreted
def _enforce_on_items(
    referee: Referee, contract: Contract, body: Body, args: tuple[Any, ...], kwargs: Values
) -> Iterator[Any]:
    values = check_entry(referee, contract, args, kwargs)
    if values is None:
        yield from body(*args, **kwargs)
        return
    items, end = body(*args, **kwargs), Old()
    while True:
        with _Running(referee, contract, values):
            item = next(items, end)
        if item is end:
            return
        _check_exit(referee, contract, values, item)
        yield item


@interpreted
class _Running:
    """Is entered while a body runs, if the contract has invariants, a patcher or conditions on errors."""

    def __init__(self, referee: Referee, contract: Contract, values: Values) -> None:
        self.referee, self.contract, self.values, self.busy = referee, contract, values, referee.busy

    def __enter__(self) -> None:
        if self.contract.invariants is not None:
            self.referee.busy = (*self.busy, self.values["self"])
        if self.contract.patcher is not None:
            self.contract.patcher.patch()

    def __exit__(self, cls: object, error: BaseException | None, traceback: object) -> None:
        self.referee.busy = self.busy
        if self.contract.patcher is not None:
            self.contract.patcher.unpatch()
        if self.contract.on_error and isinstance(error, Exception):
            self.values[ERROR] = error
            _check(self.referee, self.contract, "postcondition", self.contract.on_error, self.values)


@interpreted
def check_entry(referee: Referee, contract: Contract, args: tuple[Any, ...], kwargs: Values) -> Values | None:
    """Gives the values for the checks at the exit, or `None` if there are to be none."""
    if contract in referee.checking or (contract.is_on is not None and not contract.is_on()):
        return None
    # Python enforces no docstring or annotation, so those of a precondition's helpers exclude no input.
    values = None if referee.is_assuming and contract.body is None else _bound(contract, args, kwargs)
    if values is None:
        return None
    if referee.is_given(contract):
        referee.is_assuming = True
        try:
            _check_preconditions(referee, contract, values)
        finally:
            referee.is_assuming = False
    else:
        _check_preconditions(referee, contract, values)
    if contract.snapshots and contract.ensures:
        old = Old()
        for name, capture in contract.snapshots:
            setattr(old, name, _worked_out(referee, contract, capture, values))
        values[OLD] = old
    return values


@interpreted
def _check_preconditions(referee: Referee, contract: Contract, values: Values) -> None:
    if contract.invariants is not None and not contract.is_constructor:
        _check_invariants(referee, contract, values["self"])
    for group in contract.requires[:-1]:
        if _first_broken(referee, contract, group, values) is None:
            return
    if contract.requires:
        _check(referee, contract, "precondition", contract.requires[-1], values)


@interpreted
def _check_exit(referee: Referee, contract: Contract, values: Values, result: Any) -> None:
    values[RESULT] = result
    _check(referee, contract, "postcondition", contract.ensures, values)
    if contract.invariants is not None:
        _check_invariants(referee, contract, values["self"])


@interpreted
def _bound(contract: Contract, args: tuple[Any, ...], kwargs: Values) -> Values | None:
    """`None` if the call does not fit, which the function itself will say."""
    positional, named, defaults, star, double_star = contract.parameters
    values = {ARGS: args, KWARGS: kwargs}
    for name, value in defaults:
        values[name] = value
    for at in range(min(len(args), len(positional))):
        values[positional[at]] = args[at]
    for name in kwargs:
        values[name] = kwargs[name]
    for name in named:
        if name not in values:
            return None
    if star is not None:
        values[star] = args[len(positional) :]
    if double_star is not None:
        values[double_star] = {name: kwargs[name] for name in kwargs if name not in named}
    if contract.invariants is not None and "self" not in values:
        if not args:
            return None
        values["self"] = args[0]
    return values


@interpreted
def _check_invariants(referee: Referee, contract: Contract, receiver: Any) -> None:
    busy = referee.busy
    for other in busy:
        if other is receiver:
            return
    referee.busy = (*busy, receiver)
    try:
        _check(
            referee, contract, "invariant", referee.invariants(contract, type(receiver)), {"self": receiver}
        )
    finally:
        referee.busy = busy


@interpreted
def _check(
    referee: Referee, contract: Contract, role: Role, conditions: tuple[Condition, ...], values: Values
) -> None:
    broken = _first_broken(referee, contract, conditions, values)
    if broken is None:
        return
    if referee.is_assuming:
        referee.exclude()
    referee.reject(contract, role, broken, None if broken.error is None else broken.error(values))


@interpreted
def _first_broken(
    referee: Referee, contract: Contract, conditions: tuple[Condition, ...], values: Values
) -> Condition | None:
    """A test that raises counts as false, except where a library would let that exception out."""
    for condition in conditions:
        try:
            if not _worked_out(referee, contract, condition.test, values):
                return condition
        except Exception:
            if condition.error is not None and not referee.is_assuming:
                raise
            if not condition.is_lenient:
                return condition
            if not referee.is_assuming:
                referee.pass_over(condition)
    return None


@interpreted
def _worked_out(
    referee: Referee, contract: Contract, test: Callable[[Values], object], values: Values
) -> Any:
    checking = referee.checking
    referee.checking = (*checking, contract)
    try:
        return test(values)
    finally:
        referee.checking = checking


def kind_of(role: Role) -> str:
    """What PEP 316 calls the error."""
    return f"{role.capitalize()}ViolationError"


def account_of(contract: Contract, role: Role, condition: Condition) -> str:
    owner = contract.name.rpartition(".")[0] if role == "invariant" else ""
    return f"the {role} of {owner or contract.name} does not hold: {condition.text}"
