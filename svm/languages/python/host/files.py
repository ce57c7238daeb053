"""Python source files, and where a target's module lives."""

from __future__ import annotations

import codecs
import linecache
import os
import re
import site
import sys
import sysconfig
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from svm.environments import Environment, environment_for
from svm.errors import InputError, suggestion
from svm.files import decode, read_bytes

_CODING = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
_SITE_FOLDERS = frozenset({"site-packages", "dist-packages"})
_RELATIVE_IMPORT = re.compile(r"^[ \t]*from\s+(\.+)[\w. ]*\bimport\b", re.MULTILINE)


def read_source(file: str | Path) -> str:
    """A file's text with `\\n` line ends, by its byte order mark or coding line."""
    data = read_bytes(file)
    declared = _CODING.match(data)
    encoding = declared[1].decode("ascii") if declared else "utf-8"
    try:
        codecs.lookup(encoding)
        return decode(data, str(file), encoding)
    except LookupError:
        raise InputError(f"{file}: unknown text encoding {encoding!r} in the coding line") from None


class Home(NamedTuple):
    """How to import a module: by `name`, with `roots` at the front of `sys.path`."""

    name: str
    roots: tuple[str, ...]
    file: str | None
    environment: Environment | None = None
    """Where its libraries are installed, unless they are our own."""


def stamp(file: str | Path) -> tuple[int, int] | None:
    """What changes when a file does."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def is_source(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".pyw")


@cache
def library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
    return tuple({os.path.realpath(folder) + os.sep for folder in folders})


def is_library(file: str) -> bool:
    """Whether the file belongs to the standard library or to a package installed in any environment."""
    real = os.path.realpath(file) + os.sep
    return real.startswith(library_folders()) or not _SITE_FOLDERS.isdisjoint(real.split(os.sep))


def locate(location: str) -> Home:
    path = Path(location)
    if os.path.isdir(path) and (path / "__init__.py").is_file():
        return _home_of_file(path / "__init__.py")
    if os.path.isfile(path):
        return _home_of_file(path)
    if is_source(path) or not all(part.isidentifier() for part in location.split(".")):
        nearby = (
            [str(file) for file in path.parent.glob("*") if is_source(file)]
            if os.path.isdir(path.parent)
            else []
        )
        raise InputError(f"{location}: no such file{suggestion(location, nearby)}")
    here = Path.cwd()
    environment = environment_for(here)
    for root in (here, here / "src"):
        spec = PathFinder.find_spec(location.partition(".")[0], [str(root)])
        place = root.joinpath(*location.split("."))
        if spec is not None and (spec.origin or place.is_dir() or place.with_suffix(".py").is_file()):
            return Home(location, _with_project_roots(root), None, environment)
    return Home(location, (), None, environment)


def _home_of_file(path: Path) -> Home:
    path = Path(os.path.abspath(path))
    environment = environment_for(path.parent)
    name, root = _name_and_root(path)
    searched = (*environment.sites, os.path.dirname(os.__file__)) if environment else sys.path
    if is_library(str(path)) and os.path.realpath(root) in map(os.path.realpath, searched):
        return Home(name, (), str(path), environment)
    roots = _with_project_roots(root)
    if path.is_symlink():  # Python runs a linked script beside the file that it points to.
        real_roots = _with_project_roots(_name_and_root(path.resolve())[1])
        roots = tuple(dict.fromkeys((roots[0], real_roots[0], *roots, *real_roots)))
    return Home(name, roots, str(path), environment)


def _name_and_root(path: Path) -> tuple[str, Path]:
    parts = [] if path.stem == "__init__" else [path.stem.replace(".", "_")]
    root = path.parent
    depth = _depth_in_packages(path, stamp(path))
    while root != root.parent and "." not in root.name and (depth > 0 or _is_package(root)):
        parts.insert(0, root.name)
        root, depth = root.parent, depth - 1
    return ".".join(parts) or path.stem, root


@lru_cache(maxsize=256)
def _depth_in_packages(path: Path, version: object) -> int:
    """How deep a file lies by its relative imports, which also shows packages that have no `__init__.py`.

    Each function of a file asks, so the file is read only once for each `version` of it.
    """
    return max(map(len, _RELATIVE_IMPORT.findall(read_source(path))), default=0)


def _is_package(folder: Path) -> bool:
    if not folder.name.isidentifier():
        return False
    has_init = (folder / "__init__.py").is_file()
    return has_init or (folder.parent.name.isidentifier() and (folder.parent / "__init__.py").is_file())


def _with_project_roots(root: Path) -> tuple[str, ...]:
    """The root, then the places from which its project's other modules are imported."""
    project = project_root(root)
    others = (
        [Path.cwd()] if project is None else [place for place in (project / "src", project) if place.is_dir()]
    )
    return tuple(dict.fromkeys(map(str, (root, *others))))


def project_root(folder: Path) -> Path | None:
    places = (folder, *folder.parents)
    return next(
        (place for place in places if any(os.path.exists(place / name) for name in _PROJECT_FILES)), None
    )


def source_text(file: str) -> str:
    """The text of a file, or of the source that a library such as attrs generated and left in `linecache`."""
    return "".join(linecache.getlines(file)) if file.startswith("<") else read_source(file)
