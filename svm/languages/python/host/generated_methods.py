"""Source for the methods that dataclasses and named tuples generate, rebuilt from their fields."""

from __future__ import annotations

import dataclasses
import sys
from types import FunctionType
from typing import Any

from svm.languages.python.host.signatures import signature_of

_COMPARISONS = {"__eq__": "==", "__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}


def generated_source(function: FunctionType, cls: Any) -> tuple[str, dict[str, Any]] | None:
    """The text of a function equivalent to this method of the class, and its globals.

    The caller adds `_printing_`, the guard against an object that holds itself.
    """
    made = getattr(function, "__wrapped__", function) if function.__name__ == "__repr__" else function
    if not isinstance(made, FunctionType) or made.__code__.co_filename != "<string>":
        return None
    scope: dict[str, Any] = {"_owner_": cls, "_set_": object.__setattr__, "_new_": tuple.__new__}
    if issubclass(cls, tuple) and "_fields" in vars(cls) and function.__name__ == "__new__":
        body = [f"return _new_(_cls, ({''.join(f'{name}, ' for name in made.__code__.co_varnames[1:])}))"]
    elif "__dataclass_fields__" in vars(cls) and function.__qualname__.split(".")[-2:-1] == [cls.__name__]:
        body = _dataclass_method(cls, made, scope)
    else:
        return None
    if not scope.keys().isdisjoint(made.__code__.co_varnames):
        return None
    header = f"def {function.__name__}({_parameters(made)}):"
    return ("\n    ".join([header, *body]), scope) if body else None


def _parameters(function: FunctionType) -> str:
    code = function.__code__
    names = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    if code.co_kwonlyargcount:
        names.insert(code.co_argcount, "*")
    return ", ".join(names)


def _dataclass_method(cls: Any, function: FunctionType, scope: dict[str, Any]) -> list[str]:
    """The lines of a generated method's body; empty if it is not one that we know."""
    name, fields = function.__name__, dataclasses.fields(cls)
    if name == "__init__":
        return _initializer(cls, function, scope)
    if name in _COMPARISONS:
        return _comparison(name, [field for field in fields if field.compare])
    if name == "__hash__":
        hashed = [field for field in fields if (field.compare if field.hash is None else field.hash)]
        return [f"return hash({_tuple('self', hashed)})"]
    if name == "__repr__":
        shown = ", ".join(f"{field.name}={{self.{field.name}!r}}" for field in fields if field.repr)
        return [
            "with _printing_(self) as is_nested:",
            f"    return '...' if is_nested else f'{{self.__class__.__qualname__}}({shown})'",
        ]
    if name in ("__setattr__", "__delattr__"):
        scope["_frozen_"] = dataclasses.FrozenInstanceError
        # With `slots=True` the class is made anew, and the method may still refer to the first one.
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        scope["_owner_"] = cells["cls"].cell_contents if "cls" in cells else cls
        verb, arguments = ("assign to", "name, value") if name == "__setattr__" else ("delete", "name")
        return [
            f"if type(self) is _owner_ or name in {tuple(field.name for field in fields)!r}:",
            f"    raise _frozen_(f'cannot {verb} field {{name!r}}')",
            f"super(_owner_, self).{name}({arguments})",
        ]
    return []


def _comparison(name: str, fields: list[dataclasses.Field[Any]]) -> list[str]:
    test = "if other.__class__ is not self.__class__: return NotImplemented"
    if name == "__eq__" and sys.version_info >= (3, 13):
        same = [f"self.{field.name} == other.{field.name}" for field in fields]
        return ["if self is other: return True", test, f"return {' and '.join(same) or True}"]
    return [test, f"return {_tuple('self', fields)} {_COMPARISONS[name]} {_tuple('other', fields)}"]


def _tuple(owner: str, fields: list[dataclasses.Field[Any]]) -> str:
    return f"({''.join(f'{owner}.{field.name}, ' for field in fields)})"


def _initializer(cls: Any, function: FunctionType, scope: dict[str, Any]) -> list[str]:
    this, parameters = function.__code__.co_varnames[0], signature_of(function).parameters
    lines, stored = ["pass"], dataclasses.fields(cls)
    for field in stored:
        name = value = field.name
        if field.default_factory is not dataclasses.MISSING:
            scope[f"_make_{name}"], value = field.default_factory, f"_make_{name}()"
            if field.init:
                scope["_absent_"] = parameters[name].default
                value = f"{value} if {name} is _absent_ else {name}"
        elif not field.init:
            if field.default is dataclasses.MISSING or "__slots__" not in vars(cls):
                continue
            value = f"_default_{name}"
            scope[value] = field.default
        frozen = cls.__dataclass_params__.frozen
        lines.append(f"_set_({this}, {name!r}, {value})" if frozen else f"{this}.{name} = {value}")
    if "__post_init__" in function.__code__.co_names:
        passed = [name for name, field in cls.__dataclass_fields__.items() if field not in stored]
        lines.append(f"{this}.__post_init__({', '.join(name for name in passed if name in parameters)})")
    return lines
