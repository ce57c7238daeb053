"""What a language supplies: a `Language` finds and loads targets, and each gives a `Program`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn, Protocol, TypeAlias, get_args

from attrs import Factory, frozen

from svm.ir.function import UNSET, Function
from svm.ir.source import Span
from svm.machine.display import Display
from svm.machine.sequences import Sequences
from svm.machine.state import Ending, ExecutionState, Frame, Outcome, TerminalExecutionState
from svm.options import Options, Target
from svm.terms.model import Model
from svm.terms.term import Term, Value

if TYPE_CHECKING:
    from svm.machine.auditing import Auditor
    from svm.machine.guiding import Mutator
    from svm.machine.svm import SVM
    from svm.solver.chain import Solver


HEAP_KEY = "micro-svm"
"""Where a witness's graph holds the four keys of a Micro-SVM state, which a state file puts at its top."""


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
    outside: tuple[str, ...] = ()
    """What the outside world answers, in words that follow "when"."""
    bare_call: str | None = None
    """Where `setup` also stands in for the outside world: the rest of it, for people to read."""
    example: str | None = None
    """A line to paste into the user's own test, so that it tries these inputs."""


Rank: TypeAlias = Literal["ordinary", "extreme", "speculative"]
RANKS: tuple[Rank, ...] = get_args(Rank)


class Standing(NamedTuple):
    """How much a failure says about the program."""

    rank: Rank = "ordinary"
    reason: str | None = None
    """What the failure needs, unless it is ordinary."""
    is_only_possible: bool = False
    """Whether it may show no more than that a guess of symdb's was wrong."""
    callers_duty: str | None = None
    """Why a helper that fails so is ranked down, unless one of its callers is seen to cause it."""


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
    is_from_a_library: bool = False
    """Whether code that is neither the program's nor the language's own raised the exception."""


class Suspicion(NamedTuple):
    """Lines of the target that real inputs may well reach, even if no path does, and why they may."""

    lines: frozenset[int]
    cause: str


class Caller(NamedTuple):
    """One call of the target in the project. Its `target` has no function if it is made at import."""

    target: Target
    line: int
    catches: bool


class Recipe(NamedTuple):
    """Every way to make some number of constructor and method calls, for `svm.engine.construct`."""

    entry: Function
    """A hidden harness that makes the calls, and returns the condition that they built the wanted objects."""
    statements: Callable[[ExecutionState, Model], tuple[str, ...] | None]
    """The calls of an ended path as source text; `None` if a real run of them builds something else."""


class Runner(Protocol):
    """Runs the real program, which is the oracle for what the VM predicts."""

    def run(self, witness: Witness) -> ConcreteRun: ...

    def returned_the_same(self, run: ConcreteRun, state: TerminalExecutionState, model: Model) -> bool:
        """False only if the real run surely returned something other than the state did under the model."""


class Confirmation(NamedTuple):
    agrees: bool
    instead: str = ""
    """What the real program does, if it does not fail so."""


class Confirmer(Protocol):
    """Runs the real program on failures alone, and after the search, since it may have to compile first."""

    def confirm(self, state: ExecutionState, model: Model) -> Confirmation | None:
        """`None` if it cannot tell."""


class Prover(Protocol):
    """A language's own proof that no path fails, for when there are too many to explore."""

    def prove(self, solver: Solver, deadline: float) -> bool:
        """False says nothing about the program. The deadline is by `time.monotonic`."""


class Constructor(Protocol):
    def recipe(self, witness: Witness, calls: int) -> Recipe:
        """Every way in which this many calls might build the witness's objects."""


class Program(ABC):
    """One loaded target: what the machine needs to run it, and to say which inputs take a path.

    It holds nothing of any path, so any number of searches may share it. Showing states is the job of
    `display`. The other parts are `None` in a language that lacks them.
    """

    language: str
    target: Target
    """The target, with its function's qualified name filled in."""
    options: Options
    function: Function
    """The target itself."""
    entry: Function
    """A hidden harness with no parameters: it makes the inputs, assumes `--assume` and calls `function`."""
    proof_ignores: tuple[str, ...] = ("the proof does not show that the function ends",)
    """What a proof by induction leaves out, beyond `assumptions`."""
    may_only_raise = False
    """Whether a target that never returns can be `verified`, provided that all its lines are reached."""

    can_spell_out = False
    """Whether its models heed `SVM.spells_out`, and its paths know the least size of their inputs."""

    span_of_own_code: Span | None = None
    """Where hidden code is said to be while no code of the program's is running."""

    display: Display
    runner: Runner | None = None
    confirmer: Confirmer | None = None
    prover: Prover | None = None
    constructor: Constructor | None = None
    sequences: Sequences | None = None

    @abstractmethod
    def uncaught(self, svm: SVM, value: Value) -> Outcome:
        """How a path ends when this thrown value has no handler."""

    def call_too_deep(self, svm: SVM) -> NoReturn:
        """Fail or throw, for a call past `--max-call-depth`."""
        svm.fail("stack-overflow", f"more than {self.options.max_call_depth} calls are active")

    def is_own(self, file: str) -> bool:
        """Whether a file is the user's, and not a library's."""
        return True

    def first_model(self) -> Model:
        """The inputs whose path is explored first."""
        return Model()

    def model_of_call(self, text: str) -> Model | None:
        """The inputs of a call of the target that spells its arguments out. `None` for any other text."""
        return None

    def known_inputs(self) -> list[Model]:
        """Inputs that the program has really been given."""
        return []

    def asks_outside(self) -> bool:
        """Whether some path so far has had an answer from the outside world."""
        return False

    def usual_values(self) -> list[Model]:
        """For each input that has a default: the unknowns that give it. A failure keeps those that it can."""
        return []

    def variables(self, state: ExecutionState, frame: Frame) -> list[tuple[str, Value]]:
        """The names that are in scope in a frame, with their values."""
        values = (
            (name, frame.registers[register]) for name, register in frame.function.body.variables.items()
        )
        return [(name, value) for name, value in values if value is not UNSET]

    @abstractmethod
    def compile_expression(self, text: str, frame: Frame, names: Sequence[str], condition: bool) -> Function:
        """A hidden function of `names` (from `variables`, perhaps then `result`) in that frame's scope.

        With `condition` it returns a bool or a boolean term. Bad text raises `InputError`.
        """

    @abstractmethod
    def witness(self, state: ExecutionState, model: Model) -> Witness:
        """The inputs under the model, as they were at entry."""

    def standing(self, state: ExecutionState, witness: Witness, failure: ConcreteRun) -> Standing:
        """The rank of a failure on these inputs."""
        return Standing()

    def is_ordinary(self, unknown: Term) -> Value:
        """The condition under which an unknown does not make a failure `extreme`."""
        return True

    def callers(self, kind: str) -> list[Caller]:
        """If only the project calls the target: each call, and whether it catches a failure of this kind."""
        return []

    def from_deployment(self, state: ExecutionState) -> Program | None:
        """If the path depends on a state that was given: the program that starts only from reachable ones."""
        return None

    def broken_condition(self, state: TerminalExecutionState) -> str | None:
        """If the path failed by breaking a contract: a sentence that quotes the condition."""
        return None

    def two_runs(self, state: ExecutionState) -> tuple[int, int] | None:
        """Where two versions are compared: how many lines had run as the old one started, and as it ended."""
        return None

    def options_to_save(self) -> Options:
        """Options under which the target has these same inputs, wherever it is loaded."""
        return self.options

    def assumptions(self) -> list[str]:
        """What `verified` assumes of the inputs, and what it ignores."""
        return []

    def guessed_types(self) -> dict[str, str]:
        """The types that symdb made up, by the name that `Options.types` would set each under."""
        return {}

    def notes(self) -> list[str]:
        """What was passed over while the target was loaded, and may be worth mending."""
        return []

    def left_out(self) -> str | None:
        """Inputs that the target takes but that no path stands for. With any, nothing is `verified`."""
        return None

    def unchecked_model(self) -> str | None:
        """A model that some path has used, and that is too rough for a claim about all inputs.

        Unlike a mark, it does not make the search go on once every path has been explored.
        """
        return None

    def why_no_input_fits(self) -> str | None:
        """The reason to give if every path is dropped, unless that can only be the fault of an option."""
        return None

    def suspicion(self) -> Suspicion | None:
        """Lines without which a proof is hollow, since an input is made up in a way that may avoid them."""
        return None

    def auditor(self) -> Auditor | None:
        """What asks the real program about a claim, in a language that has a `runner`."""
        return None

    def mutator(self, seed: int) -> Mutator | None:
        """What runs the real program on changed inputs, in a language that has an `auditor`."""
        return None

    def guard(self) -> str | None:
        """What keeps the program's code from acting on the world here, if any of it runs for real."""
        return None

    def close(self) -> None:  # noqa: B027 (most languages hold nothing)
        """Release processes and files."""


class Language(Protocol):
    """Each language is a module with these functions; `svm.loading` maps a target to one."""

    functions: Callable[[Target], list[Target]]
    """Every function of a file or module, or just the one that the target names."""
    load: Callable[[Target, Options], Program]
