"""`traceback`. The VM keeps no frames of a traceback, so reading one is left to a real run."""

from __future__ import annotations

import traceback

from svm.languages.python.runtime.registry import model
from svm.languages.python.values.exceptions import TRACEBACK
from svm.machine.svm import SVM
from svm.terms.term import Value


@model(traceback.clear_frames)
def _clear_frames(svm: SVM, tb: Value) -> None:
    if tb is not TRACEBACK and tb is not None:
        svm.hand_over("clearing the frames of this traceback is not modelled")
