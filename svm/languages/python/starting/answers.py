"""Gives a path the answers that the outside world and the clock gave a real call."""

from __future__ import annotations

import json
import os
from collections import Counter
from contextlib import suppress
from typing import Any

from svm.languages.python.adapters.asking import Question
from svm.languages.python.host.draws import CALENDAR_SOURCES
from svm.languages.python.inputs.outside_text import OUTSIDE_TEXT
from svm.languages.python.learning.knowledge import Learned, type_of_documents
from svm.languages.python.program import PythonProgram
from svm.languages.python.starting.calls import RealCall
from svm.languages.python.values.draws import DRAWS
from svm.languages.python.values.shapes import Entries
from svm.machine.state import ExecutionState
from svm.terms.term import Term
from symdb_recorder.arguments import ROOMY_LIMITS
from symdb_recorder.secrets import has_secret_name, without_secrets

_CLOCKS = ("time.time", "time.time_ns")


def questions_of(program: PythonProgram, state: ExecutionState) -> list[Question]:
    return list(program.outside.questions(program.view_of_inputs(state, state.path.model)))


def document_types(questions: list[Question], call: RealCall) -> dict[str, Learned]:
    """The type of each real answer that is a JSON document, by the name of its unknowns."""
    texts = {each.place.name: _real_answer(call, each) for each in questions if each.shape is OUTSIDE_TEXT}
    documents = {name: text for name, text in texts.items() if str(text).lstrip().startswith(("{", "["))}
    return {name: found for name, text in documents.items() if (found := type_of_documents([text]))}


def real_answers(program: PythonProgram, questions: list[Question], call: RealCall) -> Entries:
    for question in questions:
        answer = _real_answer(call, question)
        if answer is not None and question.shape is OUTSIDE_TEXT:
            document = program.types.learning.document(program.callee.function, question.place.name)
            yield from OUTSIDE_TEXT.entries(question.place, answer, document)
        elif answer is not None:
            yield from question.shape.entries(question.place, answer)


def real_time(state: ExecutionState, call: RealCall) -> Entries:
    """The unknowns by which each reading of the clock gives the time at which the call began."""
    if call.time is None:
        return
    turns: Counter[str] = Counter()
    for source, value in state.memory.get(DRAWS):
        turns[source] += 1
        if source in _CLOCKS and type(value) is Term:
            yield value, int(call.time * 10**9) if source.endswith("_ns") else call.time
        elif source in CALENDAR_SOURCES:
            from svm.languages.python.models.stdlib.date_inputs import entries_of_present

            yield from entries_of_present(source, turns[source], call.time)


def made_up(program: PythonProgram, state: ExecutionState, call: RealCall) -> list[str]:
    """What the path was told that the real call is not known to have been."""
    found = []
    for question in questions_of(program, state):
        answer = _real_answer(call, question)
        if not (question.is_usual if answer is None else _is_same(question.answer, answer)):
            found.append(question.text)
    known = () if call.time is None else (*_CLOCKS, *CALENDAR_SOURCES)
    found += [f"{source}()" for source, _ in state.memory.get(DRAWS) if source not in known]
    return list(dict.fromkeys(found))


def _is_same(given: Any, real: Any) -> bool:
    with suppress(TypeError, ValueError):  # A witness spells a document in its own way.
        return bool(json.loads(given) == json.loads(real))
    return bool(given == real)


def _real_answer(call: RealCall, question: Question) -> Any:
    if question.text == "os.environ":
        return call.answers.get(question.text, {})
    if not isinstance(question.about, str):
        return call.answers.get(question.text)
    name = repr(question.about)
    text = call.answers.get(f"the text of {name}")
    if text is None:
        text = _numbered_file(call, question)
    path = None if call.folder is None else os.path.join(call.folder, question.about)
    if question.text == name:
        return "is a file" if text is not None else path and _kind_on_disk(path)
    if text is None and path is not None:
        text = _text_on_disk(path)
    if question.text == f"the content of {name}":
        return None if text is None else text.encode()
    return text if question.text == f"the text of {name}" else None


def _numbered_file(call: RealCall, question: Question) -> Any:
    """A record names a file as the unknowns do, if the call was given its path."""
    _, _, number = question.place.name.rpartition("path #")
    return call.answers.get(f"the text of path #{number}")


def _kind_on_disk(path: str) -> str:
    return "is a folder" if os.path.isdir(path) else "is a file" if os.path.exists(path) else "is missing"


def _text_on_disk(path: str) -> str | None:
    """The recorder does not see what a library reads for the project."""
    if not os.path.isfile(path) or has_secret_name(os.path.basename(path)):
        return None
    with suppress(OSError, UnicodeError), open(path, encoding="utf-8") as file:
        text = file.read(ROOMY_LIMITS.text + 1)
        return without_secrets(text) if len(text) <= ROOMY_LIMITS.text else None
    return None
