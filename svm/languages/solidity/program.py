"""A Solidity function, ready to explore."""

from __future__ import annotations

from collections.abc import Sequence

from svm.errors import InputError
from svm.ir.function import UNSET, Function
from svm.languages.solidity.display import SolidityDisplay, describe
from svm.languages.solidity.harness import (
    entry_function,
    expression_function,
    parameter_names,
    shareable,
    takes_no_ether,
)
from svm.languages.solidity.lowering.emitter import Declared
from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.reverts import PANIC_CAUSES, Reverted
from svm.languages.solidity.runtime.typed import typed
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax.parser import parse_expression
from svm.languages.solidity.testing import FALSE_PROPERTY, test_of
from svm.languages.solidity.witness import make_witness
from svm.machine.program import Program, Witness
from svm.machine.state import Ending, ExecutionState, Frame, Outcome, SymbolicExecutionState
from svm.machine.svm import SVM
from svm.options import Options, Target
from svm.terms.model import Model
from svm.terms.term import Value, clamp


class SolidityProgram(Program):
    """One call of a function on a contract whose storage is unknown, or empty for a constructor.

    A Panic ends a path as failed, and any other revert as raised, unless the options say otherwise.
    """

    language = "solidity"

    def __init__(
        self,
        project: Declarations,
        contract: n.Contract | None,
        node: n.Function,
        target: Target,
        options: Options,
    ) -> None:
        if options.types:
            raise InputError("--type does not apply to Solidity, whose parameters have types")
        self.target, self.options = target, options
        self._project, self._node = project, node
        self._scope = (
            project.scope_of[contract]._replace(contract=contract) if contract else project.scope_of[node]
        )
        self._test = test_of(project, contract, node)
        self._linker = Linker(project, contract, node, self._test.returned if self._test else None)
        self.function = self._linker.function(node, is_target=True)
        self.entry = entry_function(self._linker, node, self._scope, options)
        self.display = SolidityDisplay(project, self._scope.contract, self._linker.state_roots)

    def uncaught(self, svm: SVM, value: Reverted) -> Outcome:
        storage.undo(svm)
        arguments = [
            describe(svm.memory, typed(*pair)) for pair in zip(value.types, value.arguments, strict=True)
        ]
        ending: Ending = "raised"
        if value.is_panic:
            code = value.arguments[0]
            ending, kind, message = "failed", f"{code:#04x}", PANIC_CAUSES.get(code, "Panic")
        elif value is FALSE_PROPERTY:
            ending, kind, message = "failed", value.keyword, "the property is false"
        elif value.error in ("", "Error"):
            kind, message = value.keyword, "".join(arguments)
        else:
            kind, message = value.error, f"{value.error}({', '.join(arguments)})" if arguments else ""
        if kind in self.options.fail_on:
            ending = "failed"
        if kind in self.options.allow:
            ending = "raised"
        elif self._test:
            self._test.reverted(svm, ending)
        return Outcome(ending, kind, message, svm.span, value)

    def first_model(self) -> Model:
        """The number and boolean literals of `--like`."""
        model = Model()
        if self.options.like is None:
            return model
        call = parse_expression(self.options.like, "--like")
        types = self._project.function_type(self._node).parameters
        if not isinstance(call, n.Call) or len(call.arguments.values) != len(types):
            raise InputError(f"--like needs a call of {self._node.name} with {len(types)} arguments")
        for name, type_, node in zip(
            parameter_names(self._node), map(t.plain, types), call.arguments.values, strict=True
        ):
            match node, type_:
                case n.Boolean(_, truth), t.Bool():
                    model = model.assign((name,), truth)
                case n.Number(_, number) | n.Unary(_, "-", n.Number(_, number)), t.Word() as word:
                    signed = int(-number if isinstance(node, n.Unary) else number)
                    model = model.assign((name,), clamp(signed, word.low, word.high))
        return model

    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        returns = self._project.function_type(self._node).returns
        types = {"result": returns[0] if len(returns) == 1 else t.Tuple(returns)}
        declared = _visible(frame, ended=True)
        types |= {name: variable.local.type for name, variable in declared.items()}
        scope = self._linker.scopes.get(frame.function, self._scope)
        if scope.contract in self._linker.lineage:
            scope = scope._replace(contract=self._scope.contract)
        return expression_function(
            self._linker, scope, text, {name: types[name] for name in names}, condition
        )

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        is_new = self._node.kind == "constructor"
        return make_witness(self._node.name, state, model, starts_empty=is_new)

    def assumptions(self) -> list[str]:
        start = "empty storage, and any" if self._node.kind == "constructor" else "any storage, immutables,"
        value = "no ether is sent" if takes_no_ether(self._node, self._scope) else "any ether may be sent"
        parameters = self._project.function_type(self._node).parameters
        notes = [
            f"the call starts from {start} sender and block; {value}",
            "lengths, block numbers and timestamps are below 2**64",
            "storage past the end of an array is zero",
        ]
        if shareable(self._project, self._node, self.options):
            notes.append(
                "an argument may be a state variable, an argument or a part of one; no parts are shared"
            )
        elif any(isinstance(type_, t.Reference) for type_ in parameters):
            notes.append("arguments share no objects")
        compiler = self._project.compiler
        order = "with" if compiler.via_ir else "without"
        notes.append(f"gas and the EVM's stack limit are ignored; operands are evaluated as {order} via-IR")
        if not compiler.fits_all:
            notes.append("no compiler fits all the pragmas, so those of imported files are ignored")
        if not compiler.checks_arithmetic:
            notes.append("arithmetic wraps, since the compiler is older than 0.8")
        return [*notes, *self.options.assume]

    def variables(self, state: ExecutionState, frame: Frame) -> list[tuple[str, Value]]:
        declared = _visible(frame, ended=not isinstance(state, SymbolicExecutionState))
        return [
            (name, typed(one.local.type, frame.registers[one.local.register]))
            for name, one in declared.items()
        ]


def _visible(frame: Frame, ended: bool) -> dict[str, Declared]:
    """The locals in scope. A path that has ended also keeps those whose blocks are over."""
    declared: list[Declared] = frame.function.meta or []
    have_values = [one for one in declared if frame.registers[one.local.register] is not UNSET]
    visible = {one.name: one for one in have_values} if ended else {}
    return visible | {one.name: one for one in have_values if one.start <= frame.pc < one.end}
