"""OOX methods to the shared IR."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NoReturn

from lark import Token

from svm.ir.builder import Builder
from svm.ir.function import UNSET, Body, Function
from svm.ir.instructions import Intrinsic, Label, Register, Test
from svm.ir.source import Span
from svm.languages.oox.expressions import LITERALS, Compiler, Context, boolean
from svm.languages.oox.heap import Heap, default_of
from svm.languages.oox.parser import Method, Node, span_of, type_name
from svm.machine.signals import Invoke
from svm.machine.svm import SVM
from svm.terms.term import Value

Finish = Callable[[SVM, Value], Value]


def assumed(svm: SVM, value: Value) -> None:
    svm.assume(boolean(svm, value))


def _checked(kind: str, message: str) -> Finish:
    return lambda svm, value: svm.check(boolean(svm, value), kind, message)


class Unit:
    """A program's functions."""

    def __init__(self, heap: Heap, file: str, inputs: Collection[str]) -> None:
        self.heap = heap
        self.file = file
        self.inputs = inputs
        self._functions: dict[tuple[str, bool], Function] = {}

    def function(self, method: Method, is_entry: bool = False) -> Function:
        """A method's code. The entry's `requires` is assumed; everywhere else it is checked."""
        key = method.qualified, is_entry and any(clause.data == "requires" for clause in method.contracts)
        if key not in self._functions:
            self._functions[key] = Function(
                method.qualified, method.span, lambda: _Method(self, method, key[1]).lower()
            )
        return self._functions[key]

    def find(self, owner: str, name: str, count: int, receiver: bool) -> Method | str:
        """The method, or why the call cannot be made."""
        if owner not in self.heap.classes:
            return f"there is no class or variable {owner}"
        method = self.heap.classes[owner].methods.get(name)
        if method is None:
            return f"{owner} has no {'constructor' if name == owner else f'method {name}'}"
        if not method.static and not receiver:
            return f"{method.qualified} needs an object"
        wanted = len(method.parameters) if method.static else len(method.parameters) - 1
        return method if wanted == count else f"{method.qualified} takes {wanted} arguments, not {count}"

    def dispatch(self, svm: SVM, name: str, receiver: Value, *args: Value) -> Invoke:
        receiver, owner = self.heap.use(svm, receiver, f"a call of {name} on")
        method = self.find(owner, name, len(args), receiver=True)
        if isinstance(method, str):
            svm.cut(method)
        return Invoke(self.function(method), args if method.static else (receiver, *args))


class Code:
    """Lowers expressions into one function's body."""

    def __init__(self, unit: Unit, parameters: Iterable[str], span: Span) -> None:
        self.unit = unit
        self.heap = unit.heap
        self.out = Builder(parameters, span)

    def value(self, node: Node, finish: Finish | None = None, into: Register | None = None) -> Register:
        """Evaluate an expression, and pass the result through `finish`."""
        out = self.out
        word = _lone_word(node)
        if finish is None and word is not None:
            source = out.constant(LITERALS[word]) if word in LITERALS else out.variable(str(word))
            if into is not None:
                out.move(into, source)
            return source if into is None else into
        compiler = Compiler(self.heap, self.unit.inputs)
        evaluate = compiler.compile(node)

        def run(svm: SVM, *values: Value) -> Value:
            result = evaluate(Context(svm, values))
            return result if finish is None else finish(svm, result)

        intrinsic = Intrinsic(run, may_fail=finish not in (None, boolean, assumed))
        return out.apply(intrinsic, *map(out.variable, compiler.variables), into=into)


def _lone_word(node: Node) -> Token | None:
    """The variable or literal that an expression is, if it is no more than that."""
    if isinstance(node, Token):
        return node
    word: Token | None = node.children[0] if node.data == "name" else None
    return word


def _cut(svm: SVM, reason: str) -> NoReturn:
    svm.cut(reason)


class _Method(Code):
    """Lowers one method. Each statement goes to the method that is named after its rule in the grammar."""

    def __init__(self, unit: Unit, method: Method, assumes_requires: bool) -> None:
        super().__init__(unit, method.parameters, method.span)
        self.method = method
        self.assumes_requires = assumes_requires
        self.locals = set(method.parameters)
        for node in method.body.iter_subtrees():
            if node.data in ("declare", "define"):
                self.locals.add(node.children[1])
            elif node.data == "assign" and node.children[0].data == "name":
                self.locals.add(node.children[0].children[0])

    def lower(self) -> Body:
        self.contracts(
            "requires", assumed if self.assumes_requires else _checked("contract", "requires does not hold")
        )
        self.statement(self.method.body)
        self.out.span = self.method.span._replace(line=self.method.span.end_line, column=0)
        self._return_(None)
        return self.out.finish()

    def contracts(self, word: str, finish: Finish) -> None:
        for clause in self.method.contracts:
            if clause.data == word:
                self.out.line(span_of(clause, self.unit.file))
                self.value(clause.children[0], finish)

    def statement(self, node: Node) -> None:
        if node.data == "block":
            for child in node.children:
                self.statement(child)
        elif node.data != "skip":
            with self.out.scope():
                start = self.out.place(Label())
                self.out.line(span_of(node, self.unit.file))
                if node.data == "while_":
                    condition, body = node.children
                    self._while_(condition, body, start)
                else:
                    getattr(self, f"_{node.data}")(*node.children)

    def _declare(self, declared: Node, word: str) -> None:
        self.out.move(self.out.variable(str(word)), self.out.constant(default_of(type_name(declared))))

    def _define(self, declared: Node, word: str, source: Node) -> None:
        self.source(source, self.out.variable(str(word)))

    def _assign(self, target: Node, source: Node) -> None:
        out, (word, *rest) = self.out, target.children
        if target.data == "name":
            self.source(source, out.variable(str(word)))
        elif target.data == "field_of":
            field = out.constant(str(rest[0]))
            out.apply(
                Intrinsic(self.heap.write_field, may_fail=True), self.value(word), field, self.source(source)
            )
        else:
            index = self.value(rest[0])
            out.apply(
                Intrinsic(self.heap.write_item, may_fail=True), self.value(word), index, self.source(source)
            )

    def _run(self, call: Node) -> None:
        self.source(call)

    def _return_(self, node: Node) -> None:
        out, method = self.out, self.method
        span = out.span
        result = out.constant(UNSET) if node is None else self.value(node)
        result = out.variable("this") if method.result is None else result
        if any(clause.data == "ensures" for clause in method.contracts):
            out.move(out.variable("retval"), result)
            self.contracts("ensures", _checked("contract", "ensures does not hold"))
        out.span = span
        out.return_(result)

    def _assert_(self, node: Node) -> None:
        self.value(node, _checked("assert", "the assertion does not hold"))

    def _assume(self, node: Node) -> None:
        self.value(node, assumed)

    def _test(self, condition: Node) -> Test:
        return Test(span_of(condition, self.unit.file))

    def _if_(self, condition: Node, then: Node, otherwise: Node) -> None:
        out, yes, no, end = self.out, Label(), Label(), Label()
        out.branch(self.value(condition, boolean), yes, no, self._test(condition))
        out.place(yes)
        self.statement(then)
        out.jump(end)
        out.place(no)
        self.statement(otherwise)
        out.place(end)

    def _while_(self, condition: Node, body: Node, start: Label) -> None:
        out, inside, end = self.out, Label(), Label()
        out.branch(self.value(condition, boolean), inside, end, self._test(condition))
        out.place(inside)
        self.statement(body)
        out.jump(start)
        out.place(end)

    def source(self, node: Node, into: Register | None = None) -> Register:
        out = self.out
        if node.data == "new_array":
            item_type, size = out.constant(str(node.children[0])), self.value(node.children[1])
            return out.apply(Intrinsic(self.heap.new_array, may_fail=True), item_type, size, into=into)
        if node.data not in ("call", "new_object"):
            return self.value(node, into=into)
        owner, name = str(node.children[0]), str(node.children[-2])
        args = [self.value(argument) for argument in node.children[-1].children]
        if node.data == "call" and owner in self.locals:
            dispatch = Intrinsic(self.unit.dispatch, may_fail=True)
            return out.apply(dispatch, out.constant(name), out.variable(owner), *args, into=into)
        method = self.unit.find(owner, name, len(args), receiver=node.data == "new_object")
        if isinstance(method, str):
            return out.apply(Intrinsic(_cut), out.constant(method), into=into)
        if node.data == "new_object":
            args.insert(0, out.apply(Intrinsic(self.heap.new_object), out.constant(owner)))
        return out.call(self.unit.function(method), *args, into=into)
