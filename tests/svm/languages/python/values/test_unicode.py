import random

import pytest

from svm.languages.python.strings.lookup import Offsets
from svm.languages.python.values import unicode
from svm.languages.python.values.membership_text import membership_text
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, symbol


@pytest.mark.parametrize("name", ["isprintable", "isalnum", "isidentifier"])
def test_the_planes_that_are_skipped_hold_no_surprise(name):
    members = unicode.char_class(name)
    for code in range(0x30000, unicode.MAX_CODE + 1, 61):
        assert (code in members) == getattr(chr(code), name)(), hex(code)


def test_no_case_past_the_cased_planes():
    rest = "".join(map(chr, range(unicode.CASED_PLANES, unicode.MAX_CODE + 1)))
    assert rest.lower() == rest == rest.upper()


@pytest.mark.parametrize("method", ["lower", "upper"])
def test_a_table_as_a_term(method):
    table = {code: to[0] for code, to in unicode.case_changes(method).items()}
    term = Offsets(table).apply(symbol("code", INT)())
    near = sorted({code + step for code in table for step in (-1, 0, 1)})
    for code in [*near[:60], *random.Random(0).sample(near, 150), near[-1]]:
        assert Model().assign(("code",), code).evaluate(term) == ord(getattr(chr(code), method)()[0])


@pytest.mark.parametrize(
    "members", [RangeSet.of(b"a,"), ~RangeSet.of(b"a"), RangeSet((48, 58, 97, 123)), ~unicode.ASCII]
)
def test_membership_reads_as_python(members):
    text = membership_text("char", members)[0]
    assert all(eval(text, {"char": chr(code)}) == (code in members) for code in range(300))
