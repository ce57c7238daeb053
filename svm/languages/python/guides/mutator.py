"""Python's `Mutator`. It keeps the inputs, and each round runs in a new guarded child that inherits them."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from svm.errors import InputError
from svm.languages.python.audit.scalars import Scalars
from svm.languages.python.audit.watching import Conditions
from svm.languages.python.guides.changing import Changer
from svm.languages.python.guides.parts import is_of, unshared, without_options
from svm.languages.python.guides.running import Ending, Runs
from svm.languages.python.guides.shrinking import shrunk
from svm.languages.python.guides.tracing import Tracer
from svm.languages.python.guides.vocabulary import Vocabulary, Words
from svm.languages.python.host import runner
from svm.languages.python.host.child import answers_from_child
from svm.languages.python.host.graph import Node
from svm.languages.python.inputs.defaults import Defaulted
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.target.callee import Callee, Pinned
from svm.languages.python.target.harness import witness_of
from svm.machine.guiding import Harvest
from svm.machine.program import Program, Witness
from svm.machine.traverser import initial_state
from svm.terms.model import Model
from svm.terms.term import TooLargeError

_SECONDS_TO_SPARE = 0.5
_CHANGES_IN_A_ROW = 4
_SHARE_TO_SHORTEN = 0.25
_MOST_FOREIGN = 300
_RUNS_BETWEEN_NOTES = 512
_RUNS_TO_GIVE_UP = 300

Values = list[Any]
"""A description of each of the callee's inputs."""


class _Corpus:
    """What earlier rounds have found. A child's changes to its copy are sent back as `_Find`s."""

    def __init__(self) -> None:
        self.own: list[Values] = []
        """The inputs that were the first to take some step in the target's package."""
        self.foreign: list[Values] = []
        """Those that were new only in other code."""
        self.steps: set[int] = set()
        self.places: set[tuple[Any, ...]] = set()
        self.words = Words([], [], [], [])
        self.boldness = 0.15
        self.is_fine = False
        """Whether the next round traces each instruction. It changes after a round that finds nothing."""
        self.traced = {False: 0, True: 0}
        """By `is_fine`: how many of `own` have all such steps among `steps`."""

    def add(self, values: Values, is_own: bool) -> None:
        if is_own or len(self.foreign) < _MOST_FOREIGN:
            (self.own if is_own else self.foreign).append(values)


class _Find(NamedTuple):
    """One of a child's answers. Without a graph, it tells of progress, or of steps that are not new."""

    runs: int
    told: int
    """How many of the runs told anything."""
    graph: Node | None = None
    steps: Sequence[int] = ()
    is_own: bool = False
    seed: int | None = None
    place: Sequence[Any] | None = None
    """Where the input fails."""
    overstays: int = 0
    words: Words | None = None


def _with_defaults(callee: Callee, values: Values) -> Values:
    defaults = callee.defaults()
    return [
        defaults[name] if name in defaults else without_options(shape, value)
        for (name, shape, _), value in zip(callee.inputs, values, strict=True)
    ]


class PythonMutator:
    def __init__(self, program: Program, callee: Callee, seed: int) -> None:
        self._callee, self._seed, self._loaded = callee, seed, callee.types.loaded
        self._conditions = Conditions(program, vars(self._loaded.module))
        self._corpus = _Corpus()
        self._rounds = 0
        self._first: Values | None = None
        with suppress(TooLargeError):
            self._first = self._values(program.witness(initial_state(program), Model()).graph)

    def _values(self, graph: Node) -> Values | None:
        """`None` if no real run can be made of the graph."""
        if graph.get("placeholders"):
            return None
        try:
            given = values_of(self._loaded, graph)
            return [
                unshared(given[name])
                if name in given
                else shape.default
                if isinstance(shape, Defaulted)
                else self._callee.owner
                for name, shape, _ in self._callee.inputs
            ]
        except (InputError, RecursionError):
            return None

    def _examples(self, first: Values) -> Iterator[Values]:
        """The calls in `--like` and in doctests. An argument that is not of its type is not taken over."""
        for example in self._callee.examples:
            yield [
                example[name]
                if name in example and not isinstance(shape, Pinned) and is_of(shape, example[name])
                else value
                for (name, shape, _), value in zip(self._callee.inputs, first, strict=True)
            ]

    def run_round(self, seeds: Sequence[Witness], runs: int, seconds: float) -> Harvest:
        given = [self._values(seed.graph) for seed in seeds]
        if not self._rounds and self._first is not None:
            usual = _with_defaults(self._callee, self._first)
            given += [self._first, *self._examples(usual), usual]
        self._rounds += 1
        chance = random.Random(f"{self._seed} {self._rounds}")

        def job(refusals: list[str]) -> Iterator[_Find]:
            with self._loaded.world.active():
                yield from _Round(self._callee, self._conditions, self._corpus, chance, refusals).run(
                    given, runs, seconds
                )

        before = os.times()
        answers, is_whole = answers_from_child(job, seconds + _SECONDS_TO_SPARE)
        cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
        return self._harvest([_Find(*answer) for answer in answers], len(seeds), cpu_seconds, is_whole)

    def _harvest(self, finds: list[_Find], seed_count: int, cpu_seconds: float, is_whole: bool) -> Harvest:
        corpus, kept, failures = self._corpus, [], []
        for find in finds:
            corpus.steps.update(find.steps)
            if find.graph is None or (values := self._values(find.graph)) is None:
                continue
            if find.place is not None:
                corpus.places.add(tuple(find.place))
                failures.append(Witness({}, graph=find.graph))
                continue
            corpus.add(values, find.is_own)
            if find.is_own:
                kept.append(Witness({}, graph=find.graph))
        last = finds[-1] if finds else _Find(0, 0)
        corpus.words = Words(*last.words or corpus.words)
        corpus.boldness /= 2 ** min(last.overstays + (not is_whole), 3)
        seeds = [find.seed for find in finds if find.is_own]
        corpus.traced[corpus.is_fine] = len(corpus.own)
        corpus.is_fine = corpus.is_fine if None in seeds else not corpus.is_fine
        return Harvest(
            runs=max(last.runs, 1),
            cpu_seconds=cpu_seconds,
            kept=kept,
            failures=failures,
            useful_seeds=frozenset(seed for seed in seeds if seed is not None and seed < seed_count),
            has_progressed=None in seeds,
            is_futile=not last.told and (is_whole or not corpus.own),
        )


class _Round:
    """It runs in the child."""

    def __init__(
        self,
        callee: Callee,
        conditions: Conditions,
        corpus: _Corpus,
        chance: random.Random,
        refusals: list[str],
    ) -> None:
        self._callee, self._corpus, self._chance = callee, corpus, chance
        self._shapes = [one.shape for one in callee.inputs]
        self._free = [at for at, shape in enumerate(self._shapes) if not isinstance(shape, Pinned)]
        defaults = callee.defaults()
        self._defaults = {
            at: defaults[one.name] for at, one in enumerate(callee.inputs) if one.name in defaults
        }
        # Most of a function works on what it must be given, and less on its options or its receiver.
        is_method = callee.how in ("method", "get")
        needed = [at for at in self._free if at not in self._defaults and not (is_method and at == 0)]
        self._draws = self._free + needed * len(self._free)
        self._vocabulary = vocabulary = Vocabulary(chance, corpus.words)
        self._tracer = Tracer(callee.types.loaded, corpus.is_fine, len(corpus.foreign) < _MOST_FOREIGN)
        self._runs = Runs(callee, conditions, self._tracer, refusals)
        self._changer = Changer(Scalars(callee.function, chance), vocabulary)
        self._changer.boldness = corpus.boldness
        self._told = self._runs_to_shorten = 0

    def run(self, seeds: Sequence[Values | None], runs: int, seconds: float) -> Iterator[_Find]:
        clock, corpus = time.monotonic, self._corpus
        deadline = clock() + seconds
        random.seed(self._chance.random())  # This is the program's own source, and results are to repeat.
        runner.set_limits(self._callee.types.options)
        for values in corpus.own:
            self._lend(values)
        with self._runs.timed():
            for values in corpus.own[corpus.traced[corpus.is_fine] :]:
                self._runs.run(values)
                yield self._find(steps=[*(self._tracer.own - corpus.steps)])
                corpus.steps |= self._tracer.own
            # The last seeds are the most usual, and of two inputs that take a step, the first is kept.
            for position, seed in reversed(list(enumerate(seeds))):
                if (
                    seed is not None
                    and self._runs.count < runs
                    and clock() < deadline + _SECONDS_TO_SPARE / 2
                ):
                    yield from self._try(seed, position)
            starts = corpus.own or corpus.foreign or [seed for seed in seeds if seed is not None]
            noted = 0
            while self._free and starts and self._runs.count < runs and clock() < deadline:
                yield from self._try_changes(starts, runs)
                if self._runs.count > noted + _RUNS_BETWEEN_NOTES:
                    noted = self._runs.count
                    yield self._find()
                if (
                    not self._told
                    and self._runs.count > _RUNS_TO_GIVE_UP
                    and not self._callee.types.options.assume
                ):
                    break
        yield self._find(words=corpus.words)

    def _try_changes(self, starts: list[Values], runs: int) -> Iterator[_Find]:
        chance, foreign = self._chance, self._corpus.foreign
        pool = foreign if foreign and chance.random() < 0.15 else self._corpus.own or starts
        # Later inputs have had fewer turns, and lie deeper in the code.
        values = pool[int(len(pool) * chance.random() ** 0.5)]
        for _ in range(min(_CHANGES_IN_A_ROW, runs - self._runs.count)):
            at, values = self._draws[int(chance.random() * len(self._draws))], list(values)
            try:
                values[at] = self._changer.changed(self._shapes[at], values[at])
            except Exception:  # The type has no value to draw, or the unknowns drawn do not fit together.
                self._runs.count += 1
                continue
            if finds := self._try(values):
                yield from finds

    def _find(self, **found: Any) -> _Find:
        return _Find(self._runs.count, self._told, overstays=self._runs.overstays, **found)

    def _try(self, values: Values, seed: int | None = None) -> list[_Find]:
        tracer, corpus = self._tracer, self._corpus
        ending = self._runs.run(values)
        while tracer.first_calls:
            self._vocabulary.learn(*tracer.first_calls.pop())
        if ending is None:
            return []
        self._told += 1
        if ending.error is not None:
            # One line can raise several kinds, with the same steps.
            tracer.foreign.add(hash(tuple(type(ending.error).__name__.encode())))
        if tracer.own <= corpus.steps and tracer.foreign <= corpus.steps:
            return []
        own, foreign = tracer.own - corpus.steps, tracer.foreign - corpus.steps
        finds = self._failure(values, ending)
        if own:
            values = self._shrunk(values, own)
            self._lend(values)
        corpus.steps |= own | foreign
        corpus.add(values, bool(own))
        return [
            self._find(graph=self._graph(values), steps=[*own, *foreign], is_own=bool(own), seed=seed),
            *finds,
        ]

    def _shrunk(self, values: Values, steps: set[int]) -> Values:
        """A short input is quick to run and to follow, and each change to it counts for more."""

        def takes_them(candidate: Values) -> bool:
            return self._runs.run(candidate) is not None and steps <= self._tracer.own

        before = self._runs.count
        if self._runs_to_shorten <= _SHARE_TO_SHORTEN * before:
            values = shrunk(self._shapes, values, self._defaults, takes_them, only_shorter=True)
        self._runs_to_shorten += self._runs.count - before
        return values

    def _failure(self, values: Values, ending: Ending) -> list[_Find]:
        runs = self._runs
        place = runs.place_of_failure(ending)
        if place is None or place in self._corpus.places:
            return []
        self._corpus.places.add(place)
        values = shrunk(
            self._shapes, values, self._defaults, lambda each: runs.place_of_failure(runs.run(each)) == place
        )
        return [self._find(graph=self._graph(values), place=place)]

    def _lend(self, values: Values) -> None:
        for at in self._free:
            self._changer.keep(self._shapes[at], values[at])

    def _graph(self, values: Values) -> Node:
        named = {one.name: unshared(value) for one, value in zip(self._callee.inputs, values, strict=True)}
        return witness_of(self._callee, named, ()).graph
