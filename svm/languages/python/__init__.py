"""Python: real imports, `ast` lowering on first call, and CPython as the oracle."""

from __future__ import annotations

from attrs import evolve

from svm.languages.python.host.discovery import functions
from svm.machine.program import Program
from svm.options import Options, Target

__all__ = ["functions", "load"]


def load(target: Target, options: Options) -> Program:
    from svm.languages.python.guessing import with_best_guesses
    from svm.languages.python.program import PythonProgram

    program = with_best_guesses(lambda guesses: PythonProgram(target, options, guesses))
    if options.against is not None:
        from svm.languages.python.comparing.program import Comparison

        return Comparison(target, program.options_to_save())
    if options.alias is None and options.learned is None and program.sharing_matters():
        return PythonProgram(target, evolve(program.options_to_save(), alias="all"))
    return program
