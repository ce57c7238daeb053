"""Writes one Python function that does the work of a body's closures, with no dispatch between them.

It takes the same steps as they do, and leaves the same registers and memory after each, so no result depends
on whether or when a function was fused. For `while i < n: i += 1` the blocks read roughly:

    if pc == 0 and fuel >= 3:
        fuel -= 3
        a0 = r[0]; a1 = r[1]
        if type(a0) is int and type(a1) is int: r[3] = a0 < a1
        else: ...                                   # what the closure does
        if r[3] is False: fuel += 1; pc = 4
        elif r[3] is not True: fuel += 1; pc = closures[1](svm, r); continue
        else:
            ...                                     # i += 1
            pc = 0; continue

The source holds only numbers, our own names and the languages' `Shortcut`s. Whatever comes from the program
is passed in as an object.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from svm.ir.flow import written
from svm.ir.function import Body
from svm.ir.instructions import Apply, Branch, Call, Jump, Line, Move, Register, Return, Shortcut
from svm.machine.compiler import CALL, RETURN, first_effective
from svm.machine.signals import Invoke

if TYPE_CHECKING:
    from svm.machine.code import Code, Runner

_LONGEST_BLOCK = 32
"""A block runs only if there is fuel for all of it."""
_BLOCKS_IN_A_ROW = 4

_RUNNER = """
def run(svm, r, pc):
    fuel = svm.fuel
    try:
        while True:
{blocks}
            # No block starts here, or the fuel does not last through it.
            if not fuel:
                return pc
            fuel -= 1
            pc = closures[pc](svm, r)
            if pc < 0 or code.run is not run:
                return pc
    finally:
        svm.fuel = fuel
"""


def fuse(code: Code) -> Runner:
    writer = _Writer(code.body, code.stops)
    source = _RUNNER.format(blocks="\n".join(_indented(writer.blocks(writer.starts), 3)))
    scope = {**writer.objects, "code": code, "closures": code.closures, "Invoke": Invoke}
    exec(compile(source, "<fused>", "exec"), scope)
    run: Runner = scope["run"]
    return run


def _indented(lines: Iterable[str], levels: int = 1) -> Iterator[str]:
    return ("    " * levels + line for line in lines)


class _Writer:
    """Gives the lines of a body's blocks. `objects` holds what they name."""

    def __init__(self, body: Body, stops: Container[int]) -> None:
        self.body, self.stops = body, stops
        self.objects: dict[str, Any] = {}
        self._constants = body.constants.difference(map(written, body.code))
        self._names: dict[int, str] = {}
        self._starts = {pc for pc in self._arrivals() if pc not in stops}
        self.starts = sorted(self._starts)

    def _effective(self, pc: int) -> int:
        return first_effective(self.body, pc, self.stops)

    def _arrivals(self) -> Iterator[int]:
        """Where control often comes from elsewhere. At any other place, closures lead on to one of these."""
        yield 0
        for pc, instruction in enumerate(self.body.code):
            if pc % _LONGEST_BLOCK == 0:
                yield self._effective(pc)
            if isinstance(instruction, Branch):
                yield self._effective(instruction.otherwise.pc)
                if instruction.then.pc != pc + 1:
                    yield self._effective(instruction.then.pc)
            elif isinstance(instruction, Jump):
                yield self._effective(instruction.to.pc)
            elif isinstance(instruction, Call) or (
                isinstance(instruction, Apply) and instruction.intrinsic.may_call
            ):
                yield from (pc + 1, self._effective(pc + 1))

    def blocks(self, starts: Sequence[int]) -> Iterator[str]:
        """The blocks in order, so that a jump forward falls through. Halving finds a far one quickly."""
        while len(starts) > _BLOCKS_IN_A_ROW:
            half = len(starts) // 2
            yield f"if pc < {starts[half]}:"
            yield from _indented(self.blocks(starts[:half]))
            starts = starts[half:]
        for start in starts:
            yield from self._block(start)

    def _block(self, start: int) -> Iterator[str]:
        steps = [start]
        while (following := self._following(steps[-1])) is not None:
            if following <= steps[-1] or following in self._starts or following in self.stops:
                break
            steps.append(following)
        yield f"if pc == {start} and fuel >= {len(steps)}:"
        yield f"    fuel -= {len(steps)}"
        depth = 1
        for taken, pc in enumerate(steps, 1):
            yield from _indented(self._instruction(pc, start, len(steps) - taken), depth)
            depth += isinstance(self.body.code[pc], Branch)  # The rest is the branch's true side.
        if following is not None:
            yield from _indented([_jump(start, following)], depth)

    def _following(self, pc: int) -> int | None:
        """The next step, if the instruction does not leave the block."""
        instruction = self.body.code[pc]
        if isinstance(instruction, Branch):
            return self._effective(instruction.then.pc)
        if isinstance(instruction, Jump):
            return self._effective(instruction.to.pc)
        return self._effective(pc + 1) if isinstance(instruction, Line | Move | Apply) else None

    def _instruction(self, pc: int, start: int, unspent: int) -> Iterator[str]:
        """`unspent` is the fuel that the block has taken for the steps after this one."""
        instruction = self.body.code[pc]
        if isinstance(instruction, Apply):
            yield from self._apply(pc, instruction, unspent)
        elif isinstance(instruction, Move):
            yield f"r[{instruction.target}] = {self._read(instruction.source)}"
        elif isinstance(instruction, Branch):
            condition, otherwise = (
                self._read(instruction.condition),
                self._effective(instruction.otherwise.pc),
            )
            yield f"if {condition} is False: fuel += {unspent}; {_jump(start, otherwise)}"
            yield f"elif {condition} is not True: fuel += {unspent}; pc = closures[{pc}](svm, r); continue"
            yield "else:"
        elif isinstance(instruction, Return):
            yield f"svm.pc = {pc}; svm.returned = {self._read(instruction.value)}; return {RETURN}"
        elif not isinstance(instruction, Line | Jump):
            yield f"return closures[{pc}](svm, r)"

    def _apply(self, pc: int, instruction: Apply, unspent: int) -> Iterator[str]:
        target, intrinsic, args = instruction
        operands = [self._read(register) for register in args]
        shortcuts = [shortcut for shortcut in intrinsic.shortcuts if self._may_fit(shortcut, args)]
        if not shortcuts:
            yield from self._in_full(pc, instruction, operands, unspent)
            return
        for position, register in enumerate(args):
            if register not in self._constants:
                yield f"a{position} = {operands[position]}"
                operands[position] = f"a{position}"
        for shortcut in shortcuts:
            names = {name: self._name(value) for name, value in shortcut.objects.items()}
            tests = [
                f"type({operand}) is {self._name(kind)}"
                for operand, register, kind in zip(operands, args, shortcut.kinds, strict=True)
                if kind is not None and register not in self._constants
            ]
            test = " and ".join([*tests, f"({shortcut.when.format(*operands, **names)})"])
            keyword = "if" if shortcut is shortcuts[0] else "elif"
            yield f"{keyword} {test}: r[{target}] = {shortcut.value.format(*operands, **names)}"
        yield "else:"
        yield from _indented(self._in_full(pc, instruction, operands, unspent))

    def _may_fit(self, shortcut: Shortcut, args: Sequence[Register]) -> bool:
        return len(args) == len(shortcut.kinds) and all(
            kind is None or register not in self._constants or type(self.body.registers[register]) is kind
            for register, kind in zip(args, shortcut.kinds, strict=True)
        )

    def _in_full(self, pc: int, instruction: Apply, operands: list[str], unspent: int) -> Iterator[str]:
        """Runs the intrinsic itself. That may leave the block, so the later steps are refunded first."""
        run = self._name(instruction.intrinsic.run)
        if unspent:
            yield f"fuel += {unspent}"
        if instruction.intrinsic.pure:
            yield f"r[{instruction.target}] = {run}({', '.join(operands)})"
        else:
            yield f"svm.pc = {pc}; svm.checkpoint = svm.memory"
            yield f"result = {run}({', '.join(['svm', *operands])})"
            yield f"if type(result) is Invoke: svm.pending_call = result; return {CALL}"
            yield f"r[{instruction.target}] = result"
        if unspent:
            yield f"fuel -= {unspent}"

    def _read(self, register: Register) -> str:
        return self._name(self.body.registers[register]) if register in self._constants else f"r[{register}]"

    def _name(self, value: Any) -> str:
        name = self._names.setdefault(id(value), f"k{len(self._names)}")
        self.objects[name] = value
        return name


def _jump(start: int, to: int) -> str:
    return f"pc = {to}; continue" if to <= start else f"pc = {to}"
