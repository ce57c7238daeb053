"""How much a failure says about the program: the ranks of docs/commands.md."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from svm.languages.python.host.graph import Node, children
from svm.languages.python.inputs.loose import PICKED
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.doubts import DOUBTS
from svm.machine.memory import Memory
from svm.machine.program import Standing, Witness
from svm.terms import floats, integers
from svm.terms.logic import and_, not_
from svm.terms.rangeset import RangeSet
from svm.terms.term import FLOAT, INT, Term, Value

_WRONG_TYPE = ("TypeError", "AttributeError")
_MIXED_ZONES = "offset-naive and offset-aware"
_LARGEST_FLOAT, _SMALLEST_FLOAT = 1e300, 1e-300
_USUAL_YEARS = range(100, 9900)
_LARGEST_INT, _MOST_DAYS = 2**63, 10**6
_DENIAL = re.compile(
    r"(?i)\b(never|not|no|without|instead of|rather than|avoids?|prevents?)\s+(\w+\s+){0,2}`*$"
)


def is_about_types(kind: str | None, message: str) -> bool:
    """Whether an error could come from a wrong guess. `None` is only ever guessed on evidence."""
    return kind in _WRONG_TYPE and "NoneType" not in message


def standing_of(callee: Callee, memory: Memory, witness: Witness, kind: str | None, message: str) -> Standing:
    nodes = list(_nodes(witness.graph))
    reason = next(_made_up(callee, memory, nodes, kind, message), None)
    if is_about_types(kind, message) and (guesses := callee.types.learning.guesses):
        guess = ", ".join(f"{name}: {hint}" for name, hint in guesses.items())
        doubt = f"it may only show that the guess is wrong ({guess}); use --type"
        return Standing("speculative", reason or doubt, is_only_possible=True)
    if reason:
        return Standing("speculative", reason)
    if value := next(filter(None, map(_extreme, nodes)), None):
        return Standing("extreme", f"it was found with {value}")
    return Standing()


def _made_up(
    callee: Callee, memory: Memory, nodes: list[Node], kind: str | None, message: str
) -> Iterator[str]:
    yield from (doubt.reason for doubt in memory.get(DOUBTS) if doubt.kind in (None, kind))
    yield from callee.doubts
    if kind and _is_documented(callee, kind):
        yield f"its docstring names {kind}, so callers are told to expect it"
    picked = memory.get(PICKED)
    if kind in _WRONG_TYPE and picked and ("NoneType" not in message or type(None) in picked):
        yield "it needs a value of a type that nothing supports, where any type is allowed"
    has_datetime = any(node.get("class", {}).get("name") == "datetime" for node in nodes)
    if kind == "TypeError" and _MIXED_ZONES in message and has_datetime:
        yield "callers may give only datetimes that have a time zone, or only ones that have none"
    for node in nodes:
        cls = node.get("class", {})
        if (cls.get("module"), cls.get("name")) in callee.types.blank_classes:
            yield f"symdb made the {cls['name']} up, and a framework may never give one like it"


def _is_documented(callee: Callee, kind: str) -> bool:
    """A sentence such as "never raises KeyError" does not count."""
    is_constructor = callee.owner is not None and callee.function.__name__ == "__init__"
    docstrings = [callee.function.__doc__, *([vars(callee.owner).get("__doc__")] if is_constructor else [])]
    sentences = [
        part for each in docstrings if type(each) is str for part in re.split(r"[.;]\s|\n\s*\n", each)
    ]
    mentions = (re.search(rf"(.*)\b{re.escape(kind)}\b", each, re.DOTALL) for each in sentences)
    return callee.types.options.against is None and any(
        found and not _DENIAL.search(found[1]) for found in mentions
    )


def is_ordinary(unknown: Term) -> Value:
    """What `_extreme` asks of a witness, as a condition on one of its unknowns."""
    name = getattr(unknown.op, "name", "")
    if unknown.sort is FLOAT:
        size = floats.absolute(unknown)
        is_tiny = and_(floats.lt(0.0, size), floats.lt(size, _SMALLEST_FLOAT))
        return and_(floats.le(size, _LARGEST_FLOAT), not_(is_tiny))
    if unknown.sort is not INT:
        return True
    if name.startswith("ord("):
        return integers.member(unknown, ~(RangeSet.of([0]) | RangeSet.between(0xD800, 0xDFFF)))
    if name.endswith(".year"):
        return integers.member(unknown, RangeSet.between(_USUAL_YEARS[0], _USUAL_YEARS[-1]))
    largest = _MOST_DAYS if name.endswith(".days") else _LARGEST_INT
    return integers.member(unknown, RangeSet.between(-largest, largest))


def _nodes(graph: Node) -> Iterator[Node]:
    outside = graph.get("outside", {"answers": {}, "objects": {}})
    pending = [*graph["inputs"].values(), *graph["objects"].values()]
    pending += [*outside["answers"].values(), *outside["objects"].values()]
    pending += [draw["value"] for draw in graph.get("draws", ())]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)


def _extreme(node: Node) -> str | None:
    match node:
        case {"_": "int", "value": text} if not abs(int(text, 0)) <= _LARGEST_INT:
            return "an integer beyond 2**63"
        case {"_": "float", "value": text} if _is_extreme(float(text)):
            return f"the float {text}"
        case {"_": "str", "value": text} if any("\ud800" <= char <= "\udfff" for char in text):
            return "a lone surrogate"
        case {"_": "str", "value": text} if "\0" in text:
            return "a NUL character"
        case {"class": {"name": "date" | "datetime"}, "args": [{"_": "int", "value": year}, *_]}:
            return None if int(year, 0) in _USUAL_YEARS else f"a date in the year {year}"
        case {"class": {"name": "timedelta"}, "kwargs": {"days": {"value": days}}} if (
            abs(int(days, 0)) > _MOST_DAYS
        ):
            return "a timedelta of thousands of years"
        case {"class": {"name": "Decimal"}, "args": [{"_": "str", "value": text}]} if (
            text.lower().lstrip("-s").startswith(("nan", "inf"))
        ):
            return f"the Decimal {text}"
    return None


def _is_extreme(number: float) -> bool:
    return math.isnan(number) or abs(number) > _LARGEST_FLOAT or 0 < abs(number) < _SMALLEST_FLOAT
