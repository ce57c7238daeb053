"""Micro-SVM programs, which their files call specs: a model, a builder and a defect analyzer.

The heavier names load on first use, so that reading a file does not pay for the machine.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.state import ObjectState, ProgramState, VariableState
from svm.languages.spec.model.types import (
    array,
    boolean,
    char,
    int8,
    int16,
    int32,
    int64,
    integer,
    map_of,
    real,
    ref,
    reference,
    set_of,
    string,
    transform_of,
)

if TYPE_CHECKING:
    from svm.languages.spec.builder.declarations import FunctionBuilder, ProgramBuilder
    from svm.languages.spec.builder.values import BuildError, Value, const, distinct
    from svm.languages.spec.defects import DefectAnalyzer, DetectedFailure
    from svm.languages.spec.program import SpecProgram
    from svm.languages.spec.statements.listing import show_program

_LAZY = {
    "DefectAnalyzer": "defects",
    "DetectedFailure": "defects",
    "SpecProgram": "program",
    "BuildError": "builder.values",
    "FunctionBuilder": "builder.declarations",
    "ProgramBuilder": "builder.declarations",
    "Value": "builder.values",
    "const": "builder.values",
    "distinct": "builder.values",
    "show_program": "statements.listing",
}

__all__ = [
    "BuildError",
    "DefectAnalyzer",
    "DetectedFailure",
    "FunctionBuilder",
    "GlobalContext",
    "ObjectState",
    "ProgramBuilder",
    "ProgramState",
    "SpecProgram",
    "Value",
    "VariableState",
    "array",
    "boolean",
    "char",
    "const",
    "distinct",
    "int8",
    "int16",
    "int32",
    "int64",
    "integer",
    "map_of",
    "real",
    "ref",
    "reference",
    "set_of",
    "show_program",
    "string",
    "transform_of",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
