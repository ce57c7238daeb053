"""Writes a value graph as Python source. Only checked names and `repr`s of literals get into the text."""

from __future__ import annotations

import builtins
import keyword
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from svm.languages.python.host.graph import Node, children
from svm.languages.python.host.importer import Loaded
from svm.languages.python.values.item_text import tuple_text

STAND_INS = "stand_ins"
"""The variable that holds the outside world, whose attributes include the makers of inputs."""
_LONG_RUN = 100
_MAX_NESTING = 12


class Unwritable(ValueError):
    """A value that no source text builds."""


def dotted(name: str) -> str:
    """The name, once it is checked to be a dotted name and nothing else."""
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")):
        raise Unwritable(f"{name!r} is not a name")
    return name


class Names:
    """How text that is evaluated in the target module's namespace refers to things."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.namespace = vars(loaded.module)

    def is_taken(self, name: str) -> bool:
        return name in self.namespace or hasattr(builtins, name) or keyword.iskeyword(name)

    def refer(self, module_name: str, name: str) -> str:
        module = self.loaded.world.module(module_name)
        if module is self.loaded.module and name:
            return dotted(name)
        first, dot, rest = name.partition(".")
        if module is builtins and name and first not in self.namespace:
            return dotted(name)
        wanted = getattr(module, "__dict__", {}).get(first)
        for alias, value in self.namespace.items():
            if wanted is not None and value is wanted:
                return dotted(alias + dot + rest)
        for alias, value in self.namespace.items():
            if module is not None and value is module:
                return dotted(f"{alias}.{name}" if name else alias)
        loader = f"__import__({module_name!r})"
        if "." in module_name:
            loader = f"__import__('importlib').import_module({module_name!r})"
        return f"{loader}.{dotted(name)}" if name else loader


class Renderer:
    """Gives expressions for values; `statements` must run first, and the expressions in their order.

    A shared object is bound to a variable: by a statement, or where `inline` allows, by `:=`.
    """

    def __init__(
        self, objects: dict[str, Node], roots: Iterable[Node], names: Names, inline: bool = False
    ) -> None:
        self.objects = objects
        self.names = names
        self.statements: list[str] = []
        self._uses, self._cyclic, depth = _survey(objects, roots)
        self._inline = inline and not self._cyclic and depth < _MAX_NESTING
        self._variables: dict[str, str] = {}
        self._hints: dict[str, str] = {}
        self._taken: set[str] = set()
        self._unfilled: list[str] = []
        self._building: set[str] = set()

    def suggest(self, node: Node, name: str) -> None:
        """Name this object so, should it need a variable."""
        if node["_"] == "ref":
            self._hints.setdefault(node["id"], name)

    def variable(self, hint: str) -> str:
        name = hint = hint if hint.isidentifier() else "value"
        count = 1
        while name in self._taken or name == STAND_INS or self.names.is_taken(name):
            count += 1
            name = f"{hint}{count}"
        self._taken.add(name)
        return name

    def bind(self, node: Node, hint: str) -> str:
        """A variable that holds the value."""
        self.suggest(node, hint)
        text = self.expression(node)
        if text in self._taken:
            return text
        name = self.variable(hint)
        self.statements.append(f"{name} = {text}")
        return name

    def expression(self, node: Node) -> str:
        text = self._value(node, 0)
        while self._unfilled:
            self._fill(self._unfilled.pop())
        return text

    def _value(self, node: Node, depth: int) -> str:
        match node["_"]:
            case "none":
                return "None"
            case "bool" | "str":
                return repr(node["value"])
            case "int":
                number = int(node["value"], 0)
                return hex(number) if "x" in node["value"] else str(number)
            case "float":
                text = repr(float(node["value"]))
                return text if text[-1].isdigit() else f"{self._builtin('float')}({text!r})"
            case "bytes":
                return repr(bytes.fromhex(node["value"]))
            case "tuple":
                return tuple_text([self._value(item, depth + 1) for item in node["items"]])
            case "global":
                return self.names.refer(node["module"], node["name"])
            case "maker":
                return f"{STAND_INS}.{dotted(node['name'])}"
            case "ref":
                return self._reference(node["id"], depth)
        raise Unwritable(f"a value is tagged {node['_']!r}")

    def _builtin(self, name: str) -> str:
        return self.names.refer("builtins", name)

    def _listed(self, nodes: Iterable[Node], depth: int) -> str:
        return ", ".join([self._value(node, depth + 1) for node in nodes])

    def _reference(self, key: str, depth: int) -> str:
        if key in self._variables:
            return self._variables[key]
        node = self.objects[key]
        fillable = node["_"] in ("list", "dict") and (key in self._cyclic or depth >= _MAX_NESTING)
        if fillable or node["_"] == "object":
            if node["_"] == "object":
                text = f"{self._builtin('object')}.__new__({self._value(node['class'], 0)})"
            else:
                text = "[]" if node["_"] == "list" else "{}"
            self._unfilled.append(key)
        else:
            if key in self._building:
                raise Unwritable("an object is an argument of its own constructor")
            self._building.add(key)
            text = self._object(node, depth % _MAX_NESTING)
            if "fields" in node:
                self._unfilled.append(key)
            elif self._uses[key] < 2 and depth < _MAX_NESTING:
                return text
        kind = node.get("class", {}).get("name", "items").rpartition(".")[2]
        name = self._variables[key] = self.variable(self._hints.get(key, kind.lower()))
        if self._inline:
            return f"({name} := {text})"
        self.statements.append(f"{name} = {text}")
        return name

    def _object(self, node: Node, depth: int) -> str:
        match node["_"]:
            case "list":
                return self._list(node["items"], depth)
            case "dict":
                pairs = [
                    f"{self._value(key, depth + 1)}: {self._value(item, depth + 1)}"
                    for key, item in node["items"]
                ]
                return f"{{{', '.join(pairs)}}}"
            case "set" | "frozenset":
                items = f"{{{self._listed(node['items'], depth)}}}" if node["items"] else ""
                return items if items and node["_"] == "set" else f"{self._builtin(node['_'])}({items})"
            case "new":
                callee = self._value(node["class"], depth + 1)
                parts = [self._value(item, depth + 1) for item in node["args"]]
                parts += [
                    keyword_argument(name, self._value(item, depth + 1))
                    for name, item in node["kwargs"].items()
                ]
                return f"{callee}({', '.join(parts)})"
            case "function":
                return self._function(node["returns"], depth)
        raise Unwritable(f"no source text builds a {node.get('type', node['_'])}")

    def _list(self, items: list[Node], depth: int) -> str:
        """A list, in which a long run of one number, text or `None` is written as a product."""
        parts: list[str] = []
        pending: list[Node] = []
        for item, group in groupby(items):
            run = list(group)
            if len(run) < _LONG_RUN or item["_"] not in ("int", "bool", "str", "none"):
                pending += run
                continue
            if pending:
                parts.append(f"[{self._listed(pending, depth)}]")
            parts.append(f"[{self._listed([item], depth)}] * {len(run)}")
            pending = []
        if pending or not parts:
            parts.append(f"[{self._listed(pending, depth)}]")
        return " + ".join(parts)

    def _function(self, returns: list[Node], depth: int) -> str:
        if all(item == returns[0] and item["_"] not in ("ref", "tuple") for item in returns):
            return f"lambda *_, **__: {self._value(returns[0], depth) if returns else None}"
        left = self._listed(returns, depth)
        return f"lambda *_, _left=[{left}], **__: _left.pop(0) if _left[1:] else _left[0]"

    def _fill(self, key: str) -> None:
        node, name = self.objects[key], self._variables[key]
        if node["_"] == "list":
            lines = [f"{name}.extend([{self._listed(node['items'], 0)}])"]
        elif node["_"] == "dict":
            lines = [f"{name}[{self._value(at, 0)}] = {self._value(item, 0)}" for at, item in node["items"]]
        elif node["_"] == "new":
            lines = [
                f"{name}.{dotted(field)} = {self._value(item, 0)}" for field, item in node["fields"].items()
            ]
        else:
            setter = f"{self._builtin('object')}.__setattr__"
            lines = [
                f"{setter}({name}, {field!r}, {self._value(item, 0)})"
                for field, item in node["fields"].items()
            ]
        self.statements += lines


def keyword_argument(name: str, text: str) -> str:
    return (
        f"{name}={text}" if name.isidentifier() and not keyword.iskeyword(name) else f"**{{{name!r}: {text}}}"
    )


def _survey(objects: dict[str, Node], roots: Iterable[Node]) -> tuple[Counter[str], set[str], int]:
    """How often each object is used, which must be made empty and filled later, and the deepest nesting."""
    uses: Counter[str] = Counter()
    late: set[str] = set()
    open_keys: dict[str, None] = {}
    deepest = 0
    stack: list[tuple[Node | None, int]] = [(root, 0) for root in reversed([*roots])]
    while stack:
        node, depth = stack.pop()
        if node is None:
            open_keys.popitem()
            continue
        deepest = max(deepest, depth)
        if node["_"] == "ref":
            key = node["id"]
            uses[key] += 1
            if key in open_keys:
                late.update(list(open_keys)[list(open_keys).index(key) :])
            if uses[key] > 1:
                continue
            node = objects[key]
            if "fields" in node:
                late.add(key)
            open_keys[key] = None
            stack.append((None, 0))
        stack += [(child, depth + 1) for child in reversed(children(node))]
    return uses, late, deepest
