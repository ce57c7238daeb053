"""A program that runs an old version of its target too, and fails where the two differ."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from attrs import evolve

from svm.errors import InputError
from svm.languages.python.audit.footprints import NotingCopies
from svm.languages.python.comparing import harness
from svm.languages.python.comparing.edits import words_of_the_change
from svm.languages.python.comparing.real_runs import ComparingAuditor, ComparingRunner, ComparingRuns
from svm.languages.python.comparing.sides import LINES_OF_OLD_RUN, other_side
from svm.languages.python.comparing.twins import Twins
from svm.languages.python.guides.mutator import PythonMutator
from svm.languages.python.host.files import locate
from svm.languages.python.program import PythonProgram
from svm.languages.python.values.draws import DRAWS
from svm.languages.python.values.running_program import IS_OLD
from svm.languages.python.values.shapes import MADE, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.auditing import Auditor
from svm.machine.guiding import Mutator
from svm.machine.memory import Memory
from svm.machine.program import ConcreteRun, Standing, Witness
from svm.machine.state import ExecutionState, Outcome
from svm.machine.svm import SVM
from svm.options import Options, Target
from svm.terms.model import Model
from svm.terms.term import Value

_COMPARED = (
    "what is compared is the result, the exception's type or the exit status, the arguments afterwards,"
    " standard output and what is sent to the outside world;"
    " not messages, logs, warnings, globals, identity or a dict's order"
)


class Comparison(PythonProgram):
    """It is the new version's program, and `python_of` gives the old one's while that runs."""

    def __init__(self, target: Target, options: Options) -> None:
        if options.alias == "all":
            raise InputError("--alias all cannot be used to compare two versions")
        super().__init__(target, options)
        self.old = old = self._old_version()
        old.outside = self.outside
        self.twins = Twins(old.callee, self.callee)
        self.twins.share_inputs()
        self.function.meta.keeps_last_frame = not self.function.meta.makes
        self.entry = harness.build_entry(old.callee, self.callee, self.function.span)
        self.runner = ComparingRunner(old.callee, self.callee, self.twins)
        self.prover = self.constructor = None

    def _old_version(self) -> PythonProgram:
        """It has the new version's libraries and set-up, since it may lie far from both."""
        old = Target.parse(self.options.against or "")
        home = locate(old.location)._replace(environment=locate(self.target.location).environment)
        options = evolve(self.options_to_save(), assume=(), types=(), args=(), like=None, concrete=None)
        try:
            target = Target(old.location, old.function or self.target.function)
            return PythonProgram(target, options, home=home, chooses_inputs=False)
        except InputError as error:
            raise InputError(f"the old version: {error}") from None

    def auditor(self) -> Auditor:
        no_copies = NotingCopies(self.loaded, ())  # Only the outcomes of the two real runs are audited.
        return ComparingAuditor(
            self, self.callee, self.outside, no_copies, functools.partial(Comparison, self.target)
        )

    def mutator(self, seed: int) -> Mutator | None:
        assert self.old is not None
        if super().mutator(seed) is None:
            return None
        traced = evolve(self.loaded, places=self.loaded.places + self.old.loaded.places)
        runs = functools.partial(ComparingRuns, self.old.callee, self.twins)
        mutator = PythonMutator(self, self.callee, seed, runs, traced)
        mutator.favour(words_of_the_change(self.old.loaded, self.loaded))
        return mutator

    def uncaught(self, svm: SVM, value: Value) -> Outcome:
        return super().uncaught(svm, value)._replace(ending="raised")

    def view_of_inputs(self, state: ExecutionState, model: Model) -> View:
        new = other_side(state.memory) if state.memory.get(IS_OLD) else state.memory
        old = other_side(new)
        return _SharedView(new.with_slot(DRAWS, tuple(_all_draws(old, new))), model.evaluate, old)

    def standing(self, state: ExecutionState, witness: Witness, failure: ConcreteRun) -> Standing:
        raised = re.search(r"raises (TypeError|AttributeError)", failure.message)
        return super().standing(state, witness, failure._replace(kind=raised[1]) if raised else failure)

    def two_runs(self, state: ExecutionState) -> tuple[int, int] | None:
        counts = state.memory.get(LINES_OF_OLD_RUN)
        return (counts[0], counts[1]) if len(counts) == 2 else None

    def unchecked_model(self) -> None:
        """Both versions get the same answers, and are compared by what they ask and write."""

    def assumptions(self) -> list[str]:
        notes = [_COMPARED, "the inputs are those that both versions' constructors and preconditions accept"]
        notes.append("calls give each argument that either version needs, and by position where they can")
        given = {one.name for one in self.callee.inputs}
        if left := [each.name for each in self.callee.parameters if each.name not in given]:
            notes.append(f"calls leave out {', '.join(left)}")
        return [*super().assumptions(), *notes]


class _SharedView(View):
    """The new run's view, in which an input that only the old run has used counts as used."""

    def __init__(self, memory: Memory, evaluate: Any, old: Memory) -> None:
        super().__init__(memory, evaluate)
        self._used_by_old = {place.name for (_, place), _ in old.entries_of(MADE)}

    def is_unused(self, shape: Shape, place: Place) -> bool:
        return super().is_unused(shape, place) and place.name not in self._used_by_old


def _all_draws(old: Memory, new: Memory) -> Iterator[tuple[str, Value]]:
    """Each source gives both runs one series, of which one run may take more."""
    taken = Counter(source for source, _ in new.get(DRAWS))
    yield from new.get(DRAWS)
    for source, value in old.get(DRAWS):
        taken[source] -= 1
        if taken[source] < 0:
            yield source, value
