"""What one program has learned of its types, from which source, and how a state file carries that."""

from __future__ import annotations

import ast
import functools
import inspect
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any, NamedTuple

from svm.errors import InputError
from svm.languages.python.host.importer import Loaded
from svm.languages.python.learning.callers import from_callers
from svm.languages.python.learning.declared import from_docstring, from_stub_file
from svm.languages.python.learning.guesses import guesses_for, keywords_guess
from svm.languages.python.learning.records import Call, calls_of
from svm.languages.python.learning.sketches import Seen, Sketch, Sketcher, container, is_opaque
from svm.languages.python.learning.uses import Use, uses_of

STUB_FILE, RECORDS = "its stub file", "recorded calls"
REAL_CALL = "a real call that its annotation cannot express"
"""A type from this source takes the place of the annotation."""
_Parameter = inspect.Parameter


class Learned(NamedTuple):
    sketch: Sketch
    source: str
    """It completes "going by ..."."""

    @property
    def is_guess(self) -> bool:
        return self.source not in (STUB_FILE, RECORDS, REAL_CALL)


class Subject(NamedTuple):
    """A parameter whose type is wanted. For `*args` and `**kwargs`, that is the type of the whole."""

    function: FunctionType
    owner: type | None
    parameter: inspect.Parameter
    key: str
    """Its name, after that of the class if it is an input's constructor's."""


def saved_knowledge(text: str | None) -> dict[str, Any] | None:
    """What `Options.learned` holds."""
    try:
        saved = None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the saved types are damaged: {error}") from None
    if not isinstance(saved, dict | None):
        raise InputError("the saved types are damaged: they are no JSON object")
    return saved


class Knowledge:
    """With `saved`, as from a state file, no record is read. `chosen` replaces the first guesses."""

    def __init__(self, loaded: Loaded, saved: dict[str, Any] | None, chosen: Mapping[str, Learned]) -> None:
        self._loaded, self._reads_records = loaded, saved is None
        try:
            types = {
                key: Learned(each["type"], str(each["source"]))
                for key, each in (saved or {}).get("types", {}).items()
            }
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"the saved types are damaged: {error!r}") from None
        self._given = types | dict(chosen)
        self.used: dict[str, Learned] = {}
        self.other_guesses: dict[str, list[Learned]] = {}
        self.skipped: dict[str, None] = {}
        """Why records were passed over."""
        self._calls: dict[FunctionType, list[Call]] = {}

    def to_json(self) -> dict[str, Any]:
        types = {key: {"type": sketch, "source": source} for key, (sketch, source) in self.used.items()}
        return {"types": types} if types else {}

    @contextmanager
    def reading_records(self) -> Iterator[None]:
        """Leaves the block with a note if a record turns out to be of no use."""
        try:
            yield
        except InputError as error:
            self.skipped[f"a record was skipped: {error}"] = None
        except (AttributeError, LookupError, TypeError, RecursionError) as error:
            self.skipped[f"a record was skipped: it is damaged ({error!r})"] = None

    def calls(self, function: FunctionType) -> list[Call]:
        if function not in self._calls:
            self._calls[function] = []
            with self.reading_records():
                self._calls[function] = calls_of(function) if self._reads_records else []
        return self._calls[function]

    def knows(self, subject: Subject) -> bool:
        """Whether a record or a state file has anything on the parameter."""
        function, _, _, key = subject
        return key in self._given or bool(self.calls(function))

    def overrides(self, subject: Subject) -> bool:
        return subject.key in self._given and self._given[subject.key].source == REAL_CALL

    def sketch_of(self, subject: Subject, values: Sequence[Seen], all_keys: bool = False) -> Sketch:
        """The type that a parameter's real values have in common. `all_keys` makes each dict a record."""
        function, _, parameter, _ = subject
        return self._sketcher(function, all_keys or parameter.kind is _Parameter.VAR_KEYWORD).sketch(values)

    def stated(self, subject: Subject) -> Iterator[Learned]:
        """What a stub file and then the records say."""
        function, _, parameter, key = subject
        if key in self._given:
            yield from [self._given[key]] * (not self._given[key].is_guess)
            return
        if (sketch := from_stub_file(function, parameter.name)) is not None:
            yield Learned(_collected(parameter, sketch), STUB_FILE)
        recorded = None
        with self.reading_records():
            values = [call.argument(parameter.name) for call in self.calls(function)]
            recorded = self.sketch_of(subject, values) if any(map(_tells_a_type, values)) else None
        if recorded is not None and not is_opaque(recorded):
            yield Learned(recorded, RECORDS)

    def guessed(self, subject: Subject) -> list[Learned]:
        """By the docstring, by the callers, and then by what the body does."""
        function, owner, parameter, key = subject
        if key in self._given:
            return [self._given[key]]
        use = uses_of(function, owner, self._loaded.world.text_of).get(parameter.name, Use())
        if parameter.kind is _Parameter.VAR_KEYWORD:
            return [Learned(keywords_guess(use), "its use")]
        of_class = owner.__doc__ if owner and function.__name__ == "__init__" else None
        docstring = "\n".join(filter(None, (function.__doc__, of_class)))
        is_star = parameter.kind is _Parameter.VAR_POSITIONAL
        found = [
            (from_docstring(docstring, parameter.name, function.__module__), "the docstring"),
            (
                None
                if is_star
                else from_callers(self._loaded, function, parameter.name, self._sketcher(function)),
                "its callers",
            ),
            *((each, "its use") for each in guesses_for(use.items() if is_star else use)),
        ]
        return [
            Learned(_collected(parameter, sketch), source) for sketch, source in found if sketch is not None
        ]

    def document(self, target: FunctionType, question: str) -> Learned | None:
        """The type of the JSON in the recorded answers to a question."""
        if question in self._given:
            return self._given[question]
        return type_of_documents(call.answers.get(question) for call in self.calls(target))

    def _sketcher(self, function: FunctionType, all_keys: bool = False) -> Sketcher:
        if all_keys:
            return Sketcher(_Everything())
        try:
            return Sketcher(_literals(self._loaded.world.text_of(function.__code__.co_filename)))
        except (InputError, SyntaxError):
            return Sketcher(())


def type_of_documents(texts: Iterable[Any]) -> Learned | None:
    """The type of those of the texts that are JSON."""
    documents = []
    for text in texts:
        with suppress(TypeError, ValueError, RecursionError):
            documents.append(Seen.of(json.loads(text)))
    sketcher = Sketcher(_Everything(), may_lack_keys=True)
    return Learned(sketcher.sketch(documents), RECORDS) if documents else None


class _Everything:
    def __contains__(self, item: object) -> bool:
        return True


@functools.lru_cache(maxsize=16)
def _literals(text: str) -> frozenset[str]:
    constants = (node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
    return frozenset(value for value in constants if type(value) is str)


def _tells_a_type(value: Seen) -> bool:
    """An empty container does not."""
    return bool(value.resolved().node.get("items", True))


def _collected(parameter: inspect.Parameter, sketch: Sketch) -> Sketch:
    if parameter.kind is _Parameter.VAR_KEYWORD:
        return container("dict", "str", sketch)
    return container("tuple", sketch) if parameter.kind is _Parameter.VAR_POSITIONAL else sketch
