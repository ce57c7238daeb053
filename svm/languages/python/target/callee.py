"""How a target is called: its inputs, and the harness that passes them."""

from __future__ import annotations

import ast
import functools
import inspect
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import FunctionType, MethodType
from typing import Any, NamedTuple, TypeVar

from svm.errors import InputError, suggestion
from svm.languages.python.host.decorators import parameters_of, written_function
from svm.languages.python.host.discovery import find
from svm.languages.python.host.graph import Items
from svm.languages.python.host.witness import Drive, How, source_text
from svm.languages.python.inputs.basic import OneOf, Unknown
from svm.languages.python.inputs.defaults import Defaulted
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.inputs.reading import Reader, parse_expression
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.target import receivers
from svm.languages.python.target.parameter_types import ParameterTypes, is_left_out
from svm.languages.python.target.wrappers import untried_calls
from svm.languages.python.values.base import MISSING, is_plain
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.options import FIRST_EDITION
from svm.terms.model import Model

T = TypeVar("T")
_Parameter = inspect.Parameter


def _is_data(value: Any, depth: int = 0) -> bool:
    """Whether a recorded value holds no object, which a real run could not make as it really was."""
    if isinstance(value, Instance | Items) or depth > 10:
        return False
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return not isinstance(value, list | tuple) or all(_is_data(part, depth + 1) for part in value)


def _count_positional(parameters: Iterable[inspect.Parameter | Input]) -> int:
    return sum(
        one.kind in (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD) for one in parameters
    )


def _could_be_one_object(inputs: Iterable[Input]) -> bool:
    """Whether two inputs have different shapes for one mutable class, as `list[int]` and `list[Any]` do."""
    shapes_by_class: dict[type, set[Shape]] = {}
    for _, shape, _ in inputs:
        for option in getattr(shape, "given", (shape,)):
            for cls in option.classes if option.mutable else ():
                shapes_by_class.setdefault(cls, set()).add(option)
    return any(len(shapes) > 1 for shapes in shapes_by_class.values())


class UntypedError(InputError):
    def __init__(self, function: str, parameters: tuple[str, ...]) -> None:
        names, verb = ", ".join(parameters), "has" if len(parameters) == 1 else "have"
        super().__init__(
            f"{function}: {names} {verb} no type; use --type {parameters[0]}=TYPE, --arg or --like"
        )
        self.untyped = parameters


class Pinned(Shape):
    """The value of `--arg`. The VM evaluates its text, so that each path has its own copy."""

    def __init__(self, text: str, host: Any) -> None:
        self.name, self.host = text, host

    def example(self, view: View, place: Place) -> Any:
        return self.host


class Concrete(Pinned):
    """One of the values of `Options.concrete`. They are built together, since they may share objects."""


class Input(NamedTuple):
    name: str
    shape: Shape
    kind: inspect._ParameterKind


class Callee:
    """What a qualified name stands for, how it is called, and the inputs that it is called with.

    `function` is the code as it was written, inside any decorators, and `callable` is what the harness calls.
    `inputs` are in the order of the parameters. A parameter that is not among them keeps its default.
    """

    def __init__(self, types: Types, qualname: str, chooses_inputs: bool = True) -> None:
        self.types, self.qualname = types, qualname
        self.owner, stored = find(types.loaded, qualname)
        self.how: How
        self.callable = stored
        self.path = qualname
        """The dotted name by which a witness reaches what it calls."""
        self.doubts: list[str] = []
        """Why callers may never give the inputs that are tried."""
        self.supplied: dict[str, Shape] = {}
        """What an adapter says that parameters are."""
        self.wrapper: Any = None
        """What a library has made of the function, such as a command, if that is not what is called."""
        self.example_line: Callable[[dict[str, str]], str | None] | None = None
        """Given the text of each input: a line to paste, with which the user's own tests try them."""
        self.command_line: Callable[[dict[str, Any]], list[str]] | None = None
        """Gives the words from which the command makes these arguments."""
        self.has_fixed_world = False
        """Whether the target, such as a test, is meant for the outside world as it is."""
        self._classes: Shape | None = None
        stored, hidden = self._choose_call(stored)
        self.function = written_function(stored, qualname.rpartition(".")[2])
        self.is_wrapped = self.function is not stored
        if not isinstance(self.function, FunctionType):
            raise InputError(f"{qualname} has no Python source")
        if self.is_wrapped and (untried := untried_calls(types.loaded, stored, self.function)):
            types.left_out[untried] = None
        self.parameters = parameters_of(stored, self.function)[hidden:]
        if self.how == "method" and not callable(stored):
            # It is the program's own descriptor. With no argument to take, it is one like `property`.
            is_read = len(self.parameters) == 1
            self.how = "get" if is_read else "method"
            self.callable = MethodType(
                receivers.read_descriptor if is_read else receivers.call_descriptor, stored
            )
        self.drive: Drive | None = None
        if inspect.iscoroutinefunction(stored) or inspect.iscoroutinefunction(self.function):
            self.drive = "await"
        elif inspect.isasyncgenfunction(stored):
            self.drive = "async list"
        elif inspect.isgeneratorfunction(stored):
            self.drive = "list"
        self.reader = Reader(types.loaded, vars(types.loaded.module))
        self.example = (
            self._bound(parse_expression(like), f"--like {like}") if (like := types.options.like) else {}
        )
        self._hints = self._given("--type", types.options.types, self.reader.type)
        self._pinned = self._given("--arg", types.options.args, self._pin) | self._concrete_inputs()
        self._check_pinned_keywords()
        self.examples = [self.example] if self.example else self._doctests()
        types.learn_from(self.examples)
        types.hints |= self._hints
        for adapter in list(types.loaded.world.adapters.values()) if types.edition != FIRST_EDITION else ():
            if adapter.prepare_call is not None:
                adapter.prepare_call(self)
        self.inputs = self._inputs() if chooses_inputs else []
        self.recorded = self._recorded_arguments()
        """The values of each recorded call, by parameter."""
        self.examples += [
            {name: value for name, value in call.items() if _is_data(value)} for call in self.recorded
        ]

    def _choose_call(self, stored: Any) -> tuple[Any, int]:
        """Sets how the call is made. Gives the function that gets it, and how many arguments Python adds."""
        owner: Any = self.owner
        name, self.how = self.qualname.rpartition(".")[2], "call"
        if isinstance(stored, type):
            cls: Any = stored
            return cls.__new__ if cls.__init__ is object.__init__ else cls.__init__, 1
        if owner is not None and name in ("__init__", "__new__", "__post_init__"):
            owner = receivers.concrete_class(self.types, owner, name)
            self.how, self.callable, self.path = "new", owner, f"{owner.__qualname__}.{name}"
            if len(self.types.hierarchy.subclasses(owner)) > 1:
                self.types.notes[
                    f"the object being made is of the class {owner.__qualname__}, not of a subclass"
                ] = None
            return owner.__new__ if name == "__new__" else owner.__init__, 1
        if isinstance(stored, classmethod) and owner is not None:
            self._classes = receivers.classes(self.types, owner, name)
            if self._classes is not None:
                self.how, self.callable = "class", stored.__func__
                return stored.__func__, 0
        if isinstance(stored, classmethod | staticmethod):
            self.callable = stored.__get__(None, owner)
            return stored.__func__, isinstance(stored, classmethod)
        if isinstance(stored, property | functools.cached_property):
            self.how, self.callable = "get", stored.fget if isinstance(stored, property) else stored.func
            return self.callable, 0
        finders = [each.inner_function for each in self.types.loaded.world.adapters.values()]
        if inner := next(filter(None, (find(stored) for find in finders if find)), None):
            self.wrapper, self.path, self.callable = stored, self.path + inner[0], inner[1]
        if owner is not None and (inner is None or isinstance(stored, FunctionType)):
            self.how = "method"
        return self.callable, 0

    def assumptions(self) -> list[str]:
        """What is assumed of the call, beyond the values of its inputs."""
        notes = []
        if self.types.options.alias != "none" and _could_be_one_object(self.inputs):
            notes.append("arguments of different types are never the same object, even where one fits both")
        if self.is_wrapped and _count_positional(self.inputs) > (self.how in ("method", "get", "class")):
            notes.append("its decorator gets the arguments by position where it can, never by keyword")
        if self.is_wrapped:
            notes.append("its decorator gets all of these inputs, and no arguments but these")
        if self.drive in ("list", "async list"):
            notes.append(
                "the generator is run to its end, and never sent a value, thrown into or closed early"
            )
        elif inspect.isgeneratorfunction(self.function) or inspect.isasyncgenfunction(self.function):
            notes.append("the generator runs only as far as its decorator takes it, and is not resumed after")
        elif self.drive == "await":
            notes.append("the coroutine is never cancelled")
        return notes

    def _bound(self, node: ast.AST, source: str) -> dict[str, Any]:
        """An example call's values by parameter."""
        if not isinstance(node, ast.Call):
            raise InputError(f"{source}: not a call")
        try:
            args = [*self._receiver_in(node), *map(self.reader.value, node.args)]
            keywords = {keyword.arg or "": self.reader.value(keyword.value) for keyword in node.keywords}
            bound = inspect.Signature(self.parameters).bind(*args, **keywords).arguments
        except (TypeError, InputError) as error:
            raise InputError(f"{source}: {error}") from None
        return {name: value for name, value in bound.items() if value is not MISSING}

    def arguments_in(self, text: str) -> dict[str, Any] | None:
        """The values by parameter, if the text is a call of the target that `--like` would take."""
        try:
            node = parse_expression(text)
            called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None
            names = self.qualname.split(".")
            return self._bound(node, text) if called == names[-2 if self.how == "new" else -1] else None
        except InputError:
            return None

    def _receiver_in(self, call: ast.Call) -> list[Any]:
        """One that only running code could make is `MISSING`. Its type is known anyway."""
        if self.how == "class":
            return [self.owner]
        receiver = call.func.value if self.how == "method" and isinstance(call.func, ast.Attribute) else None
        if receiver is None or isinstance(receiver, ast.Name):
            return []
        try:
            return [self.reader.value(receiver)]
        except InputError:
            return [MISSING]

    def _doctests(self) -> list[dict[str, Any]]:
        """The arguments of each call in the docstring's examples that does not raise."""
        if ">>>" not in (self.function.__doc__ or ""):
            return []
        import doctest  # It is slow to import, and seldom needed.

        found, name = [], self.qualname.rpartition(".")[2]
        try:
            examples = doctest.DocTestParser().get_examples(self.function.__doc__ or "")
        except ValueError:
            return []
        for example in examples:
            try:
                for node in ast.walk(ast.parse(example.source)):
                    is_call = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == name
                    if is_call and not example.exc_msg:
                        found.append(self._bound(node, "doctest"))
            except (SyntaxError, InputError):
                continue
        return found

    def _recorded_arguments(self) -> list[dict[str, Any]]:
        knowledge, found = self.types.learning.knowledge, []
        for call in knowledge.calls(self.function) if self.types.edition != FIRST_EDITION else ():
            arguments: dict[str, Any] = {}
            for name, node in call.inputs.items():
                with suppress(InputError):  # It is of a class that the target's imports do not bring in.
                    arguments |= values_of(
                        self.types.loaded, {"inputs": {name: node}, "objects": call.objects}, is_recorded=True
                    )
            found.append(arguments)
        return found

    def _given(
        self, option: str, pairs: tuple[tuple[str, str], ...], read: Callable[[str], T]
    ) -> dict[str, T]:
        """What an option such as `--type NAME=TEXT` gives each name. `read` makes sense of the text."""
        names, given = [parameter.name for parameter in self.parameters], {}
        for name, text in pairs:
            if name not in names and not (option == "--type" and "." in name):
                raise InputError(
                    f"{option} {name}: {self.qualname} has no such parameter{suggestion(name, names)}"
                )
            try:
                given[name] = read(text)
            except InputError as error:
                raise InputError(f"{option} {name}: {error}") from None
        return given

    def _pin(self, text: str) -> Pinned:
        return Pinned(text, self.reader.value(parse_expression(text)))

    @property
    def keyword_names(self) -> list[str]:
        """The keywords that go to a parameter of their own, and so never reach `**kwargs`."""
        kinds = (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY)
        return [parameter.name for parameter in self.parameters if parameter.kind in kinds]

    def _check_pinned_keywords(self) -> None:
        for parameter in self.parameters:
            if (
                parameter.kind is not _Parameter.VAR_KEYWORD
                or type(self._pinned.get(parameter.name)) is not Pinned
            ):
                continue
            name, given = parameter.name, self._pinned[parameter.name].host
            if not isinstance(given, dict) or not all(isinstance(key, str) for key in given):
                raise InputError(f"--arg {name}: **{name} takes a dict whose keys are strings")
            if taken := given.keys() & self.keyword_names:
                raise InputError(f"--arg {name}: {min(taken)} is a parameter of its own")

    def _concrete_inputs(self) -> dict[str, Pinned]:
        text, loaded = self.types.options.concrete, self.types.loaded
        if text is None:
            return {}
        try:
            values = values_of(loaded, json.loads(text), keeps_names=True)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"the saved inputs are damaged: {error}") from None
        if missing := values.keys() - {parameter.name for parameter in self.parameters}:
            raise InputError(f"{self.qualname} has no parameter {min(missing)}, for which an input was saved")
        return {name: Concrete(source_text(loaded, value), value) for name, value in values.items()}

    def defaults(self) -> dict[str, Any]:
        """The plain default of each input that has one, and that is not pinned or given another type."""
        declared = {parameter.name: parameter.default for parameter in self.parameters}
        return {
            name: declared[name]
            for name, shape, _ in self.inputs
            if is_plain(declared[name]) and (shape.admits(declared[name]) or isinstance(shape, Defaulted))
        }

    def model_of(self, values: dict[str, Any]) -> Model:
        """A model that makes the inputs these values, as far as their shapes can express them."""
        model = Model()
        for name, shape, _ in self.inputs:
            if name in values:
                # A recorded value may be of another type by now, or lead back to itself.
                with suppress(AttributeError, TypeError, ValueError, RecursionError):
                    for atom, value in shape.entries(Place(name), values[name]):
                        model = model.assign(model.key(atom), value)
        return model

    def _inputs(self) -> list[Input]:
        inputs: list[Input] = []
        untyped = []
        shape_of = ParameterTypes(self, self._hints, self._pinned, self._classes).shape
        star = next((one for one in self.parameters if one.kind is _Parameter.VAR_POSITIONAL), None)
        has_star = star is not None and not is_left_out(star, shape_of(star))
        for position, parameter in enumerate(self.parameters):
            name, kind = parameter.name, parameter.kind
            shape = shape_of(parameter)
            if name in self._hints and isinstance(shape, Unknown):
                raise InputError(f"--type {name}: {shape.reason}")
            if has_star and is_left_out(parameter, shape) and _count_positional([parameter]):
                # The items of `*args` come after it, so its default has to be spelled out.
                self.types.leave_out(self.function, parameter)
                shape = (
                    OneOf(repr(parameter.default), [parameter.default])
                    if is_plain(parameter.default)
                    else shape
                )
            if is_left_out(parameter, shape):
                self.types.leave_out(self.function, parameter)
            elif shape is None:
                untyped.append(name)
            elif kind is _Parameter.POSITIONAL_OR_KEYWORD and len(inputs) < position:
                # An earlier parameter was left out, so this one has to go by name.
                inputs.append(Input(name, shape, _Parameter.KEYWORD_ONLY))
            else:
                inputs.append(Input(name, shape, kind))
        if untyped:
            raise UntypedError(self.qualname, tuple(untyped))
        if star is not None and _count_positional(inputs) < _count_positional(self.parameters):
            # The items of `*args` would take the places of the parameters that are not passed by position.
            self.types.leave_out(self.function, star)
            return [one for one in inputs if one.kind is not _Parameter.VAR_POSITIONAL]
        return inputs
