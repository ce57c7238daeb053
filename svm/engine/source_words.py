"""The program's own words for an instruction, and whether ours would read as plainly."""

from __future__ import annotations

import builtins
import re
from itertools import islice

from svm.errors import InputError
from svm.ir.instructions import Apply, Branch, Call, Line, Move
from svm.ir.source import Span
from svm.machine.program import Program
from svm.machine.state import Frame, Visit
from svm.terms.printing import CONDITIONAL, PRIMARY

LONGEST_PLAIN = 60
_MOST_LINES, _LINES_BACK = 4, 2_000
_QUOTED = re.compile(r"""(?<!\w)b?('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")""")
_SUSPECT = re.compile(r"(?<![\w.])[^\W\d]\w*(?=\()|(?<![\w.])\d{5,}\b")
_NUMBERED = re.compile(r"\w#\d")
_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in"}
_OPPOSITES |= {opposite: sign for sign, opposite in _OPPOSITES.items()}
_SIGNS = re.compile(
    r"(?:^| )(is not|not in|is|in|[=!<>]=+>?|[<>?]|:=|&&|\|\||and|or|if|not|lambda|except)(?= )"
)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
_IS_PRIMARY = re.compile(r"[\w.]+(\([^()]*\)|\[[^\[\]]*\]|\.\w+)*")
_NAMES = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def contains(outer: Span, inner: Span) -> bool:
    """A span that ends in column 0 goes to the end of that line."""
    end = (max(outer.end_line, outer.line), outer.end_column or float("inf"))
    starts_within = (outer.line, outer.column) <= (inner.line, inner.column)
    return outer.file == inner.file and starts_within and (inner.end_line, inner.end_column) <= end


def without_quoted(text: str) -> str:
    """The text with blanks in the place of its string literals."""
    return _QUOTED.sub(lambda literal: " " * len(literal[0]), text)


def names_in(text: str) -> list[str]:
    """Each name, with the fields that follow it."""
    return list(dict.fromkeys(_NAMES.findall(without_quoted(text))))


def is_comparison(text: str) -> bool:
    return _SIGNS.search(without_quoted(text)) is not None


def _is_common(word: str) -> bool:
    """A built-in, a class, or the limit of an integer type."""
    if word.isdecimal():
        return len(word) < 100 and 1 in (int(word).bit_count(), (int(word) + 1).bit_count())
    return hasattr(builtins, word) or word[0].isupper()


class SourceWords:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._lines: dict[str, list[str]] = {}
        self._words: dict[str, frozenset[str]] = {}

    def _lines_of(self, file: str) -> list[str]:
        if file not in self._lines:
            try:
                self._lines[file] = self._program.display.source(file).split("\n")
            except InputError:
                self._lines[file] = []
        return self._lines[file]

    def at(self, span: Span) -> str:
        """The source of a span on one line. Of a statement with a body, that is its first line."""
        lines = self._lines_of(span.file)[max(span.line - 1, 0) : max(span.end_line, span.line)]
        if not lines:
            return ""
        columns = self._program.display.columns
        has_body = len(lines) > _MOST_LINES or (len(lines) > 1 and lines[0].rstrip().endswith("{"))
        if has_body or not span.end_column:
            return re.sub(r"(:|\{)(\s+(#|//).*)?$", "", columns(lines[0], span.column, None).strip()).strip()
        lines[-1] = columns(lines[-1], 0, span.end_column)
        lines[0] = columns(lines[0], span.column, None)
        return " ".join(line.strip() for line in lines).removesuffix(";")

    def instruction(self, frame: Frame) -> tuple[str, Span]:
        """What a frame is working out, and where that stands."""
        instruction = frame.function.body.code[frame.pc]
        if isinstance(instruction, Branch) and instruction.test is not None:
            written = self.at(instruction.test.span)
            is_whole = not re.search(r"[()]", re.sub(r"\([^()]*\)", "", without_quoted(written)))
            return written if is_whole else instruction.test.text or written, instruction.test.span
        return self.at(frame.span), frame.span

    def negated(self, test: str) -> str:
        """An order is not turned round, since with nan or sets `not a < b` is not `a >= b`."""
        outer = without_quoted(test)
        while (blanked := _BRACKETED.sub(lambda found: "_" * len(found[0]), outer)) != outer:
            outer = blanked
        signs = list(_SIGNS.finditer(outer))
        if len(signs) == 1 and (opposite := _OPPOSITES.get(signs[0][1])):
            return test[: signs[0].start(1)] + opposite + test[signs[0].end(1) :]
        level = PRIMARY if _IS_PRIMARY.fullmatch(test) else CONDITIONAL
        return self._program.display.syntax.negation((test, level))[0]

    def assigned(self, frame: Frame, name: str, visits: Visit | None) -> str | None:
        """The statement that last gave a variable its value, or only the value of a plain assignment."""
        body = frame.function.body
        register, statement, writers = body.variables.get(name), None, set()
        for instruction, span in zip(body.code, body.spans, strict=True):
            statement = span if isinstance(instruction, Line) else statement
            if isinstance(instruction, Apply | Call | Move) and instruction.target == register:
                writers.add(statement)
        # The newest line has not run yet, or not to its end.
        writer = next((span for span in islice(visits or (), 1, _LINES_BACK) if span in writers), None)
        return writer and re.sub(rf"^[\w ]*\b{re.escape(name)}\s*:?=\s*", "", self.at(writer))

    def may_have_changed(self, frame: Frame, names: set[str], before: Span) -> bool:
        """Whether an earlier line of the function assigns to one of these variables, or to a part of one."""
        first, lines = frame.function.span.line, self._lines_of(before.file)
        target = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b[\w.\[\], ]*[-+*/%|&^:]*=(?!=)")
        return bool(names) and any(target.search(line) for line in lines[first : before.line - 1])

    def is_plain(self, text: str, file: str, longest: int = LONGEST_PLAIN) -> bool:
        """Whether a text in terms of the inputs says nothing that is only the VM's.

        That would be a numbered unknown, or a function or a large number that the source does not have.
        """
        bare = without_quoted(text)
        if len(text) > longest or "…" in text or _NUMBERED.search(bare):
            return False
        known = self._words_of(file), self._words_of(self._program.function.span.file)
        return all(
            word in known[0] or word in known[1] or _is_common(word) for word in _SUSPECT.findall(bare)
        )

    def _words_of(self, file: str) -> frozenset[str]:
        if file not in self._words:
            words = re.findall(r"\w+", "\n".join(self._lines_of(file)))
            self._words[file] = frozenset(
                word.replace("_", "") if word[0].isdigit() else word for word in words
            )
        return self._words[file]
