"""Between chains of nodes and the flat, id-linked `cfg-nodes` table of a program file."""

from __future__ import annotations

from typing import Any

import attrs

from serialization.instruction_codec import decode_field, decode_instruction, encode_instruction
from svm.jsonio import Json, describe
from svm.languages.spec.model import nodes
from svm.languages.spec.model.nodes import Chain, Node
from svm.languages.spec.model.trampoline import Task, run
from svm.languages.spec.model.type_codec import TypeDecoder

# The nodes that own no chain, laid out as instructions are.
LAYOUTS: dict[type[Node], dict[str, str]] = {
    nodes.Break: {"loop-id": "literal"},
    nodes.Continue: {"loop-id": "literal"},
    nodes.CallStatic: {"function-name": "string", "argument-count": "count"},
    nodes.CallVirtual: {"structure-name": "structure", "method-name": "string", "argument-count": "count"},
    nodes.Throw: {},
    nodes.FailurePath: {"metadata": "optional string"},
    nodes.EndOfProgram: {},
    nodes.MarkerLoopEnd: {"loop-id": "literal"},
    nodes.MarkerLoopIterationEnd: {"loop-id": "literal"},
    nodes.MarkerFunctionExit: {},
    nodes.MarkerTryBlockEnd: {},
}
_CLASSES = {
    kind.__name__: kind
    for kind in (nodes.BasicBlock, nodes.Switch, nodes.If, nodes.While, nodes.TryBlock, *LAYOUTS)
}

# A node with two owners is read once for each. This bounds what a small file can unfold into.
MAX_REPEATED_ITEMS = 100_000


class NodeEncoder:
    """Numbers nodes as Micro-SVM does: a node, then the chains it owns, then its successor."""

    def __init__(self) -> None:
        self.table: dict[str, Any] = {}
        self._count = 0

    def encode(self, chain: Chain) -> str | None:
        return run(self._chain(chain))

    def _chain(self, chain: Chain | None) -> Task[str | None]:
        if chain is None:
            return None
        head: dict[str, Any] = {}
        previous = head
        for node in chain or [nodes.BasicBlock()]:
            name = previous["next"] = f"#{self._count:04x}"
            self._count += 1
            keys = yield self._keys(node)
            previous = self.table[name] = {"_": type(node).__name__, **keys, "next": None}
        return str(head["next"])

    def _keys(self, node: Node) -> Task[dict[str, Any]]:
        match node:
            case nodes.BasicBlock(instructions):
                return {"instructions": [encode_instruction(item) for item in instructions]}
            case nodes.Switch(value_source, cases, cumulative):
                source = yield self._chain(value_source)
                table = {}
                for condition, handler in cases:
                    key = yield self._chain(condition)
                    table[key] = yield self._chain(handler)
                return {"value_source": source, "cumulative": cumulative, "cases": table}
            case nodes.If(condition, then, otherwise):
                return {
                    "condition": (yield self._chain(condition)),
                    "then": (yield self._chain(then)),
                    "else": (yield self._chain(otherwise)),
                }
            case nodes.While(loop_id, condition, body):
                test = yield self._chain(condition)
                return {"loop-id": loop_id, "condition": test, "body": (yield self._chain(body))}
            case nodes.TryBlock(body, handlers, finish):
                keys = {"body": (yield self._chain(body)), "catch-handlers": []}
                for structure, handler in handlers:
                    entry = yield self._chain(handler)
                    keys["catch-handlers"].append({"structure-name": structure, "handler": entry})
                return {**keys, "finishing-section": (yield self._chain(finish))}
        _origin, *values = attrs.astuple(node, recurse=False)
        return dict(zip(LAYOUTS[type(node)], values, strict=True))


class NodeDecoder:
    """Reads chains from the table. It refuses ids that dangle or form a cycle, and names the place."""

    def __init__(self, table: Json, types: TypeDecoder) -> None:
        self._table = table
        self._types = types
        self._open: set[str] = set()
        self._seen: set[str] = set()
        self._repeated = 0
        self._only_checking = False
        table.mapping()

    def decode(self, entry: Json) -> Chain:
        return run(self._chain(entry))

    def check_unused(self) -> None:
        """Checks the nodes that no function reaches. They are dropped, but a broken one is a broken file."""
        self._only_checking = True
        for name in self._table.mapping():
            if name not in self._seen:
                self.decode(Json(name, self._table.source, self._table, name))

    def _optional(self, link: Json) -> Task[Chain | None]:
        return None if link.is_null else (yield self._chain(link))

    def _chain(self, link: Json) -> Task[Chain]:
        chain: Chain = []
        while not chain or not link.is_null:
            name = link.string()
            if name not in self._table:
                link.fail(f"dangling node id: there is no node {describe(name)}")
            if name in self._open:
                link.fail(f"cyclic node id: {describe(name)} leads back to itself")
            if self._only_checking and name in self._seen:
                break
            data = self._table[name]
            self._open.add(name)
            node = yield self._node(data)
            node.origin = name
            chain.append(node)
            self._count(node, link)
            link = data["next"]
        self._open.difference_update(str(node.origin) for node in chain)
        return chain

    def _count(self, node: Node, link: Json) -> None:
        if node.origin in self._seen:
            self._repeated += 1 + (len(node.instructions) if isinstance(node, nodes.BasicBlock) else 0)
            if self._repeated > MAX_REPEATED_ITEMS:
                link.fail(f"shared nodes unfold into more than {MAX_REPEATED_ITEMS} nodes and instructions")
        self._seen.add(str(node.origin))

    def _node(self, data: Json) -> Task[Node]:
        kind = _CLASSES[data["_"].one_of(_CLASSES, "node")]
        types = self._types
        if kind is nodes.BasicBlock:
            return nodes.BasicBlock(
                [decode_instruction(item, types) for item in data["instructions"].items()]
            )
        if kind is nodes.Switch:
            switch = nodes.Switch(
                (yield self._optional(data["value_source"])), [], data["cumulative"].boolean()
            )
            cases = data["cases"]
            for name, handler in cases.entries():
                condition = yield self._chain(Json(name, data.source, cases, name))
                switch.cases.append((condition, (yield self._chain(handler))))
            return switch
        if kind is nodes.If:
            condition = yield self._chain(data["condition"])
            return nodes.If(
                condition, (yield self._chain(data["then"])), (yield self._optional(data["else"]))
            )
        if kind is nodes.While:
            loop_id = decode_field(data["loop-id"], "literal", types)
            return nodes.While(
                loop_id, (yield self._chain(data["condition"])), (yield self._chain(data["body"]))
            )
        if kind is nodes.TryBlock:
            block = nodes.TryBlock((yield self._chain(data["body"])))
            for item in data["catch-handlers"].items():
                structure = types.structure(item["structure-name"])
                block.handlers.append((structure, (yield self._chain(item["handler"]))))
            block.finishing_section = yield self._optional(data["finishing-section"])
            return block
        node: Node = kind(*(decode_field(data[key], holds, types) for key, holds in LAYOUTS[kind].items()))
        return node
