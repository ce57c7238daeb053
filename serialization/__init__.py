"""State files and program files. Names load on first use, so that a command pays only for what it reads."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from serialization.spec_program import (
        load_context_from_file,
        load_context_from_string,
        save_context_to_file,
        save_context_to_string,
    )
    from serialization.spec_state import (
        load_state_from_file,
        load_state_from_string,
        save_state_to_file,
        save_state_to_string,
    )
    from svm.languages.spec.model.context import GlobalContext
    from svm.languages.spec.model.state import ProgramState

_EXPORTS = {
    "GlobalContext": "svm.languages.spec.model.context",
    "ProgramState": "svm.languages.spec.model.state",
    "load_context_from_file": "serialization.spec_program",
    "load_context_from_string": "serialization.spec_program",
    "load_state_from_file": "serialization.spec_state",
    "load_state_from_string": "serialization.spec_state",
    "save_context_to_file": "serialization.spec_program",
    "save_context_to_string": "serialization.spec_program",
    "save_state_to_file": "serialization.spec_state",
    "save_state_to_string": "serialization.spec_state",
}

__all__ = [
    "GlobalContext",
    "ProgramState",
    "load_context_from_file",
    "load_context_from_string",
    "load_state_from_file",
    "load_state_from_string",
    "save_context_to_file",
    "save_context_to_string",
    "save_state_to_file",
    "save_state_to_string",
]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})
