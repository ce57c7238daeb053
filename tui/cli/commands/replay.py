"""`symdb replay`."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import click

from svm.batch.replay_job import replay_in_workers
from svm.engine.engine import Budget
from svm.engine.replay import REPLAY_SECONDS, ReplayResult
from svm.errors import InputError
from tui.cli.options import PLACE, SECONDS, json_option, program_option
from tui.cli.output import detail, path_details, say, say_json, warn
from tui.cli.status import BAD_INPUT, UNDECIDED


@click.command()
@click.argument("states", nargs=-1, required=True, type=PLACE, metavar="STATE...")
@program_option
@click.option(
    "--timeout", type=SECONDS, default=REPLAY_SECONDS, metavar="S", help="Seconds for each state (30)."
)
@json_option
def command(states: tuple[str, ...], program: str | None, timeout: float, as_json: bool) -> int:
    """Run saved states against today's program. A folder means every state file in it.

    Exits with 1 if a state ends in a failure, else with 3 if one's inputs or end could not be matched.
    """
    results: list[dict[str, Any]] = []
    errors: list[dict[str, str]] = []

    def report(file: str, result: ReplayResult | InputError) -> None:
        if isinstance(result, InputError):
            errors.append({"state": file, "error": str(result)})
            warn(str(result))
            return
        results.append({"state": file, **result.to_json()})
        if not as_json:
            say(f"{file}: {result.detail}", label=result.status)
            for line in path_details(result.path) if result.outcome == "failed" else ():
                detail(line)

    with suppress(KeyboardInterrupt):
        replay_in_workers(states, program, Budget(timeout=timeout), report)
    if as_json and (results or not errors):
        say_json({"results": results, "errors": errors})
    if errors:
        return BAD_INPUT
    if any(result["outcome"] == "failed" for result in results):
        return 1
    if not results:
        warn("no state was replayed")
    return UNDECIDED if not results or any(result["inconclusive"] for result in results) else 0
