"""Finds the command, and turns whatever goes wrong into a short message and an exit status."""

from __future__ import annotations

import importlib
import os
import sys

import click

from svm.batch import interrupt
from svm.errors import InputError, internal_error, suggestion
from tui.cli.commands import COMMANDS, COMPLETE_VARIABLE, FOR_THE_PLUGIN
from tui.cli.config import defaults_for
from tui.cli.output import buffer_stdout, warn
from tui.cli.python_option import add_python_option
from tui.cli.status import BAD_INPUT

_OWN_OPTIONS = ("-h", "--help", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*COMMANDS, FOR_THE_PLUGIN):
            return None
        command: click.Command = importlib.import_module(f"tui.cli.commands.{cmd_name}").command
        command.name, command.short_help = cmd_name, COMMANDS.get(cmd_name)
        add_python_option(command)
        if not ctx.resilient_parsing:
            ctx.default_map = {cmd_name: defaults_for(cmd_name, command, self._option_names)}
        return command

    def _option_names(self) -> set[str]:
        modules = (importlib.import_module(f"tui.cli.commands.{name}") for name in COMMANDS)
        return {name for module in modules for each in module.command.params for name in each.opts}

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symdb", message="symdb %(version)s")
def symdb() -> None:
    """A debugger that runs a function on every input at once.

    \b
      symdb --demo                open the debugger on a sample
      symdb billing.py::refund    ... on a function of yours
      symdb bug.state.json        ... on a saved state
      symdb check src             give a verdict on every function in a folder

    Programs may be Python, OOX (.oox), Solidity (.sol) or Micro-SVM (.spec.json).
    """


def _with_command(arguments: list[str]) -> list[str]:
    """`symdb TARGET` is short for `symdb debug TARGET`."""
    if not arguments or arguments[0] == "help":
        return [*arguments[1:2], "--help"]
    first = arguments[0]
    if first in (*COMMANDS, FOR_THE_PLUGIN, *_OWN_OPTIONS):
        return arguments
    if first.isalpha() and not os.path.exists(first) and not os.path.exists(f"{first}.py"):
        hint = suggestion(first, COMMANDS)
        if hint and first not in sys.stdlib_module_names:
            raise InputError(f"no command named {first}{hint} (for a module, use `symdb debug {first}`)")
    return ["debug", *arguments]


def dispatch(arguments: list[str]) -> int:
    interrupt.pressed.clear()
    buffer_stdout()
    with interrupt.immediate():
        try:
            status = _invoke(arguments)
        except KeyboardInterrupt:
            if not interrupt.pressed.is_set():
                raise
    return 128 + interrupt.cause if interrupt.pressed.is_set() else status


def _invoke(arguments: list[str]) -> int:
    status = BAD_INPUT
    try:
        if instruction := os.environ.get(COMPLETE_VARIABLE):
            from click.shell_completion import shell_complete

            return shell_complete(symdb, {}, "symdb", COMPLETE_VARIABLE, instruction)
        with symdb.make_context("symdb", _with_command(arguments)) as context:
            status = symdb.invoke(context) or 0
    except click.exceptions.Exit as leaving:
        status = leaving.exit_code
    except click.ClickException as error:
        warn(error.format_message())
        if isinstance(error, click.UsageError) and error.ctx is not None:
            warn(f"see `{error.ctx.command_path} --help`")
    except InputError as error:
        warn(str(error))
    except BrokenPipeError:
        raise
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    except Exception as error:
        warn(internal_error(error))
    return status
