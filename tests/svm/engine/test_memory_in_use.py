import mmap

import pytest

from svm.engine import engine


@pytest.mark.parametrize("has_proc", [True, False])
def test_memory_that_was_given_back_is_not_counted(has_proc, monkeypatch):
    def missing(file):
        raise FileNotFoundError(file)

    if not has_proc:
        monkeypatch.setattr(engine, "open", missing, raising=False)
    with mmap.mmap(-1, 32 << 20) as block:
        for page in range(0, len(block), mmap.PAGESIZE):
            block[page] = 1
        held = engine.resident_mebibytes()
    assert engine.resident_mebibytes() < held - 16
