"""The hidden code around a target: it makes the inputs, applies `--assume` and makes the call."""

from __future__ import annotations

import ast
import builtins
import inspect
import operator
from collections.abc import Sequence
from contextlib import closing
from types import CoroutineType
from typing import Any

from attrs import evolve

from svm.errors import InputError, suggestion
from svm.ir.builder import Builder
from svm.ir.function import Function
from svm.ir.instructions import Handler, Intrinsic, Label, Register
from svm.languages.python.host.definitions import Definition
from svm.languages.python.host.rendering import Unwritable
from svm.languages.python.host.runner import script_of
from svm.languages.python.host.witness import Answers, Drive, make_witness
from svm.languages.python.inputs.basic import Union
from svm.languages.python.inputs.defaults import declared_shape, is_omitted
from svm.languages.python.inputs.objects import Constructed
from svm.languages.python.inputs.reading import parse_expression
from svm.languages.python.lowering.intrinsics import call_positional, keyword_pairs, unsupported
from svm.languages.python.lowering.scopes import Scope
from svm.languages.python.lowering.statements import lower
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.iteration import spread
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, lazy_primitive
from svm.languages.python.runtime.routines import LAST_FRAME, Routine
from svm.languages.python.strings.text import equal, settle
from svm.languages.python.target.callee import Callee, Concrete, Pinned
from svm.languages.python.values.base import force, is_a
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import Memory, Slot, slot
from svm.machine.program import Program, Witness
from svm.machine.signals import Stop
from svm.machine.state import Outcome, TerminalExecutionState
from svm.machine.svm import SVM
from svm.machine.traverser import Traverser, entry_frame, initial_state
from svm.machine.walks import explore
from svm.solver.chain import Solver
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.term import TooLargeError, Value

ARGUMENTS: Slot[tuple[tuple[str, Value], ...]] = slot(
    "the arguments of a target with a contract", (), is_memo=True
)
_MAX_EAGER_PARAMETERS = 6
_MAX_SPECIMEN_POLLS = 300


def compile_expression(
    text: str, names: Sequence[str], scope: dict[str, Any], condition: bool, class_name: str | None = None
) -> Function:
    """A user's expression as a function of `names`. As a `condition`, it gives the expression's truth."""
    node = ast.parse("lambda: 0", mode="eval").body
    assert isinstance(node, ast.Lambda)
    node.args.args = [ast.arg(name) for name in names]
    node.body = parse_expression(text)
    if condition:
        for _ in range(2):
            node.body = ast.copy_location(ast.UnaryOp(ast.Not(), node.body), node.body)
    used, known = Scope(node, class_name), [*names, *scope, *vars(builtins)]
    if used.yields or any(isinstance(part, ast.Await) for part in ast.walk(node)):
        raise InputError(f"{text}: an expression cannot yield or await")
    stored = {
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    }
    if undefined := used.free - stored - {"__class__"} - set(known):
        name = min(undefined)
        raise InputError(f"{text}: {name} is not defined{suggestion(name, known)}")
    function = Routine(
        lower, Definition(node, "<expression>", class_name), "<expression>", scope, hidden=True
    ).function
    try:
        function.body  # noqa: B018 (lowers it now, while an error can still name the text)
    except TooLargeError:
        raise InputError(f"{text[:60]}: nested too deeply") from None
    return function


def build_entry(callee: Callee, target: Routine) -> Function:
    """The function that every path starts in."""
    code = Builder(span=target.function.span)
    inputs = emit_inputs(code, callee)
    broken = Handler(Label(), code.register())
    emit_assumptions(code, callee, inputs, broken)
    result = emit_call(code, callee, inputs, callee.drive)
    if target.keeps_last_frame:
        code.return_(code.apply(Intrinsic(end_in_target), result))
    else:
        code.return_from_harness(result)
    emit_broken_assumption(code, broken)
    body = code.finish()
    return Function("<entry>", target.function.span, lambda: body, hidden=True)


def emit_inputs(code: Builder, callee: Callee, is_named: bool = True) -> dict[str, Register]:
    """With `is_named`, the registers are variables that the debugger shows."""
    scope, inputs = vars(callee.types.loaded.module), {}
    concrete = _emit_concrete_inputs(code, callee)
    for name, shape, _ in callee.inputs:
        inputs[name] = code.variable(name) if is_named else code.register()
        if name in concrete:
            code.move(inputs[name], concrete[name])
            continue
        if isinstance(shape, Pinned):
            code.call(compile_expression(shape.name, (), scope, False), into=inputs[name])
            continue
        code.move(inputs[name], code.constant(shape.value(Place(name))))
        declared = declared_shape(shape)
        if _is_made_first(declared, callee.types.loaded.package) or (
            callee.types.options.lazy == "fork" and isinstance(declared, Union)
        ):
            code.apply(Intrinsic(force), inputs[name], into=inputs[name])
    return inputs


def emit_assumptions(code: Builder, callee: Callee, inputs: dict[str, Register], broken: Handler) -> None:
    scope = vars(callee.types.loaded.module)
    for text in callee.types.options.assume:
        with code.protected(broken):
            holds = code.call(compile_expression(text, list(inputs), scope, True), *inputs.values())
        code.apply(Intrinsic(lambda svm, condition: svm.assume(condition, "user")), holds)


def emit_broken_assumption(code: Builder, broken: Handler) -> None:
    code.place(broken.label)
    code.apply(Intrinsic(lambda svm: svm.drop("evaluating an assumption raised an exception")))


def end_in_target(svm: SVM, result: Value) -> Value:
    if (frame := svm.get(LAST_FRAME)) is None:
        return result
    svm.enter(frame)
    raise Stop(Outcome("returned", span=svm.span, value=result))


def _emit_concrete_inputs(code: Builder, callee: Callee) -> dict[str, Register]:
    """Has the VM run the very statements that build these inputs for a real run."""
    values = {name: shape.host for name, shape, _ in callee.inputs if isinstance(shape, Concrete)}
    if not values:
        return {}
    loaded = callee.types.loaded
    try:
        script = script_of(loaded, make_witness(loaded, callee.qualname, values).graph)
    except Unwritable as error:
        raise InputError(f"the saved inputs cannot be built: {error}") from None
    node = ast.parse(f"def inputs():\n return ({', '.join(script.variables.values())},)").body[0]
    assert isinstance(node, ast.FunctionDef)
    node.body[:0] = ast.parse(script.setup).body
    routine = Routine(lower, Definition(node, "<inputs>", None), "<inputs>", vars(loaded.module), hidden=True)
    built, item = code.call(routine.function), Intrinsic(operator.getitem, pure=True)
    return {name: code.apply(item, built, code.constant(at)) for at, name in enumerate(values)}


def _is_made_first(shape: Shape, package: str) -> bool:
    """Whether an argument is built before the call, as it really is, in case its constructor changes globals.

    That holds for the program's own small constructors. Other arguments wait until they are used: a large
    constructor has more paths than most targets.
    """
    if shape.is_drawn:
        return True
    options = shape.first if isinstance(shape, Union) else (shape,)
    own = [
        one
        for one in options
        if isinstance(one, Constructed) and one.cls.__module__.partition(".")[0] == package
    ]
    return any(not one.is_transparent for one in own) and all(
        len(one.members) <= _MAX_EAGER_PARAMETERS for one in own
    )


def witness_of(
    callee: Callee, values: dict[str, Any], draws: Sequence[tuple[str, Any]], answers: Answers | None = None
) -> Witness:
    """The call that the harness makes with these values, as someone would write it."""
    kinds, how = inspect.Parameter, callee.how
    inputs, values = list(callee.inputs), dict(values)
    if how == "class" and values[inputs[0].name] is callee.owner:
        how = "call"
        del values[inputs.pop(0).name]
    star = next((name for name, _, kind in inputs if kind is kinds.VAR_POSITIONAL), None)
    double_star = next((name for name, _, kind in inputs if kind is kinds.VAR_KEYWORD), None)
    positional: list[str] = []
    keywords: list[str] = []
    has_gap = False
    for name, shape, kind in inputs:
        can_go_by_name = kind is kinds.POSITIONAL_OR_KEYWORD and not (star and values[star])
        if is_omitted(shape, values[name]) and (can_go_by_name or kind is kinds.KEYWORD_ONLY):
            has_gap = True
            del values[name]
        elif name not in (star, double_star):
            (keywords if has_gap or kind is kinds.KEYWORD_ONLY else positional).append(name)
    witness = make_witness(
        callee.types.loaded,
        callee.path,
        values,
        positional=positional,
        keywords=keywords,
        star=star,
        double_star=double_star,
        how=how,
        drive=callee.drive,
        draws=draws,
        answers=answers,
        words=None if callee.command_line is None else callee.command_line(values),
    )
    return evolve(witness, example=callee.example_line(witness.inputs)) if callee.example_line else witness


def emit_call(code: Builder, callee: Callee, inputs: dict[str, Register], drive: Drive | None) -> Register:
    kinds = [one.kind for one in callee.inputs]

    def run(svm: SVM, *values: Value) -> ValueOrCall:
        args: list[Value] = []
        keywords = {}
        if python_of(svm).contracts.given:
            svm.set(ARGUMENTS, tuple(zip(inputs, values, strict=True)))
        for name, kind, value in zip(inputs, kinds, values, strict=True):
            if kind is inspect.Parameter.KEYWORD_ONLY:
                keywords[name] = value
            elif kind is inspect.Parameter.VAR_KEYWORD:
                keywords |= {_keyword(svm, callee, key): item for key, item in value}
            else:
                args += value if kind is inspect.Parameter.VAR_POSITIONAL else [value]
        return call(svm, callee.callable, args, keywords)

    registers = []
    for register, kind in zip(inputs.values(), kinds, strict=True):
        if kind is inspect.Parameter.VAR_POSITIONAL:
            register = code.apply(Intrinsic(spread), register)
        elif kind is inspect.Parameter.VAR_KEYWORD:
            register = code.apply(Intrinsic(call_positional), code.constant(keyword_pairs), register)
        registers.append(register)
    result = code.apply(Intrinsic(run), *registers)
    driver = {"list": list, "await": run_coroutine, "async list": _run_generator, None: None}[drive]
    return code.apply(Intrinsic(call_positional), code.constant(driver), result) if driver else result


def _keyword(svm: SVM, callee: Callee, key: Value) -> str:
    """A key of `**kwargs` as the name of an argument, which cannot stay unknown."""
    key = force(svm, key)
    if not is_a(key, str):
        svm.drop("a keyword is no string")
    for name in callee.keyword_names:
        svm.assume(not_(equal(svm, key, name)), "input")
    settled: str = settle(svm, key, "a key of **kwargs was tried with one name only")
    return settled


@interpreted
def _run_generator(generator: Any) -> Any:
    async def items() -> list[Any]:
        return [item async for item in generator]

    return run_coroutine(items())


@interpreted
def run_coroutine(coroutine: Any) -> Any:
    """Runs a coroutine to its end, provided that it never waits on the event loop."""
    if not isinstance(coroutine, CoroutineType):
        _give_up("its decorator does not return the coroutine")
    try:
        while coroutine.send(None) is None:
            pass
    except StopIteration as stop:
        return stop.value
    _hand_over("waiting on the event loop")


_give_up = lazy_primitive(lambda svm, reason: svm.cut(reason, "input"))
_hand_over = lazy_primitive(unsupported)


class Specimens:
    """Finds arguments that a constructor accepts, for the inputs that a path never used."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._found: dict[Shape, tuple[Memory, Model] | None] = {}

    def __call__(self, shape: Shape) -> Any:
        if shape not in self._found:
            self._found[shape] = self._search(shape)
        found = self._found[shape]
        return found and View(found[0], found[1].evaluate).input(shape, Place("<specimen>"))

    def _search(self, shape: Shape) -> tuple[Memory, Model] | None:
        code = Builder()
        code.apply(Intrinsic(force), code.constant(shape.value(Place("<specimen>"))))
        frame = entry_frame(Function("<specimen>", code.span, code.finish, hidden=True))
        start = evolve(initial_state(self._program, Model()), frame=frame)
        with closing(Solver()) as solver:
            for state in explore(Traverser(self._program, solver), start, max_polls=_MAX_SPECIMEN_POLLS):
                if isinstance(state, TerminalExecutionState) and state.outcome.ending == "returned":
                    return state.memory, state.path.model
        return None
