"""The one form that every kind of contract is read into."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import frozen

from svm.ir.source import NOWHERE, Span
from svm.languages.python.host.definitions import UNWRITTEN, Definition, find_definition
from svm.languages.python.host.module_table import World
from svm.languages.python.host.signatures import signature_of
from svm.languages.python.runtime.registry import lazy_primitive
from svm.languages.python.strings import text as strings
from svm.machine.svm import SVM
from svm.terms.term import Value

Values: TypeAlias = dict[str, Any]
"""A call's arguments by parameter, and under the names below, what else a condition may speak of."""
RESULT, OLD, ERROR, ARGS, KWARGS = "__return__", "__old__", "__error__", "_ARGS", "_KWARGS"

Role: TypeAlias = Literal["precondition", "postcondition", "invariant"]


@frozen(eq=False)
class Condition:
    text: str
    span: Span
    test: Callable[[Values], object]
    error: Callable[[Values], BaseException] | None = None
    """What a library raises if the test is false. Without one, only symdb checks the condition."""
    is_lenient: bool = False
    """Whether it says nothing of values on which its test raises."""


class Parameters(NamedTuple):
    positional: tuple[str, ...]
    named: tuple[str, ...]
    """All but the starred ones."""
    defaults: tuple[tuple[str, Any], ...]
    star: str | None
    double_star: str | None

    @staticmethod
    def of(function: Callable[..., Any]) -> Parameters:
        declared = signature_of(function).parameters.values()
        starred = {each.kind: each.name for each in declared}
        named = [each for each in declared if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        return Parameters(
            positional=tuple(each.name for each in named if each.kind is not each.KEYWORD_ONLY),
            named=tuple(each.name for each in named),
            defaults=tuple((each.name, each.default) for each in named if each.default is not each.empty),
            star=starred.get(inspect.Parameter.VAR_POSITIONAL),
            double_star=starred.get(inspect.Parameter.VAR_KEYWORD),
        )

    @property
    def names(self) -> list[str]:
        return [*self.named, *filter(None, (self.star, self.double_star))]


class Raises(NamedTuple):
    """The exceptions that a function says it may raise."""

    classes: tuple[type, ...]
    is_complete: bool
    """Whether raising another, even on purpose, breaks the contract."""


@frozen(eq=False, kw_only=True)
class Contract:
    """What must hold around each call of one host function."""

    name: str
    parameters: Parameters
    body: Callable[..., Any] | None = None
    """For a library's wrapper, which checks the contract in real runs: what it wraps."""
    requires: tuple[tuple[Condition, ...], ...] = ()
    """All the conditions of one of these groups must hold."""
    snapshots: tuple[tuple[str, Callable[[Values], object]], ...] = ()
    """The attributes of `OLD`."""
    ensures: tuple[Condition, ...] = ()
    on_error: tuple[Condition, ...] = ()
    """They must hold if the call raises an `Exception`."""
    raises: Raises | None = None
    invariants: Callable[[type], tuple[Condition, ...]] | None = None
    """Those of the receiver, given its class. They get it as `self`."""
    is_constructor: bool = False
    result: Literal["value", "awaited", "items"] = "value"
    """What `ensures` speaks of."""
    is_on: Callable[[], object] | None = None
    """Whether the library checks it just now."""
    patcher: Any = None
    """Its `patch` and `unpatch` are called whenever the body starts and stops running."""
    assumption: str | None = None
    """What a proof says if the function was called."""


def compiled(
    expression: ast.expr, variables: Iterable[tuple[str, str]], scope: dict[str, Any], span: Span
) -> Callable[[Values], object]:
    """The test of an expression. `variables` pairs each name that it takes from the values with its key.

    The function stands at `span`, for CPython and for the VM, so the debugger steps through that line.
    """
    lines = [f"    {name} = _values_[{key!r}]\n" for name, key in variables]
    module = ast.parse(
        "".join(["def condition(_values_):\n", *lines, f"    return ({ast.unparse(expression)})"])
    )
    for node in ast.walk(module):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=span.line, end_lineno=span.line, col_offset=0, end_col_offset=0)
    defined: dict[str, FunctionType] = {}
    exec(compile(module, span.file, "exec", dont_inherit=True), scope, defined)
    assert isinstance(module.body[0], ast.FunctionDef)
    UNWRITTEN[defined["condition"]] = Definition(module.body[0], span.file, None)
    return defined["condition"]


@lazy_primitive
def message_about(svm: SVM, condition: str) -> Value:
    """Stands for the message of a library's error, which says more than the condition's text."""

    def codes(svm: SVM) -> Any:
        svm.mark("the message of a broken contract is not the library's own")
        return strings.codes(svm, condition)

    return strings.deferred(str, codes, lambda view: condition, lambda show: condition)


def quoted(test: object, world: World) -> tuple[str, Span]:
    """The text and place of a function that a library was given as a condition."""
    definition = find_definition(test, world.text_of) if isinstance(test, FunctionType) else None
    if definition is None:
        return getattr(test, "__qualname__", type(test).__qualname__), NOWHERE
    node = definition.node
    text = ast.unparse(node.body) if isinstance(node, ast.Lambda) else node.name
    return text, Span(definition.file, node.lineno)
