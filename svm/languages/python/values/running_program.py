"""The one typed way from an `SVM` to what its Python program holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from svm.languages.python.program import PythonProgram
    from svm.machine.svm import SVM


def python_of(svm: SVM) -> PythonProgram:
    """The program that is running. Only a `PythonProgram` ever runs this package's code."""
    return svm.program  # type: ignore[return-value]
