"""Facts about a body's control and data flow."""

from __future__ import annotations

from svm.ir.function import Body
from svm.ir.instructions import Apply, Branch, Call, Instruction, Line, Move, Raise, Register, Return


def reads(instruction: Instruction) -> tuple[Register, ...]:
    if isinstance(instruction, Apply | Call):
        return instruction.args
    if isinstance(instruction, Move):
        return (instruction.source,)
    if isinstance(instruction, Branch):
        return (instruction.condition,)
    return (instruction.value,) if isinstance(instruction, Return | Raise) else ()


def written(instruction: Instruction) -> Register | None:
    return instruction.target if isinstance(instruction, Apply | Call | Move) else None


def live_registers(body: Body) -> list[set[Register]]:
    """For each instruction, the registers whose value there may still be read."""
    live: list[set[Register]] = [set() for _ in body.code]
    changed = True
    while changed:
        changed = False
        for pc in reversed(range(len(body.code))):
            instruction, handler = body.code[pc], body.handlers[pc]
            after = set().union(*[live[successor] for successor in body.successors(pc)]) - {
                written(instruction)
            }
            before = after.union(reads(instruction), live[handler.label.pc] if handler else ())
            changed = changed or before != live[pc]
            live[pc] = before
    return live


def loop_lines(body: Body) -> set[int]:
    """The first `Line` instruction of each loop."""
    heads = {target for pc in range(len(body.code)) for target in body.successors(pc) if target <= pc}
    lines = [pc for pc, instruction in enumerate(body.code) if isinstance(instruction, Line)]
    return {min(pc for pc in lines if pc >= head) for head in heads if lines and head <= lines[-1]}
