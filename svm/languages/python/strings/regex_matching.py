"""Running a pattern on symbolic text: as one condition, or by backtracking with a fork for each test."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from svm.languages.python.sequences import quantified
from svm.languages.python.sequences.captions import class_of, operand_text
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings.regex_programs import EVERYTHING, PatternStep, program
from svm.languages.python.values.unicode import one
from svm.terms.integers import eq, gt, member
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

_MAX_STATES = 80
_MAX_POSITION = 2000
# These say what an anchor has promised about the rest of the text.
_FREE, _NEWLINE_LEFT, _NOTHING_LEFT = range(3)
Thread = tuple[int, int]
"""A position in the pattern's program, and a promise."""


class Automaton(NamedTuple):
    """Deterministic, from state 0. Each state maps a next state to the characters that lead there."""

    moves: list[dict[int, RangeSet]]
    accepting: RangeSet


def _closure(steps: tuple[PatternStep, ...], threads: list[Thread], at_start: bool) -> frozenset[Thread]:
    seen: set[Thread] = set()
    while threads:
        pc, promise = thread = threads.pop()
        if thread in seen:
            continue
        seen.add(thread)
        kind, first, second = steps[pc]
        if kind in ("split", "jump"):
            threads += [(target, promise) for target in (first, second) if target is not None]
        elif kind == "moved":
            threads += [(pc + 1, promise), (second, promise)]
        elif kind in ("save", "note") or (kind == "at" and first.startswith("BEGINNING") and at_start):
            threads.append((pc + 1, promise))
        elif kind == "at" and first.startswith("END"):
            kept = (_NEWLINE_LEFT, _NOTHING_LEFT) if first == "END" else (_NOTHING_LEFT,)
            threads += [(pc + 1, new) for new in kept if promise in (_FREE, new)]
    return frozenset(thread for thread in seen if steps[thread[0]].kind in ("char", "match"))


@lru_cache(256)
def automaton(pattern: re.Pattern[Any], method: str) -> Automaton | None:
    """The automaton for match, fullmatch or search; `None` if the pattern is not regular or is too large."""
    steps = program(pattern)
    if not all(map(_is_regular, steps)):
        return None
    end = len(steps) - 1
    states = [_closure(steps, [(0, _FREE)], True)]
    moves: list[dict[int, RangeSet]] = []
    for state in states:
        moves.append({})
        for members, threads in _successors(steps, state, method):
            target = _closure(steps, list(threads), False)
            if method != "fullmatch" and (end, _FREE) in target:
                target = frozenset({(end, _FREE)})
            if target not in states:
                states.append(target)
            number = states.index(target)
            moves[-1][number] = moves[-1].get(number, RangeSet(())) | members
        if len(states) > _MAX_STATES:
            return None
    accepting = (
        number for number, state in enumerate(states) if state & {(end, _FREE), (end, _NOTHING_LEFT)}
    )
    return Automaton(moves, RangeSet.of(accepting))


def _is_regular(step: PatternStep) -> bool:
    """Whether an automaton can take the step. Of the anchors, it knows only the ends of the whole text."""
    if step.kind == "at":
        return not step.second and "LINE" not in step.first
    return step.kind not in ("look", "same", "atomic")


def _successors(
    steps: tuple[PatternStep, ...], state: frozenset[Thread], method: str
) -> list[tuple[RangeSet, list[Thread]]]:
    """The classes of characters that a state tells apart, each with the threads that go on after one."""
    end = len(steps) - 1
    restarted = [(0, _FREE)] if method == "search" else []
    classes = [(EVERYTHING, restarted)]
    for pc, promise in sorted(state):
        if promise == _NOTHING_LEFT or (pc == end and method == "fullmatch"):
            continue
        taken = EVERYTHING if pc == end else steps[pc].first
        if promise == _NEWLINE_LEFT:
            taken = taken & one(10)
        after = min(pc + 1, end), _FREE if promise == _FREE else _NOTHING_LEFT
        halves = [((both & taken, [*to, after]), (both & ~taken, to)) for both, to in classes]
        classes = [half for pair in halves for half in pair if half[0]]
    return classes


def accepts(svm: SVM, machine: Automaton, seq: Seq) -> Value:
    """The condition that the automaton accepts the text."""
    seq = seq.narrowed(svm)
    if svm.spells_out and type(seq.length) is int:
        return _walk(svm, machine, seq) in machine.accepting

    def leaving(moves: dict[int, RangeSet], index: Value) -> Value:
        *tested, (result, _) = sorted(moves.items(), key=lambda move: len(move[1].edges))
        for target, members in tested:
            result = ite(seq.test(index, members), target, result)
        return result

    def step(state: Value, index: Value) -> Value:
        lo, hi = (state, state) if type(state) is int else (state.lo, state.hi)
        last = len(machine.moves) - 1 if hi is None else hi
        result = leaving(machine.moves[last], index)
        for number in range(lo, last):
            result = ite(eq(state, number), leaving(machine.moves[number], index), result)
        return result

    return member(
        quantified.fold(
            svm,
            quantified.indices(seq),
            step,
            "state",
            lambda: f"state_after({operand_text(seq, class_of(seq))})",
            len(machine.moves) - 1,
        ),
        machine.accepting,
    )


def _walk(svm: SVM, machine: Automaton, seq: Seq) -> int:
    """The state after a text of known length, with a fork for each move."""
    state = 0
    for index in range(seq.length):
        *tested, (state, _) = machine.moves[state].items()
        state = next((target for target, members in tested if svm.decide(seq.test(index, members))), state)
    return state


Marks = dict[Any, int]
"""Where groups start (2n) and end (2n + 1), and under -1 the group that ended last."""


class Matcher:
    """Matches by backtracking, in the order that `re` does. Each test of a character is a fork."""

    def __init__(self, svm: SVM, seq: Seq) -> None:
        self.svm = svm
        self.seq = seq.narrowed(svm)

    def has(self, position: int, members: RangeSet = EVERYTHING) -> Value:
        return position >= 0 and and_(gt(self.seq.length, position), self.seq.test(position, members))

    def find(
        self, steps: tuple[PatternStep, ...], method: str, start: int, must_advance: bool = False
    ) -> Marks | None:
        failed: set[tuple[int, int]] = set()
        while True:
            marks = self._run(
                steps, start, {0: start}, failed, method == "fullmatch", start if must_advance else -1
            )
            anchored = steps[0].kind == "at" and steps[0].first in ("BEGINNING", "BEGINNING_STRING")
            if marks is not None or method != "search" or anchored or not self.svm.decide(self.has(start)):
                return marks
            start, must_advance = start + 1, False

    def _run(
        self,
        steps: tuple[PatternStep, ...],
        start: int,
        marks: Marks,
        failed: set[tuple[int, int]],
        whole: bool = False,
        past: int = -1,
    ) -> Marks | None:
        remembers = not any(step.kind in ("same", "look", "note") for step in steps)
        pending = [(0, start, marks)]
        while pending:
            pc, position, marks = pending.pop()
            if remembers and (pc, position) in failed:
                continue
            failed.add((pc, position))
            if position > _MAX_POSITION:
                self.svm.cut(f"a pattern reads more than {_MAX_POSITION} characters", "budget")
            kind, first, second = steps[pc]
            if kind in ("split", "jump"):
                pending += [(target, position, marks) for target in (second, first) if target is not None]
            elif kind == "moved":
                pending.append((second if marks[first] == position else pc + 1, position, marks))
            elif kind == "match":
                if position > past and not (whole and self.svm.decide(self.has(position))):
                    return {**marks, 1: position}
            elif (after := self._advance(steps[pc], position, marks)) is not None:
                pending.append((pc + 1, *after))
        return None

    def _advance(self, step: PatternStep, position: int, marks: Marks) -> tuple[int, Marks] | None:
        kind, first, second = step
        decide = self.svm.decide
        if kind == "char":
            return (
                (position + 1, marks)
                if decide(self.has(position)) and decide(self.has(position, first))
                else None
            )
        if kind == "save":
            marks = {**marks, first: position}
            if first % 2:
                marks[-1] = first // 2
            return position, marks
        if kind == "note":
            return position, {**marks, first: position}
        if kind == "atomic":
            found = self._run(first, position, marks, set())
            return None if found is None else (found[1], found)
        if kind == "at":
            return (position, marks) if decide(self._is_at(first, second, position)) else None
        if kind == "look":
            wanted, back = second
            found = self._run(first, position - back, marks, set()) if position >= back else None
            return (position, found or marks) if (found is not None) == wanted else None
        if 2 * first + 1 not in marks:
            return None
        earlier = range(marks[2 * first], marks[2 * first + 1])
        same = [eq(self.seq.term(old), self.seq.term(new)) for new, old in enumerate(earlier, position)]
        end = position + len(earlier)
        return (end, marks) if decide(and_(not_(gt(end, self.seq.length)), *same)) else None

    def _is_at(self, name: str, word: RangeSet, position: int) -> Value:
        if name.startswith("BEGINNING"):
            return or_(position == 0, name == "BEGINNING_LINE" and self.has(position - 1, one(10)))
        if name.startswith("END"):
            last = name == "END_LINE" or (name == "END" and not_(self.has(position + 1)))
            return or_(not_(self.has(position)), and_(last, self.has(position, one(10))))
        before, after = self.has(position - 1, word), self.has(position, word)
        edge = or_(and_(before, not_(after)), and_(not_(before), after))
        if name == "BOUNDARY":
            return edge
        # Whether `\B` matches an empty text differs between versions of Python.
        return and_(not_(edge), or_(self.has(0), re.match(r"\B", "") is not None))
