"""Finds the user's solc, and has it compile a program with what stages it."""

from __future__ import annotations

import functools
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.semantics.project import Unit
from svm.languages.solidity.staging.script import CannotStage
from svm.languages.solidity.syntax import nodes as n

_SECONDS = 45.0
"""It is less than a worker is allowed for looking into a failure."""
STAGE = "stage.sol"
_PROGRAMS = ("solc", "solcjs")
_SIGNS_OF_A_PROJECT = ("foundry.toml", "package.json")
_PATH_OF_AN_IMPORT = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'")
_OUTPUTS = [
    f"evm.{code}.{part}" for code in ("bytecode", "deployedBytecode") for part in ("object", "linkReferences")
]


class Compiled(NamedTuple):
    contracts: dict[str, dict[str, Any]]
    """solc's output, by file and name."""
    names: dict[str, str]
    """The name of each immutable, by its number in solc's output."""


def compiler_for(source: str) -> str | None:
    """The first on `PATH` that the analysed project does not hold, since nothing of a project is ever run."""
    folders = Path(os.path.abspath(source)).parents
    roots = (each for each in folders if any(os.path.isfile(each / sign) for sign in _SIGNS_OF_A_PROJECT))
    root = Path(os.path.realpath(next(roots, folders[0])))
    for name in _PROGRAMS:
        for folder in filter(os.path.isabs, os.get_exec_path()):
            file = os.path.join(folder, name)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                places = (os.path.realpath(folder), os.path.realpath(file))
                if not any(Path(place).is_relative_to(root) for place in places):
                    return file
    return None


class Sources:
    """A project's files under names of our own, so that solc has nothing to look for on the disk."""

    def __init__(self, project: Declarations) -> None:
        self._project = project
        self._names = {unit: f"{number}.sol" for number, unit in enumerate(project.units.values())}

    def name_of(self, file: str) -> str:
        return self._names[self._project.units[os.path.realpath(file)]]

    def request(self, stage: str, contract: n.Contract | None) -> str:
        """`stage` is one more file. Of the project's own, only the contract and the libraries get code."""
        project = self._project
        wanted: dict[str, dict[str, list[str]]] = {
            STAGE: {"*": [*_OUTPUTS, "evm.deployedBytecode.immutableReferences"]}
        }
        for each in self._contracts():
            has_calls = any(
                isinstance(member, n.Function) and member.attributes & {"public", "external"}
                for member in each.members
            )
            if each is contract or (each.kind == "library" and has_calls):
                wanted.setdefault(self.name_of(each.span.file), {})[each.name] = wanted[STAGE]["*"]
        for variable in project.state_variables(contract) if contract else ():
            if "immutable" in variable.attributes:
                wanted.setdefault(self.name_of(variable.span.file), {})[""] = ["ast"]
        texts = {name: self._text(unit) for unit, name in self._names.items()} | {STAGE: stage}
        settings: dict[str, Any] = {"outputSelection": wanted}
        if project.compiler.via_ir:
            settings |= {"viaIR": True, "optimizer": {"enabled": True}}
        sources = {name: {"content": text} for name, text in texts.items()}
        return json.dumps({"language": "Solidity", "sources": sources, "settings": settings})

    def _contracts(self) -> Iterator[n.Contract]:
        return (each for unit in self._names for each in unit.source.members if isinstance(each, n.Contract))

    def _text(self, unit: Unit) -> str:
        text, starts = unit.text, [0, 0, *(found.end() for found in re.finditer("\n", unit.text))]
        for statement, imported in sorted(unit.imports, key=lambda pair: pair[0].span, reverse=True):
            span = statement.span
            start, end = starts[span.line] + span.column, starts[span.end_line] + span.end_column
            text = (
                text[:start]
                + _PATH_OF_AN_IMPORT.sub(f'"{self._names[imported]}"', text[start:end])
                + text[end:]
            )
        return text


def compiled(compiler: str, request: str) -> Compiled:
    result = _run(compiler, request)
    if isinstance(result, str):
        raise CannotStage(result)
    return result


@functools.lru_cache(maxsize=4)
def _run(compiler: str, request: str) -> Compiled | str:
    """The output, or why there is none. The functions of one contract ask for the same."""
    try:
        # solcjs may cut what it writes to a pipe short.
        with tempfile.TemporaryDirectory() as folder:
            asked, answer = Path(folder, "request"), Path(folder, "answer")
            asked.write_text(request)
            with asked.open() as given, answer.open("w") as taken:
                subprocess.run(
                    [compiler, "--standard-json"],
                    stdin=given,
                    stdout=taken,
                    stderr=subprocess.DEVNULL,
                    cwd=folder,
                    timeout=_SECONDS,
                    check=True,
                )
            text = answer.read_text(errors="replace")
        output = json.loads(text[text.index("{") :])  # solcjs first prints a remark.
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        return f"{compiler} gives no answer: {error}"
    for error_ in output.get("errors", ()):
        if error_.get("severity") == "error":
            return f"{compiler} refuses the program: {error_.get('message')}"
    trees = [each["ast"] for each in output.get("sources", {}).values() if "ast" in each]
    members = (member for tree in trees for owner in tree["nodes"] for member in owner.get("nodes", ()))
    names = {str(each["id"]): each["name"] for each in members if each.get("mutability") == "immutable"}
    return Compiled(output.get("contracts", {}), names)
