"""The settings of a Foundry project."""

from __future__ import annotations

import os
import tomllib
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError
from svm.files import read_text

_FILE = "foundry.toml"


class Profile(NamedTuple):
    """What symdb uses of the default profile."""

    remappings: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ("lib",)
    """The folders that hold dependencies."""
    sources: str = "src"
    solc: str = ""
    via_ir: bool = False


def profile_in(folder: Path) -> Profile:
    """The profile that the folder declares, or Foundry's defaults."""
    path = folder / _FILE
    if not os.path.isfile(path):
        return Profile()
    try:
        section: object = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    for key in ("profile", "default"):
        section = section.get(key) if isinstance(section, dict) else None
    if not isinstance(section, dict):
        return Profile()
    return Profile(
        remappings=_texts(section.get("remappings")),
        libraries=_texts(section.get("libs")) or Profile().libraries,
        sources=str(section.get("src", Profile().sources)),
        solc=str(section.get("solc", section.get("solc_version", ""))),
        via_ir=any(section.get(key) is True for key in ("via_ir", "via-ir", "viaIR")),
    )


def profile_for(source: Path) -> Profile:
    """The profile of the nearest project above a source file."""
    folders = Path(os.path.abspath(source)).parents
    return next((profile_in(folder) for folder in folders if os.path.isfile(folder / _FILE)), Profile())


def _texts(value: object) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()
