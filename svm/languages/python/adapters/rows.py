"""What the adapters of object-relational mappers share: an object that stands for a row."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from typing import Any

from svm.languages.python.inputs.basic import NONE, Between, OneOf
from svm.languages.python.inputs.objects import Composite, Member
from svm.languages.python.inputs.outside_text import ASSUMED_OF_TEXT, OUTSIDE_TEXT
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.models.stdlib.date_inputs import STORED_MOMENTS
from svm.languages.python.values.base import MISSING, is_plain
from svm.languages.python.values.doubts import doubt
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value

_INTEGERS = (-(2**63), 2**63 - 1)  # SQLite keeps 64 bits in any integer column.
_ASSUMPTION = (
    "a row's fields have any values of their columns' types or choices, whatever else constrains them;"
    " a key that the database counts up is positive"
)


class Row(Composite):
    """The VM makes the object from its fields, and a real run calls its class."""

    def __init__(
        self, types: Types, cls: type, members: Callable[[], list[Member]], has_loading_hook: bool
    ) -> None:
        super().__init__(cls, members)
        self._has_loading_hook = has_loading_hook
        types.stored_classes.add((cls.__module__, cls.__qualname__))
        types.notes |= dict.fromkeys((_ASSUMPTION, ASSUMED_OF_TEXT))

    def create(self, svm: SVM, place: Place) -> Value:
        python_of(svm).outside.has_stood_for_a_database = True
        if self._has_loading_hook:
            svm.mark(f"the code that runs when a {self.cls.__name__} is loaded was left out")
        return svm.create_object(self.cls, self.attributes(svm, place))

    def attributes(self, svm: SVM, place: Place) -> dict[str, Value]:
        return self.values(place)

    def example(self, view: View, place: Place) -> Any:
        given = self.examples(view, place)
        for name, _, default, *_ in self.members:
            if is_plain(default) and type(given[name]) is type(default) and given[name] == default:
                del given[name]
        return Instance(self.cls, kwargs=given)


def column(
    types: Types,
    name: str,
    cls: Any,
    *,
    default: Any = MISSING,
    is_nullable: bool = False,
    choices: tuple[Any, ...] = (),
    lowest: int | None = None,
    is_aware: bool = False,
) -> Member:
    """A column's field. Its simplest value is the default where it can be, to keep witnesses short."""
    shape: Shape
    if choices:
        options = sorted(
            dict.fromkeys([*choices, *[default] * (is_plain(default) and default is not None)]),
            key=lambda each: each != default,
        )
        shape = OneOf(f"Literal{options}", options)
    elif cls is int:
        shape = Between(
            _INTEGERS[0] if lowest is None else lowest,
            _INTEGERS[1],
            default if type(default) is int else None,
        )
    elif cls in (datetime.date, datetime.datetime):
        shape = STORED_MOMENTS[cls, is_aware]
    else:
        shape = OUTSIDE_TEXT if cls is str else types.shape(cls, {})
    return Member(name, types.union([shape, NONE]) if is_nullable else shape, default)


class _Untried(OneOf):
    """The one value of a column whose type has no shape. No stored row need have it."""

    def create(self, svm: SVM, place: Place) -> Value:
        doubt(svm, f"the column {self.name} may never hold this value")
        return super().create(svm, place)


def untried_column(name: str, default: Any = None) -> Member:
    return Member(name, _Untried(name, [default], f"the column {name} was tried with one value"), default)
