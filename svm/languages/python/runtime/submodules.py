"""A package has a submodule once anyone has imported it, so symdb's own imports could hide a missing one."""

from __future__ import annotations

import functools
import re
import sys
from types import ModuleType
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.files import source_text
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM

_IMPORTED: Slot[frozenset[str]] = slot("modules imported by the path", frozenset(), is_memo=True)


def note_import(svm: SVM, module: str) -> None:
    parts = module.split(".")
    names = {".".join(parts[:count]) for count in range(2, len(parts) + 1)}
    if not names <= svm.get(_IMPORTED):
        svm.set(_IMPORTED, svm.get(_IMPORTED) | names)


def note_submodule(svm: SVM, package: ModuleType, name: str) -> None:
    """Marks a path on which the project reads a submodule that it is not known to have imported."""
    scope, loaded = vars(package), python_of(svm).loaded
    member: Any = scope.get(name)
    if member is sys.modules and loaded.owns(svm.span.file):
        svm.mark("sys.modules was read, which also has what symdb and other paths have imported")
    if type(member) is not ModuleType or "__path__" not in scope or not loaded.owns(svm.span.file):
        return
    full_name, world = f"{package.__name__}.{name}", loaded.world
    if member.__name__ != full_name or full_name in world.imported or full_name in svm.get(_IMPORTED):
        return
    named = [each.rpartition(".") for each in (*world.imported, *svm.get(_IMPORTED))]
    if name not in _brought_in(scope, [last for parent, _, last in named if parent == package.__name__]):
        svm.mark(f"{full_name} is used, but only symdb or another path may have imported it")


def _brought_in(package: dict[str, Any], submodules: list[str]) -> set[str]:
    """The words in the imports of a package and of these submodules, and of those that they name."""
    words = {*submodules, *_words_of_imports(package.get("__file__"))}
    pending = list(words)
    while pending:
        if type(module := package.get(pending.pop())) is ModuleType:
            pending += (new := _words_of_imports(vars(module).get("__file__")) - words)
            words |= new
    return words


@functools.cache
def _words_of_imports(file: str | None) -> frozenset[str]:
    try:
        text = source_text(file) if file else ""
    except (OSError, InputError, SyntaxError, ValueError):
        return frozenset()
    statements = re.findall(r"^(?:from|import) [^(\n]*(?:\([^)]*\))?", text, re.MULTILINE)
    return frozenset(re.findall(r"\w+", " ".join(statements)))
