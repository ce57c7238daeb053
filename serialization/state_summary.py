"""What a list says of a state file. Reading that does not import the engine."""

from __future__ import annotations

import os
from typing import NamedTuple

from svm.jsonio import read_json
from svm.options import Target


class StateSummary(NamedTuple):
    file: str
    target: Target
    outcome: str
    kind: str
    line: int
    call: str
    note: str


def summarise(file: str) -> StateSummary:
    """Raises `InputError` if symdb did not save the file."""
    data = read_json(file)["symdb"]
    program, outcome = data["program"], data["outcome"]
    if "module" in program:
        location = program["module"].string()
    else:
        folder = os.path.dirname(os.path.realpath(file))
        location = os.path.relpath(os.path.join(folder, program["path"].string()))
    return StateSummary(
        file,
        Target(location, program.get("entry").optional_string()),
        outcome["outcome"].string(),
        outcome.get("kind").optional_string() or "",
        data["position"]["line"].integer(0),
        data["witness"].get("call").optional_string() or "",
        data.get("note").optional_string() or "",
    )
