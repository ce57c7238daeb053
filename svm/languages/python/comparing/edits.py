"""The words at and around a change. An input that shows the change is likely to hold one of them."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.importer import Loaded

_LINES_AROUND, _MOST_WORDS, _LONGEST_WORD = 4, 60, 200
_TABLES, _WORDS_OF_A_TABLE = (list, tuple, set, frozenset, dict), 5
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4}))")


def words_of_the_change(old: Loaded, new: Loaded) -> list[str]:
    found: dict[str, None] = {}
    for name, module in new.world.modules.items():
        other = old.module if module is new.module else old.world.modules.get(name)
        with suppress(InputError, SyntaxError, ValueError, RecursionError, KeyError):
            texts = (
                old.world.text_of(vars(other or module)["__file__"]),
                new.world.text_of(vars(module)["__file__"]),
            )
            if texts[0] != texts[1]:
                found |= dict.fromkeys(_words(*texts, vars(module)))
    return list(found)[:_MOST_WORDS]


def _words(old: str, new: str, scope: dict[str, Any]) -> Iterator[str]:
    # A pattern that has gained or lost a letter treats that letter otherwise.
    yield from sorted(_letters(old) ^ _letters(new))
    matcher = difflib.SequenceMatcher(None, old.split("\n"), new.split("\n"))
    edits = [each for each in matcher.get_opcodes() if each[0] != "equal"]
    for text, stretches in ((new, [each[3:5] for each in edits]), (old, [each[1:3] for each in edits])):
        lines = {
            line
            for start, end in stretches
            for line in range(start + 1 - _LINES_AROUND, end + 1 + _LINES_AROUND)
        }
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.Constant(str(word)) if node.lineno in lines and 0 < len(word) <= _LONGEST_WORD:
                    yield word
                case ast.Name(name) if node.lineno in lines and type(scope.get(name)) in _TABLES:
                    yield from sorted(each for each in scope[name] if type(each) is str)[:_WORDS_OF_A_TABLE]
                case ast.Dict(keys, values):  # The key of an entry picks it, however long the entry is.
                    for key, value in zip(keys, values, strict=True):
                        is_edited = not lines.isdisjoint(range(value.lineno, (value.end_lineno or 0) + 1))
                        if is_edited and isinstance(key, ast.Constant) and type(key.value) is str:
                            yield key.value


def _letters(source: str) -> set[str]:
    """Those beyond ASCII, as they stand or as escapes."""
    escaped = {chr(int(short or long, 16)) for short, long in _ESCAPE.findall(source)}
    return {letter for letter in escaped.union(source) if not letter.isascii()}
