"""Everything that a command prints goes through here, so that program text stays text."""

from __future__ import annotations

import io
import json
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from svm.batch import interrupt
from tui.text import printable

if TYPE_CHECKING:
    from svm.engine.report import PathReport

COLOURS = {
    "failed": "red",
    "different": "red",
    "verified": "green",
    "returned": "green",
    "same": "green",
    "raised": "cyan",
    "unknown": "yellow",
    "skipped": "yellow",
    "changed": "yellow",
    "cut": "yellow",
}
_LABEL_WIDTH = 10
_CONDITIONS_SHOWN = 20
_CHARACTERS_SHOWN = 2_000


def buffer_stdout() -> None:
    """Undo `PYTHONUNBUFFERED`, under which Python silently drops the rest of a write that is cut short."""
    stream = sys.stdout
    if (
        isinstance(stream, io.TextIOWrapper)
        and isinstance(stream.buffer, io.FileIO)
        and stream is sys.__stdout__
    ):
        sys.stdout = open(stream.fileno(), "w", encoding=stream.encoding, errors=stream.errors, closefd=False)  # noqa: SIM115


def say(text: str = "", label: str = "") -> None:
    """Print one line on stdout. A `label`, such as a verdict, comes first in a column of its own."""
    prefix = label and printable(label).ljust(_LABEL_WIDTH - 1) + " "
    if label in COLOURS and not os.environ.get("NO_COLOR"):
        prefix = click.style(prefix, fg=COLOURS[label], bold=True)
    click.echo(prefix + printable(text))


def detail(text: str) -> None:
    """Print a line under a labelled one."""
    say(" " * _LABEL_WIDTH + text)


def has_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def warn(text: str) -> None:
    """Print a message on stderr. Later lines are indented, so that none can pass for a message itself."""
    click.echo("symdb: " + printable(text, keep="\n").replace("\n", "\n  "), err=True)


def say_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value, indent=2))


def say_event(event: str, fields: Mapping[str, object]) -> None:
    """Print one line of JSON Lines, at once."""
    click.echo(json.dumps({"event": event, **fields}))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def short_path(file: str) -> str:
    return file.removeprefix(os.path.join(os.getcwd(), ""))


def headline(path: PathReport) -> str:
    """How a path ends, and where."""
    what = path.result if path.outcome == "returned" else ": ".join(filter(None, (path.kind, path.message)))
    place = f"at {short_path(path.file)}:{path.line}" if path.line else ""
    return "  ".join(filter(None, (what, place)))


def path_details(path: PathReport) -> list[str]:
    """A path's inputs, condition and evidence."""
    inputs = ", ".join(f"{name} = {text}" for name, text in path.inputs.items())
    where = [each.with_example for each in path.decisions if not each.is_implied] or list(path.where)
    if len(where) > _CONDITIONS_SHOWN:
        where[:-_CONDITIONS_SHOWN] = [
            f"({len(where) - _CONDITIONS_SHOWN:,} earlier conditions; --json has them all)"
        ]
    agreement = ["ends the same way"] if path.confirmed else []
    rows = {
        "call": [path.call_text] if path.call_text else (),
        "paste": [path.example] if path.example and path.outcome == "failed" else (),
        "when": path.outside,
        "from": [path.reached_from] if path.reached_from else (),
        "deployed": [path.deployment] if path.deployment else (),
        "inputs": [inputs] if inputs and not (path.call or path.setup) else (),
        "where": where,
        "inexact": path.marks,
        "rank": [f"{path.rank}: {path.rank_reason}"] if path.rank_reason else (),
        "real run": [path.divergence] if path.divergence else agreement,
        "saved": [path.state_file] if path.state_file else (),
    }
    return rows_text(rows)


def rows_text(rows: Mapping[str, Sequence[str]]) -> list[str]:
    """Each row's lines, the first of them after its label."""
    return [
        f"{'' if index else label:<9}{_abridged(line)}"
        for label, texts in rows.items()
        for index, line in enumerate(line for text in texts for line in text.split("\n"))
    ]


def _abridged(line: str) -> str:
    if len(line) <= _CHARACTERS_SHOWN:
        return line
    return f"{line[: _CHARACTERS_SHOWN // 10]}... ({len(line):,} characters; --json has them all)"


def say_path(path: PathReport) -> None:
    say(headline(path), label=path.outcome)
    for line in path_details(path):
        detail(line)


def say_stats(stats: dict[str, float], cpu_seconds: float) -> None:
    """Print where the time went, and how many questions each stage of the solver chain answered."""
    z3_seconds = stats.get("z3_seconds", 0.0)
    say()
    say(f"CPU time: {cpu_seconds:.3f} s, of which z3 {z3_seconds:.3f} s")
    if "real_runs" in stats:
        say(f"Real runs as guides: {int(stats['real_runs']):,}")
    say("Questions answered by:")
    for stage, number in sorted(stats.items(), key=lambda item: -item[1]):
        if not stage.endswith(("_seconds", "_runs", "_paths")):
            say(f"  {int(number):>10,}  {stage}")


class Progress:
    """One line on stderr, redrawn in place, and only on a terminal."""

    def __init__(self) -> None:
        self._enabled = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._shown = ""

    def show(self, text: str) -> None:
        if self._enabled and text != self._shown:
            self._shown = text
            # With wrapping off, a line of any width stays one row.
            self._draw(f"\x1b[?7l{printable(text)}\x1b[?7h")

    def clear(self) -> None:
        if self._shown:
            self._shown = ""
            self._draw("")

    def _draw(self, text: str) -> None:
        try:
            click.echo(f"\r\x1b[K{text}", err=True, nl=False)
        except OSError:  # The terminal has gone, and a parent such as make does not pass its SIGHUP on.
            self._enabled = False
            if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
                interrupt.press(signal.SIGHUP)
