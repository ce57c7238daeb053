"""Syntax highlighting."""

from __future__ import annotations

from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

from tui.screen.style.lines import Line, Piece

_MAX_CHARACTERS = 400_000
_ROLES = {
    Token.Comment: "comment",
    Token.String.Doc: "comment",
    Token.String: "string",
    Token.Number: "number",
    Token.Keyword.Type: "type",
    Token.Keyword.Constant: "number",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Function: "function",
    Token.Name.Decorator: "function",
    Token.Name.Class: "type",
    Token.Name.Builtin: "type",
    Token.Name.Exception: "type",
}


@lru_cache(maxsize=256)
def _role(token: _TokenType) -> str:
    return next((role for kind, role in _ROLES.items() if is_token_subtype(token, kind)), "")


@lru_cache(maxsize=8)
def _lexer(name: str) -> Lexer:
    try:
        return get_lexer_by_name(name, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return get_lexer_by_name("text", stripnl=False, ensurenl=False)


class Highlighted:
    """The lines of a source file, lexed only as far as they have been looked at."""

    def __init__(self, text: str, lexer: str) -> None:
        self._plain = text.expandtabs(4).removesuffix("\n").split("\n")
        lexed = "\n".join(self._plain) + "\n" if len(text) <= _MAX_CHARACTERS else ""
        self._tokens = _lexer(lexer).get_tokens_unprocessed(lexed)
        self._lines: list[list[Piece]] = [[]]

    def __len__(self) -> int:
        return len(self._plain)

    def __getitem__(self, index: int) -> Line:
        while len(self._lines) <= index + 1:
            found = next(self._tokens, None)
            if found is None:
                return [(self._plain[index], "")]
            _, token, text = found
            first, *rest = text.split("\n")
            self._lines[-1].append((first, _role(token)))
            self._lines += [[(part, _role(token))] for part in rest]
        return self._lines[index]

    def plain(self, index: int) -> str:
        return self._plain[index]


@lru_cache(maxsize=1024)
def code(text: str, lexer: str) -> Line:
    """An expression, highlighted."""
    if len(text) > 2000:
        return [(text, "")]
    # An expression has no comments, though an object's name, such as `Node#1`, may look like one.
    tokens = _lexer(lexer).get_tokens_unprocessed(text)
    return [(part, _role(token).replace("comment", "")) for _, token, part in tokens]
