"""Defaults from `[tool.symdb]` in the nearest pyproject.toml."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

import click

from svm.errors import InputError, suggestion
from svm.files import read_text
from tui.cli.commands import COMMANDS

# Someone else's project must not be able to send sources away, or choose what to overwrite or run.
_TYPED_ONLY = ("--scheduler", "--output", "--force", "--python", "--write-baseline")
_PER_PATH = ("per-path", "per_path")


def defaults_for(name: str, command: click.Command, all_options: Callable[[], set[str]]) -> dict[str, Any]:
    """A command's defaults. Keys are long option names; `[tool.symdb.NAME]` is for one command, and wins."""
    file = _nearest_project_file()
    table = _table(file) if file else {}
    own = table.get(name, {})
    if not isinstance(own, dict):
        raise InputError(f"{file}: tool.symdb.{name} must be a table")
    options = {flag: each for each in command.params if isinstance(each, click.Option) for flag in each.opts}
    defaults: dict[str, Any] = {}
    tables: list[tuple[str, dict[str, Any]]] = []
    for prefix, settings in (("tool.symdb", table), (f"tool.symdb.{name}", own)):
        for key, value in settings.items():
            flag, place = f"--{key.replace('_', '-')}", f"{file}: {prefix}.{key}"
            if settings is table and _is_command(key, value):
                continue  # `[tool.symdb.debug]` is a command's table, though `record` has a `--debug`.
            if flag in _TYPED_ONLY:
                raise InputError(f"{place}: {flag} can only be given on the command line")
            if key in _PER_PATH:
                tables += _per_path_tables(place, command, options, value) if name == "check" else []
            elif flag in options:
                defaults[str(options[flag].name)] = _checked(place, command, options[flag], value)
            elif settings is own or flag not in all_options():
                known = [each[2:] for each in (options if settings is own else all_options())]
                raise InputError(f"{place}: no such option{suggestion(key, [*known, _PER_PATH[0]])}")
    if name != "check":
        return defaults
    from tui.cli.per_path import PROJECT_KEY, ProjectSettings

    return defaults | {PROJECT_KEY: ProjectSettings(os.path.dirname(file or "") or os.curdir, tuple(tables))}


def _per_path_tables(
    place: str, command: click.Command, options: dict[str, click.Option], tables: Any
) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f'{place}: expected a table for each glob, as in [tool.symdb.per-path."legacy/*"]')
    from tui.cli.per_path import PARAMETERS

    known = {flag[2:]: option for flag, option in options.items() if option.name in PARAMETERS}
    for glob, table in tables.items():
        values = {}
        for key, value in table.items():
            inner = f'{place}."{glob}".{key}'
            if (option := known.get(key.replace("_", "-"))) is None:
                hint = "; put the glob in quotes" if isinstance(value, dict) else suggestion(key, known)
                raise InputError(f"{inner}: is not an option that a path can have{hint}")
            text = _checked(inner, command, option, value)
            values[str(option.name)] = option.type_cast_value(click.Context(command), text)
        yield glob, values


def _is_command(key: str, value: Any) -> bool:
    return key in COMMANDS and isinstance(value, dict)


def _nearest_project_file() -> str | None:
    folder = os.getcwd()
    while not os.path.isfile(file := os.path.join(folder, "pyproject.toml")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return os.path.relpath(file)


def _table(file: str) -> dict[str, Any]:
    try:
        text = read_text(file)
    except InputError:
        return {}
    if "tool.symdb" not in text:  # Another tool's mistake is not ours to report.
        return {}
    import tomllib

    try:
        tools = tomllib.loads(text).get("tool")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid TOML: {error}") from None
    table = tools.get("symdb", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise InputError(f"{file}: tool.symdb must be a table")
    return table


def _checked(place: str, command: click.Command, option: click.Option, value: Any) -> Any:
    if option.is_flag:
        if not isinstance(value, bool):
            raise InputError(f"{place}: expected true or false")
        return value
    if option.multiple and isinstance(value, dict):
        value = [f"{name}={text}" for name, text in value.items()]
    items = value if option.multiple and isinstance(value, list) else [value]
    try:
        for item in items:
            if isinstance(item, bool | list | dict):
                raise InputError(f"{place}: expected a string or a number")
            option.type.convert(str(item), None, click.Context(command))
    except click.BadParameter as error:
        raise InputError(f"{place}: {error.message}") from None
    return list(map(str, items)) if option.multiple else str(value)
