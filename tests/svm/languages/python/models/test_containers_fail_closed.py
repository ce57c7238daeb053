"""The models of containers, with no audit, agree with CPython or say that they may not."""

import re
import sys
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import oracle

FILE = Path(__file__).parents[4] / "data" / "faults" / "wrong_containers.py"
NAMES = re.findall(r"def ((?:bug|same)_\w+)", FILE.read_text(encoding="utf-8"))
MAY_LEAVE_THE_MODEL = {
    "bug_heap_sub",
    "bug_heap_append",
    "bug_od_dict_set",
    "bug_comb_type",
    "bug_copy_forwarding",
    "bug_deepcopy_forwarding",
    "bug_copy_sealed",
    "bug_equal_cycles",
    "bug_deepcopy_of_a_factory",
    "bug_deepcopy_of_one_dict_twice",
    "bug_sort_changed_and_restored",
    "bug_tee_read_by_its_source",
    "bug_bytearray_resized_in_its_join",
    "bug_hash_of_a_local_class",
}


@pytest.mark.parametrize("name", NAMES)
def test_an_exact_path_agrees_with_cpython(name):
    program, args = api.load(f"{FILE}::{name}"), [12345, 3]
    real, predicted = oracle.actual(program, args), oracle.predicted(program, args)
    assert real[0] == ("raised" if name.startswith("bug_") else "returned") or sys.version_info >= (3, 12)
    if predicted[0] == "cut" or oracle.follow(program, args).marks:
        assert name in MAY_LEAVE_THE_MODEL, predicted
    else:
        assert predicted == real
