"""Control flow. A chain is a list of nodes, so that a long program is never a deep structure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from attrs import Factory, define, field

from svm.languages.spec.model.instructions import Instruction, PrimitiveOp
from svm.languages.spec.model.literals import Literal

Chain: TypeAlias = list["Node"]


@define(eq=False, repr=False)
class Node:
    # The id in the file that the node came from, for error messages. Saving numbers nodes afresh.
    origin: str | None = field(default=None, kw_only=True)

    def chains(self) -> list[Chain]:
        """The chains that this node owns, in file order."""
        return []


@define(eq=False)
class BasicBlock(Node):
    instructions: list[Instruction] = Factory(list)


@define(eq=False, repr=False)
class Switch(Node):
    value_source: Chain | None
    cases: list[tuple[Chain, Chain]] = Factory(list)
    cumulative: bool = False

    def chains(self) -> list[Chain]:
        source = [] if self.value_source is None else [self.value_source]
        return source + [chain for case in self.cases for chain in case]


@define(eq=False, repr=False)
class If(Node):
    """A two-way branch, as Micro-SVM wrote it before its release 1.0.4."""

    condition: Chain
    then: Chain
    otherwise: Chain | None

    def chains(self) -> list[Chain]:
        otherwise = [] if self.otherwise is None else [self.otherwise]
        return [self.condition, self.then, *otherwise]

    def as_switch(self) -> Switch:
        negation: Chain = [BasicBlock([PrimitiveOp("NOT")])]
        cases: list[tuple[Chain, Chain]] = [([BasicBlock()], self.then)]
        cases.append((negation, self.otherwise or [BasicBlock()]))
        return Switch(self.condition, cases, origin=self.origin)


@define(eq=False, repr=False)
class While(Node):
    loop_id: Literal
    condition: Chain
    body: Chain

    def chains(self) -> list[Chain]:
        return [self.condition, self.body]


@define(eq=False, repr=False)
class TryBlock(Node):
    body: Chain
    handlers: list[tuple[str, Chain]] = Factory(list)
    finishing_section: Chain | None = None

    def chains(self) -> list[Chain]:
        finish = [] if self.finishing_section is None else [self.finishing_section]
        return [self.body, *(chain for _, chain in self.handlers), *finish]


@define(eq=False)
class Break(Node):
    loop_id: Literal


@define(eq=False)
class Continue(Node):
    loop_id: Literal


@define(eq=False)
class CallStatic(Node):
    function: str
    argument_count: int


@define(eq=False)
class CallVirtual(Node):
    structure: str
    method: str
    argument_count: int


@define(eq=False)
class Throw(Node):
    pass


@define(eq=False)
class FailurePath(Node):
    metadata: str | None = None


@define(eq=False)
class EndOfProgram(Node):
    pass


@define(eq=False)
class MarkerLoopEnd(Node):
    loop_id: Literal


@define(eq=False)
class MarkerLoopIterationEnd(Node):
    loop_id: Literal


@define(eq=False)
class MarkerFunctionExit(Node):
    pass


@define(eq=False)
class MarkerTryBlockEnd(Node):
    pass


def all_chains(root: Chain) -> Iterator[Chain]:
    """The chain and every chain below it, outermost first."""
    pending = [root]
    while pending:
        chain = pending.pop()
        yield chain
        pending.extend(inner for node in reversed(chain) for inner in reversed(node.chains()))
