import re

import pytest

from tests.svm.languages.spec.files import SAMPLES

ROOT = SAMPLES.parents[1]


@pytest.mark.parametrize(
    ("page", "printed"),
    [("micro-svm", "pop-from-empty #000.pop()"), ("micro-svm-builder", 'fail "negative"')],
)
def test_the_python_examples_run(page, printed, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.DOTALL)
    exec(code, {})
    assert printed in capsys.readouterr().out
