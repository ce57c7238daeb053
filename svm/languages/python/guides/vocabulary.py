"""The numbers and words that the code mentions, which are the likeliest to steer it."""

from __future__ import annotations

import random
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from types import CodeType
from typing import Any, NamedTuple

from svm.languages.python.guides.documents import documents
from svm.languages.python.strings.regex_programs import PatternStep, UnsupportedPatternError, program
from svm.terms.rangeset import RangeSet

_LONGEST_WORD = 24
_MOST_ITEMS = 100
_DEEPEST = 3
_SAMPLES = 40
_LONGEST_SAMPLE = 60
_PRINTABLE = RangeSet.between(32, 126)
_ENGLISH_WORD = re.compile(r"[a-z]{2,}")
_LOOKS_LIKE_A_PATTERN = re.compile(r"\\[dwsbS.]|\[.+\][*+?{]|\(\?|\(.*\|.*\)")


class Words(NamedTuple):
    """Plain data, so that a child can send what it has learned to its parent."""

    functions: list[str]
    groups: list[list[str]]
    integers: list[int]
    floats: list[float]


class Vocabulary:
    """It grows as functions are first called, so it has only what the target can get to.

    Words come in groups, one for each function and collection, so that a large table drowns nothing.
    """

    def __init__(self, chance: random.Random, words: Words) -> None:
        """It adds to `words`."""
        self._chance = chance
        self._functions, self._groups, self.integers, self.floats = words

    def word(self) -> str:
        return self._chance.choice(self._chance.choice(self._groups)) if self._groups else "a"

    def learn(self, code: CodeType, scope: dict[str, Any], cls: type | None) -> None:
        """Take in a function's literals, and what it names in its module or in its receiver's class."""
        name = f"{code.co_filename}:{code.co_firstlineno}:{code.co_name}"
        if name in self._functions:
            return
        self._functions.append(name)
        scopes = [scope, *(dict(vars(base)) for base in (cls.__mro__ if cls else ()))]
        named = [names[used] for used in code.co_names for names in scopes if used in names]
        self._add_group([*_literals(code), *named], _DEEPEST)
        if samples := documents(self._chance, scope, _literals(code)):
            self._groups.append(samples)
        if "getattr" in code.co_names:  # A word of the input may pick a method, as in `visit_` + word.
            methods = [method for names in scopes[1:-1] for method in names if "__" not in method]
            self._add_group([method.partition("_")[2] for method in methods], 0)

    def _add_group(self, values: Iterable[Any], depth: int) -> None:
        words: list[str] = []
        for value in islice(values, _MOST_ITEMS):
            kind = type(value)
            if kind is str or kind is bytes:
                words += self._words_in(value if kind is str else value.decode("latin-1"))
            elif kind is int and value.bit_length() <= 256:
                self.integers.append(value)
            elif kind is float:
                self.floats.append(value)
            elif kind is re.Pattern:
                self._add_samples(value)
            elif depth and kind in (tuple, list, dict):
                self._add_group(value, depth - 1)
                self._add_group(value.values() if kind is dict else (), depth - 1)
            elif depth and kind in (set, frozenset):
                self._add_group(sorted((item for item in value if type(item) in (int, str)), key=repr), 0)
        if words:
            self._groups.append(list(dict.fromkeys(words)))

    def _words_in(self, text: str) -> list[str]:
        if _LOOKS_LIKE_A_PATTERN.search(text):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._add_samples(re.compile(text))
                return []
            except (re.error, OverflowError):
                pass
        is_prose = len(_ENGLISH_WORD.findall(text)) > 2 and " " in text
        if not text or is_prose:
            return []
        # A longer one is often an alphabet.
        letters = self._chance.sample(text, min(len(text), 3)) if len(text) > 2 else []
        return [text, *letters[: 1 if text.isalpha() else 3]] if len(text) <= _LONGEST_WORD else letters

    def _add_samples(self, pattern: re.Pattern[Any]) -> None:
        try:
            steps = program(pattern)
        except UnsupportedPatternError:
            return
        samples = [sample for _ in range(_SAMPLES) if (sample := self._sample(steps))]
        if samples:
            self._groups.append(samples)

    def _sample(self, steps: tuple[PatternStep, ...]) -> str:
        """A text that the pattern is likely to match. Anchors and look-arounds are passed over."""
        chance, text, pc = self._chance, "", 0
        for _ in range(10 * _LONGEST_SAMPLE):
            kind, first, second = steps[pc]
            if kind == "match" or len(text) >= _LONGEST_SAMPLE:
                break
            if kind == "char" and (
                members := (first & _PRINTABLE) or (first & RangeSet.between(0, 0x10FFFF))
            ):
                text += chr(chance.randint(*chance.choice(list(members))))
            elif kind == "atomic":
                text += self._sample(first)
            if kind == "split":
                pc = first if chance.random() < 0.6 else second
            else:
                pc = first if kind == "jump" else pc + 1
        return text


def _literals(code: CodeType) -> Iterator[Any]:
    return (value for value in code.co_consts if type(value) is not CodeType)
