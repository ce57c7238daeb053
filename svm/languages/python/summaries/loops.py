"""Widening at loop heads.

What changed since the last turn becomes an unknown of its kind, keeping whichever simple bounds still
hold. A turn that comes back to an instance of that widened state adds nothing new, and its path is
dropped. The paths then stand for more runs than there are, so they can prove but never refute.
"""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

from attrs import evolve

from svm.languages.python.runtime.iteration import Walk
from svm.languages.python.summaries import snapshots
from svm.languages.python.summaries.kinds import Kind, Kinds, fresh_place, has_records, measure
from svm.languages.python.summaries.snapshots import Location, Snapshot, same
from svm.languages.python.tables.access import Cursor
from svm.languages.python.values.base import Symbolic
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.summarising import AT_LOOP_HEAD, FIRST_LOOKS, IDENTITIES_LOST
from svm.languages.python.values.views import View
from svm.machine.memory import Slot, slot
from svm.machine.program import Program
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.machine.svm import SVM
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import explore
from svm.solver.chain import Solver
from svm.terms import integers
from svm.terms.logic import and_, not_
from svm.terms.references import Ref
from svm.terms.term import Term, Value

_MAX_ROUNDS = 7
_MAX_LOOP_FREE = 256
"""How many paths that meet no loop are put up with: they are only exploration done twice."""
_MAX_RELATED = 6
_UNROLLED = 8


class Limit(NamedTuple):
    """The claim `plus - minus <= most` about two locations' measures. A missing one counts as 0."""

    plus: Location | None
    minus: Location | None
    most: Value

    def on(self, values: Snapshot) -> Value:
        sizes = [0 if at is None else measure(values.get(at)) for at in (self.plus, self.minus)]
        return not any(size is None for size in sizes) and integers.le(integers.sub(*sizes), self.most)


class Summary(NamedTuple):
    """What a path knows of one loop: its state when it was last at the head, and how that was widened.

    `site` is the call stack there. `size` and `first_looks` count the objects and the inputs met by then.
    Each of the `unknowns` stood for any value of its kind within the `limits`, after `rounds` widenings.
    """

    site: Any
    values: Snapshot
    size: int
    first_looks: int
    unknowns: dict[Location, Kind]
    limits: list[Limit]
    rounds: int


_LOOPS: Slot[tuple[Summary, ...]] = slot("loop summaries", (), is_memo=True)
"""The summary of each loop that the path is in, outermost first."""


def prove(program: Program, solver: Solver, deadline: float) -> bool:
    """Tries to prove that no path fails; `False` says nothing. The deadline is by `time.monotonic`."""
    start = initial_state(program)
    start = evolve(start, memory=start.memory.with_slot(AT_LOOP_HEAD, at_head))
    traverser, loop_free = Traverser(program, solver, deadline=deadline), 0
    with solver.limited(deadline=deadline):
        for state in explore(traverser, start, depth_first=True, deadline=deadline):
            loop_free += not state.memory.get(_LOOPS)
            if not _is_safe(state) or loop_free > _MAX_LOOP_FREE:
                return False
    return True


def _is_safe(state: ExecutionState) -> bool:
    if (
        not isinstance(state, TerminalExecutionState)
        or state.marks
        or state.outcome.ending in ("failed", "cut")
    ):
        return False
    return not state.memory.get(IDENTITIES_LOST) or snapshots.untouched_since_first_look(state.memory, 0)


def at_head(svm: SVM, walk: Value) -> None:
    """Runs each time that a path reaches the head of a loop. `walk` is what a `for` walks over."""
    site = tuple((frame.function, frame.pc, frame.restarts) for frame in svm.frame().stack())
    summaries = svm.get(_LOOPS)
    depth = next((at for at, summary in enumerate(summaries) if summary.site == site), len(summaries))
    summary = Summary(site, {}, 0, 0, {}, [], 0)
    if depth < len(summaries) and not _is_short(svm, walk):
        summary = _Turn(svm, summaries[depth]).widen()
    size = svm.memory.allocated
    summary = summary._replace(
        values=snapshots.snapshot(svm, size), size=size, first_looks=len(svm.get(FIRST_LOOKS))
    )
    # The loops inside this one start afresh.
    svm.set(_LOOPS, (*summaries[:depth], summary))


def _size(svm: SVM, value: Value) -> Value:
    """The measure of a value, or of the object or sequence that it stands for."""
    while isinstance(value, Walk):
        value = value.sequence
        value = value[0] if type(value) is tuple and value and isinstance(value[0], Walk) else value
    value = View(svm.memory, svm.example).resolve(value, under_model=False)
    if type(value) in (tuple, range):
        return len(value[: _UNROLLED + 1])
    if type(value) is Ref:
        return measure(svm.load(value))
    # Asking one of the program's own objects for an attribute could run its code.
    return measure(getattr(value, "seq", value) if isinstance(value, Symbolic) else value)


def _is_short(svm: SVM, walk: Value) -> bool:
    size = _size(svm, walk) if isinstance(walk, Walk) else None
    most = None if size is None else svm.bounds(size)[1]
    return most is not None and most <= _UNROLLED


class _Turn:
    """A loop that has come round to its head."""

    def __init__(self, svm: SVM, before: Summary) -> None:
        self.svm, self.before = svm, before
        self.kinds = Kinds(python_of(svm).types, svm.memory)
        self.values = snapshots.snapshot(svm, before.size)
        self.classes = snapshots.owners(self.values, svm.memory)

    def _kind(self, location: Location, value: Value) -> Kind | None:
        if location.kind == "fixed":
            return None
        if location.kind != "content" or snapshots.is_cell(location, self.classes):
            return self.kinds.of(value, None)
        kind = self.kinds.of(value, self.classes.get(location.owner, object))
        if kind is None or kind.form not in ("dict", "set"):
            return kind
        contents = map(self.svm.memory.at, range(1, self.svm.memory.allocated + 1))
        cursors = (one for one in contents if type(one) is Cursor and one.position is not None)
        return None if any(cursor.owner.address == location.owner for cursor in cursors) else kind

    def _holding(self, limits: list[Limit]) -> list[Limit]:
        """Those of the limits that surely hold in this state."""
        svm = self.svm
        claims = {limit: svm.known(limit.on(self.values)) for limit in limits}
        likely = [limit for limit, claim in claims.items() if svm.example(claim)]
        if not svm.can(not_(and_(*[claims[limit] for limit in likely]))):
            return likely
        return [limit for limit in likely if not svm.can(not_(claims[limit]))]

    def _changes(self) -> tuple[dict[Location, Kind], bool]:
        """The locations to make unknown, and whether the summary's kinds already cover this state."""
        before, values = self.before, self.values
        is_instance = values.keys() == before.values.keys() and snapshots.untouched_since_first_look(
            self.svm.memory, before.first_looks
        )
        unknowns: dict[Location, Kind] = {}
        for location in sorted(values.keys() & before.values.keys(), key=repr):
            if location not in before.unknowns and same(before.values[location], values[location]):
                continue
            earlier = before.unknowns.get(location) or self._kind(location, before.values[location])
            now = self._kind(location, values[location])
            joined = earlier.join(now) if earlier and now else None
            is_instance &= joined is not None and joined == before.unknowns.get(location)
            # A first `None` is most likely a placeholder that the first turn has replaced for good.
            was_placeholder = before.values[location] is None and not before.rounds
            if joined and not was_placeholder:
                unknowns[location] = joined
        return unknowns, is_instance

    def widen(self) -> Summary:
        """Drops the path if it is an instance of the summary; else gives a wider one, and becomes that."""
        svm, before, values = self.svm, self.before, self.values
        unknowns, is_instance = self._changes()
        limits = self._holding(before.limits)
        if is_instance and len(limits) == len(before.limits):
            svm.drop("this turn of the loop is covered by its summary")
        if before.rounds == _MAX_ROUNDS:
            svm.cut("a loop has no summary", "limit")
        limits += self._holding(self._guesses(unknowns))
        fresh = {
            at: self.kinds.any_value(kind, fresh_place(svm), values[at]) for at, kind in unknowns.items()
        }
        claims = {limit: limit.on({**values, **fresh}) for limit in limits}
        limits = [limit for limit, claim in claims.items() if claim is not False]
        svm.assume(and_(*[claims[limit] for limit in limits]))
        if any(has_records((*kind.items, *kind.values)) for kind in unknowns.values()):
            svm.set(IDENTITIES_LOST, True)
        snapshots.write_back(svm, fresh)
        return before._replace(unknowns=unknowns, limits=limits, rounds=before.rounds + 1)

    def _guesses(self, unknowns: dict[Location, Kind]) -> list[Limit]:
        """Bounds that might hold for the locations that have just begun to change."""
        was = {at: size for at in unknowns if (size := measure(self.before.values[at])) is not None}
        new = [at for at in was if at not in self.before.unknowns]
        steady = (value for at, value in self.values.items() if at.kind == "register" and at not in unknowns)
        sizes = dict.fromkeys(size for value in steady if type(size := _size(self.svm, value)) is Term)
        guesses = []
        for at in new:
            guesses += [Limit(None, at, bound) for bound in (1, 0, -1, integers.neg(was[at]))]
            guesses.append(Limit(at, None, was[at]))
            for size in list(sizes)[:_MAX_RELATED]:
                guesses += [Limit(at, None, size), Limit(at, None, integers.sub(size, 1))]
        for one, other in itertools.permutations(list(was)[:_MAX_RELATED], 2):
            if one in new or other in new:
                guesses += [Limit(one, other, bound) for bound in (-1, 0, integers.sub(was[one], was[other]))]
        return list(dict.fromkeys(guesses))
