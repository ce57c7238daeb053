"""A real call's arguments: made fit for today's program, and compared with those of a witness."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.child import ChildStopped, in_child
from svm.languages.python.host.graph import GraphBuilder, Node, children
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.rendering import Names, Renderer
from svm.languages.python.host.runner import RUN_SECONDS
from svm.languages.python.inputs.graphs import global_value

_OBJECT: Node = {"_": "global", "module": "builtins", "name": "object"}


def rewritten(data: Any, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Any:
    """JSON with each of its objects changed, the innermost first."""
    if isinstance(data, dict):
        return change({key: rewritten(part, change) for key, part in data.items()})
    return [rewritten(part, change) for part in data] if isinstance(data, list) else data


def nodes_of(graph: Node) -> Iterator[Node]:
    """Every value and object that the inputs lead to."""
    pending, seen = list(graph["inputs"].values()), set()
    while pending:
        node = pending.pop()
        yield node
        if node["_"] != "ref":
            pending += children(node)
        elif node["id"] not in seen:
            seen.add(node["id"])
            pending.append(graph["objects"][node["id"]])


def part_of(graph: Node, names: Iterable[str]) -> Node:
    """The graph of some of the inputs."""
    inputs = {name: graph["inputs"][name] for name in names}
    reached = nodes_of({"inputs": inputs, "objects": graph["objects"]})
    keys = {node["id"] for node in reached if node["_"] == "ref"}
    return {"inputs": inputs, "objects": {key: graph["objects"][key] for key in sorted(keys)}}


def with_placeholders(loaded: Loaded, graph: Node) -> tuple[Node, list[str]]:
    """The graph with a bare `object` for each value that cannot be made again, and the names of those."""
    objects, lost = dict(graph["objects"]), list[str]()

    def is_missing(node: Node) -> bool:
        try:
            global_value(loaded, node["module"], node["name"])
        except InputError:
            return True
        return False

    def placeholder(name: str) -> Node:
        lost.append(name.rpartition("<locals>.")[2])
        return {"_": "object", "class": _OBJECT, "fields": {}}

    def without_missing_global(node: dict[str, Any]) -> Node:
        if node.get("_") != "global" or not is_missing(node):
            return node
        key = f"{node['module']}.{node['name']}"
        objects[key] = placeholder(node["name"])
        return {"_": "ref", "id": key}

    for key, node in graph["objects"].items():
        if node["_"] == "opaque":
            objects[key] = placeholder(node["type"])
        elif "class" in node and is_missing(node["class"]):
            objects[key] = placeholder(node["class"]["name"])
        else:
            objects[key] = rewritten(node, without_missing_global)
    inputs = rewritten(graph["inputs"], without_missing_global)
    return part_of({"inputs": inputs, "objects": objects}, inputs), list(dict.fromkeys(lost))


def differing(loaded: Loaded, parameters: list[inspect.Parameter], real: Node, found: Node) -> set[str]:
    """The parameters whose values in a witness's graph are not the real ones.

    A witness makes an object by its constructor, and a record by its fields. So both are really built.
    """
    left_out = {each.name: _when_left_out(each) for each in parameters}

    def built(graph: Node, names: list[str]) -> object:
        given = {name: graph["inputs"][name] for name in names if name in graph["inputs"]}
        renderer, scope = Renderer(graph["objects"], given.values(), Names(loaded)), dict(vars(loaded.module))
        variables = {name: renderer.bind(node, name) for name, node in given.items()}
        exec("\n".join(renderer.statements), scope)
        builder = GraphBuilder()
        values = [scope[variables[name]] if name in given else left_out[name] for name in names]
        return builder.encode(values), builder.objects

    def are_same(names: list[str]) -> bool:
        with suppress(Exception):
            return built(real, names) == built(found, names)
        return False

    def job(refusals: list[str]) -> list[str]:
        with loaded.world.active():
            names = list(real["inputs"])
            # If each is the same by itself, they differ in what they share.
            return [] if are_same(names) else [name for name in names if not are_same([name])] or names

    try:
        return set(in_child(job, RUN_SECONDS))
    except ChildStopped:
        return set(real["inputs"])


def _when_left_out(parameter: inspect.Parameter) -> object:
    collected: dict[object, object] = {parameter.VAR_POSITIONAL: (), parameter.VAR_KEYWORD: {}}
    return collected.get(parameter.kind, parameter.default)
