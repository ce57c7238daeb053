"""Finds the functions that a target names."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError, suggestion
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.program import SolidityProgram
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.semantics.foundry import is_among_tests, profile_for
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.testing import is_suite, is_test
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


class _Catalogue:
    """A project, with the functions of its main file under each name that selects them."""

    def __init__(self, location: str) -> None:
        project = self.project = Declarations(Path(location))
        self.stamp = _stamp(location, project)
        contracts = [member for member in project.main.source.members if isinstance(member, n.Contract)]
        self._choices = [choice for owner in (None, *contracts) for choice in _choices(project, owner)]
        self._own = [one for one in self._choices if project.scope_of[one.node].contract is one.contract]
        self._is_among_tests = is_among_tests(Path(location))
        self._indexes = [
            _index(self._choices, lambda one: {one.plain_name, one.signature}),
            _index(self._choices, lambda one: {one.contract.name} if one.contract else set()),
            _index(self._own, lambda one: {one.node.name, one.signature.partition(".")[2]}),
            _index(self._choices, lambda one: {one.node.name}),
        ]

    def _tests(self, choices: list[_Choice]) -> list[_Choice]:
        """A suite stands for its tests. So does a file that is among the tests, whatever else it holds."""
        project = self.project
        suites = {one.contract for one in choices if one.contract and is_suite(project, one.contract)}
        tests = [
            one for one in choices if one.contract in suites and is_test(project, one.contract, one.node)
        ]
        if self._is_among_tests or not tests:
            return tests
        return [one for one in choices if one in tests or (one.contract not in suites and one in self._own)]

    def select(self, target: Target) -> list[_Choice]:
        if target.function is None:
            return self._tests(self._choices) or ([] if self._is_among_tests else self._own)
        wanted = target.function.replace(" ", "")
        for index in self._indexes:
            if wanted in index:
                is_a_contract = index is self._indexes[1]
                return (is_a_contract and self._tests(index[wanted])) or index[wanted]
        hint = suggestion(wanted, [choice.name for choice in self._choices])
        raise InputError(f"{target.location}: there is no function {target.function} with a body{hint}")


def _index(choices: list[_Choice], names: Callable[[_Choice], set[str]]) -> dict[str, list[_Choice]]:
    index: dict[str, list[_Choice]] = {}
    for choice in choices:
        for name in names(choice):
            index.setdefault(name, []).append(choice)
    return index


_last: _Catalogue | None = None


def _catalogue(location: str) -> _Catalogue:
    """A file's functions are often loaded in turn, so the last catalogue is kept until its files change."""
    global _last
    if _last is None or _last.stamp != _stamp(location, _last.project):
        _last = _Catalogue(location)
    return _last


def _stamp(location: str, project: Declarations) -> object:
    try:
        contents = [Path(file).read_bytes() for file in project.units]
    except OSError:
        return object()
    return location, os.path.realpath(location), contents, profile_for(Path(location))


def functions(target: Target) -> list[Target]:
    return [Target(target.location, choice.name) for choice in _catalogue(target.location).select(target)]


def load(target: Target, options: Options) -> Program:
    catalogue = _catalogue(target.location)
    project, choices = catalogue.project, catalogue.select(target)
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
