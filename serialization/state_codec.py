"""The `symdb` key of a state file, to and from a `SavedState`. Readers skip keys that they do not know."""

from __future__ import annotations

from typing import Any

from attrs import evolve

from serialization.scalar_codec import decode_scalar, encode_scalar
from svm.engine.saved import SavedChoice, SavedState, Snapshot
from svm.jsonio import Json
from svm.machine.program import Witness
from svm.options import FIRST_EDITION, LATEST_EDITION, Options, Target
from svm.terms.model import Key

FORMAT_VERSION = 4
"""2 added concrete inputs, 3 the outside world and learned types, and 4 Solidity's world of contracts.

A state gets the least that fits.
"""

_OUTCOMES = ("open", "returned", "raised", "failed", "cut", "dead", "dropped")
_COLUMNS = ("name", "value", "example")
_LARGEST_COUNT = 2**53

Rows = tuple[tuple[str, str, str], ...]


def encode(saved: SavedState, place: dict[str, str]) -> dict[str, Any]:
    """A saved state as JSON. `place` says where the program is: `path` or `module`."""
    witness = saved.witness
    return {
        "version": _least_version(saved),
        "note": saved.note,
        "program": {
            "language": saved.language,
            **place,
            "entry": saved.target.function,
            "hash": saved.source_hash,
        },
        "options": _encode_options(saved.options),
        "outcome": {
            "outcome": saved.outcome,
            "kind": saved.kind,
            "message": saved.message,
            "result": saved.result,
        },
        "position": {"line": saved.line, "column": saved.column, "events": saved.events},
        "witness": {
            "call": witness.call,
            "setup": list(witness.setup),
            **(
                {"outside": list(witness.outside), "bare-call": witness.bare_call}
                if witness.outside or witness.bare_call
                else {}
            ),
            "inputs": witness.inputs,
            "graph": witness.graph,
            "values": [_encode_value(key, value) for key, value in saved.values],
        },
        "trail": [_encode_choice(ordinal, choice) for ordinal, choice in enumerate(saved.trail, 1)],
        "snapshot": _encode_snapshot(saved.snapshot),
    }


def _least_version(saved: SavedState) -> int:
    options = saved.options
    if saved.language == "solidity" and options.edition != FIRST_EDITION:
        return 4
    has_new_options = options.learned not in (None, "{}") or options.check_returns or options.against
    if has_new_options or saved.witness.bare_call is not None:
        return 3
    return 1 if options.concrete is None else 2


def decode(data: Json, location: str) -> SavedState:
    program, witness, outcome, position = data["program"], data["witness"], data["outcome"], data["position"]
    events = position.get("events")
    saved = SavedState(
        language=program["language"].string(),
        target=Target(location, program.get("entry").optional_string()),
        source_hash=program["hash"].string(),
        options=_decode_options(data.get("options", {})),
        note=data.get("note").optional_string() or "",
        witness=Witness(
            {name: text.string() for name, text in witness["inputs"].entries()},
            witness.get("call").optional_string(),
            tuple(witness.get("setup", []).strings()),
            witness.get("graph", {}).mapping(),
            tuple(witness.get("outside", []).strings()),
            witness.get("bare-call").optional_string(),
        ),
        values=tuple(map(_decode_value, witness["values"].items())),
        trail=tuple(_decode_choice(ordinal, item) for ordinal, item in enumerate(data["trail"].items(), 1)),
        events=None if events.is_null else _count(events),
        line=_count(position["line"]),
        column=_count(position["column"]),
        outcome=outcome["outcome"].one_of(_OUTCOMES, "outcome"),
        kind=outcome.get("kind").optional_string(),
        message=outcome.get("message", "").string(),
        result=outcome.get("result").optional_string(),
        snapshot=_decode_snapshot(data.get("snapshot", {})),
    )
    return _without_new_choices(saved)


def _without_new_choices(saved: SavedState) -> SavedState:
    """An old Solidity state that never chose what its arguments share must not meet that choice."""
    is_old = saved.language == "solidity" and saved.options.edition == FIRST_EDITION
    if not is_old or any(".shares#" in choice.condition for choice in saved.trail):
        return saved
    return evolve(saved, options=evolve(saved.options, alias="none"))


def _count(data: Json) -> int:
    return data.integer(0, _LARGEST_COUNT)


def _encode_value(key: Key, value: object) -> dict[str, Any]:
    """The value of one unknown. Its key is its name, and then the arguments that it is read at."""
    name, *arguments = key
    data: dict[str, Any] = {"name": name}
    if arguments:
        data["at"] = [encode_scalar(argument) for argument in arguments]
    data["value"] = encode_scalar(value)
    return data


def _decode_value(data: Json) -> tuple[Key, Any]:
    key = (data["name"].string(), *map(decode_scalar, data.get("at", []).items()))
    return key, decode_scalar(data["value"])


def _encode_options(options: Options) -> dict[str, Any]:
    data: dict[str, Any] = {
        "assume": list(options.assume),
        "type": [list(pair) for pair in options.types],
        "arg": [list(pair) for pair in options.args],
        "like": options.like,
        "lazy": options.lazy,
        "alias": options.alias,
        "objects": options.objects,
        "max-call-depth": options.max_call_depth,
        "faults": options.faults,
        "fail-on": list(options.fail_on),
        "allow": list(options.allow),
        "heap": options.heap,
    }
    if options.check_returns:
        data["check-returns"] = True
    if options.deployed:
        data["deployed"] = True
    if options.concrete is not None:
        data["concrete"] = options.concrete
    if options.learned is not None:
        data["learned"] = options.learned
    if options.edition != FIRST_EDITION:
        data["edition"] = options.edition
    return data


def _decode_options(data: Json) -> Options:
    def pairs(key: str) -> tuple[tuple[str, str], ...]:
        found = (item.items(2) for item in data.get(key, []).items())
        return tuple((name.string(), text.string()) for name, text in found)

    def word(key: str, default: str, *others: str) -> Any:
        return data.get(key, default).one_of((default, *others), f"value of --{key}")

    depth = data.get("max-call-depth")
    return Options(
        assume=tuple(data.get("assume", []).strings()),
        types=pairs("type"),
        args=pairs("arg"),
        like=data.get("like").optional_string(),
        lazy=word("lazy", "true-lazy", "fork"),
        alias=None if data.get("alias").is_null else word("alias", "none", "args", "all"),
        objects=word("objects", "constructed", "any"),
        max_call_depth=None if depth.is_null else _count(depth),
        faults=word("faults", "avoid", "report", "store", "ignore"),
        fail_on=tuple(data.get("fail-on", []).strings()),
        allow=tuple(data.get("allow", []).strings()),
        check_returns=data.get("check-returns", False).boolean(),
        deployed=data.get("deployed", False).boolean(),
        heap=data.get("heap").optional_string(),
        concrete=data.get("concrete").optional_string(),
        learned=data.get("learned").optional_string(),
        edition=data.get("edition", FIRST_EDITION).integer(FIRST_EDITION, LATEST_EDITION),
    )


def _encode_choice(ordinal: int, choice: SavedChoice) -> dict[str, Any]:
    data = {
        "ordinal": ordinal,
        "line": choice.line,
        "column": choice.column,
        "side": choice.side,
        "condition": choice.condition,
    }
    if choice.pinned is not None:
        data["pinned"] = encode_scalar(choice.pinned)
    if choice.assumption is not None:
        data |= {"assumption": choice.assumption, "events": choice.events}
    return data


def _decode_choice(ordinal: int, data: Json) -> SavedChoice:
    if data["ordinal"].integer() != ordinal:
        data["ordinal"].expected(str(ordinal))
    return SavedChoice(
        _count(data["line"]),
        _count(data["column"]),
        data["side"].boolean(),
        data["condition"].string(),
        decode_scalar(data.get("pinned")),
        data.get("assumption").optional_string(),
        _count(data.get("events", 0)),
    )


def _encode_snapshot(snapshot: Snapshot) -> dict[str, Any]:
    def rows(values: Rows) -> list[dict[str, str]]:
        return [dict(zip(_COLUMNS, row, strict=True)) for row in values]

    return {
        "constraints": [{"line": line, "text": text} for line, text in snapshot.constraints],
        "decisions": [{"line": line, "text": text} for line, text in snapshot.decisions],
        "stack": [{"function": name, "line": line} for name, line in snapshot.stack],
        "variables": rows(snapshot.variables),
        "heap": [{"name": name, "fields": rows(fields)} for name, fields in snapshot.heap],
        "lines": [{"line": line, "text": text} for line, text in snapshot.lines],
    }


def _decode_snapshot(data: Json) -> Snapshot:
    def rows(values: Json) -> Rows:
        return tuple(
            (row["name"].string(), row["value"].string(), row["example"].string()) for row in values.items()
        )

    def lines(key: str) -> tuple[tuple[int, str], ...]:
        return tuple((_count(item["line"]), item["text"].string()) for item in data.get(key, []).items())

    stack, heap = data.get("stack", []).items(), data.get("heap", []).items()
    return Snapshot(
        constraints=lines("constraints"),
        decisions=lines("decisions"),
        stack=tuple((item["function"].string(), _count(item["line"])) for item in stack),
        variables=rows(data.get("variables", [])),
        heap=tuple((item["name"].string(), rows(item["fields"])) for item in heap),
        lines=lines("lines"),
    )
