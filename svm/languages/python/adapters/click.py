"""A click command's inputs are what its command line can give, and its witness is such a line."""

from __future__ import annotations

import functools
import pathlib
from types import GenericAlias
from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside
from svm.languages.python.inputs.basic import Between, OneOf
from svm.languages.python.inputs.outside_text import ASSUMED_OF_TEXT, OUTSIDE_TEXT
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.base import is_plain
from svm.languages.python.values.shapes import Shape

_MOST_COUNTED = 100
_SETTINGS_OF_HELP = {"help_option_names", "max_content_width", "terminal_width", "show_default"}


def _stand_ins(outside: Outside) -> None:
    import io
    import sys

    import click

    @outside.models(click, "secho")
    def styled(message: Any = None, file: Any = None, nl: bool = True, **options: Any) -> None:
        is_redirected = not isinstance(sys.stdout, io.TextIOWrapper) or not isinstance(
            sys.stderr, io.TextIOWrapper
        )
        if (file is not None or is_redirected) and (options or isinstance(message, bytes)):
            outside.decline("writing to a file with such options")
        is_read_back = file is not None or is_redirected
        if is_read_back and (not isinstance(message, str) or "\x1b" in message):
            outside.beyond("echoing anything but plain text to a stream of the program's", True)
        if styles := {name: each for name, each in options.items() if name not in ("err", "color")}:
            click.style("", **styles)
        if file is None:
            print("" if message is None else message, end="\n" if nl else "")
            return
        if text := ("" if message is None else str(message)) + "\n" * bool(nl):
            file.write(text)
        file.flush()

    @outside.models(click, "echo")
    def echo(message: Any = None, file: Any = None, nl: bool = True, **options: Any) -> None:
        if any(name not in ("err", "color") for name in options):
            outside.decline("echoing with such options")
        styled(message, file, nl, **options)


def _callback_of(stored: Any) -> tuple[str, Any] | None:
    """The function behind a click command, and the attributes that lead to it.

    Calling the command itself would parse a command line.
    """
    if not any(
        (base.__module__, base.__name__) == ("click.core", "Command") for base in type(stored).__mro__
    ):
        return None
    path, function = ".callback", stored.callback
    # The wrappers that pass a context need a running command, so the context becomes an input.
    while getattr(function, "__globals__", {}).get("__name__") == "click.decorators":
        path, function = f"{path}.__wrapped__", function.__wrapped__
    return path, function


def _prepare_call(callee: Callee) -> None:
    command = callee.wrapper
    if _callback_of(command) is None:
        return
    callee.types.notes[
        "a command's parameters are what its own command line gives, with no --help or --version"
    ] = None
    has_last_step = getattr(command, "_result_callback", None) is not None
    if has_last_step or not _is_clicks(command) or command.context_settings.keys() - _SETTINGS_OF_HELP:
        callee.types.left_out["the command's own class, settings or result callback were left out"] = None
    shapes: dict[str, Shape | None] = {}
    for each in command.params:
        if each.expose_value:  # Two options may feed one parameter.
            shapes[each.name] = None if each.name in shapes else _shape(callee.types, each)
    callee.supplied |= {name: shape for name, shape in shapes.items() if shape is not None}
    for each in callee.parameters:
        # Click does not read annotations, so they say nothing of what it passes.
        if shapes.get(each.name, True) is None:
            callee.types.left_out[f"what click makes of {each.name} was guessed"] = None
    for each in command.params:
        if (
            not each.expose_value
            and each.callback
            and not str(getattr(each.callback, "__module__", "")).startswith("click.")
        ):
            callee.types.left_out[f"the option {each.name} was never given"] = None
    contexts = callee.parameters[: callee.path.count(".__wrapped__")]
    has_other_parameters = shapes.keys() != {each.name for each in callee.parameters[len(contexts) :]}
    if has_other_parameters:
        callee.types.left_out["the command's options are not its function's parameters"] = None
    if any(each.annotation is each.empty for each in contexts):
        callee.types.left_out["the command's context was guessed from its use"] = None
    if contexts:
        callee.types.notes["a parent command has given the context's object its annotated type"] = None
        return  # Its parent command fills the context in, so no command line is its witness.
    if None in shapes.values() or hasattr(command, "commands") or has_other_parameters:
        callee.doubts.append(
            "the command's function was called with values that its command line may never give"
        )
    else:
        callee.command_line = functools.partial(_command_line, command)


def _is_clicks(value: object) -> bool:
    return type(value).__module__.startswith("click.")


def _shape(types: Types, parameter: Any) -> Shape | None:
    """`None` where click works the value out in a way of the program's own."""
    if parameter.callback is not None or getattr(parameter, "prompt", None) or callable(parameter.default):
        return None
    is_repeated_flag = getattr(parameter, "is_flag", False) and parameter.multiple
    may_lack_its_value = getattr(parameter, "_flag_needs_value", False) and not parameter.is_flag
    if is_repeated_flag or may_lack_its_value or not (_is_clicks(parameter) and _is_clicks(parameter.type)):
        return None
    if getattr(parameter, "count", False):
        if parameter.envvar or parameter.default != 0 or repr(parameter.type) != "<IntRange x>=0>":
            return None
        types.notes[f"an option is counted at most {_MOST_COUNTED} times"] = None
        return Between(0, _MOST_COUNTED)
    if getattr(parameter, "is_flag", False) and not parameter.is_bool_flag and _default_of(parameter) is None:
        return OneOf("None", [None], f"the option {parameter.name} was never given")
    if getattr(parameter, "is_flag", False) and parameter.default is None:
        value = parameter.flag_value
        has_own_value = is_plain(value) and value is not True and value is not None
        if parameter.envvar or has_own_value or not parameter.is_bool_flag:
            return None
        return OneOf("bool | None", [None, True, *([False] if parameter.secondary_opts else [])])
    if getattr(parameter, "is_flag", False):
        return (
            types.shape(bool, {})
            if parameter.is_bool_flag
            and type(parameter.flag_value) is bool
            and (parameter.secondary_opts or parameter.default is not True)
            else None
        )
    # A `Path` hands its default on as it is.
    is_path = type(parameter.type).__name__ == "Path"
    if is_path and not isinstance(parameter.default, str | None) and not _is_clicks(parameter.default):
        return None
    item = _item_shape(types, parameter.type)
    if item is None or (parameter.multiple and parameter.nargs != 1):
        return None
    if parameter.multiple or parameter.nargs == -1:
        may_be_empty = not parameter.required and not _default_of(parameter)
        return types.shape(GenericAlias(tuple, (item, ...)), {}) if may_be_empty else None
    if parameter.nargs != 1:
        return None
    # Releases that have a marker for no default take `None` for a value, even of a required parameter.
    is_none_a_value = parameter.default is None and not parameter.value_is_missing(None)
    may_be_none = is_none_a_value or (not parameter.required and _default_of(parameter) is None)
    return types.union([item, types.shape(None, {})]) if may_be_none else item


def _default_of(parameter: Any) -> Any:
    """Newer releases have a marker for no default."""
    return parameter.default if is_plain(parameter.default) or isinstance(parameter.default, list) else None


def _item_shape(types: Types, kind: Any) -> Shape | None:
    match type(kind).__name__:
        case "IntRange" if not any(isinstance(bound, float) for bound in (kind.min, kind.max)):
            lowest = None if kind.min is None else kind.min + kind.min_open
            return Between(lowest, None if kind.max is None else kind.max - kind.max_open)
        case "Choice" if all(type(each) is str for each in kind.choices):
            return OneOf(f"Literal{list(kind.choices)}", kind.choices)
        case "IntParamType" | "FloatParamType" | "BoolParamType" as name:
            return types.shape({"I": int, "F": float, "B": bool}[name[0]], {})
        case "Path" if not kind.exists and kind.type is pathlib.Path:
            return types.shape(pathlib.Path, {})
        case "StringParamType" | "Path" if not getattr(kind, "exists", False) and getattr(
            kind, "type", None
        ) in (None, str):
            types.notes[ASSUMED_OF_TEXT] = None
            return OUTSIDE_TEXT
    return None


def _command_line(command: Any, values: dict[str, Any]) -> list[str]:
    options: list[str] = []
    arguments: list[str] = []
    for parameter in command.params:
        value, flag = values.get(parameter.name), max(parameter.opts, key=len)
        items = value if isinstance(value, tuple) else [] if value is None else [value]
        if parameter.param_type_name == "argument":
            arguments += map(str, items)
        elif parameter.count or parameter.is_flag:
            options += [flag] * value if value else parameter.secondary_opts[: len(items)]
        else:
            options += [word for item in items for word in (flag, str(item))]
    return [*options, *["--"] * any(word.startswith("-") for word in arguments), *arguments]


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    inner_function=_callback_of,
    prepare_call=_prepare_call,
    usual=tuple(f"click.exceptions.{name}" for name in ("ClickException", "Abort", "Exit")),
)
