"""The statements and functions of a Python file, and its `# symdb: ignore` comments."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from svm.batch.program_text import ProgramText, Statement
from svm.languages.python.host.files import read_source
from svm.languages.python.host.outline import Function, parse, pieces
from svm.languages.python.host.references import is_kind_of

# A list that is not closed, or a longer word, must not pass for the bare form.
_IGNORE = re.compile(r"#\s*symdb\s*:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w-]|\s*[\[(=]))")
_EVERY_KIND = "*"
_NO_CODE = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.COMMENT)


class PythonText(ProgramText):
    def __init__(self, file: str) -> None:
        super().__init__(file, read_source)
        self._ignored: dict[int, list[str]] = {}
        """The names that a statement's comments list, by its first line."""
        self._definitions: list[Function] = []
        self._named: list[tuple[str, Function]] = []
        if self.lines and (tree := parse("\n".join(self.lines))):
            self._definitions = [node for node in ast.walk(tree) if isinstance(node, Function)]
            self._named = [
                (name, node) for _, name, node, _ in pieces(tree.body) if isinstance(node, Function)
            ]
            self.functions = [(name, _lines_of(node)) for name, node in self._named]
            with suppress(tokenize.TokenError, SyntaxError):
                self._read_statements()

    def _read_statements(self) -> None:
        code, first = list(self.lines), 0
        for token in tokenize.generate_tokens(io.StringIO("\n".join(self.lines) + "\n").readline):
            line, column = token.start
            if token.type == tokenize.NEWLINE and first:
                statement = Statement(first, " ".join(" ".join(code[first - 1 : line]).split()))
                self.statements |= dict.fromkeys(range(first, line + 1), statement)
                first = 0
            elif token.type == tokenize.COMMENT and first:
                code[line - 1] = code[line - 1][:column]
                self._ignored.setdefault(first, []).extend(_ignored_by(token.string))
            elif token.type not in _NO_CODE:
                first = first or line

    def ignores_at(self, line: int, kind: str) -> bool:
        around = [node.lineno for node in self._definitions if line in _lines_of(node)]
        own = [self.statements[line].first_line] if line in self.statements else []
        return any(self._ignores(each, kind) for each in (*own, *around))

    def ignores_in(self, function: str, kind: str) -> bool:
        return any(self._ignores(node.lineno, kind) for name, node in self._named if name == function)

    def _ignores(self, first_line: int, kind: str) -> bool:
        names = self._ignored.get(first_line, ())
        return any(name in (_EVERY_KIND, kind.rpartition(".")[2]) or is_kind_of(kind, name) for name in names)


def _lines_of(function: Function) -> range:
    first = min(node.lineno for node in (function, *function.decorator_list))
    return range(first, (function.end_lineno or first) + 1)


def _ignored_by(comment: str) -> Iterator[str]:
    for found in _IGNORE.finditer(comment):
        names = [_EVERY_KIND] if found[1] is None else found[1].replace(",", " ").split()
        yield from (name.rpartition(".")[2] for name in names)
