"""`symdb paths`."""

from __future__ import annotations

from collections import Counter

import click
from attrs import evolve

from svm.batch import interrupt
from svm.batch.paths_job import list_paths
from svm.engine.engine import Budget
from svm.options import Options
from tui.cli.options import PLACE, budget_options, json_option, program_options, stats_option
from tui.cli.output import count, say, say_json, say_path, say_stats
from tui.cli.saving import StateFolder
from tui.cli.status import BAD_INPUT


@click.command()
@click.argument("target", type=PLACE)
@click.option("--save", type=click.Path(), metavar="DIR", help="Write a state file for each path.")
@click.option("--confirm", is_flag=True, help="Run every path for real, not only those that fail.")
@json_option
@stats_option
@program_options
@budget_options
def command(
    target: str, save: str | None, confirm: bool, as_json: bool, stats: bool, options: Options, budget: Budget
) -> int:
    """List every path of a function: its outcome, condition, inputs and result."""
    folder = StateFolder(save) if save else None
    with interrupt.deferred():
        result = list_paths(target, options, budget, bool(save), confirm)
        if folder:
            result = evolve(result, paths=tuple(map(folder.add, result.paths, result.saved)))
    if as_json:
        say_json(result.to_json() | ({"stats": result.stats} if stats else {}))
    else:
        for path in result.paths:
            say_path(path)
        outcomes = Counter(path.outcome for path in result.paths)
        tally = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
        say()
        say(f"{count(len(result.paths), 'path')}{': ' if tally else ''}{tally}.")
        say("These are all the paths." if result.complete else f"There may be others: {result.reason}.")
        if stats:
            say_stats(result.stats, result.cpu_seconds)
    return BAD_INPUT if folder and folder.failed else 0
