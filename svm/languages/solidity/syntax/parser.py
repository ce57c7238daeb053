"""Parses Solidity, with errors that name the place and what was expected."""

from __future__ import annotations

import contextlib
import functools
import sys
import zlib
from pathlib import Path
from typing import Any

import lark
import platformdirs

from svm.errors import InputError
from svm.languages.solidity.syntax import nodes
from svm.languages.solidity.syntax.builder import Builder, current_file, unwrap

_MOST_EXPECTED = 4
_CLOSERS = (";", ")", "]", "}")


@functools.lru_cache(maxsize=512)
def parse_source(text: str, file: str) -> nodes.Source:
    """Nothing changes a tree. Each file of a project imports the same libraries, which take seconds."""
    source: nodes.Source = _parse(text, file, "source")
    return source


def parse_expression(text: str, file: str = "<expression>") -> nodes.Node:
    expression: nodes.Node = _parse(text, file, "lone_expression")
    return expression


def _parse(text: str, file: str, start: str) -> Any:
    current_file.set(file)
    try:
        return unwrap(_parser().parse(text, start=start))
    except lark.UnexpectedToken as error:
        found = "end of text" if error.token.type == "$END" else repr(error.token.value[:40])
        hint = _expected(error.accepts or error.expected)
        raise InputError(f"{file}:{error.line}:{error.column}: unexpected {found}{hint}") from None
    except lark.UnexpectedCharacters as error:
        cause = "the string never ends" if error.char in "'\"" else f"unexpected character {error.char!r}"
        raise InputError(f"{file}:{error.line}:{error.column}: {cause}") from None


def _expected(terminals: set[str]) -> str:
    patterns = {terminal.name: terminal.pattern for terminal in _parser().terminals}
    words = sorted(
        patterns[name].value if patterns[name].type == "str" else f"a {name.lower()}"
        for name in terminals
        if name in patterns
    )
    if "a number" in words:
        return "; expected an expression"
    if len(words) > _MOST_EXPECTED:
        words = [word for word in words if word in (*_CLOSERS, "a name")]
    return "; expected " + " or ".join(w if " " in w else f"'{w}'" for w in words) if words else ""


@functools.cache
def _parser() -> lark.Lark:
    """The parser. Building its tables takes most of a second, so they are kept in the user's cache folder."""
    grammar = Path(__file__).with_name("solidity.lark").read_text(encoding="utf-8")
    folder = platformdirs.user_cache_path("symdb")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    # Installations share the folder, and would keep replacing each other's tables under one name.
    version = f"{zlib.crc32(grammar.encode()):08x}-lark{lark.__version__}-{sys.implementation.cache_tag}"
    # Lark rebuilds tables that are stale or damaged, and goes on if it cannot write them.
    return lark.Lark(
        grammar,
        parser="lalr",
        start=["source", "lone_expression"],
        keep_all_tokens=True,
        transformer=Builder(),
        cache=str(folder / f"solidity-{version}.tables"),
    )
