"""Other programs. Each may be missing, and otherwise ends with any status and any output."""

from __future__ import annotations

from typing import Any, Self

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import errno
    import inspect
    import io
    import os
    import subprocess

    statuses = range(-64, 256)
    known_options = {
        name: each.default for name, each in inspect.signature(subprocess.Popen).parameters.items()
    }

    pipes = (subprocess.PIPE, subprocess.DEVNULL)
    exact_values = {
        "stdin": pipes,
        "stdout": pipes,
        "stderr": (*pipes, subprocess.STDOUT),
        "text": (True, False),
        "universal_newlines": (True, False),
        "encoding": ("utf-8", "utf8", "UTF-8"),
        "errors": ("strict", "ignore", "replace"),
    }

    @outside.core("a timeout", subprocess.TimeoutExpired, "cmd", plausible="timeout")
    class Timeout(subprocess.TimeoutExpired):
        def __init__(self, cmd: Any, timeout: float) -> None:
            self.cmd, self.timeout, self.output, self.stderr = cmd, timeout, None, None

    Timeout.__name__ = Timeout.__qualname__ = "TimeoutExpired"

    def are_texts(variables: Any) -> bool:
        return all(isinstance(value, str | bytes | os.PathLike) for value in variables.values())

    @outside.stands_in(subprocess, "Popen")
    @outside.core(
        "a process",
        subprocess.Popen,
        "args",
        plausible="communicate wait poll returncode stdin stdout stderr",
        inner={"subprocess": "communicate wait poll kill"},
    )
    class Process:
        """It is exact as `run` and its like use it."""

        __class__: Any = subprocess.Popen

        def __init__(self, args: Any, bufsize: int = -1, *streams: Any, **options: Any) -> None:
            variables = options.get("env")
            if (
                streams
                or any(name not in known_options for name in options)
                or (outside.is_known(variables and len(variables)) and not are_texts(variables or {}))
            ):
                outside.decline("a command with such options")
            self.name, self.args, self.was_polled = outside.turn("command"), args, False
            self.returncode: int | None = None
            self.is_text = any(
                options.get(name) for name in ("text", "universal_newlines", "encoding", "errors")
            )
            self.options = options
            words = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
            words = [os.fspath(word) for word in words]
            unusual = {name: options[name] for name in options if options[name] is not known_options[name]}
            given = {name: unusual.pop(name) for name in ("shell", "cwd", "env") if name in unusual}
            if not isinstance(variables, dict | type(os.environ) | None) or (
                given.get("shell") and not isinstance(args, str)
            ):
                outside.beyond("a command with such variables, or for a shell that is no text,", True)
            if type(variables) is dict and not outside.is_known(len(variables)):
                outside.beyond("a command with a copy of the environment", True)
            if given.get("cwd") is not None:
                os.fspath(given["cwd"])
            is_said_twice = "text" in unusual and "universal_newlines" in unusual
            if (
                repr(bufsize) != "-1"
                or is_said_twice
                or any(unusual[name] not in exact_values.get(name, ()) for name in unusual)
            ):
                outside.beyond("a command with such options", True)
            outside.tell(f"runs {self.name}:", (words, given))
            outside.suspect(f"runs {self.name} with", unusual)
            if outside.answer(f"{self.name}'s program is missing", bool) and not options.get("shell"):
                outside.throw(FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), words[0]))

        def output(self, stream: str) -> Any:
            if self.options.get(stream) != subprocess.PIPE:
                return None
            if stream == "stdout":
                text = outside.answer(f"{self.name}'s output", outside.TEXT)
            else:
                text = (
                    ""
                    if stream == "stdin"
                    else outside.answer(f"{self.name}'s error output", outside.TEXT, "")
                )
            if not self.is_text:
                return text.encode()
            # Unknown text that keeps its carriage returns stands for all translated text, and more.
            return text.replace("\r\n", "\n").replace("\r", "\n") if outside.is_real else text

        def __getattr__(self, name: str) -> Any:
            if name == "pid":
                outside.doubt("the process's id was made up")
                return outside.answer(f"{self.name}'s id", range(2, 2**22))
            if name not in ("stdin", "stdout", "stderr"):
                outside.decline("this part of a process")
            data = self.output(name)
            if name == "stdin" and data is not None:
                outside.tell(f"writes to {self.name}", lambda: None)  # A function cannot be compared.
            setattr(
                self, name, None if data is None else io.StringIO(data) if self.is_text else io.BytesIO(data)
            )
            return getattr(self, name)

        def wait(self, timeout: float | None = None) -> int:
            # `poll` takes milliseconds in a C int.
            if timeout is not None and not (isinstance(timeout, int | float) and abs(timeout) < 2_000_000):
                outside.beyond("such a timeout")
            if self.returncode is None:
                if timeout is not None and outside.answer(f"{self.name} times out", bool):
                    outside.throw(
                        (subprocess.TimeoutExpired if outside.is_real else Timeout)(self.args, timeout)
                    )
                self.returncode = outside.answer(f"{self.name}'s exit status", statuses, 0)
            return self.returncode

        def poll(self) -> int | None:
            is_first = self.returncode is None and not self.was_polled
            if is_first and outside.answer(f"{self.name} is still running", bool):
                self.was_polled = True
                return None
            return self.wait()

        def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
            if input is not None and not isinstance(input, str if self.is_text else bytes):
                outside.decline("input of the wrong type")
            if input:
                outside.tell(f"gives {self.name} the input", input)
            self.wait(timeout)
            output, errors = [
                vars(self)[name].read() if vars(self).get(name) else self.output(name)
                for name in ("stdout", "stderr")
            ]
            return output, errors

        def send_signal(self, number: int = 9) -> None:
            if self.returncode is None:
                self.returncode = -number
                outside.tell(f"sends {self.name} the signal", number)

        kill = send_signal

        def terminate(self) -> None:
            self.send_signal(15)

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *error: object) -> None:
            self.wait()

    @outside.stands_in(os, "system")
    def system(command: str) -> int:
        if not isinstance(command, str):
            outside.beyond("a command that is no text")
        status = Process(command, shell=True).wait()
        return status * 256 if status >= 0 else -status


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    tells_effects=True,
    assumption=(
        "another program is missing, times out or ends with any status and any valid UTF-8 as output,"
        " changes nothing and dumps no core; its arguments and variables are valid and not too long,"
        " it can be executed if it is there, and its working folder exists"
    ),
    usual=("subprocess.CalledProcessError", "subprocess.TimeoutExpired"),
)
