"""Paths as inputs. One is unknown text in the form that `str` gives, and is split only if it must be.

The VM runs `pathlib` from its source. The short cuts here keep the commonest operations on the whole text.
"""

from __future__ import annotations

import os
from pathlib import Path, PosixPath, PurePath, PurePosixPath
from typing import Any

from svm.languages.python.inputs.sequences import TextShape
from svm.languages.python.models.stdlib.fallbacks import short_cut, source_of, stored_slot
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    model,
    primitive,
)
from svm.languages.python.sequences.lists import new_list
from svm.languages.python.strings import text
from svm.languages.python.values.base import Viewable, set_fields
from svm.languages.python.values.instances import built_as
from svm.languages.python.values.shapes import NEWER_SHAPES, Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import add, eq, gt, lt, sub
from svm.terms.logic import and_, bound_index, forall, implies, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.references import Ref
from svm.terms.term import Value

_OWN = vars(PurePath)
_SIMPLEST = "a"
_NEVER_IN_NAMES = RangeSet((0, 1, 0xD800, 0xE000))
_POSIX = (PosixPath, PurePosixPath)


class _Whole(Viewable):
    """The heap content of a path that was made from its normal text. The slots are extra fields."""

    def __init__(self, string: Value) -> None:
        self.string = string

    def concrete(self, view: View, cls: type) -> Any:
        return cls(view.concrete(self.string))

    def describe(self, view: View, cls: type) -> str:
        return f"{cls.__name__}({view.describe(self.string)})"


def path_of(svm: SVM, cls: type, string: Value) -> Ref:
    """The POSIX path whose `str` is this text."""
    path = svm.allocate(cls, _Whole(string))
    # Python 3.11 parses a path as it makes it, and later versions keep the arguments until they need parts.
    slots = {"_raw_paths": new_list(svm, [string])} if "_raw_paths" in _OWN else {"_drv": ""}
    set_fields(svm, path, {"_str": string, **slots})
    return path


def _text_of(svm: SVM, path: Value) -> Value:
    """The text of a path that `path_of` made, else `None`."""
    content = svm.load(path) if type(path) is Ref else None
    return content.string if type(content) is _Whole else None


_whole_text, _made = primitive(_text_of), primitive(path_of)


@interpreted
def _name(string: str) -> str:
    return "" if string == "." else string.rpartition("/")[2]


@interpreted
def _parent(path: Any, string: str) -> Any:
    before, slash, name = string.rpartition("/")
    if not name or string == ".":
        return path
    if not slash:
        return _made(type(path), ".")
    return _made(type(path), before + slash if before == "" or before == "/" else before)


@interpreted
def _root(string: str) -> str:
    if not string.startswith("/"):
        return ""
    return "//" if string.startswith("//") else "/"


@interpreted
def _parts(string: str) -> list[str]:
    root = _root(string)
    names = [] if string == "." or string == root else string[len(root) :].split("/")
    return [root, *names] if root else names


@short_cut(_OWN["name"].fget)
def _name_of(svm: SVM, path: Value) -> ValueOrCall:
    string = _text_of(svm, path)
    return None if string is None else call(svm, _name, (string,))


@short_cut(_OWN["parent"].fget)
def _parent_of(svm: SVM, path: Value) -> ValueOrCall:
    string = _text_of(svm, path)
    return None if string is None else call(svm, _parent, (path, string))


def _model_slot(name: str, compute: Any) -> None:
    @model(_OWN[name])
    def read(svm: SVM, path: Value) -> ValueOrCall:
        string = _text_of(svm, path)
        return stored_slot(svm, _OWN[name], path) if string is None else call(svm, compute, (string,))


if "_raw_paths" not in _OWN:
    _model_slot("_root", _root)
    _model_slot("_parts", _parts)

# The operators are interpreted, since their source may give `NotImplemented`.
_join_by_source, _equal_by_source = source_of(PurePath.__truediv__), source_of(PurePath.__eq__)


@interpreted_model(PurePath.__truediv__)
def _join(self: Any, key: Any) -> Any:
    added = key if type(key) is str else _whole_text(key)
    if type(self) not in _POSIX or added is None:
        return _join_by_source(self, key)
    if added == "" or added == ".":
        return _made(type(self), str(self))
    if type(key) is str and "/" in added:
        return _join_by_source(self, key)
    string = str(self)
    if string == "." or added.startswith("/"):
        return _made(type(self), added)
    return _made(type(self), string + added if string.endswith("/") else string + "/" + added)


@interpreted_model(PurePath.__eq__)
def _equal(self: Any, other: Any) -> Any:
    if type(self) in _POSIX and type(other) in _POSIX:
        return str(self) == str(other)
    return _equal_by_source(self, other)


def _is_normal(svm: SVM, string: Value) -> Value:
    """The condition that a text is the `str` of a path, and that a file could have it as its name."""
    seq, index = text.codes(svm, string), bound_index("i")

    def has(position: Value, character: str) -> Value:
        return eq(seq.term(position), ord(character))

    is_last = eq(index, sub(seq.length, 1))
    starts_name = or_(eq(index, 0), has(sub(index, 1), "/"))
    is_in_root = and_(lt(index, 2), has(0, "/"))
    slash_fits = implies(has(index, "/"), or_(is_in_root, not_(or_(starts_name, is_last))))
    is_dot = and_(has(index, "."), starts_name, or_(is_last, has(add(index, 1), "/")), gt(seq.length, 1))
    fits = and_(slash_fits, not_(is_dot), not_(seq.test(index, _NEVER_IN_NAMES)))
    return and_(gt(seq.length, 0), forall(index, seq.length, fits))


class _PathShape(Shape):
    assumed = (
        "a path input is a POSIX path with no null character or surrogate in it, and no two are one object",
    )

    def __init__(self, name: str, cls: type) -> None:
        self.name, self.classes, self._text = name, (cls,), TextShape(str)

    def create(self, svm: SVM, place: Place) -> Value:
        string = self._text.value(place.within("str($)"))
        svm.assume(_is_normal(svm, string), "input")
        return path_of(svm, self.classes[0], string)

    def example(self, view: View, place: Place) -> Any:
        return self.classes[0](self._text.example(view, place.within("str($)")) or _SIMPLEST)

    def entries(self, place: Place, host: Any) -> Entries:
        if (path := built_as(PurePath, host)) is not None:
            yield from self._text.entries(place.within("str($)"), str(path))


if os.name == "posix":
    NEWER_SHAPES[Path] = NEWER_SHAPES[PosixPath] = _PathShape("Path", PosixPath)
    NEWER_SHAPES[PurePath] = NEWER_SHAPES[PurePosixPath] = _PathShape("PurePath", PurePosixPath)
