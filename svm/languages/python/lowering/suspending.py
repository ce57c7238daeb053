"""Lowering the points at which a generator or a coroutine gives way."""

from __future__ import annotations

import operator
from types import AsyncGeneratorType

from svm.ir.instructions import Label, Register
from svm.languages.python.lowering import intrinsics
from svm.languages.python.lowering.names import Names
from svm.languages.python.runtime import delegation, generators
from svm.terms.logic import not_


class Suspending(Names):
    """Each method takes an operand that has been worked out, and gives the register of the result."""

    def yield_(self, value: Register) -> Register:
        self._suspend(value)
        return self.run(generators.received, self.resumption)

    def yield_from(self, iterable: Register) -> Register:
        may_await = self.constant(self.routine.is_awaitable)
        return self._delegate(self.call(delegation.delegate_of, iterable, may_await))

    def await_(self, awaitable: Register) -> Register:
        return self._delegate(self.call(delegation.awaited, awaitable))

    def _suspend(self, value: Register) -> None:
        if self.awaits_cleanup:
            self.run(generators.note_cleanup, self.constant(1))
        handled = self.run(intrinsics.handled) if self.is_handling else None
        # This jump is never taken. It shows analyses of the flow that the frame goes on after its return.
        self.unless(self.constant(True), resumed := Label())
        self.run(generators.suspend, self.resumption)
        self.code.return_(value)
        self.code.place(resumed)
        if handled is not None:
            self.run(intrinsics.handle, handled)
        if self.awaits_cleanup:
            self.run(generators.note_cleanup, self.constant(-1))

    def _delegate(self, delegate: Register) -> Register:
        """Lowers the loop behind `yield from` and `await`, and gives the register of its result."""
        sent, thrown = self.copy(self.constant(None)), self.copy(self.constant(None))
        head, end = self.code.place(Label()), Label()
        outcome = self.call(delegation.advance, delegate, sent, thrown)
        value = self.compute(operator.itemgetter(1), outcome)
        self.unless(self.compute(not_, self.compute(operator.itemgetter(0), outcome)), end)
        # An asynchronous generator's own suspensions stand for its items, so it cannot also wait.
        if self.routine.makes is AsyncGeneratorType:
            self.run(intrinsics.unsupported, self.constant("waiting inside an asynchronous generator"))
        is_visible = not self.routine.function.hidden
        if is_visible:
            self.run(generators.note_delegate, delegate, self.constant(1))
        self._suspend(value)
        if is_visible:
            self.run(generators.note_delegate, delegate, self.constant(-1))
        self.compute(operator.attrgetter("sent"), self.resumption, into=sent)
        self.compute(operator.attrgetter("thrown"), self.resumption, into=thrown)
        self.code.jump(head)
        self.code.place(end)
        return value
