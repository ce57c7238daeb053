"""The type of each parameter of a target, from the first source that has one."""

from __future__ import annotations

import inspect
import re
import typing
from collections.abc import Mapping
from types import GenericAlias
from typing import TYPE_CHECKING, Any

from svm.languages.python.inputs.annotations import Scope, is_unpacked
from svm.languages.python.inputs.basic import Unknown
from svm.languages.python.inputs.objects import Keyed
from svm.languages.python.inputs.reading import type_of_example
from svm.languages.python.learning.knowledge import Subject
from svm.languages.python.target import receivers
from svm.languages.python.values.shapes import Shape
from svm.options import FIRST_EDITION

if TYPE_CHECKING:
    from svm.languages.python.target.callee import Callee

_Parameter = inspect.Parameter
_UNSPECIFIC = (_Parameter.empty, Any, "Any", object, "object")
_BARE = (dict, list, set, tuple, "dict", "list", "set", "tuple")


def _is_operator(qualname: str) -> bool:
    """Whether the method compares with another object, most likely one of its own class."""
    return qualname.endswith((".__eq__", ".__ne__", ".__lt__", ".__le__", ".__gt__", ".__ge__"))


def _collected(parameter: inspect.Parameter, hint: object) -> object:
    """The type of a parameter whose arguments have this type: `*args` collects them in a tuple."""
    if parameter.kind is _Parameter.VAR_KEYWORD:
        return GenericAlias(dict, (str, hint))
    if parameter.kind is not _Parameter.VAR_POSITIONAL:
        return hint
    return GenericAlias(tuple, (hint,) if is_unpacked(hint) else (hint, ...))


def _is_a_namespace(shape: Shape) -> bool:
    """Such a class says nothing of the attributes that its objects have."""
    return [(cls.__module__, cls.__name__) for cls in shape.classes] == [("argparse", "Namespace")]


def is_left_out(parameter: inspect.Parameter, shape: Shape | None) -> bool:
    """Whether the call passes nothing for a parameter, since it need not and no input can be made."""
    if parameter.kind is _Parameter.VAR_KEYWORD:
        return shape is None
    is_optional = parameter.kind is _Parameter.VAR_POSITIONAL or parameter.default is not parameter.empty
    return is_optional and (shape is None or isinstance(shape, Unknown))


class ParameterTypes:
    """`hints` and `pinned` are from `--type` and `--arg`. `classes` is a class method's first argument."""

    def __init__(
        self, callee: Callee, hints: Mapping[str, object], pinned: Mapping[str, Shape], classes: Shape | None
    ) -> None:
        self._callee, self._types = callee, callee.types
        self._hints, self._pinned, self._classes = hints, pinned, classes

    def shape(self, parameter: inspect.Parameter) -> Shape | None:
        """A parameter's shape, from the first source that has one; `None` if it has no type."""
        if parameter.kind is _Parameter.VAR_KEYWORD:
            return (
                self._from_arg_option(parameter)
                or self._from_type_option(parameter)
                or self._keywords(parameter)
            )
        sources = (
            self._from_arg_option,
            self._from_type_option,
            self._from_adapter,
            self._from_stub_file_or_records,
            self._as_receiver,
            self._as_compared_object,
            self._from_examples,
            self._from_declaration,
            self._from_guess,
        )
        for source in sources:
            shape = source(parameter)
            if shape is not None:
                return shape
        return None

    def _scope(self) -> Scope:
        """The names that the function's annotations may use."""
        scope, own = vars(self._types.loaded.module), self._callee.function.__globals__
        return scope if own is scope else {**scope, **own}

    def _from_arg_option(self, parameter: inspect.Parameter) -> Shape | None:
        return self._pinned.get(parameter.name)

    def _from_type_option(self, parameter: inspect.Parameter) -> Shape | None:
        """The type from `--type`. For `*args` or `**kwargs`, that of each item unless it fits the whole."""
        if parameter.name not in self._hints:
            return None
        hint = self._hints[parameter.name]
        whole = dict if parameter.kind is _Parameter.VAR_KEYWORD else tuple
        is_whole = (typing.get_origin(hint) or hint) is whole or (whole is dict and typing.is_typeddict(hint))
        return self._types.shape(hint if is_whole else _collected(parameter, hint), self._scope())

    def _from_adapter(self, parameter: inspect.Parameter) -> Shape | None:
        return self._callee.supplied.get(parameter.name)

    def _subject(self, parameter: inspect.Parameter) -> Subject:
        return Subject(self._callee.function, self._callee.owner, parameter, parameter.name)

    def _from_stub_file_or_records(self, parameter: inspect.Parameter) -> Shape | None:
        """They count where `--like` does not, and no annotation says enough to build a real value."""
        if parameter.name in self._callee.example or (
            self._is_receiver(parameter) and self._callee.how == "class"
        ):
            return None
        if self._types.learning.knowledge.overrides(self._subject(parameter)):
            is_needed = True
        elif self._is_receiver(parameter):
            is_needed = self._callee.owner is not None and not self._types.can_build(self._callee.owner)
        else:
            is_needed = self._says_too_little(parameter)
        shape = self._types.learning.stated(self._subject(parameter)) if is_needed else None
        return shape and self._types.or_default(shape, parameter.default)

    def _says_too_little(self, parameter: inspect.Parameter) -> bool:
        written = (
            parameter.annotation if isinstance(parameter.annotation, str) else repr(parameter.annotation)
        )
        if (
            parameter.annotation in _UNSPECIFIC
            or parameter.annotation in _BARE
            or re.search(r"\bAny\b", written)
        ):
            return True
        if not self._types.learning.knowledge.knows(self._subject(parameter)):
            return False
        declared = self._from_declaration(parameter)
        classes = [cls for cls in declared.classes if cls.__module__ != "builtins"] if declared else []
        return (
            declared is None or isinstance(declared, Unknown) or not all(map(self._types.can_build, classes))
        )

    def _from_guess(self, parameter: inspect.Parameter) -> Shape | None:
        subject = self._subject(parameter)
        is_optional = is_left_out(parameter, None)
        shape = (
            self._types.learning.guessed(subject)
            if not is_optional or self._types.may_guess(subject)
            else None
        )
        return shape and self._types.or_default(shape, parameter.default)

    def _keywords(self, parameter: inspect.Parameter) -> Shape | None:
        """`**kwargs` gets the keys that were recorded, or that the body asks for. Others prove nothing."""
        subject, learning = self._subject(parameter), self._types.learning
        if self._types.edition == FIRST_EDITION or not self._types.may_guess(subject):
            return None
        if parameter.annotation not in _UNSPECIFIC:
            hint = parameter.annotation
            is_unpacked_dict = typing.get_origin(hint) is typing.Unpack
            return self._types.shape(
                typing.get_args(hint)[0] if is_unpacked_dict else _collected(parameter, hint), self._scope()
            )
        shape = learning.stated(subject) or learning.guessed(subject)
        if isinstance(shape, Keyed):
            self._types.left_out[
                f"{parameter.name} was tried only with keys that the function is known to take"
            ] = None
        return shape

    def _is_receiver(self, parameter: inspect.Parameter) -> bool:
        is_first = parameter is self._callee.parameters[0] and parameter.kind is not _Parameter.VAR_POSITIONAL
        return is_first and self._callee.how in ("method", "get", "class")

    def _as_receiver(self, parameter: inspect.Parameter) -> Shape | None:
        if not self._is_receiver(parameter) or self._callee.owner is None:
            return None
        return self._classes or receivers.instances(
            self._types, self._callee.owner, self._callee.qualname.rpartition(".")[2]
        )

    def _as_compared_object(self, parameter: inspect.Parameter) -> Shape | None:
        """The method's own class for the operand of a comparison, and any value too if it is declared so."""
        if (
            self._callee.how != "method"
            or not _is_operator(self._callee.qualname)
            or parameter.annotation not in _UNSPECIFIC
        ):
            return None
        options = [self._types.shape(self._callee.owner, self._scope())]
        if parameter.annotation is not parameter.empty:
            options.append(self._types.shape(Any, self._scope()))
        return self._types.union(options)

    def _from_examples(self, parameter: inspect.Parameter) -> Shape | None:
        """The types of the default and of the values in `--like` or the doctests, if no type is stated."""
        values = [example[parameter.name] for example in self._callee.examples if parameter.name in example]
        if not values or parameter.annotation not in _UNSPECIFIC:
            return None
        if parameter.kind is _Parameter.VAR_POSITIONAL:
            values = [item for items in values for item in items]
        if parameter.default is not parameter.empty and not callable(parameter.default):
            values.append(parameter.default)
        telling = [value for value in values if type(value) is not object] or [0]
        hint = typing.get_args(type_of_example(telling))[0]
        return self._types.shape(_collected(parameter, hint), self._scope())

    def _from_declaration(self, parameter: inspect.Parameter) -> Shape | None:
        """The annotation, or else the type of the default."""
        types, scope = self._types, self._scope()
        if parameter.kind is _Parameter.VAR_POSITIONAL:
            if parameter.annotation is parameter.empty:
                return None
            return types.shape(_collected(parameter, parameter.annotation), scope)
        if self._callee.owner:
            bindings = ((typing.Self, types.shape(self._callee.owner, scope)),)
            shape = types.parameter(parameter, {**vars(self._callee.owner), **scope}, bindings)
        else:
            shape = types.parameter(parameter, scope)
        if shape is not None and types.edition != FIRST_EDITION and _is_a_namespace(shape):
            return None
        if shape is not None and parameter.annotation is parameter.empty:
            types.notes[f"{parameter.name} is taken to be {shape.name}, going by its default"] = None
        return shape and types.or_default(shape, parameter.default)
