import random
from typing import ClassVar

import pytest

from svm.terms import bits, logic
from svm.terms.integers import add, eq, ge, gt, lt, member, mul, ne, neg, sub
from svm.terms.printing import CONDITIONAL, DISJUNCTION, MULTIPLICATIVE, NEGATION, Syntax, grouped
from svm.terms.rangeset import RangeSet
from svm.terms.references import is_null, lazy_reference
from svm.terms.term import BOOL, INT, symbol
from tests.svm.terms.expressions import POINTS, PYTHON_NUMBERS, UNKNOWNS, expression

X, Y, Z = UNKNOWNS
A, B, C = (symbol(name, BOOL)() for name in "abc")
NODE = lazy_reference("node")()
COLOUR = symbol("colour", INT, 0, 2, labels=("is red", "is green", "is blue"))()


class Evaluable(Syntax):
    """Python's words, over the brackets and the order that `Syntax` chooses."""

    true, false, and_, or_ = "True", "False", "and", "or"
    has_extrema = True
    infix: ClassVar = Syntax.infix | {"floordiv": ("//", MULTIPLICATIVE)}

    def negation(self, operand):
        return f"not {grouped(operand, NEGATION)}", NEGATION

    def conditional(self, condition, then, otherwise):
        return (
            f"{grouped(then, DISJUNCTION)} if {grouped(condition, DISJUNCTION)} else {otherwise[0]}",
            CONDITIONAL,
        )


@pytest.mark.parametrize("kind", "nc")
def test_python_reads_the_text_as_the_term_meant_it(kind):
    chance, compared = random.Random(kind), 0
    for _ in range(400):
        term, values = expression(chance, kind, 3, PYTHON_NUMBERS)
        text = Evaluable().text(term)
        function = eval(f"lambda x, y, z: {text}")
        for point, value in zip(POINTS, values, strict=True):
            try:
                assert function(*point) == value, (text, point)
            except ZeroDivisionError:
                continue  # A term's division is total, and Python's is not.
            compared += 1
    assert compared > 300 * len(POINTS)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (sub(add(Z, 1), mul(X, 2)), "z + 1 - 2 * x"),
        (neg(add(X, Z)), "-x - z"),
        (mul(add(X, 1), Z), "(x + 1) * z"),
        (ge(add(Z, 2), 5), "z >= 3"),
        (gt(X, add(Z, 1)), "x > z + 1"),
        (lt(add(X, Y), Z), "z > x + y"),
        (logic.and_(A, logic.or_(B, logic.not_(C))), "a && (b || !c)"),
        (logic.not_(logic.and_(A, B)), "!(a && b)"),
        (logic.ite(A, X, logic.ite(B, Y, 0)), "a ? x : b ? y : 0"),
        (logic.not_(is_null(NODE)), "node != null"),
        (symbol("{0}.items[{1}]", INT)(NODE, add(X, 1)), "node.items[x + 1]"),
        (symbol("f", INT)(X, 2), "f(x, 2)"),
        (bits.wrap(Z, 8, False), "uint8(z)"),
        (member(Z, RangeSet.of([1, 2, 3, 7])), "z >= 1 && z <= 3 || z == 7"),
        (member(Z, RangeSet.of([1, 5], "is_odd({0})")), "is_odd(z)"),
        (eq(COLOUR, 1), "is green"),
        (ne(COLOUR, 1), "!(is green)"),
        ('say "é"', '"say \\"é\\""'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_default_spelling(term, text):
    assert Syntax().text(term) == text


def test_a_huge_term_is_cut_short():
    term = Z
    for _ in range(3_000):
        term = mul(term, add(term, 1))
    assert "…" in repr(term) and len(repr(term)) < 2_000


def test_an_integer_with_too_many_digits_for_cpython_is_hexadecimal():
    assert int(Syntax().text(7**10_000), 16) == 7**10_000
