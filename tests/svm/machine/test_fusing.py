"""Hot code: when it is made, and that the machine's promises hold in it."""

import pytest

from svm.ir.instructions import Intrinsic, Label, Shortcut
from svm.machine import fusing
from svm.machine.code import code_of
from svm.machine.probes import Probes
from svm.machine.signals import Moved
from svm.machine.svm import SVM
from svm.machine.traverser import QUANTUM, Lines
from svm.machine.walks import follow
from svm.terms import integers
from tests.svm.machine.tiers import tier
from tests.svm.machine.toy import X, counting_to, doing, function, line, op, results, start, when


def is_fused(code):
    return code.run.__code__.co_filename == "<fused>"


@pytest.mark.parametrize(
    ("turns", "lines", "fused"),
    [(100, Lines.IGNORE, False), (2000, Lines.IGNORE, True), (2000, Lines.RECORD, False)],
)
def test_only_hot_code_that_is_not_traced_is_fused(turns, lines, fused):
    entry = counting_to(turns)
    *_, end = follow(*start(entry, lines=lines))
    assert (end.outcome.value, end.steps) == (turns, 3 * turns + 3)
    assert is_fused(code_of(entry, lines is not Lines.IGNORE)) == fused


def test_an_empty_endless_loop_is_cut_at_the_very_step():
    entry = function(lambda builder: builder.jump(builder.place(Label())))
    *_, end = follow(*start(entry, max_steps=QUANTUM + 7))
    assert is_fused(code_of(entry, False))
    assert end.outcome.is_cut("steps") and end.steps == QUANTUM + 7


def with_a_late_line(builder):
    count, head, late, after, end = builder.register(0), Label(), Label(), Label(), Label()
    builder.place(head)
    builder.line(line(2))
    builder.apply(Intrinsic(integers.add, pure=True), count, builder.constant(1), into=count)
    builder.branch(
        builder.apply(Intrinsic(integers.gt, pure=True), count, builder.constant(2000)), late, after
    )
    builder.place(late)
    builder.line(line(3))
    builder.place(after)
    builder.branch(builder.apply(Intrinsic(integers.lt, pure=True), count, builder.constant(2100)), head, end)
    builder.place(end)
    builder.return_(count)
    builder.line(line(4))


def test_a_probe_fires_in_fused_code_and_then_costs_no_step():
    def run(fused):
        with tier(fused):
            probes = Probes(entry := function(with_a_late_line))
            *_, end = follow(*start(entry, probes=probes))
        assert is_fused(probes.code) == fused
        return probes.reached, probes.lines, end.steps

    assert run(True) == run(False)
    assert run(True)[:2] == ({2, 3}, {2, 3, 4})


def test_no_constant_gets_into_the_source(monkeypatch):
    sources = []
    monkeypatch.setattr(
        fusing, "compile", lambda *args: sources.append(args[0]) or compile(*args), raising=False
    )
    joined = Intrinsic(lambda svm, left, right: "slow", (Shortcut((str, str), "{0} + {1}"),))
    entry = function(
        lambda builder, text: builder.apply(joined, builder.constant("secret'\n{"), text),
        "secret",
    )
    caller = function(lambda builder: builder.call(entry, builder.constant("}")), name="secret")
    with tier(True):
        assert results(caller) == ["secret'\n{}"]
    assert len(sources) == 2 and "secret" not in "".join(sources)


def test_a_subclass_sees_where_it_is_and_may_move():
    seen = []

    class Skipping(SVM):
        def decide(self, condition, *args):
            seen.append((self.span, self.registers[0]))
            self.registers, self.pc = ["moved", *self.registers[1:]], len(self.function.body.code) - 2
            raise Moved

    def write(builder):
        result = builder.register()
        builder.move(result, builder.constant("before"))
        builder.line(line(7))
        when(builder, integers.gt(X, 1), lambda: builder.move(result, builder.constant("inside")))
        return result

    with tier(True):
        *_, end = follow(*start(function(write), machine=Skipping))
    assert (seen, end.outcome.value) == ([(line(7), "before")], "moved")


@pytest.mark.parametrize("fused", [False, True])
def test_a_return_never_changes_a_frame_that_was_kept(fused):
    kept = []

    def write(builder):
        count = builder.register(0)
        builder.call(doing(lambda svm: kept.append(svm.frame())))
        builder.call(doing(lambda svm: svm.decide(integers.gt(X, 1))))
        builder.move(count, op(builder, lambda svm, value: value + 1, count))
        return count

    with tier(fused):
        assert results(function(write)) == [1, 1]
    assert kept[0].caller.registers[0] == 0
