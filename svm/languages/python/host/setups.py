"""Where `symdb record` keeps its files, and what it found that a project needs in order to be imported."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from svm.errors import InputError
from svm.jsonio import Json, read_json

FOLDER = ".symdb"
FORMAT_VERSION = 1
SETUP_FILE = "setup.json"


class Setup(NamedTuple):
    paths: tuple[str, ...] = ()
    """Folders of the project that are searched for modules."""
    environment: tuple[tuple[str, str], ...] = ()
    """Variables that count unless they are set already."""
    modules: tuple[str, ...] = ()
    """What a real call's arguments come from, which the target itself may not import."""

    def to_json(self, base: str) -> dict[str, Any]:
        return {
            "paths": [os.path.relpath(path, base) for path in self.paths],
            "environment": dict(self.environment),
            **({"modules": list(self.modules)} if self.modules else {}),
        }

    @staticmethod
    def from_json(data: Json, base: str) -> Setup:
        paths = (os.path.normpath(os.path.join(base, path)) for path in data.get("paths", []).strings())
        environment = tuple((name, value.string()) for name, value in data.get("environment", {}).entries())
        if any(not name or "=" in name or "\0" in name + value for name, value in environment):
            data["environment"].expected("names and values that a variable can have")
        return Setup(tuple(paths), environment, tuple(data.get("modules", []).strings()))


def base_of_setup(roots: tuple[str, ...]) -> str:
    """What the paths in a state file start from: the folder that holds the target's top-level package."""
    return os.path.realpath(roots[0] if roots else os.curdir)


def records_above(folder: str | Path) -> str | None:
    """The nearest folder of records."""
    places = (place / FOLDER for place in (Path(folder), *Path(folder).parents))
    return next((str(place) for place in places if os.path.isdir(place)), None)


def calls_file(records: str, source: str) -> str:
    return os.path.join(records, "calls", os.path.relpath(source, os.path.dirname(records)) + ".json")


def read_record(file: str) -> Json:
    data = read_json(file)
    if data["version"].integer(1) > FORMAT_VERSION:
        raise InputError(f"{file}: written by a newer symdb; upgrade this one, or record again")
    return data


def recorded_setup(folder: str | Path) -> Setup:
    """A file that is broken raises `InputError`."""
    records = records_above(os.path.realpath(folder))
    if records is None or not os.path.exists(file := os.path.join(records, SETUP_FILE)):
        return Setup()
    return Setup.from_json(read_record(file), os.path.dirname(records))
