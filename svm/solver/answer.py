"""The three answers to "can this hold?": a `Model` under which it does, `UNSAT`, or an `Unknown`.

Neither `UNSAT` nor an `Unknown` has a truth value, so that no `if answer:` can take one for the other.
"""

from __future__ import annotations

from typing import Final, NoReturn, TypeAlias

from attrs import frozen

from svm.terms.model import Model


class Unsat:
    """No values make it hold. `UNSAT` is the only instance."""

    def __repr__(self) -> str:
        return "UNSAT"

    def __bool__(self) -> NoReturn:
        raise TypeError("an answer has no truth value; test for `UNSAT` with `is`")


@frozen
class Unknown:
    """Nobody found out. It proves nothing, and is never to be taken for `UNSAT`."""

    reason: str

    def __bool__(self) -> NoReturn:
        raise TypeError("an answer has no truth value; test for `Unknown` with `isinstance`")


UNSAT: Final = Unsat()
GAVE_UP: Final = Unknown("z3 gave up")
Answer: TypeAlias = Model | Unsat | Unknown
