"""Imports a target's module for real, as pytest would."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from contextlib import suppress
from types import ModuleType

from attrs import Factory, frozen

from svm.environments import Environment
from svm.errors import InputError
from svm.jsonio import Json
from svm.languages.python.host.files import Home, is_library, locate
from svm.languages.python.host.guard import Refused
from svm.languages.python.host.isolation import OutOfTime
from svm.languages.python.host.module_table import IMPORT_SECONDS, World
from svm.languages.python.host.setups import Setup, base_of_setup, recorded_setup
from svm.languages.python.host.staging import Stage

_worlds: dict[tuple[tuple[str, ...], Environment | None, Setup], World] = {}
"""The newest world of each project, by roots, environment and set-up. It is kept so that imports run once."""


@frozen(eq=False)
class Loaded:
    """A target's imported module, with the package and the world that it belongs to."""

    module: ModuleType
    file: str
    package: str
    """The name of the module's top-level package, or of the module itself if it is in none."""
    world: World
    places: tuple[str, ...]
    """The package's folders, each ending in a separator, or its one file."""
    notes: tuple[str, ...] = ()
    stage: Stage = Factory(Stage)

    def owns(self, file: str) -> bool:
        """Whether a file, or a code object's `co_filename`, is in the target's top-level package."""
        if file.startswith("<frozen "):
            return file.removeprefix("<frozen ").removesuffix(">").partition(".")[0] == self.package
        return file.startswith(self.places)


def load_module(location: str, home: Home | None = None, saved_setup: object = None) -> Loaded:
    """The module at a path or of a dotted name. It is imported again only after its project changed.

    `saved_setup` is JSON from a state file, which takes the place of the recorded set-up.
    """
    home = home or locate(location)
    setup, notes = _setup_for(home, saved_setup)
    key = home.roots, home.environment, setup
    world = _worlds.get(key)
    if world is None or world.is_stale() or _is_taken(world, home):
        importlib.invalidate_caches()
        world = _worlds[key] = World(home.roots, home.environment, setup)
    name = world.claim(home.name, home.file) if home.file and home.roots else home.name
    try:
        module = _imported(world, name)
    except (KeyboardInterrupt, InputError):
        raise
    except BaseException as error:
        message = _import_failure(location, name, error)
        if isinstance(error, ModuleNotFoundError):
            python = home.environment.python if home.environment else sys.executable
            message += f" (with the packages of {python}; --python names another environment)"
        raise InputError(message) from None
    for other in setup.modules:
        with suppress(Exception, OutOfTime, SystemExit):  # The input that needs it says that it is missing.
            world.import_module(other)
    file = getattr(module, "__file__", None) or ""
    package = name.partition(".")[0]
    folders = getattr(world.module(package), "__dict__", {}).get("__path__")
    with world.active():
        places = tuple(os.path.join(folder, "") for folder in folders) if folders else (file or "\0",)
    return Loaded(module, file, package, world, places, notes)


def _setup_for(home: Home, saved: object) -> tuple[Setup, tuple[str, ...]]:
    """The set-up, or a note on why there is none."""
    if saved:
        return Setup.from_json(Json(saved, "the saved set-up"), base_of_setup(home.roots)), ()
    try:
        return recorded_setup(home.roots[0]) if home.roots else Setup(), ()
    except InputError as error:
        return Setup(), (f"a record was skipped: {error}",)


def _imported(world: World, name: str) -> ModuleType:
    """A framework shows itself only as it is imported, and the module may need it to be started first."""
    try:
        module = world.import_module(name)
    except Exception:
        if not world.start_libraries():
            raise
        return world.import_module(name)
    world.start_libraries()
    return module


def _is_taken(world: World, home: Home) -> bool:
    """Whether another file, such as `a.py` beside `a.PY`, already has the module's name."""
    other = world.modules.get(home.name)
    return other is not None and home.file is not None and getattr(other, "__file__", None) != home.file


def _import_failure(location: str, name: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{_short(error.filename)}:{error.lineno}: {type(error).__name__}: {error.msg}"
    if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
        return f"{location}: no such file or module"
    places = [
        f"{_short(frame.f_code.co_filename)}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if os.path.isfile(file := frame.f_code.co_filename)
        and not (is_library(file) or file.startswith(os.path.dirname(__file__)))
    ]
    if isinstance(error, OutOfTime):
        cause = f"it took more than {IMPORT_SECONDS:g} s"
    elif isinstance(error, Refused):
        cause = f"it tried to {error}, which symdb refuses"
    elif isinstance(error, SystemExit):
        cause = 'it exits; put its script part under `if __name__ == "__main__":`'
    else:
        cause = traceback.format_exception_only(error)[-1].strip()
    return f"{places[-1] if places else location}: cannot import {name}: {cause}"


def _short(file: str) -> str:
    return file.removeprefix(os.path.join(os.getcwd(), ""))
