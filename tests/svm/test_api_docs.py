import re
from pathlib import Path

import svm.api

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "api.md").read_text()


def test_the_examples_run(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, {})
    printed = capsys.readouterr().out
    for text in (
        "verified every path",
        "still failed ZeroDivisionError at line 42",
        "failed Main.main(Account{",
    ):
        assert text in printed


def test_every_public_name_is_documented():
    assert [name for name in svm.api.__all__ if f"`{name}" not in PAGE] == []
