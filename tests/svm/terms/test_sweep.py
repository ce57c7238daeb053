"""Terms are hash-consed, and the table forgets those that nothing else holds."""

import math
import weakref

import pytest

from svm.terms import floats, term
from svm.terms.integers import add, lt, mul
from svm.terms.logic import and_, ite
from svm.terms.model import Model
from svm.terms.term import BOOL, FLOAT, INT, Op, TooLargeError, atoms_of, make, symbol

X = symbol("x", INT)()


@pytest.fixture
def step():
    """An operator that no other test uses, so that its terms in the table can be counted."""
    return Op("step", lambda value, amount: value + amount)


def in_table(op):
    return sum(held.op is op for held in term._table.values())


def chain(op, length):
    top = X
    for _ in range(length):
        top = make(op, INT, (top, 1))
    return top


def test_equal_terms_are_one_object():
    y = symbol("y", INT)()
    assert add(add(X, 1), y) is add(y, add(1, symbol("x", INT)()))
    assert mul(X, y) is mul(y, X)
    assert symbol("x", INT, 0)() is not X and symbol("x", BOOL)() is not X


def test_constants_that_are_only_equal_make_different_terms():
    unknown, flag = symbol("f", FLOAT)(), symbol("flag", BOOL)()
    assert floats.add(unknown, 0.0) is not floats.add(unknown, -0.0)
    assert floats.add(unknown, math.nan) is floats.add(unknown, float("nan"))
    assert ite(flag, 1, 0) is not ite(flag, 1.0, 0.0)


def test_a_term_has_no_truth_value():
    with pytest.raises(TypeError, match="decide"):
        bool(lt(X, 0))


def test_what_is_held_survives_with_its_identity_and_the_rest_goes(step):
    held = chain(step, 3)
    for amount in range(2, 50):
        make(step, INT, (held, amount))
    assert in_table(step) == 51
    term._sweep()
    assert in_table(step) == 3
    assert chain(step, 3) is held


def test_a_held_atom_keeps_its_identity():
    atom, function = symbol("held atom", INT)(), symbol("held function", INT)
    condition = lt(symbol("held inside", INT)(), 0)
    term._sweep()
    assert symbol("held atom", INT)() is atom and symbol("held function", INT) is function
    assert lt(symbol("held inside", INT)(), 0) is condition


def test_a_symbol_goes_with_its_last_term():
    unknown = symbol("short-lived", INT)
    condition, watched = lt(unknown(), 0), weakref.ref(unknown)
    del unknown
    term._sweep()
    assert watched() is symbol("short-lived", INT)
    del condition
    term._sweep()
    assert watched() is None


def test_captioned_terms_stay_until_there_are_many_and_then_only_the_held_ones(step, monkeypatch):
    def captioned(amount):
        made = make(step, INT, (X, amount))
        made.caption = lambda: (f"x + {made.args[1]}", 0)
        return made

    held = captioned(1)
    captioned(2)
    term._sweep()
    assert in_table(step) == 2
    monkeypatch.setattr(term, "_FEWEST_CAPTIONS_TO_COLLECT", 2)
    term._sweep()
    assert in_table(step) == 1 and make(step, INT, (X, 1)) is held


def test_a_deep_chain_goes_in_one_pass(step):
    top = chain(step, 20_000)
    assert atoms_of(top) == (X,) and Model().evaluate(top) == 20_000
    del top
    term._sweep()
    assert in_table(step) == 0


def test_listing_its_atoms_does_not_keep_a_term(step):
    items = symbol("swept[{0}]", INT)
    atoms_of(items(chain(step, 2)))
    atoms_of(and_(lt(items(chain(step, 3)), 0), lt(X, 0)))
    term._sweep()
    assert in_table(step) == 0


def test_the_table_sweeps_itself_as_it_grows(step, monkeypatch):
    monkeypatch.setattr(term, "_sweep_at", len(term._table) + 10)
    for amount in range(10):
        make(step, INT, (X, amount))
    newest = make(step, INT, (X, 10))
    assert in_table(step) == 1 and make(step, INT, (X, 10)) is newest


def test_a_term_that_is_too_deep_is_refused(step, monkeypatch):
    monkeypatch.setattr(term, "MAX_TERM_DEPTH", 100)
    with pytest.raises(TooLargeError, match="more than 100 deep"):
        chain(step, 101)
