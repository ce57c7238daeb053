"""Runs both versions on CPython: alone to confirm a difference, and in batches to look for one."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from svm.languages.python.audit.auditor import PythonAuditor
from svm.languages.python.audit.watching import Conditions, Watcher
from svm.languages.python.comparing.harness import DIFFERENCE
from svm.languages.python.comparing.observing import (
    Account,
    Accountant,
    difference,
    hanging,
    hidden_difference,
    outline_of_error,
)
from svm.languages.python.comparing.twins import OMITTED, Twins
from svm.languages.python.guides.parts import made
from svm.languages.python.guides.running import Ending, Overstayed, Runs, drive
from svm.languages.python.guides.tracing import Tracer
from svm.languages.python.host import runner
from svm.languages.python.host.graph import Node, is_small
from svm.languages.python.host.rendering import Names, Unwritable
from svm.languages.python.host.staging import Ruling
from svm.languages.python.host.witness import call_text, renderer_for
from svm.languages.python.real_runs import PythonRunner
from svm.languages.python.target.callee import Callee
from svm.languages.python.target.harness import witness_of
from svm.machine.auditing import Trial, Watch
from svm.machine.program import ConcreteRun, Witness

# On larger inputs, a run that is merely slow or deep would pass for one that never ends.
_LARGEST_NUMBER, _MOST_ITEMS, _DEEP_RECURSION = 10_000, 100, 100_000


def _is_moderate(graph: Node) -> bool:
    return is_small(graph, _LARGEST_NUMBER, _MOST_ITEMS)


def _undriven(graph: Node) -> Node:
    """The accountant steps through a generator itself, since it may never end."""
    return graph | {"call": graph["call"] | {"drive": None}} if graph["call"]["drive"] == "list" else graph


def _account_of(run: ConcreteRun, graph: Node) -> Account | None:
    """`None` if the run tells nothing."""
    if run.ending != "cut" and runner.within_limits(run).ending != "cut" and run.details is not None:
        return Account(*run.details)
    if run.kind == "depth" and _is_moderate(graph):
        return Account("raises", outline_of_error(RecursionError()), "raises RecursionError", {}, {})
    is_endless = run.kind == "limit" and ("took more" in run.message or "needed more" in run.message)
    if is_endless and _is_moderate(graph):
        return hanging(run.message.replace("the real run", "does not end: it"))
    return None


def _joined(old: ConcreteRun, new: ConcreteRun, graph: Node) -> ConcreteRun:
    """One run that fails if the two differ. Otherwise it ends as the new version does, but never fails."""
    accounts = _account_of(old, graph), _account_of(new, graph)
    if accounts[0] is None or accounts[1] is None:
        told = runner.within_limits(old if accounts[0] is None else new)
        return ConcreteRun("cut", told.kind, told.message)
    if found := difference(accounts[0], accounts[1]):
        aspect, old_text, new_text = found
        new_text += f" ({hidden_difference(accounts[0], accounts[1])})" if new_text == old_text else ""
        details = {"aspect": aspect, "old": old_text, "new": new_text}
        return ConcreteRun("failed", DIFFERENCE, f"old: {old_text}; new: {new_text}", details=details)
    return new._replace(ending="raised" if new.ending == "failed" else new.ending, details=None)


class _Displaced(Accountant):
    """Each child inherits the same free memory, so what is made from an `id` would repeat."""

    def prepare(self) -> None:
        self._ballast = [(bytes(size), object()) for size in range(1, 512, 8) for _ in range(100)]


class ComparingRunner(PythonRunner):
    def __init__(self, old: Callee, new: Callee, twins: Twins) -> None:
        super().__init__(new.types.loaded, new.types.options)
        self._old, self._new, self._twins = old, new, twins

    def run(self, witness: Witness) -> ConcreteRun:
        graph = witness.graph
        if graph.get("placeholders"):
            return super().run(witness)
        old, new = self._run_both(graph)
        run = _joined(old, new, graph)
        if run.ending != "failed":
            return run
        if run.details["aspect"] != "ending":
            for first, again in zip((old, new), self._run_both(graph, _Displaced), strict=True):
                if _joined(first, again, graph).ending in ("failed", "cut"):
                    return ConcreteRun(
                        "cut", "unsupported", "one version differs from itself between two runs"
                    )
        return run._replace(details=run.details | {"old_call": self._old_call(graph)})

    def _run_both(self, graph: Node, watch: type[Accountant] = Accountant) -> tuple[ConcreteRun, ConcreteRun]:
        limit = _DEEP_RECURSION if _is_moderate(graph) and not is_small(graph) else 0

        def run(callee: Callee, call: Node) -> ConcreteRun:
            witness = Witness({}, graph=_undriven(call))
            return runner.run(
                callee.types.loaded, witness, self._options, watch(callee, (self._old, self._new), limit)
            )

        return run(self._old, self._twins.old_graph(graph)), run(self._new, graph)

    def _old_call(self, graph: Node) -> str | None:
        graph = self._twins.old_graph(graph)
        try:
            renderer = renderer_for(graph, Names(self._old.types.loaded), inline=True)
            call = call_text(graph, renderer.names, lambda name: renderer.expression(graph["inputs"][name]))
        except (Unwritable, RecursionError):
            return None
        return "\n".join([*renderer.statements, call])

    def run_both_here(self, graph: Node, watcher: Watcher) -> ConcreteRun:
        """Runs both in this process, a guarded child, where the second may see what the first did."""
        runs = []
        for callee, call in ((self._new, graph), (self._old, self._twins.old_graph(graph))):
            loaded, accountant = (
                callee.types.loaded,
                Accountant(callee, (self._old, self._new), has_texts=False),
            )
            observer = _Watched(accountant, watcher) if callee is self._new else accountant
            runs.append(
                runner.execute(loaded, runner.script_of(loaded, _undriven(call)), self._options, observer)
            )
        return _joined(runs[1], runs[0], graph)._replace(details=None)


class _Watched(runner.Observer):
    """An accountant, behind the watcher that keeps a run within the user's assumptions."""

    def __init__(self, accountant: Accountant, watcher: Watcher) -> None:
        self._accountant, self._watcher = accountant, watcher

    @contextmanager
    def watching(self, inputs: dict[str, Any]) -> Iterator[None]:
        self._accountant.outside = self.outside
        with self._watcher.watching(inputs), self._accountant.watching(inputs):
            yield

    def finish(self, result: Any) -> Any:
        return self._accountant.finish(result)

    def details(self, result: Any, error: BaseException | None) -> Account:
        return self._accountant.details(result, error)


class ComparingAuditor(PythonAuditor):
    def _execute(self, graph: Node, watcher: Watcher) -> ConcreteRun:
        assert isinstance(self._program.runner, ComparingRunner)
        return self._program.runner.run_both_here(graph, watcher)

    def run_alone(self, witness: Witness, watch: Watch) -> Trial:
        assert self._program.runner is not None
        return Trial(
            Witness({}, graph=witness.graph), self._program.runner.run(witness), False, {}, frozenset()
        )


class _Difference(Ruling):
    """It has a class of its own, since an input that raises a new class of exception is looked at."""


class ComparingRuns(Runs):
    def __init__(
        self,
        old: Callee,
        twins: Twins,
        new: Callee,
        conditions: Conditions,
        tracer: Tracer,
        refusals: list[str],
    ) -> None:
        super().__init__(new, conditions, tracer, refusals)
        self._old, self._twins = old, twins
        self._accountants = {callee: Accountant(callee, (old, new), has_texts=False) for callee in (old, new)}
        self._error: BaseException | None = None

    @contextmanager
    def timed(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(self._old.types.loaded.stage.run())
            stack.enter_context(super().timed())
            yield

    def _ending(self, values: list[Any]) -> Ending | None:
        arguments = self._arguments(self._callee, values)
        if not self._meets_assumptions(arguments):
            return None
        old = self._account(self._old, self._arguments(self._old, self._twins.twin(values)))
        new = self._account(self._callee, arguments)
        if old is None or new is None:
            return None
        if "hangs" in (old.ending, new.ending):
            named = {one.name: value for one, value in zip(self._callee.inputs, values, strict=True)}
            if old.ending == new.ending or not _is_moderate(witness_of(self._callee, named, ()).graph):
                return None
            self._has_overstayed = False
        if found := difference(old, new):
            return Ending(_Difference(ConcreteRun("failed", DIFFERENCE, file=found[0])))
        return Ending(self._error)

    def _arguments(self, callee: Callee, values: list[Any]) -> list[Any]:
        pairs = zip(callee.inputs, values, strict=True)
        return [vars(one.shape)["own_default"] if value is OMITTED else made(value) for one, value in pairs]

    def _account(self, callee: Callee, arguments: list[Any]) -> Account | None:
        accountant, result, self._error = self._accountants[callee], None, None
        args, keywords = self._spread(arguments)
        call: Callable[..., Any] = callee.callable
        self._count_at_tick.clear()  # Each version gets a whole tick.
        with accountant.watching(dict(zip(self._names, arguments, strict=True))):
            try:
                with callee.types.loaded.stage.call():
                    sys.settrace(self._trace)
                    try:
                        result = call(*args, **keywords)
                        is_awaited = callee.drive in ("await", "async list")
                        result = accountant.finish(drive(callee.drive, result) if is_awaited else result)
                    finally:
                        sys.settrace(None)
            except (MemoryError, Ruling):
                return None
            except Overstayed:
                return hanging("")
            except BaseException as error:
                self._error = error
        return accountant.details(result, self._error)

    def place_of_failure(self, ending: Ending | None) -> tuple[str | None, str, int] | None:
        error = ending and ending.error
        return (DIFFERENCE, error.run.file, 0) if isinstance(error, _Difference) else None
