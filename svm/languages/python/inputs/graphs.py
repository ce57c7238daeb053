"""Reads a witness's graph back into values. It may come from a state file, so nothing in it is run."""

from __future__ import annotations

import inspect
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.graph import Items, Named, Node, Stub, global_name
from svm.languages.python.host.importer import Loaded
from svm.languages.python.inputs.reading import made_by_call
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.instances import Instance


def values_of(
    loaded: Loaded, graph: Node, is_recorded: bool = False, keeps_names: bool = False
) -> dict[str, Any]:
    """The inputs by name, shared as in the graph. An object of the program's is an `Instance`, unmade.

    A record may have values that could not be kept. Each becomes a bare `object`.
    With `keeps_names`, a global that does not know its own name, such as a sentinel, is a `Named`.
    """
    try:
        decoder = _Decoder(loaded, graph["objects"], is_recorded, keeps_names)
        return {name: decoder.value(node) for name, node in graph["inputs"].items()}
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"the saved inputs are damaged: {type(error).__name__}: {error}") from None


def global_value(loaded: Loaded, module: str, name: str) -> Any:
    """What a dotted name stands for in a module that is imported."""
    found: Any = loaded.world.module(module) or MISSING
    for part in name.split(".") if name else ():
        is_namespace = isinstance(found, type) or inspect.ismodule(found)
        found = getattr(found, part, MISSING) if is_namespace and not part.startswith("__") else MISSING
    if found is MISSING:
        raise InputError(f"an input needs {module}.{name}, which the program does not have")
    return found


class _Decoder:
    def __init__(
        self, loaded: Loaded, objects: dict[str, Node], is_recorded: bool, keeps_names: bool
    ) -> None:
        self._loaded, self._objects, self._is_recorded = loaded, objects, is_recorded
        self._keeps_names = keeps_names
        self._made: dict[str, Any] = {}

    def value(self, node: Node) -> Any:
        match node["_"]:
            case "none":
                return None
            case "bool":
                return bool(node["value"])
            case "str":
                return str(node["value"])
            case "int":
                return int(node["value"], 0)
            case "float":
                return float(node["value"])
            case "bytes":
                return bytes.fromhex(node["value"])
            case "tuple":
                return tuple(self._all(node["items"]))
            case "global":
                found = global_value(self._loaded, node["module"], node["name"])
                is_nameless = self._keeps_names and global_name(found) is None
                return Named(node["module"], node["name"]) if is_nameless else found
            case "maker":
                return self._loaded.world.makers[node["name"]]
            case "ref":
                if node["id"] not in self._made:
                    self._make(node["id"], self._objects[node["id"]])
                return self._made[node["id"]]
        raise InputError(f"an input is tagged {node['_']!r}")

    def _all(self, nodes: list[Node]) -> list[Any]:
        return [self.value(node) for node in nodes]

    def _named(self, nodes: dict[str, Node]) -> dict[str, Any]:
        return {name: self.value(node) for name, node in nodes.items()}

    def _class(self, node: Node) -> Any:
        cls = self.value(node)
        if not isinstance(cls, type) and cls is not iter and node["_"] != "maker":
            raise InputError("an input is made by calling something that is not a class")
        return cls

    def _make(self, key: str, node: Node) -> None:
        """Whatever can lie on a cycle is noted before it is filled."""
        made = self._made
        match node["_"]:
            case "list":
                made[key] = []
                made[key].extend(self._all(node["items"]))
            case "dict":
                made[key] = {}
                made[key].update((self.value(at), self.value(item)) for at, item in node["items"])
            case "object":
                made[key] = Instance(self._class(node["class"]), fields={})
                made[key].fields.update(self._named(node["fields"]))
            case "set" | "frozenset":
                cls, items = set if node["_"] == "set" else frozenset, self._all(node["items"])
                # A real set would order its items anew, and those that are not made yet by their addresses.
                is_made = not any(isinstance(item, Instance) for item in items)
                made[key] = cls(items) if is_made else Items(cls, items)
            case "function":
                made[key] = Stub(self._all(node["returns"]))
            case "new":
                cls, args = self._class(node["class"]), tuple(self._all(node["args"]))
                named = self._named(node["kwargs"])
                made[key] = (
                    Instance(cls, args, named)
                    if not isinstance(cls, type)
                    else made_by_call(cls, args, named)
                )
                if "fields" in node:
                    made[key].later = self._named(node["fields"])
            case "opaque" if self._is_recorded:
                made[key] = Instance(object)
            case _:
                raise InputError(f"no source text builds a {node.get('type', node['_'])}")
