"""Lowering expressions and assignment targets."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

from svm.ir.function import UNSET
from svm.ir.instructions import Label, Register, Test
from svm.languages.python.host.definitions import FunctionNode
from svm.languages.python.lowering import displays, intrinsics
from svm.languages.python.lowering.annotations import lower_annotations
from svm.languages.python.lowering.scopes import annotations_of, generator_function
from svm.languages.python.lowering.suspending import Suspending
from svm.languages.python.lowering.templates import compiled_template
from svm.languages.python.runtime import delegation, iteration, protocols
from svm.languages.python.runtime.known_attributes import read_attribute, write_attribute
from svm.languages.python.runtime.routines import span_of
from svm.languages.python.runtime.unpacking import unpack
from svm.languages.python.values.base import DONE
from svm.terms.logic import not_

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
_UNARY = {ast.USub: ("__neg__", "-"), ast.UAdd: ("__pos__", "+"), ast.Invert: ("__invert__", "~")}
_NO_TEXT = ast.parse("''", mode="eval").body
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}


class Expressions(Suspending):
    """Lowers expressions. `value` hands a node of class `X` to the method `value_X`, if there is one."""

    def value(self, node: ast.expr) -> Register:
        """The register that holds the result. It may be a variable's own, so never write to it."""
        return self.result(node, self.evaluate(node))

    def evaluate(self, node: ast.expr) -> Register:
        lower: Callable[[Any], Register] | None = getattr(self, f"value_{type(node).__name__}", None)
        with self.at(node):
            if lower is None:
                return self.run(
                    intrinsics.unsupported, self.constant(f"the expression {type(node).__name__}")
                )
            return lower(node)

    def result(self, node: ast.expr, register: Register) -> Register:
        """Tells the audit where the expression's value is. The parts of an f-string may share its span."""
        if not self.routine.function.hidden and not isinstance(node, ast.Constant | ast.FormattedValue):
            self.code.note_result(register, span_of(self.file, node))
        return register

    def optional(self, node: ast.expr | None) -> Register:
        return self.constant(None) if node is None else self.value(node)

    def truth(self, register: Register) -> Register:
        return self.run(protocols.truth, register)

    def _truth_of(self, node: ast.expr, register: Register) -> Register:
        """`register` holds the value of `node`."""
        if _may_have_been_tested(node):
            self.run(protocols.note_second_test, register)
        return self.truth(register)

    def test(self, node: ast.expr, then: Label, otherwise: Label) -> None:
        """Jump by the expression's truth."""
        with self.at(node), self.maybe():
            if isinstance(node, ast.BoolOp):
                for part in node.values[:-1]:
                    following = Label()
                    if isinstance(node.op, ast.And):
                        self.test(part, following, otherwise)
                    else:
                        self.test(part, then, following)
                    self.code.place(following)
                self.test(node.values[-1], then, otherwise)
            elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
                self.test(node.operand, otherwise, then)
            elif isinstance(node, ast.Constant):
                self.code.jump(then if node.value else otherwise)
            elif isinstance(node, ast.Compare):
                last = self.truth(self.result(node, self._chain(node, None, otherwise)))
                self.code.branch(last, then, otherwise, self._link(node, len(node.ops) - 1))
            else:
                self.code.branch(self._truth_of(node, self.value(node)), then, otherwise, self.written(node))

    def written(self, node: ast.AST) -> Test:
        return Test(span_of(self.file, node))

    def _link(self, chain: ast.Compare, position: int) -> Test:
        """One comparison of a chain."""
        if len(chain.ops) == 1:
            return self.written(chain)
        left, right = [chain.left, *chain.comparators][position : position + 2]
        end = span_of(self.file, right)
        span = span_of(self.file, left)._replace(end_line=end.end_line, end_column=end.end_column)
        return Test(span, ast.unparse(ast.Compare(left, [chain.ops[position]], [right])))

    def require(self, node: ast.expr, otherwise: Label) -> None:
        """Go on if the expression is true, else jump."""
        self.test(node, following := Label(), otherwise)
        self.code.place(following)

    # Operators

    def value_Constant(self, node: ast.Constant) -> Register:
        return self.constant(node.value)

    def value_Name(self, node: ast.Name) -> Register:
        return self.load(node.id)

    def value_NamedExpr(self, node: ast.NamedExpr) -> Register:
        value = self.copy(self.value(node.value))
        with self.maybe():
            self.store(node.target.id, value)
        return value

    def value_BinOp(self, node: ast.BinOp) -> Register:
        return self.code.apply(intrinsics.operator(OPERATORS[type(node.op)]), *self.operands(node))

    def operands(self, node: ast.BinOp) -> tuple[Register, Register]:
        if template := compiled_template(node):
            texts = [self.call(_CONVERSIONS[letter], self.value(item)) for item, letter in template.items]
            return self.constant(template.text), self.pack(*texts)
        return self.value(node.left), self.value(node.right)

    def value_UnaryOp(self, node: ast.UnaryOp) -> Register:
        if isinstance(node.op, ast.Not):
            return self.compute(not_, self.truth(self.value(node.operand)))
        operand: Any = node.operand.value if isinstance(node.operand, ast.Constant) else None
        if isinstance(node.op, ast.USub) and type(operand) in (int, float):
            return self.constant(-operand)
        return self.run(
            intrinsics.unary, *map(self.constant, _UNARY[type(node.op)]), self.value(node.operand)
        )

    def value_BoolOp(self, node: ast.BoolOp) -> Register:
        result, end = self.code.temporary(), Label()
        for part in node.values:
            self.code.move(result, self.value(part))
            if part is not node.values[-1]:
                with self.at(part):
                    holds = self._truth_of(part, result)
                    self.unless(holds if isinstance(node.op, ast.And) else self.compute(not_, holds), end)
        self.code.place(end)
        return result

    def value_IfExp(self, node: ast.IfExp) -> Register:
        result, otherwise, end = self.code.temporary(), Label(), Label()
        self.require(node.test, otherwise)
        self.code.move(result, self.value(node.body))
        self.code.jump(end)
        self.code.place(otherwise)
        self.code.move(result, self.value(node.orelse))
        self.code.place(end)
        return result

    def value_Compare(self, node: ast.Compare) -> Register:
        if len(node.ops) == 1:
            return self._chain(node, None, Label())
        result, end = self.code.temporary(), Label()
        self.code.move(result, self._chain(node, result, end))
        self.code.place(end)
        return result

    def _chain(self, node: ast.Compare, result: Register | None, otherwise: Label) -> Register:
        """The last comparison's result; an earlier one that is false goes to `result` and jumps."""
        left = self.value(node.left)
        for sign, operand in zip(node.ops, node.comparators, strict=True):
            right = self.value(operand)
            outcome = self._compare(sign, left, right)
            if operand is not node.comparators[-1]:
                if result is not None:
                    self.code.move(result, outcome)
                link = self._link(node, node.comparators.index(operand))
                self.code.branch(self.truth(outcome), following := Label(), otherwise, link)
                self.code.place(following)
            left = right
        return outcome

    def _compare(self, sign: ast.cmpop, left: Register, right: Register) -> Register:
        if type(sign) in OPERATORS:
            return self.code.apply(intrinsics.operator(OPERATORS[type(sign)]), left, right)
        if isinstance(sign, ast.Is | ast.IsNot):
            outcome = self.run(protocols.identical, left, right)
        else:
            outcome = self.run(protocols.contains, right, left)
        return self.compute(not_, outcome) if isinstance(sign, ast.IsNot | ast.NotIn) else outcome

    def value_Attribute(self, node: ast.Attribute) -> Register:
        return self.attribute(self.value(node.value), self.mangled(node.attr))

    def attribute(self, owner: Register, name: str) -> Register:
        return self.run(read_attribute, owner, self.constant(name))

    def value_Subscript(self, node: ast.Subscript) -> Register:
        return self.run(protocols.get_item, self.value(node.value), self.value(node.slice), may_fail=True)

    def value_Slice(self, node: ast.Slice) -> Register:
        return self.run(intrinsics.make_slice, *map(self.optional, (node.lower, node.upper, node.step)))

    def value_JoinedStr(self, node: ast.JoinedStr) -> Register:
        text = self.constant("")
        for position, part in enumerate(node.values):
            piece = self.value(part)
            text = self.call(str.__add__, text, piece) if position else piece
        return text

    def value_FormattedValue(self, node: ast.FormattedValue) -> Register:
        value = self.value(node.value)
        given = node.format_spec
        spec = (
            self.value_JoinedStr(given) if isinstance(given, ast.JoinedStr) else self.value(given or _NO_TEXT)
        )
        if node.conversion > 0:
            value = self.call(_CONVERSIONS[chr(node.conversion)], value)
        return self.call(format, value, spec)

    # Calls and functions

    def value_Call(self, node: ast.Call) -> Register:
        function = self.value(node.func)
        is_super = isinstance(node.func, ast.Name) and node.func.id == "super"
        is_super = is_super and not node.args and not node.keywords
        is_super = is_super and "super" not in self.variables and "super" not in self.routine.globals
        if is_super and "__class__" in self.variables and self.routine.positional:
            return self._bare_super(self.routine.parameters[0])
        if not node.keywords and not _has_star(node.args):
            return self.run(intrinsics.call_positional, function, *map(self.value, node.args))
        # CPython spreads a lone `*items` only as it makes the call, when the keywords may have changed them.
        lone = node.args[0] if len(node.args) == 1 and isinstance(node.args[0], ast.Starred) else None
        args = self._items(node.args) if lone is None else self.value(lone.value)
        pairs, may_repeat = self.constant(()), any(keyword.arg is None for keyword in node.keywords)
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg is None:
                more = self.call(intrinsics.keyword_pairs, value)
            else:
                more = self.pack(self.pack(self.constant(keyword.arg), value))
            pairs = (
                self.run(displays.joined_keywords, pairs, more)
                if may_repeat
                else self.compute(operator.add, pairs, more)
            )
        if lone is not None:
            args = self.run(iteration.spread, args, self.constant(True))
        return self.run(intrinsics.call_with_keywords, function, args, pairs)

    def _bare_super(self, receiver: str) -> Register:
        """CPython takes the receiver from the running frame's first variable."""
        if self.outer_variables is not None or receiver in self.scope.deleted:
            return self.run(
                intrinsics.unsupported, self.constant("super() in a comprehension, or beside a `del self`,")
            )
        return self.run(intrinsics.make_super, self.load("__class__"), self.load(receiver))

    def _items(self, nodes: Sequence[ast.expr]) -> Register:
        """A host tuple, with starred items spread."""
        if not _has_star(nodes):
            return self.pack(*map(self.value, nodes))
        items = self.constant(())
        for node in nodes:
            if isinstance(node, ast.Starred):
                more = self.run(iteration.spread, self.value(node.value))
            else:
                more = self.pack(self.value(node))
            items = self.compute(operator.add, items, more)
        return items

    def function(self, node: FunctionNode) -> Register:
        defaults = self.pack(*map(self.value, node.args.defaults))
        keywords = [
            self.pack(self.constant(self.mangled(parameter.arg)), self.value(default))
            for parameter, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
            if default is not None
        ]
        return self.closure(
            node, defaults, self.pack(*keywords), lower_annotations(self, annotations_of(node))
        )

    value_Lambda = function

    # Displays and comprehensions

    def value_Tuple(self, node: ast.Tuple) -> Register:
        if all(isinstance(item, ast.Constant) for item in node.elts):
            return self.constant(ast.literal_eval(node))
        return self.call(tuple, self.value_List(node)) if _has_star(node.elts) else self._items(node.elts)

    def value_List(self, node: ast.List | ast.Tuple) -> Register:
        if not _has_star(node.elts):
            return self.run(intrinsics.make_list, *map(self.value, node.elts))
        return self._fill(self.run(intrinsics.make_list), node.elts, list.append, list.extend)

    def value_Set(self, node: ast.Set) -> Register:
        return self._fill(self.call(set), node.elts, set.add, set.update)

    def _fill(self, container: Register, nodes: Sequence[ast.expr], add: Any, extend: Any) -> Register:
        last = _last_worked_out(nodes) if add is set.add else 0
        for position, node in enumerate(nodes):
            with self.code.scope():
                if isinstance(node, ast.Starred):
                    self.call(extend, container, self.value(node.value))
                else:
                    self._insert(add, node, position < last, container, self.value(node))
        return container

    def value_Dict(self, node: ast.Dict) -> Register:
        mapping, last = self.call(dict), max(_last_worked_out(node.keys), _last_worked_out(node.values))
        for position, (key, value) in enumerate(zip(node.keys, node.values, strict=True)):
            with self.code.scope():
                if key is None:
                    self.call(displays.merge_into, mapping, self.value(value))
                else:
                    self._insert(
                        dict.__setitem__, key, position < last, mapping, self.value(key), self.value(value)
                    )
        return mapping

    def _insert(self, add: Any, key: ast.expr, is_early: bool, *args: Register) -> None:
        """CPython works out a display's later items before it hashes this key, which shows if that fails."""
        if is_early and not isinstance(key, ast.Constant):
            self.call(displays.insert_early, self.constant(add), *args)
        else:
            self.call(add, *args)

    def value_ListComp(self, node: ast.ListComp) -> Register:
        return self._comprehension(node, self.run(intrinsics.make_list), list.append, node.elt)

    def value_SetComp(self, node: ast.SetComp) -> Register:
        return self._comprehension(node, self.call(set), set.add, node.elt)

    def value_DictComp(self, node: ast.DictComp) -> Register:
        return self._comprehension(node, self.call(dict), dict.__setitem__, node.key, node.value)

    def _comprehension(self, node: Any, container: Register, add: Any, *parts: ast.expr) -> Register:
        """Lowers a comprehension into this frame, with registers of its own for its variables."""
        source, outer, members = self.source(node.generators[0].iter), dict(self.variables), self.members
        self.members = None
        with self.maybe(), self.comprehension_frame():
            for clause in node.generators:
                for target in ast.walk(clause.target):
                    if isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store):
                        name, register = self.mangled(target.id), self.code.register()
                        self.code.variables.setdefault(name, register)
                        if clause is not node.generators[0]:
                            self.code.move(register, self.constant(UNSET))  # An earlier run has left a value.
                        self.declare(name, register)
            following = end = Label()
            for clause in node.generators:
                if clause is not node.generators[0]:
                    source = self.source(clause.iter)
                following = self.loop(source, clause.target, following, bool(clause.is_async))
                for condition in clause.ifs:
                    self.require(condition, following)
            self.call(add, container, *map(self.value, parts))
            self.code.jump(following)
            self.code.place(end)
        self.variables, self.members = outer, members
        return container

    def value_GeneratorExp(self, node: ast.GeneratorExp) -> Register:
        walk = self.source(node.generators[0].iter)
        walk = self.call(aiter, walk) if node.generators[0].is_async else self.run(iteration.begin, walk)
        return self.run(intrinsics.call_positional, self.function(generator_function(node)), walk)

    def source(self, node: ast.expr) -> Register:
        """The value of a loop's iterable."""
        match node:
            case ast.Call(ast.Name("enumerate" | "zip"), args, []) if not _has_star(args):
                with self.at(node):
                    return self.run(iteration.begin_call, *map(self.value, (node.func, *args)))
        return self.value(node)

    def loop(
        self, source: Register, target: ast.expr, end: Label, is_async: bool = False, as_line: bool = False
    ) -> Label:
        """Starts a loop whose body follows. Jump to the label that it gives for the next item."""
        code, head = self.code, Label()
        if is_async:
            walk = self.call(aiter, source)
            code.place(head)
            item = self.await_(self.call(delegation.next_async, walk))
        else:
            walk, position, first = self.run(iteration.begin, source), self.copy(self.constant(0)), Label()
            summarising = self.run(intrinsics.summarising_flag)
            code.jump(first)
            code.place(head)
            code.apply(intrinsics.operator("add"), position, self.constant(1), into=position)
            if as_line:
                code.line(code.span)
            code.place(first)
            self.run(intrinsics.summarise, summarising, walk)
            item = self.run(iteration.step, walk, position)
        self.unless(self.compute(operator.is_not, item, self.constant(DONE)), end)
        self.assign(target, item)
        return head

    def value_Yield(self, node: ast.Yield) -> Register:
        return self.yield_(self.optional(node.value))

    def value_YieldFrom(self, node: ast.YieldFrom) -> Register:
        return self.yield_from(self.value(node.value))

    def value_Await(self, node: ast.Await) -> Register:
        return self.await_(self.value(node.value))

    # Targets

    def assign(self, target: ast.expr, value: Register) -> None:
        with self.at(target):
            match target:
                case ast.Name(name):
                    self.store(name, value)
                case ast.Attribute(owner, name):
                    self.run(write_attribute, self.value(owner), self.constant(self.mangled(name)), value)
                case ast.Subscript(container, key):
                    self.run(
                        intrinsics.set_item, self.value(container), self.value(key), value, may_fail=True
                    )
                case ast.Starred(inner):
                    self.assign(inner, value)
                case ast.Tuple(parts) | ast.List(parts):
                    star = next((at for at, part in enumerate(parts) if isinstance(part, ast.Starred)), None)
                    counts = (len(parts), None) if star is None else (star, len(parts) - star - 1)
                    items = self.run(unpack, value, *map(self.constant, counts), may_fail=True)
                    for position, part in enumerate(parts):
                        self.assign(part, self.compute(operator.itemgetter(position), items))


def _may_have_been_tested(node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _may_have_been_tested(node.body) or _may_have_been_tested(node.orelse)
    return isinstance(node, ast.BoolOp) or (isinstance(node, ast.Compare) and len(node.ops) > 1)


def _has_star(nodes: Sequence[ast.expr]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def _last_worked_out(nodes: Sequence[ast.expr | None]) -> int:
    return max((at for at, node in enumerate(nodes) if not isinstance(node, ast.Constant)), default=0)
