"""Reads the expressions that users type, in the listing's syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import NoReturn

from svm.errors import InputError, suggestion
from svm.languages.spec.model import types
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import unescape, wrap
from svm.languages.spec.model.types import Container, Ref, StructureType, ValueType, boolean
from svm.languages.spec.statements import operations
from svm.languages.spec.statements.listing import INFIX
from svm.languages.spec.statements.operations import SIGNATURES, convert
from svm.languages.spec.statements.tree import Expr, constant

MAX_DEPTH = 100

_TOKEN = re.compile(
    r"""\s*(0[xX][0-9a-fA-F]{1,1000}|[0-9]{1,1000}(?:\.[0-9]{1,1000})?|@?[^\W\d]\w*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|&&|\|\||[=!<>]=|<<|>>|\S)"
)
_BINARY = {symbol: (name, level) for name, (symbol, level) in INFIX.items() if "." not in name}
_BINARY |= {"or": ("or else", 1), "||": ("or else", 1), "and": ("and then", 2), "&&": ("and then", 2)}
_NOT, _IS, _UNARY = 3, 4, 11
_WORDS = {
    "true": constant(True, boolean),
    "false": constant(False, boolean),
    "null": constant(None, types.reference),
    "@fault": Expr("fault", (), boolean),
    "@exception": Expr("exception", (), types.reference),
}
_QUERIES = ("CONTAINS", "HAS_KEY", "HAS_VALUE", "HAS_PAIR", "EQUALS", "EQUALS_RANGE")
_FUNCTIONS = ("abs", "min", "max", "floor", "size", "distinct", *map(str.lower, SIGNATURES["string"]))
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def parse_expression(
    text: str, context: GlobalContext, scope: Mapping[str, ValueType], wanted: ValueType | None = None
) -> Expr:
    parser = _Parser(text, context, scope)
    result = parser.expression(0)
    if parser.token:
        parser.fail(f"unexpected {parser.token!r}")
    if wanted == boolean and result.type != boolean:
        parser.fail(f"expected a condition, found {result.type}")
    return result if wanted is None else parser.checked(convert(_adapted(result, wanted), wanted))


def split_call(text: str) -> list[str]:
    """The arguments of a call whose arguments are literals."""
    tokens = _TOKEN.findall(text)
    if "(" not in tokens or tokens[-1] != ")":
        raise InputError(f"{text}: expected a call, such as main(1, true)")
    arguments = [""]
    for token in tokens[tokens.index("(") + 1 : -1]:
        if token == ",":
            arguments.append("")
        else:
            arguments[-1] += token
    return [] if arguments == [""] else arguments


def _adapted(expr: Expr, type_: ValueType | None) -> Expr:
    """The expression, with the width of its surroundings if it is an integer literal that fits that width."""
    bits = types.width(type_)
    if (
        type_
        and bits
        and expr.op == "const"
        and expr.type == types.integer
        and wrap(expr.detail, bits) == expr.detail
    ):
        return constant(expr.detail, type_)
    return expr


def _is_guarded(expr: Expr) -> bool:
    return expr.op == "field" or isinstance(expr.detail, Container) or any(map(_is_guarded, expr.args))


class _Parser:
    def __init__(self, text: str, context: GlobalContext, scope: Mapping[str, ValueType]) -> None:
        self._text = text
        self._context = context
        self._scope = scope
        self._hierarchy = Hierarchy(context)
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self._nesting = 0

    @property
    def token(self) -> str:
        return self._tokens[-1]

    def fail(self, cause: str) -> NoReturn:
        raise InputError(f"{self._text}: {cause}")

    def _next(self) -> str:
        if not self.token:
            self.fail("the expression ends too soon")
        return self._tokens.pop()

    def _accept(self, token: str) -> bool:
        return self.token == token and bool(self._tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            self.fail(f"expected {token!r}" + (f", found {self.token!r}" if self.token else " at the end"))

    def checked(self, expr: Expr) -> Expr:
        for part in (*expr.args, expr):
            if part.problem is not None:
                self.fail(part.problem)
        if expr.depth > MAX_DEPTH:
            self.fail(f"nested more than {MAX_DEPTH} deep")
        return expr

    def expression(self, minimum: int) -> Expr:
        self._nesting += 1
        if self._nesting > MAX_DEPTH:
            self.fail(f"nested more than {MAX_DEPTH} deep")
        left = self._prefixed()
        while True:
            if minimum <= _IS and self._accept("is"):
                left = self._type_test(left)
                continue
            name, level = _BINARY.get(self.token, ("", -1))
            if level < minimum:
                self._nesting -= 1
                return left
            self._next()
            left = self._binary(name, left, self.expression(level + 1))
            if level == _IS and _BINARY.get(self.token, ("", -1))[1] == _IS:
                self.fail("comparisons do not chain; join them with `and`")

    def _binary(self, name: str, left: Expr, right: Expr) -> Expr:
        if name.isupper():
            return self._primitive(name, [left, right])
        if (left.type, right.type) != (boolean, boolean):
            self.fail(f"`{name.split()[0]}` joins conditions, not {left.type} and {right.type}")
        if _is_guarded(right):
            return self.checked(Expr(name, (left, right), boolean))
        return self._primitive(name.split()[0].upper(), [left, right])

    def _primitive(self, name: str, operands: list[Expr]) -> Expr:
        type_ = operations.common_type(operands)
        return self.checked(operations.primitive(name, [_adapted(operand, type_) for operand in operands]))

    def _type_test(self, value: Expr) -> Expr:
        negated, exact = self._accept("not"), self._accept("exactly")
        if self._accept("null"):
            return self._primitive("NEQ" if negated else "EQ", [value, _WORDS["null"]])
        name = self._next()
        while self._accept("."):
            name += "." + self._next()
        if name not in self._context.structures:
            self.fail(f"unknown structure {name!r}{suggestion(name, self._context.structures)}")
        test = self.checked(Expr("instance_of", (convert(value, types.reference),), boolean, (name, exact)))
        return self._primitive("NOT", [test]) if negated else test

    def _prefixed(self) -> Expr:
        if self._accept("not"):
            return self._primitive("NOT", [self.expression(_NOT)])
        if self._accept("!") or self._accept("~"):
            return self._primitive("NOT", [self.expression(_UNARY)])
        if self._accept("-"):
            value = self.expression(_UNARY)
            if value.op == "const" and value.type in (types.integer, types.real):
                return constant(-value.detail, value.type or types.integer)
            return self._primitive("NEGATE", [value])
        value = self._atom()
        while self.token in (".", "["):
            if self._next() == ".":
                value = self._member(value, self._next())
            else:
                value = self._operation(self._container(value), "GET", [value, self.expression(0)])
                self._expect("]")
        return value

    def _atom(self) -> Expr:
        token = self._next()
        if token == "(":
            inner = self.expression(0)
            self._expect(")")
            return inner
        if token[0] in "0123456789":
            if "." in token:
                return constant(Fraction(token), types.real)
            return constant(int(token, 16 if token[1:2] in ("x", "X") else 10), types.integer)
        if token[0] in "\"'" and len(token) > 1:
            pattern = r"\\u\{\w+\}|\\u\w{4}|\\(.)"
            text = re.sub(
                pattern, lambda m: _ESCAPES.get(m[1], m[1]) if m[1] else unescape(m[0]), token[1:-1]
            )
            is_char = token[0] == "'" and len(text) == 1
            return constant(ord(text), types.char) if is_char else constant(text, types.string)
        if self.token == "(":
            return self._function(token, self._arguments())
        if token in self._scope:
            return Expr("local", (), self._scope[token], token)
        if token in self._context.global_variables:
            return Expr("global", (), self._context.global_variables[token].type, token)
        if token in _WORDS:
            return _WORDS[token]
        known = [*self._scope, *self._context.global_variables, *_WORDS]
        self.fail(
            f"unknown name {token!r}{suggestion(token, known)}"
            if token.isidentifier()
            else f"unexpected {token!r}"
        )

    def _arguments(self) -> list[Expr]:
        self._expect("(")
        values: list[Expr] = []
        while not self._accept(")"):
            if values:
                self._expect(",")
            values.append(self.expression(0))
        return values

    def _count(self, name: str, values: list[Expr], count: int) -> None:
        if len(values) != count:
            self.fail(f"{name.lower()} takes {count} operands, not {len(values)}")

    def _function(self, name: str, values: list[Expr]) -> Expr:
        if name not in _FUNCTIONS:
            self.fail(f"unknown function {name!r}{suggestion(name, _FUNCTIONS)}")
        if name == "distinct":
            return self.checked(
                operations.distinct([_adapted(v, operations.common_type(values)) for v in values])
            )
        if name == "size":
            self._count(name, values, 1)
            if values[0].type != types.string:
                return self.checked(Expr("size", (convert(values[0], types.reference),), types.integer))
            name = "length"
        if name.upper() in operations.PRIMITIVES:
            self._count(name, values, operations.PRIMITIVES[name.upper()][0])
            return self._primitive(name.upper(), values)
        return self._operation(None, name.upper(), values)

    def _container(self, value: Expr) -> Container:
        if not isinstance(value.type, Ref) or not isinstance(value.type.target, Container):
            self.fail(f"expected a reference to a container, found {value.type}")
        return value.type.target

    def _operation(self, container: Container | None, name: str, values: list[Expr]) -> Expr:
        family = "string" if container is None else container.kind
        if name not in SIGNATURES[family]:
            self.fail(f"{container} has no {'indexing' if name == 'GET' else name.lower()}")
        wanted, _ = operations.signature(family, name, container)
        self._count(name, values, len(wanted))
        return self.checked(
            operations.operation(family, name, container, list(map(_adapted, values, wanted)))
        )

    def _member(self, value: Expr, name: str) -> Expr:
        if self.token == "(":
            if name.upper() not in _QUERIES:
                self.fail(f"an expression cannot call {name!r}{suggestion(name, map(str.lower, _QUERIES))}")
            return self._operation(self._container(value), name.upper(), [value, *self._arguments()])
        if not isinstance(value.type, Ref) or isinstance(value.type.target, Container):
            self.fail(f"{value.type} has no fields")
        target, hierarchy = value.type.target, self._hierarchy
        owners = (
            hierarchy.family(target.name) if isinstance(target, StructureType) else list(hierarchy.structures)
        )
        slots = list(dict.fromkeys(hierarchy.slots(s)[name] for s in owners if name in hierarchy.slots(s)))
        if not slots:
            known = [field for owner in owners for field in hierarchy.slots(owner)]
            self.fail(f"{target or 'the program'} has no field {name!r}{suggestion(name, known)}")
        if len(slots) > 1 and not (target and name in hierarchy.slots(owners[0])):
            self.fail(f"{name!r} may be a field of {slots[0].structure} or of {slots[1].structure}")
        return self.checked(Expr("field", (value,), slots[0].type, slots[0]))
