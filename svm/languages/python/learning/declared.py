"""Types that are written down, though not in the function's signature: in a stub file or a docstring."""

from __future__ import annotations

import ast
import os
import re
from types import FunctionType

from svm.errors import InputError
from svm.languages.python.host.files import read_source
from svm.languages.python.learning.sketches import Sketch, annotation, any_of

_NOTATIONS = (
    r"[:@]type\s+NAME\s*:\s*(.+)",
    r":(?:param|arg)\s+(\S[^:\n]*?)\s+NAME\s*:",
    r"^\s*\*{0,2}NAME\s*\(([^\n]+?)\)\s*(?::|--)",
    r"^\s*\*{0,2}NAME +: +(.+)",
)
"""Those of Sphinx (twice), Google and NumPy."""
_WORDS = {
    r":\w+:|[`~]|,\s*(optional|default).*|\.$": "",
    r"\bstring\b": "str",
    r"\binteger\b": "int",
    r"\bboolean\b": "bool",
    r"\bnumber\b": "float",
    r"\bdictionary\b": "dict",
    r"\b(function|callable)\b": "Callable",
    r"\b(list|set|tuple|sequence|iterable) of (\w+?)s?\b": r"list[\2]",
    r"\bor\b": "|",
}


def stub_file_of(function: FunctionType) -> str:
    return os.path.splitext(function.__code__.co_filename)[0] + ".pyi"


def from_stub_file(function: FunctionType, parameter: str) -> Sketch | None:
    """The annotation in the `.pyi` file beside the source. Overloads give a union."""
    if not os.path.isfile(stub_file_of(function)):
        return None
    try:
        nodes: list[ast.AST] = [ast.parse(read_source(stub_file_of(function)))]
    except (InputError, SyntaxError, ValueError, RecursionError):
        return None
    for name in function.__qualname__.split("."):
        nodes = [child for node in nodes for child in _definitions_in(node) if child.name == name]
    found = [
        {"annotation": ast.unparse(each.annotation), "module": function.__module__, "stub": True}
        for node in nodes
        for each in ast.walk(getattr(node, "args", ast.Pass()))
        if isinstance(each, ast.arg)
        and each.annotation is not None
        and each.arg.removeprefix("__") == parameter
    ]
    return any_of(found) if found else None


def _definitions_in(node: ast.AST) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    found = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found.append(child)
        elif isinstance(child, ast.If):
            found += _definitions_in(child)
    return found


def from_docstring(docstring: str, parameter: str, module: str) -> Sketch | None:
    """The text may be prose that is no type. That shows when it is read."""
    for notation in _NOTATIONS:
        if found := re.search(notation.replace("NAME", re.escape(parameter)), docstring, re.MULTILINE):
            text = found[1]
            for words, replacement in _WORDS.items():
                text = re.sub(words, replacement, text)
            return annotation(text.strip(), module)
    return None
