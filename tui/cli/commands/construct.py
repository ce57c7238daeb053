"""`symdb construct`."""

from __future__ import annotations

import click

from svm.batch.construct_job import construct_in_worker
from svm.engine.construct import MAX_CALLS
from svm.engine.engine import Budget
from tui.cli.options import PLACE, SECONDS, json_option, program_option
from tui.cli.output import count, say, say_json

NOT_FOUND = 3


@click.command()
@click.argument("state", type=PLACE)
@program_option
@click.option(
    "--max-calls",
    type=click.IntRange(0, 1000),
    default=MAX_CALLS,
    metavar="N",
    help=f"The longest sequence to try ({MAX_CALLS}).",
)
@click.option("--timeout", type=SECONDS, default=10.0, metavar="S", help="Seconds for the search (10).")
@json_option
def command(state: str, program: str | None, max_calls: int, timeout: float, as_json: bool) -> int:
    """Find a short sequence of constructor and method calls that builds a state's objects.

    Exits with 3 if there is none within the budget.
    """
    result = construct_in_worker(state, program, Budget(timeout=timeout), max_calls)
    if as_json:
        say_json({"state": state, **result.to_json()})
    elif not result.found:
        say(f"None found: {result.reason}.")
    else:
        say(f"Built by {count(result.calls, 'call')}:" if result.calls else "It needs no search:")
        for line in result.statements or ("(the program starts so)",):
            say(f"    {line}")
    return 0 if result.found else NOT_FOUND
