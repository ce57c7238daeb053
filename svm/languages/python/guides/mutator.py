"""Python's `Mutator`. It keeps the inputs, and each round runs in a new guarded child that inherits them."""

from __future__ import annotations

import os
import random
from collections.abc import Iterator, Sequence
from typing import Any

from svm.errors import InputError
from svm.languages.python.audit.watching import Conditions
from svm.languages.python.guides.corpus import Corpus, Values
from svm.languages.python.guides.parts import is_of, surely_fits, unshared, without_options
from svm.languages.python.guides.rounds import SECONDS_FOR_SEEDS, Note, Round
from svm.languages.python.guides.running import Runs, RunsMaker
from svm.languages.python.guides.tracing import Tracer
from svm.languages.python.guides.vocabulary import Words
from svm.languages.python.host.child import answers_from_child
from svm.languages.python.host.graph import Node
from svm.languages.python.host.importer import Loaded
from svm.languages.python.inputs.defaults import Defaulted
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.learning.tested import literals_in_tests
from svm.languages.python.target.callee import Callee, Input, Pinned
from svm.machine.guiding import Harvest
from svm.machine.program import Program, Witness
from svm.machine.traverser import initial_state
from svm.terms.model import Model
from svm.terms.term import TooLargeError

_MOST_HALVINGS = 3
_MOST_FURTHER_SEEDS, _SEEDS_A_ROUND, _WEIGHT_OF_FAVOURED = 400, 60, 6


class PythonMutator:
    def __init__(
        self,
        program: Program,
        callee: Callee,
        seed: int,
        runs: RunsMaker = Runs,
        traced: Loaded | None = None,
    ) -> None:
        """`traced` owns the code whose steps count most, if that is more than the target's package."""
        self._make_runs, self._traced = runs, traced or callee.types.loaded
        self._program, self._callee, self._seed = program, callee, seed
        self._loaded = callee.types.loaded
        self._conditions = Conditions(program, vars(self._loaded.module))
        self._corpus = Corpus()
        self._rounds = 0
        self._favoured: list[str] = []
        self._waiting: list[Values] = []

    def _values(self, graph: Node) -> Values | None:
        """`None` if no real run can be made of the graph."""
        if graph.get("placeholders"):
            return None
        try:
            given = values_of(self._loaded, graph)
            return [
                unshared(given[one.name]) if one.name in given else self._left_out(one)
                for one in self._callee.inputs
            ]
        except (InputError, RecursionError):
            return None

    def _left_out(self, one: Input) -> Any:
        """A witness leaves out a default that no text builds, and the class of a class method."""
        return one.shape.default if isinstance(one.shape, Defaulted) else self._callee.owner

    def _first_seeds(self) -> list[Values]:
        """The plainest input, the calls in `--like` and doctests, and one that keeps to every default."""
        callee = self._callee
        try:
            plainest = self._values(self._program.witness(initial_state(self._program), Model()).graph)
        except TooLargeError:
            return []
        if plainest is None:
            return []
        usual = {
            name: without_options(shape, value)
            for (name, shape, _), value in zip(callee.inputs, plainest, strict=True)
        } | callee.defaults()
        shapes = {name: shape for name, shape, _ in callee.inputs if not isinstance(shape, Pinned)}
        examples = [
            usual
            | {
                name: value
                for name, value in example.items()
                if name in shapes and is_of(shapes[name], value)
            }
            for example in callee.examples
        ]
        return [plainest, *(list(call.values()) for call in (*examples, usual))]

    def _further_seeds(self, start: Values) -> list[Values]:
        """A usual call, with one argument replaced by a value from the tests, or by a favoured word."""
        callee = self._callee
        name = callee.owner.__name__ if callee.how == "new" and callee.owner else callee.function.__name__
        chance, seeds = random.Random(self._seed), []
        for values in (self._favoured, literals_in_tests(self._loaded, name)):
            calls = [
                [*start[:at], value, *start[at + 1 :]]
                for value in values
                for at, one in enumerate(callee.inputs)
                if not isinstance(one.shape, Pinned) and surely_fits(one.shape, value)
            ]
            seeds += chance.sample(calls, min(len(calls), _MOST_FURTHER_SEEDS))
        return seeds

    def favour(self, words: list[str]) -> None:
        """Have these words tried more often than the code's others."""
        self._favoured = words
        self._corpus.words.groups.extend([words] * _WEIGHT_OF_FAVOURED if words else ())

    def run_round(self, seeds: Sequence[Witness], runs: int, seconds: float) -> Harvest:
        first = [] if self._rounds else self._first_seeds()
        if first:
            self._waiting = self._further_seeds(first[min(1, len(first) - 1)])
        further, self._waiting = self._waiting[:_SEEDS_A_ROUND], self._waiting[_SEEDS_A_ROUND:]
        given = [*(self._values(seed.graph) for seed in seeds), *further, *first]
        self._rounds += 1
        chance = random.Random(f"{self._seed} {self._rounds}")

        def job(refusals: list[str]) -> Iterator[Note]:
            with self._loaded.world.active():
                corpus = self._corpus
                tracer = Tracer(self._traced, corpus.is_fine, corpus.has_room("foreign"))
                maker = self._make_runs(self._callee, self._conditions, tracer, refusals)
                yield from Round(self._callee, maker, tracer, corpus, chance).run(given, runs, seconds)

        before = os.times()
        answers, is_whole = answers_from_child(job, seconds + 2 * SECONDS_FOR_SEEDS)
        after = os.times()
        cpu_seconds = (
            after.children_user + after.children_system - before.children_user - before.children_system
        )
        return self._harvest([Note(*answer) for answer in answers], len(seeds), cpu_seconds, is_whole)

    def _harvest(self, notes: list[Note], seed_count: int, cpu_seconds: float, is_whole: bool) -> Harvest:
        corpus, kept, failures = self._corpus, [], []
        for note in notes:
            corpus.feats.update(note.feats)
            if note.graph is None or (values := self._values(note.graph)) is None:
                continue
            if note.place is not None:
                corpus.places.add(tuple(note.place))
                failures.append(Witness({}, graph=note.graph))
            elif note.merit is not None:
                corpus.add(values, note.merit, note.has_returned)
            if note.merit == "step":
                kept.append(Witness({}, graph=note.graph))
        last = notes[-1] if notes else Note(0, 0, 0)
        seeds = [note.seed for note in notes if note.merit == "step"]
        has_progressed = None in seeds
        corpus.words = Words(*last.words or corpus.words)
        corpus.boldness /= 2 ** min(last.overstays + (not is_whole), _MOST_HALVINGS)
        corpus.traced[corpus.is_fine] = len(corpus.inputs["step"])
        # Fine tracing is slow, so it gets one round in three, and only while lines give nothing new.
        corpus.is_fine = corpus.is_fine if has_progressed else self._rounds % 3 == 1
        return Harvest(
            runs=max(last.runs, 1),
            cpu_seconds=cpu_seconds,
            kept=kept,
            failures=failures,
            useful_seeds=frozenset(seed for seed in seeds if seed is not None and seed < seed_count),
            has_progressed=has_progressed,
            is_futile=not last.told and (is_whole or not corpus.inputs["step"]),
        )
