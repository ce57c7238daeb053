"""What the rules of a Flask view's routes say of its parameters."""

from __future__ import annotations

import ast
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from svm.languages.python.host.definitions import find_definition
from svm.languages.python.inputs.basic import Between, OneOf
from svm.languages.python.inputs.outside_text import ASSUMED_OF_TEXT, OUTSIDE_TEXT
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.base import is_plain
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.integers import eq
from svm.terms.term import Value

_ANY_NAME = "*"
_ROUTING = ("route", "get", "post", "put", "patch", "delete")
_VARIABLE = re.compile(r"<(?:([^>]+):)?(\w+)>")


class _Segment(Shape):
    """A part of an address, which is never empty."""

    name, classes = "str", (str,)

    def create(self, svm: SVM, place: Place) -> Value:
        if svm.decide(eq(place.length(), 0), "input"):
            svm.drop("a route's variable is never empty")
        return OUTSIDE_TEXT.value(place)

    def example(self, view: View, place: Place) -> Any:
        return OUTSIDE_TEXT.example(view, place) or "a"

    def admits(self, host: Any) -> bool:
        return OUTSIDE_TEXT.admits(host) and bool(host)

    def entries(self, place: Place, host: Any) -> Entries:
        return OUTSIDE_TEXT.entries(place, host)


_SEGMENT, _NUMBER = _Segment(), Between(0, None)


def follow_routes(callee: Callee) -> None:
    types = callee.types
    definition = find_definition(callee.function, types.loaded.world.text_of)
    options: dict[str, list[Shape | None]] = defaultdict(list)
    decorators = getattr(definition and definition.node, "decorator_list", ())
    routes = [route for each in decorators if (route := _variables(types, each)) is not None]
    for route in routes:
        for name, shape in route.items():
            options[name].append(shape)
    if routes:
        types.notes["Flask accepts whatever a view returns, and has no converters but its own"] = None
        types.notes["a view's parameters are what the rules in its decorators let through, and no others"] = (
            None
        )
        types.notes[ASSUMED_OF_TEXT] = None
    if not all(_fits(callee, route, set(options)) for route in routes):
        types.left_out["a route's variables are not its view's parameters"] = None
    for parameter in callee.parameters:
        is_needed = parameter.default is parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        if routes and is_needed and not (options.get(parameter.name) or options.get(_ANY_NAME)):
            types.left_out[f"no route is known to give {parameter.name}"] = None
        shapes = options[parameter.name] + options[_ANY_NAME]
        known = list(dict.fromkeys(filter(None, shapes)))
        if None in shapes:
            callee.doubts.append(f"the route's rule may not let such a {parameter.name} through")
            types.left_out[f"what the route's rule makes of {parameter.name} was guessed"] = None
        elif known:
            shape = types.union(known)
            callee.supplied[parameter.name] = types.or_default(shape, parameter.default)


def _fits(callee: Callee, route: dict[str, Shape | None], in_some_route: set[str]) -> bool:
    """Whether the view takes a route's variables. A parameter that no route names may be a blueprint's."""
    taken = {each.name for each in callee.parameters if each.kind is not each.POSITIONAL_ONLY}
    needed = {each.name for each in callee.parameters if each.default is each.empty} & in_some_route
    return needed <= route.keys() <= taken | {_ANY_NAME}


def _variables(types: Types, decorator: ast.expr) -> dict[str, Shape | None] | None:
    """Each name that a route gives a value, with its shape if understood. `None` for another decorator."""
    match decorator:
        case ast.Call(function, [ast.Constant(str(rule)), *_], keywords) if rule.startswith("/"):
            shapes = {"": _SEGMENT, "string": _SEGMENT, "path": _SEGMENT, "int": _NUMBER}
            variables = {
                name: types.shape(uuid.UUID, {}) if converter == "uuid" else shapes.get(converter)
                for converter, name in _VARIABLE.findall(rule)
            }
            # No parameter has such a name, so a route that gets one does not fit its view.
            if getattr(function, "attr", None) not in _ROUTING:
                variables["<unknown>"] = None
            for keyword in keywords:
                if keyword.arg in ("defaults", None):
                    variables.update(_defaults(keyword.value))
                elif keyword.arg in ("subdomain", "host"):
                    variables["<unknown>"] = None
            return variables
        case ast.Call(ast.Attribute(attr=name)) if name in _ROUTING:
            return {_ANY_NAME: None}
    return None


def _defaults(table: ast.expr) -> Iterator[tuple[str, Shape | None]]:
    try:
        values = dict(ast.literal_eval(table))
    except (ValueError, TypeError):
        yield _ANY_NAME, None
        return
    for name, value in values.items():
        yield name, OneOf(repr(value), [value]) if is_plain(value) else None
