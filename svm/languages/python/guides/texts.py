"""Small changes to a text."""

from __future__ import annotations

import random
import re
from collections.abc import Callable

from svm.languages.python.audit.scalars import RARE_LETTERS
from svm.languages.python.guides.vocabulary import Vocabulary

LONGEST = 400
_PLAIN = "aabez0011299AZ  \n" + "".join(map(chr, range(33, 48))) + ":;<=>?@[\\]^_`{|}~\t"
_AWKWARD = "\n\0 \\é²\ud800\U0001f600"
_DIGITS = re.compile("[0-9]+")
_PIECES = re.compile(r"\w+|\s+|.", re.DOTALL)
_SEPARATORS = "  ,,\t;:.-/=|"
_BRACKETS = ("()", "[]", "{}", '""', "''", "<>")


class TextChanger:
    """`others` holds texts of kept inputs, from which it borrows."""

    def __init__(self, chance: random.Random, vocabulary: Vocabulary, integer: Callable[[], int]) -> None:
        self._chance, self._vocabulary, self._integer = chance, vocabulary, integer
        self._random = chance.random
        self.others: list[str] = []
        self._changes = (
            *[self._insert] * 4,
            *[self._replace_stretch] * 2,
            *[self._replace_piece] * 3,
            self._append,
            self._append,
            self._delete,
            self._cut_short,
            self._cut_short,
            self._insert_awkward,
            self._repeat,
            self._add_fields,
            self._fill_fields,
            self._cross,
            self._join,
            self._renumber,
            self._bracket,
            self._recase,
        )

    def changed(self, text: str) -> str:
        return self._changes[int(self._random() * len(self._changes))](text)[:LONGEST]

    def _below(self, count: int) -> int:
        """It is several times as fast as `randrange`."""
        return int(self._random() * count)

    def _stretch(self, text: str) -> tuple[int, int]:
        """Mostly a short one."""
        start = self._below(len(text))
        return start, start + 1 + int(self._random() ** 3 * (len(text) - start))

    def _other(self) -> str:
        return self.others[self._below(len(self.others))] if self.others else ""

    def scrap(self) -> str:
        """A word of the code's, a character, a number or a part of another input."""
        draw = self._random()
        if draw < 0.45:
            return self._vocabulary.word()
        if draw < 0.7:
            return _PLAIN[self._below(len(_PLAIN))]
        if draw < 0.8:
            return str(self._integer())
        if draw < 0.85:
            return RARE_LETTERS[self._below(len(RARE_LETTERS))]
        if draw < 0.87:
            return chr(self._below(0x100 if draw < 0.86 else 0x3000))
        other = self._other()
        return other if draw < 0.9 else other[slice(*self._stretch(other))]

    def _insert(self, text: str) -> str:
        at = self._below(len(text) + 1)
        return text[:at] + self.scrap() + text[at:]

    def _append(self, text: str) -> str:
        return text + self.scrap()

    def _replace_stretch(self, text: str) -> str:
        start, stop = self._stretch(text)
        return text[:start] + self.scrap() + text[stop:]

    def _replace_piece(self, text: str) -> str:
        pieces = _PIECES.findall(text) or [""]
        pieces[self._below(len(pieces))] = self.scrap()
        return "".join(pieces)

    def _delete(self, text: str) -> str:
        start, stop = self._stretch(text)
        return text[:start] + text[stop:]

    def _cut_short(self, text: str) -> str:
        """Parsers often forget that the text may end here."""
        return text[: len(text) - 1 - int(self._random() ** 2 * len(text))]

    def _insert_awkward(self, text: str) -> str:
        at = self._below(len(text) + 1)
        return text[:at] + _AWKWARD[self._below(len(_AWKWARD))] + text[at + self._below(2) :]

    def _repeat(self, text: str) -> str:
        start, stop = self._stretch(text)
        return text[:stop] + text[start:stop] * (1 + int(self._random() ** 4 * 40)) + text[stop:]

    def _separator(self, text: str) -> str:
        separators = [char for char in text if not char.isalnum()] or [*_SEPARATORS, self._vocabulary.word()]
        return separators[self._below(len(separators))]

    def _fill_fields(self, text: str) -> str:
        """Copies one field over some of the others, since what one accepts the others often do."""
        separator = self._separator(text)
        fields = text.split(separator)
        model = fields[self._below(len(fields))] or str(self._below(10))
        share = self._random() + 0.5
        return separator.join(model if self._random() < share else field for field in fields)

    def _add_fields(self, text: str) -> str:
        """More fields like those that there are, where some character separates them."""
        separator = "\n" if self._random() < 0.15 else self._separator(text)
        fields = text.split(separator)
        for _ in range(1 + int(self._random() ** 2 * 7)):
            draw = self._random()
            field = (
                fields[self._below(len(fields))]
                if draw < 0.5
                else self._other()
                if draw < 0.6
                else self.scrap()
            )
            fields.insert(self._below(len(fields) + 1), field)
        return separator.join(fields)

    def _cross(self, text: str) -> str:
        other = self._other()
        return text[: self._below(len(text) + 1)] + other[self._below(len(other) + 1) :]

    def _join(self, text: str) -> str:
        """Two whole inputs, as lines or as words, or one inside the other."""
        other, draw = self._other() if self._random() < 0.7 else text, self._random()
        if draw < 0.7:
            return text + ("\n" if draw < 0.55 else " ") + other
        at = self._below(len(text) + 1)
        return text[:at] + other + text[at:]

    def _renumber(self, text: str) -> str:
        numbers = list(_DIGITS.finditer(text))
        if not numbers:
            return text.swapcase()
        found = numbers[self._below(len(numbers))]
        digits = str(abs(self._integer()))
        return text[: found.start()] + digits.zfill(len(found[0]) * self._below(2)) + text[found.end() :]

    def _bracket(self, text: str) -> str:
        start, stop = self._stretch(text)
        pair = _BRACKETS[self._below(len(_BRACKETS))]
        return text[:start] + pair[0] + text[start:stop] + pair[1] + text[stop:]

    def _recase(self, text: str) -> str:
        pieces = _PIECES.findall(text) or [""]
        at = self._below(len(pieces))
        pieces[at] = pieces[at].swapcase()
        return "".join(pieces) if self._random() < 0.7 else text.swapcase()
