"""Shapes for the program's own classes: which subclasses there are, and what each is made from."""

from __future__ import annotations

import abc
import ast
import dataclasses
import enum
import functools
import inspect
import re
import sys
import typing
from collections.abc import Callable
from types import FunctionType
from typing import Any

from svm.languages.python.host.definitions import find_definition
from svm.languages.python.host.files import is_library
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.signatures import annotations_of, signature_of
from svm.languages.python.inputs.annotations import Annotations, Bindings, Scope
from svm.languages.python.inputs.basic import NONE, FixedTuple, Unknown
from svm.languages.python.inputs.constructors import STARRED, constructor_of, takes_other_arguments
from svm.languages.python.inputs.defaults import default_of_field, or_default
from svm.languages.python.inputs.exceptions import OwnException, PlainException
from svm.languages.python.inputs.filled import Filled, fields_to_fill
from svm.languages.python.inputs.hierarchy import Hierarchy, bases_as_written, package_of, type_arguments
from svm.languages.python.inputs.learned import Learning
from svm.languages.python.inputs.made import Made
from svm.languages.python.inputs.narrowing import omission
from svm.languages.python.inputs.objects import Bare, Constructed, Keyed, Member, only_stores_arguments
from svm.languages.python.inputs.reading import type_of_example
from svm.languages.python.learning.knowledge import Knowledge, Subject
from svm.languages.python.runtime.routines import mangle
from svm.languages.python.values.base import MISSING, is_plain
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Shape
from svm.options import FIRST_EDITION, Options

_WRAPPABLE = (str, bytes, int, list, dict, set)
_EMPTY = inspect.Parameter.empty
_IMMUTABLE_TYPE = 1 << 8
_LATE_CONSTRUCTORS = (
    "the constructors of inputs read no global that the function changes, and no clock or anything else from"
    " outside, since one may run only when its object is first used"
)


class Types(Annotations):
    """The shapes of one program's inputs. An input of a class is a union of its imported subclasses."""

    def __init__(
        self, loaded: Loaded, options: Options, specimen: Callable[[Shape], Any], knowledge: Knowledge
    ) -> None:
        super().__init__(loaded, options.edition)
        self.options, self.specimen = options, specimen
        self.hierarchy = Hierarchy(loaded)
        self.left_out: dict[str, None] = {}
        """Parameters that are used, but were given only their default."""
        self.hints: dict[str, Any] = {}
        """Types for constructors' parameters, by `Class.name`, from `--type` or an example."""
        self.makers: dict[type, Callable[..., Any]] = {}
        """The adapters' functions that make inputs, by the class that they make."""
        self.blank_classes: set[tuple[str, str]] = set()
        """The modules and names of the libraries' classes whose inputs have only what a constructor gives."""
        self.stored_classes: set[tuple[str, str]] = set()
        """The same for the classes whose objects are rows of a database."""
        self.has_contract: Callable[[object], bool] = lambda function: False
        self.learning = Learning(self, self, knowledge)
        self._buildable: dict[type, bool] = {}

    def can_build(self, cls: type) -> bool:
        """Whether an adapter, or a constructor whose parameters have types, gives objects like real ones."""
        if cls not in self._buildable:
            self._buildable[cls] = True  # A parameter may be of this very class.
            self._buildable[cls] = self.adapted(cls) is not None or self._has_usable_constructor(cls)
        return self._buildable[cls]

    def _has_usable_constructor(self, cls: type) -> bool:
        constructor = constructor_of(cls)
        if _has_native_base(cls) or issubclass(cls, enum.Enum) or package_of(cls) in sys.stdlib_module_names:
            return not isinstance(self.shape(cls, {}), Unknown)
        if constructor is None or self._is_from_a_library(constructor):
            return constructor is None and bool(_declared(cls))
        for parameter in list(signature_of(constructor).parameters.values())[1:]:
            if (
                parameter.default is _EMPTY
                and parameter.kind not in STARRED
                and parameter.name not in _declared(cls)
            ):
                shape = self.parameter(parameter, constructor.__globals__)
                shape = shape or self.learning.stated(_subject(cls, constructor, parameter))
                if shape is None or isinstance(shape, Unknown):
                    return False
        return True

    def _is_from_a_library(self, function: FunctionType) -> bool:
        file = getattr(inspect.unwrap(function), "__code__", function.__code__).co_filename
        return not file.startswith("<") and is_library(file) and not self.loaded.owns(file)

    def leave_out(self, function: Any, parameter: inspect.Parameter, owner: str = "") -> None:
        """Notes that a parameter is never passed, unless a function is given that does not use it."""
        name = owner + parameter.name
        if self._is_used(function, parameter):
            reason = f"{name} was tried only with its default; give it a type with --type {name}=TYPE"
            self.left_out[f"{name} was tried only empty" if parameter.default is _EMPTY else reason] = None

    def _is_used(self, function: Any, parameter: inspect.Parameter) -> bool:
        definition = function and find_definition(function, self.loaded.world.text_of)
        nodes = ast.walk(definition.node) if definition else None
        return nodes is None or any(
            isinstance(node, ast.Name) and node.id == parameter.name for node in nodes
        )

    def scope_of(self, cls: type) -> Scope:
        return self.hierarchy.scope_of(cls)

    def note_omitted(self, cls: type, tried: list[type]) -> None:
        if omitted := self.hierarchy.omitted(cls, tried):
            self.notes[omission(cls, omitted)] = None

    def _implementers(self, protocol: type) -> list[type]:
        needed = [name for name in (*vars(protocol), *annotations_of(protocol)) if name[0] != "_"]
        classes = [
            value
            for value in {**vars(self.loaded.module), **self.scope_of(protocol)}.values()
            if isinstance(value, type) and value.__module__.partition(".")[0] == self.loaded.package
        ]
        return [
            cls
            for cls in classes
            if needed
            and cls in self.hierarchy.subclasses(cls)
            and all(hasattr(cls, n) or n in _declared(cls) for n in needed)
        ]

    def adapted(self, cls: type) -> Shape | None:
        """The shape that an adapter gives the class's instances."""
        adapters = () if self.edition == FIRST_EDITION else list(self.loaded.world.adapters.values())
        shape = next(filter(None, (each.shape(self, cls) for each in adapters if each.shape)), None)
        if shape is not None or cls not in self.makers:
            return shape
        return self.once(("made", cls), lambda: Made(cls, self.makers[cls], list, self.specimen))

    def class_shape(self, cls: type, arguments: tuple[Shape, ...]) -> Shape:
        if (adapted := self.adapted(cls)) is not None:
            heirs = self.hierarchy.omitted(cls, [cls])
            self.note_omitted(cls, [cls, *(one for one in heirs if self._is_of_the_library(one, cls))])
            return adapted
        if typing.is_typeddict(cls) or (issubclass(cls, dict) and hasattr(cls, "__required_keys__")):
            self.notes["a TypedDict input has no key beyond those that its class declares, in that order"] = (
                None
            )
            return Keyed(cls, lambda: self._keys(cls))
        classes = self.hierarchy.subclasses(cls)
        if vars(cls).get("_is_protocol"):
            classes = list(dict.fromkeys([*classes, *self._implementers(cls)]))
            names = ", ".join(one.__qualname__ for one in classes)
            self.notes[f"a {cls.__qualname__} input is of one of these classes: {names}"] = None
        elif type(cls) is abc.ABCMeta:
            self.notes[f"no {cls.__qualname__} input is of a library's class that only counts as one"] = None
        candidates = list(dict.fromkeys([*classes, *self.hierarchy.strays(cls)]))
        self.note_omitted(cls, candidates)
        variables = getattr(cls, "__parameters__", ())
        wanted = tuple(zip(variables, arguments, strict=False))
        if wanted:  # A subclass of `Box[str]` is no `Box[int]`.
            classes = [
                one
                for one in classes
                if wanted == tuple(dict(self._inherited(one, wanted)).items())[: len(wanted)]
            ]
        options = [
            self.exactly(one, arguments if getattr(one, "__parameters__", ()) == variables else ())
            for one in classes
        ]
        others = [self._as_subtype(one, cls, arguments) for one in candidates if one not in classes]
        later = [shape for shape in others if shape is not None]
        if not options and not later:
            return Unknown(cls.__qualname__, f"no imported class implements {cls.__qualname__}")
        return self.union(options, cls.__qualname__, later)

    def _is_of_the_library(self, heir: type, cls: type) -> bool:
        """An adapter's shape stands for the subclasses that come with the class, but for no others."""
        return package_of(heir) == package_of(cls) and is_library(self.scope_of(heir).get("__file__") or "")

    def _as_subtype(self, cls: type, ancestor: type, arguments: tuple[Shape, ...]) -> Shape | None:
        """The instances of a class that are an `ancestor[arguments]`; `None` if none is."""
        bound: dict[Any, Shape] = {}
        for hint, wanted in zip(type_arguments(cls, ancestor), arguments, strict=False):
            if isinstance(hint, typing.TypeVar):
                bound[hint] = wanted
            elif getattr(hint, "__parameters__", ()):
                self.notes[omission(ancestor, [cls])] = None
                return None
            elif hint is not Any and not self.shape(hint, self.scope_of(cls)).is_same_type(wanted):
                return None
        variables = getattr(cls, "__parameters__", ())
        return self.exactly(cls, tuple(bound.get(one) or self.shape(one, {}) for one in variables))

    def exactly(self, cls: type, arguments: tuple[Shape, ...] = ()) -> Shape:
        """The shape of the instances of this very class, without its subclasses."""
        if issubclass(cls, enum.Enum):
            return self.shape(cls, {})
        return self.once(("exactly", cls, *arguments), lambda: self._instances(cls, arguments))

    def _instances(self, cls: Any, arguments: tuple[Shape, ...]) -> Shape:
        bindings: Bindings = tuple(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
        constructor = constructor_of(cls)

        def parameters() -> list[Member]:
            return self._parameters(
                cls, constructor, (*bindings, (typing.Self, self.exactly(cls, arguments)))
            )

        if issubclass(cls, tuple) and "_fields" in vars(cls):
            return FixedTuple(cls, cls.__qualname__, lambda: self._tuple_fields(cls, bindings))
        if takes_other_arguments(cls):
            self.left_out[f"{cls.__name__} takes arguments that were not tried"] = None
        is_native = _has_native_base(cls)
        wrapped = _wrapped_builtin(cls)
        if wrapped is not None and constructor is None:
            content = functools.partial(self.shape, wrapped, self.scope_of(cls), bindings)
            return Constructed(cls, lambda: [Member("value", content(), by_position=True)], self.specimen)
        if issubclass(cls, BaseException):
            self.notes[
                "an exception input was never raised, so it has no traceback, cause, context or notes"
            ] = None
            if constructor is None:
                return PlainException(cls, self._anything, self.specimen)
            return OwnException(cls, parameters, self.specimen)
        if is_native and constructor is None:
            return Unknown(cls.__qualname__, f"inputs of type {cls.__qualname__} are not modelled")
        is_record = constructor is None and any(not hasattr(cls, name) for name in _declared(cls))
        may_be_cyclic = self.options.alias == "all" and only_stores_arguments(cls)
        if is_record:
            self.notes[
                f"every annotated field of {cls.__qualname__} is set, though it has no constructor"
            ] = None
        if not is_native and (is_record or may_be_cyclic or self.options.objects == "any"):
            return Bare(cls, lambda: self._fields(cls, parameters(), bindings))
        if constructor is None and _declared(cls):
            self.notes[f"the fields of {cls.__qualname__} have the values that its class gives them"] = None
        if (
            constructor
            and self._is_from_a_library(constructor)
            and package_of(cls) not in sys.stdlib_module_names
        ):
            self.blank_classes.add((cls.__module__, cls.__qualname__))
        is_own = (
            constructor is not None
            and self.edition != FIRST_EDITION
            and not is_library(constructor.__code__.co_filename)
        )
        if is_own and (to_fill := fields_to_fill(cls, self.loaded.world.text_of)):
            scope = self.scope_of(cls)
            return Filled(
                cls,
                parameters,
                self.specimen,
                lambda: {name: self.shape(hint, scope, bindings) for name, hint in to_fill.items()},
            )
        made = Constructed(cls, parameters, self.specimen)
        made.is_transparent &= not self.has_contract(constructor)
        return made

    def _tuple_fields(self, cls: Any, bindings: Bindings) -> list[Shape]:
        defaults = {name: value for name, value in cls._field_defaults.items() if is_plain(value)}
        return [
            or_default(self._field(cls, name, bindings), defaults.get(name, _EMPTY)) for name in cls._fields
        ]

    def _inherited(self, cls: type, bindings: Bindings) -> Bindings:
        """The bindings, with those that generic bases are given, as in `class Names(Box[str])`."""
        for base in bases_as_written(cls):
            variables = getattr(typing.get_origin(base), "__parameters__", ())
            for variable, hint in zip(variables, typing.get_args(base), strict=False):
                if hint is not variable:
                    bindings = (*bindings, (variable, self.shape(hint, self.scope_of(cls), bindings)))
        return bindings

    def _field(self, cls: type, name: str, bindings: Bindings) -> Shape:
        bindings = self._inherited(cls, bindings)
        key = f"{cls.__name__}.{name}"
        if key in self.hints:
            return self.shape(self.hints[key], vars(self.loaded.module), bindings)
        if name in (declared := _declared(cls)):
            return self.shape(declared[name][0], self.scope_of(declared[name][1]), bindings)
        return Unknown(key, f"{key} has no type; give it one with --type {key}=TYPE")

    def _keys(self, cls: Any) -> list[Member]:
        members = []
        for name, hint in annotations_of(cls).items():
            # `typing` does not see what wraps a key's type if the annotation is text.
            words = re.findall(r"(\w+)\s*\[", getattr(hint, "__forward_arg__", ""))
            optional = "NotRequired" in words or (
                name not in cls.__required_keys__ and "Required" not in words
            )
            members.append(Member(name, self.shape(hint, self.scope_of(cls)), None if optional else MISSING))
        return members

    def or_default(self, shape: Shape, default: Any) -> Shape:
        """The shape with its default, unless that is a marker which a framework replaces before any call."""
        is_marker = package_of(type(default)) not in (self.loaded.package, *sys.stdlib_module_names)
        if not is_marker:
            return or_default(shape, default, may_be_shared=self.edition != FIRST_EDITION)
        self.notes[f"a default of the class {type(default).__name__} is replaced before any call"] = None
        return shape

    def parameter(self, parameter: inspect.Parameter, scope: Scope, bindings: Bindings = ()) -> Shape | None:
        """A parameter's shape by its annotation, else by its default; `None` if neither tells."""
        default = parameter.default
        if parameter.annotation is not _EMPTY:
            shape = self.shape(parameter.annotation, scope, bindings)
            return self.union([shape, NONE]) if default is None else shape
        is_local = self.edition != FIRST_EDITION and "<locals>" in type(default).__qualname__
        is_sentinel = type(default) is object or is_local
        if default is _EMPTY or default is None or is_sentinel or callable(default):
            return None
        return self.shape(type_of_example(default), scope, bindings)

    def _parameters(self, cls: type, constructor: FunctionType | None, bindings: Bindings) -> list[Member]:
        members: list[Member] = []
        bindings = self._inherited(cls, bindings)
        if constructor is not None and not only_stores_arguments(cls):
            self.notes[_LATE_CONSTRUCTORS] = None
        declared = list(signature_of(constructor).parameters.values())[1:] if constructor else []
        for position, parameter in enumerate(declared):
            name, default = parameter.name, parameter.default
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                # An exception keeps what it is given in `args`, even if its constructor ignores that.
                is_kept = issubclass(cls, BaseException) and parameter.kind is parameter.VAR_POSITIONAL
                self.leave_out(None if is_kept else constructor, parameter, f"{cls.__name__}.")
                continue
            assert constructor is not None
            is_generated = constructor.__code__.co_filename.startswith("<") and name in _declared(cls)
            nested = {key: each for key, each in vars(cls).items() if isinstance(each, type)}
            shape = self.parameter(
                parameter, {**self.scope_of(cls), **constructor.__globals__, **nested}, bindings
            )
            if (
                f"{cls.__name__}.{name}" in self.hints
                or is_generated
                or (shape is None and name in _declared(cls))
            ):
                shape = self._field(cls, name, bindings)
                shape = self.union([shape, NONE]) if default is None else shape
            elif parameter.annotation is _EMPTY:
                shape = self._learned(_subject(cls, constructor, parameter), shape)
            if (shape is None or isinstance(shape, Unknown)) and default is not _EMPTY:
                self.leave_out(constructor, parameter, f"{cls.__name__}.")
                continue
            is_told = f"{cls.__name__}.{name}" in self.learning.knowledge.used
            if shape is not None and parameter.annotation is _EMPTY and not (is_generated or is_told):
                self.notes[f"{cls.__name__}'s parameter {name}, which has no annotation, is {shape.name}"] = (
                    None
                )
            shape = shape or self._field(cls, name, bindings)
            field = getattr(cls, "__dataclass_fields__", {}).get(name) if is_generated else None
            if field is not None and field.default_factory not in (dataclasses.MISSING, *shape.classes):
                self.notes[f"the default_factory of {cls.__name__}.{name} gives a value of its type"] = None
            if f"{cls.__name__}.{name}" not in self.hints:
                shape = self.or_default(shape, default if field is None else default_of_field(field))
            members.append(
                Member(
                    name,
                    shape,
                    MISSING if default is _EMPTY else default,
                    by_position=parameter.kind is parameter.POSITIONAL_ONLY,
                    takes_either=parameter.kind is parameter.POSITIONAL_OR_KEYWORD
                    and len(members) == position,
                )
            )
        return members

    def _learned(self, subject: Subject, by_default: Shape | None) -> Shape | None:
        """An optional parameter of a library's constructor is not guessed, since there can be dozens."""
        function, _, parameter, _ = subject
        is_needed = parameter.default is _EMPTY
        may_guess = is_needed or (self.may_guess(subject) and not self._is_from_a_library(function))
        return (
            self.learning.stated(subject)
            or by_default
            or (self.learning.guessed(subject) if may_guess else None)
        )

    def may_guess(self, subject: Subject) -> bool:
        """Whether a guess at an optional parameter could show anything."""
        default = subject.parameter.default
        return (default is _EMPTY or not callable(default)) and self._is_used(
            subject.function, subject.parameter
        )

    def _fields(self, cls: type, parameters: list[Member], bindings: Bindings) -> list[Member]:
        """The declared fields, and those that a constructor assigns."""
        fields = {
            name: self.or_default(self._field(cls, name, bindings), _class_default(cls, name))
            for name in _declared(cls)
        }
        given = {member.name: member.shape for member in parameters}
        for base in cls.__mro__:
            initializer = vars(base).get("__init__")
            if not isinstance(initializer, FunctionType):
                continue
            definition = find_definition(initializer, self.loaded.world.text_of)
            for node in ast.walk(definition.node) if definition else ():
                targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
                for target in targets:
                    if isinstance(target, ast.Attribute) and ast.unparse(target.value) == "self":
                        name = mangle(target.attr, base.__name__)
                        if name not in fields or isinstance(fields[name], Unknown):
                            fields[name] = self._assigned(base, name, node, given, bindings)
        return [Member(name, shape) for name, shape in fields.items()]

    def _assigned(
        self, cls: type, name: str, node: Any, given: dict[str, Shape], bindings: Bindings
    ) -> Shape:
        if isinstance(node, ast.AnnAssign):
            return self.shape(ast.unparse(node.annotation), self.scope_of(cls), bindings)
        if isinstance(node.value, ast.Name) and node.value.id in given:
            return given[node.value.id]
        if name.lstrip("_") in given:
            return given[name.lstrip("_")]
        if isinstance(node.value, ast.Constant) and node.value.value is not None:
            return self.shape(type(node.value.value), {})
        return self._field(cls, name, bindings)

    def learn_from(self, example: Any) -> None:
        """Take types for untyped constructors from the calls in an example."""
        parts = []
        if type(example) in (list, tuple, set):
            parts = list(example)
        elif type(example) is dict:
            parts = list(example.values())
        if isinstance(example, Instance) and (constructor := constructor_of(example.cls)):
            declared = list(signature_of(constructor).parameters.values())[1:]
            given = {**dict(zip((p.name for p in declared), example.args, strict=False)), **example.kwargs}
            parts = list(given.values())
            for parameter in declared:
                if parameter.name in given and parameter.annotation is _EMPTY:
                    hint = type_of_example(given[parameter.name])
                    key = f"{example.cls.__name__}.{parameter.name}"
                    self.hints[key] = self.hints[key] | hint if key in self.hints else hint
        for part in parts:
            self.learn_from(part)


def _subject(cls: type, constructor: FunctionType, parameter: inspect.Parameter) -> Subject:
    return Subject(constructor, cls, parameter, f"{cls.__name__}.{parameter.name}")


def _class_default(cls: type, name: str) -> Any:
    """What an instance that lacks the field reads instead."""
    value = inspect.getattr_static(cls, name, _EMPTY)
    return _EMPTY if hasattr(type(value), "__get__") else value


def _has_native_base(cls: type) -> bool:
    return any(base.__flags__ & _IMMUTABLE_TYPE and base is not typing.Generic for base in cls.__mro__[:-1])


def _wrapped_builtin(cls: type) -> object:
    """The built-in base whose value an instance holds, such as `list[int]`; `None` if there is none."""
    return next(
        (base for base in bases_as_written(cls) if (typing.get_origin(base) or base) in _WRAPPABLE), None
    )


def _declared(cls: type) -> dict[str, tuple[Any, type]]:
    """Each annotated field, with the class that declares it."""
    found = {}
    for base in reversed(cls.__mro__):
        for name, hint in annotations_of(base).items():
            if "ClassVar" not in str(hint) and hint is not dataclasses.KW_ONLY and name != "_":
                found[name] = hint, base
    return found
