"""An OOX method, ready to explore."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from attrs import evolve

from svm.errors import InputError, suggestion
from svm.ir.function import Body, Function
from svm.ir.instructions import Intrinsic
from svm.languages.oox.display import OoxDisplay, Picture
from svm.languages.oox.expressions import boolean
from svm.languages.oox.heap import Heap
from svm.languages.oox.lowering import Code, Finish, Unit, assumed
from svm.languages.oox.parser import Class, Method, parse
from svm.machine.memory import EMPTY_MEMORY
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


class _HeapProver(NamedTuple):
    load: Callable[[Heap], Program]
    classes: dict[str, Class]
    inputs: dict[str, str]

    def prove(self, solver: Solver, deadline: float) -> bool:
        # Most runs need no proof, and these import z3.
        from svm.languages.oox.proofs.general_heap import GeneralHeap
        from svm.languages.oox.proofs.prover import prove

        heap = GeneralHeap(self.classes)
        return prove(self.load(heap), heap, self.inputs.values(), solver, deadline)


class OoxProgram(Program):
    """One OOX method, with an unknown for each parameter. A constructor runs on a new object."""

    language = "oox"

    def __init__(
        self,
        file: str,
        text: str,
        classes: dict[str, Class],
        method: Method,
        options: Options,
        heap: Heap | None = None,
    ) -> None:
        if options.like:
            raise InputError("--like is for Python; in OOX, pin inputs with --arg or --assume")
        self.target, self.options = Target(file, method.qualified), options
        self._method = method
        self._heap = heap or Heap(classes, options.alias or "all")
        self.display = OoxDisplay(self._heap, text)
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
        if options.max_call_depth is None:  # A proof forgets how deep the calls are.
            self.prover = _HeapProver(
                partial(OoxProgram, file, text, classes, method, options), classes, types
            )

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
        out.return_from_harness(out.call(self.function, *map(out.variable, method.parameters)))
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

    def uncaught(self, svm: SVM, value: Value) -> Outcome:
        raise TypeError("OOX has no exceptions")

    def assumptions(self) -> list[str]:
        stated = [f"{name} == {value}" for name, value in self.options.args] + list(self.options.assume)
        return ["integers are unbounded", "input arrays are not null", _ALIASING[self._heap.alias], *stated]

    def witness(self, state: ExecutionState, model: Model) -> Witness:
        at_entry = evolve(state, memory=EMPTY_MEMORY)
        picture = Picture(self._heap, at_entry, model, self.display.syntax)
        return picture.witness(self._method.qualified, self._inputs)
