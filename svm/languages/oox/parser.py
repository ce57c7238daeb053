"""OOX text to syntax trees and declarations."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedInput

from svm.errors import InputError
from svm.ir.source import Span

Node: TypeAlias = Any
"""A Lark tree or token."""

MAX_NESTING = 200
MAX_DIGITS = 4_000
_STARTS_EXPRESSION = {"NAME", "NUMBER", "LPAR", "HASH", "NOT", "MINUS"}
_OPERATORS = {"IMPLIES", "OR", "AND", "EQUALITY", "ORDER", "PLUS", "MINUS", "FACTOR"}
_WORDS = {"NAME": "a name", "NUMBER": "a number", "QUANTIFIER": "a quantifier", "$END": "the end"}


class Method(NamedTuple):
    owner: str
    name: str
    static: bool
    result: str | None
    """The type of the result; `None` for a constructor."""
    parameters: dict[str, str]
    """The parameters' types by name, after `this` if there is one."""
    contracts: list[Node]
    body: Node
    span: Span

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}"


class Class(NamedTuple):
    fields: dict[str, str]
    methods: dict[str, Method]
    """The constructor goes by the class's name."""


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["program", "condition"], propagate_positions=True)


def span_of(node: Node, file: str) -> Span:
    place = node.meta if isinstance(node, Tree) else node
    return Span(file, place.line, place.column - 1, place.end_line, place.end_column - 1)


def parse(text: str, file: str, start: str) -> Node:
    try:
        tree = _parser().parse(text, start)
    except UnexpectedInput as error:
        raise InputError(f"{file}:{max(error.line, 1)}:{max(error.column, 1)}: {_explain(error)}") from None
    pending: list[tuple[Node, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, Token) and node.type == "NUMBER" and len(node) > MAX_DIGITS:
            raise InputError(f"{file}:{node.line}:{node.column}: a number has more than {MAX_DIGITS} digits")
        if isinstance(node, Tree):
            if depth > MAX_NESTING and not node.meta.empty:
                raise InputError(
                    f"{file}:{node.meta.line}:{node.meta.column}: nested more than {MAX_NESTING} deep"
                )
            pending += [(child, depth + 1) for child in node.children]
    return tree


def _explain(error: Any) -> str:
    parser = getattr(error, "interactive_parser", None)
    names = set(parser.accepts() if parser else error.allowed)
    expected = []
    for group, word in ((_STARTS_EXPRESSION, "an expression"), (_OPERATORS, "an operator")):
        if len(group & names) > 3:
            expected.append(word)
            names -= group
    expected += sorted(_WORDS.get(name) or repr(_parser().get_terminal(name).pattern.value) for name in names)
    if isinstance(error, UnexpectedCharacters):
        found = repr(error.char)
    else:
        found = "the end" if error.token.type == "$END" else repr(str(error.token)[:40])
    hint = " (an `if` with no `else` ends in one more `;`)" if "ELSE" in names else ""
    return f"expected {' or '.join(expected)}, found {found}{hint}"


def type_name(node: Node) -> str:
    return "".join(node.children)


def parse_classes(text: str, file: str) -> dict[str, Class]:
    """A file's classes by name. As in Jip, the first declaration of a name wins."""
    classes: dict[str, Class] = {}
    for declaration in parse(text, file, "program").children:
        owner, *members = declaration.children
        declared = Class({}, {})
        for member in members:
            if member.data == "field":
                declared.fields.setdefault(str(member.children[1]), type_name(member.children[0]))
            else:
                method = _method(str(owner), member, file)
                declared.methods.setdefault(method.name, method)
        classes.setdefault(str(owner), declared)
    return classes


def _method(owner: str, node: Node, file: str) -> Method:
    *head, name, parameters, contracts, body = node.children
    static = bool(head and head[0])
    types = {} if static else {"this": owner}
    for parameter in parameters.children:
        declared, word = parameter.children
        if word in types:
            raise InputError(f"{file}:{word.line}:{word.column}: the parameter {word} is declared twice")
        types[str(word)] = type_name(declared)
    result = type_name(head[1]) if head else None
    return Method(
        owner,
        str(name) if head else owner,
        static,
        result,
        types,
        contracts.children,
        body,
        span_of(node, file),
    )
