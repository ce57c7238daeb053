"""Values under a model: as Solidity text, and as the tagged JSON of a witness."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.terms.model import Model
from svm.terms.term import Value

MAX_ITEMS = 256
_MAX_DEPTH = 8


class Example(NamedTuple):
    text: str
    json: dict[str, Any]
    is_whole: bool = True
    """False where an array is too long to list."""


def word_text(type_: t.Type, value: int | bool) -> str:
    match t.plain(type_):
        case t.Bool():
            return "true" if value else "false"
        case t.Address():
            return f"address({value:#x})"
        case t.FixedBytes(bits):
            return f"0x{value:0{bits // 4}x}"
        case t.Enum(_, declaration) if value < len(declaration.members):
            return f"{declaration.name}.{declaration.members[value]}"
    return str(value)


def bytes_text(data: bytes, is_string: bool) -> str:
    if is_string and data.isascii() and (text := data.decode()).isprintable():
        return json.dumps(text)
    return f'hex"{data.hex()}"' if data else '""'


def key_text(type_: t.Type, key: int | bool) -> str:
    """The text of a mapping's key. A `string` or `bytes` key is held as a 1 and then its bytes."""
    if not isinstance(type_, t.Bytes):
        return word_text(type_, key)
    data = key.to_bytes(-(-key.bit_length() // 8))
    return bytes_text(data[1:], type_.is_string) if data[:1] == b"\1" else f"(key {key})"


def key_type(container: t.Type) -> t.Type:
    return container.key if isinstance(container, t.Mapping) else t.UINT


def place_text(place: Place, key: Callable[[t.Type, Value], str] = key_text) -> str:
    """A place's text, such as `accounts[address(0x1)].balance`. `key(type, value)` writes each key."""
    text = place.root.name
    for container, step in zip(place.types(), place.steps, strict=False):
        text += f".{step}" if type(step) is str else f"[{key(key_type(container), step)}]"
    return text


def example(type_: t.Type, value: Value, model: Model, depth: int = 0) -> Example:
    """A value under the model. It is a term, a `Content`, or a tuple of them."""
    if isinstance(type_, t.Tuple):
        items = [example(*pair, model, depth) for pair in zip(type_.items, value, strict=True)]
        return _joined("({})", items, {"_": "tuple", "items": [item.json for item in items]})
    if not isinstance(value, Content):
        word = model.evaluate(value)
        tagged = {"_": "bool", "value": word} if type(word) is bool else {"_": "int", "value": str(word)}
        return Example(word_text(type_, word), tagged)
    if isinstance(type_, t.Mapping) or depth > _MAX_DEPTH:
        return Example("…", {"_": "omitted"}, is_whole=isinstance(type_, t.Mapping))
    if isinstance(type_, t.Struct):
        parts = {
            name: example(part, value.get(name), model, depth + 1) for name, part in type_.members.items()
        }
        named = [part._replace(text=f"{name}: {part.text}") for name, part in parts.items()]
        members = {name: part.json for name, part in parts.items()}
        return _joined(f"{type_}({{{{{{}}}}}})", named, {"_": "struct", "members": members})
    assert isinstance(type_, t.Array)
    size = model.evaluate(value.length())
    listed = range(min(size, MAX_ITEMS if depth == 0 or isinstance(type_, t.Bytes) else 16))
    if isinstance(type_, t.Bytes):
        data = bytes(model.evaluate(value.get(index)) for index in listed)
        found = Example(
            bytes_text(data, type_.is_string), {"_": "bytes", "length": str(size), "hex": data.hex()}
        )
    else:
        items = [example(type_.element, value.get(index), model, depth + 1) for index in listed]
        found = _joined("[{}]", items, {"_": "array", "length": str(size), "items": [i.json for i in items]})
    return found if len(listed) == size else Example(f"{found.text}… (length {size})", found.json, False)


def _joined(pattern: str, parts: list[Example], tagged: dict[str, Any]) -> Example:
    text = pattern.format(", ".join(part.text for part in parts))
    return Example(text, tagged, all(part.is_whole for part in parts))
