"""The literal values that a project's tests give a function. They are seeds for real runs, and no more."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from svm.languages.python.host.call_graph import TEST_FILE
from svm.languages.python.host.importer import Loaded
from svm.languages.python.learning.callers import project_texts

_MOST_FILES, _LONGEST_FILE, _LONGEST_VALUE = 5, 500_000, 400


def literals_in_tests(loaded: Loaded, name: str) -> list[Any]:
    """Each text and container in a test that calls something of this name, or in that test's parameters."""
    holders = [root for root in loaded.world.roots if loaded.file.startswith(os.path.join(root, ""))]
    if not holders:
        return []
    root, call = min(holders, key=len), re.compile(rf"\b{re.escape(name)}\(")
    texts = [
        text
        for file, text in project_texts(loaded.world, root).items()
        if TEST_FILE.search(os.path.relpath(file, root)) and len(text) <= _LONGEST_FILE and call.search(text)
    ]
    texts.sort(key=lambda text: -len(call.findall(text)))
    found: dict[str, Any] = {}
    for text in texts[:_MOST_FILES]:
        with suppress(SyntaxError, ValueError, RecursionError):
            found |= {repr(value): value for value in _literals(ast.parse(text), name)}
    return [value for text, value in found.items() if len(text) <= _LONGEST_VALUE]


def _literals(module: ast.Module, name: str) -> Iterator[Any]:
    for test in ast.walk(module):
        if not isinstance(test, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        nodes = list(ast.walk(test))
        called = (node.func for node in nodes if isinstance(node, ast.Call))
        if any(name in (getattr(each, "id", None), getattr(each, "attr", None)) for each in called):
            for node in nodes:
                if isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set):
                    with suppress(ValueError, TypeError):
                        yield ast.literal_eval(node)
