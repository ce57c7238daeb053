"""The one API that changes a symbolic state."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from svm.ir.source import Span
from svm.machine.memory import Keys, Memory, Record, Table
from svm.machine.signals import Fork, HandOver, Stop
from svm.machine.state import ExecutionState, Frame, Outcome
from svm.solver.chain import UNSAT, Solver, Unknown
from svm.solver.path import Constraint, Origin
from svm.terms import floats, integers
from svm.terms.intervals import Interval
from svm.terms.logic import and_, ite, not_, split_cases
from svm.terms.model import Model
from svm.terms.references import Ref, equal, is_null
from svm.terms.term import BOOL, FLOAT, INT, Bound, Role, Sort, Term, Value, symbol

if TYPE_CHECKING:
    from svm.machine.program import Program


class SVM:
    """A state while it runs. Intrinsics get one, and the Traverser freezes it into states.

    When `decide` has two feasible sides, the instruction's writes to memory are undone and it runs
    again in each child, where the same questions get their answers from the path.
    """

    __slots__ = (
        *("caller", "checkpoint", "depth", "function", "invoked", "keeps_dead", "marks", "memory"),
        *("path", "pc", "pins", "program", "registers", "solver", "trail"),
    )

    def __init__(self, program: Program, solver: Solver, state: ExecutionState) -> None:
        frame = state.frame
        self.program = program
        self.solver = solver
        self.function, self.pc, self.registers = frame.function, frame.pc, list(frame.registers)
        self.caller, self.depth = frame.caller, frame.depth
        self.memory: Memory = state.memory
        self.checkpoint: Memory = state.memory
        self.path, self.trail, self.marks = state.path, state.trail, state.marks
        self.invoked: Any = None
        self.keeps_dead = False
        self.pins: dict[int, Any] | None = None

    def frame(self) -> Frame:
        """The running frame, frozen. `Invoke(f.function, f.registers, pc)` resumes it."""
        return Frame(self.function, self.pc, tuple(self.registers), self.caller, self.depth)

    @property
    def span(self) -> Span:
        """Where the innermost visible frame is."""
        if self.function.hidden and self.caller is not None:
            for frame in self.caller.visible():
                return frame.span
        return self.function.body.spans[self.pc]

    # Conditions

    def decide(self, condition: Value, origin: Origin = "branch", pinned: Any = None) -> bool:
        """The condition's truth on this path, forking if it has both. Implicit checks pass "check"."""
        if type(condition) is not Term:
            return bool(condition)
        path = self.path
        known = path.truth(condition)
        if known is not None:
            return known
        taken: bool = path.model.evaluate(condition)
        other = self.solver.solve(path, not_(condition) if taken else condition, self)
        if other is UNSAT:
            self.path = path.learn(condition if taken else not_(condition))
            return taken
        raise Fork(condition, taken, other, origin, pinned)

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
        self.path = self.path.add(Constraint(condition, self.span, origin), answer)

    def check(self, condition: Value, kind: str, message: str = "") -> None:
        """Fail where the condition does not hold."""
        if condition is not True and not self.decide(condition, "check"):
            self.fail(kind, message)

    def can(self, condition: Value) -> bool:
        """False only if the condition cannot hold here. It never forks."""
        return self.solver.solve(self.path, condition, self) is not UNSAT

    def known(self, value: Value) -> Value:
        """The concrete value if the path's facts and bounds fix it, else the value. It asks no solver."""
        if type(value) is not Term:
            return value
        if value.sort is BOOL:
            truth = self.path.truth(value)
            return value if truth is None else truth
        if value.sort is INT:
            lo, hi = self.path.bounds(value)
            if lo is not None and lo == hi:
                return lo
        return value

    def bounds(self, value: Value) -> Interval:
        """Cheap bounds of an integer: they hold, but need not be tight."""
        return self.path.bounds(value)

    def example(self, value: Value) -> Any:
        """The value under this path's model. Constrain the path to it before acting on it."""
        return self.path.model.evaluate(value)

    def pin(self, value: Value) -> Any:
        """A concrete value, forking into `value == v` and `value != v`; trying them all is exact."""
        value = self.known(value)
        if type(value) is not Term:
            return value
        candidate = self.example(value)
        if self.pins and self.path.truth(holds_value(value, candidate)) is None:
            earlier = self.pins.get(0 if self.trail is None else self.trail.ordinal)
            if type(earlier) is type(candidate) and self.decide(holds_value(value, earlier), "pin", earlier):
                return earlier
        self.decide(holds_value(value, candidate), "pin", candidate)
        return candidate

    def settle(self, value: Value, reason: str) -> Any:
        """A concrete value without a fork: the other values are given up, and the path is marked."""
        if type(value) is not Term:
            return value
        candidate = self.example(value)
        condition = holds_value(value, candidate)
        if self.can(not_(condition)):
            self.mark(reason)
            self.assume(condition, "pin")
        return candidate

    def fresh(self, name: str, sort: Sort, lo: Bound = None, hi: Bound = None, **description: Any) -> Term:
        """A new unknown, named by `name` and how many of that name the path has made."""
        count = self.get(("fresh", name), 0) + 1
        self.set(("fresh", name), count)
        return symbol(f"{name}#{count}", sort, lo, hi, **description)()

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

    def cut(self, reason: str, kind: str = "unsupported") -> NoReturn:
        raise Stop(Outcome("cut", kind, reason, self.span))

    def drop(self, reason: str) -> NoReturn:
        raise Stop(Outcome("dropped", None, reason, self.span))

    def hand_over(self, reason: str) -> NoReturn:
        raise HandOver(reason)

    # Memory

    def get(self, key: Any, default: Any = None) -> Any:
        """Per-path data such as globals, under any hashable key that is no int."""
        return self.memory.get(key, default)

    def set(self, key: Any, value: Any) -> None:
        self.memory = self.memory.insert(key, value)

    def allocate(self, type: Any, content: Any) -> Ref:
        """A new object holding any immutable `content`."""
        address = len(self.memory) + 1
        self.memory = self.memory.insert(address, content)
        return Ref(address, type)

    def load(self, reference: Ref) -> Any:
        return self.memory[reference.address]

    def store(self, reference: Ref, content: Any) -> None:
        self.memory = self.memory.insert(reference.address, content)

    def create_object(self, type: Any, fields: dict[str, Value] | None = None) -> Ref:
        return self.allocate(type, Record(type, fields or {}))

    def release(self, reference: Value, kind: str, message: str = "") -> Value:
        """Split off the null case as a failure, and give the reference on the rest."""
        if type(reference) is not Ref:
            self.check(not_(is_null(reference)), kind, message)
        return reference

    def initialize(self, reference: Value) -> Value:
        """Under `--lazy fork`, decide now whether a reference that was just read is null."""
        if self.program.options.lazy == "fork" and type(reference) is Term:
            return None if self.decide(is_null(reference), "input") else reference
        return reference

    def read_field(
        self, reference: Value, name: str, initial: Callable[..., Value], keys: Keys = ()
    ) -> Value:
        """A field of an allocated `Record` or of a lazy input; the reference must not be null.

        `initial(reference, *keys)`, usually a `Symbol`, is what an input's field holds at entry. With
        `keys` the field is a `Table`, such as an array's cells.
        """
        if type(reference) is Ref:
            held = self.memory[reference.address].fields[name]
            return held.read(keys, self.known) if keys else held
        result = None
        for position, (guard, leaf) in enumerate(self.targets(reference)):
            if type(leaf) is Ref:
                value = self.read_field(leaf, name, initial, keys)
            else:
                value = self.input_table(name, initial).read((leaf, *keys), self.known)
            result = ite(guard, value, result) if position else value
        return result

    def write_field(
        self, reference: Value, name: str, value: Value, initial: Callable[..., Value], keys: Keys = ()
    ) -> None:
        for guard, leaf in self.targets(reference):
            if type(leaf) is not Ref:
                self.set(("input", name), self.input_table(name, initial).write((leaf, *keys), value, guard))
                continue
            record = self.load(leaf)
            if keys:
                self.store(leaf, record.set(name, record.fields[name].write(keys, value, guard)))
            else:
                self.store(
                    leaf, record.set(name, value if guard is True else ite(guard, value, record.fields[name]))
                )

    def input_table(self, name: str, initial: Callable[..., Value]) -> Table:
        """One field of all input objects."""
        return self.get(("input", name)) or Table(initial)

    def targets(self, reference: Value) -> list[tuple[Value, Value]]:
        """The objects that a reference which is not null may be, each with its condition."""
        cases = [(self.known(guard), leaf) for guard, leaf in split_cases(reference) if leaf is not None]
        cases = [case for case in cases if case[0] is not False]
        return [(True, cases[0][1])] if len(cases) == 1 else cases


def holds_value(term: Term, value: Any) -> Value:
    """The condition that a term is exactly this value; for floats, that tells nan and -0.0."""
    if term.sort is not FLOAT:
        return equal(term, value)
    if value != value:
        return floats.is_nan(term)
    negative = floats.sign_bit(term)
    return and_(
        floats.eq(term, value), value != 0 or (negative if floats.sign_bit(value) else not_(negative))
    )
