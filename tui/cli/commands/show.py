"""`symdb show`."""

from __future__ import annotations

import click

from serialization import state_file
from serialization.state_text import describe, describe_foreign
from svm.jsonio import read_json
from tui.cli.options import PLACE, json_option
from tui.cli.output import say, say_json


@click.command()
@click.argument("state", type=PLACE)
@json_option
def command(state: str, as_json: bool) -> None:
    """Print a state file. Its program is neither run nor imported."""
    try:
        lines = describe(state_file.load(state))
    except state_file.ForeignState:
        lines = describe_foreign(read_json(state))
    if as_json:
        say_json(read_json(state).mapping())
    else:
        for line in lines:
            say(line)
