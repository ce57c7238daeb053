"""Reads the calls that `symdb record` kept. docs/records.md gives the format."""

from __future__ import annotations

import functools
import inspect
import os
from types import FunctionType
from typing import Any, NamedTuple

from svm.errors import InputError
from svm.jsonio import Json
from svm.languages.python.host.files import stamp
from svm.languages.python.host.graph import Node
from svm.languages.python.host.setups import calls_file, read_record, records_above
from svm.languages.python.learning.sketches import Seen


class Call(NamedTuple):
    inputs: dict[str, Node]
    objects: dict[str, Node]
    answers: dict[str, Any]
    """What the outside world said meanwhile, by the questions of the adapters."""
    result: Node | None
    """The `value` that it returned, with its `objects`."""
    is_altered: bool
    """Whether an argument was cut short or masked."""

    def argument(self, name: str) -> Seen:
        return Seen(self.inputs[name], self.objects)


def calls_of(function: FunctionType) -> list[Call]:
    """Those that tell its types. A call that raised is often a test of wrong arguments, so it says less."""
    calls = all_calls_of(function)
    return [call for call in calls if call.result is not None] or calls


def all_calls_of(function: FunctionType) -> list[Call]:
    """A record that is broken, or that no longer fits the function, raises `InputError`."""
    source = os.path.realpath(function.__code__.co_filename)
    folder = records_above(os.path.dirname(source))
    if folder is None or not os.path.exists(file := calls_file(folder, source)):
        return []
    record = _functions_in(file, stamp(file)).get(function.__code__.co_qualname)
    if record.is_null:
        return []
    if record["parameters"].strings() != list(inspect.signature(function, follow_wrapped=False).parameters):
        raise InputError(f"the record of {function.__qualname__} is stale, since its parameters have changed")
    return [
        Call(
            each["inputs"].mapping(),
            each["objects"].mapping(),
            each.get("answers", {}).mapping(),
            each["result"].mapping() if "result" in each else None,
            "is_altered" in each,
        )
        for each in record["calls"].items()
    ]


@functools.lru_cache(maxsize=16)
def _functions_in(file: str, version: object) -> Json:
    return read_record(file)["functions"]
