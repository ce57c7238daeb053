"""The shapes of parameters that no annotation serves, and what a report says of them."""

from __future__ import annotations

from types import FunctionType

from svm.errors import InputError
from svm.languages.python.inputs.annotations import Annotations
from svm.languages.python.inputs.basic import NONE, Unknown
from svm.languages.python.inputs.outside_text import OUTSIDE_TEXT
from svm.languages.python.inputs.sketched import Builder, Sketched
from svm.languages.python.learning.knowledge import Knowledge, Learned, Subject
from svm.languages.python.learning.sketches import Sketch
from svm.languages.python.values.shapes import Shape
from svm.options import FIRST_EDITION

_ONLY_THE_DEFAULT = Learned({"opaque": "default"}, "its use")


class Learning:
    def __init__(self, annotations: Annotations, builder: Builder, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.guesses: dict[str, str] = {}
        """The name of each guessed type, by its parameter."""
        self._annotations, self._builder = annotations, builder
        self._sketched = Sketched(annotations, builder)
        self._is_on = annotations.edition != FIRST_EDITION

    def shape(self, sketch: Sketch) -> Shape:
        return self._sketched.shape(sketch)

    def stated(self, subject: Subject) -> Shape | None:
        """By a stub file or by the records."""
        for learned in self.knowledge.stated(subject) if self._is_on else ():
            with self.knowledge.reading_records():
                shape = self._sketched.shape(learned.sketch)
                if not isinstance(shape, Unknown):
                    return self._taken(subject, learned, shape)
        return None

    def guessed(self, subject: Subject) -> Shape | None:
        """The likeliest type. The others are kept for `guessing` to try."""
        left = self.knowledge.guessed(subject) if self._is_on else []
        if subject.parameter.default is not subject.parameter.empty and len(left) > 1:
            left.append(_ONLY_THE_DEFAULT)
        while left:
            learned = left.pop(0)
            try:
                shape = self._sketched.shape(learned.sketch)
            except InputError:
                continue
            if not isinstance(shape, Unknown):
                self.knowledge.other_guesses.setdefault(subject.key, left)
                self.guesses[subject.key] = shape.name
                return self._taken(subject, learned, shape)
            if learned == _ONLY_THE_DEFAULT:
                self.knowledge.used[subject.key] = learned
        return None

    def _taken(self, subject: Subject, learned: Learned, shape: Shape) -> Shape:
        self.knowledge.used[subject.key] = learned
        verb = "is guessed to be" if learned.is_guess else "is"
        self._annotations.notes[f"{subject.key} {verb} {shape.name}, going by {learned.source}"] = None
        return self._annotations.union([shape, NONE]) if subject.parameter.default is None else shape

    def document(self, target: FunctionType, question: str) -> Shape | None:
        """The JSON that was recorded as the answer to a question, with any values and any keys missing."""
        with self.knowledge.reading_records():
            if (learned := self.knowledge.document(target, question)) is not None:
                shape = Sketched(self._annotations, self._builder, OUTSIDE_TEXT).shape(learned.sketch)
                self.knowledge.used[question] = learned
                self._annotations.notes[f"the JSON in {question} has the types that were recorded"] = None
                return shape
        return None
