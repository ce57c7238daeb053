"""`symdb replay`."""

from __future__ import annotations

from contextlib import suppress

import click

from svm.batch.replay_job import replay_in_workers
from svm.engine.engine import Budget
from svm.engine.replay import REPLAY_SECONDS
from svm.errors import InputError
from tui.cli.options import PLACE, SECONDS, json_option, program_option
from tui.cli.output import detail, path_details, say, say_json, warn
from tui.cli.status import BAD_INPUT


@click.command()
@click.argument("states", nargs=-1, required=True, type=PLACE, metavar="STATE...")
@program_option
@click.option(
    "--timeout", type=SECONDS, default=REPLAY_SECONDS, metavar="S", help="Seconds for each state (30)."
)
@json_option
def command(states: tuple[str, ...], program: str | None, timeout: float, as_json: bool) -> int:
    """Run saved states against today's program. A folder means every state file in it.

    Exits with 1 if a state ends in a failure.
    """
    results, errors = [], []
    with suppress(KeyboardInterrupt):
        for file, result in replay_in_workers(states, program, Budget(timeout=timeout)):
            if isinstance(result, InputError):
                errors.append({"state": file, "error": str(result)})
                warn(str(result))
                continue
            results.append({"state": file, **result.to_json()})
            if not as_json:
                say(f"{file}: {result.detail}", label=result.status)
                for line in path_details(result.path) if result.outcome == "failed" else ():
                    detail(line)
    if as_json and (results or not errors):
        say_json({"results": results, "errors": errors})
    return BAD_INPUT if errors else int(any(result["outcome"] == "failed" for result in results))
