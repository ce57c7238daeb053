"""Pruning keeps just the invariants, and gives no answer that z3 did not give."""

import os
import signal
import threading
import time

import pytest

from svm.solver.smt.horn import Holds
from svm.solver.smt.pruning import Guesses, Step, UndecidedError, prune
from svm.terms.integers import add, eq, ge, le, lt, mul
from svm.terms.term import INT, symbol

X, Y, Z = (symbol(name, INT)() for name in "xyz")


@pytest.mark.parametrize(("forbidden", "is_ruled_out"), [(4, True), (3, False)])
def test_a_guess_that_only_a_later_turn_breaks_is_dropped(forbidden, is_ruled_out):
    loop = Holds("loop", (X,))
    steps = [
        Step((), (), (Holds("loop", (0,)),)),
        Step((loop,), (lt(X, 3),), (Holds("loop", (add(X, 1),)),)),
        Step((loop,), (eq(X, forbidden),), ()),
    ]
    guesses = Guesses([Y], [], [True], [ge(Y, 0), *(le(Y, most) for most in range(4))])
    assert prune(steps, {"loop": guesses}, time.monotonic() + 60) is is_ruled_out
    assert list(guesses.left()) == [ge(Y, 0), le(Y, 3)]


def test_ctrl_c_during_a_hard_question_reaches_python():
    x_cubed, y_cubed, z_cubed = (mul(each, mul(each, each)) for each in (X, Y, Z))
    fermat = Step((), (ge(X, 1), ge(Y, 1), eq(add(x_cubed, y_cubed), z_cubed)), ())
    received = []
    previous = signal.signal(signal.SIGINT, lambda number, frame: received.append(number))
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    try:
        timer.start()
        with pytest.raises(UndecidedError):
            prune([fermat], {}, time.monotonic() + 0.25)
    finally:
        timer.join()
        signal.signal(signal.SIGINT, previous)
    assert received == [signal.SIGINT]
