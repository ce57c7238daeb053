"""The outside world as the VM has it: each question that a stand-in asks is answered by an input."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from types import FunctionType, GenericAlias, SimpleNamespace
from typing import Any, NamedTuple, NoReturn, cast

from svm.errors import InputError
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.files import is_library
from svm.languages.python.host.graph import MAKER_OF, Node
from svm.languages.python.host.outside_world import C, F, Outside
from svm.languages.python.host.witness import Answers, source_text
from svm.languages.python.inputs.basic import NONE, Between, OneOf
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.inputs.loose import Loose
from svm.languages.python.inputs.outside_text import (
    ASSUMED_OF_TEXT,
    DOCUMENTS,
    NOT_JSON,
    OUTSIDE_TEXT,
    any_document,
    as_document,
    json_in,
)
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.runtime.acceptance import agree
from svm.languages.python.runtime.calls import call_library, give_up
from svm.languages.python.runtime.cores import CORE, Core, note_beyond
from svm.languages.python.runtime.real_calls import library_of
from svm.languages.python.runtime.registry import Primitive, interpreted, lazy_primitive
from svm.languages.python.values.base import is_plain
from svm.languages.python.values.doubts import doubt
from svm.languages.python.values.draws import next_turn
from svm.languages.python.values.effects import tell
from svm.languages.python.values.exceptions import host_call, throw_object
from svm.languages.python.values.host_attributes import writes_to
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import Memory, Slot, slot
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION
from svm.terms.term import Value

_CELL = Loose([Between(-(2**63), 2**63 - 1), OUTSIDE_TEXT, NONE], "a column's value")
_LARGEST_SHIPPED_FILE = 2**20
_LONGEST_TOLD = 300
_ASSUMED_OF_TEXT_SENT = "text that is handed to the outside world has no lone surrogate"

_ASSUMED_OF_ERRORS = (
    "nothing depends on the message, `args`, file names, traceback, cause or context of an error from outside"
)
_ASSUMED_OF_LIBRARIES = (
    "no code is patched in a library that reaches the outside world, and what it gives is used only through"
    " its own attributes and operators"
)


class _Asked(NamedTuple):
    adapter: str
    question: str
    about: Value
    shape: Shape
    place: Place
    usual: Value


class Question(NamedTuple):
    """What a path has asked, with the names that its model gives to what it is about."""

    text: str
    about: Any
    shape: Shape
    place: Place
    answer: Any
    is_usual: bool
    """Whether the answer is that nothing special happened."""


class _Choice(OneOf):
    """One of some phrases, each of which completes the question to a sentence."""

    def __init__(self, phrases: tuple[str, ...]) -> None:
        super().__init__("choice", phrases)
        self._labels = [f"$ {phrase}" for phrase in phrases]


class _Settled(Shape):
    """An answer that the path has made from others."""

    def __init__(self, value: Value) -> None:
        self.name, self._value = "answer", value

    def example(self, view: View, place: Place) -> Any:
        return view.concrete(self._value)


_ASKED: Slot[tuple[_Asked, ...]] = slot("questions to the outside world", ())
_USED: Slot[tuple[str, ...]] = slot("adapters that stood in", (), is_memo=True)
QUESTION_SLOTS = (_ASKED.family, _USED.family)


class Asking:
    """The stand-ins and models of one program's adapters."""

    def __init__(self, types: Types, target: Callable[[], FunctionType]) -> None:
        self._types, self._world, self._target = types, types.loaded.world, target
        self.is_on = True
        """While it is off, the outside world is left to real runs."""
        self.has_stood_in = self.has_stood_for_a_database = False
        """Whether some path has met a stand-in for the outside world."""
        self._stand_ins: dict[int, tuple[str, object, Callable[..., Any]]] = {}
        """By the id of what it replaces: the adapter, that very thing, and the stand-in."""
        self._readers: dict[str, tuple[str, Callable[[], Any]]] = {}
        """The same by the name of an attribute of `sys`."""
        self._agreements: dict[tuple[int, int, tuple[str, ...]], bool] = {}
        """By that id and the form of a call: whether the stand-in takes it just if the real thing does."""
        self._model_finders: list[Callable[[Any], Callable[..., Any] | None]] = []
        self._defined: set[str] = set()
        self._real_libraries: set[str] = set()
        self._shapes: dict[str, Shape] = {}
        """The shape of the answer to each question that some path has asked."""

    def define(self) -> None:
        """Take in the adapters that the world has gained."""
        if self._types.edition == FIRST_EDITION:
            return
        self._model_finders = [each.model for each in self._world.adapters.values() if each.model]
        new = {}
        for name, adapter in self._world.adapters.items():
            self._real_libraries |= {*adapter.runs_for_real} - {self._types.loaded.package}
            if name not in self._defined and adapter.stand_ins is not None:
                new[name] = adapter.stand_ins
        if not new:
            return
        self._defined.update(new)
        with self._world.active():
            for name, define_stand_ins in new.items():
                # With a release of the library that lacks something, the rest of it is not modelled.
                with suppress(ImportError, AttributeError):
                    define_stand_ins(self._outside_for(name))

    def _outside_for(self, adapter: str) -> Outside:
        def stands_in(owner: object, *names: str) -> Callable[[F], F]:
            return functools.partial(self._register, adapter, owner, names)

        def makes(*classes: type) -> Callable[[F], F]:
            return functools.partial(self._register_maker, adapter, classes)

        outside = SimpleNamespace(
            is_real=False,
            TEXT=OUTSIDE_TEXT,
            VALUE=_CELL,
            stands_in=stands_in,
            models=stands_in,
            makes=makes,
            core=_core,
            answer=Primitive(functools.partial(self._answer, adapter)),
            turn=Primitive(_turn),
            tell=Primitive(tell, 1),
            suspect=Primitive(tell, 1),
            throw=Primitive(_throw),
            decline=Primitive(_decline),
            assume=_assume,
            mark=Primitive(lambda svm, reason: svm.mark(reason)),
            beyond=Primitive(note_beyond),
            doubt=Primitive(doubt),
            shipped=Primitive(self._shipped),
            is_known=Primitive(lambda svm, value: is_plain(value)),
            as_document=Primitive(self._as_document),
            settle=Primitive(functools.partial(_settle, adapter)),
            note=Primitive(lambda svm, assumption: self._types.notes.setdefault(assumption)),
            bare=Primitive(lambda svm, cls: svm.create_object(cls, {"args": ()})),
            on_host=self._on_host,
            for_real=_for_real,
        )
        return cast(Outside, outside)

    def _on_host(self, function: Callable[..., Any]) -> Primitive:
        def run(svm: SVM, *args: Value) -> Value:
            with self._world.active():
                return host_call(svm, function, *args)

        return Primitive(run)

    def _register(self, adapter: str, owner: object, names: tuple[str, ...], stand_in: F) -> F:
        for name in names:
            real = inspect.getattr_static(owner, name)
            real = real.__func__ if isinstance(real, classmethod) else real
            if owner is sys and not callable(real):
                self._readers[name] = adapter, stand_in
            else:
                self._stand_ins[id(real)] = adapter, real, stand_in
        return stand_in

    def _register_maker(self, adapter: str, classes: tuple[type, ...], maker: F) -> F:
        setattr(maker, MAKER_OF, adapter)
        self._world.makers[maker.__name__] = maker
        self._types.makers |= dict.fromkeys(classes, maker)
        return maker

    def note_maker(self, maker: object) -> None:
        """What it makes is a stand-in, even if the path never asks it a question."""
        self.has_stood_for_a_database |= self._world.adapters[getattr(maker, MAKER_OF)].stands_for_a_database

    def stand_in(
        self, svm: SVM, function: object, count: int, keywords: Iterable[str]
    ) -> Callable[..., Any] | None:
        """What the VM calls in the place of this host callable, if anything, given `count` arguments."""
        found = self._stand_ins.get(id(function))
        if found is None:
            return next(filter(None, (find(function) for find in self._model_finders)), None)
        if isinstance(found[2], FunctionType) and svm.function.meta is python_of(svm).routines.of(found[2]):
            return None  # A model may fall back on what it replaces.
        stand_in = self._use(svm, found[0], found[2])
        if stand_in is not None and self._world.adapters[found[0]].assumption is not None:
            form = id(function), count, tuple(keywords)
            if form not in self._agreements:
                self._agreements[form] = agree(function, stand_in, *form[1:])
            if not self._agreements[form]:
                note_beyond(svm, f"{getattr(function, '__name__', 'a call')}() with such arguments")
        return stand_in

    def runs_for_real(self, function: object) -> bool:
        return bool(self._real_libraries) and library_of(function) in self._real_libraries

    def has_answered(self, memory: Memory) -> bool:
        return bool(memory.get(_USED))

    def untold(self, memory: Memory) -> list[str]:
        """Why not all that a path did to the outside world can be compared."""
        silent = [name for name in memory.get(_USED) if not self._world.adapters[name].tells_effects]
        return [f"what is done through {name.replace('_', ' ')} is not compared" for name in silent]

    def replaces(self, function: object) -> bool:
        return id(function) in self._stand_ins

    def reader(self, svm: SVM, name: str) -> Callable[[], Any] | None:
        """What the VM calls for the value of this attribute of `sys`, if anything."""
        found = None if name in writes_to(svm, sys) else self._readers.get(name)
        return found and self._use(svm, *found)

    def _use(self, svm: SVM, name: str, stand_in: F) -> F | None:
        if self._world.adapters[name].assumption is not None and not self.is_on:
            return None
        self._note_use(svm, name)
        return stand_in

    def _note_use(self, svm: SVM, name: str) -> None:
        assumption = self._world.adapters[name].assumption
        if assumption is not None and name not in svm.get(_USED):
            self._types.notes |= dict.fromkeys((assumption, _ASSUMED_OF_TEXT_SENT, _ASSUMED_OF_LIBRARIES))
            self.has_stood_in = True
            self.has_stood_for_a_database |= self._world.adapters[name].stands_for_a_database
            svm.set(_USED, (*svm.get(_USED), name))

    def _answer(
        self, adapter: str, svm: SVM, question: str, kind: Any, usual: Value = None, about: Value = None
    ) -> Value:
        if type(question) is not str:  # A loop's summary may have widened a counter in it.
            svm.hand_over("a question to the outside world that is not fixed is not modelled")
        self._note_use(svm, adapter)
        asked = svm.get(_ASKED)
        place = Place(question.replace("{}", _name_of(svm, about, asked)))
        shape = self._types.once(
            ("answer", place, id(kind) if isinstance(kind, Shape) else kind), lambda: self._shape(kind, usual)
        )
        if all(each.place != place for each in asked):
            svm.set(_ASKED, (*asked, _Asked(adapter, question, about, shape, place, usual)))
        self._shapes.setdefault(place.name, shape)
        return shape.value(place)

    def _shape(self, kind: Any, usual: Value) -> Shape:
        if type(kind) is range:
            return Between(kind.start, kind.stop - 1, usual)
        if type(kind) is tuple:
            return _Choice(kind)
        shape = self._types.shape(kind, {})
        if kind is not bool:
            self._types.notes[ASSUMED_OF_TEXT] = None
        return shape

    def _document_at(self, place: Place) -> Shape:
        recorded = self._types.learning.document(self._target(), place.name)
        if recorded is None:
            self._types.notes["JSON from outside is an object or an array"] = None
        return recorded or any_document()

    def _as_document(self, svm: SVM, value: Value) -> tuple[Value, ...] | None:
        def shape_at(place: Place) -> Shape:
            shape = self._document_at(place)
            if shape is not any_document():
                doubt(svm, "every recorded answer may have had the key", kind="KeyError")
            return shape

        return as_document(svm, value, shape_at)

    def recorded_entries(self, answers: dict[str, Any]) -> Entries:
        """The unknowns that give the answers of a recorded call."""
        for question, answer in answers.items():
            if isinstance(answer, dict):
                table = self._types.shape(GenericAlias(dict, (OUTSIDE_TEXT, OUTSIDE_TEXT)), {})
                yield from table.entries(Place(question), answer)
            else:
                document = self._types.learning.document(self._target(), question)
                yield from OUTSIDE_TEXT.entries(Place(question), answer, document)

    def _shipped(self, svm: SVM, path: Value) -> bytes | bool | None:
        if type(path) is str and path in (".", "..", "/"):
            return True
        if type(path) is not str or not os.path.isabs(path):
            return None
        if not os.path.exists(path):
            return False if "\0" not in path and is_library(path) else None
        roots = tuple(os.path.join(root, "") for root in python_of(svm).loaded.world.folders)
        if not (os.path.join(path, "").startswith(roots) or is_library(path)):
            return None
        self._types.notes[
            "files that lie beside the code, and are named by absolute paths, stay as they are"
        ] = None
        if os.path.isdir(path):
            return True
        if (
            not os.path.isfile(path)
            or os.path.getsize(path) > _LARGEST_SHIPPED_FILE
            or not os.access(path, os.R_OK)
        ):
            _decline(svm, f"reading {path}")
        with open(path, "rb") as file:
            return file.read()

    def questions(self, view: View) -> Iterator[Question]:
        for _, question, about, shape, place, usual in view.memory.get(_ASKED):
            subject, answer = view.concrete(about), view.input(shape, place)
            is_usual = answer is False or answer == (
                shape.options[0] if isinstance(shape, _Choice) else usual
            )
            yield Question(question.replace("{}", repr(subject)), subject, shape, place, answer, is_usual)

    def answers(self, view: View) -> Answers | None:
        """What one path was told, under the view's model."""
        used = view.memory.get(_USED)
        adapters = [self._world.adapters[name] for name in used]
        if not used:
            return None
        values, words = {}, list[str]()
        for asked in view.memory.get(_ASKED):
            question = asked.question.replace("{}", repr(view.concrete(asked.about)))
            values[question] = view.input(asked.shape, asked.place)
            words += self._words(view, adapters, question, values[question], asked)
        return Answers(used, values, [text[:_LONGEST_TOLD] for text in words])

    def _words(
        self, view: View, adapters: list[Adapter], question: str, value: Any, asked: _Asked
    ) -> Iterator[str]:
        patch = next((each.patches[question] for each in adapters if question in each.patches), None)
        if patch is not None:
            yield from patch.words(value)
        elif type(value) is bool:
            yield from [question] * value
        elif isinstance(asked.shape, _Choice):
            yield f"{question} {value}"
        elif view.memory.get(DOCUMENTS[asked.place]) is not None:
            yield f"{question} is not JSON" if value == NOT_JSON else f"{json_in(question)} is {value}"
        elif asked.usual is None or value != asked.usual:
            yield f"{question} is {source_text(self._types.loaded, value)}"

    def entries(self, outside: Node) -> Entries:
        """The unknowns that give a witness's answers, for the questions that some path has asked."""
        with suppress(InputError):
            values = values_of(
                self._types.loaded, {"inputs": outside["answers"], "objects": outside["objects"]}
            )
            for question in values.keys() & self._shapes.keys():
                yield from self._shapes[question].entries(Place(question), values[question])


def _name_of(svm: SVM, about: Value, asked: tuple[_Asked, ...]) -> str:
    """How the names of unknowns say what a question is about. Two unknown texts may be described alike."""
    if about is None or type(about) is str:
        return repr(about)
    earlier = list({id(each.about): None for each in asked if each.about is not None})
    number = earlier.index(id(about)) if id(about) in earlier else len(earlier)
    return f"path #{number + 1}"


def _core(
    noun: str, real: type, exact: str, plausible: str = "", inner: dict[str, str] | None = None
) -> Callable[[C], C]:
    def register(cls: C) -> C:
        # A `with` statement reads its two methods as attributes, where other operators do not.
        names = {*exact.split(), "__enter__", "__exit__"}
        if "__class__" in vars(cls) or (real is not object and issubclass(cls, real)):
            names.add("__class__")
        if issubclass(cls, BaseException):
            names |= {name + sign for name in vars(BaseException) for sign in ("", "=")}
            names.remove("__dict__")
        uses = {(module, name) for module, text in (inner or {}).items() for name in text.split()}
        setattr(cls, CORE, Core(noun, real, frozenset(names), frozenset(plausible.split()), frozenset(uses)))
        return Outside.core(cast(Outside, SimpleNamespace(lacks=_lacks)), noun, real, exact)(cls)

    return register


@interpreted
def _lacks(*operands: object) -> None:
    give_up("this operation on a stand-in")


def _for_real(function: Callable[..., Any], name: str) -> Primitive:
    return Primitive(lambda svm, *args, **kwargs: call_library(svm, function, args, kwargs, name))


def _settle(adapter: str, svm: SVM, question: str, value: Value) -> None:
    others = [each for each in svm.get(_ASKED) if each.question != question and each.adapter != adapter]
    svm.set(_ASKED, (*others, _Asked(adapter, question, None, _Settled(value), Place(question), None)))


def _turn(svm: SVM, noun: str) -> str:
    count = next_turn(svm, f"outside {noun}")
    return f"the {noun}" if count == 1 else f"{noun} {count}"


def _throw(svm: SVM, error: Value) -> NoReturn:
    python_of(svm).types.notes[_ASSUMED_OF_ERRORS] = None
    throw_object(svm, error, is_usual=True)


def _decline(svm: SVM, what: Value) -> NoReturn:
    svm.hand_over(f"{what if type(what) is str else 'this use of the outside world'} is not modelled")


@interpreted
def _assume(condition: object) -> None:
    if not condition:
        _drop()


_drop = lazy_primitive(lambda svm: svm.drop("the outside world never answers so"))
