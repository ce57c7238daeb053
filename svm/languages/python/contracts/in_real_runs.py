"""Puts contracts in force in a real run's process. A library's own wrappers go on checking theirs."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any, NoReturn

from attrs import evolve

from svm.languages.python.contracts.conditions import Condition, Contract, Role
from svm.languages.python.contracts.enforcing import account_of, check_entry, enforce, kind_of
from svm.languages.python.host.intercepting import intercepted
from svm.languages.python.host.staging import Ruling
from svm.machine.program import ConcreteRun

_FRAMES_FOR_A_CALL = 4


class RealReferee:
    def __init__(self, contracts: Mapping[FunctionType, Contract], given: tuple[Contract, ...]) -> None:
        """`contracts` are those that only symdb checks, and the target's."""
        self._contracts, self._given = contracts, given
        self._awaited: list[Contract] = []
        self._ruling: Ruling | None = None
        self.checking: tuple[Contract, ...] = ()
        self.busy: tuple[object, ...] = ()
        self.is_assuming = False

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with ExitStack() as undo:
            for function, contract in self._contracts.items():
                check = self._enforce if contract.body is None else self._assume
                undo.enter_context(intercepted(function, functools.partial(check, contract)))
            yield

    @contextmanager
    def calling(self) -> Iterator[None]:
        self._awaited, self._ruling, self.checking, self.busy = list(self._given), None, (), ()
        limit = sys.getrecursionlimit()
        if any(contract.body is None for contract in self._contracts.values()):
            sys.setrecursionlimit(limit * _FRAMES_FOR_A_CALL)  # Our frames must not use up the program's.
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
            self._awaited = []
            if self._ruling is not None:
                raise self._ruling  # The program may have caught it.

    def _enforce(self, contract: Contract, body: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        return enforce(self, contract, body, args, kwargs)

    def _assume(self, contract: Contract, body: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if contract in self._awaited:
            self._awaited[self._awaited.index(contract)] = entry = evolve(contract, snapshots=())
            check_entry(self, entry, args, kwargs)
        return body(*args, **kwargs)

    def is_given(self, contract: Contract) -> bool:
        if contract not in self._awaited:
            return False
        self._awaited.remove(contract)
        return True

    def invariants(self, contract: Contract, cls: type) -> tuple[Condition, ...]:
        return contract.invariants(cls) if contract.invariants else ()

    def pass_over(self, condition: Condition) -> None:
        pass

    def exclude(self) -> NoReturn:
        self._rule(ConcreteRun("cut", "input", "the inputs do not meet the precondition"))

    def reject(self, contract: Contract, role: Role, condition: Condition, error: object) -> NoReturn:
        span = condition.span
        place = ("", 0) if role == "precondition" else (span.file, span.line)
        self._rule(ConcreteRun("failed", kind_of(role), account_of(contract, role, condition), *place))

    def _rule(self, run: ConcreteRun) -> NoReturn:
        self._ruling = self._ruling or Ruling(run)
        raise self._ruling
