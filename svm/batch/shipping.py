"""Carries a project's sources to a worker that does not share the disk."""

from __future__ import annotations

import io
import json
import os
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from svm.batch.targets import PROGRAM_SUFFIXES
from svm.errors import InputError

MAX_SHIPPED_BYTES = 256 * 2**20

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "foundry.toml", "remappings.txt", "package.json")
_MAX_DATA_BYTES = 2**20
_MODULE_HOMES = ((".", ""), (".", ".py"), ("src", ""), ("src", ".py"))
_LINKS = ".symdb-links.json"


def pack(locations: Sequence[str]) -> bytes:
    """A zip of the projects that hold these files. Names are absolute paths, less the first slash.

    A symbolic link is sent as a link, with what it points to, since imports depend on where a file really is.
    """
    folders = {os.path.dirname(os.path.abspath(each)) for each in locations if os.path.exists(each)}
    modules = [each.partition(".")[0] for each in locations if not os.path.exists(each)]
    if any(os.path.exists(os.path.join(top, name + end)) for name in modules for top, end in _MODULE_HOMES):
        folders.add(os.getcwd())
    named = {os.path.abspath(each) for each in locations if os.path.isfile(each)}
    folders.update(os.path.dirname(os.path.realpath(each)) for each in named if os.path.islink(each))
    paths = named | _paths_under(set(map(_project_root, folders)))
    links = {path: os.path.realpath(path) for path in paths if os.path.islink(path)}
    files = {links.get(path, path) for path in paths if os.path.isfile(path)}
    if sum(map(os.path.getsize, files)) > MAX_SHIPPED_BYTES:
        raise InputError(
            f"{os.path.commonpath(files)}: more than {MAX_SHIPPED_BYTES >> 20} MiB of sources to send"
        )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(files):
            archive.write(file)
        if links:
            archive.writestr(
                _LINKS, json.dumps([(*link, os.path.isdir(link[1])) for link in sorted(links.items())])
            )
    return buffer.getvalue()


def _project_root(folder: str) -> str:
    """The nearest folder with a project file; with none, the one that holds the top-level package."""
    while os.path.exists(os.path.join(folder, "__init__.py")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    above = folder
    while above not in (os.path.dirname(above), os.path.expanduser("~")):
        if any(os.path.exists(os.path.join(above, name)) for name in (*_PROJECT_FILES, ".git")):
            return above
        above = os.path.dirname(above)
    return folder


def _paths_under(roots: set[str]) -> set[str]:
    """The files and links to send, from the roots and from the folders that their links point to."""
    paths: set[str] = set()
    pending, seen = list(roots), set(roots)
    while pending:
        for path in _shipped_paths(pending.pop()):
            paths.add(path)
            if not os.path.isdir(path):
                continue
            target = os.path.realpath(path)
            # pnpm keeps a package's own dependencies beside it.
            above, modules, _ = target.rpartition("/node_modules/")
            target = above + modules.rstrip("/") if "/.pnpm/" in above else target
            holds_a_root = any(Path(os.path.realpath(root)).is_relative_to(target) for root in roots)
            if target not in seen and not holds_a_root:
                seen.add(target)
                pending.append(target)
    return paths


def _shipped_paths(root: str) -> Iterator[str]:
    """Sources, project files, links to folders, and the small files in packages, which imports often read."""
    for parent, folders, files in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__pycache__"))
            and not os.path.exists(os.path.join(parent, name, "pyvenv.cfg"))
        ]
        yield from filter(os.path.islink, (os.path.join(parent, name) for name in folders))
        in_package = "__init__.py" in files
        for name in files:
            file = os.path.join(parent, name)
            if name.startswith(".") or not (os.path.isfile(file) and os.access(file, os.R_OK)):
                continue
            is_source = name.lower().endswith(PROGRAM_SUFFIXES) or name in _PROJECT_FILES
            if is_source or (in_package and os.path.getsize(file) <= _MAX_DATA_BYTES):
                yield file


def unpack(archive: bytes, folder: str) -> None:
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        links = json.loads(files.read(_LINKS)) if _LINKS in files.namelist() else []
        for link, target, is_folder in links:  # They come first, since a file may be named through one.
            os.makedirs(folder + (target if is_folder else os.path.dirname(target)), exist_ok=True)
            os.makedirs(os.path.dirname(folder + link), exist_ok=True)
            if not os.path.lexists(folder + link):
                os.symlink(folder + target, folder + link)
        files.extractall(folder)


def without_prefix(value: Any, prefix: str) -> Any:
    """A result, with the worker's folder taken out of every path and message in it."""
    if isinstance(value, str):
        return value.replace(prefix, "")
    if isinstance(value, InputError):
        value.args = without_prefix(value.args, prefix)
    elif isinstance(value, dict):
        return {key: without_prefix(item, prefix) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        items = [without_prefix(item, prefix) for item in value]
        return getattr(value, "_make", type(value))(items)
    elif attrs.has(type(value)):
        return attrs.evolve(value, **without_prefix(attrs.asdict(value, recurse=False), prefix))
    return value
