"""Notes what the outside world tells the kept calls, under the questions that symdb's adapters ask."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from symdb_recorder.calls import Calls, Open
from symdb_recorder.secrets import harmless, has_secret_name

WATCHED = {
    "requests.models": ("Response.json",),
    "httpx._models": ("Response.json",),
    "http.client": ("HTTPResponse.read",),
    "subprocess": ("run",),
}
"""By module: the functions whose results are answers."""
_PASSING_ON = (
    "os",
    "_collections_abc",
    "collections.abc",
    "json",
    "subprocess",
    "pathlib",
    "pathlib._local",
    "pathlib._abc",
)


class Answers:
    def __init__(self, calls: Calls, is_own: Callable[[str], bool]) -> None:
        self._calls, self._is_own = calls, is_own

    def _is_asked_by_project(self, skipped: int) -> bool:
        frame: Any = sys._getframe(skipped + 1)
        while frame is not None and frame.f_globals.get("__name__") in _PASSING_ON:
            frame = frame.f_back
        return frame is not None and not self._calls.is_busy and self._is_own(frame.f_code.co_filename)

    def on_variable(self, name: str, value: str) -> None:
        if not self._is_asked_by_project(skipped=2):
            return
        with self._calls.working():
            kept = {name: harmless(name, value)}
            calls = self._calls.open_calls()
            for call in calls:
                self._calls.note(call, {"os.environ": kept})
            if not calls and b"PYTEST_CURRENT_TEST" not in os.environb:
                self._calls.log({"environment": kept})

    def on_open(self, path: Any, mode: Any) -> None:
        if mode not in ("r", "rt") or type(path) is int or not self._is_asked_by_project(skipped=2):
            return
        with self._calls.working():
            name, calls = os.fspath(path), self._calls.open_calls()
            is_plain = calls and os.path.isfile(name) and not has_secret_name(os.path.basename(name))
            if is_plain and os.path.getsize(name) <= self._calls.limits.text:
                with open(name, encoding="utf-8") as file:
                    text = file.read()
                for call in calls:
                    self._note(call, f"the text of {self._calls.name_of_file(call, name)}", text)

    def on_result(self, key: str, result: Any) -> None:
        if not self._is_asked_by_project(skipped=2 if key.startswith("subprocess") else 3):
            return
        with self._calls.working():
            noun, part = ("command", "output") if key.startswith("subprocess") else ("response", "text")
            text = (
                json.dumps(_shortened(result)) if key.endswith("json") else getattr(result, "stdout", result)
            )
            for call in self._calls.open_calls():
                call.turns[noun] += 1
                name = f"the {noun}" if call.turns[noun] == 1 else f"{noun} {call.turns[noun]}"
                self._note(call, f"{name}'s {part}", text.decode() if type(text) is bytes else text)

    def _note(self, call: Open, question: str, text: str) -> None:
        self._calls.note(call, {question: self._calls.encoder().text(text)})


def _shortened(document: Any, name: str = "") -> Any:
    """The same structure with less in it, so that it still fits a record whole."""
    if type(document) is dict:
        return {key: _shortened(value, key) for key, value in document.items()}
    if type(document) is list:
        return [_shortened(item) for item in document[:2]]
    return harmless(name, document)[:30] if type(document) is str else document
