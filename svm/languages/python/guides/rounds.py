"""One round of real runs, as it goes in a guarded child."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from svm.languages.python.audit.scalars import Scalars
from svm.languages.python.guides.changing import Changer
from svm.languages.python.guides.corpus import Corpus, Merit, Values, feats_of
from svm.languages.python.guides.parts import unshared
from svm.languages.python.guides.running import Ending, Runs
from svm.languages.python.guides.shrinking import shrunk
from svm.languages.python.guides.tracing import Tracer
from svm.languages.python.guides.vocabulary import Vocabulary, Words
from svm.languages.python.host import runner
from svm.languages.python.host.graph import Node
from svm.languages.python.target.callee import Callee, Pinned
from svm.languages.python.target.harness import witness_of

SECONDS_FOR_SEEDS = 0.25
"""How far seeds may overrun a round, since those that are not run are lost."""
_CHANGES_IN_A_ROW = 4
_SHARE_TO_SHORTEN = 0.25
_STEPS_TO_SHORTEN = 20_000  # On a slow function, one input could take a whole round.
_RUNS_BETWEEN_NOTES = 512
_RUNS_TO_GIVE_UP = 300


class Note(NamedTuple):
    """What a child tells its parent as it goes, since a run may end it at any moment."""

    runs: int
    told: int
    """How many of the runs told anything."""
    overstays: int
    feats: Sequence[int] = ()
    graph: Node | None = None
    """An input, which has either a merit or a place."""
    merit: Merit | None = None
    has_returned: bool = False
    seed: int | None = None
    """Its position, if it is a seed."""
    place: Sequence[Any] | None = None
    """The kind, file and line of its failure."""
    words: Words | None = None


class Round:
    def __init__(
        self, callee: Callee, runs: Runs, tracer: Tracer, corpus: Corpus, chance: random.Random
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
        self._vocabulary = Vocabulary(chance, corpus.words)
        self._runs, self._tracer = runs, tracer
        self._changer = Changer(Scalars(callee.function, chance), self._vocabulary)
        self._changer.boldness = corpus.boldness
        self._told = self._runs_to_shorten = 0

    def run(self, seeds: Sequence[Values | None], most_runs: int, seconds: float) -> Iterator[Note]:
        clock, corpus, runs = time.monotonic, self._corpus, self._runs
        deadline = clock() + seconds
        random.seed(self._chance.random())  # This is the program's own source, and results are to repeat.
        runner.set_limits(self._callee.types.options)
        for values in (*corpus.inputs["step"], *corpus.inputs["return"]):
            self._lend(values)
        with self._callee.types.loaded.stage.run(), runs.timed():
            if usual := corpus.draw(self._chance) or next(filter(None, reversed(seeds)), None):
                runs.warm_up(usual)
            yield from self._catch_up()
            # The last seeds are the most usual, and of two inputs that take a step, the first is kept.
            usable = [(position, seed) for position, seed in enumerate(seeds) if seed is not None][::-1]
            for position, seed in usable:
                if runs.count < most_runs and clock() < deadline + SECONDS_FOR_SEEDS:
                    yield from self._try(seed, position)
            noted = 0
            while self._free and runs.count < most_runs and clock() < deadline and not self._is_futile():
                start = corpus.draw(self._chance) or (self._chance.choice(usable)[1] if usable else None)
                if start is None:
                    break
                yield from self._try_changes(start, min(_CHANGES_IN_A_ROW, most_runs - runs.count))
                if runs.count > noted + _RUNS_BETWEEN_NOTES:
                    noted = runs.count
                    yield self._note()
        yield self._note(words=corpus.words)

    def _is_futile(self) -> bool:
        return (
            not self._told and self._runs.count > _RUNS_TO_GIVE_UP and not self._callee.types.options.assume
        )

    def _catch_up(self) -> Iterator[Note]:
        """Trace the inputs that were kept under the other kind of tracing, so that they do not look new."""
        corpus = self._corpus
        for values in corpus.inputs["step"][corpus.traced[corpus.is_fine] :]:
            ending = self._runs.run(values)
            new = corpus.new_feats(self._tracer, ending is not None and ending.error is None)
            yield self._note(feats=self._absorbed(new))

    def _absorbed(self, new: dict[Merit, set[int]]) -> list[int]:
        feats = [feat for group in new.values() for feat in group]
        self._corpus.feats.update(feats)
        return feats

    def _try_changes(self, values: Values, count: int) -> Iterator[Note]:
        for _ in range(count):
            at, values = self._draws[int(self._chance.random() * len(self._draws))], list(values)
            try:
                values[at] = self._changer.changed(self._shapes[at], values[at])
            except Exception:  # The type has no value to draw, or the unknowns drawn do not fit together.
                self._runs.count += 1
                continue
            yield from self._try(values)

    def _note(self, **found: Any) -> Note:
        return Note(self._runs.count, self._told, self._runs.overstays, **found)

    def _try(self, values: Values, seed: int | None = None) -> list[Note]:
        tracer, corpus = self._tracer, self._corpus
        ending = self._runs.run(values)
        while tracer.first_calls:
            self._vocabulary.learn(*tracer.first_calls.pop())
        if ending is None:
            return []
        self._told += 1
        has_returned = ending.error is None
        if not has_returned:
            tracer.note_kind(type(ending.error))
        new = corpus.new_feats(tracer, has_returned)
        if not new:
            return []
        merit, feats = next(iter(new)), self._absorbed(new)
        failures = self._failure(values, ending)
        if not corpus.has_room(merit):
            return [self._note(feats=feats), *failures]
        if merit != "foreign":
            values = self._shortened(values, merit, new[merit], has_returned)
        if merit in ("step", "return"):
            self._lend(values)
        corpus.add(values, merit, has_returned)
        graph = self._graph(values)
        return [
            self._note(feats=feats, graph=graph, merit=merit, has_returned=has_returned, seed=seed),
            *failures,
        ]

    def _shortened(self, values: Values, merit: Merit, feats: set[int], must_return: bool) -> Values:
        """A short input is quick to run and to follow, and each change to it counts for more."""

        steps = 0

        def does_as_much(candidate: Values) -> bool:
            nonlocal steps
            if steps > _STEPS_TO_SHORTEN:
                return False
            ending = self._runs.run(candidate)
            steps += len(self._tracer.own)
            if ending is None or (must_return and ending.error is not None):
                return False
            return feats <= feats_of(merit, self._tracer)

        before = self._runs.count
        if self._runs_to_shorten <= _SHARE_TO_SHORTEN * before:
            values = shrunk(self._shapes, values, self._defaults, does_as_much, only_shorter=True)
        self._runs_to_shorten += self._runs.count - before
        return values

    def _failure(self, values: Values, ending: Ending) -> list[Note]:
        runs = self._runs
        place = runs.place_of_failure(ending)
        if place is None or place in self._corpus.places:
            return []
        self._corpus.places.add(place)
        values = shrunk(
            self._shapes, values, self._defaults, lambda each: runs.place_of_failure(runs.run(each)) == place
        )
        return [self._note(graph=self._graph(values), place=place)]

    def _lend(self, values: Values) -> None:
        for at in self._free:
            self._changer.keep(self._shapes[at], values[at])

    def _graph(self, values: Values) -> Node:
        named = {one.name: unshared(value) for one, value in zip(self._callee.inputs, values, strict=True)}
        return witness_of(self._callee, named, ()).graph
