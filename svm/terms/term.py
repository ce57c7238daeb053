"""Hash-consed terms. Equal terms are one object; concrete values stay plain Python values."""

from __future__ import annotations

import gc
import sys
import weakref
import zlib
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from enum import Enum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias

if TYPE_CHECKING:
    from svm.terms.rangeset import RangeSet

Value: TypeAlias = Any
"""A `Term`, or a concrete value that a language gives meaning to."""
Bound: TypeAlias = int | None
"""One end of an integer interval; `None` is unbounded."""


class Sort(Enum):
    BOOL = "bool"
    INT = "int"
    REAL = "real"
    FLOAT = "float"
    STRING = "string"
    REF = "ref"


BOOL, INT, REAL, FLOAT, STRING, REF = Sort

# What a term needs beyond linear integers; the solver picks an encoding by these bits.
NONLINEAR, BITS, FLOATS, OPAQUE, THEORY, QUANTIFIED, REFS, CONVERTS = (1 << bit for bit in range(8))

DERIVED = "derived"
"""The family of unknowns that a constraint defines from the inputs."""

MAX_INTEGER_BITS = 1 << 20
MAX_TERM_DEPTH = 200_000
_TRACKED_BITS = 4096  # Static bounds past this are dropped, so that repeated squaring stays cheap.


class TooLargeError(ArithmeticError):
    """A number or a term outgrew the documented limits."""


class Op:
    """An operator, known by its identity. `evaluate` is total and defines its meaning on concrete values.

    `name` picks its encoding and how it prints. `features` says what it needs beyond linear integers.
    """

    __slots__ = ("code", "evaluate", "features", "name", "slack")

    def __init__(
        self, name: str, evaluate: Callable[..., Value], features: int = 0, slack: int | None = None
    ) -> None:
        self.name = name
        self.evaluate = evaluate
        self.features = features
        self.slack = slack
        """Set if it rises with its first operand, a float: by how many last places it may still fall."""
        self.code = zlib.crc32(name.encode("utf-8", "surrogatepass"))

    def __repr__(self) -> str:
        return self.name


class Term:
    """An operator applied to operands, at least one of which is unknown.

    There is one object for each structure, so `is` compares terms and a term can be a key. Build terms with
    the functions of this package, which fold constants and keep normal forms; never call this class. A term
    means the same on every path and in every program. Nothing recurses on its depth, and nothing about it
    changes, apart from the last three attributes, which only cache and decorate.
    """

    __slots__ = (
        "__weakref__",
        "args",
        "atoms",
        "caption",
        "depth",
        "digest",
        "features",
        "hi",
        "lo",
        "op",
        "ranges",
        "rank",
        "sort",
    )

    op: Op
    args: tuple[Value, ...]
    sort: Sort
    lo: Bound
    hi: Bound
    """With `lo`, bounds that an integer term keeps on any path."""
    features: int
    depth: int
    digest: int
    """A hash of the structure that is the same in every process."""
    rank: tuple[str, int]
    """Orders operands by structure alone, so that a term prints the same in every run."""
    atoms: tuple[Term, ...] | None
    ranges: tuple[Term, RangeSet] | Literal[False] | None
    """What the solver's `as_ranges` found: False for no such form, and `None` before it is asked."""
    caption: Callable[[], tuple[str, int]] | None
    """Gives a shorter text, and its precedence, for a long term that one operation made."""

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value; ask `SVM.decide`")

    def __repr__(self) -> str:
        from svm.terms.printing import Syntax

        return Syntax().text(self)


_FEWEST_TO_SWEEP = 50_000
_FEWEST_CAPTIONS_TO_COLLECT = 50_000
_table: dict[Hashable, Term] = {}
_sweep_at = _FEWEST_TO_SWEEP


def _key(op: Op, sort: Sort, args: tuple[Value, ...]) -> Hashable:
    if sort is FLOAT or op.features & OPAQUE:
        # 0.0 == -0.0 and nan != nan, so floats are keyed by their text.
        return (op, sort.value, *[arg.hex() if type(arg) is float else arg for arg in args])
    return op, args, sort is INT


def make(op: Op, sort: Sort, args: tuple[Value, ...], lo: Bound = None, hi: Bound = None) -> Term:
    """The one term with this operator and these arguments. Nothing is folded."""
    key = _key(op, sort, args)
    term = _table.get(key)
    if term is not None:
        return term
    features, depth, name, digest = op.features, 0, "", op.code
    for arg in args:
        if type(arg) is Term:
            features |= arg.features
            if arg.depth > depth:
                depth = arg.depth
            name = name or arg.rank[0]
            digest = hash((digest, arg.digest))
        elif type(arg) is int:
            digest = hash((digest, arg))
    if depth >= MAX_TERM_DEPTH:
        raise TooLargeError(f"a term is nested more than {MAX_TERM_DEPTH} deep")
    term = Term()
    term.op, term.args, term.sort = op, args, sort
    term.lo = lo if lo is None or lo.bit_length() <= _TRACKED_BITS else None
    term.hi = hi if hi is None or hi.bit_length() <= _TRACKED_BITS else None
    term.features, term.depth, term.digest = features, depth + 1, digest
    term.atoms = term.ranges = term.caption = None
    if isinstance(op, Symbol):
        term.rank = (op.name, args[0] if len(args) == 1 and type(args[0]) is int else digest)
    else:
        term.rank = (name, digest)
    _table[key] = term
    if len(_table) > _sweep_at:
        _sweep()
    return term


def _sweep() -> None:
    """Forget terms that only the table holds: a weak table at a third of the cost.

    Newest first, so that dropping a term frees its operands in the same pass. A captioned term stays
    until there are many, since a path may build it again without captioning it.
    """
    global _sweep_at
    keys = list(_table)
    while keys:
        key = keys.pop()
        if sys.getrefcount(_table[key]) <= 2 and _table[key].caption is None:
            del _table[key]
    if sum(term.caption is not None for term in _table.values()) >= _FEWEST_CAPTIONS_TO_COLLECT:
        _sweep_cycles()
    _sweep_at = max(_FEWEST_TO_SWEEP, 2 * len(_table))


def _sweep_cycles() -> None:
    """A caption may refer back to its term, which only Python's collector can see through."""
    held = [weakref.ref(term) for term in _table.values()]
    try:
        _table.clear()
        gc.collect()
    finally:
        alive = (term for reference in held if (term := reference()) is not None)
        _table.update((_key(term.op, term.sort, term.args), term) for term in alive)


class Role(Enum):
    """What an unknown stands for. Witnesses shrink shapes first, then sizes, then values."""

    SHAPE = 0
    SIZE = 1
    VALUE = 2


class Symbol(Op):
    """An unknown value or function, named by access path; `{0}` in the name stands for an argument.

    Get one from `symbol`. Calling it gives an *atom*: the only kind of term that a model assigns.
    """

    __slots__ = ("__weakref__", "default", "family", "hi", "is_counted", "labels", "lo", "role", "sort")

    sort: Sort
    lo: Bound
    hi: Bound
    default: Value
    role: Role
    family: str | None
    labels: tuple[str, ...]
    is_counted: bool

    def __call__(self, *args: Value) -> Term:
        return make(self, self.sort, args, self.lo, self.hi)


_symbols: weakref.WeakValueDictionary[Hashable, Symbol] = weakref.WeakValueDictionary()
_ZERO: dict[Sort, Value] = {BOOL: False, INT: 0, REAL: Fraction(0), FLOAT: 0.0, STRING: "", REF: None}
SORT_FEATURES = {BOOL: 0, INT: 0, REAL: THEORY, FLOAT: FLOATS, STRING: THEORY, REF: REFS}


def symbol(
    name: str,
    sort: Sort,
    lo: Bound = None,
    hi: Bound = None,
    *,
    default: Value = None,
    role: Role = Role.VALUE,
    family: str | None = None,
    labels: tuple[str, ...] = (),
    is_counted: bool = False,
) -> Symbol:
    """The one symbol with this description.

    `default` is its value where nothing constrains it. References may be the same object only if they
    share a `family`. `labels` names the values 0, 1, ... of a choice: each is the text of the
    condition "this value was chosen", with `{0}` holes as in `name`. A failure's witness makes
    references that are `is_counted` one object wherever it can; it keeps others apart.
    """
    key = (name, sort.value, lo, hi, default, role.value, family, labels, is_counted)
    found = _symbols.get(key)
    if found is None:
        found = _symbols[key] = Symbol(name, _unassigned, SORT_FEATURES[sort])
        found.sort, found.lo, found.hi, found.role = sort, lo, hi, role
        found.family, found.labels, found.is_counted = family, labels, is_counted
        found.default = _ZERO[sort] if default is None else default
        if sort is INT:
            found.default = clamp(found.default, lo, hi)
    return found


def _unassigned(*_: object) -> NoReturn:
    raise TypeError("a symbol has a value only under a model")


def clamp(value: int, lo: Bound, hi: Bound) -> int:
    if lo is not None and value < lo:
        return lo
    return hi if hi is not None and value > hi else value


_SORTS = {bool: BOOL, int: INT, Fraction: REAL, float: FLOAT, str: STRING}


def sort_of(value: Value) -> Sort:
    """Any concrete value that is no scalar counts as a reference."""
    return value.sort if type(value) is Term else _SORTS.get(type(value), REF)


def is_atom(value: Value) -> bool:
    return type(value) is Term and type(value.op) is Symbol


def is_size(term: Term) -> bool:
    """Whether it is the length of an input, or of a part of one."""
    return type(term.op) is Symbol and term.op.role is Role.SIZE


def is_ground_atom(term: Term) -> bool:
    """An atom whose arguments are all concrete, such as `x` or `xs[3]`."""
    return term.depth == 1 and type(term.op) is Symbol


def postorder(roots: Iterable[Term], done: Container[Term] = ()) -> Iterator[Term]:
    """Each subterm that is not in `done`, once, operands first, without recursion."""
    seen: set[Term] = set()
    for root in roots:
        stack = [(root, False)]
        while stack:
            term, expanded = stack.pop()
            if expanded:
                yield term
            elif term not in seen and term not in done:
                seen.add(term)
                stack.append((term, True))
                stack.extend([(arg, False) for arg in reversed(term.args) if type(arg) is Term])


def atoms_of(term: Term) -> tuple[Term, ...]:
    """The atoms in a term, each after those in its arguments."""
    if term.atoms is not None:
        return term.atoms
    found: dict[Term, None] = {}
    seen: set[Term] = set()
    stack = [(term, False)]
    while stack:
        current, expanded = stack.pop()
        if expanded:
            found[current] = None
        elif current.atoms is not None:
            found.update(dict.fromkeys(current.atoms))
        elif current not in seen:
            seen.add(current)
            if type(current.op) is Symbol:
                stack.append((current, True))
            for arg in reversed(current.args):
                if type(arg) is Term:
                    stack.append((arg, False))
    atoms = tuple(found)
    if type(term.op) is not Symbol:  # An atom that listed itself could never be swept.
        term.atoms = atoms
    return atoms
