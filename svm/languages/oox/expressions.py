"""Each OOX expression becomes one intrinsic, so that `&&` and quantifiers build terms and do not fork."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from lark import Token

from svm.ir.function import UNSET
from svm.languages.oox.heap import Heap, misuse
from svm.languages.oox.parser import Node
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_, bound_index, forall, implies, not_, or_
from svm.terms.references import equal
from svm.terms.term import BOOL, INT, Term, Value, sort_of

LITERALS = {"true": True, "false": False, "null": None}
_INTEGER = {
    "+": integers.add,
    "-": integers.sub,
    "*": integers.mul,
    "/": integers.quot,
    "%": integers.rem,
    "<": integers.lt,
    "<=": integers.le,
    ">": integers.gt,
    ">=": integers.ge,
}


class Context(NamedTuple):
    svm: SVM
    values: Sequence[Value]
    """The expression's variables."""
    guard: Value = True
    """Where short-circuiting lets this operand be evaluated."""
    quantifiers: tuple[tuple[Term, Value, Value], ...] = ()
    """The index, length and item of each enclosing quantifier."""

    def check(self, condition: Value, kind: str, message: str) -> None:
        condition = implies(self.guard, condition)
        for index, length, _ in reversed(self.quantifiers):
            condition = forall(index, length, condition)
        self.svm.check(condition, kind, message)


Evaluator = Callable[[Context], Value]


def boolean(svm: SVM, value: Value) -> Value:
    if type(value) is not bool and sort_of(value) is not BOOL:
        misuse(svm, value, "a bool")
    return value


def _integer(svm: SVM, value: Value) -> Value:
    if type(value) is not int and sort_of(value) is not INT:
        misuse(svm, value, "an int")
    return value


class _NotEvaluatedError(Exception):
    """This path short-circuits the operand."""


class Compiler:
    """Compiles one expression. Afterwards `variables` names what `Context.values` must hold."""

    def __init__(self, heap: Heap, inputs: Collection[str]) -> None:
        self.heap = heap
        self.variables: list[str] = []
        self._inputs = inputs
        self._bound: list[tuple[str, str]] = []

    def compile(self, node: Node) -> Evaluator:
        """The evaluator of a node. The method that makes it is named after the node's rule in the grammar."""
        if isinstance(node, Token):
            return self._name(node)
        evaluator: Evaluator = getattr(self, f"_{node.data}")(*node.children)
        return evaluator

    def _number(self, digits: str) -> Evaluator:
        value = int(digits)
        return lambda context: value

    def _name(self, word: str) -> Evaluator:
        if word in LITERALS:
            return lambda context: LITERALS[word]
        for level, names in reversed(list(enumerate(self._bound))):
            if word in names:
                part = 2 * names.index(word)
                return lambda context: context.quantifiers[level][part]
        if word not in self.variables:
            self.variables.append(str(word))
        position = self.variables.index(word)
        return lambda context: context.values[position]

    def _unary(self, sign: str, node: Node) -> Evaluator:
        operand = self.compile(node)
        if sign == "!":
            return lambda context: not_(boolean(context.svm, operand(context)))
        return lambda context: integers.neg(_integer(context.svm, operand(context)))

    def _binary(self, first: Node, token: Token, second: Node) -> Evaluator:
        left, right, sign = self.compile(first), self.compile(second), str(token)
        if sign in ("&&", "||", "==>"):
            return _short_circuit(sign, left, right)
        if sign in ("==", "!="):
            return _equality(sign == "==", left, right)
        operation, divides = _INTEGER[sign], sign in "/%"

        def evaluate(context: Context) -> Value:
            operands = _integer(context.svm, left(context)), _integer(context.svm, right(context))
            if divides:
                context.check(integers.ne(operands[1], 0), "division", "division by zero")
            return operation(*operands)

        return evaluate

    def _on_heap(self, read: Callable[..., Value], *nodes: Node) -> Evaluator:
        """A heap read. It forks and fails by itself, so first it settles whether it is evaluated at all."""
        operands = [self.compile(node) for node in nodes]

        def evaluate(context: Context) -> Value:
            values = [operand(context) for operand in operands]
            if context.quantifiers:
                context.svm.cut("a quantifier's body reads the heap")
            if not context.svm.decide(context.guard):
                raise _NotEvaluatedError
            return read(context.svm, *values)

        return evaluate

    def _field_of(self, owner: Node, word: str) -> Evaluator:
        field = str(word)
        return self._on_heap(lambda svm, reference: self.heap.read_field(svm, reference, field), owner)

    def _item(self, array: Node, index: Node) -> Evaluator:
        return self._on_heap(self.heap.read_item, array, index)

    def _length(self, node: Node) -> Evaluator:
        array = self.compile(node)

        def evaluate(context: Context) -> Value:
            reference = array(context)
            context.check(not_(equal(reference, None)), "null", "the length of null")
            if context.svm.decide(equal(reference, None), "check"):
                return 0  # The operand is short-circuited, or the check would have failed.
            return self.heap.array(context.svm, reference, "the length of")[2]

        return evaluate

    def _quantified(self, word: str, source: Token, index_name: str, item_name: str, node: Node) -> Evaluator:
        array, name = self.compile(source), str(index_name)
        while name in self._inputs:
            name += "'"
        index = bound_index(name + "'" * sum(names[0] == index_name for names in self._bound))
        self._bound.append((str(index_name), str(item_name)))
        body = self.compile(node)
        self._bound.pop()

        def evaluate(context: Context) -> Value:
            svm = context.svm
            reference, type_name, length = self.heap.array(svm, array(context), "a quantifier over")
            length = svm.known(length)
            item = self.heap.cell(svm, reference, type_name, index)
            holds = boolean(
                svm, body(context._replace(quantifiers=(*context.quantifiers, (index, length, item))))
            )
            return (
                forall(index, length, holds) if word == "forall" else not_(forall(index, length, not_(holds)))
            )

        return evaluate


def _short_circuit(sign: str, left: Evaluator, right: Evaluator) -> Evaluator:
    def evaluate(context: Context) -> Value:
        svm = context.svm
        first = boolean(svm, left(context))
        goes_on = not_(first) if sign == "||" else first
        if svm.known(goes_on) is False:
            return first if sign != "==>" else not_(first)
        try:
            second = boolean(svm, right(context._replace(guard=and_(context.guard, goes_on))))
        except _NotEvaluatedError:
            second = False
        return and_(first, second) if sign == "&&" else or_(not_(goes_on), second)

    return evaluate


def _equality(wanted: bool, left: Evaluator, right: Evaluator) -> Evaluator:
    def evaluate(context: Context) -> Value:
        first, second = left(context), right(context)
        if first is UNSET or second is UNSET:
            misuse(context.svm, UNSET, "a value")
        return equal(first, second) if wanted else not_(equal(first, second))

    return evaluate
