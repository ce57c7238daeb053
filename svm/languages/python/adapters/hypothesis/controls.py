"""What a test tells Hypothesis: `assume`, `reject` and `target`. The VM interprets this code."""

from __future__ import annotations

import math
from typing import Any

from svm.languages.python.runtime.registry import interpreted, lazy_primitive, primitive
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.term import Value

REFUSED = "Hypothesis may raise InvalidArgument, as it does for an empty range or a target given twice"
REJECTED = "the test rejects these inputs"
_LABELS: Slot[tuple[Value, ...]] = slot("labels of targets", ())


@interpreted
def check_accepted(condition: object) -> None:
    """Only a run under Hypothesis could confirm its error, so the path is cut."""
    if not condition:
        _refuse()


_refuse = lazy_primitive(lambda svm: svm.cut(REFUSED, "input"))


@interpreted
def assume(condition: object) -> bool:
    if not condition:
        reject()
    return True


@interpreted
def reject() -> None:
    raise _rejection()("")


@lazy_primitive
def _rejection(svm: SVM) -> Value:
    """The class of Hypothesis's exception. With no handler that could see it, the path just ends."""
    if not any(frame.function.body.handlers[frame.pc] for frame in svm.frame().visible()):
        svm.drop(REJECTED)
    return vars(python_of(svm).loaded.world.import_module("hypothesis.errors"))["UnsatisfiedAssumption"]


@interpreted
def target(observation: Any, *, label: Any = "") -> Any:
    check_accepted(
        isinstance(observation, int) or (isinstance(observation, float) and math.isfinite(observation))
    )
    check_accepted(isinstance(label, str) and label not in _earlier_labels(label))
    return observation


@primitive
def _earlier_labels(svm: SVM, label: Value) -> Value:
    earlier = svm.get(_LABELS)
    svm.set(_LABELS, (*earlier, label))
    return earlier
