"""The types of declarations, and which function a call by name reaches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.literals import fold, whole
from svm.languages.solidity.semantics.project import Project, Scope
from svm.languages.solidity.syntax import nodes as n


class Declarations(Project):
    """A project that also knows the type of each declaration. Types are worked out on first use."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._named_types: dict[n.Node, t.Type] = {}
        self._function_types: dict[n.Node, t.Function] = {}
        self._constructors: dict[n.Contract, n.Function] = {}

    def type_named(self, node: n.Node, scope: Scope) -> t.Type:
        match node:
            case n.Identifier(_, name) if name in t.ELEMENTARY:
                return t.ELEMENTARY[name]
            case n.Index(_, base, size):
                length = None if size is None else whole(self._constant(size, scope))
                return t.Array(self.type_named(base, scope), length)
            case n.MappingType(_, key, value):
                return t.Mapping(self.type_named(key, scope), self.type_named(value, scope))
            case n.FunctionType():
                return self._function_type(node, scope, is_external="external" in node.attributes)
        for declaration in self.resolve(node, scope):
            if found := self.type_declared(declaration):
                return found
        raise Unsupported(f"the type `{getattr(node, 'name', '?')}` is not declared")

    def type_declared(self, declaration: n.Node) -> t.Type | None:
        """The type that `declaration` introduces, if it introduces one."""
        if declaration in self._named_types:
            return self._named_types[declaration]
        match declaration:
            case n.Contract():
                return t.Address(160, declaration)
            case n.Enum():
                return t.Enum(8, declaration)
            case n.ValueType(_, _, n.Identifier(_, name)) if name in t.ELEMENTARY:
                return t.UserValue(declaration, t.ELEMENTARY[name])
            case n.Struct():
                struct = self._named_types[declaration] = t.Struct(declaration)
                try:
                    for member in declaration.members:
                        struct.members[member.name] = self.type_named(member.type, self.scope_of[declaration])
                except Unsupported:
                    del self._named_types[declaration]
                    raise
                return struct
        return None

    def variable_type(self, variable: n.Variable, scope: Scope) -> t.Type:
        is_state = variable in self.scope_of and "constant" not in variable.attributes
        location = t.STORAGE if is_state else variable.location
        type_ = self.type_named(variable.type, scope)
        return t.located(type_, location) if location in (t.STORAGE, t.CALLDATA) else type_

    def function_type(self, declaration: n.Node) -> t.Function:
        """The type of a function, or of a state variable's getter."""
        if declaration not in self._function_types:
            scope = self.scope_of[declaration]
            if isinstance(declaration, n.Variable):
                self._function_types[declaration] = _getter_type(self.type_named(declaration.type, scope))
            else:
                assert isinstance(declaration, n.Function)
                self._function_types[declaration] = self._function_type(declaration, scope)
        return self._function_types[declaration]

    def _function_type(
        self, node: n.Function | n.FunctionType, scope: Scope, is_external: bool = False
    ) -> t.Function:
        return t.Function(
            tuple(self.variable_type(parameter, scope) for parameter in node.parameters),
            tuple(self.variable_type(result, scope) for result in node.returns),
            is_external,
            writes=not node.attributes & {"view", "pure"},
        )

    def signature(self, declaration: n.Function | n.Variable) -> str:
        return f"{declaration.name}({','.join(map(t.abi_name, self.function_type(declaration).parameters))})"

    def overload_key(self, declaration: n.Node) -> tuple[t.Type, ...]:
        """The parameter types in a form that is equal for a function and the one that it overrides."""
        parameters = self.function_type(declaration).parameters
        return tuple(p if t.location_of(p) == t.STORAGE else t.located(p, t.MEMORY) for p in parameters)

    def implementation(self, function: n.Function, lineage: Iterable[n.Contract]) -> n.Function | None:
        """The first override of `function` along `lineage` that has a body."""
        for contract in lineage:
            for member in self._declared[contract].get(function.name, ()):
                if not isinstance(member, n.Function) or "private" in member.attributes:
                    continue
                is_candidate = member.body and member.kind == function.kind
                if is_candidate and self.overload_key(member) == self.overload_key(function):
                    return member
        return None

    def first_slot(self, contract: n.Contract) -> int:
        return whole(self._constant(contract.layout, self.scope_of[contract])) if contract.layout else 0

    def constructor_of(self, contract: n.Contract) -> n.Function:
        """Its own constructor, or else an empty one, which still runs the initial values and the bases."""
        if contract not in self._constructors:
            own = (m for m in contract.members if isinstance(m, n.Function) and m.kind == "constructor")
            start = contract.span._replace(end_line=contract.span.line, end_column=contract.span.column)
            node = next(own, None) or n.Function(
                start, "constructor", "constructor", [], body=n.Block(start, [])
            )
            self._constructors[contract] = node
            self.scope_of[node] = self.scope_of[contract]._replace(contract=contract)
        return self._constructors[contract]

    def _constant(self, node: n.Node, scope: Scope, within: tuple[n.Node, ...] = ()) -> Fraction:
        """The value of an array's length."""
        match node:
            case n.Number(_, value):
                return value
            case n.Tuple(_, [n.Node() as inner]):
                return self._constant(inner, scope, within)
            case n.Binary(_, left, symbol, right):
                value = fold(
                    symbol, self._constant(left, scope, within), self._constant(right, scope, within)
                )
                is_typed = any(isinstance(part, n.Identifier) for part in n.walk(node))
                return Fraction(int(value)) if is_typed else value
        for found in self.resolve(node, scope):
            if isinstance(found, n.Variable) and found.value and found not in within:
                return self._constant(found.value, self.scope_of[found], (*within, found))
        raise Unsupported("an array's length must be a constant")


def parameter_names(node: n.Function) -> list[str]:
    return [parameter.name or f"arg{position}" for position, parameter in enumerate(node.parameters)]


def public_members(lineage: Iterable[n.Contract]) -> Iterator[n.Function | n.Variable]:
    """The functions and getters that a message can name, the most derived first."""
    for member in (member for base in lineage for member in base.members):
        is_callable = isinstance(member, n.Variable) or (
            isinstance(member, n.Function) and member.kind == "function"
        )
        if (
            isinstance(member, n.Function | n.Variable)
            and is_callable
            and member.attributes & {"public", "external"}
        ):
            yield member


def getter_members(struct: t.Struct) -> dict[str, t.Type]:
    """The members of a struct that a getter gives: all but its mappings and arrays."""
    return {name: type_ for name, type_ in struct.members.items() if type(type_) not in (t.Mapping, t.Array)}


def _getter_type(type_: t.Type) -> t.Function:
    keys: list[t.Type] = []
    while isinstance(type_, t.Mapping | t.Array) and not isinstance(type_, t.Bytes):
        keys.append(type_.key if isinstance(type_, t.Mapping) else t.UINT)
        type_ = type_.value if isinstance(type_, t.Mapping) else type_.element
    returns = tuple(getter_members(type_).values()) if isinstance(type_, t.Struct) else (type_,)
    return t.Function(tuple(keys), returns, writes=False)
