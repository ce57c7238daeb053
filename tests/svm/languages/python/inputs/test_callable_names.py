"""A callable input may have any name."""

import pytest

from tests.svm.languages.python import oracle

HEAD = "import functools\nfrom collections.abc import Callable\ndef f(g: Callable[[], int], n: int):\n "


@pytest.mark.parametrize(
    "test", ["g.__name__ == 'one'", "g.__qualname__ in ('a', 'b')", "g.__module__[0] == '_'"]
)
def test_a_proof_cannot_rest_on_the_name(tmp_path, test):
    assert oracle.check(tmp_path, f"{HEAD}if {test}: assert n != 12345").verdict != "verified"


@pytest.mark.parametrize(
    "body", ["assert functools.wraps(g)(lambda: n)() == n", "return f'{g.__name__}: {n}'"]
)
def test_passing_the_name_on_costs_no_proof(tmp_path, body):
    assert oracle.check(tmp_path, HEAD + body).verdict == "verified"
