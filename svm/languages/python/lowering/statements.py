"""Lowering statements, and a whole function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from svm.ir.function import UNSET, Body
from svm.ir.instructions import Handler, Label, Register, Test
from svm.ir.source import Span
from svm.languages.python.lowering import classes, imports, intrinsics
from svm.languages.python.lowering.closing import runs_on_close
from svm.languages.python.lowering.expressions import OPERATORS
from svm.languages.python.lowering.patterns import Patterns
from svm.languages.python.runtime import attributes, generators, protocols
from svm.languages.python.runtime.cores import apparent_class
from svm.languages.python.runtime.known_attributes import write_attribute
from svm.languages.python.runtime.routines import Routine, keep_last_frame
from svm.languages.python.values.base import MISSING
from svm.languages.python.values.exceptions import TRACEBACK


class Loop(NamedTuple):
    head: Label
    end: Label


class Cleanup(NamedTuple):
    """Code that every way out of a block runs, under the handler from outside the block."""

    emit: Callable[[], Any]
    handler: Handler | None
    is_handling: bool


def lower(routine: Routine) -> Body:
    return Statements(routine).whole()


def _pair_up(targets: list[ast.expr], items: list[ast.expr]) -> bool:
    """Whether each item has a target of its own, as in a swap, so that no tuple need be made."""
    return len(targets) == len(items) and ast.Starred not in map(type, targets + items)


class Statements(Patterns):
    """Lowers one function. `block` hands a statement of class `X` to the method `do_X`, if there is one.

    `blocks` holds the loops and cleanups around the statement at hand, outermost first. A cleanup is emitted
    again at each `break`, `continue` and `return` that leaves its block.
    """

    def __init__(self, routine: Routine) -> None:
        super().__init__(routine)
        self.blocks: list[Loop | Cleanup] = []

    def whole(self) -> Body:
        node, code = self.routine.definition.node, self.code
        body = (
            [ast.copy_location(ast.Return(node.body), node.body)]
            if isinstance(node, ast.Lambda)
            else node.body
        )
        escape = Handler(Label(), code.register()) if self.routine.makes else None
        with code.protected(escape):
            self.block(body)
        self._return(self.constant(None))
        if escape is not None:
            code.place(escape.label)
            code.return_(self.run(generators.abort, self.resumption, escape.register))
        return code.finish()

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for node in statements:
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if is_docstring or isinstance(node, ast.Global | ast.Nonlocal):
                continue
            lower = getattr(self, f"do_{type(node).__name__}", None)
            outer = self.awaits_cleanup
            if self.routine.makes and not self.routine.function.hidden:
                self.awaits_cleanup |= runs_on_close(node, self.routine.globals, self.variables)
            with self.code.scope():
                self._line(node)
                if lower is None:
                    self.run(intrinsics.unsupported, self.constant(f"the statement {type(node).__name__}"))
                else:
                    lower(node)
            self.awaits_cleanup = outer

    def _line(self, node: Any) -> None:
        is_compound = hasattr(node, "body") or isinstance(node, ast.Match)
        end = (node.lineno, 0) if is_compound else (node.end_lineno, node.end_col_offset)
        self.code.line(Span(self.file, node.lineno, node.col_offset, *end))

    # Simple statements

    def do_Pass(self, node: ast.Pass) -> None:
        pass

    def do_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def do_Assign(self, node: ast.Assign) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.BinOp(op=sign) as operation):
                with self.at(operation):
                    return self.store_result(
                        name, intrinsics.operator(OPERATORS[type(sign)]), *self.operands(operation)
                    )
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)) if _pair_up(targets, items):
                values = [self.copy(self.value(item)) for item in items]
                for target, value in zip(targets, values, strict=True):
                    self.assign(target, value)
                return
        value = self.value(node.value)
        value = self.copy(value) if len(node.targets) > 1 else value
        for target in node.targets:
            self.assign(target, value)

    def do_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.value(node.value))
        elif not isinstance(node.target, ast.Name):
            # Nothing is stored, but the parts of the target are still evaluated.
            self.value(node.target.value)
            if isinstance(node.target, ast.Subscript):
                self.value(node.target.slice)

    def do_AugAssign(self, node: ast.AugAssign) -> None:
        target, operation = node.target, intrinsics.operator(OPERATORS[type(node.op)], True)

        def updated(current: Register) -> Register:
            return self.code.apply(operation, current, self.value(node.value))

        if isinstance(target, ast.Name):
            self.store_result(target.id, operation, self.load(target.id), self.value(node.value))
        elif isinstance(target, ast.Attribute):
            owner, name = self.value(target.value), self.mangled(target.attr)
            self.run(write_attribute, owner, self.constant(name), updated(self.attribute(owner, name)))
        else:
            container, key = self.value(target.value), self.value(target.slice)
            current = self.run(protocols.get_item, container, key, may_fail=True)
            self.run(intrinsics.set_item, container, key, updated(current))

    def do_Delete(self, node: ast.Delete) -> None:
        pending = node.targets[::-1]
        while pending:
            match pending.pop():
                case ast.Name(name):
                    self.delete(name)
                case ast.Attribute(owner, name):
                    self.run(
                        attributes.delete_attribute, self.value(owner), self.constant(self.mangled(name))
                    )
                case ast.Subscript(container, key):
                    self.run(intrinsics.delete_item, self.value(container), self.value(key), may_fail=True)
                case ast.Tuple(parts) | ast.List(parts):
                    pending += parts[::-1]

    def do_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            top, *inner = alias.name.split(".")
            if inner:
                self._import(alias.name)
            bound = self._import(top)
            # A package's attribute need not be the submodule of that name.
            for name in inner if alias.asname else ():
                bound = self.run(imports.import_from, bound, self.constant(name))
            self.store(alias.asname or top, bound)

    def do_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = self._import("." * node.level + (node.module or ""))
        for alias in node.names:
            self.store(
                alias.asname or alias.name, self.run(imports.import_from, module, self.constant(alias.name))
            )

    def _import(self, name: str) -> Register:
        package = self.constant(self.routine.globals.get("__package__"))
        return self.run(imports.import_module, self.constant(name), package)

    # Definitions

    def do_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._define(node, lambda: self.function(node))

    do_AsyncFunctionDef = do_FunctionDef

    def do_ClassDef(self, node: ast.ClassDef) -> None:
        if classes.is_simple(node):
            self._define(node, lambda: classes.lower_class(self, node))
        else:
            self.run(intrinsics.unsupported, self.constant(f"the local class {node.name}"))

    def _define(self, node: Any, make: Callable[[], Register]) -> None:
        decorators = [self.value(decorator) for decorator in node.decorator_list]
        defined = make()
        for decorator in reversed(decorators):
            defined = self.run(intrinsics.call_positional, decorator, defined)
        self.store(node.name, defined)

    # Branches and loops

    def do_If(self, node: ast.If) -> None:
        """Lowers a whole `elif` chain in a loop, since generated code has very long ones."""
        end, after_arms = Label(), []
        while True:
            otherwise, before = Label(), set(self.assigned)
            with self.code.scope():
                self.require(node.test, otherwise)
            self.block(node.body)
            self.code.jump(end)
            self.code.place(otherwise)
            after_arms.append(self.assigned)
            self.assigned = before
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
            self._line(node)
        self.block(node.orelse)
        self.assigned = self.assigned.intersection(*after_arms)
        self.code.place(end)

    def do_While(self, node: ast.While) -> None:
        head, first, otherwise = Label(), Label(), Label()
        summarising = self.run(intrinsics.summarising_flag)
        self.code.jump(first)
        self.code.place(head)
        self._line(node)
        self.code.place(first)
        self.run(intrinsics.summarise, summarising, self.constant(None))
        self.require(node.test, otherwise)
        self._loop_body(node, head, otherwise, set(self.assigned))

    def do_For(self, node: ast.For | ast.AsyncFor) -> None:
        otherwise, before = Label(), set(self.assigned)
        head = self.loop(
            self.source(node.iter), node.target, otherwise, isinstance(node, ast.AsyncFor), as_line=True
        )
        self._loop_body(node, head, otherwise, before)

    do_AsyncFor = do_For

    def _loop_body(self, node: Any, head: Label, otherwise: Label, before: set[Register]) -> None:
        self.blocks.append(loop := Loop(head, Label()))
        self.block(node.body)
        self.blocks.pop()
        self.code.jump(head)
        self.code.place(otherwise)
        self.assigned = before
        with self.maybe():
            self.block(node.orelse)
        self.code.place(loop.end)

    def do_Match(self, node: ast.Match) -> None:
        subject, end = self.copy(self.value(node.subject)), Label()
        for case in node.cases:
            with self.maybe(), self.code.scope():
                self._line(case.pattern)
                self.match(case.pattern, subject, following := Label())
                if case.guard is not None:
                    self.require(case.guard, following)
                self.block(case.body)
            self.code.jump(end)
            self.code.place(following)
        self.code.place(end)

    def do_Break(self, node: ast.Break | ast.Continue) -> None:
        depth, loop = [found for found in enumerate(self.blocks) if isinstance(found[1], Loop)][-1]
        assert isinstance(loop, Loop)
        self._leave(depth)
        self.code.jump(loop.end if isinstance(node, ast.Break) else loop.head)

    do_Continue = do_Break

    def do_Return(self, node: ast.Return) -> None:
        value, span = self.optional(node.value), self.code.span
        if any(isinstance(block, Cleanup) for block in self.blocks):
            value = self.copy(value)
            self._leave(0)
        with self.code.at(span), self.code.protected(None):
            self._return(value)

    def _return(self, value: Register) -> None:
        if self.routine.keeps_last_frame:
            self.run(keep_last_frame)
        self.code.return_(
            self.run(generators.finish, self.resumption, value) if self.routine.makes else value
        )

    def _leave(self, depth: int) -> None:
        """Run the cleanups of the blocks from the innermost out to `depth`."""
        blocks, was_handling = self.blocks, self.is_handling
        with self.maybe():
            for at in reversed(range(depth, len(blocks))):
                if isinstance(block := blocks[at], Cleanup):
                    self.blocks, self.is_handling = blocks[:at], block.is_handling
                    with self.code.protected(block.handler):
                        block.emit()
        self.blocks, self.is_handling = blocks, was_handling

    # Exceptions

    def do_Raise(self, node: ast.Raise) -> None:
        if node.exc is None:
            self.run(intrinsics.raise_again)
            return
        error, cause = self.value(node.exc), self.value(node.cause) if node.cause else self.constant(MISSING)
        error = self.run(intrinsics.instantiate, error)
        if node.cause:
            cause = self.run(intrinsics.instantiate, cause)
        self.run(intrinsics.raise_, error, cause)
        # This is never reached, but it tells searches that control ends here.
        self.code.raise_(error)

    def do_Assert(self, node: ast.Assert) -> None:
        holds, fails = Label(), Label()
        self.test(node.test, holds, fails)
        self.code.place(fails)
        error = self.call(AssertionError, self.value(node.msg)) if node.msg else self.call(AssertionError)
        self.run(intrinsics.raise_, error, self.constant(MISSING), may_fail=True)
        self.code.raise_(error)
        self.code.place(holds)

    @contextmanager
    def _guarded(self, cleanup: Callable[[], Any], on_error: Callable[[Register], Any]) -> Iterator[None]:
        """A block that ends in `cleanup`, or for an exception in `on_error`, which may raise it again."""
        code, end = self.code, Label()
        handler = Handler(Label(), code.temporary())
        self.blocks.append(Cleanup(cleanup, code.handler, self.is_handling))
        with code.protected(handler), self.maybe():
            yield
        self.blocks.pop()
        with self.maybe():
            cleanup()
        code.jump(end)
        code.place(handler.label)
        with self.maybe():
            on_error(handler.register)
        code.place(end)

    @contextmanager
    def _finally(self, cleanup: Callable[[], Any]) -> Iterator[None]:
        def on_error(error: Register) -> None:
            cleanup()
            self.code.raise_(error)

        with self._guarded(cleanup, on_error):
            yield

    @contextmanager
    def _handling(self, error: Register) -> Iterator[None]:
        outer = self.run(intrinsics.handle, error)
        if self.routine.makes and not self.is_handling:
            restore = partial(self.run, generators.stop_handling, self.resumption)
        else:
            restore = partial(self.run, intrinsics.handle, outer)
        was_handling, self.is_handling = self.is_handling, True
        with self._finally(restore):
            yield
        self.is_handling = was_handling

    def do_Try(self, node: ast.Try) -> None:
        def on_error(error: Register) -> None:
            with self._handling(error):
                self.block(node.finalbody)
            self.code.raise_(error)

        if not node.finalbody:
            self._try(node)
            return
        with self._guarded(lambda: self.block(node.finalbody), on_error):
            self._try(node)

    def _try(self, node: ast.Try) -> None:
        if not node.handlers:
            self.block(node.body)
            return
        code, end, handled = self.code, Label(), Label()
        handler = Handler(Label(), code.temporary())
        with self.maybe():
            with code.protected(handler):
                self.block(node.body)
            self.block(node.orelse)
        code.jump(end)
        code.place(handler.label)
        with self._handling(handler.register):
            for clause in node.handlers:
                self._except(clause, handler.register, handled)
            code.raise_(handler.register)
            code.place(handled)
        code.place(end)

    def _except(self, clause: ast.ExceptHandler, error: Register, handled: Label) -> None:
        following, name = Label(), clause.name
        self._line(clause)
        if clause.type is not None:
            catches = self.run(intrinsics.catches, error, self.value(clause.type))
            self.code.branch(catches, caught := Label(), following, Test(self.code.span))
            self.code.place(caught)
        with self.maybe():
            if name is None:
                self.block(clause.body)
            else:
                self.store(name, error)
                with self._finally(lambda: self.store(name, self.constant(UNSET))):
                    self.block(clause.body)
        self.code.jump(handled)
        self.code.place(following)

    def do_With(self, node: ast.With | ast.AsyncWith, position: int = 0) -> None:
        if position == len(node.items):
            self.block(node.body)
            return
        item, span = node.items[position], self.code.span
        prefix = "a" if isinstance(node, ast.AsyncWith) else ""
        manager, none = self.value(item.context_expr), self.constant(None)
        enter, leave = (
            self.run(intrinsics.context_method, manager, self.constant(f"__{prefix}{name}__"))
            for name in ("enter", "exit")
        )

        def invoke(method: Register, *args: Register) -> Register:
            with self.code.at(span):
                result = self.run(intrinsics.call_positional, method, *args)
                return self.await_(result) if prefix else result

        def on_error(error: Register) -> None:
            with self._handling(error):
                details = self.run(apparent_class, error), error, self.constant(TRACEBACK)
                suppressed = self.truth(invoke(leave, *details))
            self.code.branch(suppressed, following := Label(), escapes := Label())
            self.code.place(escapes)
            self.code.raise_(error)
            self.code.place(following)

        entered = invoke(enter)
        with self._guarded(lambda: invoke(leave, none, none, none), on_error):
            if item.optional_vars is not None:
                self.assign(item.optional_vars, entered)
            self.do_With(node, position + 1)

    do_AsyncWith = do_With
