import random

import pytest

from svm.ir.builder import Builder
from svm.ir.flow import live_registers, loop_lines
from svm.ir.instructions import Handler, Intrinsic, Label
from svm.ir.source import Span

ANYTHING = Intrinsic(max)
SIZE = 10


def random_body(chance):
    """A body, and for each instruction what it reads and the `(next pc, register written)` of each way on."""
    builder, labels, facts = Builder("abcd"), [Label() for _ in range(SIZE + 1)], []
    for pc in range(SIZE):
        a, b, c = chance.choices(range(4), k=3)
        near, far = chance.choices(range(SIZE + 1), k=2)
        builder.place(labels[pc])
        kind = chance.choice(["move", "apply", "apply", "call", "branch", "jump", "return", "raise"])
        is_caught = kind in ("apply", "call", "raise") and chance.random() < 0.4
        emit, arguments, reads, ways = {
            "move": (builder.move, (a, b), {b}, [(pc + 1, a)]),
            "apply": (
                lambda a, *args: builder.apply(ANYTHING, *args, into=a),
                (a, b, c),
                {b, c},
                [(pc + 1, a)],
            ),
            "call": (lambda a, b: builder.call(None, b, into=a), (a, b), {b}, [(pc + 1, a)]),
            "branch": (builder.branch, (a, labels[near], labels[far]), {a}, [(near, None), (far, None)]),
            "jump": (builder.jump, (labels[far],), set(), [(far, None)]),
            "return": (builder.return_, (a,), {a}, []),
            "raise": (builder.raise_, (a,), {a}, []),
        }[kind]
        with builder.protected(Handler(labels[far], builder.register()) if is_caught else None):
            emit(*arguments)
        # An instruction that throws has not written its target.
        facts.append((reads, [*ways, (far, None)] if is_caught else ways))
    builder.place(labels[SIZE])
    return builder.finish(), [*facts, (set(), [])]


def may_be_read(facts, start, register):
    reached = [start]
    for pc in reached:
        reached += {to for to, written in facts[pc][1] if written != register and to not in reached}
    return any(register in facts[pc][0] for pc in reached)


@pytest.mark.parametrize("seed", range(4))
def test_liveness_agrees_with_a_search_for_a_later_read(seed):
    chance = random.Random(seed)
    for _ in range(25):
        body, facts = random_body(chance)
        for pc, live in enumerate(live_registers(body)):
            assert set(body.successors(pc)) == {to for to, _ in facts[pc][1]}
            assert live & {0, 1, 2, 3} == {
                register for register in range(4) if may_be_read(facts, pc, register)
            }


def test_each_loop_has_its_first_line_as_its_head():
    builder, outer, inner, rest, end = Builder(["a"]), Label(), Label(), Label(), Label()
    builder.line(Span("f", 1))
    builder.place(outer)
    builder.move(0, 0)
    builder.line(Span("f", 2))
    builder.place(inner)
    builder.line(Span("f", 3))
    builder.branch(0, inner, rest)
    builder.place(rest)
    builder.line(Span("f", 4))
    builder.branch(0, outer, end)
    builder.place(end)
    builder.line(Span("f", 5))
    body = builder.finish()
    assert {body.spans[pc].line for pc in loop_lines(body)} == {2, 3}


def test_a_loop_without_lines_has_no_head():
    builder = Builder()
    builder.line(Span("f", 1))
    builder.jump(builder.place(Label()))
    assert loop_lines(builder.finish()) == set()
