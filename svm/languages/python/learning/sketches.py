"""A type as JSON, which a state file can carry. `inputs/sketched.py` turns one into a shape.

A sketch is the name of a built-in type, or an object with one of these keys:

    annotation  source text, with the `module` in whose scope it is read, and whether that is its `stub` file
    class       a module and a name; with `fields`, a real object of the class had these attributes, and with
                `template` they are used even if a constructor could make the object
    constant    a module and a name, for that very value
    any_of      sketches
    of          a container's name, with the sketches of its `items`: for a dict, of keys and of values
    tuple       a sketch for each item
    keys        a sketch for each key of a dict, with those that are `optional`
    attributes  a sketch for each attribute of an object of no particular class
    returns     a sketch of what a callable gives
    opaque      the name of a class whose objects cannot be kept
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from svm.languages.python.host.graph import GraphBuilder, Node

Sketch: TypeAlias = str | dict[str, Any]

NONE = "None"
_PLAIN = ("bool", "int", "float", "str", "bytes")
_DEEPEST = 6
_LONGEST_RECORD = 40
_LONGEST_FIXED_TUPLE = 4


def any_of(options: Iterable[Sketch]) -> Sketch:
    flat = [one for option in options for one in _options(option)]
    distinct = [option for at, option in enumerate(flat) if option not in flat[:at]]
    return distinct[0] if len(distinct) == 1 else {"any_of": distinct}


def _options(sketch: Sketch) -> list[Sketch]:
    return sketch["any_of"] if isinstance(sketch, dict) and "any_of" in sketch else [sketch]


def container(name: str, *items: Sketch) -> Sketch:
    return {"of": name, "items": list(items)}


def of_class(cls: type) -> Sketch:
    return cls.__name__ if cls.__module__ == "builtins" else {"class": [cls.__module__, cls.__qualname__]}


def annotation(text: str, module: str) -> Sketch:
    return {"annotation": text, "module": module}


def is_opaque(sketch: Sketch) -> bool:
    """Whether it tells nothing of any value but `None`."""
    return all(each == NONE or (isinstance(each, dict) and "opaque" in each) for each in _options(sketch))


class Seen(NamedTuple):
    """A value of a graph, with the objects that it may refer to."""

    node: Node
    objects: dict[str, Node]

    @staticmethod
    def of(value: Any) -> Seen:
        builder = GraphBuilder()
        return Seen(builder.encode(value), builder.objects)

    def resolved(self) -> Seen:
        return Seen(self.objects[self.node["id"]], self.objects) if self.node["_"] == "ref" else self

    def part(self, node: Node) -> Seen:
        return Seen(node, self.objects)


class Sketcher:
    """Finds the type that some values have in common."""

    def __init__(self, literals: Container[str], may_lack_keys: bool = False) -> None:
        """A dict is taken for a record, not a mapping, if one of its keys is among the code's `literals`."""
        self._literals, self._may_lack_keys = literals, may_lack_keys

    def sketch(self, values: Sequence[Seen], depth: int = 0) -> Sketch:
        kinds: dict[tuple[str, ...], list[Seen]] = defaultdict(list)
        for value in values:
            seen = value.resolved()
            named = seen.node.get("class", seen.node)
            kinds[seen.node["_"], named.get("module", ""), named.get("name", "")].append(seen)
        options = [self._of_one_kind(alike, depth + 1) for alike in kinds.values()]
        known = [option for option in options if option == NONE or not is_opaque(option)]
        return any_of(options if is_opaque(any_of(known or [NONE])) and options else known or ["int"])

    def _of_one_kind(self, alike: list[Seen], depth: int) -> Sketch:
        first = alike[0].node
        tag = first["_"]
        if tag == "none" or tag in _PLAIN:
            return NONE if tag == "none" else str(tag)
        if tag == "global":
            return {"constant": [first["module"], first["name"]]}
        if (tag == "opaque" and "class" not in first) or depth > _DEEPEST:
            return {"opaque": first.get("type", "object")}
        if tag == "dict":
            return self._of_dicts(alike, depth)
        if tag in ("new", "object", "opaque"):
            return self._of_objects(alike, depth)
        rows = [[seen.part(item) for item in seen.node["items"]] for seen in alike]
        if tag == "tuple" and len({*map(len, rows)}) == 1 and 1 < len(rows[0]) <= _LONGEST_FIXED_TUPLE:
            return {"tuple": [self.sketch(column, depth) for column in zip(*rows, strict=True)]}
        return container(tag, self.sketch([item for row in rows for item in row], depth))

    def _of_objects(self, alike: list[Seen], depth: int) -> Sketch:
        cls = alike[0].node["class"]
        sketch: dict[str, Any] = {"class": [cls["module"], cls["name"]]}
        fields: dict[str, list[Seen]] = defaultdict(list)
        for seen in alike:
            for name, node in seen.node.get("fields", {}).items():
                fields[name].append(seen.part(node))
        if cls["module"] == "collections" and alike[0].node["_"] == "new":
            contents = [seen.part(seen.node["args"][-1]) for seen in alike]
            sketch["like"] = Sketcher(()).sketch(contents, depth)
        if alike[0].node["_"] == "object":
            sketch["fields"] = {name: self.sketch(values, depth) for name, values in fields.items()}
        return sketch

    def _of_dicts(self, alike: list[Seen], depth: int) -> Sketch:
        pairs = [(seen.part(key), seen.part(value)) for seen in alike for key, value in seen.node["items"]]
        keys = self.sketch([key for key, _ in pairs], depth) if pairs else "str"
        values = self.sketch([value for _, value in pairs], depth)
        by_key: dict[str, list[Seen]] = defaultdict(list)
        for key, value in pairs if keys == "str" else ():
            by_key[key.node["value"]].append(value)
        is_mixed = len([option for option in _options(values) if option != NONE]) > 1
        if not 0 < len(by_key) <= _LONGEST_RECORD or not (
            is_mixed or any(key in self._literals for key in by_key)
        ):
            return container("dict", keys, values)
        return {
            "keys": {key: self.sketch(found, depth) for key, found in by_key.items()},
            "optional": [
                key for key, found in by_key.items() if self._may_lack_keys or len(found) < len(alike)
            ],
        }
