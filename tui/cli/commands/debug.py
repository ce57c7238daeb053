"""`symdb debug`, which is also what `symdb TARGET` runs."""

from __future__ import annotations

import os
from pathlib import Path

import click

from svm.batch.targets import require_present
from svm.environments import VARIABLE
from svm.errors import InputError
from svm.files import STATE_SUFFIX
from svm.options import Options, Target
from tui.backend.protocol import MAX_MEBIBYTES
from tui.cli.options import CALL_NUMBER, PLACE, program_option, program_options, seed_option, strategy_option
from tui.cli.output import has_terminal

DEMO = Target(str(Path(__file__).parents[1] / "demo" / "checkout.py"), "points_rate")


@click.command()
@click.argument("targets", nargs=-1, type=PLACE, metavar="[TARGET | STATE...]")
@click.option("--demo", is_flag=True, help="Open a sample program.")
@click.option(
    "--recorded",
    type=CALL_NUMBER,
    is_flag=False,
    flag_value=1,
    metavar="[N]",
    help="Start on the function's first call that `symdb record` kept, or on its Nth.",
)
@program_option
@program_options
@strategy_option
@seed_option
@click.option(
    "--max-memory",
    type=click.IntRange(1, 2**30),
    default=MAX_MEBIBYTES,
    metavar="MIB",
    help=f"Stop a run when the engine holds this much ({MAX_MEBIBYTES}).",
)
def command(
    targets: tuple[str, ...],
    demo: bool,
    recorded: int | None,
    program: str | None,
    options: Options,
    strategy: str | None,
    seed: int,
    max_memory: int,
) -> None:
    """Step through every path of a function, or open saved states.

    A file, module or folder alone offers a list of its functions.
    """
    if demo and targets:
        raise InputError("--demo opens a sample, so it takes no target")
    if demo:
        targets = (str(DEMO),)
        os.environ.pop(VARIABLE, None)  # The sample belongs to no project.
    for target in targets:
        require_present(Target.parse(target).location)
    if recorded is not None:
        if len(targets) != 1 or program is not None:
            raise InputError("--recorded takes one function, as in `symdb shop.py::total --recorded`")
        from tui.cli.opening import debug_recorded

        debug_recorded(targets[0], recorded, options, strategy, seed, max_memory)
        return
    if not has_terminal():
        are_states = any(target.lower().endswith(STATE_SUFFIX) for target in targets)
        if are_states:
            instead = "`symdb replay` or `symdb show` for a state, or `symdb check`"
        else:
            instead = f"`symdb check {' '.join(targets) or '.'}`"
        raise InputError(f"the debugger needs a terminal; without one, use {instead}")
    from tui.screen.launch import launch

    launch(list(targets), options, strategy=strategy, seed=seed, program=program, max_memory=max_memory)
