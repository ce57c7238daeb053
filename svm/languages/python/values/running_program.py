"""The one typed way from an `SVM` to what its Python program holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from svm.machine.memory import Slot, slot

if TYPE_CHECKING:
    from svm.languages.python.program import PythonProgram
    from svm.machine.svm import SVM

IS_OLD: Slot[bool] = slot("the old version is running", False)


def python_of(svm: SVM) -> PythonProgram:
    """The program that is running. Only a `PythonProgram` ever runs this package's code."""
    program: PythonProgram = svm.program  # type: ignore[assignment]
    return program if program.old is None or not svm.get(IS_OLD) else program.old
