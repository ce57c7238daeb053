"""What `symdb diff` prints. A check's failure is a difference here, and its proof says `same`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from svm.engine.report import PathReport
from svm.engine.scenarios.check_result import NO_FAILURE_UP_TO, CheckResult
from svm.options import Target
from tui.cli.output import count, detail, rows_text, say

VERDICTS = {"failed": "different", "verified": "same", "unknown": "unknown"}
_ASPECTS = {
    "result": "the results differ",
    "exception": "they differ in what they raise",
    "arguments": "they change an argument differently",
    "outside": "they act differently on the outside world",
    "ending": "only one of them ends",
}


def told_of(failure: PathReport) -> dict[str, str]:
    """What the real runs showed: the `aspect`, and what the `old` and the `new` version did."""
    assert failure.run is not None
    told: dict[str, str] = failure.run.details
    return told


def _reason(result: CheckResult) -> str:
    if result.failures:
        return _ASPECTS[told_of(result.failures[0])["aspect"]]
    if result.verdict == "verified":
        return "proved by induction" if result.proof == "induction" else "they agree on every path"
    if result.possible_failures and not result.possible_failures[0].is_only_possible:
        first = result.possible_failures[0]
        return f"on {first.call_text or 'some inputs'} the VM sees a difference that real runs do not confirm"
    return (result.reason or "").replace(NO_FAILURE_UP_TO, "they agree on every input up to size")


def _difference_json(failure: PathReport) -> dict[str, Any]:
    path = failure.to_json()
    kept = ("call", "setup", "inputs", "outside", "where", "confirmed", "rank", "rank_reason", "state_file")
    return {name: path[name] for name in kept} | told_of(failure)


def result_json(result: CheckResult, old: Target) -> dict[str, Any]:
    plain = result.to_json()
    kept = ("target", "function", "paths", "cpu_seconds", "checked_up_to", "coverage", "assumptions", "notes")
    return {name: plain[name] for name in kept} | {
        "old_target": str(old),
        "verdict": VERDICTS[result.verdict],
        "reason": _reason(result),
        "differences": [_difference_json(each) for each in result.failures],
        "possible_differences": [
            _difference_json(each)
            for each in result.possible_failures
            if each.is_only_possible and each.confirmed
        ],
    }


def say_result(result: CheckResult, is_alone: bool) -> None:
    paths = f"({count(result.paths, 'path')}, {result.cpu_seconds:.2f} s)"
    say(f"{result.target}  {paths}", label=VERDICTS[result.verdict])
    if result.verdict == "unknown" or (is_alone and not result.failures):
        detail(_reason(result))
    for note in result.notes:
        detail(f"note: {note}")
    for failure in result.failures:
        told = told_of(failure)
        inputs = ", ".join(f"{name} = {text}" for name, text in failure.inputs.items())
        detail(_ASPECTS[told["aspect"]])
        rows = {
            "call": [failure.call_text or inputs],
            "when": failure.outside,
            "old": [told["old"]],
            "new": [told["new"]],
            "rank": [f"{failure.rank}: {failure.rank_reason}"] if failure.rank_reason else (),
            "saved": [failure.state_file] if failure.state_file else (),
        }
        for line in rows_text(rows):
            detail(f"  {line}")
    for assumption in result.assumptions if is_alone and result.verdict == "verified" else ():
        detail(f"- {assumption}")


def say_summary(results: Sequence[CheckResult], added: Sequence[Target]) -> None:
    tally = Counter[str](result.verdict for result in results)
    parts = ", ".join(f"{tally[verdict]:,} {word}" for verdict, word in VERDICTS.items())
    say()
    if added:
        say(f"{count(len(added), 'function')} had no old version; `symdb check` looks at those.")
    say(f"{count(len(results), 'function')}: {parts}." if results else "No function was changed.")
