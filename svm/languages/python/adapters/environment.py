"""What a process is started with: its environment, its command line and its standard input."""

from __future__ import annotations

import io
import shlex
from collections.abc import Iterator
from types import FrameType
from typing import Any

from svm.languages.python.host.adapting import Adapter, Patch
from svm.languages.python.host.outside_world import Outside

PROGRAM_NAME = "prog"


def _stand_ins(outside: Outside) -> None:
    import builtins
    import io
    import os
    import sys

    text: Any = outside.TEXT
    table, words, environ = dict[text, text], list[text], type(os.environ)
    made: dict[str, Any] = {}

    def variables(mapping: object, *texts: object) -> dict[str, str]:
        if mapping is not os.environ:
            outside.decline("os.environb")
        for each in texts:
            if not isinstance(each, str):
                raise TypeError(f"str expected, not {type(each).__name__}")
            if type(each) is not str:
                outside.beyond("a variable whose name or value is of a subclass of str", True)
        found: dict[str, str] = outside.answer("os.environ", table)
        return found

    @outside.models(environ, "__getitem__")
    def read(mapping: object, key: str) -> str:
        if key not in variables(mapping, key):
            outside.throw(KeyError(key))
        outside.assume(key != "" and "=" not in key)
        return variables(mapping)[key]

    def changing(mapping: object, key: str, value: str = "") -> dict[str, str]:
        found = variables(mapping, key, value)
        if not key or "=" in key or "\0" in key or "\0" in value:
            outside.decline("changing such a variable")
        return found

    @outside.models(environ, "__setitem__")
    def write(mapping: object, key: str, value: str) -> None:
        changing(mapping, key, value)[key] = value
        outside.tell("sets {} to", value, key)

    @outside.models(environ, "__delitem__")
    def remove(mapping: object, key: str) -> None:
        found = changing(mapping, key)
        read(mapping, key)
        del found[key]
        outside.tell("sets {} to", None, key)

    @outside.models(environ, "__iter__")
    def names(mapping: object) -> Iterator[str]:
        return iter(list(variables(mapping)))

    outside.models(environ, "__len__")(lambda mapping: len(variables(mapping)))
    outside.models(environ, "copy")(lambda mapping: variables(mapping).copy())
    outside.models(environ, "__repr__")(lambda mapping: f"environ({variables(mapping)!r})")

    @outside.models(sys, "argv")
    def command_line() -> list[str]:
        if "argv" not in made:
            made["argv"] = [PROGRAM_NAME] + outside.answer("sys.argv[1:]", words)  # noqa: RUF005 (no fork)
        found: list[str] = made["argv"]
        return found

    reading = "read readline readlines"

    @outside.core("the standard input", io.BufferedReader, "", plausible=reading)
    class Bytes(io.BytesIO):
        __class__: Any = io.BufferedReader

    @outside.core("the standard input", io.TextIOWrapper, reading, plausible="buffer encoding isatty")
    class Input(io.StringIO):
        __class__: Any = io.TextIOWrapper
        encoding = "utf-8"

        def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
            if size is None:
                outside.beyond("`readline(None)`")
            return super().readline(size)

        @property
        def buffer(self) -> Any:
            if "buffer" not in made:
                made["buffer"] = Bytes(self.read().encode())
            return made["buffer"]

        def isatty(self) -> bool:
            return False

        def fileno(self) -> int:
            outside.decline("the descriptor of the standard input")

    @outside.models(sys, "stdin")
    def standard_input() -> Any:
        if "stdin" not in made:
            made["stdin"] = Input(outside.answer("the standard input", text))
        return made["stdin"]

    @outside.models(builtins, "input")
    def read_line(prompt: object = "", /) -> str:
        print(prompt, end="")
        line = sys.stdin.readline()
        if not line:
            outside.throw(EOFError("EOF when reading a line"))
        return line.removesuffix("\n")


def _is_usual(error: BaseException, frame: FrameType) -> bool:
    is_unset = type(error) is KeyError and frame.f_code.co_qualname.startswith("_Environ.")
    of_the_input = ((EOFError, "EOF when reading a line"), (io.UnsupportedOperation, "fileno"))
    return is_unset or any(type(error) is cls and error.args == (text,) for cls, text in of_the_input)


def _variables_in_words(variables: dict[str, str]) -> list[str]:
    return [f"{name}={shlex.quote(value)}" for name, value in variables.items()] or ["no variable is set"]


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    tells_effects=True,
    patches={
        "os.environ": Patch("{mock}.patch.dict({os}.environ, {answer}, clear=True)", _variables_in_words),
        "sys.argv[1:]": Patch(
            f"{{mock}}.patch('sys.argv', [{PROGRAM_NAME!r}, *{{answer}}])",
            lambda words: [f"the command line is: {shlex.join([PROGRAM_NAME, *words])}"],
        ),
        "the standard input": Patch(
            "{mock}.patch('sys.stdin',"
            " {io}.TextIOWrapper({io}.BytesIO({answer}.encode()), 'utf-8', None, '\\n'))",
            lambda text: [f"the standard input is {text!r}"],
        ),
    },
    assumption=(
        "the environment, the command line and the standard input are any valid UTF-8,"
        " and only the function changes them; the input ends once and for all;"
        " the import has not replaced `sys.argv` or `sys.stdin`;"
        f" the program is named {PROGRAM_NAME}"
    ),
    is_usual=_is_usual,
)
