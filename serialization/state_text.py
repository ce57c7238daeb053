"""A saved state as text for people. The text is not escaped: that is the job of whoever shows it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable

from svm.engine.saved import SavedState
from svm.jsonio import Json
from svm.options import Options


def describe(saved: SavedState) -> list[str]:
    """The lines that `symdb show` prints."""
    snapshot, witness = saved.snapshot, saved.witness
    outcome = " ".join(filter(None, (saved.outcome, saved.kind, saved.result)))
    header = {
        "Program": f"{saved.target} ({saved.language})",
        "Options": " ".join(_option_words(saved.options)),
        "Start": saved.options.heap and "a Micro-SVM state, kept in this file",
        "Note": saved.note,
        "Outcome": f"{outcome} at line {saved.line}{': ' if saved.message else ''}{saved.message}",
        "Call": witness.call,
    }
    statements = witness.setup if witness.bare_call is None else witness.bare_call.split("\n")
    sections: dict[str, Iterable[str]] = {
        "Inputs": statements or [f"{name} = {text}" for name, text in witness.inputs.items()],
        "Outside world": witness.outside,
        "Constraints": _numbered(snapshot.decisions or snapshot.constraints),
        "Assumed on the way": _numbered((c.line, c.assumption) for c in saved.trail if c.assumption),
        "Stack": _numbered((line, name) for name, line in snapshot.stack),
        "Variables": map(_row, snapshot.variables),
        "Heap": (
            line for name, rows in snapshot.heap for line in (name, *(f"  {_row(row)}" for row in rows))
        ),
        "Lines on the path": _numbered(snapshot.lines),
    }
    return [f"{label + ':':<9}{text}" for label, text in header.items() if text] + _sections(sections)


def describe_foreign(root: Json) -> list[str]:
    """The lines that `symdb show` prints for a state that Micro-SVM saved."""

    def text(data: Json) -> str:
        return json.dumps(data.value, ensure_ascii=False)

    def type_name(data: Json) -> str:
        parts = [type_name(data[key]) for key in ("key", "value", "item") if not data.get(key).is_null]
        return data.get("name", data["_"].string()).string() + (f"<{', '.join(parts)}>" if parts else "")

    objects, variables = root["all-objects"].entries(), root.get("global-variables", {}).entries()
    sections: dict[str, Iterable[str]] = {
        "Globals": (f"{name} = {text(value)}" for name, value in variables),
        "Expected objects": root.get("expected-objects", []).strings(),
        "Heap": (f"{name}: {type_name(item['type'])} = {text(item['state'])}" for name, item in objects),
    }
    return ["A Micro-SVM state, with no program or path.", *_sections(sections)]


def _sections(sections: dict[str, Iterable[str]]) -> list[str]:
    lines = []
    for title, body in sections.items():
        if indented := [f"  {line}" for line in body]:
            lines += ["", title, *indented]
    return lines


def _option_words(options: Options) -> list[str]:
    """The settings that differ from the defaults, as they are typed."""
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
