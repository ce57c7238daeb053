"""Decides which failures fail a run of `symdb check`. No verdict depends on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import asdict

from svm.batch.baseline import Baseline
from svm.batch.program_text import ProgramText
from svm.batch.targets import file_of, is_python
from svm.engine.report import PathReport, rank_order
from svm.engine.scenarios.check_result import CheckResult
from svm.machine.program import RANKS
from svm.options import Target

Suppression: TypeAlias = Literal["comment", "baseline"]
Place: TypeAlias = tuple[str | None, str, int]

EXCUSES: dict[Suppression | None, str] = {
    "comment": "ignored by a comment",
    "baseline": "known from the baseline",
    None: "ranked below --fail-rank",
}
"""Why a failure does not fail the run."""


class Finding(NamedTuple):
    """A failure of one function."""

    result: CheckResult
    path: PathReport
    suppressed: Suppression | None
    is_ranked_to_fail: bool

    @property
    def fails_run(self) -> bool:
        return self.is_ranked_to_fail and not self.suppressed

    @property
    def place(self) -> Place:
        """It is the same for every function that reaches one cause."""
        return self.path.kind, self.path.file or self.result.target, self.path.line


class Triage:
    """`fail_rank` gives the lowest rank that counts for a function."""

    def __init__(self, fail_rank: Callable[[Target], str] = lambda _: RANKS[-1]) -> None:
        self.text = cache(_text_of)
        self.baseline: Baseline | None = None
        self._fail_rank = fail_rank

    def failures(self, result: CheckResult) -> list[Finding]:
        findings = []
        for path in result.failures:
            suppressed = self._comment(result, path)
            if not suppressed and self.baseline and self.baseline.knows(result, path):
                suppressed = "baseline"
            is_ranked = rank_order(path) <= RANKS.index(self._fail_rank(Target.parse(result.target)))
            findings.append(Finding(result, path, suppressed, is_ranked))
        return findings

    def possible_failures(self, result: CheckResult) -> list[Finding]:
        return [
            Finding(result, path, self._comment(result, path), False) for path in result.possible_failures
        ]

    def all_failures(self, results: Sequence[CheckResult]) -> list[Finding]:
        return [finding for result in results for finding in self.failures(result)]

    def _comment(self, result: CheckResult, path: PathReport) -> Suppression | None:
        kind, own_text = path.kind or "", self.text(file_of(Target.parse(result.target).location))
        if self.text(path.file).ignores_at(path.line, kind) or own_text.ignores_in(result.function, kind):
            return "comment"
        return None

    def result_json(self, result: CheckResult) -> dict[str, Any]:
        groups = {"failures": self.failures(result), "possible_failures": self.possible_failures(result)}
        return result.to_json() | {key: list(map(_to_json, findings)) for key, findings in groups.items()}

    def baseline_json(self, results: Sequence[CheckResult]) -> dict[str, Any] | None:
        if self.baseline is None:
            return None
        known = {each.place for each in self.all_failures(results) if each.suppressed == "baseline"}
        lists = {"gone": self.baseline.gone(), "unconfirmed": self.baseline.unconfirmed()}
        entries = {key: list(map(asdict, causes)) for key, causes in lists.items()}
        return {"file": self.baseline.file, "known": len(known), **entries}


def _text_of(file: str) -> ProgramText:
    if not is_python(file):
        return ProgramText(file)
    from svm.batch.python_text import PythonText

    return PythonText(file)


def _to_json(finding: Finding) -> dict[str, Any]:
    return finding.path.to_json() | {"suppressed": finding.suppressed, "fails_run": finding.fails_run}
