"""The sequences of calls that a client of a Micro-SVM library can make, for `svm.engine.construct`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from svm.ir.builder import Builder
from svm.ir.function import Function as Code
from svm.ir.instructions import Intrinsic
from svm.ir.source import Span
from svm.languages.spec.construct.goal import Matcher, one_object
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model import nodes, types
from svm.languages.spec.model.context import Function, GlobalContext
from svm.languages.spec.model.literals import show
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.model.types import Container, ObjectType, StructureType, ValueType
from svm.languages.spec.runtime.intrinsics import Runtime
from svm.languages.spec.runtime.unknowns import kind_of
from svm.languages.spec.statements.operations import SIGNATURES
from svm.machine.memory import Slot, slot
from svm.machine.program import Recipe
from svm.machine.signals import Invoke
from svm.machine.state import ExecutionState
from svm.machine.svm import SVM
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.references import Ref
from svm.terms.term import Value

_HELD: Slot[tuple[Ref, ...]] = slot("held objects", ())
_STEPS: Slot[tuple[Step, ...]] = slot("steps", ())
_MATCHED: Slot[dict[str, Value]] = slot("matched objects", {})
"""The object that stands for each id of the wanted state."""
_CONSTRUCTORS = ("<ctor", "<init>", "__init__")
_CHANGES = {name for each in SIGNATURES.values() for name, letters in each.items() if letters.endswith(">")}


class Action(NamedTuple):
    """What a client can do: make an object, with its constructor if it has one, or call a function."""

    makes: ObjectType | None
    function: Function | None
    receiver: str | None = None
    """For a method, the exact type that it runs on."""


class Step(NamedTuple):
    action: Action
    operands: tuple[Value, ...]
    """The arguments of a call, or the keys and items of a container."""
    result: Value


def _is_constructor(function: Function) -> bool:
    return not function.is_static and function.original_name.startswith(_CONSTRUCTORS)


class Client:
    """Makes the recipes whose paths are the sequences of calls that might build a wanted heap.

    A client holds the globals' objects, what it made, and what calls returned to it; it can pass no others.
    Each choice of an action or of an object is a fork, so only the actions that could be of use are offered.
    """

    def __init__(
        self, context: GlobalContext, runtime: Runtime, start: ProgramState, wanted: ProgramState, span: Span
    ) -> None:
        """The calls begin with the heap `start`. They are placed at `span`."""
        self._context, self._runtime, self._span = context, runtime, span
        self._start_state = start
        self._global_types = {name: variable.type for name, variable in context.global_variables.items()}
        self._wanted = wanted
        self._heap = self._runtime.heap
        self._hierarchy = self._heap.hierarchy
        self._start = self._heap.unknowns.start
        # The kinds of object that a client has a use for: the expected ones, and those that calls take.
        self._passed = {kind_of(item.type) for item in wanted.expected_objects.values()}
        self._actions = self._useful_actions()

    def _useful_actions(self) -> list[Action]:
        """The actions on the wanted kinds of object, then on the kinds that those take or are returned by."""
        functions = [each for each in self._context.functions.values() if each.implementation]
        changing = self._changing(functions)
        actions = [
            Action(None, each) for each in functions if each.is_static and self._matters(each, changing)
        ]
        passed = self._passed
        kinds = dict.fromkeys(kind_of(item.type) for item in self._wanted.objects.values())
        passed.update(self._receivers_giving(functions, kinds))
        items = self._item_kinds()
        done: set[ObjectType] = set()
        while True:
            for action in actions:
                passed.update(*map(self._heap.unknowns.kinds, self._references_of(action)))
            if any(isinstance(kind, Container) for kind in passed):
                passed |= items
            kinds.update(dict.fromkeys(sorted(passed, key=str)))
            fresh = [k for k in kinds if k not in done and (isinstance(k, StructureType) or k in passed)]
            if not fresh:
                return actions
            done.update(fresh)
            actions += [action for kind in fresh for action in self._actions_on(kind, changing)]

    def _receivers_giving(
        self, functions: list[Function], kinds: Collection[ObjectType]
    ) -> Iterator[ObjectType]:
        """The structures with a method that may return an object of one of these kinds."""
        for function in functions:
            result = function.result_type
            gives = isinstance(result, types.Ref) and not self._heap.unknowns.kinds(result).isdisjoint(kinds)
            if function.structure is not None and not function.is_static and gives:
                yield from map(StructureType, self._hierarchy.family(function.structure))

    def _item_kinds(self) -> set[ObjectType]:
        """The kinds of object that the wanted containers hold."""
        objects, kinds = self._wanted.objects, set[ObjectType]()
        for item in objects.values():
            if isinstance(item.type, Container) and any(isinstance(t, types.Ref) for t in item.type.items):
                held = (
                    value for value, type_ in item.contents(self._hierarchy) if isinstance(type_, types.Ref)
                )
                kinds.update(kind_of(objects[str(name)].type) for name in held if name)
        return kinds

    @staticmethod
    def _references_of(action: Action) -> Iterator[types.Ref]:
        if action.function is not None:
            taken = list(action.function.parameters.values())[0 if action.function.is_static else 1 :]
            yield from (type_ for type_ in taken if isinstance(type_, types.Ref))

    @staticmethod
    def _matters(function: Function, changing: set[str]) -> bool:
        return function.full_name in changing or isinstance(function.result_type, types.Ref)

    def _changing(self, functions: list[Function]) -> set[str]:
        """The functions that may change the heap or a global."""
        changing: set[str] = set()
        callers: dict[str, list[str]] = {name: [] for name in self._context.functions}
        for function in functions:
            body = function.implementation.body if function.implementation else []
            for node in (node for chain in nodes.all_chains(body) for node in chain):
                if isinstance(node, nodes.CallStatic) and node.function in callers:
                    callers[node.function].append(function.full_name)
                elif isinstance(node, nodes.CallVirtual):
                    for callee in self._hierarchy.dispatch(node.structure, node.method).values():
                        callers[callee.full_name].append(function.full_name)
                elif isinstance(node, nodes.BasicBlock) and any(map(_has_effect, node.instructions)):
                    changing.add(function.full_name)
        pending = list(changing)
        while pending:
            fresh = set(callers[pending.pop()]) - changing
            changing |= fresh
            pending += fresh
        return changing

    def _actions_on(self, kind: ObjectType, changing: set[str]) -> Iterator[Action]:
        hierarchy = self._hierarchy
        if isinstance(kind, Container):
            yield Action(kind, None)
            return
        if hierarchy.is_abstract(kind.name):
            return
        declared = [list(hierarchy.own_methods(owner).values()) for owner in hierarchy.lineage(kind.name)]
        made_by = (
            [each for each in own if _is_constructor(each) and each.implementation] for own in declared
        )
        constructors = next(filter(None, made_by), [])
        yield from [Action(kind, each) for each in constructors] or [Action(kind, None)]
        for name in dict.fromkeys(each.original_name for own in declared for each in own):
            method = hierarchy.body_of(kind.name, name)
            if method is not None and not _is_constructor(method) and self._matters(method, changing):
                yield Action(None, method, kind.name)

    def recipe(self, calls: int) -> Recipe:
        out = Builder(span=self._span)
        out.apply(Intrinsic(lambda svm: self._runtime.install(svm, self._start_state, self._global_types)))
        for position in range(calls):
            action = out.apply(Intrinsic(partial(self._pick, is_last=position == calls - 1)))
            operands = out.apply(Intrinsic(self._operands), action)
            out.apply(
                Intrinsic(self._record),
                action,
                operands,
                out.apply(Intrinsic(self._perform), action, operands),
            )
        out.return_(out.apply(Intrinsic(self._postcondition)))
        body = out.finish()
        return Recipe(Code("<client>", self._span, lambda: body, hidden=True), self._statements)

    def _held(self, svm: SVM) -> list[Ref]:
        held = [*self._start, *svm.get(_HELD)]
        return [each for each in held if self._heap.is_freed(svm, each) is not True]

    def _pick(self, svm: SVM, is_last: bool) -> Action:
        held = {kind_of(each.type) for each in self._held(svm)}
        expected = {kind_of(item.type) for item in self._wanted.expected_objects.values()}

        def is_possible(action: Action) -> bool:
            if action.makes is None:
                return action.receiver is None or StructureType(action.receiver) in held
            if action.makes in expected:
                return True
            # Any other object is of use only to a later call, unless its constructor does something.
            return action.function is not None or (not is_last and action.makes in self._passed)

        actions = list(filter(is_possible, self._actions))
        if not actions:
            svm.drop("no call is of use")
        return actions[svm.choose(len(actions), "action")]

    def _argument(self, svm: SVM, type_: ValueType) -> Value:
        if not isinstance(type_, types.Ref):
            return self._heap.fresh(svm, "argument", type_)
        options = [*(each for each in self._held(svm) if self._hierarchy.fits(each.type, type_)), None]
        return options[svm.choose(len(options), "object")]

    def _lengths(self, kind: Container) -> list[int]:
        """The lengths to try for a new container.

        One that is passed to a call may be copied into one of another kind, or only read, so it gets more.
        """
        wanted = [item for item in self._wanted.objects.values() if isinstance(item.type, Container)]
        kinds = self._heap.unknowns.kinds
        if any(kind in kinds(type_) for action in self._actions for type_ in self._references_of(action)):
            return sorted({0, 1, 2, *(len(item.state) for item in wanted)})
        return sorted({len(item.state) for item in wanted if kind_of(item.type) == kind}) or [0]

    def _operands(self, svm: SVM, action: Action) -> tuple[Value, ...]:
        if action.function is None:
            if not isinstance(action.makes, Container):
                return ()
            lengths = self._lengths(action.makes)
            length = lengths[svm.choose(len(lengths), "length")]
            return tuple(self._argument(svm, type_) for type_ in action.makes.items * length)
        parameters = list(action.function.parameters.values())
        first: list[Value] = []
        if action.makes is not None:
            first = [svm.create_object(action.makes)]
        elif action.receiver is not None:
            receivers = [each for each in self._held(svm) if each.type == StructureType(action.receiver)]
            first = [receivers[svm.choose(len(receivers), "object")]]
            svm.assume(not_(self._heap.is_freed(svm, first[0])))
        rest = [self._argument(svm, type_) for type_ in parameters[len(first) :]]
        return (*first, *rest)[: len(parameters)]

    def _perform(self, svm: SVM, action: Action, operands: tuple[Value, ...]) -> Value:
        if action.function is not None:
            return Invoke(self._runtime.functions[action.function.full_name], operands)
        assert action.makes is not None
        made = svm.create_object(action.makes)
        if isinstance(action.makes, Container):
            self._runtime.fill(svm, made, _rows(operands, action.makes))
        return made

    def _record(self, svm: SVM, action: Action, operands: tuple[Value, ...], result: Value) -> None:
        if action.function is not None and action.makes is not None:
            result = operands[0] if operands else None
        elif action.function is not None:
            is_reference = isinstance(action.function.result_type, types.Ref)
            result = one_object(svm, result) if is_reference else None
        is_new = type(result) is Ref and result not in self._held(svm)
        if is_new:
            svm.set(_HELD, (*svm.get(_HELD), result))
        svm.set(_STEPS, (*svm.get(_STEPS), Step(action, operands, result if is_new else None)))

    def _postcondition(self, svm: SVM) -> Value:
        matcher = Matcher(self._runtime, svm, self._wanted)
        condition = matcher.condition(self._global_types, self._held(svm))
        svm.set(_MATCHED, matcher.instances)
        return condition

    def _statements(self, state: ExecutionState, model: Model) -> tuple[str, ...]:
        matched = state.memory.get(_MATCHED)
        names: dict[Value, str] = {
            None: "null",
            **dict(zip(self._start, self._start_state.objects, strict=True)),
        }
        counts: Counter[str] = Counter()

        def text(value: Value, type_: ValueType) -> str:
            return names[value] if isinstance(type_, types.Ref) else show(model.evaluate(value), type_)

        lines = []
        for action, operands, result in state.memory.get(_STEPS):
            target = ""
            if result is not None:
                word = (
                    result.type.kind
                    if isinstance(result.type, Container)
                    else result.type.name.rpartition(".")[2].lower()
                )
                counts[word] += 1
                names[result] = f"{word}{counts[word]}"
                target = f"{names[result]} = "
            if isinstance(action.makes, Container):
                rows = [
                    ": ".join(map(text, row, action.makes.items)) for row in _rows(operands, action.makes)
                ]
                lines.append(f"{target}new {action.makes} {{{', '.join(rows)}}}")
            else:
                parameters = action.function.parameters.values() if action.function else ()
                lines.append(target + _call_text(action, list(map(text, operands, parameters))))
        for name in self._wanted.expected_objects:
            if matched[name] in names:
                lines.append(f"// {name} is {names[matched[name]]}")
        return tuple(lines)


def _has_effect(instruction: ins.Instruction) -> bool:
    if isinstance(instruction, ins.VariableWrite):
        return not instruction.is_local
    if isinstance(
        instruction, ins.ArrayOperation | ins.SetOperation | ins.MapOperation | ins.TransformOperation
    ):
        return instruction.operation in _CHANGES
    return isinstance(instruction, ins.FieldWrite | ins.FreeInstance)


def _rows(operands: tuple[Value, ...], container: Container) -> list[list[Value]]:
    width = len(container.items)
    return [list(operands[start : start + width]) for start in range(0, len(operands), width)]


def _call_text(action: Action, arguments: list[str]) -> str:
    function = action.function
    if function is None or action.makes is not None:
        which = "" if function is None or function.original_name == "<ctor>" else f".{function.original_name}"
        return f"new {action.makes}{which}({', '.join(arguments[1:])})"
    if function.is_static or not arguments:
        return f"{function.full_name}({', '.join(arguments)})"
    return f"{arguments[0]}.{function.original_name}({', '.join(arguments[1:])})"
