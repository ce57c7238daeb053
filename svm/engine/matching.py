"""Whether a replay really had the saved inputs.

A saved value is lost whenever today's program asks for it under another name, sort or order of options. So
this compares the two witnesses, and needs to know none of those ways.
"""

from __future__ import annotations

import re
from typing import Any

from svm.engine.report import has_witness
from svm.engine.saved import SavedState, inputs_of
from svm.machine.program import Program, Witness
from svm.machine.state import ExecutionState
from svm.terms.model import RecordingModel
from svm.terms.term import TooLargeError

_TABLES = ("dict", "set", "frozenset")
_SHOWN_CHARACTERS = 80


def unmatched_inputs(program: Program, saved: SavedState, state: ExecutionState) -> list[str]:
    """A sentence on each saved input that the restored state did not get as it was saved."""
    if not has_witness(state):
        return ["the saved inputs do not meet the assumptions"]
    try:
        before, now = saved.witness, program.witness(state, state.path.model)
        made_up = _made_up_unknowns(saved, state)
        comparison = _Comparison(before, now, trusts_tables=not made_up)
        found = [
            _account(name, before, now)
            for name, value in inputs_of(before).items()
            if not comparison.holds(value, inputs_of(now).get(name))
        ]
        draws = _entries(before, "draws"), _entries(now, "draws")
        if not all(map(comparison.holds, *draws)):
            found.append("the random or clock values are not drawn as they were saved")
        found += _unmatched_answers(before, now, trusts_tables=not made_up)
        if made_up and state.marks:  # The answer of an unknown call is in no graph.
            found.append(f"the path is not exact, and rests on {_short(made_up[0])}, which was not saved")
        source = program.display.source(program.function.span.file)
        return found + _unmatched_places(before, now, comparison, source)
    except (TooLargeError, RecursionError):
        return ["the inputs are too large to compare with the saved ones"]


def _unmatched_answers(before: Witness, now: Witness, trusts_tables: bool) -> list[str]:
    """Compare what the outside world said. A mended path may ask fewer questions, which loses nothing."""
    parts = [witness.graph.get("outside") for witness in (before, now)]
    old, new = (
        part if isinstance(part, dict) and isinstance(part.get("answers"), dict) else {"answers": {}}
        for part in parts
    )
    comparison = _Comparison(Witness({}, graph=old), Witness({}, graph=new), trusts_tables)
    made_up = [question for question in new["answers"] if question not in old["answers"]]
    found = []
    for question, answer in old["answers"].items():
        if question in new["answers"]:
            if not comparison.holds(answer, new["answers"][question]):
                found.append(f"the saved value of {_short(question)} does not fit")
        elif made_up:
            found.append(f"{_short(question)} is not asked for, and {_short(made_up[0])} is made up")
    return found


def _account(name: str, before: Witness, now: Witness) -> str:
    was = f"{name} = {_short(before.inputs.get(name, '?'))}"
    if name not in inputs_of(now):
        return f"{was} has no parameter to go to"
    if before.inputs.get(name) == now.inputs.get(name):
        return f"{was} is now of another type, or shares other objects"
    return f"{was} does not fit, and the run had {_short(now.inputs.get(name, '?'))}"


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."


def _made_up_unknowns(saved: SavedState, state: ExecutionState) -> list[str]:
    """The unknowns that decided the path though they have no saved value."""
    recording = RecordingModel(state.path.model)
    for constraint in state.path.constraints():
        recording.evaluate(constraint.term)
    values = dict(saved.values)
    return [str(key[0]) for key in recording.seen if key not in values]


def _entries(witness: Witness, key: str) -> list[dict[str, Any]]:
    entries = witness.graph.get(key)
    return [each for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []


def _unmatched_places(before: Witness, now: Witness, comparison: _Comparison, source: str) -> list[str]:
    """Compare the storage that was read. A mended path may stop short of a place, which loses nothing."""

    def by_place(witness: Witness) -> dict[str, dict[str, Any]]:
        return {repr((each.get("name"), each.get("steps"))): each for each in _entries(witness, "state")}

    old, new, words = by_place(before), by_place(now), set(re.findall(r"[\w$]+", source))
    made_up = [entry["name"] for place, entry in new.items() if place not in old]
    found = []
    for place, entry in old.items():
        name, steps = str(entry.get("name")), entry.get("steps")
        fields = [step for step in steps if isinstance(step, str)] if isinstance(steps, list) else []
        if place in new:
            if not comparison.holds(entry.get("value"), new[place]["value"]):
                found.append(f"the saved value of {name} does not fit")
        elif made_up and not words >= {*name.split("."), *fields} - {"length"}:
            found.append(f"the saved {'.'.join([name, *fields])} is not read, and {made_up[0]} is made up")
    return list(dict.fromkeys(found))


class _Comparison:
    """Compares the values of two graphs. Today's may have more fields, but must share objects alike.

    A witness lists only the keys of a table that its path looked at, and makes up the others. So with
    `trusts_tables`, which says that the path met nothing but saved values, their contents may differ.
    """

    def __init__(self, before: Witness, now: Witness, trusts_tables: bool) -> None:
        self._old_objects, self._new_objects = before.graph.get("objects"), now.graph.get("objects")
        self._trusts_tables = trusts_tables
        self._new_ids: dict[str, str] = {}
        self._old_ids: dict[str, str] = {}

    def holds(self, old: Any, new: Any) -> bool:
        if isinstance(old, list) and isinstance(new, list):
            return len(old) == len(new) and all(map(self.holds, old, new))
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return bool(old == new)
        if old.get("_") == new.get("_") == "ref" and None not in (old.get("id"), new.get("id")):
            return self._objects_hold(str(old["id"]), str(new["id"]))
        if self._trusts_tables and old.get("_") == new.get("_") and old.get("_") in _TABLES:
            return True
        # A class keeps its name when `--program` points to its module under another.
        parts = old.keys() - {"module"} if old.get("_") == "global" else old.keys()
        return all(part in new and self.holds(old[part], new[part]) for part in parts)

    def _objects_hold(self, old: str, new: str) -> bool:
        if old in self._new_ids or new in self._old_ids:
            return self._new_ids.get(old) == new
        self._new_ids[old], self._old_ids[new] = new, old
        if not isinstance(self._old_objects, dict) or not isinstance(self._new_objects, dict):
            return False
        return self.holds(self._old_objects.get(old), self._new_objects.get(new))
