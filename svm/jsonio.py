"""JSON: reading with limits, and errors that name the JSON path."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from svm.errors import InputError, suggestion
from svm.files import MAX_FILE_BYTES, File, decode, name_of, read_text

MAX_DEPTH = 200
MAX_INTEGER_DIGITS = 4000

_SHOWN_CHARACTERS = 60
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w-]*\Z", re.ASCII)


def read_json(file: File, *, parse_float: Any = float) -> Json:
    name = name_of(file)
    if isinstance(file, str | os.PathLike):
        return parse_json(read_text(name), name, parse_float=parse_float)
    try:
        data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read: {error}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return parse_json(data, name, parse_float=parse_float)


def parse_json(data: str | bytes, name: str = "<string>", *, parse_float: Any = float) -> Json:
    text = data.removeprefix("\ufeff") if isinstance(data, str) else decode(bytes(data), name)
    if not text.strip():
        raise InputError(f"{name}: is empty; expected JSON")
    too_deep = InputError(f"{name}: nested more than {MAX_DEPTH} levels deep")
    try:
        value = json.loads(
            text,
            parse_int=_integer,
            parse_float=parse_float,
            parse_constant=_constant,
            object_pairs_hook=_object,
        )
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise too_deep from None
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{name}: {error}") from None
    if _deeper_than(value, MAX_DEPTH):
        raise too_deep
    return Json(value, name)


def _integer(text: str) -> int:
    if len(text) > MAX_INTEGER_DIGITS:
        raise ValueError(f"the integer {text[:12]}... has more than {MAX_INTEGER_DIGITS} digits")
    return int(text)


def _constant(text: str) -> NoReturn:
    raise ValueError(f"not valid JSON: {text} is not a number")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The standard reader would keep the last of two equal keys and lose the other silently."""
    result = dict(pairs)
    if len(result) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {describe(key)} appears twice in one object")
            seen.add(key)
    return result


def _deeper_than(value: Any, limit: int) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limit):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True


def dump_json(value: Any, *, compact: bool = False, indent: int = 2) -> str:
    """ASCII text, so that any encoding can hold it and a lone surrogate survives."""
    if compact:
        return json.dumps(value, separators=(",", ":"), allow_nan=False)
    return json.dumps(value, indent=indent, allow_nan=False) + "\n"


def describe(value: Any) -> str:
    """A short, printable account of a JSON value."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    text = json.dumps(value) if value is None or isinstance(value, str | bool) else str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."


class Json:
    """A parsed value that knows its place, so that every complaint names the file and the JSON path."""

    __slots__ = ("_key", "_parent", "source", "value")

    def __init__(
        self, value: Any, source: str = "<string>", parent: Json | None = None, key: str | int = ""
    ) -> None:
        self.value = value
        self.source = source
        self._parent = parent
        self._key = key

    @property
    def path(self) -> str:
        steps = []
        place = self
        while place._parent is not None:
            key = place._key
            plain = isinstance(key, str) and _PLAIN_KEY.match(key)
            steps.append(f".{key}" if plain else f"[{describe(key)}]")
            place = place._parent
        return "$" + "".join(reversed(steps))

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.source}: {self.path}: {message}")

    def expected(self, what: str) -> NoReturn:
        self.fail(f"expected {what}, found {describe(self.value)}")

    @property
    def is_null(self) -> bool:
        return self.value is None

    def __contains__(self, key: str) -> bool:
        return key in self.mapping()

    def __getitem__(self, key: str) -> Json:
        mapping = self.mapping()
        if key not in mapping:
            self.fail(f"the key {describe(key)} is missing")
        return Json(mapping[key], self.source, self, key)

    def get(self, key: str, default: Any = None) -> Json:
        return Json(self.mapping().get(key, default), self.source, self, key)

    def mapping(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            self.expected("an object")
        return self.value

    def entries(self) -> Iterator[tuple[str, Json]]:
        return ((key, Json(item, self.source, self, key)) for key, item in self.mapping().items())

    def items(self, count: int | None = None) -> list[Json]:
        if not isinstance(self.value, list) or count not in (None, len(self.value)):
            self.expected("a list" if count is None else f"a list of {count}")
        return [Json(item, self.source, self, index) for index, item in enumerate(self.value)]

    def string(self) -> str:
        if not isinstance(self.value, str):
            self.expected("a string")
        return self.value

    def optional_string(self) -> str | None:
        return None if self.value is None else self.string()

    def strings(self) -> list[str]:
        return [item.string() for item in self.items()]

    def boolean(self) -> bool:
        if not isinstance(self.value, bool):
            self.expected("true or false")
        return self.value

    def integer(self, minimum: int | None = None, maximum: int | None = None) -> int:
        value = self.value
        if type(value) is not int:
            self.expected("an integer")
        if minimum is not None and value < minimum:
            self.expected(f"an integer of at least {minimum}")
        if maximum is not None and value > maximum:
            self.expected(f"an integer of at most {maximum}")
        return value

    def one_of(self, known: Iterable[str], what: str) -> str:
        word = self.string()
        if word not in known:
            self.fail(f"unknown {what} {describe(word)}{suggestion(word, known)}")
        return word
