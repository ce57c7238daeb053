"""Objects with fields that their class leaves as `None`, for other code to fill in."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from svm.languages.python.host.definitions import find_definition
from svm.languages.python.inputs.basic import Union
from svm.languages.python.inputs.objects import Constructed, Member
from svm.languages.python.values.doubts import doubt
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value


def fields_to_fill(cls: type, text_of: Callable[[str], str]) -> dict[str, str]:
    """The annotation of each public field that the constructor sets to `None`, and no method to anything."""
    methods = [getattr(each, "fset", each) for base in cls.__mro__ for each in vars(base).values()]
    declared: dict[str, str] = {}
    assigned: list[str] = []
    for method in methods:
        definition = isinstance(method, FunctionType) and find_definition(inspect.unwrap(method), text_of)
        for node in ast.walk(definition.node) if definition else ():
            match node:
                case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), hint, ast.Constant(None)) if (
                    method.__name__ == "__init__"
                ):
                    declared[name] = ast.unparse(hint)
                case ast.Attribute(_, name, ast.Store()):
                    assigned.append(name)
    return {name: hint for name, hint in declared.items() if assigned.count(name) == 1 and name[0] != "_"}


class _Filling(Union):
    def create(self, svm: SVM, place: Place) -> Value:
        value = super().create(svm, place)
        if value is not None:
            doubt(svm, f"symdb filled {place.name} in, which its class never does")
        return value


class Filled(Constructed):
    def __init__(
        self,
        cls: type,
        members: Callable[[], list[Member]],
        specimen: Callable[[Shape], Any],
        later: Callable[[], dict[str, Shape]],
    ) -> None:
        super().__init__(cls, members, specimen)
        self._later = later
        self._fillings: dict[str, Shape] | None = None

    def later(self) -> dict[str, Shape]:
        if self._fillings is None:
            unions = {name: shape for name, shape in self._later().items() if isinstance(shape, Union)}
            self._fillings = {
                name: _Filling(shape.given, shape.name)
                for name, shape in unions.items()
                if shape.admits(None)
            }
        return self._fillings

    def example(self, view: View, place: Place) -> Any:
        made = super().example(view, place)
        values = {name: view.input(shape, place.field(name)) for name, shape in self.later().items()}
        filled = {name: value for name, value in values.items() if value is not None}
        return Instance(made.cls, made.args, made.kwargs, later=filled)
