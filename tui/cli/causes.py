"""The failures that `symdb check` prints: one report for each cause, however many functions reach it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from attrs import evolve

from svm.batch.baseline import Baseline
from svm.engine.report import PathReport, rank_order
from svm.engine.scenarios.check_result import CheckResult
from svm.machine.program import RANKS
from svm.options import Target
from tui.cli.output import count, detail, headline, path_details, say
from tui.cli.triage import EXCUSES, Finding, Place, Triage

_NAMES_SHOWN, _GONE_SHOWN, _CODE_WIDTH = 8, 10, 160


def rows(finding: Finding, triage: Triage) -> list[str]:
    """A failure's source line and evidence."""
    path, lines = finding.path, triage.text(finding.path.file).lines
    code = lines[path.line - 1].strip().replace("\t", " ") if 0 < path.line <= len(lines) else ""
    code = "" if path.file.endswith(".json") else code  # The lines of a Micro-SVM program are its listing's.
    shown = code if len(code) <= _CODE_WIDTH else f"{code[:_CODE_WIDTH]}..."
    return [*([_row("source", shown)] if code else []), *path_details(path)]


def excuse(finding: Finding) -> str:
    """What follows the headline of a failure that does not fail the run."""
    return "" if finding.fails_run else f"  ({EXCUSES[finding.suppressed]})"


def _row(label: str, text: str) -> str:
    return f"{label:<9}{text}"


def _plainness(path: PathReport) -> tuple[int, bool, int, int]:
    return rank_order(path), path.call is None, len(path.outside), len(path.call_text or str(path.inputs))


def _by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The causes, by rank and then by place. In each, the plainest witness that fails the run is first."""
    groups: dict[Place, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (not each.fails_run, _plainness(each.path))):
        if not finding.suppressed:
            groups[finding.place].append(finding)
    return sorted(groups.values(), key=lambda group: (rank_order(group[0].path), group[0].place[1:]))


def say_causes(results: Sequence[CheckResult], triage: Triage, unfold: bool, is_brief: bool) -> None:
    """With `is_brief`, a report has the witness, but not the condition of its path."""
    failures = triage.all_failures(results)
    causes, places = _by_cause(failures), {each.place for each in failures}
    possible = _by_cause(
        each for result in results for each in triage.possible_failures(result) if each.place not in places
    )
    folded = [] if unfold else [group for group in causes if rank_order(group[0].path)]
    for group in causes[: len(causes) - len(folded)]:
        _say_cause(group, "failed", excuse(group[0]), triage, is_brief)
    for group in possible if unfold else ():
        _say_cause(group, "possible", "", triage, is_brief)
    numbers = Counter[str](group[0].path.rank or RANKS[0] for group in folded)
    numbers["possible"] = 0 if unfold else len(possible)
    if numbers.total():
        kinds = ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number)
        say()
        say(f"Folded: {count(numbers.total(), 'failure')} ({kinds}). --unfold shows them.")
    if failing := sum(group[0].fails_run for group in folded):
        say(f"This run fails on {failing:,} of them; with --fail-rank {RANKS[0]} it would not.")


def _say_cause(group: Sequence[Finding], label: str, remark: str, triage: Triage, is_brief: bool) -> None:
    first, *others = group
    if is_brief:
        first = first._replace(path=evolve(first.path, where=(), marks=()))
    say()
    say(headline(first.path) + remark, label=label)
    for line in (_row("checking", first.result.target), *rows(first, triage)):
        detail(line)
    if others:
        file = Target.parse(first.result.target).location
        names = sorted(each.result.target.removeprefix(f"{file}::") for each in others)
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        detail(_row("also in", ", ".join(names[:_NAMES_SHOWN]) + more))


def say_what_counts(results: Sequence[CheckResult], triage: Triage) -> None:
    """Say how many causes fail the run, if some do not, or if there is a baseline."""
    failures, baseline = triage.all_failures(results), triage.baseline
    if baseline is not None:
        _say_gone(baseline)
    if (baseline is None and all(each.fails_run for each in failures)) or (baseline and baseline.accepts_all):
        return
    failing = {each.place for each in failures if each.fails_run}
    excused = {each.place: each.suppressed for each in failures if each.place not in failing}
    numbers = Counter(excused.values())
    noun = "new failure" if baseline else "failure"
    parts = [f"{count(len(failing), noun)} to mend" if failing else f"No {noun} to mend"]
    parts += [f"{numbers[why]:,} {text}" for why, text in EXCUSES.items() if numbers[why]]
    say("; ".join(parts) + ".")


def _say_gone(baseline: Baseline) -> None:
    if unconfirmed := baseline.unconfirmed():
        number = count(len(unconfirmed), "known failure")
        say(f"Not found again, but kept, since the search did not finish: {number}.")
    if not (gone := baseline.gone()):
        return
    advice = "" if baseline.accepts_all else f" (--write-baseline {baseline.file} drops them)"
    say(f"In the baseline, but no longer found{advice}:")
    for cause in gone[:_GONE_SHOWN]:
        say(f"  {cause.kind} in {Target(cause.file, cause.function)}  {cause.code}".rstrip())
    if len(gone) > _GONE_SHOWN:
        say(f"  and {len(gone) - _GONE_SHOWN:,} more; --json has them all")
