"""The text that `symdb check` prints."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from svm.batch import interrupt
from svm.batch.discovery import Skipped
from svm.engine.coverage import lines_text
from svm.engine.scenarios.check import CheckResult
from svm.options import Target
from tui.cli.output import count, detail, headline, path_details, say
from tui.cli.reasons import say_reasons

_VERDICTS = ("failed", "verified", "unknown")
_NAMES_SHOWN = 3


def say_result(result: CheckResult, with_assumptions: bool) -> None:
    say(f"{result.target}  ({count(result.paths, 'path')}, {result.cpu_seconds:.2f} s)", label=result.verdict)
    if result.verdict == "unknown" or result.proof == "induction" or (result.proof and with_assumptions):
        detail(result.reason or "")
    if result.proof == "exhaustion" and result.coverage is not None and result.coverage.unreached:
        detail(f"no path reaches {lines_text(result.coverage.unreached)}")
    for note in result.notes:
        detail(f"note: {note}")
    for prefix, paths in (("", result.failures), ("possible ", result.possible_failures)):
        for path in paths:
            detail(prefix + headline(path))
            for line in path_details(path):
                detail(f"  {line}")
    if with_assumptions and result.verdict == "verified":
        for assumption in result.assumptions:
            detail(f"- {assumption}")
        if result.guard:
            detail(f"Guarded by {result.guard}.")


def say_skipped(skipped: Skipped) -> None:
    say(skipped.location, label="skipped")
    detail(skipped.reason.removeprefix(f"{skipped.location}: "))


def say_summary(results: Sequence[CheckResult], skipped: Sequence[Skipped], planned: int) -> None:
    _say_assumptions([result for result in results if result.verdict == "verified"])
    _say_table(results)
    say_reasons(results)
    verdicts = Counter[str](result.verdict for result in results)
    tally = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in _VERDICTS)
    if skipped:
        tally += f"; {count(len(skipped), 'file')} skipped"
    say()
    coverages = [result.coverage for result in results if result.coverage is not None]
    if lines := sum(len(each.lines) for each in coverages):
        say(f"Paths reached {sum(len(each.reached) for each in coverages):,} of {count(lines, 'line')}.")
    for guard in sorted({result.guard for result in results if result.guard}):
        say(f"Python code was guarded by {guard}.")
    say(f"{count(len(results), 'function')}: {tally}.")
    if interrupt.pressed.is_set():
        say(f"Interrupted, with {count(planned - len(results), 'function')} not started.")


def _say_assumptions(verified: Sequence[CheckResult]) -> None:
    """Print each assumption once. Those that differ only in a closing remark count as one."""
    groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for result in verified:
        for assumption in result.assumptions:
            groups[re.sub(r" \(.*\)$", "", assumption)].append((assumption, result.function))
    if groups:
        say()
        say("What `verified` assumes:")
    for stem, group in groups.items():
        texts, names = zip(*group, strict=True)
        who = ", ".join(names) if len(names) <= _NAMES_SHOWN else count(len(names), "function")
        text = texts[0] if len(set(texts)) == 1 else stem
        say(f"  - {text}  [{who}]" if len(names) < len(verified) else f"  - {text}")


def _say_table(results: Sequence[CheckResult]) -> None:
    files: dict[str, list[CheckResult]] = defaultdict(list)
    for result in results:
        files[Target.parse(result.target).location].append(result)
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
