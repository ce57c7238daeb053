"""What a language offers so that the real program can be asked about a claim on all its inputs."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from svm.machine.footprints import Footprint
    from svm.machine.program import ConcreteRun, Program, Witness
    from svm.machine.svm import SVM
    from svm.terms.model import Model
    from svm.terms.term import Value


class Goal(NamedTuple):
    """A line, or else a return, with a condition that must hold there."""

    file: str
    line: int | None
    where: str | None


class Watch(NamedTuple):
    """What to observe in a real run, besides how it ends."""

    goal: Goal | None = None
    numbers: bool = False
    footprints: bool = False


class Trial(NamedTuple):
    """One real run of an audit."""

    witness: Witness
    """Only its graph is filled in."""
    run: ConcreteRun
    """A run that met a limit which verdicts ignore, such as memory, is `cut`."""
    arrived: bool
    """Whether it met the watched goal."""
    numbers: dict[str, int]
    """If they were watched: `result` and the target's variables as it returned, where they are integers."""
    footprints: frozenset[Footprint] = frozenset()
    """Those of the call, if they were watched."""
    values: Mapping[Footprint, Collection[str]] = {}
    """With the footprints: the fingerprints of each expression's first values, also as inputs were built."""


class Auditor(Protocol):
    """Makes many real runs cheaply. Those of one call may see each other's changes to globals."""

    def run_batch(
        self, witnesses: Sequence[Witness], watch: Watch, seconds: float, seed: int | None
    ) -> dict[int, Trial]:
        """The trials that end within about that much CPU time, by position.

        The witnesses have the first positions. With a seed, boundary and random inputs that meet the
        assumptions take turns with them.
        """

    def run_alone(self, witness: Witness, watch: Watch) -> Trial:
        """One trial from freshly imported state, which is the only kind that counts as evidence."""

    def fingerprint(self, svm: SVM, expression: Footprint, value: Value) -> str | None:
        """What a trial's `values` must have for a value of the VM's, if they can be compared."""

    def model_of(self, witness: Witness) -> Model:
        """A model that makes the program's inputs the witness's, as far as unknowns can express them."""

    def pinned_to(self, witness: Witness) -> Program:
        """The same target with these very values as its inputs."""

    def models_on_path(self, program: Program, model: Model) -> list[str]:
        """The built-in and library functions that the VM stands in for on a path, the latest first."""
