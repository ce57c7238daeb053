"""`symdb tests`."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from serialization.jsonio import write_text
from svm import api
from svm.batch import interrupt
from svm.batch.limits import load_seconds
from svm.batch.single import analyse, in_worker
from svm.batch.targets import require_present
from svm.engine.engine import Budget
from svm.errors import InputError
from svm.files import read_text
from svm.machine.program import Program
from svm.options import Options, Target
from tui.cli.options import PLACE, budget_options, json_option, program_options
from tui.cli.output import Progress, count, say, say_json, warn

if TYPE_CHECKING:
    from svm.languages.python.export.cases import Case
    from svm.languages.python.export.writer import Suite

_LISTING_FACTOR = 6
_REHEARSAL_SECONDS = 400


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
    """Write a pytest module that covers the branches of Python functions. Without -o, print it.

    Expected values come from real runs, and each failure becomes a strict xfail.
    """
    from svm.languages.python.export.writer import is_unedited, module_text

    parsed = Target.parse(target)
    require_present(parsed.location)
    if api.language_of(parsed).__name__ != api.LANGUAGES[".py"]:  # type: ignore[attr-defined]
        raise InputError(
            f"{target}: tests are written for Python only; `symdb paths --save` keeps any program's paths"
        )
    if (
        output
        and not force
        and os.path.isfile(output)
        and os.path.getsize(output)
        and not is_unedited(read_text(output))
    ):
        raise InputError(
            f"{output}: holds something that symdb did not write; choose another name, or add --force"
        )
    functions = in_worker(target, lambda _: api.functions(parsed), _LISTING_FACTOR * load_seconds(budget))
    notes: dict[str, str] = {}
    suites = _suites(_explore(functions, options, budget, notes, alone=parsed.function is not None), notes)
    for function, note in notes.items():
        warn(f"{function}: {note}")
    if not suites:
        raise InputError(f"{target}: no path ended in a way that a test could repeat")
    folder = os.path.dirname(os.path.abspath(output or "-"))
    text = module_text(suites, folder)
    if output:
        os.makedirs(folder, exist_ok=True)
        write_text(output, text, overwrite=True)
    endings = Counter(case.ending for suite in suites for case in suite.cases)
    if as_json:
        summary = {"file": output, "tests": endings.total(), "xfails": endings["failed"], "notes": notes}
        say_json(summary if output else summary | {"text": text})
    elif output:
        say(f"Wrote {count(endings.total(), 'test')} to {output}; {endings['failed']:,} expected to fail.")
    else:
        click.echo(text, nl=False)
    return 0


def _cases(budget: Budget, program: Program) -> tuple[list[Case], str | None]:
    from svm.languages.python.export.cases import cases_of

    return cases_of(program, budget)  # type: ignore[arg-type]


def _explore(
    functions: list[Target], options: Options, budget: Budget, notes: dict[str, str], alone: bool
) -> dict[str, list[Case]]:
    """The cases of each module. Among many functions, one that cannot be loaded is only noted."""
    found: dict[str, list[Case]] = {}
    progress = Progress()
    with suppress(KeyboardInterrupt):
        for done, function in enumerate(functions):
            progress.show(f"{done}/{len(functions)} {function}")
            try:
                cases, doubt = analyse(str(function), options, budget, partial(_cases, budget))
            except InputError as error:
                if alone:
                    raise
                notes[str(function)] = f"skipped: {error}"
                continue
            finally:
                progress.clear()
            found.setdefault(function.location, []).extend(cases)
            if doubt:
                notes[str(function)] = f"there may be more branches: {doubt}"
            if interrupt.pressed.is_set():
                break
    return found


def _suite(location: str, cases: list[Case], _: Any) -> Suite:
    from svm.languages.python.export.writer import suite_of

    return suite_of(location, cases)


def _suites(found: dict[str, list[Case]], notes: dict[str, str]) -> list[Suite]:
    was_pressed = interrupt.pressed.is_set()
    interrupt.pressed.clear()  # what was found before Ctrl-C is still written
    suites = []
    for location, cases in found.items():
        suite = in_worker(location, partial(_suite, location, cases), _REHEARSAL_SECONDS) if cases else None
        if suite is not None and len(suite.cases) < len(cases):
            notes[location] = (
                f"left out {count(len(cases) - len(suite.cases), 'test')} that would not always pass"
            )
        suites += [suite] if suite and suite.cases else []
    if was_pressed:
        interrupt.pressed.set()
    return suites
