"""A saved state as text for people. The text is not escaped: that is the job of whoever shows it."""

from __future__ import annotations

from collections.abc import Iterable

from svm.engine.saved import SavedState
from svm.machine.options import Options


def describe(saved: SavedState) -> list[str]:
    """The lines that `symdb show` prints."""
    snapshot, witness = saved.snapshot, saved.witness
    outcome = " ".join(filter(None, (saved.outcome, saved.kind, saved.result)))
    header = {
        "Program": f"{saved.target} ({saved.language})",
        "Options": " ".join(option_words(saved.options)),
        "Note": saved.note,
        "Outcome": f"{outcome} at line {saved.line}{': ' if saved.message else ''}{saved.message}",
        "Call": witness.call,
    }
    sections: dict[str, Iterable[str]] = {
        "Inputs": witness.setup or [f"{name} = {text}" for name, text in witness.inputs.items()],
        "Constraints": _numbered(snapshot.constraints),
        "Assumed on the way": _numbered((c.line, c.assumption) for c in saved.trail if c.assumption),
        "Stack": _numbered((line, name) for name, line in snapshot.stack),
        "Variables": map(_row, snapshot.variables),
        "Heap": (
            line for name, rows in snapshot.heap for line in (name, *(f"  {_row(row)}" for row in rows))
        ),
        "Lines on the path": _numbered(snapshot.lines),
    }
    lines = [f"{label + ':':<9}{text}" for label, text in header.items() if text]
    for title, body in sections.items():
        if indented := [f"  {line}" for line in body]:
            lines += ["", title, *indented]
    return lines


def option_words(options: Options) -> list[str]:
    """The settings that differ from the defaults, as they are typed."""
    import shlex

    default = Options()
    settings: list[tuple[str, object]] = [
        *(("assume", text) for text in options.assume),
        *(("type", "=".join(pair)) for pair in options.types),
        *(("arg", "=".join(pair)) for pair in options.args),
        *(("fail-on", name) for name in options.fail_on),
        *(("allow", name) for name in options.allow),
    ]
    for name in ("like", "lazy", "alias", "objects", "max_call_depth", "faults"):
        if getattr(options, name) != getattr(default, name):
            settings.append((name.replace("_", "-"), getattr(options, name)))
    return [f"--{name} {shlex.quote(str(value))}" for name, value in settings]


def _numbered(lines: Iterable[tuple[int, str]]) -> list[str]:
    return [f"{line or '':>4}  {text.expandtabs(4)}" for line, text in lines]


def _row(row: tuple[str, str, str]) -> str:
    name, value, example = row
    if value == name:
        return f"{name}, such as {example}"
    return f"{name} = {value}" if value == example else f"{name} = {value}, such as {example}"
