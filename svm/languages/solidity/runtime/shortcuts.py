"""The results of those of forge-std's functions whose code is costly to follow.

Each takes the SVM and the arguments. It gives `None` to leave a call to the code.
"""

from __future__ import annotations

from collections.abc import Callable

from svm.languages.solidity.runtime.arithmetic import between
from svm.languages.solidity.runtime.byte_strings import word
from svm.languages.solidity.runtime.objects import detached
from svm.languages.solidity.runtime.world import RULES
from svm.languages.solidity.semantics import types as t
from svm.machine.ideals import Ideal, note_ideal
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, implies
from svm.terms.model import Model
from svm.terms.term import INT, Term, Value, symbol

_NEAR_AN_END = 3


def _bounded(svm: SVM, number: Value, least: Value, most: Value) -> Value:
    """Some number in the range, which is the given one if that is in it.

    The code has eight paths, and each call of a handler would multiply them.
    """
    if not svm.get(RULES).follows_calls:  # The first edition's saved states have the code's forks.
        return None
    operands = number, least, most = [svm.known(each) for each in (number, least, most)]
    is_inside = svm.known(between(number, least, most))
    if type(number) is not Term or type(is_inside) is not Term or not svm.decide(z.le(least, most), "check"):
        return None
    low, high = svm.bounds(least)[0] or 0, svm.bounds(most)[1]
    result = symbol("bound({0}, {1}, {2})", INT, 0, t.UINT.high)(*operands)
    is_near = between(result, low, t.UINT.high if high is None else high)
    is_kept = implies(is_inside, z.eq(result, number))
    svm.assume(and_(is_near, between(result, least, most), is_kept), "definition")

    def pin(model: Model) -> Value:
        return and_(*(z.eq(each, model.evaluate(each)) for each in operands))

    ideal = Ideal(result, "bound", lambda model: _true_bound(*map(model.evaluate, operands)), pin)
    note_ideal(svm, ideal._replace(preferred=is_inside))
    return result


def _true_bound(number: int, least: int, most: int) -> int:
    """Numbers near an end of the type go to that end of the range. Others go round the range."""
    size, from_the_top = most - least + 1, t.UINT.high - number
    if least <= number <= most or size <= 0:
        return number
    if number < min(size, _NEAR_AN_END + 1):
        return least + number
    if from_the_top < min(size, _NEAR_AN_END + 1):
        return most - from_the_top
    return least + (number - least) % size


def _word_at(svm: SVM, handle: Value, offset: Value) -> Value:
    """The code joins single bytes, and the solver cannot see the word in those."""
    data = detached(svm, handle)
    is_whole = svm.known(z.le(z.add(offset, 32), data.length())) is True
    return word(data, offset, 32, svm.known) if is_whole else None


BY_SIGNATURE: dict[str, Callable[..., Value]] = {
    "_bound(uint256,uint256,uint256)": _bounded,
    "bytesToBytes32(bytes,uint256)": _word_at,
}
NAMES = frozenset(signature.partition("(")[0] for signature in BY_SIGNATURE)
