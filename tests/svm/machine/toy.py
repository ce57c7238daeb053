"""The least language that the machine can run: functions are written with the builder, and nothing else."""

from svm.ir.builder import Builder
from svm.ir.function import Function
from svm.ir.instructions import Handler, Intrinsic, Label
from svm.ir.source import Span
from svm.machine.program import Program
from svm.machine.state import Outcome
from svm.machine.svm import SVM
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import explore
from svm.options import Options
from svm.solver.answer import Unknown
from svm.solver.chain import Solver
from svm.terms import integers
from svm.terms.term import INT, symbol

X, Y = symbol("x", INT, 0, 3)(), symbol("y", INT, 0, 3)()


class Toy(Program):
    def __init__(self, entry, **options):
        self.entry = self.function = entry
        self.options = Options(**options)

    def uncaught(self, svm, value):
        return Outcome("raised", span=svm.span, value=value)

    def compile_expression(self, text, frame, names, condition):
        raise NotImplementedError

    def witness(self, state, model):
        raise NotImplementedError


class MuteSolver(Solver):
    """While `is_mute`, it answers only what the path's own model settles."""

    is_mute = True

    def solve(self, path, condition, site=None, can_wait=False):
        if self.is_mute and not path.model.evaluate(condition):
            return Unknown("mute")
        return super().solve(path, condition, site)


def line(number):
    return Span("toy", number)


def function(write, *parameters, name="f", hidden=False):
    """`write(builder, *parameter_registers)` emits the body, and gives the register to return, if any."""

    def lower():
        builder = Builder(parameters, line(1))
        result = write(builder, *builder.variables.values())
        if result is not None:
            builder.return_(result)
        return builder.finish()

    return Function(name, line(1), lower, hidden=hidden)


def op(builder, run, *registers):
    """Emits an instruction that is `run(svm, *values)`."""
    return builder.apply(Intrinsic(run), *registers)


def doing(run, **settings):
    """A function of one instruction, `run(svm)`, whose result it returns."""
    return function(lambda builder: op(builder, run), **settings)


def when(builder, condition, then):
    """Emits `if condition: then()`."""
    inside, after = Label(), Label()
    builder.branch(builder.constant(condition), inside, after)
    builder.place(inside)
    then()
    builder.place(after)


def catching(builder, body):
    """Emits `try: return body()`, and then starts a handler. Gives the register of what that caught."""
    handler = Handler(Label(), builder.register())
    with builder.protected(handler):
        builder.return_(body())
    builder.place(handler.label)
    return handler.register


def counting_to(limit):
    """`i = 0; while i < limit: i += 1; return i`, which takes three steps a turn."""

    def write(builder):
        count, head, body, end = builder.register(0), Label(), Label(), Label()
        builder.place(head)
        builder.branch(
            builder.apply(Intrinsic(integers.lt, pure=True), count, builder.constant(limit)), body, end
        )
        builder.place(body)
        builder.apply(Intrinsic(integers.add, pure=True), count, builder.constant(1), into=count)
        builder.jump(head)
        builder.place(end)
        return count

    return function(write)


def start(entry, solver=None, options=None, **settings):
    """A Traverser for the function, and its first state."""
    program = Toy(entry, **options or {})
    return Traverser(program, solver or Solver(), **settings), initial_state(program)


def leaves(entry, solver=None, options=None, **settings):
    """Every ended state. The poll limit turns a machine that never ends into a failing test."""
    return list(explore(*start(entry, solver, options, **settings), max_polls=1_000))


def results(entry, **settings):
    """What each path returns, sorted."""
    ended = leaves(entry, **settings)
    assert {state.outcome.ending for state in ended} == {"returned"}
    return sorted(state.outcome.value for state in ended)


def running(**options):
    """An `SVM` at the start of an empty function."""
    program = Toy(function(lambda builder: None), **options)
    return SVM(program, Solver(), initial_state(program))
