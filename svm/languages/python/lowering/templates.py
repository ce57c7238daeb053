"""The `%` templates that CPython compiles as f-strings, which turn each item into text at once."""

from __future__ import annotations

import ast
import re
from typing import NamedTuple

_FIELD = re.compile(r"%%|(%[-+ #0]*[0-9]{0,2}(?:\.[0-9]{0,2})?)([sra])")


class Template(NamedTuple):
    text: str
    """It takes the items once they are text."""
    items: list[tuple[ast.expr, str]]
    """Each with the letter of its conversion."""


def compiled_template(node: ast.BinOp) -> Template | None:
    match node:
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), ast.Tuple(items)):
            letters = [letter for _, letter in _FIELD.findall(text) if letter]
            has_other_fields = "%" in _FIELD.sub("", text)
            is_starred = any(isinstance(item, ast.Starred) for item in items)
            if len(letters) == len(items) and not has_other_fields and not is_starred:
                return Template(_FIELD.sub(_as_text, text), list(zip(items, letters, strict=True)))
    return None


def _as_text(field: re.Match[str]) -> str:
    return f"{field[1]}s" if field[1] else field[0]
