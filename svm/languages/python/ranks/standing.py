"""Gives a failure its rank, from its witness, its path and the code's text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from svm.languages.python.host.graph import Node, children
from svm.languages.python.inputs.annotations import UNSTATED_ITEMS
from svm.languages.python.inputs.loose import PICKED
from svm.languages.python.inputs.outside_text import DOCUMENTS
from svm.languages.python.ranks import intentions
from svm.languages.python.ranks.extremes import extreme_in
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.doubts import DOUBTS
from svm.machine.program import ConcreteRun, Standing, Witness
from svm.machine.state import ExecutionState
from svm.solver.path import Constraint
from svm.terms.term import atoms_of

_WRONG_TYPE = ("TypeError", "AttributeError")
_UNLIKE_STORED = "it needs a stored value that the project may never write"
_MIXED_ZONES = "offset-naive and offset-aware"
_PAST_THE_CALENDAR = re.compile(r"date value out of range|year -?\d+ is out of range")


def is_about_types(kind: str | None, message: str) -> bool:
    """Whether an error could come from a wrong guess. `None` is only ever guessed on evidence."""
    return kind in _WRONG_TYPE and "NoneType" not in message


def standing_of(callee: Callee, state: ExecutionState, witness: Witness, failure: ConcreteRun) -> Standing:
    graph = witness.graph
    outside = graph.get("outside", {"answers": {}, "objects": {}})
    parts = {name: list(_nodes(node, graph["objects"])) for name, node in graph["inputs"].items()}
    parts |= {name: list(_nodes(node, outside["objects"])) for name, node in outside["answers"].items()}
    draws = (node for draw in graph.get("draws", ()) for node in _nodes(draw["value"], graph["objects"]))
    nodes = [*(node for each in parts.values() for node in each), *draws]
    reason = next(_made_up(callee, state, nodes, failure), None)
    if is_about_types(failure.kind, failure.message) and (guesses := callee.types.learning.guesses):
        guess = ", ".join(f"{name}: {hint}" for name, hint in guesses.items())
        doubt = f"it may only show that the guess is wrong ({guess}); use --type"
        return Standing("speculative", reason or doubt, is_only_possible=True)
    if callee.types.options.against is None:
        reason = reason or _unlike_stored(callee, state, parts, failure)
        reason = reason or next(intentions.meant(callee, failure), None)
    if reason:
        return Standing("speculative", reason)
    if value := next(filter(None, map(extreme_in, nodes)), None):
        return Standing("extreme", f"it was found with {value}")
    if failure.kind == "OverflowError" and _PAST_THE_CALENDAR.search(failure.message):
        return Standing("extreme", "it needs a date beyond the calendar's ends")
    return Standing(callers_duty=intentions.callers_duty(callee, failure))


def _made_up(callee: Callee, state: ExecutionState, nodes: list[Node], failure: ConcreteRun) -> Iterator[str]:
    kind, message, memory, loaded = failure.kind, failure.message, state.memory, callee.types.loaded
    for doubt in memory.get(DOUBTS):
        is_decided = doubt.subject is None or any(
            doubt.subject in name for each in state.path.constraints() for name in _unknowns_in(each)
        )
        if doubt.kind in (None, kind) and is_decided:
            yield doubt.reason
    yield from callee.doubts
    picked = memory.get(PICKED)
    if kind in _WRONG_TYPE and picked and ("NoneType" not in message or type(None) in picked):
        yield "it needs a value of a type that nothing supports, where any type is allowed"
    if kind in _WRONG_TYPE and UNSTATED_ITEMS in callee.types.notes and re.search(r"\bint\b", message):
        yield f"it may only show that not all {UNSTATED_ITEMS}"
    for name in ("Namespace", *(cls.__name__ for cls in callee.types.makers)):
        if kind == "AttributeError" and message.startswith(f"'{name}' object"):
            yield f"a parser, a middleware or a hook may give the {name} this attribute"
    if (
        kind == "TypeError"
        and _MIXED_ZONES in message
        and any(_class_of(each)[1] == "datetime" for each in nodes)
    ):
        yield "callers may give only datetimes that have a time zone, or only ones that have none"
    has_star = any(each.kind is each.VAR_POSITIONAL for each in callee.parameters)
    if kind == "TypeError" and has_star and re.search(r"\(\) (missing|takes) ", message):
        yield "callers know which arguments the function passes on"
    for node in nodes:
        if _class_of(node) in callee.types.blank_classes:
            yield f"symdb made the {_class_of(node)[1]} up, and a framework may never give one like it"
        if (name := _class_of(node)[1] or node.get("name", "")).endswith("Mixin"):
            yield f"{name} is only meant to be a part of other classes"
        module = _class_of(node)[0] or ""
        is_foreign = module not in loaded.world.modules and module.partition(".")[0] != loaded.package
        if failure.is_from_a_library and node["_"] == "object" and is_foreign:
            yield f"symdb set the fields of a library's {_class_of(node)[1]}, which that may never do"


def _unlike_stored(
    callee: Callee, state: ExecutionState, parts: dict[str, list[Node]], failure: ConcreteRun
) -> str | None:
    """A column holds only what the project wrote, of which an assertion or a parser knows more than we do."""
    stored = {
        name for name, nodes in parts.items() if callee.types.stored_classes & set(map(_class_of, nodes))
    }

    def is_stored(names: Iterable[str]) -> bool:
        return any(re.search(rf"(?<![\w.]){re.escape(root)}[.\[]", name) for root in stored for name in names)

    deciding = _deciding(state)
    is_parsed = is_stored(place.name for place, _ in state.memory.entries_of(DOCUMENTS))
    is_of_text = is_stored(name for name in deciding if name.startswith(("len(", "ord(")))
    # Nothing tells what decided a failure on concrete inputs. Mostly it is text that a real run has garbled.
    is_of_text |= callee.types.options.concrete is not None and "NoneType" not in failure.message
    is_checked = failure.kind == "AssertionError" or failure.is_from_a_library or is_parsed or is_of_text
    has_other_inputs = any(one.name not in stored for one in callee.inputs)
    is_to_blame = is_stored(deciding) or not has_other_inputs or bool(state.marks and is_parsed)
    return _UNLIKE_STORED if stored and is_checked and is_to_blame else None


def _deciding(state: ExecutionState) -> set[str]:
    """The unknowns in the condition that made the path fail, and those that its numbered ones stand for."""
    names: set[str] = set()
    for constraint in reversed(state.path.constraints()):
        mentioned = _unknowns_in(constraint)
        if not names or any("#" in name for name in names & mentioned):
            names |= mentioned
    return names


def _unknowns_in(constraint: Constraint) -> set[str]:
    return {getattr(atom.op, "name", "") for atom in atoms_of(constraint.term)}


def _class_of(node: Node) -> tuple[str | None, str | None]:
    cls = node.get("class", {})
    return cls.get("module"), cls.get("name")


def _nodes(root: Node, objects: dict[str, Node]) -> Iterator[Node]:
    """A value and all that it leads to."""
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if node["_"] == "ref":
            pending += [] if node["id"] in seen else [objects[node["id"]]]
            seen.add(node["id"])
        else:
            yield node
            pending += children(node)
