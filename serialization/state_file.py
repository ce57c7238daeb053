"""State files: Micro-SVM's four keys, and `symdb`. Reading one runs and imports nothing of its program."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from serialization.state_codec import FORMAT_VERSION, decode, encode
from svm import loading
from svm.engine.renaming import load_with_todays_names
from svm.engine.saved import SavedState
from svm.errors import InputError
from svm.files import MAX_FILE_BYTES, write_text
from svm.jsonio import Json, dump_json, read_json
from svm.machine.program import HEAP_KEY, Program
from svm.options import Target

_LONGEST_INDENTED = 2**18
_EMPTY_HEAP: dict[str, Any] = {
    "global-variables": {},
    "expected-objects": [],
    "allow-object-reuse": True,
    "all-objects": {},
}


class ForeignState(InputError):
    """A Micro-SVM state with no `symdb` key: it has objects, but names no program and no path."""


def save(path: str | os.PathLike[str], saved: SavedState, overwrite: bool = False) -> None:
    """Writes all of a state file, or none of it. A taken path raises `AlreadyExists`."""
    write_text(path, text_for(path, saved), overwrite=overwrite)


def text_for(path: str | os.PathLike[str], saved: SavedState) -> str:
    """The text of a state file that is to be at `path`."""
    graph = dict(saved.witness.graph)
    heap = _EMPTY_HEAP | graph.pop(HEAP_KEY, {})
    saved = evolve(saved, witness=evolve(saved.witness, graph=graph))
    data = heap | {"symdb": encode(saved, _place(saved.target.location, path))}
    if saved.options.against is not None:
        old = Target.parse(saved.options.against)
        data["symdb"]["against"] = {**_place(old.location, path), "entry": old.function}
    text = dump_json(data, compact=True) + "\n"
    if len(text) <= _LONGEST_INDENTED:
        text = dump_json(data)
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{path}: the state is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return text


def load(path: str | os.PathLike[str], program: str | None = None) -> SavedState:
    """Reads a state file.

    `program`, a file or module with or without `::function`, replaces the one that the file names.
    """
    if os.path.isdir(path):
        raise InputError(f"{path}: is a folder, not a state file")
    root = read_json(path)
    data = _own_part(root)
    saved = decode(data, _location(data["program"], path))
    if "against" in data:
        old = Target(_location(data["against"], path), data["against"].get("entry").optional_string())
        saved = evolve(saved, options=evolve(saved.options, against=str(old)))
    if root.get("all-objects").value or root.get("global-variables").value:
        heap = {key: root.get(key, default).value for key, default in _EMPTY_HEAP.items()}
        saved = evolve(saved, witness=evolve(saved.witness, graph=saved.witness.graph | {HEAP_KEY: heap}))
    if program is not None:
        target = Target.parse(program)
        saved = evolve(saved, target=Target(target.location, target.function or saved.target.function))
    return saved


def load_program(saved: SavedState, name: str = "the state") -> Program:
    """Load today's version of a state's program. `name` is what messages call the state."""
    location = saved.target.location
    if not _is_module_name(location) and not os.path.isfile(location):
        trouble = "is not a regular file" if os.path.exists(location) else "is missing"
        raise InputError(f"{name}: its program {location} {trouble}; say where it is with --program")
    try:
        program = load_with_todays_names(saved, partial(loading.load, saved.target))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if program.language != saved.language:
        program.close()
        raise InputError(f"{name}: was saved from a {saved.language} program, which {location} is not")
    return program


def _own_part(root: Json) -> Json:
    keys = root.value if isinstance(root.value, dict) else {}
    if "symdb" not in keys:
        if "all-objects" in keys:
            raise ForeignState(
                f"{root.source}: a Micro-SVM state that symdb did not save, so it has no path to replay;"
                " open it in the debugger with --program FILE.spec.json::FUNCTION"
            )
        what = "a Micro-SVM program, not a state file" if "cfg-nodes" in keys else "not a state file"
        raise InputError(f'{root.source}: {what}: it has no "symdb" key')
    version = root["symdb"]["version"].integer(1)
    if version > FORMAT_VERSION:
        raise InputError(
            f"{root.source}: saved by a newer symdb, in format version {version};"
            f" this one reads up to version {FORMAT_VERSION}, so upgrade it"
        )
    return root["symdb"]


def _is_module_name(location: str) -> bool:
    is_source = location.lower().endswith(tuple(loading.LANGUAGES))
    return not is_source and all(part.isidentifier() for part in location.split("."))


def _folder_of(path: str | os.PathLike[str]) -> str:
    return os.path.dirname(os.path.realpath(path))


def _place(location: str, path: str | os.PathLike[str]) -> dict[str, str]:
    if _is_module_name(location):
        return {"module": location}
    # The program's own name may be a link, whose target can have another extension or package.
    folder, name = os.path.split(location)
    return {"path": Path(os.path.relpath(os.path.realpath(folder), _folder_of(path)), name).as_posix()}


def _location(program: Json, path: str | os.PathLike[str]) -> str:
    if "module" in program:
        if not _is_module_name(program["module"].string()):
            program["module"].expected("a module's dotted name")
        return program["module"].string()
    relative = program["path"].string()
    if not relative.lower().endswith(tuple(loading.LANGUAGES)) or "\0" in relative:
        program["path"].expected(f"a file name that ends in one of {', '.join(loading.LANGUAGES)}")
    location = os.path.normpath(os.path.join(_folder_of(path), relative))
    return location.removeprefix(os.path.join(os.getcwd(), ""))
