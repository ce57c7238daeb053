"""Following one input without the solver, and noting the sides that it does not take."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.ir.source import Span
from svm.machine.sizing import sizes_in
from svm.machine.svm import SVM
from svm.solver.path import Constraint, Origin, PathConstraint
from svm.terms.integers import eq
from svm.terms.logic import not_
from svm.terms.term import Term, Value


class FollowingSVM(SVM):
    """Takes its model's side of every condition. It never forks, so its states stand for no other run.

    `on_branch` gets the path so far, and the condition as the model has it.
    """

    spells_out = True

    def __init__(
        self, on_branch: Callable[[PathConstraint, Term, Span], None], *args: Any, **named: Any
    ) -> None:
        super().__init__(*args, **named)
        self._on_branch = on_branch

    def split(self, condition: Term, origin: Origin, pinned: Value) -> bool:
        taken: bool = self.example(condition)
        side, span = condition if taken else not_(condition), self.span
        self._on_branch(self.path, side, span)
        self.path = self.path.add(Constraint(side, span, origin), self.path.model)
        return taken

    def fix_sizes(self, value: Value) -> None:
        for size in sizes_in(value):
            if type(self.known(size)) is Term:
                self.assume(eq(size, self.example(size)), "input")

    def can(self, condition: Value) -> bool:
        return self.known(condition) is not False
