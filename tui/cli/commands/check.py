"""`symdb check`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing

import click
from attrs import evolve

from svm.batch import interrupt
from svm.batch.baseline import Baseline
from svm.batch.campaign import Campaign
from svm.batch.check_jobs import Settings
from svm.batch.discovery import Skipped, Source
from svm.batch.jobs import Executor
from svm.batch.local import LocalExecutor
from svm.engine.engine import Budget
from svm.engine.scenarios.check_result import CheckResult
from svm.errors import InputError
from svm.machine.program import RANKS
from svm.options import Options, Target
from tui.cli import verdicts
from tui.cli.check_plan import CheckPlan
from tui.cli.options import PLACE, Word, budget_options, json_option, program_options, stats_option
from tui.cli.output import Progress, count, say, say_event, say_json, say_stats, warn
from tui.cli.per_path import PerPath
from tui.cli.saving import StateFolder
from tui.cli.status import BAD_INPUT, UNDECIDED
from tui.cli.triage import Place, Triage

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
    "--format",
    "style",
    type=Word(["text", "json", "jsonl", "sarif", "junit"]),
    default="text",
    help="What to print.",
)
@click.option("--verbose", "-v", is_flag=True, help="In a long run too, list every function and condition.")
@click.option("--unfold", is_flag=True, help="Also show the extreme, speculative and possible failures.")
@click.option(
    "--fail-rank",
    type=Word(RANKS),
    default=RANKS[-1],
    help="The lowest rank that fails the run (speculative).",
)
@click.option(
    "--since", metavar="REV", help="Check only what has changed since this git revision, and its callers."
)
@click.option("--baseline", type=click.Path(), metavar="FILE", help="Fail only on what is not in this file.")
@click.option(
    "--write-baseline", type=click.Path(), metavar="FILE", help="Accept today's failures into this file."
)
@click.option(
    "--exclude", multiple=True, metavar="GLOB", help="Leave out these files, folders or FILE::FUNCTIONs."
)
@click.option(
    "--force-exclude", is_flag=True, help="Treat the files that are named like those found in a folder."
)
@click.option("--allow-empty", is_flag=True, help="Pass if the targets have no function.")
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
    verbose: bool,
    unfold: bool,
    fail_rank: str,
    since: str | None,
    baseline: str | None,
    write_baseline: str | None,
    exclude: tuple[str, ...],
    force_exclude: bool,
    allow_empty: bool,
    as_json: bool,
    stats: bool,
    options: Options,
    budget: Budget,
) -> int:
    """Give each function a verdict: failed (with inputs), verified, or unknown (with the reason).

    A target is FILE::FUNCTION, or a file, module or folder for every function in it.
    Exits with 1 if a function failed, and with 3 if none was checked.
    A failure does not count if `# symdb: ignore[NAME]` is on its statement, or on its function's `def` line.
    """
    style = "json" if as_json and style != "jsonl" else style
    per_path = PerPath(click.get_current_context())
    triage = Triage(lambda target: per_path.values(target).get("fail_rank", fail_rank))
    if write_baseline is not None:
        triage.baseline = Baseline(write_baseline, triage.text, accepts_all=True)
    elif baseline:
        triage.baseline = Baseline(
            os.path.normpath(os.path.join(per_path.folder_of("baseline"), baseline)), triage.text
        )
    plan = CheckPlan(
        Settings(options=options, budget=budget, find_all=find_all, save=bool(save)), per_path, triage
    )
    plan.choose(targets, per_path.globs("exclude", exclude), force_exclude)
    if since is not None:
        plan.keep_changed(targets, since)
    if allow_empty:
        plan.drop_files_without_functions()
    screen = verdicts.Screen(triage, verbose, unfold) if style == "text" else None
    report = _Report(StateFolder(save) if save else None, triage, screen, style, stats)
    executor = _executor(jobs, scheduler, plan.sources)
    with interrupt.deferred():
        with closing(executor):
            report.gather(Campaign(plan.sources, executor, plan, report.show_progress))
        passes_empty = report.is_empty and (allow_empty or since is not None)
        if not (passes_empty and screen):
            report.print(strict)
        if passes_empty:
            report.remark(
                "No function to check."
                if since is None
                else f"No function to check has changed since {since}."
            )
        report.write_baseline()
    return 0 if passes_empty else report.status(strict)


def _executor(jobs: int, scheduler: str | None, wanted: Sequence[Source]) -> Executor:
    if scheduler is None:
        return LocalExecutor(jobs)
    try:
        from svm.batch.cluster import ClusterExecutor
    except ImportError:
        raise InputError("--scheduler needs Dask; in symdb's folder, run: pip install '.[dask]'") from None
    return ClusterExecutor(scheduler, [source.target.location for source in wanted])


def _skipped_json(skipped: Skipped) -> dict[str, object]:
    return {"file": skipped.location, "reason": skipped.reason}


class _Report:
    """Gathers a campaign's findings and prints them: text and JSON Lines as they come, others at the end."""

    def __init__(
        self,
        folder: StateFolder | None,
        triage: Triage,
        screen: verdicts.Screen | None,
        style: str,
        stats: bool,
    ) -> None:
        self.results: list[CheckResult] = []
        self.skipped: list[Skipped] = []
        self._bad_input = False
        self._folder, self._triage, self._screen = folder, triage, screen
        self._progress = Progress()
        self._style, self._stats = style, stats
        self._campaign: Campaign | None = None
        self._planned: int | None = None
        self._failing: set[Place] = set()

    @property
    def is_empty(self) -> bool:
        """Whether there was nothing to check, as opposed to nothing that could be checked."""
        return not (self._planned or self.skipped or self._bad_input or interrupt.pressed.is_set())

    def show_progress(self, text: str) -> None:
        if self._campaign and self._campaign.functions:
            self._expect(self._campaign.functions)
        self._progress.show(
            f"{count(len(self._failing), 'failure')} so far  {text}" if self._failing else text
        )

    def gather(self, campaign: Campaign) -> None:
        self._campaign = campaign
        try:
            for finding in campaign.run():
                self._progress.clear()
                self._expect(campaign.functions)
                if isinstance(finding, InputError):
                    self._bad_input = True
                    warn(str(finding))
                elif isinstance(finding, Skipped):
                    self._skip(finding)
                else:
                    self._add(finding, is_cut_short=finding.target in campaign.out_of_budget)
        finally:
            self._progress.clear()
        self._expect(campaign.functions)

    def _expect(self, functions: Sequence[Target]) -> None:
        if self._planned is not None:
            return
        self._planned = len(functions)
        if self._screen:
            self._screen.expect(functions)
        elif self._style == "jsonl":
            say_event("plan", {"targets": list(map(str, functions))})

    def _skip(self, skipped: Skipped) -> None:
        self.skipped.append(skipped)
        if self._screen:
            verdicts.say_skipped(skipped)
        elif self._style == "jsonl":
            say_event("skipped", _skipped_json(skipped))

    def _add(self, result: CheckResult, is_cut_short: bool) -> None:
        if self._folder is not None:
            result = evolve(result, failures=self._folder.add_failures(result.failures, result.saved))
        result = evolve(result, saved=())
        self.results.append(result)
        self._failing |= {finding.place for finding in self._triage.failures(result) if finding.fails_run}
        if self._triage.baseline and not interrupt.pressed.is_set():
            self._triage.baseline.note_checked(result, is_cut_short)
        if self._screen:
            self._screen.add(result)
        elif self._style == "jsonl":
            say_event("result", self._result_json(result))

    def _result_json(self, result: CheckResult) -> dict[str, object]:
        return self._triage.result_json(result) | ({"stats": result.stats} if self._stats else {})

    def _ending_json(self) -> dict[str, object]:
        return {
            "interrupted": interrupt.pressed.is_set(),
            "baseline": self._triage.baseline_json(self.results),
        }

    def remark(self, text: str) -> None:
        """Say something about the run, on stderr if stdout is for a program."""
        (say if self._screen else warn)(text)

    def write_baseline(self) -> None:
        baseline = self._triage.baseline
        if baseline is None or not baseline.accepts_all:
            return
        if self._bad_input or interrupt.pressed.is_set() or not (self.results or self.is_empty):
            warn(f"{baseline.file} was not written, since the check was not carried through")
        else:
            self.remark(f"Wrote {count(baseline.write(), 'known failure')} to {baseline.file}.")

    def status(self, strict: bool) -> int:
        if self._bad_input or (self._folder and self._folder.failed):
            return BAD_INPUT
        if self._failing:
            return _SOME_FAILED
        if not self.results and not interrupt.pressed.is_set():
            warn("no function was checked")
            return UNDECIDED
        is_undecided = self.skipped or any(result.verdict == "unknown" for result in self.results)
        return UNDECIDED if strict and is_undecided else 0

    def print(self, strict: bool) -> None:
        results, skipped, triage, style = self.results, self.skipped, self._triage, self._style
        if self._bad_input and not results:
            return
        if self._screen:
            self._screen.finish(results, skipped)
            if self._stats:
                say_stats(verdicts.total_stats(results), sum(result.cpu_seconds for result in results))
        elif style == "jsonl":
            say_event("end", self._ending_json())
        elif style == "json":
            say_json(
                {
                    "results": list(map(self._result_json, results)),
                    "skipped": list(map(_skipped_json, skipped)),
                    **self._ending_json(),
                }
            )
        else:
            from tui.cli import ci_formats

            if style == "sarif":
                say_json(ci_formats.sarif(results, skipped, triage))
            elif interrupt.pressed.is_set():
                # Whatever is undecided counts as an error, so that the report cannot pass for a whole one.
                rest = Skipped("symdb", f"interrupted after {len(results)} of {self._planned} functions")
                click.echo(ci_formats.junit(results, [*skipped, rest], strict=True, triage=triage))
            else:
                click.echo(ci_formats.junit(results, skipped, strict, triage))
