"""`symdb tests`."""

from __future__ import annotations

import os

import click

from svm.batch import interrupt
from svm.batch.targets import require_present
from svm.batch.tests_job import export_in_workers
from svm.engine.engine import Budget
from svm.errors import InputError
from svm.exporting import solidity_sources
from svm.files import write_text
from svm.options import Options, Target
from tui.cli.options import PLACE, budget_options, json_option, program_options
from tui.cli.output import Progress, count, say, say_json, warn
from tui.cli.saving import require_replaceable


@click.command()
@click.argument("target", type=PLACE)
@click.option("-o", "--output", type=click.Path(dir_okay=False), metavar="FILE", help="Where to write it.")
@click.option("--force", is_flag=True, help="Replace FILE even if it holds something else.")
@json_option
@program_options
@budget_options
def command(
    target: str, output: str | None, force: bool, as_json: bool, options: Options, budget: Budget
) -> int:
    """Write a pytest module for Python functions, or a Foundry test for Solidity. Without -o, print it.

    The module covers the branches. Its expected values come from real runs, and each failure becomes a
    strict xfail. The Foundry test reproduces each failure.
    """
    parsed = Target.parse(target)
    require_present(parsed.location)
    if output and not force:
        require_replaceable(output)
    folder, progress = os.path.dirname(os.path.abspath(output or "-")), Progress()
    try:
        exported = export_in_workers(parsed, options, budget, output or "-", progress.show)
    finally:
        progress.clear()
    for function, note in exported.notes.items():
        warn(f"{function}: {note}")
    if not exported.tests and solidity_sources(parsed, output or ""):
        raise InputError(f"{target}: no failure was found that a test could reproduce")
    if not exported.tests:
        raise InputError(f"{target}: no path ended in a way that a test could repeat")
    if output and interrupt.pressed.is_set() and os.path.exists(output):
        raise InputError(
            f"{output}: left as it was, since the run was interrupted before it had all the tests"
        )
    if output:
        os.makedirs(folder, exist_ok=True)
        write_text(output, exported.text, overwrite=True)
    if as_json:
        summary = {
            "file": output,
            "tests": exported.tests,
            "xfails": exported.xfails,
            "notes": exported.notes,
        }
        say_json(summary if output else summary | {"text": exported.text})
    elif output:
        say(f"Wrote {count(exported.tests, 'test')} to {output}; {exported.xfails:,} expected to fail.")
    else:
        click.echo(exported.text, nl=False)
    return 0
