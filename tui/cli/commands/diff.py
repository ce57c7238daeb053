"""`symdb diff`."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from contextlib import closing

import click
from attrs import evolve

from svm.batch import interrupt
from svm.batch.campaign import Campaign
from svm.batch.check_jobs import Settings
from svm.batch.discovery import Skipped
from svm.batch.local import LocalExecutor
from svm.batch.tests_job import suite_from_difference
from svm.batch.versions import Versions
from svm.engine.engine import Budget
from svm.engine.scenarios.check_result import CheckResult
from svm.errors import InputError
from svm.exporting import text_of_suites
from svm.files import write_text
from svm.options import Options, Target
from tui.cli import differences, verdicts
from tui.cli.options import PLACE, Word, budget_options, json_option, program_options, stats_option
from tui.cli.output import Progress, count, say_json, say_stats, warn
from tui.cli.saving import StateFolder, require_replaceable
from tui.cli.status import BAD_INPUT, UNDECIDED

_SOME_DIFFER = 1


@click.command()
@click.argument("targets", nargs=-1, type=PLACE, metavar="OLD NEW | [TARGET...] --base REV")
@click.option("--base", metavar="REV", help="Compare the working tree with this git revision.")
@click.option("--all", "find_all", is_flag=True, help="Go on after a function's first difference.")
@click.option("--strict", is_flag=True, help="Exit with 3 if a verdict is unknown or a file was skipped.")
@click.option("--save", type=click.Path(), metavar="DIR", help="Write a state file for each difference.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Write a test for each difference.",
)
@click.option("--force", is_flag=True, help="Replace FILE even if it holds something else.")
@click.option(
    "--jobs", "-j", type=click.IntRange(1, 512), default=1, metavar="N", help="Use this many processes."
)
@click.option("--format", "style", type=Word(["text", "json"]), default="text", help="What to print.")
@json_option
@stats_option
@program_options
@budget_options
def command(
    targets: tuple[str, ...],
    base: str | None,
    find_all: bool,
    strict: bool,
    save: str | None,
    output: str | None,
    force: bool,
    jobs: int,
    style: str,
    as_json: bool,
    stats: bool,
    options: Options,
    budget: Budget,
) -> int:
    """Say of each Python function whether two versions are the same, different (with inputs), or unknown.

    OLD and NEW are functions, files or folders. With --base, a folder (by default this one) stands for
    every function in it that the change touches. Exits with 1 if some differ.
    """
    if base is None and len(targets) != 2:
        raise click.UsageError("give the old and the new version, or --base with a git revision")
    if output and not force:
        require_replaceable(output)
    versions = Versions(
        Settings(options=options, budget=budget, find_all=find_all, save=bool(save or output))
    )
    report = _Report(StateFolder(save) if save else None, is_text=style == "text" and not as_json)
    with tempfile.TemporaryDirectory(prefix="symdb-") as scratch, interrupt.deferred():
        if base is None:
            versions.pair(*targets)
        else:
            # A saved state names the old version's file, so that has to stay beside it.
            versions.against_revision(base, targets or ["."], save or scratch)
        with closing(LocalExecutor(jobs)) as executor:
            report.gather(Campaign(versions.sources, executor, versions, report.progress.show))
        report.print(versions, stats)
        if output:
            _export(report.results, output, budget)
    found = {result.verdict for result in report.results}
    if report.bad_input or (report.folder and report.folder.failed):
        return BAD_INPUT
    if "failed" in found:
        return _SOME_DIFFER
    is_nothing_compared = not found and (report.skipped or base is None)
    return UNDECIDED if is_nothing_compared or (strict and ("unknown" in found or report.skipped)) else 0


class _Report:
    def __init__(self, folder: StateFolder | None, is_text: bool) -> None:
        self.results: list[CheckResult] = []
        self.skipped: list[Skipped] = []
        self.bad_input = False
        self.folder, self.progress, self._is_text = folder, Progress(), is_text

    def gather(self, campaign: Campaign) -> None:
        try:
            for finding in campaign.run():
                self.progress.clear()
                if isinstance(finding, InputError):
                    self.bad_input = True
                    warn(str(finding))
                elif isinstance(finding, Skipped):
                    self.skipped.append(finding)
                    if self._is_text:
                        verdicts.say_skipped(finding)
                else:
                    self._add(finding, is_alone=len(campaign.functions) == 1)
        finally:
            self.progress.clear()

    def _add(self, result: CheckResult, is_alone: bool) -> None:
        if self.folder is not None:
            result = evolve(result, failures=self.folder.add_failures(result.failures, result.saved))
        self.results.append(result)
        if self._is_text:
            differences.say_result(result, is_alone)

    def print(self, versions: Versions, stats: bool) -> None:
        results = self.results
        if self.bad_input and not results:
            return
        if self._is_text:
            if len(results) != 1 or self.skipped or versions.added:
                differences.say_summary(results, versions.added)
            if stats:
                say_stats(verdicts.total_stats(results), sum(result.cpu_seconds for result in results))
            return
        say_json(
            {
                "results": [
                    differences.result_json(each, versions.old_target(Target.parse(each.target)))
                    | ({"stats": each.stats} if stats else {})
                    for each in results
                ],
                "added": list(map(str, versions.added)),
                "skipped": [{"file": file, "reason": reason} for file, reason in self.skipped],
                "interrupted": interrupt.pressed.is_set(),
            }
        )


def _export(results: Sequence[CheckResult], output: str, budget: Budget) -> None:
    suites = []
    for result in results:
        for failure, saved in zip(result.failures, result.saved, strict=False):
            is_in_sight = differences.told_of(failure)["aspect"] != "outside"
            suite = suite_from_difference(saved, budget) if is_in_sight else None
            if suite is None or not suite.cases:
                warn(f"{result.target}: no test can say what the old version does on {failure.call_text}")
            else:
                suites.append(suite)
    if suites:
        folder = os.path.dirname(os.path.abspath(output))
        os.makedirs(folder, exist_ok=True)
        write_text(output, text_of_suites(suites, folder), overwrite=True)
        warn(f"wrote {count(len(suites), 'test')} to {output}; each expects what the old version does")
