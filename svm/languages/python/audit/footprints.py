"""The footprints of a real run in the target's package, in the form that the VM notes its own."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from svm.languages.python.audit.fingerprints import OTHER, fingerprint
from svm.languages.python.audit.instrumenting import NOTE, Instrumented, instrumented
from svm.languages.python.host.definitions import UNWRITTEN
from svm.languages.python.host.importer import Loaded
from svm.languages.python.runtime.routines import Routine
from svm.languages.python.values.set_order import is_in_our_order
from svm.languages.python.values.views import View
from svm.machine.footprints import VISITS_COMPARED, Footprint
from svm.machine.svm import SVM
from svm.terms.term import TooLargeError, Value

# A real run builds every input, where the VM builds only those that it needs, so it may have more visits.
_VISITS_NOTED = 4 * VISITS_COMPARED


class NotingCopies:
    """Copies that note their footprints, of the package's functions that the VM has run."""

    def __init__(self, loaded: Loaded, routines: Iterable[tuple[FunctionType, Routine]]) -> None:
        self.by_function: dict[FunctionType, Instrumented] = {}
        for function, routine in routines:
            is_own = loaded.owns(function.__code__.co_filename) and not routine.function.hidden
            if (
                is_own
                and function not in UNWRITTEN
                and (copy := instrumented(routine.definition, function.__code__))
            ):
                self.by_function[function] = copy
        self._expressions = {span for copy in self.by_function.values() for span in copy.expressions}

    def fingerprint_in_vm(self, svm: SVM, span: Footprint, value: Value) -> str | None:
        if span not in self._expressions or is_in_our_order(svm):
            return None
        view = View(svm.memory, svm.path.model.evaluate)
        try:
            text = fingerprint(view.concrete(value))
        except (TooLargeError, RecursionError):
            return None
        return None if view.lossy or view.is_tentative or OTHER in text else text


class RealFootprints:
    """Of one run in a child process."""

    def __init__(self, copies: NotingCopies) -> None:
        self._copies = copies.by_function
        self._values: dict[Footprint, list[str]] = {}
        self._passed: set[Footprint] = set()

    @contextmanager
    def noting(self) -> Iterator[None]:
        originals = {function: function.__code__ for function in self._copies}
        setattr(builtins, NOTE, self._note)
        for function, copy in self._copies.items():
            function.__code__ = copy.code
        try:
            yield
        finally:
            for function, code in originals.items():
                function.__code__ = code

    def _note(self, footprint: Footprint, value: Any) -> Any:
        self._passed.add(footprint)
        seen = self._values.setdefault(footprint, [])
        if len(seen) < _VISITS_NOTED:
            seen.append(fingerprint(value))
        return value

    def begin_call(self) -> None:
        """The VM need not pass where the constructors of the inputs have."""
        self._passed.clear()

    def to_json(self) -> list[tuple[Footprint, bool, list[str]]]:
        return [(each, each in self._passed, sorted(set(texts))) for each, texts in self._values.items()]
