"""Turns a function's nodes into statements, and checks on the way that its stack is balanced."""

from __future__ import annotations

from collections import defaultdict
from typing import TypeAlias

from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model import nodes
from svm.languages.spec.model.context import Function, GlobalContext
from svm.languages.spec.model.literals import Literal, value_of
from svm.languages.spec.model.trampoline import Task, run
from svm.languages.spec.model.types import Ref, boolean, erase, reference
from svm.languages.spec.statements import operations, tree
from svm.languages.spec.statements.operations import convert
from svm.languages.spec.statements.stack import Flow, StackReader, Symbols
from svm.languages.spec.statements.tree import Expr

# Where a Break (True) or a Continue (False) of one loop id may land.
_JumpKey: TypeAlias = tuple[bool, Literal]
# None is a flow that has ended.
_Rest: TypeAlias = Task[Flow | None]


def structure_program(context: GlobalContext) -> dict[str, tree.Body]:
    symbols = Symbols(context)
    return {
        name: _Structurer(symbols, function).body(function.implementation.body)
        for name, function in context.functions.items()
        if function.implementation is not None
    }


class _Target:
    def __init__(self, name: str) -> None:
        self.label = tree.Label(name)
        self.arrivals: list[Flow] = []


def _marker_key(node: nodes.Node) -> _JumpKey | None:
    if isinstance(node, nodes.MarkerLoopEnd | nodes.MarkerLoopIterationEnd):
        return isinstance(node, nodes.MarkerLoopEnd), node.loop_id
    return None


def _instructions(chain: nodes.Chain) -> list[ins.Instruction] | None:
    blocks = [node for node in chain if isinstance(node, nodes.BasicBlock)]
    return [i for block in blocks for i in block.instructions] if len(blocks) == len(chain) else None


class _Structurer(StackReader):
    def __init__(self, symbols: Symbols, function: Function) -> None:
        super().__init__(symbols, function)
        self._targets: dict[_JumpKey, list[_Target]] = defaultdict(list)
        self._labels = 0

    def body(self, chain: nodes.Chain) -> tree.Body:
        function = self.function
        statements: tree.Block = []
        arguments = [Expr("local", (), type_, name) for name, type_ in function.parameters.items()]
        flow = run(self._chain(chain, Flow(statements, arguments)))
        if flow is not None:
            self._at(chain[-1] if chain else None)
            result = function.result_type
            wanted = 0 if result is None else 1
            if len(flow.stack) != wanted:
                raise self.error(
                    f"unbalanced stack: the function must leave {wanted} and leaves {len(flow.stack)}"
                )
            value = None if result is None else convert(self.take(flow, 1, "the result")[0], result)
            flow.block.append(tree.Return(value))
        return tree.Body(function, statements, self.variables)

    def _at(self, node: nodes.Node | None) -> None:
        self.node, self.index = node, None

    def _target(self, key: _JumpKey) -> _Target:
        self._labels += 1
        target = _Target(f"L{self._labels}")
        self._targets[key].append(target)
        return target

    def _branch(self, flow: Flow, block: tree.Block) -> Flow:
        return Flow(block, flow.stack.copy(), flow.settled, flow.frame)

    def _chain(self, chain: nodes.Chain, start: Flow | None) -> _Rest:
        if start is None:
            return None
        block = start.block
        flow: Flow | None = start
        for node in reversed(chain):
            if (key := _marker_key(node)) is not None:
                self._target(key)
        for node in chain:
            self._at(node)
            if (key := _marker_key(node)) is not None:
                flow = self._land(self._targets[key].pop(), flow, block)
            elif flow is None:
                continue
            elif isinstance(node, nodes.BasicBlock):
                for index, instruction in enumerate(node.instructions):
                    self.index = index
                    self.step(flow, instruction)
            elif isinstance(node, nodes.Switch | nodes.If):
                flow = yield self._switch(node.as_switch() if isinstance(node, nodes.If) else node, flow)
            elif isinstance(node, nodes.While):
                flow = yield self._loop(node, flow)
            elif isinstance(node, nodes.TryBlock):
                flow = yield self._try(node, flow)
            else:
                flow = self._simple(node, flow)
        return flow

    def _land(self, target: _Target, flow: Flow | None, block: tree.Block) -> Flow | None:
        if not target.arrivals:
            return flow
        joined = self._join([flow, *target.arrivals], block)
        self._close(target)
        block.append(target.label)
        return joined

    @staticmethod
    def _close(target: _Target) -> None:
        for arrival in target.arrivals:
            arrival.block.append(tree.Goto(target.label))

    def _join(self, flows: list[Flow | None], block: tree.Block) -> Flow | None:
        """One flow for several that meet. Stack entries on which they differ go into temporaries."""
        live = [flow for flow in flows if flow is not None]
        if not live:
            return None
        for flow in live:
            self._check_shape(flow, live[0].stack)
            self.settle(flow)
        stack = []
        for values in zip(*(flow.stack for flow in live), strict=True):
            if values[0].op == "boundary" or all(value is values[0] for value in values):
                stack.append(values[0])
                continue
            type_ = operations.common_type(values)
            stack.append(self.temporary(type_))
            for flow, value in zip(live, values, strict=True):
                flow.block.append(tree.Assign(stack[-1], convert(value, type_)))
        return Flow(block, stack, len(stack), live[0].frame)

    def _check_shape(self, flow: Flow, other: list[Expr]) -> None:
        if len(flow.stack) != len(other):
            heights = f"{len(other)} on one way here and {len(flow.stack)} on another"
            raise self.error(f"unbalanced stack: it holds {heights}")
        for mine, theirs in zip(flow.stack, other, strict=True):
            if "boundary" in (mine.op, theirs.op) and (mine.op, mine.detail) != (theirs.op, theirs.detail):
                raise self.error("unbalanced stack: its boundaries differ between two ways here")

    def _simple(self, node: nodes.Node, flow: Flow) -> Flow | None:
        match node:
            case nodes.CallStatic() | nodes.CallVirtual():
                self.push(flow, self._call(node, flow))
                return flow
            case nodes.Break(loop_id) | nodes.Continue(loop_id):
                targets = self._targets[isinstance(node, nodes.Break), loop_id]
                if not targets:
                    raise self.error(f"{type(node).__name__} of loop {loop_id!r} is outside that loop")
                self.settle(flow)
                targets[-1].arrivals.append(flow)
            case nodes.Throw():
                self.settle(flow)
                last = flow.block[-1] if flow.block else None
                if isinstance(last, tree.Do) and last.value.op == "set_exception":
                    flow.block[-1] = tree.Throw(last.value.args[0])
                else:
                    flow.block.append(tree.Throw(None))
            case nodes.FailurePath(metadata):
                self.emit(flow, tree.Fail(metadata))
            case nodes.EndOfProgram():
                self.emit(flow, tree.Halt())
            case _:
                self.emit(flow, tree.Unsupported(f"a {type(node).__name__} that a path reaches"))
        return None

    def _call(self, node: nodes.CallStatic | nodes.CallVirtual, flow: Flow) -> Expr:
        functions, hierarchy = self.symbols.context.functions, self.symbols.hierarchy
        detail: object
        if isinstance(node, nodes.CallStatic):
            if node.function not in functions:
                raise self.unknown("function", node.function, functions)
            op, detail, callee, problem = "call", node.function, functions[node.function], None
            if callee.implementation is None:
                problem = f"{node.function} has no body"
        else:
            declared = hierarchy.declaration_of(self.structure(node.structure), node.method)
            if declared is None:
                raise self.unknown("method", f"{node.structure}.{node.method}", functions)
            op, detail, callee, problem = "virtual", (node.structure, node.method), declared, None
            for body in hierarchy.dispatch(node.structure, node.method).values():
                if _shape(body) != _shape(declared):
                    problem = f"{body.full_name} and {declared.full_name} differ in their types"
            if _shape(declared)[1:2] != [reference]:
                raise self.error(f"{declared.full_name} has no reference as its first parameter")
        arguments = self.take(flow, len(callee.parameters), callee.full_name)
        converted = tuple(map(convert, arguments, callee.parameters.values()))
        return Expr(op, converted, callee.result_type, detail, problem)

    def _condition(self, node: nodes.Node, flow: Flow | None) -> Expr:
        """Pop what a condition chain left. If the chain never ends, its condition is never read."""
        self._at(node)
        if flow is None:
            return tree.constant(False, boolean)
        value = convert(self.take(flow, 1, "the condition")[0], boolean)
        self.settle(flow)
        return value

    def _switch(self, node: nodes.Switch, start: Flow) -> _Rest:
        flow = yield self._chain(node.value_source or [], start)
        if flow is None:
            return None
        tests = [_instructions(condition) for condition, _ in node.cases]
        ends: list[Flow | None] = []
        statement: tree.Statement
        if tests == [[], [ins.PrimitiveOp("NOT")]]:
            statement = tree.If(self._condition(node, flow), [], [])
            for (_, handler), block in zip(node.cases, (statement.then, statement.otherwise), strict=True):
                ends.append((yield self._chain(handler, self._branch(flow, block))))
        elif flow.stack and (constants := _case_constants(tests, flow.stack[-1])):
            (value,) = self.take(flow, 1, "the switch")
            statement = tree.Match(value, [tree.Case([], constant, []) for constant in constants], [])
            self.settle(flow)
            blocks = [*(case.body for case in statement.cases), statement.default]
            for (_, handler), block in zip(node.cases, blocks, strict=True):
                ends.append((yield self._chain(handler, self._branch(flow, block))))
        else:
            self.settle(flow)
            statement = tree.Choice([], node.cumulative)
            for condition, handler in node.cases:
                setup: tree.Block = []
                tested = yield self._chain(condition, self._branch(flow, setup))
                case = tree.Case(setup, self._condition(node, tested), [])
                statement.cases.append(case)
                ends.append((yield self._chain(handler, tested and self._branch(tested, case.body))))
        flow.block.append(statement)
        self._at(node)
        return self._join(ends, flow.block)

    def _loop(self, node: nodes.While, flow: Flow) -> _Rest:
        self.settle(flow)
        carried = [v if v.op == "boundary" else self.temporary(v.type) for v in flow.stack]
        self._move(flow, carried)
        again, out = self._target((False, node.loop_id)), self._target((True, node.loop_id))
        loop = tree.Loop(again.label, out.label, [], tree.constant(False, boolean), [], [])
        tested = yield self._chain(node.condition, Flow(loop.setup, carried.copy(), len(carried), flow.frame))
        loop.condition = self._condition(node, tested)
        end = yield self._chain(node.body, tested and self._branch(tested, loop.body))
        self._at(node)
        self._targets[False, node.loop_id].pop()
        self._targets[True, node.loop_id].pop()
        for arrival in filter(None, [*again.arrivals, end]):
            self._move(arrival, carried)
        after = self._join([tested and self._branch(tested, loop.leaving), *out.arrivals], flow.block)
        self._close(again)
        self._close(out)
        flow.block.append(loop)
        return after

    def _move(self, flow: Flow, carried: list[Expr]) -> None:
        """Store the stack in the temporaries that a loop carries, all at once."""
        self._check_shape(flow, carried)
        self.settle(flow)
        moves = [(t, v) for t, v in zip(carried, flow.stack, strict=True) if t is not v and t.op == "temp"]
        if len(moves) > 1:
            copies = [self.temporary(value.type) for _, value in moves]
            flow.block.extend(
                tree.Assign(copy, value) for copy, (_, value) in zip(copies, moves, strict=True)
            )
            moves = [(target, copy) for copy, (target, _) in zip(copies, moves, strict=True)]
        flow.block.extend(tree.Assign(target, convert(v, target.type or reference)) for target, v in moves)

    def _try(self, node: nodes.TryBlock, flow: Flow) -> _Rest:
        self.settle(flow)
        statement = tree.Try([], [], None)
        marker = Expr("boundary", (), None, node)
        guarded = self._branch(flow, statement.body)
        guarded.stack.append(marker)
        jumps = [(t, len(t.arrivals)) for targets in self._targets.values() for t in targets[-1:]]
        end = yield self._chain(node.body, guarded)
        # However the body is left, the stack goes back to its height at entry.
        jumped = [arrival for target, earlier in jumps for arrival in target.arrivals[earlier:]]
        for leaving in filter(None, [end, *jumped]):
            self.settle(leaving)
            leaving.stack, leaving.settled = flow.stack.copy(), flow.settled
        ends = [end]
        for structure, chain in node.handlers:
            self._at(node)
            statement.handlers.append(tree.Handler(self.structure(structure), []))
            ends.append((yield self._chain(chain, self._branch(flow, statement.handlers[-1].body))))
        flow.block.append(statement)
        self._at(node)
        if node.finishing_section is None:
            return self._join(ends, flow.block)
        # The finishing section is also reached by exceptions, with the stack as it was at entry.
        statement.finish = []
        entry = self._branch(flow, [])
        joined = self._join([entry, *ends], statement.finish)
        flow.block[-1:-1] = entry.block
        finished = yield self._chain(node.finishing_section, joined)
        return self._join([finished], flow.block)


def _shape(function: Function) -> list[object]:
    return [function.result_type and erase(function.result_type), *map(erase, function.parameters.values())]


def _case_constants(tests: list[list[ins.Instruction] | None], value: Expr) -> list[Expr]:
    """The constants of a switch as the compiler writes it: distinct ones, then a default. Otherwise none."""
    pushes = []
    for test in tests[:-1]:
        if not test or not isinstance(test[0], ins.PushPrimitive) or test[1:] != [ins.PrimitiveOp("EQ")]:
            return []
        if test[0].type != value.type or isinstance(value.type, Ref):
            return []
        pushes.append(test[0])
    values = [value_of(push.value, push.type) for push in pushes]
    if tests[-1:] != [[*pushes, ins.DistinctValues(len(tests))]] or len(set(values)) < len(values):
        return []
    return [tree.constant(constant, push.type) for constant, push in zip(values, pushes, strict=True)]
