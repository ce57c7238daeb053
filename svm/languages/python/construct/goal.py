"""What `construct` must build: a witness's bare objects, as a condition in Python."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.graph import Node, children
from svm.languages.python.host.rendering import Names, Renderer, Unwritable, dotted

_SCALARS = {"int": int, "str": str, "float": float, "bool": bool, "bytes": bytes}


class WantedObjects:
    """The bare objects of a witness, and a Python condition that says that some variables equal them."""

    def __init__(self, graph: dict[str, Any], names: Names) -> None:
        self._objects: dict[str, Node] = graph["objects"]
        self._names = names
        self._paths: dict[str, str] = {}
        self._tests: list[str] = []
        inputs = list(graph["inputs"].values())
        bare = {key: node for key in self._reached(inputs) if (node := self._objects[key])["_"] == "object"}
        self.classes = {key: self._class(node["class"]) for key, node in bare.items()}
        self.labels = {node["id"]: name for name, node in graph["inputs"].items() if node["_"] == "ref"}
        self.roots: dict[str, str] = {}
        """A variable for each object that the calls must hand over; the others hang below those."""
        for key in sorted(bare, key=lambda key: -len(self._reached([bare[key]]))):
            if key not in self._paths:
                variable = f"_wanted{len(self.roots)}"
                self._tests += [f"{variable} is not {other}" for other in self.roots.values()]
                self.roots[key] = variable
                self._describe(variable, {"_": "ref", "id": key})
        self.condition = " and ".join(self._tests) or "True"
        parts = (part for node in self._objects.values() for part in children(node))
        self.scalars = list(dict.fromkeys(_SCALARS[part["_"]] for part in parts if part["_"] in _SCALARS))

    def _reached(self, nodes: list[Node]) -> dict[str, None]:
        found: dict[str, None] = {}
        pending = list(nodes)
        for node in pending:
            if node["_"] != "ref":
                pending += children(node)
            elif node["id"] not in found:
                found[node["id"]] = None
                pending.append(self._objects[node["id"]])
        return found

    def _class(self, node: Node) -> type:
        if node["_"] != "global":
            raise Unwritable("an object's class has no name")
        found: Any = self._names.loaded.world.module(node["module"])
        for part in node["name"].split("."):
            found = getattr(found, part)
        return found  # type: ignore[no-any-return]

    def _text(self, node: Node) -> str:
        renderer = Renderer(self._objects, [node], self._names, inline=True)
        text = renderer.expression(node)
        if renderer.statements:
            raise Unwritable("a key or a library object holds one of the objects to build")
        return text

    def _describe(self, root: str, first: Node) -> None:
        length, kind_of = (self._names.refer("builtins", name) for name in ("len", "type"))
        pending = [(root, first)]
        for path, node in pending:
            held = self._objects[node["id"]] if node["_"] == "ref" else node
            kind = held["_"]
            if node["_"] == "ref" and kind in ("object", "list", "dict", "set"):
                if node["id"] in self._paths:
                    self._tests.append(f"{path} is {self._paths[node['id']]}")
                    continue
                self._paths[node["id"]] = path
            if kind == "object":
                self._tests.append(f"{kind_of}({path}) is {self._text(held['class'])}")
                pending += [(f"{path}.{dotted(name)}", value) for name, value in held["fields"].items()]
            elif kind in ("list", "tuple"):
                self._tests.append(f"{kind_of}({path}) is {self._names.refer('builtins', kind)}")
                self._tests.append(f"{length}({path}) == {len(held['items'])}")
                pending += [(f"{path}[{index}]", item) for index, item in enumerate(held["items"])]
            elif kind == "dict":
                self._tests.append(f"{length}({path}) == {len(held['items'])}")
                self._tests += [f"{self._text(key)} in {path}" for key, _ in held["items"]]
                pending += [(f"{path}[{self._text(key)}]", value) for key, value in held["items"]]
            elif kind == "float" and held["value"] == "nan":
                self._tests.append(f"{path} != {path}")
            elif kind != "function":
                self._tests.append(f"{path} {'is' if kind == 'none' else '=='} {self._text(node)}")
