"""Builds nodes as the parser reduces rules, so no intermediate tree is made."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

from lark import Token

from svm.errors import InputError
from svm.ir.source import Span
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax.literals import number_value, string_value

current_file: ContextVar[str] = ContextVar("current_file")

_MEANINGFUL_TOKENS = frozenset({"NAME", "NUMBER", "UNIT", "STRING", "PRAGMA"})


class _Part(NamedTuple):
    """A rule's result that is no node, with the extent its parent needs."""

    span: Span | None
    value: Any


def _extent(children: list[Any]) -> Span | None:
    placed = [c for c in children if c is not None and (type(c) is Token or c.span is not None)]
    if not placed:
        return None
    first: Any = placed[0] if type(placed[0]) is Token else placed[0].span
    last: Any = placed[-1] if type(placed[-1]) is Token else placed[-1].span
    start, end = first.column, last.end_column
    # Lark counts columns from 1.
    if type(first) is Token:
        start -= 1
    if type(last) is Token:
        end -= 1
    return Span(current_file.get(), first.line, start, last.end_line, end)


def _rule(build: Callable[..., Any], *, keywords: bool = False) -> Callable[[list[Any]], Any]:
    """Calls `build(span, *children)`, without punctuation and keywords unless they are asked for."""

    def reduce(children: list[Any]) -> Any:
        span = _extent(children)
        values = [
            c.value if type(c) in (Token, _Part) else c
            for c in children
            if keywords or type(c) is not Token or c.type in _MEANINGFUL_TOKENS
        ]
        try:
            result = build(span, *values)
        except ValueError as error:
            assert span is not None
            raise InputError(f"{span.file}:{span.line}:{span.column + 1}: {error}") from None
        return result if isinstance(result, n.Node) and result.span is span else _Part(span, result)

    return reduce


def _path(span: Span, first: str, *rest: str) -> n.Node:
    node: n.Node = n.Identifier(span, first)
    for name in rest:
        node = n.Member(span, node, name)
    return node


def _contract(
    span: Span, words: tuple[str, ...], name: str, heritage: list[n.Node], *members: n.Node
) -> n.Node:
    bases = [part for part in heritage if isinstance(part, n.Invocation)]
    layout = next((part for part in heritage if part not in bases), None)
    return n.Contract(span, words[-1], name, bases, list(members), "abstract" in words, layout)


def _function(
    span: Span,
    kind: str,
    name: str,
    parameters: list[n.Variable] | None,
    attributes: list[str | n.Invocation],
    returns: list[n.Variable] | None,
    body: n.Block | None = None,
) -> n.Function:
    words = frozenset(word for word in attributes if isinstance(word, str))
    modifiers = [modifier for modifier in attributes if isinstance(modifier, n.Invocation)]
    return n.Function(span, kind, name, parameters or [], returns or [], words, modifiers, body)


def _arguments(span: Span, *items: Any) -> n.Arguments:
    if items and isinstance(items[0], tuple):
        return n.Arguments(span, [value for _, value in items], [name for name, _ in items])
    return n.Arguments(span, list(items))


def _expression_statement(span: Span, expression: n.Node) -> n.Node:
    if isinstance(expression, n.Assignment) and isinstance(expression.target, n.Tuple):
        items = expression.target.items
        variables = [item for item in items if item is None or isinstance(item, n.Variable)]
        if any(variables):
            if len(variables) < len(items):
                raise ValueError("declarations and assignments cannot share a tuple")
            return n.Declaration(span, variables, expression.value)
    return n.ExpressionStatement(span, expression)


def _for(span: Span, start: n.Node | None, test: n.Node | None, step: n.Node | None, body: n.Node) -> n.Loop:
    return n.Loop(span, start, test, step and n.ExpressionStatement(step.span, step), body)


def _source(span: Span | None, *items: Any) -> n.Source:
    pragmas = [item for item in items if isinstance(item, str)]
    members = [item for item in items if isinstance(item, n.Node)]
    return n.Source(span or Span(current_file.get(), 1), pragmas, members)


def _import_path(literal: str) -> str:
    return string_value(literal).decode(errors="replace")


def _pair(span: Span, *pair: object) -> tuple[object, ...]:
    return pair


def _only(span: Span, only: object = None) -> object:
    return only


def _ignored(span: Span, *parts: object) -> None:
    return None


def _listed(span: Span, *items: object) -> list[object]:
    return list(items)


def _last_word(span: Span, *words: str) -> str:
    return words[-1]


def _yul_call(span: Span, name: str, *values: n.Node) -> n.Call:
    return n.Call(span, n.Identifier(span, name), n.Arguments(span, list(values)))


_RULES: dict[str, Callable[..., Any]] = {
    "source": _source,
    "import_file": lambda s, path, alias: n.Import(s, _import_path(path), alias),
    "import_star": lambda s, alias, path: n.Import(s, _import_path(path), alias),
    "import_names": lambda s, *parts: n.Import(s, _import_path(parts[-1]), None, dict(parts[:-1])),
    "imported": lambda s, name, alias: (alias or name, name),
    "contract": _contract,
    "heritage": lambda s, *parts: [part for part in parts if part is not None],
    "invocation": n.Invocation,
    "function": lambda s, *parts: _function(s, "function", *parts),
    "special_function": lambda s, kind, *parts: _function(s, kind, kind, *parts),
    "modifier": lambda s, name, params, words, body=None: _function(
        s, "modifier", name, params, words, None, body
    ),
    "override": lambda s, *bases: "override",
    "parameter": lambda s, type_, location, name: n.Variable(s, type_, location, name or ""),
    "struct": lambda s, name, *members: n.Struct(s, name, list(members)),
    "enum": lambda s, name, *members: n.Enum(s, name, list(members)),
    "value_type": n.ValueType,
    "event": lambda s, name, parameters, word: _function(s, "event", name, parameters, [word], None),
    "error": lambda s, name, parameters: n.Function(s, "error", name, parameters),
    "using": lambda s, attached, target, is_global: n.Using(s, attached, target, bool(is_global)),
    "state_variable": lambda s, type_, words, name, value: n.Variable(
        s, type_, None, name, frozenset(words), value
    ),
    "mapping_type": lambda s, key, _key_name, value, _value_name: n.MappingType(s, key, value),
    "function_type": lambda s, params, words, returns: n.FunctionType(
        s, params, returns or [], frozenset(words)
    ),
    "payable_address": lambda s, _address: n.Identifier(s, "payable"),
    "path": _path,
    "block": lambda s, *statements: n.Block(s, list(statements)),
    "unchecked": lambda s, block: n.Block(s, block.statements, is_unchecked=True),
    "if_statement": n.If,
    "while_statement": lambda s, condition, body: n.Loop(s, None, condition, None, body),
    "do_statement": lambda s, body, condition: n.Loop(s, None, condition, None, body, tests_first=False),
    "for_statement": _for,
    "return_statement": n.Return,
    "expression_statement": _expression_statement,
    "revert_statement": lambda s, *parts: n.Revert(s, n.Call(_extent(list(parts)) or s, *parts)),
    "try_statement": lambda s, call, returns, body, *catches: n.Try(
        s, call, returns or [], body, list(catches)
    ),
    "catch": lambda s, name, parameters, body: n.Catch(s, name, parameters or [], body),
    "assembly": lambda s, _flags, *statements: n.Assembly(s, n.Block(s, list(statements))),
    "declaration": lambda s, variable, value: n.Declaration(s, [variable], value),
    "local": n.Variable,
    "conditional": n.Conditional,
    "index": n.Index,
    "slice": n.Slice,
    "member": n.Member,
    "call": n.Call,
    "call_options": lambda s, callee, *named: n.CallOptions(s, callee, _arguments(s, *named)),
    "identifier": n.Identifier,
    "number": lambda s, text, unit=None: n.Number(s, *number_value(text, unit)),
    "string": lambda s, *texts: n.String(s, b"".join(map(string_value, texts))),
    "new": n.New,
    "tuple_expression": lambda s, *items: n.Tuple(s, [] if items == (None,) else list(items)),
    "array_literal": lambda s, *items: n.ArrayLiteral(s, list(items)),
    "arguments": _arguments,
    "yul_block": lambda s, *statements: n.Block(s, list(statements)),
    "yul_let": lambda s, names, value: n.YulAssignment(s, names, value, declares=True),
    "yul_assignment": lambda s, names, value: n.YulAssignment(s, names, value, declares=False),
    "yul_if": n.If,
    "yul_switch": lambda s, subject, *cases: n.YulSwitch(s, subject, list(cases)),
    "yul_case": lambda s, *parts: n.YulCase(s, parts[0] if len(parts) == 2 else None, parts[-1]),
    "yul_for": lambda s, start, condition, step, body: n.Loop(s, start, condition, step, body),
    "yul_function": lambda s, name, params, returns, body: n.YulFunction(
        s, name, params or [], returns or [], body
    ),
    "yul_name": lambda s, *names: n.Identifier(s, ".".join(names)),
    "yul_call": _yul_call,
    "attachment": _pair,
    "named": _pair,
    "lone_expression": _only,
    "returns": _only,
    "for_start": _only,
    "otherwise": _only,
    "alias": _only,
    "initial": _only,
    "yul_initial": _only,
    "yul_returns": _only,
    "layout": lambda s, first_slot: first_slot,
    "any_type": _ignored,
    "assembly_flags": _ignored,
    "parameters": _listed,
    "attached": _listed,
    "yul_names": _listed,
    "function_attributes": _listed,
    "variable_attributes": _listed,
    "type_attributes": _listed,
}


_KEYWORD_RULES: dict[str, Callable[..., Any]] = {
    "assignment": n.Assignment,
    "binary": n.Binary,
    "unary": n.Unary,
    "postfix_step": lambda s, operand, operator: n.Unary(s, operator, operand, is_postfix=True),
    "keyword_identifier": n.Identifier,
    "boolean": lambda s, word: n.Boolean(s, word == "true"),
    "jump": lambda s, keyword, *_semicolon: n.Jump(s, keyword),
    "name": _last_word,
    "contract_kind": lambda s, *words: words,
    "special_kind": _last_word,
    "visibility": _last_word,
    "mutability": _last_word,
    "virtual": _last_word,
    "location": _last_word,
    "operator": _last_word,
    "is_global": _last_word,
    "is_anonymous": _last_word,
    "constancy": _last_word,
    "transient": _last_word,
    "type_visibility": _last_word,
}


class Builder:
    """Has one callback per rule, as Lark expects of a transformer."""

    def __init__(self) -> None:
        vars(self).update({name: _rule(build) for name, build in _RULES.items()})
        vars(self).update({name: _rule(build, keywords=True) for name, build in _KEYWORD_RULES.items()})


def unwrap(result: Any) -> Any:
    return result.value if type(result) is _Part else result
