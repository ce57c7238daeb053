"""The contracts of one program, and how the VM keeps to them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

from attrs import evolve

from svm.languages.python.contracts.conditions import Condition, Contract, Role
from svm.languages.python.contracts.enforcing import account_of, enforce, kind_of
from svm.languages.python.contracts.in_real_runs import RealReferee
from svm.languages.python.contracts.reading import Stated, nested_in, stated_in, with_checked_result
from svm.languages.python.host.importer import Loaded
from svm.languages.python.inputs.objects import is_making_an_input
from svm.languages.python.runtime.calls import Keywords, call, call_as_written
from svm.languages.python.runtime.registry import Primitive, ValueOrCall
from svm.languages.python.runtime.routines import LAST_FRAME
from svm.languages.python.target.callee import Callee
from svm.languages.python.target.harness import ARGUMENTS
from svm.languages.python.values.base import force, set_field
from svm.languages.python.values.exceptions import ORIGIN, Origin, origin_here, throw_object
from svm.machine.memory import Memory, Slot, slot
from svm.machine.signals import Stop
from svm.machine.state import Outcome
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION, Options
from svm.terms.references import Ref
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
        self._under_decorators: set[Contract] = set()
        """Those of them that get their arguments from one of the program's decorators."""
        self._notes: dict[str, None] = {}
        self._assumed: dict[str, None] = {}
        self._referee = _Referee(
            is_given=self._is_given,
            invariants=lambda svm, contract, cls: contract.invariants(cls),
            pass_over=lambda svm, condition: self._notes.setdefault(
                f"`{condition.text}` was not checked on a value that it cannot be applied to"
            ),
            exclude=lambda svm: svm.drop("the inputs do not meet the precondition"),
            reject=self._reject,
        )

    @property
    def notes(self) -> list[str]:
        """What is stated but not checked, in the functions that were met so far."""
        return list(self._notes)

    def of(self, function: object) -> Contract | None:
        if type(function) is not FunctionType or not self._is_on:
            return None
        if function not in self._of_wrappers:
            readers = [each.contract for each in self._loaded.world.adapters.values() if each.contract]
            found = (read(function, self._loaded.world) for read in readers)
            self._of_wrappers[function] = next(filter(None, found), None)
            self._notes |= dict.fromkeys(self._stated.skipped.get(function, ()))
            if self._loaded.owns(function.__code__.co_filename):
                self._notes |= dict.fromkeys(nested_in(self._loaded.world, function))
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
        layers = _layers(callee)
        own = {each: contract for each in layers if (contract := self.of(each)) is not None}
        self.given = tuple(own.values())
        inner = itertools.dropwhile(own.__contains__, layers)
        self._under_decorators = {own[each] for each in inner if each in own and own[each].requires}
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
        if self._under_decorators:
            yield "the precondition is assumed of the arguments as its decorator leaves them"
        yield from self._assumed

    def call(
        self, svm: SVM, function: FunctionType, contract: Contract, args: Sequence[Value], kwargs: Keywords
    ) -> ValueOrCall:
        """Make a call of a function that has this contract."""

        def as_written(svm: SVM, /, *args: Value, **kwargs: Value) -> ValueOrCall:
            return call_as_written(svm, function, args, kwargs)

        if contract.assumption is not None:
            self._assumed[contract.assumption] = None
        if (
            contract in self._under_decorators
            and contract not in svm.get(_ENTERED)
            and not is_making_an_input(svm)
        ):
            _note_other_arguments(
                svm, dict(zip(contract.parameters.positional, args, strict=False)) | (kwargs or {})
            )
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


def _note_other_arguments(svm: SVM, passed: dict[str, Value]) -> None:
    """A decorator that passes other values than it got may itself break the precondition."""
    for name, given in svm.get(ARGUMENTS):
        if name in passed and passed[name] is not given:
            ours, theirs = force(svm, given), force(svm, passed[name])
            if ours is not theirs and not (type(ours) is type(theirs) is Ref and ours == theirs):
                svm.mark(f"its decorator changes {name}, and may itself break the precondition")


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
