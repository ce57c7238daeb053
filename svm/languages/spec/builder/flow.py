"""The builder's variables and control flow, written as `with` blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from svm.errors import suggestion
from svm.languages.spec.builder.values import BuildError, Operand, Place, Value, const, operand
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model import nodes
from svm.languages.spec.model.context import RESULT, Function, Implementation, Variable
from svm.languages.spec.model.types import ValueType, boolean, ref, reference

# The format has no return node, so an early return is a Continue to a marker at the function's end.
_RETURN = "~return"
_ENDINGS = (nodes.FailurePath, nodes.EndOfProgram, nodes.Throw, nodes.Break, nodes.Continue)


class FlowBuilder:
    """Appends variables and control flow to a function. Each `with` block redirects it to an inner chain."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._locals: list[Variable] = []
        writes = [ins.VariableWrite(function.local_name(name), True) for name in function.parameters]
        self._root: nodes.Chain = [nodes.BasicBlock([ins.SubroutineEnter(), *reversed(writes)])]
        self._chain: nodes.Chain | None = self._root
        self._loops: list[int] = []
        self._loop_count = 0
        self._returns = 0
        self._tries: list[nodes.TryBlock] = []
        # What an `else_`, `catch` or `finally_` would continue. Any other statement clears it.
        self._open: nodes.Chain | nodes.TryBlock | None = None

    def __getitem__(self, name: str) -> Place:
        """The parameter of this name."""
        parameters = self._function.parameters
        if name not in parameters:
            raise BuildError(
                f"{self._function.full_name} has no parameter {name!r}{suggestion(name, parameters)}"
            )
        return Place(self._function.local_name(name), parameters[name], True)

    @property
    def result(self) -> Place:
        if self._function.result_type is None:
            raise BuildError(f"{self._function.full_name} has no result")
        return Place(self._function.local_name(RESULT), self._function.result_type, True)

    def local(self, type_: ValueType, *, tags: Iterable[str] = ()) -> Place:
        """A new local, which holds an unknown value until it is written."""
        name = self._function.local_name(f"~local{len(self._locals)}")
        self._locals.append(Variable(name, type_, tags=frozenset(tags)))
        return Place(name, type_, True)

    def let(self, value: Operand, type_: ValueType | None = None) -> Place:
        """A new local that holds what the value is now."""
        place = self.local(type_ or (value if isinstance(value, Value) else const(value)).type)
        self.set(place, value)
        return place

    def set(self, place: Place, value: Operand) -> None:
        if not isinstance(place, Place):
            raise BuildError("only a variable can be set; use set_field or set_item")
        self._emit(*operand(value, place.type).code, place.write)

    def assume(self, condition: Operand) -> None:
        self._emit(*operand(condition, boolean).code, ins.Assume())

    def note(self, comment: str | None = None) -> None:
        self._emit(ins.Noop(comment))

    def fail(self, failure_id: str | None = None) -> None:
        self._add(nodes.FailurePath(failure_id))

    def check(self, condition: Operand, failure_id: str) -> None:
        """Fail with this id unless the condition holds."""
        with self.if_(~operand(condition, boolean)):
            self.fail(failure_id)
        self._open = None

    def halt(self) -> None:
        """End the whole path normally."""
        self._add(nodes.EndOfProgram())

    def throw(self, exception: Value) -> None:
        self._emit(*operand(exception, reference).code, ins.ExceptionWrite())
        self._add(nodes.Throw())

    def return_(self, value: Operand = None) -> None:
        if value is not None or self._function.result_type is not None:
            self.set(self.result, value)
        self._returns += 1
        self._add(nodes.Continue(_RETURN))

    def break_(self) -> None:
        self._add(nodes.Break(self._loop("break_")))

    def continue_(self) -> None:
        self._add(nodes.Continue(self._loop("continue_")))

    @contextmanager
    def if_(self, condition: Operand) -> Iterator[None]:
        test: nodes.Chain = [nodes.BasicBlock(list(operand(condition, boolean).code))]
        then: nodes.Chain = [nodes.BasicBlock()]
        otherwise: nodes.Chain = [nodes.BasicBlock()]
        self._add(nodes.If(test, then, otherwise).as_switch())
        with self._inside(then):
            yield
        self._open = otherwise

    @contextmanager
    def elif_(self, condition: Operand) -> Iterator[None]:
        with self.else_():
            with self.if_(condition):
                yield
            otherwise = self._open
        self._open = otherwise

    def else_(self) -> AbstractContextManager[None]:
        if not isinstance(self._open, list):
            raise BuildError("else_ and elif_ must directly follow an if_ or elif_ block")
        return self._inside(self._open)

    @contextmanager
    def while_(self, condition: Operand | Callable[[], Operand]) -> Iterator[None]:
        """A loop. A condition that makes a call must be a function, so that each test makes the call."""
        self._loop_count += 1
        loop = nodes.While(self._loop_count, [nodes.BasicBlock()], [nodes.BasicBlock()])
        self._add(loop)
        self._loops.append(self._loop_count)
        with self._inside(loop.condition):
            self._emit(*operand(condition() if callable(condition) else condition, boolean).code)
        with self._inside(loop.body):
            yield
        self._loops.pop()

    @contextmanager
    def switch(self, value: Value) -> Iterator[Cases]:
        node = nodes.Switch([nodes.BasicBlock(list(value.code))])
        self._add(node)
        cases = Cases(value.type, self._inside)
        with self._inside(None):
            yield cases
        node.cases = cases.finish()

    @contextmanager
    def try_(self) -> Iterator[None]:
        block = nodes.TryBlock([nodes.BasicBlock()])
        self._add(block)
        self._tries.append(block)
        with self._inside(block.body):
            yield
        self._open = block

    @contextmanager
    def catch(self, structure: str) -> Iterator[Value]:
        block = self._open_try("catch")
        block.handlers.append((structure, []))
        with self._inside(block.handlers[-1][1]):
            yield self._take_exception().cast(ref(structure))
        self._open = block

    def finally_(self) -> AbstractContextManager[None]:
        return self._finishing(self._open_try("finally_"))

    def finish(self) -> Implementation:
        for block in self._tries:
            if block.finishing_section is None:
                if not block.handlers:
                    raise BuildError("a try_ block needs a catch or a finally_")
                # Micro-SVM cannot load a try block without a finishing section, so it gets an empty one.
                with self._finishing(block):
                    pass
        last = self._root[-1]
        if isinstance(last, nodes.Continue):
            self._root.pop()
            self._returns -= 1
        if self._returns:
            self._root.append(nodes.MarkerLoopIterationEnd(_RETURN))
        result = () if self._function.result_type is None else self.result.code
        self._emit(*result, ins.SubroutineExit())
        self._chain = None
        return Implementation(self._root, self._locals)

    @contextmanager
    def _finishing(self, block: nodes.TryBlock) -> Iterator[None]:
        block.finishing_section = []
        with self._inside(block.finishing_section):
            pending = self._take_exception()
            yield
            with self.if_(pending != const(None)):
                self.throw(pending)

    def _take_exception(self) -> Place:
        exception = self.let(Value((ins.ExceptionRead(),), reference))
        self._emit(*const(None).code, ins.ExceptionWrite())
        return exception

    def _open_try(self, word: str) -> nodes.TryBlock:
        if not isinstance(self._open, nodes.TryBlock):
            raise BuildError(f"{word} must directly follow a try_ or catch block")
        return self._open

    def _loop(self, word: str) -> int:
        if not self._loops:
            raise BuildError(f"{word} is outside a loop")
        return self._loops[-1]

    @contextmanager
    def _inside(self, chain: nodes.Chain | None) -> Iterator[None]:
        outer, self._chain, self._open = self._chain, chain, None
        yield
        self._chain, self._open = outer, None

    def _current(self) -> nodes.Chain:
        if self._chain is None:
            raise BuildError("a statement belongs inside its function's block, and in a switch inside a case")
        self._open = None
        return self._chain

    def _add(self, node: nodes.Node) -> None:
        chain = self._current()
        if not chain or not isinstance(chain[-1], _ENDINGS):
            chain.append(node)

    def _emit(self, *instructions: ins.Instruction) -> None:
        chain = self._current()
        if not chain or not isinstance(chain[-1], nodes.BasicBlock):
            self._add(nodes.BasicBlock())
        if isinstance(last := chain[-1], nodes.BasicBlock):
            last.instructions.extend(instructions)


class Cases:
    def __init__(
        self, type_: ValueType, inside: Callable[[nodes.Chain], AbstractContextManager[None]]
    ) -> None:
        self._type = type_
        self._inside = inside
        self._cases: dict[ins.Instruction, nodes.Chain] = {}
        self._default: nodes.Chain = []

    def case(self, constant: bool | int | float | str) -> AbstractContextManager[None]:
        (push,) = const(constant, self._type).code
        if push in self._cases:
            raise BuildError(f"the case {constant!r} appears twice")
        self._cases[push] = [nodes.BasicBlock()]
        return self._inside(self._cases[push])

    def default(self) -> AbstractContextManager[None]:
        if self._default:
            raise BuildError("a switch has only one default")
        self._default.append(nodes.BasicBlock())
        return self._inside(self._default)

    def finish(self) -> list[tuple[nodes.Chain, nodes.Chain]]:
        tests = [[push, ins.PrimitiveOp("EQ")] for push in self._cases]
        tests.append([*self._cases, ins.DistinctValues(len(self._cases) + 1)])
        handlers = [*self._cases.values(), self._default or [nodes.BasicBlock()]]
        return [([nodes.BasicBlock(test)], handler) for test, handler in zip(tests, handlers, strict=True)]
