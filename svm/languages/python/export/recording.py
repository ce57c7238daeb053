"""Watches one real run, and writes down the parts of a test for it."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypedDict

from svm.languages.python.export.expectations import ImportedNames, expectations, literal
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.outside_script import opening_of
from svm.languages.python.host.rendering import Renderer
from svm.languages.python.host.runner import Observer
from svm.languages.python.host.witness import call_text, renderer_for, variable_hint

_MAX_TRACED = 100_000
_MAX_MESSAGE = 200


class Record(TypedDict):
    opening: list[list[str]]
    """The parts of the `Opening` of the outside world."""
    setup: list[str]
    call: str
    error: str | None
    """The class of the exception that the call raises, as source text."""
    checks: list[str]
    modules: list[str]
    """Modules that the text may name."""
    jumps: list[str]
    """Each step between two instructions that the run took in the target's package."""


class Recorder(Observer):
    """Watches a real run from inside its process, and gives the `Record` of a test that repeats it."""

    def __init__(
        self, loaded: Loaded, graph: dict[str, Any], traces: bool = True, old_name: str | None = None
    ) -> None:
        self._loaded, self._graph, self._traces = loaded, graph, traces
        self._names = ImportedNames(loaded, old_name)
        self._jumps: set[tuple[str, int, int, int]] = set()
        self._budget = _MAX_TRACED
        self._inputs: dict[str, Any] = {}
        self._before: dict[str, list[str]] = {}

    @contextmanager
    def watching(self, inputs: dict[str, Any]) -> Iterator[None]:
        mutable = [name for name, node in self._graph["inputs"].items() if node["_"] in ("ref", "tuple")]
        self._inputs = {name: inputs[name] for name in mutable}
        self._before = {name: self._state(name, name) for name in self._inputs}
        sys._getframe().f_trace_opcodes = True  # Python 3.12 looks for this when tracing starts.
        sys.settrace(self._trace if self._traces else None)
        try:
            yield
        finally:
            sys.settrace(None)

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        code, previous = frame.f_code, frame.f_lasti
        if self._budget <= 0 or not self._loaded.owns(code.co_filename):
            return None

        def step(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal previous
            self._jumps.add((code.co_qualname, code.co_firstlineno, previous, frame.f_lasti))
            previous, self._budget = frame.f_lasti, self._budget - 1
            if self._budget <= 0:
                sys.settrace(None)
            return step

        frame.f_trace = step  # From Python 3.13 on, the next line has no effect without it.
        frame.f_trace_opcodes = True
        return step

    def _state(self, name: str, subject: str) -> list[str]:
        return list(expectations(subject, self._inputs[name], self._names, {}))

    def details(self, result: Any, error: BaseException | None) -> Record:
        graph, names = self._graph, self._names
        renderer = renderer_for(graph, names)
        changed = [name for name, before in self._before.items() if self._state(name, name) != before]
        returned = [
            name
            for name, value in self._inputs.items()
            if value is result and graph["inputs"][name]["_"] == "ref"
        ]
        variables = {
            name: renderer.bind(graph["inputs"][name], variable_hint(graph, name))
            for name in dict.fromkeys(changed + returned)
        }
        call = call_text(
            graph, names, lambda name: variables.get(name) or renderer.expression(graph["inputs"][name])
        )
        if error is None:
            checks = list(
                expectations(
                    "result", result, names, {id(result): (variables[name], result) for name in returned[:1]}
                )
            )
        else:
            checks = _message_checks(error)
        for name in changed:
            pairs = zip(self._state(name, name), self._state(name, variables[name]), strict=False)
            checks += [check for plain, check in pairs if plain not in self._before[name]]
        return {
            "opening": [list(part) for part in opening_of(graph, names)],
            "setup": [*self._patches(renderer), *renderer.statements],
            "call": call,
            "error": _class_text(error, names) if error else None,
            "checks": [check for check in dict.fromkeys(checks) if not self._names_a_root(check)],
            "modules": sorted(names.modules),
            "jumps": [" ".join(map(str, jump)) for jump in self._jumps],
        }

    def _names_a_root(self, check: str) -> bool:
        """Whether a check holds the project's own path, which is another in each checkout."""
        return any(
            re.search(rf"(?<![\w/]){re.escape(root)}(?![\w.-])", check)
            for root in self._loaded.world.roots
            if root != os.sep
        )

    def _patches(self, renderer: Renderer) -> list[str]:
        """Statements that make `random` and `time` give what the path drew."""
        lines = []
        draws = self._graph.get("draws", ())
        for source in dict.fromkeys(draw["source"] for draw in draws):
            module, _, name = source.partition(".")
            values = [draw["value"] for draw in draws if draw["source"] == source]
            fake = renderer.variable(f"fake_{name.strip('_')}")
            listed = ", ".join(map(renderer.expression, values))
            last = f"{self._names.refer('itertools', 'repeat')}({renderer.expression(values[-1])})"
            stream = f"{self._names.refer('itertools', 'chain')}([{listed}], {last})"
            lines.append(f"{fake} = {self._names.refer('unittest.mock', 'Mock')}(side_effect={stream})")
            places = [] if name.startswith("_") else [source]
            if module == "random":
                places.append(f"random._inst.{name}")
            lines += [f"monkeypatch.setattr({place!r}, {fake})" for place in places]
            real = getattr(importlib.import_module(module), name, object())
            aliases = [alias for alias, value in vars(self._loaded.module).items() if value is real]
            lines += [f"monkeypatch.setattr({self._names.alias}, {alias!r}, {fake})" for alias in aliases]
        return lines


def _class_text(error: BaseException, names: ImportedNames) -> str:
    """The nearest of the exception's classes that a test can name."""
    return next(text for cls in type(error).__mro__ if (text := literal(cls, names)))


def _message_checks(error: BaseException) -> list[str]:
    try:
        message = str(error)
    except Exception:
        return []
    return [f"str(caught.value) == {message!r}"] if 0 < len(message) <= _MAX_MESSAGE else []
