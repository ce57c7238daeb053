"""A file with all it imports: what each name refers to, and who inherits from whom."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from attrs import define, field

from svm.errors import InputError
from svm.files import read_text
from svm.languages.solidity.semantics.compiler import choose_compiler
from svm.languages.solidity.semantics.foundry import profile_for
from svm.languages.solidity.semantics.imports import ImportResolver
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax.parser import parse_source


@define(eq=False)
class Unit(n.Node):
    """One source file. It is a node, because an import can give it a name."""

    text: str
    source: n.Source
    imports: list[tuple[n.Import, Unit]] = field(factory=list)


class Scope(NamedTuple):
    unit: Unit
    contract: n.Contract | None = None


class Project:
    """A source file with all that it imports, parsed. `scope_of` holds the scope of every declaration."""

    def __init__(self, path: Path) -> None:
        self.units: dict[str, Unit] = {}
        self.scope_of: dict[n.Node, Scope] = {}
        self._declared: dict[n.Node, dict[str, list[n.Node]]] = {}
        self._directives: dict[n.Node, list[n.Using]] = {}
        self._lineages: dict[n.Contract, list[n.Contract] | None] = {}
        self._state_variables: dict[n.Contract, list[n.Variable]] = {}
        self.main = self._load(path)
        resolver, pending = ImportResolver(path), [self.main]
        while pending:
            unit = pending.pop()
            for statement in unit.source.members:
                if isinstance(statement, n.Import):
                    file = resolver.resolve(statement)
                    imported = self.units.get(os.path.realpath(file))
                    if imported is None:
                        pending.append(imported := self._load(file))
                    unit.imports.append((statement, imported))
        self.compiler = choose_compiler([unit.source for unit in self.units.values()], profile_for(path))

    def _load(self, path: Path) -> Unit:
        text = read_text(path)
        source = parse_source(text, str(path))
        unit = self.units[os.path.realpath(path)] = Unit(source.span, text, source)
        self._declare(unit, source.members, Scope(unit))
        return unit

    def _declare(self, owner: n.Node, members: list[n.Node], scope: Scope) -> None:
        names = self._declared[owner] = defaultdict(list)
        self._directives[owner] = [member for member in members if isinstance(member, n.Using)]
        for member in members:
            self.scope_of[member] = scope
            if name := getattr(member, "name", None):
                names[name].append(member)
            if isinstance(member, n.Contract):
                self._declare(member, member.members, Scope(scope.unit, member))

    def visible(self, name: str, scope: Scope) -> list[n.Node]:
        """Every declaration that `name` may mean to solc in `scope`; several where it is overloaded."""
        inherited = self._inherited(scope.contract, name) if scope.contract else []
        return [m for m in inherited if not _has(m, "external")] or self.members(scope.unit, name)

    def lookup(self, name: str, scope: Scope) -> list[n.Node]:
        """What is visible, or else what a base keeps private, since a user's expression may name that too."""
        return self.visible(name, scope) or (self.members(scope.contract, name) if scope.contract else [])

    def declarations(self, contract: n.Contract, name: str) -> list[n.Node]:
        """All that a contract and its bases declare under a name, the most derived first."""
        return [member for base in self.lineage(contract) for member in self._declared[base].get(name, ())]

    def _inherited(self, contract: n.Contract, name: str) -> list[n.Node]:
        return [
            member
            for member in self.declarations(contract, name)
            if not _has(member, "private") or self.scope_of[member].contract is contract
        ]

    def members(self, owner: n.Node, name: str) -> list[n.Node]:
        """What `owner.name` may mean, the most derived first."""
        if isinstance(owner, n.Contract):
            return self._inherited(owner, name) or self.declarations(owner, name)
        if isinstance(owner, Unit):
            return list(dict.fromkeys(self._exported(owner, name)))
        return []

    def _exported(self, start: Unit, wanted: str) -> Iterator[n.Node]:
        seen, pending = set(), [(start, wanted)]
        while pending:
            unit, name = place = pending.pop()
            if place in seen:
                continue
            seen.add(place)
            yield from self._declared[unit].get(name, ())
            for statement, imported in unit.imports:
                if statement.alias == name:
                    yield imported
                elif statement.names is not None and name in statement.names:
                    pending.append((imported, statement.names[name]))
                elif statement.names is None and statement.alias is None:
                    pending.append((imported, name))

    def resolve(self, path: n.Node, scope: Scope) -> list[n.Node]:
        """The declarations behind a name or a dotted name; none for any other expression."""
        if isinstance(path, n.Identifier):
            return self.lookup(path.name, scope)
        if isinstance(path, n.Member):
            owners = self.resolve(path.base, scope)
            return self.members(owners[0], path.name) if owners else []
        return []

    def visible_names(self, scope: Scope) -> list[str]:
        owners: list[n.Node] = [scope.unit]
        if scope.contract:
            owners += self.lineage(scope.contract)
        return [name for owner in owners for name in self._declared[owner]]

    def lineage(self, contract: n.Contract) -> list[n.Contract]:
        """`contract` and its bases in C3 order, the most derived first."""
        if contract not in self._lineages:
            self._lineages[contract] = None
            try:
                bases = [self.base(contract, base) for base in reversed(contract.bases)]
                order = [contract, *_merge([*map(self.lineage, bases), bases])]
            finally:
                del self._lineages[contract]
            self._lineages[contract] = order
        lineage = self._lineages[contract]
        if lineage is None:
            raise InputError(
                f"{contract.span.file}:{contract.span.line}: {contract.name} inherits from itself"
            )
        return lineage

    def base(self, contract: n.Contract, base: n.Invocation) -> n.Contract:
        for found in self.resolve(base.target, Scope(self.scope_of[contract].unit)):
            if isinstance(found, n.Contract):
                return found
        name = getattr(base.target, "name", "")
        raise InputError(f"{base.span.file}:{base.span.line}: the base contract {name} is not declared")

    def state_variables(self, contract: n.Contract) -> list[n.Variable]:
        """The state variables and immutables, in the order of declaration, bases first."""
        if contract not in self._state_variables:
            self._state_variables[contract] = [
                member
                for base in reversed(self.lineage(contract))
                for member in base.members
                if isinstance(member, n.Variable) and "constant" not in member.attributes
            ]
        return self._state_variables[contract]

    def directives(self, scope: Scope) -> Iterator[n.Using]:
        """The `using` directives in force in `scope`."""
        lineage = self.lineage(scope.contract) if scope.contract else []
        for contract in lineage[:1]:
            yield from self._directives[contract]
        for unit in self.units.values():
            yield from (one for one in self._directives[unit] if one.is_global or unit is scope.unit)
        # Those of the bases were in force before 0.7. They come last, so they hide nothing since then.
        for base in lineage[1:]:
            yield from self._directives[base]


def _has(member: n.Node, attribute: str) -> bool:
    return isinstance(member, n.Function | n.Variable) and attribute in member.attributes


def _merge(orders: list[list[n.Contract]]) -> Iterator[n.Contract]:
    while orders := [order for order in orders if order]:
        heads = [order[0] for order in orders]
        free = (head for head in heads if not any(head in order[1:] for order in orders))
        # solc refuses bases in an impossible order; reading them leniently harms no valid program.
        chosen = next(free, heads[0])
        yield chosen
        orders = [[contract for contract in order if contract is not chosen] for order in orders]
