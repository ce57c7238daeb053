"""The rows of the list of functions, as plain data."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, TypeAlias

from attrs import frozen

from serialization.state_summary import StateSummary
from svm.files import STATE_SUFFIX
from svm.options import Target

Status: TypeAlias = Literal[
    "failed", "verified", "unknown", "waiting", "checking", "unchecked", "stale", "skipped", "saved"
]
VERDICTS: tuple[Status, ...] = ("failed", "verified", "unknown")

_RANKS = ("ordinary", "extreme", "speculative")
_SUPPRESSIONS = {"comment": "ignored by a comment", "baseline": "known from the baseline"}
# Failures come first, by their rank, and these groups follow.
_SUPPRESSED, _SAVED, _OTHERS = range(len(_RANKS), len(_RANKS) + 3)


@frozen(slots=False)
class Entry:
    """A function, a saved state, or a file that could not be loaded."""

    target: Target
    status: Status = "waiting"
    finding: str = ""
    """A few words for the row, such as a failure's kind."""
    rank: str = ""
    lines: str = ""
    """Lines reached, of lines."""
    reason: tuple[str, ...] = ()
    state_file: str | None = None
    """What to open in the place of the function's entry."""
    group: int = _OTHERS

    @cached_property
    def key(self) -> str:
        return str(self.state_file if self.status == "saved" else self.target)

    @cached_property
    def name(self) -> str:
        if self.status == "saved":
            return os.path.basename(self.key).removesuffix(STATE_SUFFIX)
        return self.target.function or os.path.basename(self.target.location)

    @cached_property
    def searched_text(self) -> str:
        failure = self.finding if self.state_file or self.rank else ""
        return f"{self.name} {self.target} {self.status} {failure} {self.rank}".casefold()


def of_result(result: dict[str, Any]) -> Entry:
    """The row for one of the results in `check`'s JSON."""
    target, coverage = Target.parse(result["target"]), result["coverage"]
    lines = f"{coverage['reached']}/{coverage['lines']}" if coverage["lines"] else ""
    if not result["failures"]:
        reason = result["reason"] or ""
        possible = [f"possible {_headline(path)}" for path in result["possible_failures"][:1]]
        assumed = result["assumptions"] if result["verdict"] == "verified" else []
        assumptions = [f"assumes: {'; '.join(assumed)}"] if assumed else []
        finding = reason if result["verdict"] == "unknown" else ""
        return Entry(target, result["verdict"], finding, "", lines, (reason, *possible, *assumptions))
    path = min(result["failures"], key=_group_of)
    rank = path["rank"] or _RANKS[0]
    inputs = ", ".join(f"{name} = {text}" for name, text in path["inputs"].items())
    remarks = [
        f"{rank}: {path['rank_reason']}" if path["rank_reason"] else "",
        _SUPPRESSIONS.get(path["suppressed"], ""),
        "" if path["state_file"] else "its state could not be saved, so it opens at its entry",
    ]
    details = (_headline(path), path["call"] or inputs, "; ".join(filter(None, remarks)))
    kind = path["kind"] or "failure"
    return Entry(target, "failed", kind, rank, lines, details, path["state_file"], _group_of(path))


def _group_of(path: dict[str, Any]) -> int:
    return _SUPPRESSED if path["suppressed"] else _RANKS.index(path["rank"] or _RANKS[0])


def _headline(path: dict[str, Any]) -> str:
    place = f" at {os.path.basename(path['file'])}:{path['line']}" if path["line"] else ""
    return f"{path['kind'] or 'failure'}{place}" + (f": {path['message']}" if path["message"] else "")


def of_state(state: StateSummary) -> Entry:
    ending = state.kind or state.outcome
    reason = (f"{state.target}: {ending} at line {state.line}", state.call, state.note)
    return Entry(state.target, "saved", ending, reason=reason, state_file=state.file, group=_SAVED)


def outdated(entry: Entry, why: str) -> Entry:
    """A row whose verdict may no longer hold. It keeps its place, and a failure keeps its state."""
    before = f"was {entry.finding if entry.status == 'failed' else entry.status}"
    reason = (f"{why}. Before that, it was {entry.status}:", *entry.reason)
    return Entry(entry.target, "stale", before, reason=reason, state_file=entry.state_file, group=entry.group)


def arranged(entries: Iterable[Entry], query: str) -> list[Entry]:
    """The rows that have every word of the query. Those whose name is or starts with it come first."""
    words = query.casefold().split()
    found = sorted(entries, key=lambda entry: (entry.group, entry.target.location))
    for word in words:
        found = [entry for entry in found if word in entry.searched_text]
    if phrase := " ".join(words):

        def distance(entry: Entry) -> tuple[bool, bool]:
            name = entry.name.casefold()
            return name != phrase, not name.startswith(phrase)

        found.sort(key=distance)
    return found
