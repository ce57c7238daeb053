"""The state of lowering one function, and where each of its names lives."""

from __future__ import annotations

import ast
import builtins
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, NamedTuple

from svm.ir.builder import Builder
from svm.ir.function import UNSET
from svm.ir.instructions import Intrinsic, Label, Register
from svm.languages.python.host.definitions import OWN_FOLDER, Definition, FunctionNode
from svm.languages.python.lowering import intrinsics
from svm.languages.python.lowering.scopes import Scope
from svm.languages.python.lowering.shortcuts import SHORTCUTS
from svm.languages.python.runtime.routines import Routine, mangle, span_of

_INLINES_COMPREHENSIONS = sys.version_info >= (3, 12)
_CALLING = (intrinsics.call_positional, intrinsics.call_with_keywords)


class Variable(NamedTuple):
    register: Register
    is_cell: bool = False
    is_own: bool = True


class Names:
    """The base of the classes that lower one function: it emits instructions, and loads and stores names.

    A name in `variables` lives in a register, which holds a cell if an inner function shares it. Any other
    name is a global. Interpreted code reads its globals here, once, as constants.
    """

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        node, self.file, self.class_name = routine.definition
        self.scope = Scope(node, self.class_name)
        self.qualname = routine.function.name + ".<locals>"
        self.code = code = Builder((*routine.parameters, *routine.free), routine.function.span)
        self.resumption = code.register() if routine.makes else -1
        self.variables = {name: Variable(code.variables[name], True, False) for name in routine.free}
        self.members: dict[str, Register] | None = None
        """What the class body that is being lowered has bound so far."""
        self.class_names: frozenset[str] = frozenset()
        """All that it binds. Until it has, such a name means a global, and never an outer function's."""
        self.outer_variables: set[Register] | None = None
        """Inside a comprehension that CPython runs as a function: the variables outside it."""
        self.awaits_cleanup = False
        """Whether closing a generator that is suspended here would run the program's code."""
        self.is_handling = False
        """Whether this code runs while the frame handles an exception."""
        self.assigned = {code.variables[name] for name in routine.parameters}
        """Registers that surely hold a value here, so that reading them needs no check."""
        self._globals: dict[str, intrinsics.Global] = {}
        for name in sorted(self.scope.bound):
            self.declare(name, code.variable(name))

    def declare(self, name: str, register: Register) -> None:
        self.variables[name] = Variable(register, name in self.scope.captured)
        if name in self.scope.captured:
            initial = register if register in self.assigned else self.constant(UNSET)
            self.run(intrinsics.new_cell, initial, into=register)

    # Emitting

    def constant(self, value: Any) -> Register:
        return self.code.constant(value)

    def run(
        self, run: Callable[..., Any], *args: Register, into: Register | None = None, may_fail: bool = False
    ) -> Register:
        """Apply host code, as `run(svm, *args)`."""
        return self.code.apply(_intrinsic(run, may_fail), *args, into=into)

    def compute(self, run: Callable[..., Any], *args: Register, into: Register | None = None) -> Register:
        """Apply a function that needs no `SVM`."""
        return self.code.apply(Intrinsic(run, SHORTCUTS.get(run, ()), pure=True), *args, into=into)

    def call(self, function: Any, *args: Register, into: Register | None = None) -> Register:
        """Call a built-in or an interpreted function, whatever the program has bound to its name."""
        return self.run(intrinsics.call_positional, self.constant(function), *args, into=into)

    def pack(self, *items: Register) -> Register:
        return self.compute(_pack, *items)

    def copy(self, register: Register) -> Register:
        held = self.code.temporary()
        self.code.move(held, register)
        return held

    def unless(self, condition: Register, otherwise: Label) -> None:
        """Go on if the bool or term holds, else jump."""
        self.code.branch(condition, following := Label(), otherwise)
        self.code.place(following)

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        span = span_of(self.file, node)
        named = node.func if isinstance(node, ast.Call) else node
        if isinstance(named, ast.Attribute) and named.end_lineno and named.end_lineno != span.line:
            # CPython places a chained call on the line of its method's name.
            span = span._replace(line=named.end_lineno, column=0)
        with self.code.at(span):
            yield

    @contextmanager
    def maybe(self) -> Iterator[None]:
        """Wraps code that need not run, or not to its end, so that what it assigns is not relied on later."""
        before = set(self.assigned)
        yield
        self.assigned = before

    @contextmanager
    def comprehension_frame(self) -> Iterator[None]:
        """Wraps all of a comprehension but its first iterable."""
        before = self.outer_variables
        if not _INLINES_COMPREHENSIONS:
            self.outer_variables = {variable.register for variable in self.variables.values()}
        yield
        self.outer_variables = before

    # Names

    def mangled(self, name: str) -> str:
        return mangle(name, self.class_name)

    def load(self, name: str) -> Register:
        name = self.mangled(name)
        if self.members is not None and name in self.members:
            return self.members[name]
        variable = self.variables.get(name)
        if variable is None or (self.members is not None and name in self.class_names):
            return self._load_global(name)
        register = variable.register
        is_own = variable.is_own and self.members is None and register not in (self.outer_variables or ())
        if variable.is_cell:
            return self.run(intrinsics.read_cell, register, self.constant(name), self.constant(is_own))
        if register not in self.assigned or name in self.scope.deleted:
            check = intrinsics.bound if is_own else intrinsics.bound_outside
            return self.run(check, register, self.constant(name))
        return self.copy(register) if name in self.scope.assigned_inline else register

    def _load_global(self, name: str) -> Register:
        scope = self.routine.globals
        if self.file.startswith((OWN_FOLDER, "<generated>")) and (name in scope or hasattr(builtins, name)):
            return self.constant(scope[name] if name in scope else getattr(builtins, name))
        variable = self._globals.setdefault(name, intrinsics.Global(scope, name))
        return self.run(intrinsics.read_global, self.constant(variable))

    def store(self, name: str, value: Register) -> None:
        name = self.mangled(name)
        variable = self.variables.get(name)
        if self.members is not None:
            self.members[name] = self.code.register()
            self.code.move(self.members[name], value)
        elif variable is None:
            self.run(intrinsics.write_global, self.constant(self.routine.globals), self.constant(name), value)
        elif variable.is_cell:
            self.run(intrinsics.write_cell, variable.register, value)
        else:
            self.code.move(variable.register, value)
            self.assigned.add(variable.register)

    def delete(self, name: str) -> None:
        self.load(name)
        if self.mangled(name) in self.variables:
            self.store(name, self.constant(UNSET))
        else:
            scope = self.constant(self.routine.globals)
            self.run(intrinsics.delete_global, scope, self.constant(self.mangled(name)))

    def store_result(self, name: str, operation: Intrinsic, *args: Register) -> None:
        """Like `store`, but with no move between: it is what tight loops are made of."""
        variable = self.variables.get(self.mangled(name))
        if variable is None or variable.is_cell or self.members is not None:
            self.store(name, self.code.apply(operation, *args))
        else:
            self.assigned.add(self.code.apply(operation, *args, into=variable.register))

    def closure(
        self, node: FunctionNode, defaults: Register, keywords: Register, annotations: Register
    ) -> Register:
        """Make an inner function, with the cells that it shares."""
        inner = Scope(node, self.class_name)
        free = sorted(name for name in inner.free if name in self.variables and self.variables[name].is_cell)
        makes: type | None
        if isinstance(node, ast.AsyncFunctionDef):
            makes = AsyncGeneratorType if inner.yields else CoroutineType
        else:
            makes = GeneratorType if inner.yields else None
        routine = Routine(
            self.routine.lower,
            Definition(node, self.file, self.class_name),
            f"{self.qualname}.{getattr(node, 'name', '<lambda>')}",
            self.routine.globals,
            free,
            hidden=self.routine.function.hidden,
            makes=makes,
        )
        cells = [self.variables[name].register for name in free]
        return self.run(
            intrinsics.make_function, self.constant(routine), defaults, keywords, annotations, *cells
        )


@functools.cache
def _intrinsic(run: Callable[..., Any], may_fail: bool) -> Intrinsic:
    return Intrinsic(run, SHORTCUTS.get(run, ()), may_fail=may_fail, may_call=run in _CALLING)


def _pack(*items: Any) -> tuple[Any, ...]:
    return items
