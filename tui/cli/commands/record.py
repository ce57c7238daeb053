"""`symdb record`."""

from __future__ import annotations

import click

from svm.errors import InputError
from svm.languages.python.learning.recording import record, run_to_crash
from tui.cli.output import count, short_path, warn


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--debug", is_flag=True, help="Keep nothing, and open the debugger on the call that crashes.")
def command(words: tuple[str, ...], debug: bool) -> int:
    """Run a Python command, such as `python -m pytest`, and keep sample calls of the project's functions.

    The command runs unguarded. The calls go into .symdb/, where the other commands find types, example
    inputs and how to import the project. Exits with the command's own status.
    """
    if debug:
        return _debug_crash(words)
    recording = record(words)
    if recording.calls:
        kept = f"{count(recording.calls, 'call')} of {count(recording.functions, 'function')}"
        warn(f"kept {kept} in {short_path(str(recording.folder))}; now try `symdb check .`")
    else:
        warn(
            f"nothing was recorded: no function under {recording.folder.parent}"
            " ran in a Python that reads PYTHONPATH"
        )
    return recording.status


def _debug_crash(words: tuple[str, ...]) -> int:
    status, crashes = run_to_crash(words)
    if status == 0 or not crashes:
        warn("nothing to debug: the command did not end with an uncaught Python exception")
        return status
    from tui.cli.opening import debug_report

    try:
        # A process that crashes because its child did may have no call of the project's to show.
        debug_report(max(crashes, key=lambda crash: (bool(crash["calls"]), crash["time"])))
    except InputError as error:
        warn(str(error))
    return status
