"""Lays out generated statements in the usual style: double quotes, 88 columns, one item a line."""

from __future__ import annotations

import ast

WIDTH = 88
INDENT = "    "
_BRACKETS: dict[type, str] = {ast.List: "[]", ast.Tuple: "()", ast.Set: "{}"}


def quoted(value: str | bytes) -> str:
    """A literal in ASCII, so that no control or look-alike character gets into the file."""
    text = ascii(value)
    prefix = "b" if type(value) is bytes else ""
    body = text[len(prefix) + 1 : -1]
    single, double = (
        value.count(mark) if isinstance(value, str) else value.count(mark.encode()) for mark in "'\""
    )
    if text[-1] == '"' or double > single:
        return text
    return prefix + '"' + body.replace("\\'", "'").replace('"', '\\"') + '"'


class _Literals(ast.NodeTransformer):
    """Turns each literal into a name that is its text, which `ast.unparse` then prints as it is."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, str | bytes):
            return ast.Name(quoted(node.value))
        return ast.Name(repr(node.value).replace("e+", "e")) if type(node.value) is float else node


def statement(text: str, indent: str) -> list[str]:
    node = _Literals().visit(ast.parse(text).body[0])
    if isinstance(node, ast.Assign):
        return _lines(f"{ast.unparse(node.targets[0])} = ", node.value, "", indent)
    if isinstance(node, ast.Assert) and isinstance(test := node.test, ast.Compare):
        sign = "is" if isinstance(test.ops[0], ast.Is) else "=="
        return _lines(f"assert {ast.unparse(test.left)} {sign} ", test.comparators[0], "", indent)
    if isinstance(node, ast.Assert):
        return _lines("assert ", node.test, "", indent)
    return _lines("", node.value, "", indent)


def with_statement(contexts: list[list[str]], indent: str) -> list[str]:
    """The head of a `with` statement. Each context is given as lines that lie one level further in."""
    flat = f"{indent}with {', '.join(lines[0].strip() for lines in contexts)}:"
    if len(flat) <= WIDTH and all(len(lines) == 1 for lines in contexts):
        return [flat]
    items = [line for *first, last in contexts for line in (*first, f"{last},")]
    return [f"{indent}with (", *items, f"{indent}):"]


def _pieces(text: str | bytes, width: int) -> list[str]:
    """Literals that fit the width and together spell the text."""
    pieces, start = [], 0
    for end in range(1, len(text) + 1):
        if end == len(text) or len(quoted(text[start : end + 1])) > width:
            pieces.append(quoted(text[start:end]))
            start = end
    return pieces


def _bracketed(node: ast.expr) -> tuple[str, list[tuple[str, ast.expr]], str]:
    """The opening, the labelled parts and the closing of a call or container. Other nodes have no parts."""
    if isinstance(node, ast.Call):
        parts = [("", arg) for arg in node.args]
        parts += [(f"{named.arg}=" if named.arg else "**", named.value) for named in node.keywords]
        return f"{ast.unparse(node.func)}(", parts, ")"
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return "{", [(f"{ast.unparse(key)}: ", item) for key, item in pairs if key], "}"
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        brackets = _BRACKETS[type(node)]
        return brackets[0], [("", item) for item in node.elts], brackets[1]
    return "", [], ""


def _lines(before: str, node: ast.expr, after: str, indent: str) -> list[str]:
    """An expression between two texts, on as many lines as it needs."""
    text = ast.unparse(node)
    flat = f"{indent}{before}{text}{after}"
    if len(flat) <= WIDTH:
        return [flat]
    inner = indent + INDENT
    opening, parts, closing = _bracketed(node)
    if parts:
        body = [line for label, part in parts for line in _lines(label, part, ",", inner)]
        return [f"{indent}{before}{opening}", *body, f"{indent}{closing}{after}"]
    fits_alone = len(inner + text) <= WIDTH
    is_text = isinstance(node, ast.Name) and node.id.endswith(("'", '"'))
    if is_text and not fits_alone:
        pieces = _pieces(ast.literal_eval(text), WIDTH - len(inner))
        return [f"{indent}{before}(", *(inner + piece for piece in pieces), f"{indent}){after}"]
    if after or not before or not fits_alone:
        return [flat]
    return [f"{indent}{before}(", inner + text, f"{indent})"]
