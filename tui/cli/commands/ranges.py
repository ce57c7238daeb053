"""`symdb ranges`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from typing import Any

import click

from svm.batch.ranges_job import FunctionRanges, ranges_in_workers
from svm.engine.engine import Budget
from svm.engine.ranges import number_text
from svm.engine.scenarios.ranges import Bounded, PathRanges
from svm.options import Options
from svm.terms.printing import integer_text
from tui.cli.options import PLACE, budget_options, json_option, program_options
from tui.cli.output import count, detail, headline, say, say_json, short_path

_CONDITIONS_SHOWN = 30
_INTEGER = re.compile(r"-?[0-9]{1,4000}")


@click.command()
@click.argument("target", type=PLACE)
@click.option("--temporaries", is_flag=True, help="Also bound the values of subexpressions.")
@click.option(
    "--reverts", "--raised", is_flag=True, help="Also show the paths that revert or raise on purpose."
)
@click.option("--dead", is_flag=True, help="Also show the sides of branches that no input takes.")
@click.option("--inputs", is_flag=True, help="Show an input for each end of each path's final ranges.")
@json_option
@program_options
@budget_options
def command(
    target: str,
    temporaries: bool,
    reverts: bool,
    dead: bool,
    inputs: bool,
    as_json: bool,
    options: Options,
    budget: Budget,
) -> int:
    """Show the bounds of each integer variable, path by path, and their union."""
    reports = ranges_in_workers(target, options, budget, raised=reverts, dead=dead, temporaries=temporaries)
    if as_json:
        found: list[FunctionRanges] = []
        with suppress(KeyboardInterrupt):
            found.extend(reports)
        say_json(_json(found))
        return 0
    for report in reports:
        _say_report(report, inputs)
    return 0


def _json(reports: list[FunctionRanges]) -> dict[str, Any]:
    """The JSON output. Several functions share one list of paths, and each has an entry in `functions`."""
    parts = {report.function: report.result.to_json() for report in reports}
    paths = [path | {"function": name} for name, part in parts.items() for path in part.pop("paths")]
    return {"paths": paths} | (next(iter(parts.values())) if len(parts) == 1 else {"functions": parts})


def _say_report(report: FunctionRanges, inputs: bool) -> None:
    result = report.result
    for number, path in enumerate(result.paths, 1):
        say(f"{report.function}, path {number} of {len(result.paths)}")
        _say_path(path, report.sources, inputs)
        say()
    paths = "all paths" if result.complete else "the paths found"
    say(f"{report.function}, over {paths} that return" + ("" if result.union else ": no integers"))
    _say_ranges(result.union, inputs=True)
    if result.hidden:
        say(f"Not shown: {count(result.hidden, 'path')} ending in a revert or a raise; --reverts shows them.")
    if not result.complete:
        say(f"Other values may be possible: {result.reason}.")
    say()


def _say_path(path: PathRanges, sources: dict[str, list[str]], inputs: bool) -> None:
    report = path.report
    conditions = list(enumerate(report.where, 1))
    if len(conditions) > _CONDITIONS_SHOWN:
        say(
            f"({len(conditions) - _CONDITIONS_SHOWN:,} earlier conditions; --json has them all)",
            label="where",
        )
    for number, condition in conditions[-_CONDITIONS_SHOWN:]:
        say(f"{number}. {condition}", label="where" if number == 1 else " ")
    for mark in report.marks:
        say(mark, label="inexact")
    shown = report.file
    for (file, line), versions in groupby(path.versions, _place):
        if file != shown:
            shown = file
            say(f"{short_path(file)}:", label="in")
        lines = sources.get(file, [])
        say(f"{line:>7} │ {lines[line - 1].strip() if 0 < line <= len(lines) else ''}")
        for version in versions:
            say(f"{'':>7} │     {_text(version)}")
    # A returned path's result is a range here, not one example.
    place = f"at {short_path(report.file)}:{report.line}"
    say(place if report.outcome == "returned" else headline(report), label=report.outcome)
    _say_ranges([one for one in path.final if inputs or one.name.startswith("result")], inputs)
    if report.outcome == "failed":
        detail(f"with {_inputs_text(report.inputs)}")


def _place(version: Bounded) -> tuple[str, int]:
    return (version.span.file, version.span.line) if version.span else ("", 0)


def _text(variable: Bounded) -> str:
    return variable.range.describe(variable.name) + ("" if variable.range.exact else "  (not exact)")


def _say_ranges(variables: Iterable[Bounded], inputs: bool) -> None:
    for variable in variables:
        detail(_text(variable))
        ends = (
            ("least", variable.range.lo, variable.lo_inputs),
            ("greatest", variable.range.hi, variable.hi_inputs),
        )
        for end, bound, values in ends if inputs and variable.range.lo != variable.range.hi else ():
            # A variable that is its own input needs no example.
            if values and values.get(variable.name) != integer_text(bound or 0):
                detail(f"    {end} with {_inputs_text(values)}")


def _inputs_text(inputs: dict[str, str]) -> str:
    pairs = (
        f"{name} = {number_text(int(text)) if _INTEGER.fullmatch(text) else text}"
        for name, text in inputs.items()
    )
    return ", ".join(pairs) or "no inputs"
