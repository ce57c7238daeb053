"""An OOX method, ready to explore."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve
from rpds import HashTrieMap

from svm.errors import InputError, suggestion
from svm.ir.function import UNSET, Body, Function
from svm.ir.instructions import Intrinsic
from svm.languages.oox.display import OoxSyntax, Picture, children, is_object
from svm.languages.oox.expressions import boolean
from svm.languages.oox.heap import Heap
from svm.languages.oox.lowering import Code, Finish, Unit, assumed
from svm.languages.oox.parser import Class, Method, parse
from svm.machine.program import Program, Witness
from svm.machine.state import ExecutionState, Frame, Outcome
from svm.machine.svm import SVM
from svm.options import Options, Target
from svm.solver.chain import Solver
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.references import is_null
from svm.terms.term import Value

_ALIASING = {
    "none": "no two input references are one object",
    "args": "arguments of one type may be one object, but nothing that they refer to",
    "all": "any two input references of one type may be one object",
}


class OoxProgram(Program):
    language = "oox"
    lexer = "java"
    syntax = OoxSyntax()

    def __init__(
        self, file: str, text: str, classes: dict[str, Class], method: Method, options: Options
    ) -> None:
        if options.like:
            raise InputError("--like is for Python; in OOX, pin inputs with --arg or --assume")
        self.target, self.options, self._text = Target(file, method.qualified), options, text
        self._method = method
        self._heap = Heap(classes, options.alias or "all")
        types = {name: kind for name, kind in method.parameters.items() if name != "this" or method.result}
        for flag, pairs in (("--type", options.types), ("--arg", options.args)):
            for name, _ in pairs:
                if name not in types:
                    raise InputError(
                        f"{flag} {name}: {method.qualified} has no such parameter{suggestion(name, types)}"
                    )
        types.update(options.types)
        for name, kind in types.items():
            if kind.replace("[]", "") not in ("int", "bool", *classes):
                raise InputError(f"{file}:{method.span.line}: the type {kind} of {name} is not declared")
        self._inputs = {name: self._heap.unknown(name, kind, True)() for name, kind in types.items()}
        self._unit = Unit(self._heap, file, set(types))
        self.function = self._unit.function(method, is_entry=True)
        harness = self._harness()
        self.entry = Function("<entry>", method.span, lambda: harness, hidden=True)

    def _harness(self) -> Body:
        method, options = self._method, self.options
        code = Code(self._unit, (), method.span)
        out = code.out
        if method.result is None:
            out.apply(Intrinsic(self._heap.new_object), out.constant(method.owner), into=out.variable("this"))
        for name, value in self._inputs.items():
            if name == "this":
                out.apply(
                    Intrinsic(lambda svm, present: svm.assume(present, "input")),
                    out.constant(not_(is_null(value))),
                )
            out.apply(Intrinsic(self._heap.arrive), out.constant(value), into=out.variable(name))
        for text in (*(f"{name} == ({value})" for name, value in options.args), *options.assume):
            self._expression(code, text, assumed)
        out.return_(out.call(self.function, *map(out.variable, method.parameters)))
        return out.finish()

    def _expression(self, code: Code, text: str, finish: Finish) -> int:
        known = list(code.out.variables)
        register = code.value(parse(text, repr(text), "condition"), finish)
        for name in list(code.out.variables)[len(known) :]:
            raise InputError(f"{text}: there is no variable {name}{suggestion(name, known)}")
        return register

    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        code = Code(self._unit, names, frame.span)
        if "result" in names:
            code.out.variables.setdefault("retval", code.out.variables["result"])
        code.out.return_(self._expression(code, text, boolean if condition else lambda svm, value: value))
        return Function("<expression>", frame.span, code.out.finish, hidden=True)

    def uncaught(self, svm: SVM, value: Any) -> Outcome:
        raise TypeError("OOX has no exceptions")

    def source(self, file: str) -> str:
        return self._text

    def assumptions(self) -> list[str]:
        stated = [f"{name} == {value}" for name, value in self.options.args] + list(self.options.assume)
        return ["integers are unbounded", "input arrays are not null", _ALIASING[self._heap.alias], *stated]

    def _view(self, state: ExecutionState) -> SVM:
        return SVM(self, Solver(), state)

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        at_entry = self._view(evolve(state, memory=HashTrieMap()))
        return Picture(self._heap, at_entry, model, self.syntax).witness(self._method.qualified, self._inputs)

    def result(self, state: ExecutionState, value: Value, model: Model) -> str | None:
        return None if value is UNSET else self.example(state, value, model)

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        return Picture(self._heap, self._view(state), model, self.syntax).text(value, "↻")

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        if is_object(value) and self._view(state).known(is_null(value)) is True:
            return []
        return children(self._heap, self._view(state), value, state.path.model)
