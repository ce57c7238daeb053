"""Turns what the user named into files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from svm.errors import InputError, suggestion
from svm.files import STATE_SUFFIX
from svm.loading import LANGUAGES, language_name
from svm.options import Target

# Other JSON files are not programs.
PROGRAM_SUFFIXES = tuple(".spec.json" if suffix == ".json" else suffix for suffix in LANGUAGES)

_GENERATED_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages", "build", "dist"})
_SCRIPTS = frozenset({"setup.py", "conftest.py", "noxfile.py"})


def require_present(location: str) -> None:
    """Refuse a file name that is not there. What may be a module's name is left to its language."""
    if os.path.exists(location):
        if not (os.path.isfile(location) or os.path.isdir(location)):
            raise InputError(f"{location}: is not a regular file")
        return
    file, colon, function = location.rpartition(":")
    if colon and os.path.isfile(file):
        raise InputError(f"{location}: no such file; did you mean {file}::{function}?")
    # `package.json` and `package.sol` could be modules, but far more often are mistyped files.
    if os.sep in location or location.lower().endswith(tuple(LANGUAGES)):
        folder, name = os.path.split(location)
        try:
            hint = suggestion(name, os.listdir(folder or "."))
        except (OSError, ValueError):
            hint = ""
        raise InputError(f"{location}: no such file or folder{hint}")


def require_program(location: str) -> None:
    require_present(location)
    if location.lower().endswith(STATE_SUFFIX):
        raise InputError(f"{location}: is a state file, not a program; use `symdb replay` or `symdb show`")


def files_under(folder: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    """The files with those suffixes, by name, outside hidden and generated folders and environments."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_skipped(parent, name))
        for name in sorted(files):
            file = os.path.normpath(os.path.join(parent, name))
            if name.lower().endswith(suffixes) and not name.startswith(".") and os.path.isfile(file):
                yield file


def _is_skipped(parent: str, name: str) -> bool:
    if name.startswith(".") or os.path.exists(os.path.join(parent, name, "pyvenv.cfg")):
        return True
    return name in _GENERATED_FOLDERS and not os.path.exists(os.path.join(parent, name, "__init__.py"))


def is_left_out(file: str) -> bool:
    """Whether a search of the working folder would pass over this file."""
    folders = PurePath(os.path.relpath(file)).parents
    is_hidden = any(
        each.name not in ("", os.pardir) and _is_skipped(str(each.parent), each.name) for each in folders
    )
    name = os.path.basename(file)
    return os.path.isfile(file) and (is_hidden or name in _SCRIPTS or name.startswith("."))


def is_python(location: str) -> bool:
    return language_name(Target(location)) == LANGUAGES[".py"]


def file_of(location: str) -> str:
    """The file of a module in the working folder or its `src`. Any other location is given back."""
    stems = [os.path.join(root, *location.split(".")) for root in ("", "src")]
    files = (file for stem in stems for file in (os.path.join(stem, "__init__.py"), f"{stem}.py"))
    return next(filter(os.path.isfile, (location, *files)), location)


def program_files(folder: str) -> list[str]:
    files = [file for file in files_under(folder, PROGRAM_SUFFIXES) if os.path.basename(file) not in _SCRIPTS]
    if not files:
        raise InputError(f"{folder}: has no file that ends in {', '.join(PROGRAM_SUFFIXES)}")
    return files


def state_files(names: Iterable[str]) -> list[str]:
    files = []
    for name in names:
        found = list(files_under(name, (STATE_SUFFIX,))) if os.path.isdir(name) else [name]
        if not found:
            raise InputError(f"{name}: has no file that ends in {STATE_SUFFIX}")
        files += found
    return files
