"""The one API that changes a symbolic state."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from svm.ir.source import Span
from svm.machine.decisions import Decisions
from svm.machine.memory import Memory, Record, Slot, SlotFamily
from svm.machine.signals import Fork, HandOver, Invoke, Stop
from svm.machine.state import Cut, ExecutionState, Frame, Outcome, SymbolicExecutionState
from svm.solver.answer import UNSAT, Unknown, Unsat
from svm.solver.chain import Solver
from svm.solver.path import Constraint, Origin
from svm.terms import floats, integers
from svm.terms.intervals import Interval
from svm.terms.logic import and_, not_
from svm.terms.model import Model
from svm.terms.references import Ref, equal
from svm.terms.term import FLOAT, INT, Bound, Role, Sort, Term, Value, symbol

if TYPE_CHECKING:
    from svm.machine.program import Program


T = TypeVar("T")

NUMBERS: SlotFamily[str, int] = SlotFamily("numbers given out", 0, is_memo=True)


class SVM:
    """A state while it runs. Intrinsics get one, and the Traverser freezes it into states.

    The restart rule: when `decide` finds two feasible sides, memory goes back to `checkpoint`, and the
    instruction runs again from its start in each child. There the path's facts repeat the earlier answers,
    so no log is needed. An intrinsic must therefore change nothing except through this class, and must ask
    the same questions in the same order each time. The path and the marks are not rolled back.
    """

    spells_out = False
    """Whether a model should fork on each position in a sequence, where it could build one larger term."""

    def __init__(
        self,
        program: Program,
        solver: Solver,
        state: ExecutionState,
        *,
        keeps_dead: bool = False,
        pin_first: Value = None,
    ) -> None:
        self.program = program
        self.solver = solver
        self.keeps_dead = keeps_dead
        self.pin_first = pin_first
        """A value for `pin` to try before the model's, which is how a replay repeats a fork."""
        self.enter(state.frame)
        self.memory: Memory = state.memory
        self.checkpoint: Memory = state.memory
        """The memory as the running instruction found it."""
        self.path, self.trail, self.marks = state.path, state.trail, state.marks
        self.steps, self.visits, self.events = state.steps, state.visits, state.events
        self.decisions = state.decisions
        self.fuel = 0
        """How many more steps may be taken before the Traverser has a look."""
        self.pending_call: Invoke | None = None
        """The call that an instruction has just asked the Traverser to make."""
        self.returned: Value = None
        """The value that the running frame has just returned."""

    def enter(self, frame: Frame) -> None:
        """Make a copy of this frame the running one."""
        self.function, self.pc, self.registers = frame.function, frame.pc, list(frame.registers)
        self.caller, self.depth = frame.caller, frame.depth
        self._unshared = 0
        """How many of the innermost callers no frozen frame leads to. Their registers need no copying."""

    def push(self, call: Invoke, depth: int, restarts: bool) -> None:
        """Make a new frame for the call the running one."""
        function, args = call.function, call.args
        registers = [*args, *function.body.registers[len(args) :]]
        self.caller = Frame(self.function, self.pc, self.registers, self.caller, self.depth, restarts)
        self.function, self.pc, self.registers = function, call.pc, registers
        self.depth = depth
        self._unshared += 1

    def pop(self, caller: Frame) -> None:
        """Go back to `caller`, which is the running frame's."""
        if not self._unshared:
            self.enter(caller)
            return
        self._unshared -= 1
        self.function, self.pc = caller.function, caller.pc
        self.registers = caller.registers  # type: ignore[assignment]  # It is the list that `push` put there.
        self.caller, self.depth = caller.caller, caller.depth

    def frame(self) -> Frame:
        """The running frame, frozen. Only through this may its callers be kept beyond an instruction."""
        self._unshared = 0
        return Frame(self.function, self.pc, tuple(self.registers), self.caller, self.depth)

    def freeze(self) -> SymbolicExecutionState:
        return SymbolicExecutionState(
            frame=self.frame(),
            memory=self.memory,
            path=self.path,
            trail=self.trail,
            marks=self.marks,
            steps=self.steps,
            visits=self.visits,
            events=self.events,
            decisions=self.decisions,
        )

    def roll_back(self) -> None:
        """Undo the running instruction's writes to memory, so that it can run again."""
        self.memory = self.checkpoint

    @property
    def span(self) -> Span:
        """Where the innermost visible frame is."""
        if self.function.hidden and self.caller is not None:
            for frame in self.caller.visible():
                return frame.span
            if self.program.span_of_own_code is not None:
                return self.program.span_of_own_code
        return self.function.body.spans[self.pc]

    # Conditions

    def decide(self, condition: Value, origin: Origin = "branch", pinned: Value = None) -> bool:
        """The condition's truth on this path, forking if it has both. Implicit checks pass "check"."""
        if type(condition) is not Term:
            return bool(condition)
        known = self.path.truth(condition)
        return self.split(condition, origin, pinned) if known is None else known

    def split(self, condition: Term, origin: Origin, pinned: Value) -> bool:
        """`decide`, for a condition that the facts leave open. Subclasses differ in how they do this."""
        path = self.path
        taken: bool = path.model.evaluate(condition)
        other = self.solver.solve(path, not_(condition) if taken else condition, self, can_wait=True)
        if isinstance(other, Unsat):
            self.path = path.learn(condition if taken else not_(condition))
            return taken
        raise Fork(condition, taken=taken, other=other, origin=origin, pinned=pinned)

    def assume(self, condition: Value, origin: Origin = "assumption") -> None:
        """Go on only where the condition holds; if it cannot, the path is dropped."""
        condition = self.known(condition)
        if type(condition) is not Term:
            if not condition:
                self.drop("an assumption cannot hold")
            return
        answer = self.solver.solve(self.path, condition, self)
        if isinstance(answer, Unknown):
            self.cut(f"the solver could not decide an assumption: {answer.reason}", "solver")
        if not isinstance(answer, Model):
            self.drop("an assumption cannot hold")
        constraint = Constraint(condition, self.span, origin)
        self.path = self.path.add(constraint, answer)
        if origin == "assumption":
            self.decisions = self.decisions_with(constraint)

    def decisions_with(self, constraint: Constraint) -> Decisions | None:
        """The path's decisions, with one more at the place that the user's own code has got to."""
        if self.decisions is None:
            return None
        frames = (frame for frame in self.frame().visible() if self.program.is_own(frame.function.span.file))
        return self.decisions.with_constraint(next(frames, None), self.memory, constraint)

    def note_test(self, side: bool) -> None:
        """The running instruction is a test in the source, and has taken this side."""
        if self.decisions is not None and self.program.is_own(self.function.span.file):
            self.decisions = self.decisions.with_test(self.frame(), self.memory, side)

    def check(self, condition: Value, kind: str, message: str = "") -> None:
        """Fail where the condition does not hold."""
        if condition is not True and not self.decide(condition, "check"):
            self.fail(kind, message)

    def can(self, condition: Value) -> bool:
        """False only if the condition cannot hold here. It never forks."""
        return self.solver.solve(self.path, condition, self) is not UNSAT

    def known(self, value: Value) -> Value:
        """The concrete value if the path's facts and bounds fix it, else the value. It asks no solver."""
        return self.path.known(value) if type(value) is Term else value

    def bounds(self, value: Value) -> Interval:
        """Cheap bounds of an integer: they hold, but need not be tight."""
        return self.path.bounds(value)

    def example(self, value: Value) -> Value:
        """The value under this path's model. Constrain the path to it before acting on it."""
        return self.path.model.evaluate(value)

    def pin(self, value: Value) -> Value:
        """A concrete value, forking into `value == v` and `value != v`; trying them all is exact."""
        value = self.known(value)
        if type(value) is not Term:
            return value
        candidate = self.example(value)
        earlier = self.pin_first
        repeats_a_fork = (
            earlier is not None
            and type(earlier) is type(candidate)
            and self.path.truth(holds_value(value, candidate)) is None
        )
        if repeats_a_fork and self.decide(holds_value(value, earlier), "pin", earlier):
            return earlier
        self.decide(holds_value(value, candidate), "pin", candidate)
        return candidate

    def settle(self, value: Value, reason: str) -> Value:
        """A concrete value without a fork: the other values are given up, and the path is marked."""
        if type(value) is not Term:
            return value
        candidate = self.example(value)
        condition = holds_value(value, candidate)
        if self.can(not_(condition)):
            self.mark(reason)
            self.assume(condition, "pin")
        return candidate

    def fix_sizes(self, value: Value) -> None:
        """Where lengths are spelled out, fork until those in the value are `known`. Here, do nothing."""

    def next_number(self, name: str) -> int:
        """1 the first time that this path asks with this name, then 2, and so on."""
        number = self.get(NUMBERS[name]) + 1
        self.set(NUMBERS[name], number)
        return number

    def fresh(self, name: str, sort: Sort, lo: Bound = None, hi: Bound = None, **description: Any) -> Term:
        """A new unknown, named by `name` and how many of that name the path has made."""
        return symbol(f"{name}#{self.next_number(name)}", sort, lo, hi, **description)()

    def choose(self, count: int, name: str = "choice") -> int:
        """Fork into `0..count-1`, with no condition on the program's own values."""
        if count == 1:
            return 0
        chosen = self.fresh(name, INT, 0, count - 1, role=Role.SHAPE)
        return next(option for option in range(count) if self.decide(integers.eq(chosen, option), "choice"))

    # Endings

    def mark(self, reason: str) -> None:
        """Note that this path is approximate."""
        if reason not in self.marks:
            self.marks += (reason,)

    def fail(self, kind: str, message: str = "") -> NoReturn:
        raise Stop(Outcome("failed", kind, message, self.span))

    def cut(self, reason: str, cause: Cut = "unsupported") -> NoReturn:
        raise Stop(Outcome.cut(cause, reason, self.span))

    def drop(self, reason: str) -> NoReturn:
        raise Stop(Outcome("dropped", None, reason, self.span))

    def hand_over(self, reason: str) -> NoReturn:
        raise HandOver(reason)

    # Memory

    def get(self, slot: Slot[T]) -> T:
        value: T = self.memory.slots.get(slot, slot.family.default)
        return value

    def set(self, slot: Slot[T], value: T) -> None:
        self.memory = self.memory.with_slot(slot, value)

    def allocate(self, type: Value, content: Value) -> Ref:
        """A new object holding any immutable `content`."""
        memory = self.memory = self.memory.with_new_object(content)
        return Ref(memory.allocated, type)

    def create_object(self, type: Value, fields: dict[str, Value] | None = None) -> Ref:
        return self.allocate(type, Record(type, fields or {}))

    def load(self, reference: Ref) -> Value:
        return self.memory.load(reference)

    def store(self, reference: Ref, content: Value) -> None:
        self.memory = self.memory.with_content(reference.address, content)


def holds_value(term: Term, value: Value) -> Value:
    """The condition that a term is exactly this value; for floats, that tells nan and -0.0."""
    if term.sort is not FLOAT:
        return equal(term, value)
    if value != value:
        return floats.is_nan(term)
    negative = floats.sign_bit(term)
    return and_(
        floats.eq(term, value), value != 0 or (negative if floats.sign_bit(value) else not_(negative))
    )
