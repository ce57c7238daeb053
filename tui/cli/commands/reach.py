"""`symdb reach`."""

from __future__ import annotations

import click
from attrs import evolve

from svm.batch.reach_job import reach_in_worker
from svm.engine.engine import Budget
from svm.options import Options
from tui.cli.options import PLACE, POSITIVE, budget_options, json_option, program_options, stats_option
from tui.cli.output import detail, headline, path_details, say, say_json, say_stats
from tui.cli.saving import StateFolder
from tui.cli.status import BAD_INPUT

_STATUS = {"reachable": 0, "unreachable": 1, "unknown": 3}


@click.command()
@click.argument("target", type=PLACE)
@click.option("--line", type=POSITIVE, metavar="N", help="A line of the target's file. Without it, a return.")
@click.option("--where", metavar="EXPR", help="What must be true there; at a return, `result` is the value.")
@click.option("--save", type=click.Path(), metavar="DIR", help="Write a state file for the path.")
@json_option
@stats_option
@program_options
@budget_options
def command(
    target: str,
    line: int | None,
    where: str | None,
    save: str | None,
    as_json: bool,
    stats: bool,
    options: Options,
    budget: Budget,
) -> int:
    """Find inputs that get to a line or a return, or prove that none do.

    The exit status is 0 if there are such inputs, 1 if there are none, and 3 if that is unknown.
    """
    folder = StateFolder(save) if save else None
    result = reach_in_worker(target, options, budget, line, where, save=bool(save))
    if folder and result.path:
        result = evolve(result, path=folder.add(result.path, result.saved))
    if as_json:
        say_json(result.to_json() | ({"stats": result.stats} if stats else {}))
    else:
        path = result.path
        text = (result.reason or "") if path is None else headline(path)
        say("returns " + text if path and path.result else text, label=result.verdict)
        for row in path_details(path) if path else (f"assuming {each}" for each in result.assumptions):
            detail(row)
        if stats:
            say_stats(result.stats, result.cpu_seconds)
    return BAD_INPUT if folder and folder.failed else _STATUS[result.verdict]
