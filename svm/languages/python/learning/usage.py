"""Which of the project's functions call a target, where nothing else does."""

from __future__ import annotations

import ast
import functools
import itertools
import os

from svm.languages.python.host.call_graph import Project
from svm.languages.python.host.definitions import FunctionNode
from svm.languages.python.host.discovery import source_files
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.module_table import World
from svm.machine.program import Caller
from svm.options import Target

_MOST_FILES = 3_000
_MOST_CHARACTERS = 4_000_000
"""Parsing this much takes seconds. A name that is so common is taken to have callers that are not known."""
_KEEP_IT_PRIVATE = frozenset(
    {"staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache", "contextmanager"}
)
"""Another decorator may hand the function to a framework."""


def callers_of(
    loaded: Loaded, qualname: str, owner: type | None, node: FunctionNode, kind: str
) -> list[Caller]:
    """Nothing if code outside the project, or a framework, may call it too. A test is no caller."""
    holders = [root for root in loaded.world.roots if loaded.file.startswith(os.path.join(root, ""))]
    if not holders or _is_for_others(loaded, qualname.rpartition(".")[2], owner, node):
        return []
    project = _project(loaded.world, min(holders, key=len))
    if project.size_to_search(qualname.rpartition(".")[2]) > _MOST_CHARACTERS:
        return []
    uses = [use for use in project.uses(loaded.file, qualname) if not use.is_test]
    if not all(use.is_call for use in uses) or project.is_exported(loaded.file, qualname):
        return []
    handlers = _names_that_catch(kind)
    return [
        Caller(Target(_as_given(use.file), use.function), use.line, not handlers.isdisjoint(use.caught))
        for use in uses
        if (use.file, use.function) != (os.path.abspath(loaded.file), qualname)
    ]


def _is_for_others(loaded: Loaded, name: str, owner: type | None, node: FunctionNode) -> bool:
    decorators = [
        each.func if isinstance(each, ast.Call) else each for each in getattr(node, "decorator_list", ())
    ]
    if not _KEEP_IT_PRIVATE.issuperset(ast.unparse(each).rpartition(".")[2] for each in decorators):
        return True
    if owner is None or name in ("__init__", "__post_init__"):
        return False
    is_hook = any(name in vars(base) and not loaded.world.is_project_class(base) for base in owner.__mro__)
    return is_hook or (name.startswith("__") and name.endswith("__"))


@functools.lru_cache(maxsize=2)
def _project(world: World, root: str) -> Project:
    """A world lasts until one of its files changes, and so does this."""
    return Project(root, itertools.islice(source_files(root), _MOST_FILES))


def _as_given(file: str) -> str:
    return file.removeprefix(os.path.join(os.getcwd(), ""))


def _names_that_catch(kind: str) -> set[str]:
    classes: list[type] = [BaseException]
    for cls in classes:
        classes += type.__subclasses__(cls)
    return {base.__name__ for cls in classes if cls.__name__ == kind for base in cls.__mro__}
