"""Finds the functions of a file, module or folder."""

from __future__ import annotations

import ast
import inspect
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from svm.errors import InputError, suggestion
from svm.languages.python.host.files import is_source, read_source
from svm.languages.python.host.importer import Loaded, load_module
from svm.options import Target

_SKIPPED_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages", "build", "dist"})
_SKIPPED_FILES = frozenset({"setup.py", "conftest.py"})
_MISSING: Any = object()


def functions(target: Target) -> list[Target]:
    """The functions that a target names.

    In a folder, a module that cannot be imported is listed with no function; loading it says why.
    """
    if target.function is not None:
        find(load_module(target.location), target.function)
        return [target]
    if os.path.isdir(target.location):
        return [found for file in source_files(target.location) for found in _functions_or_module(file)]
    loaded = load_module(target.location)
    found = [Target(target.location, name) for name in function_names(loaded)]
    if os.path.isfile(target.location):
        return found
    with loaded.world.active():  # A namespace package works out its folders from the search path.
        folders = list(getattr(loaded.module, "__dict__", {}).get("__path__", ()))
    for folder in folders:
        for file in source_files(folder):
            parts = Path(file).relative_to(folder).with_suffix("").parts
            if parts != ("__init__",) and parts[-1] != "__main__" and _defines_functions(file):
                found += _functions_or_module(".".join((target.location, *parts)).removesuffix(".__init__"))
    return found


def source_files(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_skipped(Path(parent, name)))
        for name in sorted(files):
            if is_source(Path(name)) and name not in _SKIPPED_FILES and not name.startswith("."):
                yield os.path.join(parent, name)


def _is_skipped(folder: Path) -> bool:
    if folder.name.startswith(".") or os.path.exists(folder / "pyvenv.cfg"):
        return True
    return folder.name in _SKIPPED_FOLDERS and not os.path.exists(folder / "__init__.py")


def _defines_functions(file: str) -> bool:
    try:
        return any(_definitions(ast.parse(read_source(file)).body, ""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True  # Importing it will name the fault.


def _functions_or_module(location: str) -> list[Target]:
    if os.path.isfile(location) and not _defines_functions(location):
        return []
    try:
        return [Target(location, name) for name in function_names(load_module(location))]
    except InputError:
        return [Target(location)]


def function_names(loaded: Loaded) -> list[str]:
    """The functions and methods that the module's source defines and its import kept, in source order."""
    if not is_source(Path(loaded.file)):
        return []
    names = dict.fromkeys(_definitions(ast.parse(read_source(loaded.file)).body, ""))
    found = {name: _lookup(loaded, name) for name in names}
    tests = [each.is_no_target for each in loaded.world.adapters.values() if each.is_no_target]
    return [
        name
        for name, (owner, value) in found.items()
        if _is_function(value) and not _is_test_case(owner) and not any(test(value) for test in tests)
    ]


def _is_test_case(cls: type | None) -> bool:
    """Its methods need what only their runner sets up."""
    return cls is not None and any(
        (base.__module__, base.__name__) == ("unittest.case", "TestCase") for base in cls.__mro__
    )


def _definitions(body: list[Any], prefix: str) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name
        elif isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, f"{prefix}{node.name}.")
        else:
            for block in ("body", "handlers", "orelse", "finalbody"):
                yield from _definitions(getattr(node, block, []), prefix)


def _is_function(value: Any) -> bool:
    if value is _MISSING or isinstance(value, type):
        return False
    return callable(value) or hasattr(type(value), "__get__")


def _lookup(loaded: Loaded, qualname: str) -> tuple[type | None, Any]:
    owner: Any = None
    value: Any = loaded.module
    for name in qualname.split("."):
        owner = value if isinstance(value, type) else None
        if owner is not None and name.startswith("__") and not name.endswith("__"):
            name = f"_{owner.__name__.lstrip('_')}{name}"
        value = inspect.getattr_static(value, name, _MISSING)
        if value is _MISSING:
            break
    return owner, value


def find(loaded: Loaded, qualname: str) -> tuple[type | None, Any]:
    """The class that a function is in, if any, and the function as it is stored there."""
    owner, value = _lookup(loaded, qualname)
    if value is _MISSING:
        known = function_names(loaded)
        methods = [name for name in known if name.endswith(f".{qualname}")]
        hint = f"; did you mean {methods[0]}?" if methods else suggestion(qualname, known)
        raise InputError(f"{loaded.file or loaded.module.__name__}: no function named {qualname}{hint}")
    if not (_is_function(value) or isinstance(value, type)):
        raise InputError(f"{loaded.file}: {qualname} is not a function but a {type(value).__name__}")
    return owner, value
