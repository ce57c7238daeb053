"""What `pytest --symdb` asks of the `symdb` command, since the plugin imports nothing of ours."""

from __future__ import annotations

import click

import symdb_recorder
from svm.jsonio import read_json
from svm.languages.python.learning.recording import root_to_record
from tui.cli.output import say_json


@click.command()
@click.argument("report", required=False)
def command(report: str | None) -> None:
    """Open the debugger on the recorder's report of a failure. With none, say where the recorder is."""
    if report is None:
        say_json({"recorder": symdb_recorder.__file__, "root": str(root_to_record())})
        return
    from tui.cli.opening import debug_report

    debug_report(read_json(report).mapping())
