"""One deployed contract: its storage, and the function that each call reaches in it."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable

from svm.ir.function import Body, Function
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.dirt import DIRTY, Origin
from svm.languages.solidity.lowering.emitter import Emitter
from svm.languages.solidity.lowering.functions import lower_function
from svm.languages.solidity.lowering.meanings import Callee
from svm.languages.solidity.runtime import hashing
from svm.languages.solidity.runtime.contents import ANY_FUNCTION, zero
from svm.languages.solidity.runtime.reverts import UNSET_FUNCTION, panic_unless
from svm.languages.solidity.runtime.storage import Root
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.semantics.project import Scope
from svm.languages.solidity.syntax import nodes as n
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Term, Value, atoms_of

_LITERAL_PARTS = (n.Number, n.Boolean, n.Binary, n.Unary, n.Tuple)


class Linker:
    """One deployed contract. It makes each function and each storage root once, when it is first needed.

    Virtual calls are resolved along this contract's lineage, so lowered code serves no other contract.
    """

    def __init__(
        self,
        project: Declarations,
        contract: n.Contract | None,
        target: n.Function,
        on_return: Callable[[SVM, Value], None] | None,
    ) -> None:
        self.project = project
        self.on_return = on_return
        """Runs when the target returns, and gets its result."""
        self.origins: defaultdict[n.Variable, Origin] = defaultdict(Origin)
        """The origin of each function's parameters and results."""
        self.lineage = project.lineage(contract) if contract else []
        self.state_variables = project.state_variables(contract) if contract else []
        self.scopes: dict[Function, Scope] = {}
        self._target = target
        self._functions: dict[tuple[n.Function, bool], Function] = {}
        self._unlowered: list[Function] = []
        self._roots: dict[n.Variable, Root] = {}
        self._values: dict[int, n.Function] = {}

    def function(self, node: n.Function, is_target: bool = False) -> Function:
        if (node, is_target) not in self._functions:
            scope = self.project.scope_of[node]

            def lower() -> Body:
                e = Emitter(self, scope, len(node.parameters), node.span)
                lowered.meta = e.declared
                lower_function(e, node, is_target)
                return e.code.finish()

            name = f"{scope.contract.name}.{node.name}" if scope.contract else node.name
            lowered: Function = Function(name, node.span, lower)
            self._functions[node, is_target] = lowered
            self.scopes[lowered] = scope
            self._unlowered.append(lowered)
        return self._functions[node, is_target]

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

    def root(self, variable: n.Variable) -> Root:
        if variable not in self._roots:
            scope = self.project.scope_of[variable]
            type_, name = self.project.variable_type(variable, scope), variable.name
            if scope.contract:
                name = self._root_name(variable, scope.contract)
            is_new = self._target.kind == "constructor"
            self._roots[variable] = Root(name, type_, zero(type_)) if is_new else Root.unknown(name, type_)
        return self._roots[variable]

    def _root_name(self, variable: n.Variable, owner: n.Contract) -> str:
        """A name that no parameter and no other state variable has, since unknowns go by their names."""
        declared = self.project.declarations(self.lineage[0], variable.name) if self.lineage else []
        namesakes = [
            other
            for other in declared
            if isinstance(other, n.Variable) and "constant" not in other.attributes
        ]
        rivals = [*self._target.parameters, *namesakes]
        if not any(other.name == variable.name and other is not variable for other in rivals):
            return variable.name
        # Bases from two files may have one name too.
        owners = [base for base in self.lineage if base.name == owner.name]
        primes = "'" * owners.index(owner) if owner in owners else ""
        return f"{owner.name}{primes}.{variable.name}"

    def state_roots(self) -> tuple[Root, ...]:
        roots = []
        for variable in self.state_variables:
            with contextlib.suppress(Unsupported):
                if not self.is_constant(variable):
                    roots.append(self.root(variable))
        return tuple(roots)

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

    def externally(self, declaration: n.Function | n.Variable) -> n.Function | n.Variable | None:
        """What `this.name(...)` reaches: a public variable may override a function."""
        key = self.project.overload_key(declaration)
        for member in self.project.members(self.lineage[0], declaration.name) if self.lineage else ():
            if isinstance(member, n.Function | n.Variable) and self.project.overload_key(member) == key:
                return member if isinstance(member, n.Variable) or member.body else None
        return None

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
        if callee.dispatch in ("external", "self"):
            return t.Function(type_.parameters, type_.returns, True), self.selector(declaration)[1]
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
