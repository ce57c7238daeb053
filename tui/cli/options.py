"""The options that commands share. Each decorator hands its command one object for all of its flags."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import click
from attrs import fields_dict

from svm.engine.engine import Budget
from svm.errors import InputError, suggestion
from svm.options import Options
from svm.search.strategies import STRATEGIES, make_selector

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

_LONGEST_TIMEOUT = 1e8


class Word(click.Choice):
    """One of a few words. A mistyped one gets a suggestion."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value not in self.choices:
            hint = suggestion(str(value), self.choices)
            self.fail(f"{value!r} is not one of {', '.join(self.choices)}{hint}", param, ctx)
        return value


class _Pair(click.ParamType):
    name = "pair"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, str]:
        name, _, text = (part.strip() for part in value.partition("="))
        if not name or not text:
            self.fail(f"expected a name, then =, then its value; found {value!r}", param, ctx)
        return name, text


class _Seconds(click.ParamType):
    name = "seconds"

    def convert(self, value: str | float, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            seconds = float(str(value).removesuffix("s"))
        except ValueError:
            seconds = math.nan
        if not seconds > 0:
            self.fail(f"expected a number of seconds above 0, found {value!r}", param, ctx)
        return min(seconds, _LONGEST_TIMEOUT)


class _CallNumber(click.ParamType):
    name = "number"

    def convert(self, value: str | int, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not str(value).isdecimal() or int(value) < 1:
            self.fail(f"expected a number from 1, found {value!r}; the target goes before it", param, ctx)
        return int(value)


class _Strategy(click.ParamType):
    name = "strategy"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            make_selector(value)
        except InputError as error:
            self.fail(str(error), param, ctx)
        return value

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return Word(list(STRATEGIES)).shell_complete(ctx, param, incomplete)


class _Place(click.types.StringParamType):
    """A target or a state file. The shell completes it as a file name."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not value.rpartition("::")[0 if "::" in value else 2]:
            self.fail(f"{value!r} names no file or module", param, ctx)
        return value

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return click.Path().shell_complete(ctx, param, incomplete)


CALL_NUMBER = _CallNumber()
PLACE = _Place()
SECONDS = _Seconds()
POSITIVE = click.IntRange(min=1)
_option = click.option

json_option = _option("--json", "as_json", is_flag=True, help="Print one JSON object.")
stats_option = _option("--stats", is_flag=True, help="Show where the time went, and who answered the solver.")
program_option = _option(
    "--program", type=PLACE, metavar="TARGET", help="The program of the states, if it is not where they say."
)
timeout_option = _option(
    "--timeout", type=SECONDS, default=10.0, metavar="S", help="Seconds for each function (10)."
)
strategy_option = _option(
    "--strategy",
    type=_Strategy(),
    metavar="NAME",
    help=f"The order of search: {', '.join(STRATEGIES)} or directed:LINE. Join several with commas.",
)
seed_option = _option("--seed", type=int, default=0, metavar="N", help="Seeds the random choices.")

_PROGRAM_OPTIONS = (
    _option("--assume", multiple=True, metavar="EXPR", help="A precondition, in the program's language."),
    _option("--type", "types", multiple=True, type=_Pair(), metavar="NAME=TYPE", help="Type a parameter."),
    _option("--arg", "args", multiple=True, type=_Pair(), metavar="NAME=VALUE", help="Pin a parameter."),
    _option("--like", metavar="CALL", help="Take types from an example call, and explore its path first."),
    _option("--lazy", type=Word(["true-lazy", "fork"]), help="When an input reference forks on null."),
    _option("--alias", type=Word(["none", "args", "all"]), help="Which inputs may be the same object."),
    _option(
        "--objects",
        type=Word(["constructed", "any"]),
        help="Make input objects by their constructors, or with any field values.",
    ),
    _option("--max-call-depth", type=POSITIVE, metavar="N", help="A call made with N calls active fails."),
    _option(
        "--faults",
        type=Word(["avoid", "report", "store", "ignore"]),
        help="What a broken Micro-SVM guard does.",
    ),
    _option("--fail-on", multiple=True, metavar="NAME", help="Count this exception as a failure."),
    _option("--allow", multiple=True, metavar="NAME", help="Count this exception as meant."),
    _option("--check-returns", is_flag=True, help="Fail if a result does not fit the return annotation."),
    _option("--deployed", is_flag=True, help="Solidity: start from the constructor, then any calls."),
)
_BUDGET_OPTIONS = (
    timeout_option,
    _option("--max-paths", type=POSITIVE, metavar="N", help="Stop a function after this many paths."),
    _option(
        "--max-runs",
        type=click.IntRange(min=0),
        metavar="N",
        help="Let at most this many real runs guide a check; 0 turns them off.",
    ),
    _option("--max-steps", type=POSITIVE, metavar="N", help="Cut a path after this many instructions."),
    _option("--max-memory", type=POSITIVE, metavar="MIB", help="Stop a function at this much memory (4096)."),
    strategy_option,
    seed_option,
)


def _bundle(name: str, kind: type, options: tuple[Decorator, ...]) -> Decorator:
    """A decorator that adds the options, and passes their values as one `kind`, in the parameter `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> Any:
            given = {key: values.pop(key, None) for key in fields_dict(kind)}
            values[name] = kind(**{key: value for key, value in given.items() if value is not None})
            return command(**values)

        for option in reversed(options):
            option(bundled)
        return bundled

    return decorate


program_options = _bundle("options", Options, _PROGRAM_OPTIONS)
budget_options = _bundle("budget", Budget, _BUDGET_OPTIONS)
