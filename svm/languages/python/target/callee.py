"""How a target is called: its inputs, and the harness that passes them."""

from __future__ import annotations

import ast
import functools
import inspect
import typing
from types import FunctionType
from typing import Any, NamedTuple

from svm.errors import InputError, suggestion
from svm.languages.python.host.decorators import parameters_of, written_function
from svm.languages.python.host.discovery import find
from svm.languages.python.host.witness import Drive, How
from svm.languages.python.inputs.basic import Unknown
from svm.languages.python.inputs.reading import Reader, parse_expression, type_of_example
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View

_Parameter = inspect.Parameter
_UNSPECIFIC = (_Parameter.empty, Any, "Any", object, "object")


def _is_operator(qualname: str) -> bool:
    """Whether the method compares with another object, most likely one of its own class."""
    return qualname.endswith((".__eq__", ".__ne__", ".__lt__", ".__le__", ".__gt__", ".__ge__"))


class UntypedError(InputError):
    def __init__(self, function: str, parameters: tuple[str, ...]) -> None:
        names, verb = ", ".join(parameters), "has" if len(parameters) == 1 else "have"
        super().__init__(
            f"{function}: {names} {verb} no type; use --type {parameters[0]}=TYPE, --arg or --like"
        )
        self.parameters = parameters


class Pinned(Shape):
    """The value of `--arg`. The VM evaluates its text, so that each path has its own copy."""

    def __init__(self, text: str, host: Any) -> None:
        self.name, self.host = text, host

    def example(self, view: View, place: Place) -> Any:
        return self.host


class Input(NamedTuple):
    name: str
    shape: Shape
    kind: Any


class Callee:
    """What a qualified name stands for."""

    def __init__(self, types: Types, qualname: str) -> None:
        self.types, self.qualname = types, qualname
        self.owner, stored = find(types.loaded, qualname)
        self.how: How = "call"
        self.callable = stored
        receivers = 0
        if isinstance(stored, type):
            cls: Any = stored
            stored, receivers = cls.__new__ if cls.__init__ is object.__init__ else cls.__init__, 1
        elif self.owner is not None and qualname.endswith((".__init__", ".__new__", ".__post_init__")):
            self.how, self.callable, receivers = "new", self.owner, 1
            stored = self.owner.__new__ if qualname.endswith("__new__") else self.owner.__init__  # type: ignore[misc]
        elif isinstance(stored, classmethod | staticmethod):
            self.callable, receivers = stored.__get__(None, self.owner), isinstance(stored, classmethod)
            stored = stored.__func__
        elif isinstance(stored, property | functools.cached_property):
            self.how, self.callable = "get", stored.fget if isinstance(stored, property) else stored.func
            stored = self.callable
        elif self.owner is not None:
            self.how = "method"
        self.function = written_function(stored, qualname.rpartition(".")[2])
        self.is_wrapped = self.function is not stored
        if not isinstance(self.function, FunctionType):
            raise InputError(f"{qualname} has no Python source")
        self.parameters = parameters_of(stored, self.function)[receivers:]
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
        self.inputs = self._inputs()

    def _bound(self, node: ast.expr, source: str) -> dict[str, Any]:
        """An example call's values by parameter."""
        if not isinstance(node, ast.Call):
            raise InputError(f"{source}: not a call")
        given = list(node.args)
        if (
            self.how == "method"
            and isinstance(node.func, ast.Attribute)
            and isinstance(node.func.value, ast.Call)
        ):
            given.insert(0, node.func.value)
        args = [self.reader.value(arg) for arg in given]
        keywords = {keyword.arg or "": self.reader.value(keyword.value) for keyword in node.keywords}
        try:
            return dict(inspect.Signature(self.parameters).bind(*args, **keywords).arguments)
        except TypeError as error:
            raise InputError(f"{source}: {error}") from None

    def _doctests(self) -> list[dict[str, Any]]:
        import doctest  # slow to import, and seldom needed

        found, name = [], self.qualname.rpartition(".")[2]
        try:
            examples = doctest.DocTestParser().get_examples(self.function.__doc__ or "")
        except ValueError:
            return []
        for example in examples:
            try:
                for node in ast.walk(ast.parse(example.source)):
                    if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == name:
                        found += [] if example.exc_msg else [self._bound(node, "doctest")]
            except (SyntaxError, InputError):
                continue
        return found

    def _given(self, option: str, pairs: tuple[tuple[str, str], ...]) -> dict[str, Any]:
        names, given = [parameter.name for parameter in self.parameters], {}
        for name, text in pairs:
            if name not in names and not (option == "--type" and "." in name):
                raise InputError(
                    f"{option} {name}: {self.qualname} has no such parameter{suggestion(name, names)}"
                )
            try:
                is_type = option == "--type"
                given[name] = (
                    self.reader.type(text)
                    if is_type
                    else Pinned(text, self.reader.value(parse_expression(text)))
                )
            except InputError as error:
                raise InputError(f"{option} {name}: {error}") from None
        return given

    def _inputs(self) -> list[Input]:
        types = self.types
        hints, pinned = self._given("--type", types.options.types), self._given("--arg", types.options.args)
        examples = [self.example] if self.example else []
        if not examples and ">>>" in (self.function.__doc__ or ""):
            examples = self._doctests()
        types.learn_from(examples)
        types.hints |= hints
        inputs: list[Input] = []
        untyped = []
        for parameter in self.parameters:
            name, kind = parameter.name, parameter.kind
            shape = pinned.get(name) or self._shape(parameter, hints.get(name, MISSING), examples)
            if name in hints and isinstance(shape, Unknown):
                raise InputError(f"--type {name}: {shape.reason}")
            is_optional = kind is _Parameter.VAR_POSITIONAL or parameter.default is not parameter.empty
            if kind is _Parameter.VAR_KEYWORD or (
                is_optional and (shape is None or isinstance(shape, Unknown))
            ):
                types.leave_out(self.function, parameter)
            elif shape is None:
                untyped.append(name)
            else:
                by_name = kind is _Parameter.POSITIONAL_OR_KEYWORD and len(inputs) < self.parameters.index(
                    parameter
                )
                inputs.append(Input(name, shape, _Parameter.KEYWORD_ONLY if by_name else kind))
        if untyped:
            raise UntypedError(self.qualname, tuple(untyped))
        has_gap = any(one.kind is _Parameter.KEYWORD_ONLY for one in inputs[:-1]) or len(inputs) < len(
            self.parameters
        )
        if has_gap and not self._star_follows_positionals(inputs):
            inputs = [one for one in inputs if one.kind is not _Parameter.VAR_POSITIONAL]
        return inputs

    def _star_follows_positionals(self, inputs: list[Input]) -> bool:
        positional = (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
        return sum(one.kind in positional for one in inputs) == sum(
            one.kind in positional for one in self.parameters
        )

    def _shape(self, parameter: inspect.Parameter, hint: Any, examples: list[dict[str, Any]]) -> Shape | None:
        types, scope = self.types, {**vars(self.types.loaded.module), **self.function.__globals__}
        is_star, name = parameter.kind is _Parameter.VAR_POSITIONAL, parameter.name
        if hint is not MISSING:
            is_whole = not is_star or (typing.get_origin(hint) or hint) is tuple
            return types.shape(hint if is_whole else tuple[hint, ...], scope)
        if self.how in ("method", "get") and parameter is self.parameters[0] and not is_star:
            return self._receiver()
        if self.how == "method" and _is_operator(self.qualname) and parameter.annotation in _UNSPECIFIC:
            peers = [types.shape(self.owner, scope)]
            return types.union(
                peers if parameter.annotation is parameter.empty else [*peers, types.shape(Any, scope)]
            )
        values = [example[name] for example in examples if name in example]
        if values and parameter.annotation in _UNSPECIFIC:
            items = [item for value in values for item in value] if is_star else values
            items += (
                []
                if parameter.default is parameter.empty or callable(parameter.default)
                else [parameter.default]
            )
            hint = typing.get_args(
                type_of_example([item for item in items if type(item) is not object] or [0])
            )[0]
            return types.shape(tuple[hint, ...] if is_star else hint, scope)
        if is_star:
            annotation = parameter.annotation
            return None if annotation is parameter.empty else types.shape(tuple[annotation, ...], scope)  # type: ignore[valid-type]
        own = ((typing.Self, types.shape(self.owner, scope)),) if self.owner else ()
        return types.parameter(parameter, {**vars(self.owner), **scope} if self.owner else scope, own)

    def _receiver(self) -> Shape:
        """The classes whose instances run this very method."""
        assert self.owner is not None
        name, types = self.qualname.rpartition(".")[2], self.types
        if hasattr(self.owner, "__members__") and self.owner.__members__:
            return types.shape(self.owner, {})
        classes, stored = types.subclasses(self.owner), inspect.getattr_static(self.owner, name, None)
        classes = [cls for cls in classes if inspect.getattr_static(cls, name, None) is stored] or classes
        if not classes:
            raise InputError(f"{self.qualname}: no imported class implements {self.owner.__qualname__}")
        return types.union([types.exactly(cls) for cls in classes], self.owner.__qualname__)
