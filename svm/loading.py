"""Maps a target to its language, and loads it."""

from __future__ import annotations

import importlib
from typing import Any, cast

from attrs import evolve

from svm.machine.program import Language, Program
from svm.options import Options, Target

# They are named and not imported, so that a run pays only for its own language. The last name points up
# the layers, where import-linter cannot see it: Micro-SVM's programs are JSON that `serialization` reads.
LANGUAGES = {
    ".py": "svm.languages.python",
    ".oox": "svm.languages.oox",
    ".sol": "svm.languages.solidity",
    ".json": "serialization.spec_language",
}


def language_name(target: Target) -> str:
    """The language's module, by the file's extension in any case. Anything else names a Python module."""
    location = target.location.lower()
    return next((name for suffix, name in LANGUAGES.items() if location.endswith(suffix)), LANGUAGES[".py"])


def language_of(target: Target) -> Language:
    return cast(Language, importlib.import_module(language_name(target)))


def as_target(target: str | Target) -> Target:
    return Target.parse(target) if isinstance(target, str) else target


def functions(target: str | Target) -> list[Target]:
    """Every function of a file or module, or just the one that the target names."""
    target = as_target(target)
    return language_of(target).functions(target)


def load(target: str | Target, options: Options | None = None, **settings: Any) -> Program:
    """Load one function, such as `"billing.py::refund"`. `settings` are fields of `Options`."""
    target = as_target(target)
    return language_of(target).load(target, evolve(options or Options(), **settings))
