"""Random terms, each with the values that plain Python gives it at every point of a small grid."""

import itertools
import operator

from svm.terms import bits, integers, logic
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, symbol

# One unknown has both signs, one is never negative and one has no bounds, since rewrites depend on each.
UNKNOWNS = symbol("x", INT, -4, 5)(), symbol("y", INT, 0, 7)(), symbol("z", INT)()
POINTS = list(itertools.product((-4, -1, 0, 2, 5), (0, 1, 4, 7), (-301, 0, 3, 256)))


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


def wrapping(width, signed):
    def compute(a):
        low = a % 2**width
        return low - 2**width if signed and low >= 2 ** (width - 1) else low

    return lambda a: bits.wrap(a, width, signed), compute, "n"


# Each row is how to build it, how Python computes it, and its operands: n for a number, c for a condition.
PYTHON_NUMBERS = [
    (integers.add, operator.add, "nn"),
    (integers.sub, operator.sub, "nn"),
    (integers.mul, operator.mul, "nn"),
    (integers.neg, operator.neg, "n"),
    (integers.floordiv, lambda a, b: a // b if b else 0, "nn"),
    (integers.mod, lambda a, b: a % b if b else a, "nn"),
    (integers.minimum, min, "nn"),
    (integers.maximum, max, "nn"),
    (integers.absolute, abs, "n"),
    (integers.from_bool, int, "c"),
    (logic.ite, lambda condition, a, b: a if condition else b, "cnn"),
    (bits.band, operator.and_, "nn"),
    (bits.bor, operator.or_, "nn"),
    (bits.bxor, operator.xor, "nn"),
    (bits.invert, operator.invert, "n"),
    (lambda a, b: bits.shl(a, bits.band(b, 3)), lambda a, b: a << (b & 3), "nn"),
    (lambda a, b: bits.shr(a, bits.band(b, 3)), lambda a, b: a >> (b & 3), "nn"),
]
OTHER_NUMBERS = [
    (integers.quot, truncated, "nn"),
    (integers.rem, lambda a, b: a - b * truncated(a, b), "nn"),
    wrapping(3, True),
    wrapping(3, False),
    wrapping(2, True),
]
COMPARISONS = [
    (getattr(integers, name), getattr(operator, name), "nn") for name in ("lt", "le", "gt", "ge", "eq", "ne")
]
CONDITIONS = [
    *COMPARISONS,
    (lambda a: integers.member(a, RangeSet.of([-1, 0, 1, 4])), lambda a: a in (-1, 0, 1, 4), "n"),
    (logic.not_, operator.not_, "c"),
    (logic.and_, operator.and_, "cc"),
    (logic.or_, operator.or_, "cc"),
    (logic.iff, operator.eq, "cc"),
    (logic.implies, operator.le, "cc"),
    (logic.ite, lambda condition, a, b: a if condition else b, "ccc"),
]


def models():
    return [Model().assign_all(zip([("x",), ("y",), ("z",)], point, strict=True)) for point in POINTS]


def expression(chance, kind, depth, numbers=(*PYTHON_NUMBERS, *OTHER_NUMBERS)):
    """A term or a constant, and its value at each of `POINTS`."""
    if kind == "n" and (depth <= 0 or chance.random() < 0.15):
        if chance.random() < 0.45:
            constant = chance.choice((-3, -2, -1, 0, 1, 2, 3, 4, 6, 7, 8))
            return constant, [constant] * len(POINTS)
        axis = chance.randrange(3)
        return UNKNOWNS[axis], [point[axis] for point in POINTS]
    conditions = CONDITIONS if depth > 0 else COMPARISONS
    build, compute, kinds = chance.choice(numbers if kind == "n" else conditions)
    terms, columns = zip(*[expression(chance, each, depth - 1, numbers) for each in kinds], strict=True)
    return build(*terms), list(map(compute, *columns))
