"""Where the two sides of a branch meet again."""

from __future__ import annotations

from svm.ir.function import Body
from svm.ir.instructions import Branch, Raise, Return


def joins_of(body: Body) -> dict[int, int | None]:
    """For each branch, the first instruction that every run from it gets to, or `None` for the return.

    Runs that throw are left out. Sets of instructions are the bits of integers.
    """
    count = len(body.code)
    everything = (1 << count) - 1
    inevitable = [everything] * count
    is_settled = False
    while not is_settled:
        is_settled = True
        for pc in reversed(range(count)):
            found = 0 if isinstance(body.code[pc], Return) else everything
            for successor in _next_without_throw(body, pc):
                found &= inevitable[successor]
            found |= 1 << pc
            if found != inevitable[pc]:
                inevitable[pc], is_settled = found, False
    # What lies ahead of a branch is its join, and what lies ahead of that.
    by_what_is_ahead = {ahead: pc for pc, ahead in enumerate(inevitable)}
    return {
        pc: by_what_is_ahead.get(inevitable[pc] & ~(1 << pc))
        for pc, instruction in enumerate(body.code)
        if isinstance(instruction, Branch)
    }


def _next_without_throw(body: Body, pc: int) -> list[int]:
    instruction = body.code[pc]
    if isinstance(instruction, Raise):
        return []
    successors = body.successors(pc)[: 2 if isinstance(instruction, Branch) else 1]
    return [successor for successor in successors if successor < len(body.code)]
