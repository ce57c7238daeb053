import re
from pathlib import Path

from svm.languages.python.runtime import registry

PAGE = (Path(__file__).parents[2] / "docs" / "adding-a-model.md").read_text()


def test_the_example_model_passes_the_example_tests(tmp_path, monkeypatch):
    model, tests = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    scope = {}
    exec(tests, scope)
    assert scope["oracle"].check(tmp_path, scope["SOURCE"]).paths > 0  # This loads the real models first.
    monkeypatch.setattr(registry, "MODELS", dict(registry.MODELS))
    exec(model, {})
    scope["test_htons_agrees_with_cpython"](tmp_path)
    scope["test_htons_is_exact"](tmp_path)
