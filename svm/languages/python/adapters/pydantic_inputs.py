"""What an input of a pydantic model ranges over."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any, get_origin

from svm.languages.python.inputs.basic import OneOf, Unknown
from svm.languages.python.inputs.objects import Constructed, Member
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Entries, Place, Shape
from svm.terms.term import BOOL, Role, Term, Value

_SCALARS = (bool, int, float, str, bytes)
_SAMPLES = {
    "EmailStr": "a@example.com",
    "NameEmail": "A <a@example.com>",
    "AnyUrl": "https://example.com/",
    "HttpUrl": "https://example.com/",
    "AnyHttpUrl": "https://example.com/",
}


class _Model(Constructed):
    """pydantic does not validate a default, so an unset field may hold what no caller could pass."""

    cls: Any

    @functools.cached_property
    def _with_doubtful_defaults(self) -> list[str]:
        shapes = {member.name: member.shape for member in self.members}
        fields = {_keyword_of(name, field): field for name, field in self.cls.model_fields.items()}
        has_validators = "'function-" in repr(self.cls.__pydantic_core_schema__)
        return [
            keyword
            for keyword, shape in shapes.items()
            if not fields[keyword].is_required()
            and (has_validators or _has_doubtful_default(fields[keyword], shape))
        ]

    def left_out(self, holds: Callable[[Value], bool], place: Place) -> set[str]:
        return {name for name in self._with_doubtful_defaults if holds(_is_unset(place, name))}

    def entries(self, place: Place, host: Any) -> Entries:
        yield from super().entries(place, host)
        for name in self._with_doubtful_defaults if isinstance(host, Instance) and not host.fields else ():
            yield _is_unset(place, name), name not in host.kwargs


def _has_doubtful_default(field: Any, shape: Shape) -> bool:
    """Any annotation but a bare built-in class may hide a constraint."""
    if field.default is None and field.default_factory is None:
        return not shape.admits(None)
    if field.default_factory in (list, dict, set):
        is_plain = field.default_factory is (get_origin(field.annotation) or field.annotation)
    else:
        is_plain = field.annotation in _SCALARS and type(field.default) is field.annotation
    return bool(field.metadata) or not is_plain


def _is_unset(place: Place, name: str) -> Term:
    return place.field(name).within("$ is unset").atom(BOOL, role=Role.SHAPE)


def _keyword_of(name: str, field: Any) -> str:
    return field.validation_alias if isinstance(field.validation_alias, str) else name


def shape_of_model(types: Types, cls: Any) -> Shape | None:
    if cls.__module__.startswith("pydantic") and cls.__name__ in _SAMPLES:
        return OneOf(
            cls.__name__, [_SAMPLES[cls.__name__]], f"a {cls.__name__} was tried with one value only"
        )
    if (
        not hasattr(cls, "__pydantic_validator__")
        or not hasattr(cls, "model_fields")
        or hasattr(cls, "__table__")
    ):
        return None
    return types.once(
        ("pydantic", cls), lambda: _Model(cls, functools.partial(_members, types, cls), types.specimen)
    )


def _members(types: Types, cls: Any) -> list[Member]:
    members = []
    for name, field in cls.model_fields.items():
        shape = types.shape(field.annotation, types.scope_of(cls))
        if field.is_required() or not isinstance(shape, Unknown):
            members.append(Member(_keyword_of(name, field), shape, MISSING))
        else:
            types.left_out[f"{cls.__name__}.{name} was tried only with its default"] = None
    if not all(field.is_required() for field in cls.model_fields.values()):
        types.notes["the program does not read `__pydantic_fields_set__` of an input directly"] = None
    if re.search("'function-(before|wrap|plain)'", repr(cls.__pydantic_core_schema__)):
        note = f"the validators of {cls.__name__} are given only its fields, with values of their types"
        types.notes[note] = None
    if len({member.name for member in members}) < len(members):
        types.left_out[f"two fields of {cls.__name__} with one key were always given it"] = None
    if cls.__pydantic_custom_init__:
        types.left_out[f"the constructor of {cls.__name__} was given only its fields"] = None
    return members
