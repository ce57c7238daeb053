"""The text that `symdb check` prints."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from attrs import evolve

from svm.batch import interrupt
from svm.batch.discovery import Skipped
from svm.engine.coverage import lines_text
from svm.engine.report import PathReport, rank_order
from svm.engine.scenarios.check_result import CheckResult
from svm.options import Target
from tui.cli import causes
from tui.cli.output import count, detail, headline, say
from tui.cli.reasons import say_reasons
from tui.cli.triage import Place, Triage

_VERDICTS = ("failed", "verified", "unknown")
_NAMES_SHOWN, _ASSUMPTIONS_SHOWN = 3, 5
_MOST_LISTED = 25


class Screen:
    """Says how each function ends as the run goes on, and then sums it up.

    One function is reported in full. Up to `_MOST_LISTED` get a line each, and the reports follow by cause.
    A longer run has a line for each file, and one for each ordinary cause when it first shows.
    """

    def __init__(self, triage: Triage, verbose: bool, unfold: bool) -> None:
        self._triage, self._verbose, self._unfold = triage, verbose, unfold
        self._planned = 0
        self._sizes: Counter[str] = Counter()
        self._by_file: dict[str, list[CheckResult]] = defaultdict(list)
        self._announced: set[Place] = set()

    def expect(self, functions: Sequence[Target]) -> None:
        self._planned = len(functions)
        self._sizes = Counter(target.location for target in functions)

    @property
    def _is_brief(self) -> bool:
        return self._planned > _MOST_LISTED and not self._verbose

    def add(self, result: CheckResult) -> None:
        file = Target.parse(result.target).location
        self._by_file[file].append(result)
        if self._planned == 1:
            self._say_alone(result)
        elif not self._is_brief:
            _say_verdict(result, in_full=False)
            for finding in self._triage.failures(result):
                rank = f" ({finding.path.rank})" if rank_order(finding.path) else ""
                detail(_in_short(finding.path) + rank + causes.excuse(finding))
        else:
            self._announce(result)
            if len(own := self._by_file[file]) == self._sizes[file]:
                seconds = sum(each.cpu_seconds for each in own)
                say(f"{file}  ({_tally(own, with_zeros=False)}; {seconds:.1f} s)", label="checked")

    def _announce(self, result: CheckResult) -> None:
        for finding in self._triage.failures(result):
            if finding.fails_run and not rank_order(finding.path) and finding.place not in self._announced:
                self._announced.add(finding.place)
                say(f"{result.target}  {_in_short(finding.path)}", label="failed")

    def _say_alone(self, result: CheckResult) -> None:
        triage = self._triage
        _say_verdict(result, in_full=True)
        reports = [(headline(each.path) + causes.excuse(each), each) for each in triage.failures(result)]
        reports += [(f"possible {headline(each.path)}", each) for each in triage.possible_failures(result)]
        for title, finding in reports:
            detail(title)
            for line in causes.rows(finding, triage):
                detail(f"  {line}")
        if result.verdict == "verified":
            for assumption in result.assumptions:
                detail(f"- {assumption}")
            if result.guard:
                detail(f"Guarded by {result.guard}.")

    def finish(self, results: Sequence[CheckResult], skipped: Sequence[Skipped]) -> None:
        if self._planned != 1 or skipped:
            self._say_summary(results, skipped)
        causes.say_what_counts(results, self._triage)

    def _say_summary(self, results: Sequence[CheckResult], skipped: Sequence[Skipped]) -> None:
        _say_assumptions([result for result in results if result.verdict == "verified"], self._is_brief)
        if self._is_brief:
            _say_notes(results)
        else:
            _say_table(self._by_file)
        say_reasons(results)
        if self._planned != 1:
            causes.say_causes(results, self._triage, self._unfold, self._is_brief)
        say()
        coverages = [result.coverage for result in results if result.coverage is not None]
        if lines := sum(len(each.lines) for each in coverages):
            say(f"Paths reached {sum(len(each.reached) for each in coverages):,} of {count(lines, 'line')}.")
        for guard in sorted({result.guard for result in results if result.guard}):
            say(f"Python code was guarded by {guard}.")
        files = f"; {count(len(skipped), 'file')} skipped" if skipped else ""
        say(f"{count(len(results), 'function')}: {_tally(results, with_zeros=True)}{files}.")
        if interrupt.pressed.is_set():
            say(f"Interrupted, with {count(self._planned - len(results), 'function')} not started.")


def say_skipped(skipped: Skipped) -> None:
    say(skipped.location, label="skipped")
    detail(skipped.reason.removeprefix(f"{skipped.location}: "))


def _say_verdict(result: CheckResult, in_full: bool) -> None:
    say(f"{result.target}  ({count(result.paths, 'path')}, {result.cpu_seconds:.2f} s)", label=result.verdict)
    if result.verdict == "unknown" or result.proof == "induction" or (result.proof and in_full):
        detail(result.reason or "")
    if result.proof == "exhaustion" and result.coverage is not None and result.coverage.unreached:
        detail(f"no path reaches {lines_text(result.coverage.unreached)}")
    for note in result.notes:
        detail(f"note: {note}")


def _in_short(path: PathReport) -> str:
    return headline(evolve(path, message="")) if path.kind else headline(path)


def _tally(results: Sequence[CheckResult], with_zeros: bool) -> str:
    verdicts = Counter[str](result.verdict for result in results)
    return ", ".join(f"{verdicts[each]:,} {each}" for each in _VERDICTS if with_zeros or verdicts[each])


def _say_notes(results: Sequence[CheckResult]) -> None:
    notes = list(dict.fromkeys(note for result in results for note in result.notes))
    if notes:
        say()
    for note in notes[:_NAMES_SHOWN]:
        say(f"note: {note}")
    if len(notes) > _NAMES_SHOWN:
        say(f"--verbose shows all {len(notes):,} notes.")


def _say_assumptions(verified: Sequence[CheckResult], only_commonest: bool) -> None:
    """Print each assumption once. Those that differ only in a closing remark count as one."""
    groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for result in verified:
        for assumption in result.assumptions:
            groups[re.sub(r" \(.*\)$", "", assumption)].append((assumption, result.function))
    if groups:
        say()
        say("What `verified` assumes:")
    shown = list(groups.items())
    if only_commonest:
        shown = sorted(shown, key=lambda item: -len(item[1]))[:_ASSUMPTIONS_SHOWN]
    for stem, group in shown:
        texts, names = zip(*group, strict=True)
        who = ", ".join(names) if len(names) <= _NAMES_SHOWN else count(len(names), "function")
        text = texts[0] if len(set(texts)) == 1 else stem
        say(f"  - {text}  [{who}]" if len(names) < len(verified) else f"  - {text}")
    if len(shown) < len(groups):
        say(f"  - and {len(groups) - len(shown):,} more, which --verbose shows")


def _say_table(files: Mapping[str, Sequence[CheckResult]]) -> None:
    if len(files) > 1:
        say()
        say("".join(f"{title:>10}" for title in (*_VERDICTS, "seconds")) + "  file")
        for file, own in files.items():
            verdicts = Counter[str](result.verdict for result in own)
            cells = "".join(f"{verdicts[verdict]:>10}" for verdict in _VERDICTS)
            say(f"{cells}{sum(result.cpu_seconds for result in own):>10.2f}  {file}")


def total_stats(results: Sequence[CheckResult]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for result in results:
        total.update(result.stats)
    return dict(total)
