"""The contracts of one program, and how the VM keeps to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

from attrs import evolve

from svm.languages.python.contracts.conditions import Condition, Contract, Role
from svm.languages.python.contracts.enforcing import account_of, enforce, kind_of
from svm.languages.python.contracts.in_real_runs import RealReferee
from svm.languages.python.contracts.reading import Stated, stated_in, with_checked_result
from svm.languages.python.host.importer import Loaded
from svm.languages.python.inputs.objects import is_making_an_input
from svm.languages.python.runtime.calls import Keywords, call, call_as_written
from svm.languages.python.runtime.registry import Primitive, ValueOrCall
from svm.languages.python.runtime.routines import LAST_FRAME
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.base import force, set_field
from svm.languages.python.values.exceptions import ORIGIN, Origin, origin_here, throw_object
from svm.machine.memory import Memory, Slot, slot
from svm.machine.signals import Stop
from svm.machine.state import Outcome
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION, Options
from svm.terms.term import Value

_MOST_WRAPPERS = 50


class _Breach(NamedTuple):
    account: str
    error: Value


_ENTERED: Slot[tuple[Contract, ...]] = slot("contracts that the target has entered", ())
_BREACH: Slot[_Breach | None] = slot("broken condition", None, is_memo=True)


class _Referee:
    """The VM's `Referee`. Each path has its own writes to the attributes."""

    def __init__(self, **primitives: Callable[..., Any]) -> None:
        self.checking, self.busy, self.is_assuming = (), (), False
        vars(self).update({name: Primitive(run, 0) for name, run in primitives.items()})


class Contracts:
    def __init__(self, loaded: Loaded, options: Options) -> None:
        self._loaded, self._options = loaded, options
        self._is_on = options.edition != FIRST_EDITION
        modules = [*loaded.world.modules.values(), loaded.module]
        self._stated = stated_in(loaded.world, modules) if self._is_on else Stated({}, {})
        self._of_wrappers: dict[FunctionType, Contract | None] = {}
        self.given: tuple[Contract, ...] = ()
        """The target's own, outermost first."""
        self.notes: list[str] = []
        self._referee = _Referee(
            is_given=self._is_given,
            invariants=lambda svm, contract, cls: contract.invariants(cls),
            exclude=lambda svm: svm.drop("the inputs do not meet the precondition"),
            reject=self._reject,
        )

    def of(self, function: object) -> Contract | None:
        if type(function) is not FunctionType or not self._is_on:
            return None
        if function not in self._of_wrappers:
            readers = [each.contract for each in self._loaded.world.adapters.values() if each.contract]
            found = (read(function, self._loaded.world) for read in readers)
            self._of_wrappers[function] = next(filter(None, found), None)
        return self._of_wrappers[function] or self._stated.contracts.get(function)

    def take_target(self, callee: Callee) -> None:
        """Find the contracts whose preconditions are assumed, and have real runs keep to them all."""
        written, stated = callee.function, self._stated.contracts
        if self._options.check_returns and self._is_on:
            checked = with_checked_result(self._loaded.world, written, stated.get(written))
            stated |= {written: checked} if checked else {}
        if self._options.against is not None:
            # Two versions are compared as they really run, on the inputs that they say they take.
            kept = {written: stated[written]} if written in stated else {}
            stated.clear()
            stated |= {each: evolve(one, ensures=(), invariants=None) for each, one in kept.items()}
        own = {each: contract for each in _layers(callee) if (contract := self.of(each)) is not None}
        self.given, self.notes = tuple(own.values()), self._stated.skipped.get(written, [])
        stage = self._loaded.stage
        for contract in self.given:
            if contract.raises is not None:
                stage.declared += contract.raises.classes
                stage.declares_all |= contract.raises.is_complete
        if stated or own:
            referee = RealReferee(stated | own, self.given)
            stage.around_run.append(referee.in_force)
            stage.around_call.append(referee.calling)

    @property
    def speaks_of_changes(self) -> bool:
        return any(contract.snapshots for contract in self.given)

    def assumptions(self) -> Iterator[str]:
        for contract in self.given:
            if len(contract.requires) > 1:
                groups = (" and ".join(f"({each.text})" for each in group) for group in contract.requires)
                yield f"its precondition holds ({' or '.join(groups)})"
            else:
                yield from (
                    f"its precondition holds ({one.text})" for each in contract.requires for one in each
                )
            if contract.invariants is not None and not contract.is_constructor:
                yield "the receiver's invariants hold before the call"

    def call(
        self, svm: SVM, function: FunctionType, contract: Contract, args: Sequence[Value], kwargs: Keywords
    ) -> ValueOrCall:
        """Make a call of a function that has this contract."""

        def as_written(svm: SVM, /, *args: Value, **kwargs: Value) -> ValueOrCall:
            return call_as_written(svm, function, args, kwargs)

        body = Primitive(as_written, 0) if contract.body is None else contract.body
        return call(svm, enforce, (self._referee, contract, body, tuple(args), dict(kwargs or {})))

    def _is_given(self, svm: SVM, contract: Contract) -> bool:
        if contract not in self.given or contract in svm.get(_ENTERED) or is_making_an_input(svm):
            return False
        svm.set(_ENTERED, (*svm.get(_ENTERED), contract))
        return True

    def _reject(
        self, svm: SVM, contract: Contract, role: Role, condition: Condition, error: Value
    ) -> NoReturn:
        error = force(svm, error)
        if error is None and is_making_an_input(svm):
            svm.drop("an input's constructor broke a contract")
        account = account_of(contract, role, condition)
        is_callers_fault = role == "precondition" or not self._loaded.owns(condition.span.file)
        span = origin_here(svm).span if is_callers_fault and svm.depth else condition.span
        svm.set(_BREACH, _Breach(account, error))
        is_the_end = svm.depth == 0 and contract in self.given and self._options.against is None
        last_frame = svm.get(LAST_FRAME) if is_the_end else None
        if error is not None and last_frame is None:
            set_field(svm, error, ORIGIN, Origin(span, meant=False))
            throw_object(svm, error)
        if last_frame is not None:
            svm.enter(last_frame)
        kind = kind_of(role) if error is None else error.type.__name__
        raise Stop(Outcome("failed", kind, account, span, error))


def broken_condition(memory: Memory, outcome: Outcome) -> str | None:
    """What a failed path's end says of a contract, if it is the breach of one."""
    breach = memory.get(_BREACH)
    return breach.account if breach is not None and breach.error == outcome.value else None


def _layers(callee: Callee) -> list[FunctionType]:
    """The functions that a call of the target goes through, outermost first."""
    outermost: Any = callee.callable
    if isinstance(outermost, type):
        outermost = getattr(outermost, "__new__" if callee.function.__name__ == "__new__" else "__init__")
    found = [getattr(outermost, "__func__", outermost)]
    while hasattr(found[-1], "__wrapped__") and len(found) < _MOST_WRAPPERS:
        found.append(found[-1].__wrapped__)
    return [
        each
        for each in dict.fromkeys(filter(callable, [*found, callee.function]))
        if type(each) is FunctionType
    ]
