"""The sequences of public calls that might build a witness's bare objects, for `svm.engine.construct`."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from attrs import evolve

from svm.errors import InputError
from svm.ir.builder import Builder
from svm.ir.function import Function
from svm.ir.instructions import Intrinsic
from svm.languages.python.construct.goal import WantedObjects
from svm.languages.python.host.child import ChildStopped, in_child
from svm.languages.python.host.rendering import Names, Renderer, Unwritable
from svm.languages.python.host.witness import source_text
from svm.languages.python.inputs.basic import Unknown
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.runtime.calls import call
from svm.languages.python.target import harness
from svm.languages.python.values.base import force
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.memory import Slot, slot
from svm.machine.program import Program, Recipe, Witness
from svm.machine.state import ExecutionState
from svm.machine.svm import SVM
from svm.terms.model import Model
from svm.terms.references import Ref
from svm.terms.term import Value

_HELD: Slot[tuple[Ref, ...]] = slot("held objects", ())
"""The objects that the calls so far have given the client."""
_STEPS: Slot[tuple[Step, ...]] = slot("steps", ())
_ROOTS: Slot[tuple[Ref, ...]] = slot("roots", ())
"""The held objects that stand for the witness's inputs."""
T = TypeVar("T")
_RUN_SECONDS = 5.0
_PUBLIC_DUNDERS = (
    "__call__",
    "__setitem__",
    "__delitem__",
    "__iadd__",
    "__isub__",
    "__add__",
    "__sub__",
    "__neg__",
)


class Parameter(NamedTuple):
    declared: inspect.Parameter
    shape: Shape
    classes: Sequence[type]
    """An object of one of these that an earlier call gave will do too."""


class Action(NamedTuple):
    """A constructor, which has no `name`, or a public method or property setter of a class."""

    cls: type
    name: str | None
    callable: Any
    parameters: tuple[Parameter, ...]
    has_receiver: bool = False
    is_setter: bool = False


class Argument(NamedTuple):
    """An object that an earlier call gave, or else a new input at `place`."""

    held: Ref | None
    place: Place


class Step(NamedTuple):
    action: Action
    receiver: Ref | None
    arguments: tuple[Argument, ...]
    result: Ref | None = None


class Client:
    """Makes the recipes whose paths are the sequences of public calls on a witness's classes.

    Each choice of an action or of an object is a fork. A sequence is reported only once CPython has run it
    and has built objects that equal the wanted ones.
    """

    def __init__(self, program: Program, types: Types, witness: Witness) -> None:
        self._program = program
        self._loaded = types.loaded
        self._witness = witness
        self._names = Names(self._loaded)
        try:
            self._wanted = WantedObjects(witness.graph, self._names)
        except Unwritable as error:
            raise InputError(f"its objects cannot be compared: {error}") from None
        options = evolve(program.options, objects="constructed")
        self._types = Types(self._loaded, options, harness.Specimens(program), types.learning.knowledge)
        self._types.hints |= types.hints
        self._classes = list(dict.fromkeys(self._wanted.classes.values()))
        self._actions = [action for cls in self._classes for action in self._actions_on(cls)]

    def _actions_on(self, cls: type) -> Iterator[Action]:
        maker = cls.__init__ if cls.__init__ is not object.__init__ else cls.__new__  # type: ignore[misc]
        candidates: list[tuple[Action, Any, int]] = [(Action(cls, None, cls, ()), maker, 1)]
        for name in dir(cls):
            stored = inspect.getattr_static(cls, name, None)
            if name.startswith("_") and name not in _PUBLIC_DUNDERS:
                continue
            if isinstance(stored, classmethod | staticmethod):
                action = Action(cls, name, stored.__get__(None, cls), ())
                candidates.append((action, stored.__func__, int(isinstance(stored, classmethod))))
            elif isinstance(stored, property) and stored.fset is not None:
                candidates.append((Action(cls, name, stored.fset, (), True, True), stored.fset, 1))
            elif inspect.isfunction(stored) and not inspect.isgeneratorfunction(stored):
                candidates.append((Action(cls, name, stored, (), True), stored, 1))
        for action, function, skipped in candidates:
            if not inspect.iscoroutinefunction(function):
                yield action._replace(parameters=tuple(self._parameters(cls, function, skipped)))

    def _parameters(self, cls: type, function: Any, skipped: int) -> Iterator[Parameter]:
        if not inspect.isfunction(function):
            return
        types = self._types
        scope = {**types.scope_of(cls), **getattr(inspect.unwrap(function), "__globals__", {})}
        for parameter in list(inspect.signature(function).parameters.values())[skipped:]:
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            hint = types.hints.get(f"{cls.__name__}.{parameter.name}")
            shape = types.parameter(parameter, scope) if hint is None else types.shape(hint, scope)
            if shape is not None and not isinstance(shape, Unknown):
                yield Parameter(parameter, shape, shape.classes)
            elif parameter.default is parameter.empty or parameter.default is None:
                # With no type to go by, it may be anything that the wanted objects hold.
                scalars = [types.shape(each, scope) for each in (*(self._wanted.scalars or [int]), None)]
                yield Parameter(parameter, types.union(scalars), self._classes)

    def recipe(self, calls: int) -> Recipe:
        span, wanted = self._program.function.span, self._wanted
        out = Builder(span=span)
        for position in range(calls):
            step = out.apply(Intrinsic(partial(self._pick, position=position)))
            result = out.apply(Intrinsic(force), out.apply(Intrinsic(self._perform), step))
            out.apply(Intrinsic(self._record), step, result)
        roots = [out.apply(Intrinsic(partial(self._root, key=key))) for key in wanted.roots]
        scope = self._names.namespace
        out.return_(
            out.call(
                harness.compile_expression(wanted.condition, list(wanted.roots.values()), scope, True), *roots
            )
        )
        body = out.finish()
        return Recipe(Function("<client>", span, lambda: body, hidden=True), self._statements)

    @staticmethod
    def _one_of(svm: SVM, options: list[T]) -> T:
        if not options:
            svm.drop("no object fits")
        return options[svm.choose(len(options), "client")]

    def _pick(self, svm: SVM, position: int) -> Step:
        held = svm.get(_HELD)
        kinds = {each.type for each in held}
        action = self._one_of(
            svm, [each for each in self._actions if not each.has_receiver or each.cls in kinds]
        )
        receiver = (
            self._one_of(svm, [each for each in held if each.type is action.cls])
            if action.has_receiver
            else None
        )
        arguments = []
        for parameter, _, classes in action.parameters:
            fitting = [each for each in held if each.type in classes]
            place = Place(f"call{position}.{action.cls.__name__}.{action.name}.{parameter.name}")
            arguments.append(Argument(self._one_of(svm, [*fitting, None]), place))
        return Step(action, receiver, tuple(arguments))

    @staticmethod
    def _split(step: Step, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """The positional and the keyword arguments of a step.

        Arguments go by name from the first one that has a default, since one before may be left out.
        """
        args: list[Any] = []
        keywords: dict[str, Any] = {}
        for (parameter, _, _), value in zip(step.action.parameters, values, strict=True):
            by_name = parameter.kind is parameter.KEYWORD_ONLY or parameter.default is not parameter.empty
            if by_name and parameter.kind is not parameter.POSITIONAL_ONLY:
                keywords[parameter.name] = value
            else:
                args.append(value)
        return args, keywords

    def _perform(self, svm: SVM, step: Step) -> Value:
        shapes = [each.shape for each in step.action.parameters]
        values = [
            each.held or shape.value(each.place) for each, shape in zip(step.arguments, shapes, strict=True)
        ]
        args, keywords = self._split(step, values)
        return call(svm, step.action.callable, [step.receiver, *args] if step.receiver else args, keywords)

    def _record(self, svm: SVM, step: Step, result: Value) -> None:
        if type(result) is Ref and result.type in self._classes and result not in svm.get(_HELD):
            svm.set(_HELD, (*svm.get(_HELD), result))
            step = step._replace(result=result)
        svm.set(_STEPS, (*svm.get(_STEPS), step))

    def _root(self, svm: SVM, key: str) -> Value:
        chosen = self._one_of(
            svm, [each for each in svm.get(_HELD) if each.type is self._wanted.classes[key]]
        )
        svm.set(_ROOTS, (*svm.get(_ROOTS), chosen))
        return chosen

    def _statements(self, state: ExecutionState, model: Model) -> tuple[str, ...] | None:
        if not self._wanted.roots:
            return tuple(f"{name} = {text}" for name, text in self._witness.inputs.items())
        view, naming = View(state.memory, model.evaluate), Renderer({}, [], self._names)
        variables: dict[Ref | None, str] = {}
        lines = []
        for step in state.memory.get(_STEPS):
            texts = [
                variables.get(each.held) or source_text(self._loaded, view.input(shape, each.place))
                for each, (_, shape, _) in zip(step.arguments, step.action.parameters, strict=True)
            ]
            lines.append(self._call_text(step, variables.get(step.receiver), texts))
            if step.result is not None:
                variables[step.result] = naming.variable(step.result.type.__name__.lower().strip("_"))
                lines[-1] = f"{variables[step.result]} = {lines[-1]}"
        roots = dict(
            zip(self._wanted.roots, map(variables.__getitem__, state.memory.get(_ROOTS)), strict=True)
        )
        if not self._really_builds(lines, roots):
            return None
        labels = self._wanted.labels
        return (*lines, *(f"# {labels[key]} is {name}" for key, name in roots.items() if key in labels))

    def _call_text(self, step: Step, receiver: str | None, texts: list[str]) -> str:
        action = step.action
        owner = receiver or self._names.refer(action.cls.__module__, action.cls.__qualname__)
        if action.is_setter:
            return f"{owner}.{action.name} = {texts[0]}"
        args, keywords = self._split(step, texts)
        arguments = ", ".join([*args, *(f"{name}={text}" for name, text in keywords.items())])
        return f"{owner}{'' if action.name is None else '.' + action.name}({arguments})"

    def _really_builds(self, lines: list[str], roots: dict[str, str]) -> bool:
        loaded, wanted = self._loaded, self._wanted

        def job(refusals: list[str]) -> bool:
            scope = dict(vars(loaded.module))
            try:
                with loaded.world.active():
                    exec("\n".join(lines), scope)
                    scope |= {wanted.roots[key]: scope[name] for key, name in roots.items()}
                    return bool(eval(wanted.condition, scope)) and not refusals
            except Exception:
                return False

        try:
            return bool(in_child(job, _RUN_SECONDS))
        except ChildStopped:
            return False
