"""`symdb construct`."""

from __future__ import annotations

from contextlib import closing

import click
from attrs import evolve

from serialization import state_file
from svm import api
from svm.batch.jobs import Channel
from svm.batch.limits import cap_memory, load_seconds, run_seconds
from svm.batch.single import in_worker
from svm.engine.construct import MAX_CALLS, Construction, construct
from svm.engine.engine import Budget
from svm.engine.replay import restore
from svm.errors import InputError
from svm.machine.program import Program, Witness
from svm.options import Target
from svm.solver.chain import Solver
from tui.cli.options import PLACE, SECONDS, json_option, program_option
from tui.cli.output import count, say, say_json

NOT_FOUND = 3


@click.command()
@click.argument("state", type=PLACE)
@program_option
@click.option(
    "--max-calls",
    type=click.IntRange(0, 1000),
    default=MAX_CALLS,
    metavar="N",
    help=f"The longest sequence to try ({MAX_CALLS}).",
)
@click.option("--timeout", type=SECONDS, default=10.0, metavar="S", help="Seconds for the search (10).")
@json_option
def command(state: str, program: str | None, max_calls: int, timeout: float, as_json: bool) -> int:
    """Find a short sequence of constructor and method calls that builds a state's objects.

    Exits with 3 if there is none within the budget.
    """
    budget = Budget(timeout=timeout)

    def work(channel: Channel) -> Construction:
        cap_memory(budget)
        loaded, witness = _open(state, program, timeout)
        with closing(loaded):
            channel.allow(run_seconds(budget))
            try:
                return construct(loaded, witness, budget, max_calls=max_calls)
            except InputError as error:
                raise InputError(f"{state}: {error}") from None

    result = in_worker(state, work, load_seconds(budget))
    if as_json:
        say_json({"state": state, **result.to_json()})
    elif not result.found:
        say(f"None found: {result.reason}.")
    else:
        say(f"Built by {count(result.calls, 'call')}:" if result.calls else "It needs no search:")
        for line in result.statements or ("(the program starts so)",):
            say(f"    {line}")
    return 0 if result.found else NOT_FOUND


def _open(state: str, program: str | None, seconds: float) -> tuple[Program, Witness]:
    try:
        saved = state_file.load(state, program)
    except state_file.ForeignState:
        return _open_foreign(state, program)
    # The calls start from the program's own heap, even if the saved run did not.
    options = evolve(saved.options, heap=None)
    loaded = state_file.load_program(evolve(saved, options=options), state)
    if state_file.HEAP_KEY in saved.witness.graph:
        return loaded, saved.witness
    # A graph names classes to call. A file is only data, so the graph is made again from the program.
    with closing(Solver()) as solver:
        restored = restore(loaded, solver, saved, seconds)
    return loaded, loaded.witness(restored, restored.path.model)


def _open_foreign(state: str, program: str | None) -> tuple[Program, Witness]:
    from serialization import load_context_from_file, load_state_from_file

    if program is None or not (target := Target.parse(program)).location.lower().endswith(".json"):
        raise InputError(
            f"{state}: a Micro-SVM state names no program; give one with --program FILE.spec.json"
        )
    heap = load_state_from_file(load_context_from_file(target.location), state)
    functions = api.functions(target)
    if not functions:
        raise InputError(f"{program}: has no function to call")
    return api.load(functions[0]), Witness({}, graph={state_file.HEAP_KEY: heap.to_json()})
