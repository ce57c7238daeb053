"""Lowers a function's statements to the shared IR."""

from __future__ import annotations

from collections import defaultdict

from attrs import Factory, define

from svm.ir.builder import Builder
from svm.ir.function import UNSET, Body
from svm.ir.instructions import Handler, Intrinsic, Label, Register, Shortcut
from svm.ir.source import Span
from svm.languages.spec.model import types
from svm.languages.spec.model.trampoline import Task, run
from svm.languages.spec.runtime import intrinsics
from svm.languages.spec.runtime.intrinsics import Runtime
from svm.languages.spec.statements import tree
from svm.languages.spec.statements.tree import Expr
from svm.terms import integers
from svm.terms.references import equal

_EQUAL = Intrinsic(equal, (Shortcut((int, int), "{0} == {1}"),), pure=True)


@define(eq=False)
class _Finish:
    """A finishing section being guarded. `after` holds the position in `exits` at which to go on."""

    entry: Label
    after: Register
    exits: list[tree.Label] = Factory(list)


def lower(body: tree.Body, runtime: Runtime, file: str) -> Body:
    return _Lowering(body, runtime, file).body()


class _Lowering:
    def __init__(self, body: tree.Body, runtime: Runtime, file: str) -> None:
        self._body = body
        self._runtime = runtime
        self._file = file
        self._out = Builder(body.function.parameters, Span(file, body.line))
        self._line = 0
        self._temporaries: dict[str, Register] = defaultdict(self._out.register)
        self._labels: dict[tree.Label, Label] = defaultdict(Label)
        self._finishes: list[_Finish] = []
        # How many finishing sections guard each label; a jump runs those that it leaves.
        self._guarded: dict[tree.Label, int] = {}
        # The locals that are surely written here, in the order that they became so.
        self._written: dict[str, None] = {}

    def body(self) -> Body:
        run(self._block(self._body.statements))
        return self._out.finish(UNSET)

    def _block(self, block: tree.Block) -> Task[None]:
        mark = len(self._written)
        self._guarded.update({each: len(self._finishes) for each in block if isinstance(each, tree.Label)})
        for statement in block:
            if isinstance(statement, tree.Label):
                self._forget(mark)
                self._place(self._labels[statement])
            elif isinstance(statement, tree.If | tree.Match | tree.Choice):
                yield self._branching(statement)
            elif isinstance(statement, tree.Loop):
                yield self._loop(statement)
            elif isinstance(statement, tree.Try):
                yield self._try(statement)
            else:
                self._start(statement)
                with self._out.scope():
                    self._simple(statement)
        self._forget(mark)

    def _forget(self, mark: int) -> None:
        while len(self._written) > mark:
            self._written.popitem()

    def _start(self, statement: tree.Statement) -> None:
        if statement.line != self._line:
            self._line = statement.line
            self._out.line(Span(self._file, statement.line))

    def _place(self, label: Label) -> None:
        self._out.place(label)
        self._line = 0

    def _simple(self, statement: tree.Statement) -> None:
        out = self._out
        match statement:
            case tree.Assign(Expr("global", detail=name), value):
                key = intrinsics.GLOBALS[name]
                out.apply(Intrinsic(lambda svm, held: svm.set(key, held)), self._value(value))
            case tree.Assign(target, value):
                register = self._register(target)
                if (source := self._value(value, register)) != register:
                    out.move(register, source)
                self._written.setdefault(target.detail)
            case tree.Do(value):
                self._value(value)
            case tree.Assume(condition):
                out.apply(intrinsics.ASSUME, self._value(condition))
            case tree.Fail(failure_id):
                out.apply(intrinsics.end("failed", failure_id))
            case tree.Halt():
                out.apply(intrinsics.end("returned"))
            case tree.Unsupported(reason):
                out.apply(intrinsics.cut(f"{reason} is not modelled"))
            case tree.Throw(thrown):
                if thrown is not None:
                    self._value(Expr("set_exception", (thrown,), None))
                out.apply(intrinsics.THROW)
            case tree.Return(result):
                out.return_(out.constant(UNSET) if result is None else self._value(result))
            case tree.Goto(label):
                self._goto(label)

    def _goto(self, label: tree.Label) -> None:
        if self._guarded[label] == len(self._finishes):
            self._out.jump(self._labels[label])
            return
        finish = self._finishes[-1]
        finish.exits.append(label)
        self._out.move(finish.after, self._out.constant(len(finish.exits)))
        self._out.jump(finish.entry)

    def _register(self, variable: Expr) -> Register:
        return (
            self._out.variable(variable.detail)
            if variable.op == "local"
            else self._temporaries[variable.detail]
        )

    def _value(self, expr: Expr, into: Register | None = None) -> Register:
        out = self._out
        if expr.op in ("and then", "or else"):
            return self._short_circuit(expr)
        args = [self._value(arg) for arg in expr.args]
        if expr.problem is not None:
            return out.apply(intrinsics.cut(f"type error: {expr.problem}"), into=into)
        if expr.op == "const":
            return out.constant(expr.detail)
        if expr.op in ("local", "temp"):
            register, name = self._register(expr), expr.detail
            if (
                expr.op == "local"
                and name not in self._written
                and name not in self._body.function.parameters
            ):
                out.apply(
                    self._runtime.unwritten(name, expr.type or types.reference), register, into=register
                )
            return register
        if expr.op == "call":
            return out.call(self._runtime.functions[expr.detail], *args, into=into)
        return out.apply(self._runtime.intrinsic(expr), *args, into=into)

    def _short_circuit(self, expr: Expr) -> Register:
        out, rest, done = self._out, Label(), Label()
        result = out.register()
        out.move(result, out.constant(expr.op == "or else"))
        if_true, if_false = (rest, done) if expr.op == "and then" else (done, rest)
        out.branch(self._value(expr.args[0]), if_true, if_false)
        out.place(rest)
        out.move(result, self._value(expr.args[1]))
        out.place(done)
        return result

    def _test(self, condition: Register) -> Label:
        """Go on where the condition holds, and give the label at which the other side continues."""
        holds, fails = Label(), Label()
        self._out.branch(condition, holds, fails)
        self._out.place(holds)
        return fails

    def _arm(self, condition: Register, block: tree.Block, end: Label) -> Task[None]:
        span = self._out.span
        otherwise = self._test(condition)
        yield self._block(block)
        self._out.jump(end)
        self._place(otherwise)
        self._out.span = span

    def _scoped(self, condition: Expr) -> Register:
        with self._out.scope():
            return self._value(condition)

    def _branching(self, statement: tree.If | tree.Match | tree.Choice) -> Task[None]:
        out, end = self._out, Label()
        self._start(statement)
        if isinstance(statement, tree.If):
            yield self._arm(self._scoped(statement.condition), statement.then, end)
            yield self._block(statement.otherwise)
        elif isinstance(statement, tree.Match):
            value, matches = self._value(statement.value, out.register()), out.register()
            for case in statement.cases:
                out.apply(_EQUAL, value, out.constant(case.condition.detail), into=matches)
                yield self._arm(matches, case.body, end)
            yield self._block(statement.default)
        else:
            yield self._choice(statement, end)
        self._place(end)

    def _choice(self, statement: tree.Choice, end: Label) -> Task[None]:
        out, count = self._out, len(statement.cases)
        chosen, matches = out.register(), out.register()
        if count and not statement.first_only:
            out.apply(Intrinsic(lambda svm: svm.choose(count, "case")), into=chosen)
        for position, case in enumerate(statement.cases):
            if statement.first_only:
                yield self._block(case.setup)
                self._start(case)
                yield self._arm(self._scoped(case.condition), case.body, end)
                continue
            out.apply(Intrinsic(integers.eq, pure=True), chosen, out.constant(position), into=matches)
            yield self._arm(
                matches, [*case.setup, tree.Assume(case.condition, line=case.line), *case.body], end
            )
        out.apply(intrinsics.VANISH)

    def _loop(self, loop: tree.Loop) -> Task[None]:
        self._guarded[loop.start] = self._guarded[loop.end] = len(self._finishes)
        self._place(self._labels[loop.start])
        yield self._block(loop.setup)
        self._start(loop)
        yield self._arm(self._scoped(loop.condition), loop.body, self._labels[loop.start])
        yield self._block(loop.leaving)
        self._place(self._labels[loop.end])

    def _try(self, statement: tree.Try) -> Task[None]:
        out, end = self._out, Label()
        self._start(statement)
        outer, span, thrown = out.handler, out.span, out.register()
        finish = None if statement.finish is None else _Finish(end, out.register())
        if finish is not None:
            self._finishes.append(finish)
            out.move(finish.after, out.constant(0))
        catching = Handler(Label(), thrown)
        with out.protected(catching):
            yield self._block(statement.body)
        out.jump(end)
        self._place(catching.label)
        out.span = span
        # What a handler throws still passes through the finishing section.
        with out.protected(outer if finish is None else Handler(end, thrown)):
            for handler in statement.handlers:
                exception = Expr("exception", (), types.reference)
                test = Expr("instance_of", (exception,), types.boolean, (handler.structure, False))
                yield self._arm(self._scoped(test), handler.body, end)
        if finish is None:
            out.raise_(thrown)
        self._place(end)
        if finish is not None:
            self._finishes.pop()
            yield self._block(statement.finish or [])
            for position, label in enumerate(finish.exits, 1):
                with out.scope():
                    otherwise = self._test(out.apply(_EQUAL, finish.after, out.constant(position)))
                self._goto(label)
                self._place(otherwise)
