"""A Solidity function, ready to explore."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from attrs import evolve

from svm.errors import InputError
from svm.ir.function import UNSET, Function
from svm.languages.solidity.assumptions import assumptions_of
from svm.languages.solidity.cheats import dispatch
from svm.languages.solidity.cheats.table import Host
from svm.languages.solidity.display import SolidityDisplay, describe
from svm.languages.solidity.evm.confirming import EvmConfirmer
from svm.languages.solidity.harness import BEFORE_THE_TARGET, expression_function, step_function, target_call
from svm.languages.solidity.lowering.emitter import Declared
from svm.languages.solidity.lowering.linker import Build
from svm.languages.solidity.proofs.prover import SequenceProver
from svm.languages.solidity.proofs.subject import Subject
from svm.languages.solidity.runtime import flow, history, storage, unknown_code, world
from svm.languages.solidity.runtime.intentions import INTENTIONS
from svm.languages.solidity.runtime.reverts import PANIC_CAUSES, Reverted
from svm.languages.solidity.runtime.typed import typed
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations, parameter_names
from svm.languages.solidity.staging.script import Staged
from svm.languages.solidity.starts import sequence
from svm.languages.solidity.starts.any_storage import AnyStorage
from svm.languages.solidity.starts.chain import Chain
from svm.languages.solidity.starts.start import Deployment, Start
from svm.languages.solidity.starts.suite import Suite
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax.parser import parse_expression
from svm.languages.solidity.testing import FALSE_PROPERTY, test_of
from svm.languages.solidity.witness import make_witness, reads_storage
from svm.machine.program import Program, Witness
from svm.machine.signals import Invoke
from svm.machine.state import Ending, ExecutionState, Frame, Outcome, SymbolicExecutionState
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION, Options, Target
from svm.terms.model import Model
from svm.terms.term import Value, clamp


class SolidityProgram(Program):
    """One call of a function, after a `Start`.

    A Panic ends a path as failed, and any other revert as raised, unless a test's tool or the options say
    otherwise.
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
        self.project, self.node = project, node
        self._scope = (
            project.scope_of[contract]._replace(contract=contract) if contract else project.scope_of[node]
        )
        self._is_first_edition = options.edition == FIRST_EDITION
        self.test = test_of(project, contract, node)
        self._build = Build(project, node, self._test_returned if self.test else None)
        self.code = self._build.code_of(contract)
        self.function = self.code.function(node, is_target=True)
        self.span_of_own_code = node.span._replace(end_line=0)
        self.display = SolidityDisplay(project)
        self.start = self._choose_start()
        call = flow.giving(Invoke(target_call(self.code, node, self._scope, options, self.start), ()))
        steps: list[flow.Step] = [self.start.prepare, call]
        if isinstance(self.start, Deployment) and (self.test is None or self.test.is_property):
            steps.insert(1, partial(sequence.any_calls, self.start, call))
            from_any_storage = None if self.test else partial(self._with_deployed, False)
            self.sequences = SequenceProver(Subject(self, self.start, self.code, call, from_any_storage))
        self.entry = step_function("<entry>", node.span, *steps)
        self.staged = Staged(self.code, node, self.start, self.test)
        self.confirmer = None if self._is_first_edition else EvmConfirmer(self.staged)

    def _test_returned(self, svm: SVM, result: Value) -> None:
        assert self.test is not None
        self.test.returned(svm, result)
        needs_targets = self.test.is_property and self.test.tool != "Echidna"
        if needs_targets and isinstance(self.start, Suite) and not self.start.options(svm):
            svm.mark("the invariant test targets no function that can change anything")

    def _choose_start(self) -> Start:
        test = self.test
        if self._is_first_edition:
            return self._any_storage()
        if test and test.is_in_a_suite:
            return Suite(self.code, self._rules(), test)
        if test or (self.options.deployed and self._why_not_deployed() is None):
            is_for_echidna = test is not None and test.tool == "Echidna"
            return Chain(self.code, self._rules(), is_for_echidna, None if test else self.node)
        return self._any_storage()

    def _rules(self) -> world.Rules:
        if self._is_first_edition:
            return world.Rules(unknown_code.answer, {}, follows_calls=False)
        host = Host(self.test is not None and self.test.tool == "halmos", self._build.code_named)
        return world.Rules(unknown_code.answer, dispatch.built_in(host))

    def _any_storage(self) -> AnyStorage:
        may_be_zero = self._is_first_edition or "msg.sender" in dict(self.options.args)
        sender = world.ENVIRONMENT["msg.sender"] if may_be_zero else world.SOME_SENDER
        return AnyStorage(self.code, self._rules(), self.node.kind == "constructor", sender)

    def _with_deployed(self, deployed: bool) -> SolidityProgram:
        options = evolve(self.options, deployed=deployed)
        return SolidityProgram(self.project, self.code.contract, self.node, self.target, options)

    def _why_not_deployed(self) -> str | None:
        contract = self.code.contract
        if self.node.kind == "constructor":
            return "a constructor comes before any call"
        if contract is None or contract.kind != "contract" or contract.is_abstract:
            return "it is in no contract that can be deployed"
        return None if self.node.is_entry else "no transaction can call an internal function"

    def from_deployment(self, state: ExecutionState) -> Program | None:
        if isinstance(self.start, Deployment) or self._is_first_edition or self._why_not_deployed():
            return None
        return self._with_deployed(True) if reads_storage(state) else None

    def uncaught(self, svm: SVM, value: Reverted) -> Outcome:
        arguments = [
            describe(svm.memory, typed(*pair)) for pair in zip(value.types, value.arguments, strict=True)
        ]
        ending: Ending = "failed" if value.is_panic else "raised"
        if self.test and not self._is_first_edition:
            ending = self.test.ending_of(svm, value)
        if value.is_panic:
            code = svm.pin(value.arguments[0]) if ending == "failed" else svm.example(value.arguments[0])
            kind, message = f"{code:#04x}", PANIC_CAUSES.get(code, "Panic")
        elif value is FALSE_PROPERTY:
            ending, kind, message = "failed", value.keyword, "the property is false"
        elif value.error in ("", "Error"):
            kind, message = value.kind, "".join(arguments)
            message = message if kind in ("revert", "require") else message.strip('"')
        else:
            kind, message = value.kind, f"{value.error}({', '.join(arguments)})" if arguments else ""
        if ending == "returned":
            return Outcome(ending, span=svm.span)
        if kind in self.options.fail_on:
            ending = "failed"
        if kind in self.options.allow:
            ending = "raised"
        if ending == "failed" and isinstance(self.start, AnyStorage) and reads_storage(svm):
            self._doubt_the_storage(svm)
        if ending == "failed" and isinstance(self.start, Chain):
            self._doubt_our_own_call(svm)
        before = svm.get(BEFORE_THE_TARGET)
        if before is not None and self.test is None:  # A test keeps the storage in which it failed.
            svm.set(storage.WRITES, before)
        return Outcome(ending, kind, message, svm.span, value)

    def _doubt_the_storage(self, svm: SVM) -> None:
        if self.test:
            svm.mark("deployment and `setUp` are not run, so the test may never meet this state")
        elif self.options.deployed:
            svm.mark(f"it starts from any storage in spite of --deployed: {self._why_not_deployed()}")

    def _doubt_our_own_call(self, svm: SVM) -> None:
        if history.has_reached_the_target(svm.memory):
            return
        if svm.get(INTENTIONS).is_caught:
            svm.mark("one of the program's contracts calls it, and may catch the failure")
        if self.options.assume or self.options.args:
            svm.mark("one of the program's contracts calls it, perhaps against --assume or --arg")

    def why_no_input_fits(self) -> str | None:
        if isinstance(self.start, Deployment):
            return "no path gets to its end: the set-up reverts, or the assumptions rule every path out"
        return None

    def left_out(self) -> str | None:
        if not (self.sequences and self.test and self.test.tool == "forge"):
            return None
        has_hook = any(entry.name == "afterInvariant" for entry in self.code.entries.values())
        return "`afterInvariant` is not run" if has_hook else None

    def first_model(self) -> Model:
        """The number and boolean literals of `--like`."""
        model = Model()
        if self.options.like is None:
            return model
        call = parse_expression(self.options.like, "--like")
        types = self.project.function_type(self.node).parameters
        if not isinstance(call, n.Call) or len(call.arguments.values) != len(types):
            raise InputError(f"--like needs a call of {self.node.name} with {len(types)} arguments")
        for name, type_, node in zip(
            parameter_names(self.node), map(t.plain, types), call.arguments.values, strict=True
        ):
            match node, type_:
                case n.Boolean(_, truth), t.Bool():
                    model = model.assign((name,), truth)
                case n.Number(_, number) | n.Unary(_, "-", n.Number(_, number)), t.Word() as word:
                    signed = int(-number if isinstance(node, n.Unary) else number)
                    model = model.assign((name,), clamp(signed, word.low, word.high))
        return model

    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        returns = self.project.function_type(self.node).returns
        types = {"result": returns[0] if len(returns) == 1 else t.Tuple(returns)}
        declared = _visible(frame, ended=True)
        types |= {name: variable.local.type for name, variable in declared.items()}
        code, scope = self._build.homes.get(frame.function, (self.code, self._scope))
        if code.contract is not None and scope.contract in code.lineage:
            scope = scope._replace(contract=code.contract)
        return expression_function(code, scope, text, {name: types[name] for name in names}, condition)

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        return make_witness(self.code, self.node, self.start, state, model)

    def assumptions(self) -> list[str]:
        return assumptions_of(self.code, self.node, self._scope, self.start, self.test, self.options)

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
