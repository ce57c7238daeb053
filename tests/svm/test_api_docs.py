import re
from pathlib import Path

import svm.api

PAGE = Path("docs/api.md").read_text()


def test_the_examples_run(capsys):
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, {})
    printed = capsys.readouterr().out
    assert "failed Main.main(Account{" in printed and printed.splitlines()[-1].startswith("verified")


def test_every_public_name_is_documented():
    assert [name for name in svm.api.__all__ if f"`{name}" not in PAGE] == []
