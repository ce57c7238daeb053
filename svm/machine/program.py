"""What a language supplies: a `Language` finds and loads targets, and each gives a `Program`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol

from attrs import Factory, frozen

from svm.files import read_text
from svm.ir.function import UNSET, Function
from svm.machine.state import Ending, ExecutionState, Frame, Outcome
from svm.options import Options, Target
from svm.terms.model import Model
from svm.terms.printing import Syntax
from svm.terms.references import Ref
from svm.terms.term import REF, Term, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM
    from svm.solver.chain import Solver


@frozen
class Witness:
    """Concrete inputs that take one path."""

    inputs: dict[str, str]
    """Each input as source text."""
    call: str | None = None
    """An expression that makes the call, unless the inputs need statements to build."""
    setup: tuple[str, ...] = ()
    """Statements that build the inputs and make the call, where `call` cannot."""
    graph: dict[str, Any] = Factory(dict)
    """JSON: `{"inputs": {name: value}, "objects": {id: value}, ...}`, each value tagged by its key `_`."""


class ConcreteRun(NamedTuple):
    """How the real program ended on a witness."""

    ending: Ending
    kind: str | None = None
    message: str = ""
    file: str = ""
    line: int = 0
    result: str | None = None
    details: Any = None
    """The language's own notes, for its test writer."""


class Recipe(NamedTuple):
    """Every way to make some number of constructor and method calls, for `svm.engine.construct`."""

    entry: Function
    """A hidden harness that makes the calls, and returns the condition that they built the wanted objects."""
    statements: Callable[[ExecutionState, Model], tuple[str, ...] | None]
    """The calls of an ended path as source text; nothing if a real run of them builds something else."""


class Program(ABC):
    """One loaded target. Methods that only show a state must not fork or raise signals."""

    language: str
    lexer: str = "text"
    """The Pygments lexer for `source`."""
    syntax: Syntax = Syntax()
    target: Target
    """The target, with its function's qualified name filled in."""
    options: Options
    function: Function
    """The target itself."""
    entry: Function
    """A hidden harness with no parameters: it makes the inputs, assumes `--assume` and calls `function`."""
    proof_ignores: tuple[str, ...] = ("the proof does not show that the function ends",)
    """What a proof by induction leaves out, beyond `assumptions`."""

    # Running

    @abstractmethod
    def uncaught(self, svm: SVM, value: Any) -> Outcome:
        """How a path ends when this thrown value has no handler."""

    def call_too_deep(self, svm: SVM) -> NoReturn:
        """Fail or throw, for a call past `--max-call-depth`."""
        svm.fail("stack-overflow", f"more than {self.options.max_call_depth} calls are active")

    def first_model(self) -> Model:
        """The inputs whose path is explored first."""
        return Model()

    @abstractmethod
    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        """A hidden function of `names` (from `variables`, perhaps then `result`) in that frame's scope.

        With `condition` it returns a bool or a boolean term. Bad text raises `InputError`.
        """

    def prove(self, solver: Solver, deadline: float) -> bool:
        """A proof of the language's own that no path fails, for when there are too many to explore."""
        return False

    # Reporting

    @abstractmethod
    def witness(self, state: ExecutionState, model: Model) -> Witness:
        """The inputs under the model, as they were at entry."""

    def run_concretely(self, witness: Witness) -> ConcreteRun | None:
        """Run the real program, if the language has a concrete runner."""
        return None

    def result(self, state: ExecutionState, value: Value, model: Model) -> str | None:
        """The returned value in full, under the model; nothing for a function that returns none."""
        return self.example(state, value, model)

    def same_result(self, predicted: str | None, run: ConcreteRun) -> bool:
        """False only if the real run surely returned something other than `result` said."""
        return True

    def recipe(self, witness: Witness, calls: int) -> Recipe | None:
        """How this many calls might build a witness's objects, if the language can search for that."""
        return None

    def assumptions(self) -> list[str]:
        """What `verified` assumes of the inputs, and what it ignores."""
        return []

    def left_out(self) -> str | None:
        """Inputs that the target takes but that no path stands for. With any, nothing is `verified`."""
        return None

    def close(self) -> None:  # noqa: B027 (most languages hold nothing)
        """Release processes and files."""

    # Showing

    def source(self, file: str) -> str:
        """The text that spans in this file refer to."""
        return read_text(file)

    def variables(self, state: ExecutionState, frame: Frame) -> list[tuple[str, Value]]:
        values = (
            (name, frame.registers[register]) for name, register in frame.function.body.variables.items()
        )
        return [(name, value) for name, value in values if value is not UNSET]

    def globals(self, state: ExecutionState) -> list[tuple[str, Value]]:
        """Named values outside any frame, such as globals or storage."""
        return []

    def describe(self, state: ExecutionState, value: Value) -> str:
        """A value on one line, in terms of the inputs."""
        return self.syntax.text(value)

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        """A value on one line, under the model."""
        return self.describe(state, model.evaluate(value))

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        """The fields or items of an object, one level deep. Their references may be lazy, so without end."""
        return []

    def identity(self, state: ExecutionState, value: Value) -> Value:
        """A `Ref` or a term of sort REF if the value is an object with identity, else `None`."""
        return value if type(value) is Ref or (type(value) is Term and value.sort is REF) else None


class Language(Protocol):
    """Each language is a module with these functions; `svm.api` maps a target to one."""

    functions: Callable[[Target], list[Target]]
    """Every function of a file or module, or just the one that the target names."""
    load: Callable[[Target, Options], Program]
