"""Signatures and annotations. From Python 3.14 on, reading one can fail on a name that is not there."""

from __future__ import annotations

import importlib
import inspect
import sys
from typing import Any

_FORMAT = importlib.import_module("annotationlib").Format.FORWARDREF if sys.version_info >= (3, 14) else None


def signature_of(function: Any, follow_wrapped: bool = True) -> inspect.Signature:
    lenient: dict[str, Any] = {} if _FORMAT is None else {"annotation_format": _FORMAT}
    return inspect.signature(function, follow_wrapped=follow_wrapped, **lenient)


def annotations_of(cls: type) -> dict[str, Any]:
    lenient: dict[str, Any] = {} if _FORMAT is None else {"format": _FORMAT}
    return inspect.get_annotations(cls, **lenient)
