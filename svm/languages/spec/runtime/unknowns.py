"""Unknown values of each type: inputs, what they hold at entry, and `PushSymbolic`.

Input objects are lazy references. Two can be the same only within a *family*: one kind of container, or
the structures that inheritance connects. An unknown reference is a choice between the families that its
type allows and the known objects that fit it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model import nodes, types
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import MAX_CODE_POINT
from svm.languages.spec.model.types import Container, ObjectType, Scalar, StructureType, ValueType
from svm.terms import integers
from svm.terms.bits import width_range
from svm.terms.logic import ite, map_cases, or_
from svm.terms.references import Ref, is_null, lazy_reference
from svm.terms.term import BOOL, INT, REAL, REF, STRING, Op, Role, Symbol, Term, Value, sort_of, symbol

Kinds: TypeAlias = frozenset[ObjectType]

# What follows this in a symbol's name only tells it from others, and is not printed.
QUALIFIER = " : "

_SORTS = {"boolean": BOOL, "real": REAL, "string": STRING}
_HOLE = re.compile(r"\{(\d)\}")


class Family(NamedTuple):
    members: tuple[ObjectType, ...]
    tag: Symbol
    """Which of the members an object is."""


def kind_of(type_: ObjectType) -> ObjectType:
    return type_.erased if isinstance(type_, Container) else type_


def scalar_symbol(name: str, type_: Scalar) -> Symbol:
    if type_ == types.char:
        return symbol(name, INT, 0, MAX_CODE_POINT, default=ord("a"))
    if type_.bits:
        return symbol(name, INT, *width_range(type_.bits, True))
    return symbol(name, _SORTS.get(type_.name, INT))


def at(name: str, args: Sequence[Value]) -> tuple[str, list[Value]]:
    """A symbol's name and arguments, with known objects moved into the name, since models hold none."""
    holes: list[str] = []
    kept: list[Value] = []
    for arg in args:
        holes.append(f"#{arg.address}" if type(arg) is Ref else f"{{{len(kept)}}}")
        if type(arg) is not Ref:
            kept.append(arg)
    if len(kept) < len(args):
        name = _HOLE.sub(lambda hole: holes[int(hole[1])] if int(hole[1]) < len(holes) else hole[0], name)
    return name, kept


class Unknowns:
    """Makes one program's unknowns, and knows the family and the allowed types of each input reference.

    State files hold the names of these unknowns and the positions of their options, so neither may change.
    """

    def __init__(self, context: GlobalContext, start: Mapping[Ref, str], alias: str) -> None:
        """`start` holds the objects that exist at entry, and what conditions call them."""
        self.hierarchy = Hierarchy(context)
        self.start = list(start)
        self._names = start
        self._alias = alias
        self._families: dict[ObjectType, Family] = {}
        self._allowed: dict[Op, tuple[Family, Kinds]] = {}
        self._items: dict[Container, list[Container]] = {}
        self._kinds: dict[types.Ref, Kinds] = {}
        self._connect_structures(context)
        declared = [part for type_ in _declared(context) for part in _parts(type_)]
        used = [part for type_ in _used(context) for part in _parts(type_)]
        # An untyped input may be any container that the code works on; otherwise declarations say all.
        is_open = types.reference in declared
        self._add_containers(declared, extend=True)
        self._add_containers([*used, *(known.type for known in start)], extend=is_open)
        if not self._families:
            self._add_containers([types.array(types.integer)], extend=True)

    def _connect_structures(self, context: GlobalContext) -> None:
        neighbours = {name: list(structure.parents) for name, structure in context.structures.items()}
        for name, structure in context.structures.items():
            for parent in structure.parents:
                neighbours[parent].append(name)
        for name in context.structures:
            if StructureType(name) in self._families:
                continue
            found, pending = {name: None}, [name]
            while pending:
                fresh = [other for other in neighbours[pending.pop()] if other not in found]
                found.update(dict.fromkeys(fresh))
                pending += fresh
            # A witness takes the first member where it can, and an abstract one makes a poor example.
            self._add_family([StructureType(each) for each in sorted(found, key=self.hierarchy.is_abstract)])

    def _add_containers(self, found: Iterable[object], extend: bool) -> None:
        known = set(self._items)
        for container in found:
            if isinstance(container, Container):
                if container.erased not in self._families:
                    self._add_family([container.erased])
                if extend or container.erased not in known:
                    self._items.setdefault(container.erased, []).append(container)

    def _add_family(self, members: list[ObjectType]) -> None:
        labels = tuple(f"{{0}} is exactly {member}" for member in members)
        name = f"type({{0}}){QUALIFIER}{members[0]}"
        family = Family(
            tuple(members), symbol(name, INT, 0, len(members) - 1, role=Role.SHAPE, labels=labels)
        )
        self._families.update(dict.fromkeys(members, family))

    def kinds(self, type_: types.Ref) -> Kinds:
        """The exact types of the objects that a reference of this type may point to."""
        if type_ not in self._kinds:
            target = type_.target
            if isinstance(target, StructureType):
                self._kinds[type_] = frozenset(map(StructureType, self.hierarchy.family(target.name)))
            else:
                self._kinds[type_] = frozenset(self._families if target is None else [target.erased])
        return self._kinds[type_]

    def item_types(self, container: Container, position: int) -> list[ValueType]:
        """What the program declares the keys or values of this kind of container to be."""
        declared = self._items.get(container.erased, [container])
        return list(dict.fromkeys(each.items[position] for each in declared))

    def make(
        self,
        name: str,
        choices: Sequence[ValueType],
        args: Sequence[Value] = (),
        *,
        known: Sequence[Ref] | None = None,
        is_argument: bool = False,
    ) -> Value:
        """The unknown `name(*args)`, of one scalar type or of any of several reference types."""
        if args and type(args[-1]) is Term and args[-1].op.name == "ite" and sort_of(args[-1]) is REF:
            return map_cases(args[-1], lambda leaf: self.make(name, choices, (*args[:-1], leaf), known=known))
        name, args = at(name, args)
        if isinstance(choices[0], Scalar):
            return scalar_symbol(name, choices[0])(*args)
        kinds = frozenset().union(*(self.kinds(each) for each in choices if isinstance(each, types.Ref)))
        shared = self._alias == "all" or (is_argument and self._alias == "args")
        if known is None:
            known = self.start if self._alias == "all" else ()
        shown = name.partition(QUALIFIER)[0]
        families = list(dict.fromkeys(family for kind, family in self._families.items() if kind in kinds))
        options: dict[str, Value] = {}
        for family in families:
            first = family.members[0]
            unknown = lazy_reference(
                f"{name}{QUALIFIER}{first}", str(first) if shared else None, is_counted=True
            )
            self._allowed[unknown] = family, kinds
            options[f"{shown} is an input" + (f" like {first}" if len(families) > 1 else "")] = unknown(*args)
        options |= {
            f"{shown} == {self._names.get(each, each)}": each for each in known if kind_of(each.type) in kinds
        }
        return one_of(f"which({shown}){QUALIFIER}{name}", options, args)

    def family(self, leaf: Term) -> Family:
        return self._allowed[leaf.op][0]

    def is_of(self, leaf: Value, kinds: Kinds) -> Value:
        """Whether a known object or an input that is not null was made as one of these types."""
        if type(leaf) is not Term:
            return leaf is not None and kind_of(leaf.type) in kinds
        family, allowed = self._allowed[leaf.op]
        possible = [member for member in family.members if member in allowed]
        if all(member in kinds for member in possible):
            return True
        return self._tagged(leaf, family, allowed & kinds)

    def well_typed(self, leaf: Term) -> Value:
        """What must be assumed of an input whose type allows only a part of its family."""
        allowed = self.is_allowed(leaf)
        return allowed is True or or_(is_null(leaf), allowed)

    def is_allowed(self, leaf: Term) -> Value:
        family, allowed = self._allowed[leaf.op]
        return allowed.issuperset(family.members) or self._tagged(leaf, family, allowed)

    @staticmethod
    def _tagged(leaf: Term, family: Family, kinds: Kinds) -> Value:
        tag = family.tag(leaf)
        return or_(*[integers.eq(tag, i) for i, member in enumerate(family.members) if member in kinds])


def one_of(name: str, options: dict[str, Value], args: Sequence[Value] = ()) -> Value:
    """An unknown choice between references, each with the text of the condition that selects it."""
    *earlier, result = list(options.values()) or [None]
    if earlier:
        choice = symbol(name, INT, 0, len(earlier), role=Role.SHAPE, labels=tuple(options))(*args)
        for position in reversed(range(len(earlier))):
            result = ite(integers.eq(choice, position), earlier[position], result)
    return result


def _parts(type_: types.Type | None) -> Iterator[types.Type]:
    if type_ is not None:
        yield type_
    if isinstance(type_, types.Ref):
        yield from _parts(type_.target)
    elif isinstance(type_, Container):
        for item in type_.items:
            yield from _parts(item)


def _instructions(context: GlobalContext) -> Iterator[ins.Instruction]:
    for function in context.functions.values():
        for chain in nodes.all_chains(function.implementation.body) if function.implementation else ():
            for node in chain:
                if isinstance(node, nodes.BasicBlock):
                    yield from node.instructions


def _declared(context: GlobalContext) -> Iterator[ValueType]:
    """The types that inputs are made from."""
    for function in context.functions.values():
        yield from function.parameters.values()
    for structure in context.structures.values():
        yield from (field.type for field in structure.fields.values())
    yield from (each.type for each in _instructions(context) if isinstance(each, ins.PushSymbolic))


def _used(context: GlobalContext) -> Iterator[types.Type | None]:
    yield from (variable.type for variable in context.global_variables.values())
    for function in context.functions.values():
        yield function.result_type
        if function.implementation is not None:
            yield from (variable.type for variable in function.implementation.local_variables)
    for instruction in _instructions(context):
        match instruction:
            case ins.ArrayOperation(_, item) if item is not None:
                yield types.array(item)
            case ins.SetOperation(_, member):
                yield types.set_of(member)
            case ins.MapOperation(_, key, value):
                yield types.map_of(key, value)
            case ins.TransformOperation(_, key, value):
                yield types.transform_of(key, value)
            case ins.ContainerTypeCheck(kind, items):
                yield Container(kind.lower(), items)
