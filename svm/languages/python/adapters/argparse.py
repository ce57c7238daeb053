"""`argparse`. Parsing an unknown line would fork at each letter, so the line is made from the result."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import argparse
    import gettext
    import os
    import pathlib
    import shutil
    import sys

    # A parser asks for these as it is built, and only its messages depend on them.
    @outside.models(gettext, "gettext")
    def untranslated(message: str) -> str:
        outside.note("no text is translated")
        return message

    @outside.core("the terminal's size", os.terminal_size, "", "columns lines", inner={"argparse": "columns"})
    class Size:
        columns, lines = 80, 24

    @outside.models(shutil, "get_terminal_size")
    def terminal_size(fallback: Any = None) -> Size:
        outside.note("a parser lays its help out for 80 columns")
        return Size()

    if "_colorize" in sys.modules:
        outside.models(sys.modules["_colorize"], "can_colorize")(lambda file=None: False)
    counts = {argparse.OPTIONAL: range(2), argparse.ZERO_OR_MORE: range(4), argparse.ONE_OR_MORE: range(1, 4)}

    first_to_ask: dict[str, Any] = {}
    parsers: list[Any] = []

    def check_is_plain(parser: Any, action: Any) -> None:
        """Marks the path where one order of arguments, or one word for a choice, may not stand for all."""
        is_enum = getattr(getattr(action.type, "_missing_", None), "__module__", None) == "enum"
        if (
            type(parser) is not argparse.ArgumentParser
            or type(action).__module__ != "argparse"
            or not (is_enum or action.type in (None, str, int, float, pathlib.Path))
            or type(action.choices) not in (type(None), list, tuple, range, dict, set, frozenset, str)
            or len(parser._registries["type"]) > 1
            or parser.fromfile_prefix_chars
        ):
            outside.mark("a parser with code of the program's own was tried with some command lines only")
        if action.choices is not None and action.type not in (None, str, int) and not is_enum:
            outside.mark("a choice that is converted was tried with one word only")
        if action.option_strings and type(action).__name__.startswith(("_Count", "_Append", "_Extend")):
            outside.mark("an option that can be repeated was given at most once")
        for name in action.option_strings or [action.dest]:
            if first_to_ask.setdefault(name, (parser, action)) != (parser, action):
                outside.mark("two arguments with one name were tried with the same value only")

    def word_for(parser: Any, action: Any, choice: Any) -> str:
        """An enum's member is given by its value or its name, whichever the option's type takes."""
        for word in (choice, getattr(choice, "value", choice), getattr(choice, "name", choice)):
            try:
                if parser._get_value(action, str(word)) == choice:
                    return str(word)
            except argparse.ArgumentError:
                pass
        outside.decline("a choice whose word is not known")

    def one_value(parser: Any, action: Any, name: str) -> tuple[Any, str]:
        """A value, and the word that gives it."""
        if action.choices is not None and not isinstance(action.choices, range):
            choices = list(action.choices)
            if isinstance(action.choices, str):
                outside.mark("choices that are a text let its longer parts through too")
            word = word_for(
                parser, action, choices[outside.answer(f"the choice of {name}", range(len(choices)))]
            )
        elif action.type is int or action.type is float:
            number = outside.answer(name, action.type)
            outside.assume(action.choices is None or number in action.choices)
            # The parser would take a word such as -1e-07 for an option, but not after a space.
            is_like_an_option = action.type is float and number < 0 and not action.option_strings
            return number, f" {number}" if is_like_an_option else str(number)
        else:
            word = outside.answer(name, outside.TEXT)
            outside.assume(not word.startswith("-"))
        try:
            value = parser._get_value(action, word)
        except argparse.ArgumentError:
            outside.assume(False)
        return value, word

    def take(parser: Any, action: Any, namespace: Any, flag: str | None) -> list[str]:
        name, nargs = flag or action.dest, action.nargs
        if nargs in (argparse.REMAINDER, argparse.SUPPRESS):
            outside.decline("an argument that takes the rest of the command line")
        count = (
            outside.answer(f"the number of values of {name}", counts[nargs])
            if nargs in counts
            else 1
            if nargs is None
            else nargs
        )
        if nargs in (argparse.ZERO_OR_MORE, argparse.ONE_OR_MORE) and count == 3:
            outside.mark("an argument was tried with at most three values")
        pairs = [
            one_value(parser, action, f"value {at + 1} of {name}" if nargs else name) for at in range(count)
        ]
        values, words = [value for value, _ in pairs], [word for _, word in pairs]
        if nargs is None or (nargs == argparse.OPTIONAL and count):
            action(parser, namespace, values[0], flag)
        elif count or nargs == 0:
            action(parser, namespace, values, flag)
        elif (lacking := parser._get_values(action, [])) is not argparse.SUPPRESS:
            action(parser, namespace, lacking, flag)
        if flag is None:
            return words
        return [f"{flag}={words[0]}"] if len(words) == 1 and flag.startswith("--") else [flag, *words]

    def give_defaults(parser: Any, namespace: Any) -> None:
        for action in parser._actions:
            is_set = action.dest is argparse.SUPPRESS or action.default is argparse.SUPPRESS
            if not is_set and not hasattr(namespace, action.dest):
                is_text = isinstance(action.default, str)
                setattr(
                    namespace,
                    action.dest,
                    parser._get_value(action, action.default) if is_text else action.default,
                )
        for name, value in parser._defaults.items():
            if not hasattr(namespace, name):
                setattr(namespace, name, value)

    def command_line(parser: Any, namespace: Any) -> list[str]:
        """Options come after the plain arguments, and before a subcommand."""
        give_defaults(parser, namespace)
        words, options, given, commands = [], [], [], None
        for action in parser._actions:
            flags = sorted(action.option_strings, key=lambda flag: not flag.startswith("--"))
            if isinstance(action, argparse._SubParsersAction):
                commands = action
            elif not flags:
                check_is_plain(parser, action)
                words += take(parser, action, namespace, None)
                given.append(action)
            elif not isinstance(action, argparse._HelpAction | argparse._VersionAction):
                is_paired = isinstance(action, argparse.BooleanOptionalAction)
                check_is_plain(parser, action)
                if is_paired and [flag.startswith("--no-") for flag in flags[:2]] != [False, True]:
                    outside.mark("a switch with such names was not tried both on and off")
                for flag in flags[: 1 + is_paired]:
                    is_last_chance = action.required and flag == flags[is_paired]
                    if action not in given and (is_last_chance or outside.answer(f"{flag} is given", bool)):
                        options += take(parser, action, namespace, flag)
                        given.append(action)
        if len({action.dest for action in given}) < len(given):
            outside.mark("options with one destination were tried in one order only")
        if len([action for action in given if action.default is argparse.SUPPRESS]) > 1:
            outside.mark("options with no default were tried in one order only")
        for group in parser._mutually_exclusive_groups:
            if not all(
                each.option_strings and each.nargs != argparse.OPTIONAL for each in group._group_actions
            ):
                outside.mark("an argument with no value was taken to count in its exclusive group")
            outside.assume(
                group.required <= len([each for each in group._group_actions if each in given]) <= 1
            )
        return words + options + (subcommand(commands, namespace) if commands else [])

    def subcommand(action: Any, namespace: Any) -> list[str]:
        names = list(action.choices)
        choice = outside.answer(outside.turn("subcommand"), range(len(names) + (not action.required)))
        if choice == len(names):
            return []
        if action.dest is not argparse.SUPPRESS:
            setattr(namespace, action.dest, names[choice])
        inner = argparse.Namespace()
        words = command_line(action.choices[names[choice]], inner)
        for name, value in vars(inner).items():
            setattr(namespace, name, value)
        return [names[choice], *words]

    strict_parsers: list[Any] = []

    @outside.models(argparse.ArgumentParser, "parse_args")
    def parse_whole(parser: Any, args: Any = None, namespace: Any = None) -> Any:
        strict_parsers.append(parser)
        return argparse.ArgumentParser.parse_args(parser, args, namespace)

    @outside.models(argparse.ArgumentParser, "parse_known_args")
    def parse(parser: Any, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        # A list that the program has made, or has put in sys.argv, is parsed by argparse's own code.
        if args is not None or outside.is_known(len(sys.argv)):
            return argparse.ArgumentParser.parse_known_args(parser, args, namespace)
        if parser not in strict_parsers:
            outside.mark("`parse_known_args` was tried only with no word left over")
        if namespace is not None:
            outside.mark("a namespace of the program's own was tried with some command lines only")
        namespace = argparse.Namespace() if namespace is None else namespace
        outside.note(
            "the command line is one that its parser accepts whole, with no option twice,"
            " no request for help or the version, and no value that starts with -"
        )
        if parsers:
            outside.mark("a command line that is parsed twice was tried with the same values only")
        parsers.append(parser)
        outside.settle("sys.argv[1:]", command_line(parser, namespace))
        return namespace, []


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    is_usual=lambda error, frame: type(error) is SystemExit and frame.f_globals.get("__name__") == "argparse",
)
