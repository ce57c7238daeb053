"""A contract's code: its variables, its entries, and the function that each call reaches in it."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from svm.ir.function import Body, Function
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.dirt import DIRTY, Origin
from svm.languages.solidity.lowering.emitter import Emitter
from svm.languages.solidity.lowering.functions import lower_function, lower_getter
from svm.languages.solidity.lowering.meanings import Callee
from svm.languages.solidity.runtime import hashing
from svm.languages.solidity.runtime.accounts import IMMUTABLE, STORAGE, TRANSIENT, Account, Entry, Variable
from svm.languages.solidity.runtime.contents import ANY_FUNCTION
from svm.languages.solidity.runtime.reverts import UNSET_FUNCTION, panic_unless
from svm.languages.solidity.semantics import layout
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations, parameter_names, public_members
from svm.languages.solidity.semantics.effects import Effects, all_effects_of, effects_of
from svm.languages.solidity.semantics.foundry import is_of_a_test_library
from svm.languages.solidity.semantics.project import Scope
from svm.languages.solidity.syntax import nodes as n
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Term, Value, atoms_of

_LITERAL_PARTS = (n.Number, n.Boolean, n.Binary, n.Unary, n.Tuple)


class Build:
    """The contracts of one program, each linked when it is first needed."""

    def __init__(
        self, project: Declarations, target: n.Function, on_return: Callable[[SVM, Value], None] | None
    ) -> None:
        self.project, self.target = project, target
        self.on_return = on_return
        """Runs when the target returns, and gets its result."""
        self.homes: dict[Function, tuple[Linker, Scope]] = {}
        self._linkers: dict[n.Contract | None, Linker] = {}

    def code_of(self, contract: n.Contract | None) -> Linker:
        if contract not in self._linkers:
            self._linkers[contract] = Linker(self, contract)
        return self._linkers[contract]

    def code_named(self, name: str) -> Linker | None:
        """The contract that the main file means by a name, or else the only one that has it."""
        project = self.project
        everything = (member for unit in project.units.values() for member in unit.source.members)
        candidates = project.lookup(name, Scope(project.main)) or everything
        found = [each for each in candidates if isinstance(each, n.Contract) and each.name == name]
        return self.code_of(found[0]) if len(found) == 1 else None


class Linker:
    """One contract's code. It makes each function once, when it is first needed.

    Virtual calls are resolved along this contract's lineage, so lowered code serves no other contract.
    """

    def __init__(self, build: Build, contract: n.Contract | None) -> None:
        self.build, self.contract = build, contract
        project = self.project = build.project
        self.name = contract.name if contract else "this"
        self.accounts: dict[tuple[str, bool], Account] = {}
        self.origins: defaultdict[n.Variable, Origin] = defaultdict(Origin)
        """The origin of each function's parameters and results."""
        self.lineage = project.lineage(contract) if contract else []
        self._functions: dict[tuple[n.Node, bool], Function] = {}
        self._unlowered: list[Function] = []
        self._values: dict[int, n.Function] = {}

    def function(self, node: n.Function | n.Variable, is_target: bool = False) -> Function:
        """A function, or a variable's getter."""
        if (node, is_target) not in self._functions:
            scope = self.project.scope_of[node]

            def lower() -> Body:
                e = Emitter(self, scope, len(self.project.function_type(node).parameters), node.span)
                lowered.meta = e.declared
                if isinstance(node, n.Function):
                    lower_function(e, node, is_target)
                else:
                    lower_getter(e, node)
                return e.code.finish()

            name = f"{scope.contract.name}.{node.name}" if scope.contract else node.name
            # What a test's library does is shown as the line of the test that asks for it.
            is_plumbing = is_of_a_test_library(node) and not is_of_a_test_library(self.build.target)
            is_hidden = is_plumbing or isinstance(node, n.Variable)
            lowered: Function = Function(name, node.span, lower, hidden=is_hidden)
            self._functions[node, is_target] = lowered
            self.build.homes[lowered] = self, scope
            self._unlowered.append(lowered)
        return self._functions[node, is_target]

    # Entries

    def entry(self, node: n.Function | n.Variable, is_target: bool = False) -> Entry:
        type_ = self.project.function_type(node)
        names = (
            parameter_names(node)
            if isinstance(node, n.Function)
            else [f"key{k}" for k in range(len(type_.parameters))]
        )
        is_special = isinstance(node, n.Function) and node.kind != "function"
        signature = node.name if is_special else self.project.signature(node)
        selector = None if is_special else hashing.selector(signature)
        function = self.function(node, is_target)
        return Entry(
            node.name, signature, selector, tuple(names), type_, "payable" in node.attributes, function, node
        )

    @cached_property
    def entries(self) -> dict[int, Entry]:
        return self._by_selector(
            each for each in public_members(self.lineage) if isinstance(each, n.Variable) or each.body
        )

    @cached_property
    def declared(self) -> dict[int, Entry]:
        return self._by_selector(public_members(self.lineage))

    def _by_selector(self, members: Iterable[n.Function | n.Variable]) -> dict[int, Entry]:
        found: dict[int, Entry] = {}
        for entry in map(self.entry, members):
            assert entry.selector is not None
            found.setdefault(entry.selector, entry)
        return found

    def special(self, kind: str) -> Entry | None:
        if kind == "constructor":
            return self.entry(self.project.constructor_of(self.contract)) if self.contract else None
        members = (
            member for base in self.lineage for member in base.members if isinstance(member, n.Function)
        )
        return next((self.entry(member) for member in members if member.kind == kind and member.body), None)

    def may_be_dirty(self, origin: Origin) -> bool:
        """All that the target can call is lowered first, so that the answer is the same on every path."""
        while self._unlowered:
            with contextlib.suppress(Unsupported):  # Calling such a function cuts the path.
                _ = self._unlowered.pop().body
        return origin.may_be_dirty()

    # State

    def is_constant(self, variable: n.Variable) -> bool:
        """Whether a variable is a constant, or an immutable that is given a literal and never assigned to."""
        if "immutable" not in variable.attributes or variable.value is None:
            return "constant" in variable.attributes
        contract = self.project.scope_of[variable].contract
        assert contract is not None
        constructors = [member for member in contract.members if getattr(member, "kind", "") == "constructor"]
        names = {
            part.name for node in constructors for part in n.walk(node) if isinstance(part, n.Identifier)
        }
        return variable.name not in names and all(
            isinstance(p, _LITERAL_PARTS) for p in n.walk(variable.value)
        )

    @cached_property
    def _variables(self) -> dict[n.Variable, Variable]:
        nodes = self.project.state_variables(self.contract) if self.contract else []
        spaces = {node: next(iter(node.attributes & {TRANSIENT, IMMUTABLE}), STORAGE) for node in nodes}
        found = {}
        for space in (STORAGE, TRANSIENT, IMMUTABLE):
            row = [node for node in nodes if spaces[node] == space and not self.is_constant(node)]
            types = [self._type_or_word(node) for node in row]
            first = self.project.first_slot(self.contract) if self.contract and space == STORAGE else 0
            for node, type_, position in zip(row, types, layout.pack(types, first)[0], strict=True):
                found[node] = Variable(
                    self._root_name(node), type_, space, position, is_of_a_test_library(node)
                )
        return {node: found[node] for node in nodes if node in found}

    def _type_or_word(self, node: n.Variable) -> t.Type:
        try:
            return self.project.variable_type(node, self.project.scope_of[node])
        except Unsupported:
            return t.UINT  # Such a file does not compile, and only the paths that use the variable are cut.

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._variables.values())

    def variable(self, node: n.Variable) -> Variable:
        self.project.variable_type(node, self.project.scope_of[node])
        if node not in self._variables:
            raise Unsupported(f"`{node.name}` is a variable of another contract")
        return self._variables[node]

    @cached_property
    def effects(self) -> Effects:
        return effects_of(self.project, self.lineage)

    @cached_property
    def may_ever_create(self) -> bool:
        """Whether its constructor or a call of it may make a contract."""
        return all_effects_of(self.project, self.lineage).may_create

    @cached_property
    def changeable(self) -> frozenset[Variable]:
        pairs = self._variables.items()
        return frozenset(
            each
            for node, each in pairs
            if each.space != IMMUTABLE and self.effects.may_write(node, each.type)
        )

    def _root_name(self, variable: n.Variable) -> str:
        """A name that no parameter and no other state variable has, since unknowns go by their names."""
        owner = self.project.scope_of[variable].contract
        assert owner is not None
        declared = self.project.declarations(self.lineage[0], variable.name)
        namesakes = [
            other
            for other in declared
            if isinstance(other, n.Variable) and "constant" not in other.attributes
        ]
        rivals = [*self.build.target.parameters, *namesakes]
        if not any(other.name == variable.name and other is not variable for other in rivals):
            return variable.name
        # Bases from two files may have one name too.
        owners = [base for base in self.lineage if base.name == owner.name]
        primes = "'" * owners.index(owner) if owner in owners else ""
        return f"{owner.name}{primes}.{variable.name}"

    # Dispatch

    def dispatch(self, function: n.Function, how: str, caller: Scope) -> n.Function | None:
        """The implementation that a call reaches; `None` if it has no body."""
        owner = self.project.scope_of[function].contract
        if how == "super" and caller.contract in self.lineage:
            return self.project.implementation(
                function, self.lineage[self.lineage.index(caller.contract) + 1 :]
            )
        if how == "virtual" and owner in self.lineage and "private" not in function.attributes:
            return self.project.implementation(function, self.lineage)
        return function if function.body else None

    def is_delegated(self, function: n.Function, caller: Scope) -> bool:
        """Whether a call goes through a message, as that of a library's public function from outside does."""
        owner = self.project.scope_of[function].contract
        is_public = bool(function.attributes & {"public", "external"})
        return owner is not None and owner.kind == "library" and owner is not caller.contract and is_public

    def modifier(self, name: n.Node, caller: Scope) -> n.Function:
        for found in self.project.resolve(name, caller):
            if isinstance(found, n.Function) and found.kind == "modifier":
                how = "virtual" if isinstance(name, n.Identifier) else "static"
                if implementation := self.dispatch(found, how, caller):
                    return implementation
        raise Unsupported(f"the modifier `{getattr(name, 'name', '')}` has no body here")

    def selector(self, declaration: n.Node) -> tuple[t.Type, int]:
        assert isinstance(declaration, n.Function | n.Variable)
        signature = self.project.signature(declaration)
        if getattr(declaration, "kind", "") == "event":
            return t.BYTES32, hashing.digest_of("keccak256", signature.encode())
        return t.BYTES4, hashing.selector(signature)

    # Functions as values

    def function_value(self, callee: Callee, caller: Scope) -> tuple[t.Type, int]:
        """A function's type, and a number for it that does not depend on the order of lowering."""
        declaration = callee.candidates[0]
        type_ = self.project.function_type(declaration)
        if callee.dispatch == "external":
            return t.Function(type_.parameters, type_.returns, True, type_.writes), self.selector(
                declaration
            )[1]
        function = (
            self.dispatch(declaration, callee.dispatch, caller)
            if isinstance(declaration, n.Function)
            else None
        )
        if function is None:
            raise Unsupported("a function without a body is used as a value")
        file = [unit.span.file for unit in self.project.units.values()].index(function.span.file)
        number = (file << 48) + (function.span.line << 24) + function.span.column
        self._values[number] = function
        self.function(function)  # What it passes to other functions counts for `may_be_dirty`.
        for parameter in function.parameters:
            self.origins[parameter].add(DIRTY)
        return type_, number

    def call_value(self, svm: SVM, number: Value, *arguments: Value) -> Invoke:
        if type(number) is Term and any(atom.hi == ANY_FUNCTION for atom in atoms_of(number)):
            raise Unsupported("the call of a function that came as an input is not modelled")
        panic_unless(svm, z.ne(number, 0), UNSET_FUNCTION)
        return Invoke(self.function(self._values[svm.pin(number)]), arguments)
