"""A file of the failures that a project already has, so that a check can fail on new ones alone."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from attrs import evolve, field, frozen

from svm.batch.program_text import ProgramText
from svm.batch.targets import file_of
from svm.engine.report import PathReport
from svm.engine.scenarios.check_result import CheckResult
from svm.errors import InputError
from svm.files import write_text
from svm.jsonio import Json, dump_json, read_json
from svm.options import Target

FORMAT, VERSION = "symdb-baseline", 1
_LONGEST_CODE = 160
# A formatter changes these, and seldom does anything else.
_LAYOUT = re.compile(r"""[\s'"(),\\]""")


@frozen(order=True)
class Cause:
    """Where a failure happens, without what varies: its line, its witness and who reaches it."""

    file: str
    function: str
    kind: str
    code: str = field(eq=lambda code: _LAYOUT.sub("", code), order=True)


class Entry(NamedTuple):
    statements: int
    """How many statements of the function have this very code, and fail."""
    reached_from: frozenset[str]


class Baseline:
    """The entries of a file, and what this run has seen of them. Paths are from the file's folder.

    One that `accepts_all` is about to be written, so every failure counts as known.
    """

    def __init__(self, file: str, texts: Callable[[str], ProgramText], *, accepts_all: bool = False) -> None:
        self.file = file
        self.accepts_all = accepts_all
        self._folder = os.path.realpath(os.path.dirname(file))
        self._texts = texts
        self._entries = self._read()
        self._listed = {target for entry in self._entries.values() for target in entry.reached_from}
        self._name = cache(self._name_of)
        self._lines: dict[Cause, list[int]] = defaultdict(list)
        self._reached_from: dict[Cause, set[str]] = defaultdict(set)
        self._checked: set[str] = set()
        self._tried: set[str] = set()

    def _read(self) -> dict[Cause, Entry]:
        if self.accepts_all and not os.access(self._folder, os.W_OK | os.X_OK):
            raise InputError(f"{self.file}: cannot be written: its folder is missing or read-only")
        if not os.path.exists(self.file) and not self.accepts_all:
            raise InputError(f"{self.file}: no such baseline; make it with --write-baseline {self.file}")
        if os.path.exists(self.file) and not os.path.isfile(self.file):
            raise InputError(f"{self.file}: is not a regular file")
        if self.accepts_all and not (os.path.exists(self.file) and os.path.getsize(self.file)):
            return {}
        try:
            return _decode(read_json(self.file))
        except InputError as error:
            raise InputError(f"{error}; it was not replaced" if self.accepts_all else str(error)) from None

    def expects_failure_of(self, target: Target) -> bool:
        return self.accepts_all or self._name(str(target)) in self._listed

    def knows(self, result: CheckResult, failure: PathReport) -> bool:
        """Note a failure, and say whether it is in the file. Asking again gives the same answer."""
        cause, line = self._cause(result, failure)
        self._reached_from[cause].add(self._name(result.target))
        if line not in self._lines[cause]:
            self._lines[cause].append(line)
        allowed = self._entries[cause].statements if cause in self._entries else 0
        return self.accepts_all or self._lines[cause].index(line) < allowed

    def note_checked(self, result: CheckResult, is_cut_short: bool) -> None:
        """A function that could not be run, or not to the end, does not show that its failures are gone."""
        has_run = result.verdict != "unknown" or result.paths > 0
        (self._checked if has_run and not is_cut_short else self._tried).add(self._name(result.target))

    def unconfirmed(self) -> list[Cause]:
        """The entries that were looked for in vain, by a search that did not finish. They are kept."""
        sought = (cause for cause, entry in self._unchecked().items() if entry.reached_from & self._tried)
        return sorted(cause for cause in sought if cause not in self._reached_from)

    def gone(self) -> list[Cause]:
        """The entries that no longer occur: their code has gone, or all that reached them was checked."""
        return sorted(self._entries.keys() - self._reached_from.keys() - self._unchecked().keys())

    def write(self) -> int:
        """Save what this run has seen beside what it did not check, and give the number of failures."""
        entries = self._unchecked()
        for cause, targets in self._reached_from.items():
            kept = entries.pop(cause, Entry(0, frozenset()))
            entries[cause] = Entry(max(kept.statements, len(self._lines[cause])), kept.reached_from | targets)
        failures = [_encode(cause, entries[cause]) for cause in sorted(entries)]
        text = dump_json({"format": FORMAT, "version": VERSION, "failures": failures})
        write_text(self.file, text, overwrite=True)
        return sum(entry.statements for entry in entries.values())

    def _unchecked(self) -> dict[Cause, Entry]:
        """What is left of the entries without the functions that were checked, and the code that has gone."""
        left, files = {}, {Target.parse(each).location for each in self._checked | self._tried}
        for cause, entry in self._entries.items():
            targets = entry.reached_from - self._checked
            # A check of a few files does not pay for parsing all the others.
            if self.accepts_all or cause.file in files or not os.path.exists(self._file(cause.file)):
                targets = frozenset(filter(self._may_exist, targets if self._may_occur(cause) else ()))
            if targets:
                left[cause] = entry._replace(reached_from=targets)
        return left

    def _may_exist(self, name: str) -> bool:
        target = Target.parse(name)
        file = self._file(target.location)
        functions = self._texts(file).functions
        return os.path.exists(file) if functions is None else target.function in dict(functions)

    def _may_occur(self, cause: Cause) -> bool:
        text = self._texts(self._file(cause.file))
        if not cause.code or (cause.function and text.lines and text.functions is None):
            return True
        own = [line for name, lines in text.functions or () if name == cause.function for line in lines]
        statements = (text.statements[line] for line in (own if cause.function else text.statements))
        return any(evolve(cause, code=_abridged(each.code)) == cause for each in statements)

    def _cause(self, result: CheckResult, failure: PathReport) -> tuple[Cause, int]:
        text, kind = self._texts(failure.file), failure.kind or "failure"
        if (statement := text.statements.get(failure.line)) is None:
            target = Target.parse(self._name(result.target))
            return Cause(target.location, result.function, kind, ""), failure.line
        function = text.function_at(failure.line)
        return Cause(
            self._path(failure.file), function, kind, _abridged(statement.code)
        ), statement.first_line

    def _name_of(self, target_text: str) -> str:
        target = Target.parse(target_text)
        return str(Target(self._path(file_of(target.location)), target.function))

    def _path(self, file: str) -> str:
        return os.path.relpath(os.path.realpath(file), self._folder)

    def _file(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._folder, path))


def _abridged(code: str) -> str:
    """The beginning of a statement, cut where its layout makes no difference."""
    kept = [index for index, character in enumerate(code) if not _LAYOUT.match(character)]
    return code[: kept[_LONGEST_CODE]] if len(kept) > _LONGEST_CODE else code


def _encode(cause: Cause, entry: Entry) -> dict[str, Any]:
    place = {"file": cause.file, "function": cause.function, "kind": cause.kind, "code": cause.code}
    count = {"count": entry.statements} if entry.statements > 1 else {}
    return place | count | {"reached_from": sorted(entry.reached_from)}


def _decode(document: Json) -> dict[Cause, Entry]:
    if not isinstance(document.value, dict) or document.get("format").value != FORMAT:
        raise InputError(f"{document.source}: is not a symdb baseline")
    if (version := document["version"].integer(minimum=1)) > VERSION:
        raise InputError(f"{document.source}: has version {version}, which needs a newer symdb")
    entries: dict[Cause, Entry] = {}
    for item in document["failures"].items():
        cause = Cause(*(item[key].string() for key in ("file", "function", "kind", "code")))
        # A merge of two branches can leave an entry twice.
        twin = entries.get(cause, Entry(1, frozenset()))
        count = max(item.get("count", 1).integer(minimum=1), twin.statements)
        entries[cause] = Entry(count, twin.reached_from.union(item["reached_from"].strings()))
    return entries
