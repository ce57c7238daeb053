"""Python's `Auditor`: it runs batches of inputs on CPython, and hands real inputs to the VM."""

from __future__ import annotations

import importlib
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from types import FrameType
from typing import Any

from attrs import evolve

from svm.errors import InputError
from svm.ir.source import Span
from svm.languages.python.adapters.asking import Asking
from svm.languages.python.audit.footprints import NotingCopies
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
_TRACED_ONE_IN = 4
_MOST_POLLS = 200


class PythonAuditor:
    def __init__(
        self,
        program: Program,
        callee: Callee,
        outside: Asking,
        copies: NotingCopies,
        reload: Callable[[Options], Program],
    ) -> None:
        """`reload` gives the same target under other options."""
        self._program, self._callee, self._reload = program, callee, reload
        self._outside = outside
        self._loaded = callee.types.loaded
        self._conditions = Conditions(program, vars(self._loaded.module))
        self._copies = copies
        self.fingerprint = self._copies.fingerprint_in_vm
        for one in callee.inputs:
            one.shape.samples()  # They take too long for a child to make.
        if callee.drive in ("await", "async list"):
            importlib.import_module("asyncio")  # Each child would spend its time on importing it.

    def run_batch(
        self, witnesses: Sequence[Witness], watch: Watch, seconds: float, seed: int | None
    ) -> dict[int, Trial]:
        given = [witness.graph for witness in witnesses]
        assume = self._program.options.assume

        def made_up() -> Iterator[Node | None]:
            if seed is not None:
                yield from MadeUpCalls(self._callee, given, seed).distinct(
                    range(int(seconds * _CALLS_A_SECOND))
                )

        def runs(first: int, refusals: list[str]) -> Iterator[Any]:
            # They take turns, so that neither kind can use up the time.
            turns = chain.from_iterable(zip_longest(enumerate(given), enumerate(made_up(), len(given))))
            for position, graph in islice(filter(None, turns), first, None):
                is_given = position < len(given)
                # Noting footprints is slow, so most made-up inputs go without.
                is_traced = is_given or position % _TRACED_ONE_IN == 0 or watch.goal is not None
                watched = watch if is_traced else watch._replace(footprints=False)
                run = graph and self._observed(graph, watched, () if is_given else assume, refusals)
                yield position, graph, run

        seconds_each = max(_LEAST_SECONDS_FOR_A_CALL, _SHARE_FOR_A_CALL * seconds)
        answers = in_batches(self._loaded.world, runs, seconds, seconds_each=seconds_each).values()
        return {position: _trial(graph, run) for position, graph, run in answers if run is not None}

    def _observed(
        self, graph: Node, watch: Watch, assume: tuple[str, ...], refusals: list[str]
    ) -> ConcreteRun | None:
        """Run one call in this process, which is a child. `None` if it tells nothing."""
        refusals.clear()
        watcher = Watcher(self._callee, self._conditions, self._copies, watch, assume)
        scope = vars(self._loaded.module)
        as_imported = dict(scope)
        try:
            run = self._execute(graph, watcher)
        except (OutsideAssumptions, Unwritable, RecursionError, MemoryError):
            return None
        finally:
            scope.update(as_imported)  # What one run assigns to a global would hide a failure of the next.
        return None if refusals else run

    def _execute(self, graph: Node, watcher: Watcher) -> ConcreteRun:
        return runner.execute(
            self._loaded, runner.script_of(self._loaded, graph), self._program.options, watcher
        )

    def run_alone(self, witness: Witness, watch: Watch) -> Trial:
        watcher = Watcher(self._callee, self._conditions, self._copies, watch, ())
        return _trial(witness.graph, runner.run(self._loaded, witness, self._program.options, watcher))

    def model_of(self, witness: Witness) -> Model:
        try:
            model = self._callee.model_of(values_of(self._loaded, witness.graph))
        except (InputError, AttributeError, TypeError, ValueError):  # A value is not of its shape's type.
            model = Model()
        answers = self._outside.entries(witness.graph["outside"]) if "outside" in witness.graph else ()
        return model.assign_all((model.key(atom), value) for atom, value in answers)

    def pinned_to(self, witness: Witness) -> Program:
        values = json.dumps({key: witness.graph[key] for key in ("inputs", "objects")})
        return self._reload(evolve(self._program.options_to_save(), concrete=values))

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
    arrived, numbers, footprints = run.details or (False, {}, [])
    return Trial(
        Witness({}, graph=graph),
        runner.within_limits(run),
        arrived,
        numbers,
        frozenset(Span(*span) for span, is_in_call, _ in footprints if is_in_call),
        {Span(*span): texts for span, _, texts in footprints},
    )
