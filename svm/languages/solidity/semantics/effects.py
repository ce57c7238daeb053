"""What the calls of a deployed contract can change, going by the names in the code that they can reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.syntax import nodes as n

_WRITES_ANYWHERE = frozenset({"sstore", "tstore", "delegatecall", "callcode"})


class Effects(NamedTuple):
    """It errs only toward more."""

    mentioned: frozenset[str]
    assigned: frozenset[str]
    writes_anywhere: bool
    may_create: bool

    def may_write(self, variable: n.Variable, type_: t.Type) -> bool:
        """A struct, array or mapping can be written through a pointer, so any mention of one counts."""
        names = self.mentioned if isinstance(type_, t.Reference) else self.assigned
        return self.writes_anywhere or variable.name in names


def effects_of(project: Declarations, lineage: Sequence[n.Contract]) -> Effects:
    """Those of the calls after the constructor, which may run any function that it has stored."""
    own = [member for base in lineage for member in base.members]
    structs = (each for each in _declarations(project) if isinstance(each, n.Struct))
    holders = (each for each in (*own, *structs) if not isinstance(each, n.Function))
    if any(isinstance(part, n.FunctionType) for each in holders for part in n.walk(each)):
        return all_effects_of(project, lineage)
    entries = [each for each in own if isinstance(each, n.Function) and _is_writing_entry(each)]
    return _effects(entries, _callable(project, lineage))


def all_effects_of(project: Declarations, lineage: Sequence[n.Contract]) -> Effects:
    """With those of the constructor and the initial values."""
    return _effects(lineage, _callable(project, lineage))


def _declarations(project: Declarations) -> Iterator[n.Node]:
    for member in (member for unit in project.units.values() for member in unit.source.members):
        yield from member.members if isinstance(member, n.Contract) else [member]


def _effects(starts: Sequence[n.Node], functions: dict[str, list[n.Function]]) -> Effects:
    pending, seen = list(starts), set(starts)
    mentioned: set[str] = set()
    assigned: set[str] = set()
    aims_a_pointer = may_create = False
    while pending:
        for part in n.walk(pending.pop()):
            if isinstance(part, n.Identifier | n.Member):
                name = part.name.partition(".")[0]
                mentioned.add(name)
                pending += (new := [each for each in functions[name] if each not in seen])
                seen.update(new)
            elif isinstance(part, n.Assignment):
                assigned.update(_names(part.target))
            elif isinstance(part, n.Unary) and part.operator in ("++", "--", "delete"):
                assigned.update(_names(part.operand))
            elif isinstance(part, n.YulAssignment):
                aims_a_pointer |= any(target.name.endswith(".slot") for target in part.targets)
            may_create |= _is_creation(part)
    return Effects(
        frozenset(mentioned),
        frozenset(assigned),
        writes_anywhere=aims_a_pointer or not _WRITES_ANYWHERE.isdisjoint(mentioned),
        may_create=may_create,
    )


def _is_creation(node: n.Node) -> bool:
    if isinstance(node, n.New):
        return not isinstance(node.type, n.Index) and getattr(node.type, "name", "") not in t.ELEMENTARY
    return isinstance(node, n.Identifier) and node.name in ("create", "create2")


def _is_writing_entry(function: n.Function) -> bool:
    is_entry = function.is_entry and function.kind in ("function", "fallback", "receive")
    return is_entry and not function.attributes & {"view", "pure"}


def _callable(project: Declarations, lineage: Sequence[n.Contract]) -> dict[str, list[n.Function]]:
    """By each name that it has anywhere: what the contract's code can run on its own storage."""
    everything = [member for unit in project.units.values() for member in unit.source.members]
    libraries = [each for each in everything if isinstance(each, n.Contract) and each.kind == "library"]
    functions: dict[str, list[n.Function]] = defaultdict(list)
    for member in (*everything, *(member for owner in (*lineage, *libraries) for member in owner.members)):
        if isinstance(member, n.Function) and member.kind in ("function", "modifier"):
            functions[member.name].append(member)
    imports = (each for each in everything if isinstance(each, n.Import))
    aliases = [pair for each in imports for pair in (each.names or {}).items() if pair[0] != pair[1]]
    for alias, name in aliases * len(aliases):  # An alias may be that of another, in any order.
        functions[alias] = list(dict.fromkeys([*functions[alias], *functions[name]]))
    return functions


def _names(target: n.Node | None) -> Iterator[str]:
    """The variables of value type that assigning to this can set."""
    if isinstance(target, n.Identifier | n.Member):
        yield target.name
    elif isinstance(target, n.Tuple):
        for item in target.items:
            yield from _names(item)
