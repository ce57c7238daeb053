"""Micro-SVM programs: their model, a builder, and a defect analyzer. Names load on first use."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from svm.languages.spec.context import GlobalContext
from svm.languages.spec.state import ObjectState, ProgramState, VariableState
from svm.languages.spec.types import (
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
    from svm.languages.spec.analyzer import DefectAnalyzer, DetectedFailure
    from svm.languages.spec.builder import FunctionBuilder, ProgramBuilder
    from svm.languages.spec.builder_values import BuildError, Value, const, distinct
    from svm.languages.spec.listing import show_program
    from svm.languages.spec.program import SpecProgram

_LAZY = {
    "DefectAnalyzer": "analyzer",
    "DetectedFailure": "analyzer",
    "SpecProgram": "program",
    "BuildError": "builder_values",
    "FunctionBuilder": "builder",
    "ProgramBuilder": "builder",
    "Value": "builder_values",
    "const": "builder_values",
    "distinct": "builder_values",
    "show_program": "listing",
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
