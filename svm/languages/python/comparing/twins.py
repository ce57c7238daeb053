"""Gives the old version the new one's inputs, made of its own classes."""

from __future__ import annotations

import copy
import enum
import functools
import inspect
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.graph import Items, Node, global_name
from svm.languages.python.inputs.defaults import Defaulted, declared_shape
from svm.languages.python.target.callee import Callee, Input, Pinned
from svm.languages.python.values.base import MISSING, Sentinel, force, is_plain
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value

OMITTED: Any = Sentinel("left out")
_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Omittable(Defaulted):
    """An argument that a call may leave out, in which case each version has its own default."""

    def __init__(self, declared: Shape, own_default: Any) -> None:
        super().__init__(declared, OMITTED)
        self.own_default = own_default

    def create(self, svm: SVM, place: Place) -> Value:
        value = super().create(svm, place)
        return force(svm, self.own_default) if value is OMITTED else value

    def current(self, view: View, place: Place) -> Any:
        value = super().current(view, place)
        return view.concrete(self.own_default) if value is OMITTED else value

    def settled(self, known: Callable[[Value], Value], place: Place) -> tuple[Value, ...]:
        return ()

    def identical(self, place: Place, other: Value) -> Value:
        return None


class Twins:
    """Finds the old version's namesake of each class and function of the new one."""

    def __init__(self, old: Callee, new: Callee) -> None:
        self._old, self._new = old, new
        self._old_loaded, self._new_loaded = old.types.loaded, new.types.loaded
        self._shapes: dict[Shape, Shape] = {}

    def share_inputs(self) -> None:
        """Leave both versions the inputs that both take. Others must have defaults."""
        old, new = self._old, self._new
        if (old.how, old.drive in ("await", "async list")) != (new.how, new.drive in ("await", "async list")):
            raise InputError("the two versions are not called in the same way")
        pairs = [(one, self._parameter_for(one)) for one in new.inputs]
        shared = [(one, theirs) for one, theirs in pairs if theirs is not None]
        for callee, given in (
            (new, [one.name for one, _ in shared]),
            (old, [each.name for _, each in shared]),
        ):
            needed = [each.name for each in callee.parameters if _is_needed(each) and each.name not in given]
            if needed:
                raise InputError(f"only the {'new' if callee is new else 'old'} version takes {needed[0]}")
        new.inputs, old.inputs, has_gap = [], [], False
        for one, theirs in pairs:
            has_gap |= theirs is None
            if theirs is not None:
                is_by_name = has_gap and one.kind is inspect.Parameter.POSITIONAL_OR_KEYWORD
                self._share(one._replace(kind=inspect.Parameter.KEYWORD_ONLY) if is_by_name else one, theirs)

    def _parameter_for(self, one: Input) -> inspect.Parameter | None:
        """The old version's parameter that a caller's argument goes to. One that was only renamed counts."""
        names = [each.name for each in self._new.parameters]
        by_name = next((each for each in self._old.parameters if each.name == one.name), None)
        if one.kind is inspect.Parameter.KEYWORD_ONLY or by_name is not None:
            return by_name
        if one.kind not in _BY_POSITION:
            return next((each for each in self._old.parameters if each.kind is one.kind), None)
        position = names.index(one.name)
        there = self._old.parameters[position : position + 1]
        return next((each for each in there if each.kind in _BY_POSITION and each.name not in names), None)

    def _share(self, one: Input, theirs: inspect.Parameter) -> None:
        ours = next(each for each in self._new.parameters if each.name == one.name)
        if one.kind is ours.KEYWORD_ONLY and theirs.kind in _BY_POSITION:
            self._new.types.left_out[f"only the old version takes {one.name} at its position"] = None
        if _is_needed(ours) and not _is_needed(theirs):
            self._new.types.left_out[f"only the old version can be called without {one.name}"] = None
        defaults = ours.default, theirs.default
        are_alike = all(map(is_plain, defaults)) and repr(defaults[0]) == repr(defaults[1])
        defaults_differ = not are_alike and not any(each is ours.empty for each in defaults)
        if defaults_differ and ours.kind is ours.POSITIONAL_ONLY:
            self._new.types.left_out[f"{one.name} was always given, though its default may have changed"] = (
                None
            )
        if not defaults_differ or ours.kind is ours.POSITIONAL_ONLY or isinstance(one.shape, Pinned):
            shapes = one.shape, self.twin(one.shape)
        else:
            declared = declared_shape(one.shape)
            shapes = Omittable(declared, ours.default), Omittable(self.twin(declared), theirs.default)
        self._new.inputs.append(one._replace(shape=shapes[0]))
        self._old.inputs.append(one._replace(shape=shapes[1]))

    def twin(self, value: Any) -> Any:
        """A shape, or the description of a value, with the old version's classes in it."""
        kind = type(value)
        if isinstance(value, Shape):
            return self._twin_shape(value)
        if isinstance(value, type | enum.Enum | FunctionType) and (name := global_name(value)):
            return self._namesake(value, *name)
        if kind in (Instance, Items):
            twin = copy.copy(value)
            for field in ("cls", "args", "kwargs", "fields", "later") if kind is Instance else ("items",):
                setattr(twin, field, self.twin(getattr(value, field)))
            return twin
        if isinstance(value, tuple):
            items = [self.twin(item) for item in value]
            is_same = self.twin(kind) is kind and all(map(lambda one, other: one is other, items, value))
            return value if is_same else tuple.__new__(self.twin(kind), items)
        if kind is list:
            return [self.twin(item) for item in value]
        return {self.twin(key): self.twin(item) for key, item in value.items()} if kind is dict else value

    def _twin_shape(self, shape: Shape) -> Shape:
        """The copy names its unknowns as the original does. One with no class to replace is shared."""
        if shape not in self._shapes:
            if not self._holds_own_classes(shape):
                return shape
            self._shapes[shape] = twin = copy.copy(shape)
            for name, part in list(vars(shape).items()):
                is_late = name in ("_members", "_items", "_later") and isinstance(part, _CALLABLES)
                setattr(twin, name, self._late(part) if is_late else self.twin(part))
        return self._shapes[shape]

    def _late(self, parts: Callable[[], Any]) -> Callable[[], Any]:
        return lambda: self.twin(parts())

    def _holds_own_classes(self, shape: Shape) -> bool:
        seen = [shape]
        for each in seen:
            if isinstance(each, Pinned) or any(self.twin(cls) is not cls for cls in _classes_of(each)):
                return True
            parts = (*each.parts(), *getattr(each, "given", ()), each.resolved())
            seen += [part for part in dict.fromkeys(parts) if part not in seen]
        return False

    def _namesake(self, value: Any, module_name: str, name: str) -> Any:
        found = self._find(*self._renamed(module_name, name))
        return value if found is MISSING else found

    def _find(self, module_name: str, name: str) -> Any:
        found: Any = self._old_loaded.world.module(module_name) or MISSING
        for part in name.split("."):
            found = MISSING if found is MISSING else getattr(found, part, MISSING)
        return found

    def _renamed(self, module_name: str, name: str) -> tuple[str, str]:
        old, new = self._old, self._new
        if old.owner and new.owner and (module_name, name) == (new.owner.__module__, new.owner.__qualname__):
            return old.owner.__module__, old.owner.__qualname__
        old_module = self._old_loaded.module.__name__
        is_moved = (
            module_name == self._new_loaded.module.__name__ and self._find(old_module, name) is not MISSING
        )
        return old_module if is_moved else module_name, name

    def old_graph(self, graph: Node) -> Node:
        """A witness's graph as a call of the old version."""
        call = {key: part for key, part in graph["call"].items() if key != "words"}
        is_driven = self._old.drive != self._new.drive
        call |= {"function": self._old.path} | ({"drive": self._old.drive} if is_driven else {})
        return graph | {key: self._renamed_in(graph[key]) for key in ("inputs", "objects")} | {"call": call}

    def _renamed_in(self, node: Any) -> Any:
        if type(node) is list:
            return [self._renamed_in(item) for item in node]
        if type(node) is not dict:
            return node
        if node.get("_") == "global":
            return node | dict(
                zip(("module", "name"), self._renamed(node["module"], node["name"]), strict=True)
            )
        return {key: self._renamed_in(item) for key, item in node.items()}


_CALLABLES = (FunctionType, MethodType, functools.partial)


def _classes_of(shape: Shape) -> list[type]:
    return [*shape.classes, *(each for each in getattr(shape, "options", ()) if isinstance(each, type))]


def _is_needed(parameter: inspect.Parameter) -> bool:
    is_starred = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not is_starred
