"""A state file as a goal for `construct`: a program, and the objects that calls are to build."""

from __future__ import annotations

import os
from contextlib import closing

from attrs import evolve

import serialization
from serialization import state_file
from svm import loading
from svm.engine.replay import REPLAY_SECONDS, restore
from svm.errors import InputError
from svm.machine.program import HEAP_KEY, Program, Witness
from svm.options import Target
from svm.solver.chain import Solver


def load_goal(
    path: str | os.PathLike[str], program: str | None = None, seconds: float = REPLAY_SECONDS
) -> tuple[Program, Witness]:
    """The first two arguments of `construct`. A Micro-SVM state that symdb did not save needs `program`."""
    name = os.fspath(path)
    try:
        saved = state_file.load(name, program)
    except state_file.ForeignState:
        return _foreign_goal(name, program)
    # The calls start from the program's own heap, even if the saved run did not.
    options = evolve(saved.options, heap=None)
    loaded = state_file.load_program(evolve(saved, options=options), name)
    if HEAP_KEY in saved.witness.graph:
        return loaded, saved.witness
    # A graph names classes to call. A file is only data, so the graph is made again from the program.
    with closing(Solver()) as solver:
        restored = restore(loaded, solver, saved, seconds)
    return loaded, loaded.witness(restored, restored.path.model)


def _foreign_goal(name: str, program: str | None) -> tuple[Program, Witness]:
    if program is None or not (target := Target.parse(program)).location.lower().endswith(".json"):
        raise InputError(
            f"{name}: a Micro-SVM state names no program; give one with --program FILE.spec.json"
        )
    heap = serialization.load_state_from_file(serialization.load_context_from_file(target.location), name)
    functions = loading.functions(target)
    if not functions:
        raise InputError(f"{program}: has no function to call")
    return loading.load(functions[0]), Witness({}, graph={HEAP_KEY: heap.to_json()})
