"""`symdb record`."""

from __future__ import annotations

import click

from svm.languages.python.learning.recording import record
from tui.cli.output import count, short_path, warn


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
def command(words: tuple[str, ...]) -> int:
    """Run a Python command, such as `python -m pytest`, and keep sample calls of the project's functions.

    The command runs unguarded. The calls go into .symdb/, where the other commands find types, example
    inputs and how to import the project. Exits with the command's own status.
    """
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
