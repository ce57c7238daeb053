"""`--python`, which every command that loads a program takes."""

from __future__ import annotations

import os

import click

from svm.environments import VARIABLE, setting_for

_WITHOUT_IT = ("record", "show", "completion", "for_pytest")


def add_python_option(command: click.Command) -> None:
    if command.name not in _WITHOUT_IT and _OPTION not in command.params:
        command.params.append(_OPTION)


def _choose(context: click.Context, _: click.Parameter, python: str | None) -> None:
    """Tell the processes that this command starts."""
    if context.resilient_parsing or (python is None and VARIABLE in os.environ):
        return
    os.environ[VARIABLE] = setting_for(python)
    context.find_root().call_on_close(lambda: os.environ.pop(VARIABLE, None))


_OPTION = click.Option(
    ["--python"],
    type=click.Path(),
    metavar="PATH",
    expose_value=False,
    callback=_choose,
    help="The project's interpreter or venv (the active venv, else .venv above the target).",
)
