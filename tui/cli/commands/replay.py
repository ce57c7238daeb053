"""`symdb replay`."""

from __future__ import annotations

from contextlib import closing, suppress
from functools import partial
from typing import Any

import click

from serialization import state_file
from svm.batch import interrupt
from svm.batch.jobs import Channel
from svm.batch.limits import cap_memory, load_seconds, run_seconds
from svm.batch.single import in_worker
from svm.batch.targets import state_files
from svm.engine.engine import Budget
from svm.engine.replay import REPLAY_SECONDS, ReplayResult, replay
from svm.engine.saved import SavedState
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
    budget = Budget(timeout=timeout)
    results: list[dict[str, Any]] = []
    errors = []
    with suppress(KeyboardInterrupt):
        for file in state_files(states):
            try:
                work = partial(_replay, file, state_file.load(file, program), budget)
                result = in_worker(file, work, load_seconds(budget))
            except InputError as error:
                if isinstance(error, state_file.ForeignState) and file not in states:
                    continue  # found in a folder, and not something to replay
                errors.append({"state": file, "error": str(error)})
                warn(str(error))
                continue
            results.append({"state": file, **result.to_json()})
            if not as_json:
                say(f"{file}: {result.detail}", label=result.status)
                for line in path_details(result.path) if result.outcome == "failed" else ():
                    detail(line)
            if interrupt.pressed.is_set():
                break
    if as_json and (results or not errors):
        say_json({"results": results, "errors": errors})
    return BAD_INPUT if errors else int(any(result["outcome"] == "failed" for result in results))


def _replay(file: str, saved: SavedState, budget: Budget, channel: Channel) -> ReplayResult:
    cap_memory(budget)
    with closing(state_file.load_program(saved, file)) as program:
        channel.allow(run_seconds(budget))
        return replay(program, saved, budget.timeout)
