"""Python's `Auditor`: it runs batches of inputs on CPython, and hands real inputs to the VM."""

from __future__ import annotations

import importlib
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any

from attrs import evolve

from svm.errors import InputError
from svm.languages.python.audit.inputs import MadeUpCalls
from svm.languages.python.audit.watching import Conditions, OutsideAssumptions, Watcher
from svm.languages.python.host import runner
from svm.languages.python.host.batches import in_batches
from svm.languages.python.host.graph import Node
from svm.languages.python.host.purity import name_of
from svm.languages.python.host.rendering import Unwritable
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.runtime.calls import run_model
from svm.languages.python.runtime.registry import find_model
from svm.languages.python.target.callee import Callee
from svm.machine.auditing import Trial, Watch
from svm.machine.program import ConcreteRun, Program, Witness
from svm.machine.state import SymbolicExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.options import Options
from svm.solver.chain import Solver
from svm.terms.model import Model

_CALLS_A_SECOND = 4_000
_LEAST_SECONDS_FOR_A_CALL = 0.02
_SHARE_FOR_A_CALL = 0.2
_MOST_POLLS = 200
# CPython's words for the limits that every report says it ignores: digits, memory and a machine word.
_IGNORED_LIMIT = re.compile(
    r"Exceeds the limit|index-sized integer|too large to convert to C|too many (digits|items)|is too long"
    r"|too many decimal digits"
)


class PythonAuditor:
    def __init__(self, program: Program, callee: Callee, reload: Callable[[Options], Program]) -> None:
        """`reload` gives the same target under other options."""
        self._program, self._callee, self._reload = program, callee, reload
        self._loaded = callee.types.loaded
        self._conditions = Conditions(program, vars(self._loaded.module))
        if callee.drive in ("await", "async list"):
            importlib.import_module("asyncio")  # Each child would spend its time on importing it.

    def run_batch(
        self, witnesses: Sequence[Witness], watch: Watch, seconds: float, seed: int | None
    ) -> dict[int, Trial]:
        given = [witness.graph for witness in witnesses]
        assume = self._program.options.assume

        def runs(first: int, refusals: list[str]) -> Iterator[Any]:
            for graph in given[first:]:
                yield graph, self._observed(graph, watch, (), refusals)
            if seed is not None:
                numbers = range(max(first - len(given), 0), int(seconds * _CALLS_A_SECOND))
                for made_up in MadeUpCalls(self._callee, given, seed).distinct(numbers):
                    yield made_up, made_up and self._observed(made_up, watch, assume, refusals)

        seconds_each = max(_LEAST_SECONDS_FOR_A_CALL, _SHARE_FOR_A_CALL * seconds)
        answers = in_batches(self._loaded.world, runs, seconds, seconds_each=seconds_each)
        return {position: _trial(graph, run) for position, (graph, run) in answers.items() if run is not None}

    def _observed(
        self, graph: Node, watch: Watch, assume: tuple[str, ...], refusals: list[str]
    ) -> ConcreteRun | None:
        """Run one call in this process, which is a child. `None` if it tells nothing."""
        refusals.clear()
        watcher = Watcher(self._callee, self._conditions, watch, assume)
        scope = vars(self._loaded.module)
        as_imported = dict(scope)
        try:
            run = runner.execute(
                self._loaded, runner.script_of(self._loaded, graph), self._program.options, watcher
            )
        except (OutsideAssumptions, Unwritable, RecursionError, MemoryError):
            return None
        finally:
            scope.update(as_imported)  # What one run assigns to a global would hide a failure of the next.
        return None if refusals else run

    def run_alone(self, witness: Witness, watch: Watch) -> Trial:
        watcher = Watcher(self._callee, self._conditions, watch, ())
        return _trial(witness.graph, runner.run(self._loaded, witness, self._program.options, watcher))

    def model_of(self, witness: Witness) -> Model:
        try:
            return self._callee.model_of(values_of(self._loaded, witness.graph))
        except (InputError, AttributeError, TypeError, ValueError):  # A value is not of its shape's type.
            return Model()

    def pinned_to(self, witness: Witness) -> Program:
        values = json.dumps({key: witness.graph[key] for key in ("inputs", "objects")})
        return self._reload(evolve(self._program.options, concrete=values))

    def models_on_path(self, program: Program, model: Model) -> list[str]:
        found: list[str] = []

        # Watching from outside spares every other run the cost of keeping this list.
        def note(frame: FrameType, event: str, result: Any) -> None:
            is_found = event == "return" and frame.f_code is find_model.__code__ and result is not None
            is_run = event == "call" and frame.f_code is run_model.__code__
            if (is_found or is_run) and frame.f_locals["host"] is not None:
                found.append(name_of(frame.f_locals["host"]).removeprefix("builtins."))

        traverser = Traverser(program, Solver())
        state = initial_state(program, model)
        earlier = sys.getprofile()
        sys.setprofile(note)
        try:
            for _ in range(_MOST_POLLS):
                following = traverser.traverse(state)[0]
                if not isinstance(following, SymbolicExecutionState):
                    break
                state = following
        finally:
            sys.setprofile(earlier)
            traverser.solver.close()
        # Operators and other special methods are in every path, and are the best tested.
        return sorted(dict.fromkeys(reversed(found)), key=lambda name: name.endswith("__"))


def _trial(graph: Node, answer: Sequence[Any]) -> Trial:
    run = ConcreteRun(*answer)
    arrived, numbers = run.details or (False, {})
    if run.kind in ("OverflowError", "ValueError") and _IGNORED_LIMIT.search(run.message):
        run = ConcreteRun("cut", "limit", run.message)
    return Trial(Witness({}, graph=graph), run, arrived, numbers)
