"""`--save DIR`: state files under names that are free."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from svm.batch import interrupt
from svm.errors import InputError
from svm.files import STATE_SUFFIX, AlreadyExists, read_text
from tui.cli.output import headline, warn

if TYPE_CHECKING:
    from svm.engine.report import PathReport
    from svm.engine.saved import SavedState

_LONGEST_PART = 50


class StateFolder:
    """A folder to save states in. Make it before the analysis, so that a bad folder costs no time."""

    def __init__(self, folder: str) -> None:
        try:
            os.makedirs(folder, exist_ok=True)
        except FileExistsError:
            raise InputError(f"{folder}: is a file; --save takes a folder") from None
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"{folder}: cannot be written: Permission denied")
        self._folder = folder
        self._numbers: Counter[str] = Counter()
        self.failed = False

    def add_failures(
        self, failures: Sequence[PathReport], states: Sequence[SavedState]
    ) -> tuple[PathReport, ...]:
        """Save each failure's state. One has none if its worker was stopped while it made that."""
        left, reports = list(states), []
        for failure in failures:
            if left and (left[0].kind, left[0].line) == (failure.kind, failure.line):
                reports.append(self.add(failure, left.pop(0)))
                continue
            self.failed = True
            why = (
                "it was interrupted" if interrupt.pressed.is_set() else "its worker ran out of time or memory"
            )
            warn(f"the state of {headline(failure)} was not saved: {why}")
            reports.append(failure)
        return tuple(reports)

    def add(self, path: PathReport, saved: SavedState | None) -> PathReport:
        """Save a state, and give its report with `state_file` set. A failed write is only reported."""
        from serialization import state_file

        if saved is None:
            return path
        stem = os.path.basename(saved.target.location).partition(".")[0]
        function = f"{_safe(stem)}.{_safe(saved.target.function or 'main')}"
        ending = _safe(saved.kind if saved.outcome == "failed" and saved.kind else saved.outcome)
        while True:
            name = f"{function}.{self._numbers[function]}-{ending}{STATE_SUFFIX}"
            self._numbers[function] += 1
            file = os.path.join(self._folder, name)
            try:
                if not os.path.lexists(file):
                    state_file.save(file, saved)
                    return evolve(path, state_file=file)
            except AlreadyExists:
                pass
            except InputError as error:
                self.failed = True
                warn(str(error))
                return path


def require_replaceable(output: str) -> None:
    """Refuse to write tests over a file that is not just as symdb wrote it."""
    from svm.exporting import is_unedited

    if os.path.isfile(output) and os.path.getsize(output) and not is_unedited(read_text(output)):
        raise InputError(
            f"{output}: holds something that symdb did not write; choose another name, or add --force"
        )


def _safe(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name).strip("-.")[:_LONGEST_PART] or "state"
