"""Writes the outside world of a witness as source text that needs nothing of symdb's.

A real run, a witness's `setup` and an exported test all use this one text.
"""

from __future__ import annotations

import ast
import builtins
import functools
import string
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from svm.languages.python.host.adapting import Patch, adapter_named
from svm.languages.python.host.graph import Node
from svm.languages.python.host.outside_world import Outside
from svm.languages.python.host.rendering import STAND_INS, Names, Renderer

WORLD = "outside_world"
"""The name of the function that `definition` defines."""
_MODULES = {"mock": "unittest.mock"}


class Opening(NamedTuple):
    """What comes before a call. The inputs are built, and the call is made, inside the contexts."""

    adapters: tuple[str, ...] = ()
    """Those whose `definition` has to run first."""
    statements: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()
    """Where there are adapters, the last one's value is to be named `STAND_INS`."""

    def around(self, body: Iterable[str]) -> list[str]:
        """The statements that run these ones in the outside world."""
        if not self.contexts:
            return list(body)
        text = "\n".join(body)
        binding = f" as {STAND_INS}" if self.adapters and f"{STAND_INS}." in text else ""
        return [
            *self.statements,
            f"with {', '.join(self.contexts)}{binding}:\n{textwrap.indent(text, '    ')}",
        ]


def opening_of(graph: Node, names: Names) -> Opening:
    outside = graph.get("outside", {"adapters": [], "answers": {}, "objects": {}})
    makers = [
        node["class"]["adapter"]
        for node in graph["objects"].values()
        if node["_"] == "new" and node["class"]["_"] == "maker"
    ]
    used = {name: adapter_named(name) for name in sorted({*outside["adapters"], *makers})}
    patches = {question: patch for adapter in used.values() for question, patch in adapter.patches.items()}
    renderer = Renderer(outside["objects"], outside["answers"].values(), names)
    contexts, answers = [], []
    for question, node in outside["answers"].items():
        text = renderer.expression(node)
        if question in patches:
            contexts.append(_patch_text(patches[question], text, names))
        else:
            answers.append(f"{question!r}: {text}")
    adapters = tuple(name for name in used if acts_for_real(name))
    if adapters:
        contexts.append(f"{WORLD}({{{', '.join(answers)}}}, {', '.join(map(repr, adapters))})")
    return Opening(adapters, tuple(renderer.statements), tuple(contexts))


def _patch_text(patch: Patch, answer: str, names: Names) -> str:
    holes = {name for _, name, _, _ in string.Formatter().parse(patch.context) if name} - {"answer"}
    modules = {name: names.refer(_MODULES.get(name, name), "") for name in holes}
    return patch.context.format(answer=answer, **modules)


@functools.cache
def acts_for_real(name: str) -> bool:
    """Whether an adapter has more than models, which only the VM runs."""
    if adapter_named(name).stand_ins is None:
        return False
    attributes = (node.attr for node in ast.walk(_adapter_tree(name)) if isinstance(node, ast.Attribute))
    return not {"stands_in", "makes"}.isdisjoint(attributes)


def definition(adapters: Iterable[str], shadowed: Iterable[str] = ()) -> str:
    """A function of the answers and of some adapters' names, which gives the context to run in.

    `shadowed` are the names of the namespace that it will be defined in.
    """
    return _definition(tuple(sorted(adapters)), frozenset(vars(builtins).keys() & shadowed))


@functools.cache
def _definition(adapters: tuple[str, ...], shadowed: frozenset[str]) -> str:
    trees = _trees_for(adapters)
    used = {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
    parts = [f"from builtins import {', '.join(sorted(used & shadowed))}"] if used & shadowed else []
    table = ", ".join(f"{name!r}: {_adapter_tree(name).name}" for name in adapters)
    parts += [*map(ast.unparse, trees), f"return Outside(answers, *map({{{table}}}.get, adapters))"]
    body = textwrap.indent("\n\n".join(parts), "    ")
    return f"def {WORLD}(answers, *adapters):\n{body}"


@functools.cache
def _trees_for(adapters: tuple[str, ...]) -> list[ast.FunctionDef | ast.ClassDef]:
    shared = dict.fromkeys(cls for name in adapters for cls in adapter_named(name).uses)
    return [*map(_tree_of, (Outside, *shared)), *map(_adapter_tree, adapters)]


@functools.cache
def _adapter_tree(name: str) -> ast.FunctionDef | ast.ClassDef:
    tree = _tree_of(adapter_named(name).stand_ins)
    tree.name = f"{name}_stand_ins"
    return tree


def _tree_of(code: Any) -> ast.FunctionDef | ast.ClassDef:
    """`inspect` would look for a class's module, which is out of reach among another environment's."""
    function = vars(code)["__init__"] if isinstance(code, type) else code
    module = ast.parse(Path(function.__code__.co_filename).read_bytes())
    tree = next(node for node in module.body if getattr(node, "name", None) == code.__name__)
    assert isinstance(tree, ast.FunctionDef | ast.ClassDef)
    _WithoutAnnotations().visit(tree)
    return tree


class _WithoutAnnotations(ast.NodeTransformer):
    """Annotations name what the text does not import."""

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.Assign([node.target], self.visit(node.value), lineno=node.lineno)
