"""`symdb completion`."""

from __future__ import annotations

import click
from click.shell_completion import get_completion_class

from tui.cli.commands import COMPLETE_VARIABLE
from tui.cli.options import Word


@click.command()
@click.argument("shell", type=Word(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that completes symdb's commands and options.

    For bash, put `eval "$(symdb completion bash)"` in ~/.bashrc.
    """
    completer = get_completion_class(shell)
    assert completer is not None
    symdb = click.get_current_context().find_root().command
    click.echo(completer(symdb, {}, "symdb", COMPLETE_VARIABLE).source())
