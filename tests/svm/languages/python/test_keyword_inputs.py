"""`--arg` and `--type` on a `**kwargs` parameter."""

import pytest

from svm.errors import InputError
from tests.svm.languages.python import oracle

SOURCE = """
from typing import TypedDict

class Settings(TypedDict, total=False):
    limit: int

def f(n: int, **kwargs):
    assert kwargs.get("limit") != 7 or n != 1

def counts(n: int, **kwargs):
    assert len(kwargs) < 2
"""


@pytest.mark.parametrize(
    "options", [{"args": (("kwargs", "{'limit': 7}"),)}, {"types": (("kwargs", "Settings"),)}]
)
def test_the_keywords_reach_the_function_and_its_witness(tmp_path, options):
    reports = oracle.assert_paths_agree(oracle.load(tmp_path, SOURCE, **options))
    assert "f(1, **{'limit': 7})" in [report.call for report in reports]


def test_pinned_keywords_can_be_proved(tmp_path):
    assert oracle.check(tmp_path, SOURCE, args=(("kwargs", "{'limit': 8}"),)).verdict == "verified"


def test_a_type_of_the_values_gives_keywords_of_any_name(tmp_path):
    assert oracle.check(tmp_path, SOURCE, "counts", timeout=1, types=(("kwargs", "int"),)).verdict == "failed"


@pytest.mark.parametrize(
    ("text", "cause"), [("3", "takes a dict"), ("{1: 2}", "are strings"), ("{'n': 2}", "of its own")]
)
def test_bad_keywords_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        oracle.load(tmp_path, SOURCE, args=(("kwargs", text),))


def test_the_audit_passes_no_number_for_the_keywords(tmp_path):
    assert not oracle.check(tmp_path, "def f(**kw: int): return 1").failures
