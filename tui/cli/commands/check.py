"""`symdb check`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

import click
from attrs import evolve

from svm.batch import interrupt
from svm.batch.campaign import Campaign
from svm.batch.check_jobs import Settings
from svm.batch.discovery import Skipped, Source, sources
from svm.batch.jobs import Executor
from svm.batch.local import LocalExecutor
from svm.engine.engine import Budget
from svm.engine.scenarios.check import CheckResult
from svm.errors import InputError
from svm.options import Options
from tui.cli import verdicts
from tui.cli.options import PLACE, Word, budget_options, json_option, program_options, stats_option
from tui.cli.output import Progress, say_json, say_stats, warn
from tui.cli.saving import StateFolder
from tui.cli.status import BAD_INPUT, UNDECIDED

_SOME_FAILED = 1


@click.command()
@click.argument("targets", nargs=-1, required=True, type=PLACE, metavar="TARGET...")
@click.option("--all", "find_all", is_flag=True, help="Go on after a function's first failure.")
@click.option("--strict", is_flag=True, help="Exit with 3 if a verdict is unknown or a file was skipped.")
@click.option("--save", type=click.Path(), metavar="DIR", help="Write a state file for each failure.")
@click.option(
    "--jobs", "-j", type=click.IntRange(1, 512), default=1, metavar="N", help="Use this many processes."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option(
    "--format", "style", type=Word(["text", "json", "sarif", "junit"]), default="text", help="What to print."
)
@json_option
@stats_option
@program_options
@budget_options
def command(
    targets: tuple[str, ...],
    find_all: bool,
    strict: bool,
    save: str | None,
    jobs: int,
    scheduler: str | None,
    style: str,
    as_json: bool,
    stats: bool,
    options: Options,
    budget: Budget,
) -> int:
    """Give each function a verdict: failed (with inputs), verified, or unknown (with the reason).

    A target is FILE::FUNCTION, or a file, module or folder for every function in it.
    Exits with 1 if a function failed, and with 3 if none was checked.
    """
    style = "json" if as_json else style
    wanted = sources(targets)
    report = _Report(StateFolder(save) if save else None, live=style == "text")
    settings = Settings(options=options, budget=budget, find_all=find_all, save=bool(save))
    executor = _executor(jobs, scheduler, wanted)
    with interrupt.deferred():
        with closing(executor):
            report.gather(Campaign(wanted, executor, settings, report.progress.show))
        report.print(style, stats, strict)
    if report.bad_input or (report.folder and report.folder.failed):
        return BAD_INPUT
    found = {result.verdict for result in report.results}
    if "failed" in found:
        return _SOME_FAILED
    if not report.results and not interrupt.pressed.is_set():
        warn("no function was checked")
        return UNDECIDED
    return UNDECIDED if strict and ("unknown" in found or report.skipped) else 0


def _executor(jobs: int, scheduler: str | None, wanted: Sequence[Source]) -> Executor:
    if scheduler is None:
        return LocalExecutor(jobs)
    try:
        from svm.batch.cluster import ClusterExecutor
    except ImportError:
        raise InputError("--scheduler needs Dask; in symdb's folder, run: pip install '.[dask]'") from None
    return ClusterExecutor(scheduler, [source.target.location for source in wanted])


class _Report:
    """Gathers a campaign's findings and prints them: text as they come, and other formats at the end."""

    def __init__(self, folder: StateFolder | None, live: bool) -> None:
        self.results: list[CheckResult] = []
        self.skipped: list[Skipped] = []
        self.bad_input = False
        self.folder = folder
        self.progress = Progress()
        self._live = live
        self._planned = 0

    def gather(self, campaign: Campaign) -> None:
        try:
            for finding in campaign.run():
                self.progress.clear()
                if isinstance(finding, InputError):
                    self.bad_input = True
                    warn(str(finding))
                elif isinstance(finding, Skipped):
                    self._skip(finding)
                else:
                    self._add(finding, alone=len(campaign.functions) == 1)
        finally:
            self.progress.clear()
        self._planned = len(campaign.functions)

    def _skip(self, skipped: Skipped) -> None:
        self.skipped.append(skipped)
        if self._live:
            verdicts.say_skipped(skipped)

    def _add(self, result: CheckResult, alone: bool) -> None:
        if self.folder is not None:
            result = evolve(result, failures=self.folder.add_failures(result.failures, result.saved))
        self.results.append(evolve(result, saved=()))
        if self._live:
            verdicts.say_result(result, with_assumptions=alone)

    def print(self, style: str, stats: bool, strict: bool) -> None:
        results, skipped = self.results, self.skipped
        if self.bad_input and not results:
            return
        if style == "text":
            if self._planned != 1 or skipped:
                verdicts.say_summary(results, skipped, self._planned)
            if stats:
                say_stats(verdicts.total_stats(results), sum(result.cpu_seconds for result in results))
        elif style == "json":
            say_json(
                {
                    "results": [
                        each.to_json() | ({"stats": each.stats} if stats else {}) for each in results
                    ],
                    "skipped": [{"file": file, "reason": reason} for file, reason in skipped],
                    "interrupted": interrupt.pressed.is_set(),
                }
            )
        else:
            from tui.cli import ci_formats

            if style == "sarif":
                say_json(ci_formats.sarif(results, skipped))
            elif interrupt.pressed.is_set():
                # Whatever is undecided counts as an error, so that the report cannot pass for a whole one.
                rest = Skipped("symdb", f"interrupted after {len(results)} of {self._planned} functions")
                click.echo(ci_formats.junit(results, [*skipped, rest], strict=True))
            else:
                click.echo(ci_formats.junit(results, skipped, strict))
