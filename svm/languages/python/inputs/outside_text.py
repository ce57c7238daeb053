"""Text that a file, a variable, a response or a column holds. A path may take it for a JSON document."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable
from typing import Any

from svm.languages.python.inputs.loose import Loose, json_values
from svm.languages.python.inputs.sequences import Code, Items, TextShape
from svm.languages.python.sequences.segments import Window
from svm.languages.python.strings.text import Later, Spelled, codes
from svm.languages.python.values.doubts import doubt
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.term import BOOL, Role, Term, Value

ASSUMED_OF_TEXT = "text from outside has no NUL, and no character from U+D800 on"
NOT_JSON = "?"
DOCUMENTS: SlotFamily[Place, Shape | None] = SlotFamily("texts taken for JSON", None, is_memo=True)


class _OutsideText(TextShape):
    """An unknown's values cannot skip the surrogates, so they stop short of them."""

    def __init__(self) -> None:
        super().__init__(str, Code("ord($)", 0xD7FF, lowest=1))

    def admits(self, host: Any) -> bool:
        return super().admits(host) and all("\0" < char < "\ud800" for char in host)

    def example(self, view: View, place: Place) -> Any:
        document = view.memory.get(DOCUMENTS[place])
        if document is None:
            return super().example(view, place)
        return (
            NOT_JSON if view.evaluate(_is_broken(place)) else json.dumps(view.input(document, _inside(place)))
        )

    def entries(self, place: Place, host: Any, document: Shape | None = None) -> Entries:
        yield from super().entries(place, host)
        if isinstance(host, str) and host.lstrip().startswith(("{", "[")):
            try:
                yield from (document or any_document()).entries(_inside(place), json.loads(host))
            except ValueError:
                yield _is_broken(place), True


OUTSIDE_TEXT = _OutsideText()


@functools.cache
def any_document() -> Shape:
    containers = [option for option in json_values("JSON", OUTSIDE_TEXT).given if option.mutable]
    return Loose(containers, "JSON")


def as_document(svm: SVM, value: Value, shape_at: Callable[[Place], Shape]) -> tuple[Value, ...] | None:
    """If the value is such an input: the document alone in a tuple, or nothing where it is not JSON.

    Parsing would fork at each letter. The text stays unknown and unrelated to the document, which only adds
    behaviours, and a witness has the document's text in its place.
    """
    if isinstance(value, Later) and value.host is str.encode and value.operands[1] == "utf-8":
        value = value.operands[0]
    segments = codes(svm, value).segments if type(value) is Spelled else ()
    window = segments[0] if len(segments) == 1 else None
    if not (isinstance(window, Window) and window.is_whole and isinstance(window.source, Items)):
        return None
    place = window.source.place
    if window.source.shape is not OUTSIDE_TEXT.code:
        return None
    if svm.get(DOCUMENTS[place]) is not None:
        svm.mark("JSON that was parsed twice was taken for one object")
    document = shape_at(place)
    svm.set(DOCUMENTS[place], document)
    if svm.decide(_is_broken(place), "input"):
        for kind in ("JSONDecodeError", "ValidationError"):
            doubt(svm, "nothing shows that this text may be other than JSON", kind=kind)
        return ()
    return (document.value(_inside(place)),)


def json_in(name: str) -> str:
    renamed = re.sub(r"^the text of", "the JSON in", re.sub(r"'s text$", "'s JSON", name))
    return f"the JSON in {name}" if renamed == name else renamed


def _inside(place: Place) -> Place:
    return Place(json_in(place.name), place.indices)


def _is_broken(place: Place) -> Term:
    return place.within("$ is not JSON").atom(BOOL, role=Role.SHAPE)
