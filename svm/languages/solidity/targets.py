"""Finds the functions that a target names."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError, suggestion
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.program import SolidityProgram
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.syntax import nodes as n
from svm.machine.program import Program
from svm.options import Options, Target

_LISTED = 12


class _Choice(NamedTuple):
    contract: n.Contract | None
    node: n.Function
    plain_name: str
    signature: str
    is_overloaded: bool = False

    @property
    def name(self) -> str:
        return self.signature if self.is_overloaded else self.plain_name


def _parameters(project: Declarations, node: n.Function) -> str:
    try:
        return ",".join(map(str, project.function_type(node).parameters)).replace(" ", "")
    except Unsupported:
        return f"line{node.span.line}"


def _choices(project: Declarations, contract: n.Contract | None) -> Iterator[_Choice]:
    """A contract's functions, inherited ones included; or the file's free functions."""
    owners = (
        [base.members for base in project.lineage(contract)] if contract else [project.main.source.members]
    )
    found: dict[str, _Choice] = {}
    for position, members in enumerate(owners):
        for node in members:
            if isinstance(node, n.Function) and node.body and node.kind != "modifier":
                name = f"{contract.name}.{node.name}" if contract else node.name
                signature = f"{name}({_parameters(project, node)})"
                if not position and signature in found:  # The compiler would refuse the second one.
                    signature += f"@{node.span.line}"
                if not (position and node.kind == "constructor"):
                    found.setdefault(signature, _Choice(contract, node, name, signature))
    counts = Counter(choice.plain_name for choice in found.values())
    return (choice._replace(is_overloaded=counts[choice.plain_name] > 1) for choice in found.values())


def _select(project: Declarations, target: Target) -> list[_Choice]:
    contracts = [member for member in project.main.source.members if isinstance(member, n.Contract)]
    choices = [choice for owner in (None, *contracts) for choice in _choices(project, owner)]
    own = [choice for choice in choices if project.scope_of[choice.node].contract is choice.contract]
    if target.function is None:
        return own
    wanted = target.function.replace(" ", "")
    for found in (
        [choice for choice in choices if wanted in (choice.plain_name, choice.signature)],
        [choice for choice in choices if choice.contract and choice.contract.name == wanted],
        [choice for choice in own if wanted in (choice.node.name, choice.signature.partition(".")[2])],
        [choice for choice in choices if wanted == choice.node.name],
    ):
        if found:
            return found
    hint = suggestion(wanted, [choice.name for choice in choices])
    raise InputError(f"{target.location}: there is no function {target.function} with a body{hint}")


_last: tuple[object, Declarations] | None = None


def _project(location: str) -> Declarations:
    """The project of a file. Its functions are often loaded in turn, so the last is kept until it changes."""
    global _last
    if _last is None or _last[0] != _stamp(location, _last[1]):
        project = Declarations(Path(location))
        _last = _stamp(location, project), project
    return _last[1]


def _stamp(location: str, project: Declarations) -> object:
    try:
        return location, os.path.realpath(location), [Path(file).read_bytes() for file in project.units]
    except OSError:
        return object()


def functions(target: Target) -> list[Target]:
    return [Target(target.location, choice.name) for choice in _select(_project(target.location), target)]


def load(target: Target, options: Options) -> Program:
    project = _project(target.location)
    choices = _select(project, target)
    if len(choices) != 1:
        names = [choice.name for choice in choices]
        listing = ", ".join([*names[:_LISTED], "…"] if len(names) > _LISTED else names) or "it has none"
        raise InputError(
            f"{target.location}: name one function, as in {target.location}::Contract.f ({listing})"
        )
    (choice,) = choices
    try:
        return SolidityProgram(
            project, choice.contract, choice.node, Target(target.location, choice.name), options
        )
    except Unsupported as error:
        raise InputError(f"{choice.node.span.file}:{choice.node.span.line}: {error}") from None
