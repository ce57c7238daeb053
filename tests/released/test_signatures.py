"""Every call that version 0.1.0's public functions, classes and methods accepted is still accepted.

`data/signatures.json` has their parameters as released, with `...` for each default.
"""

import ast
import inspect
import json
import pkgutil
from pathlib import Path

import pytest

RELEASED = json.loads((Path(__file__).parent / "data" / "signatures.json").read_text())
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def assert_accepts(function, parameters):
    old = ast.parse(f"def released({parameters}): pass").body[0].args
    new = inspect.signature(function)
    positional = [one.arg for one in old.args]
    keywords = [one.arg for one in old.kwonlyargs]
    required = positional[: len(positional) - len(old.defaults)]
    required += [name for name, default in zip(keywords, old.kw_defaults, strict=True) if default is None]

    positions = [name for name, one in new.parameters.items() if one.kind in POSITIONAL]
    assert positions[: len(positional)] == positional
    assert set(keywords) <= set(new.parameters)
    new.bind(**dict.fromkeys(required))
    new.bind(**dict.fromkeys(positional + keywords))
    kinds = [one.kind for one in new.parameters.values()]
    if old.vararg:
        assert inspect.Parameter.VAR_POSITIONAL in kinds and positions == positional
    if old.kwarg:
        assert inspect.Parameter.VAR_KEYWORD in kinds


@pytest.mark.parametrize("name", RELEASED)
def test_the_released_parameters_are_accepted(name):
    assert_accepts(pkgutil.resolve_name(name), RELEASED[name])


def test_an_optional_parameter_may_be_added():
    assert_accepts(lambda a, b=0, added=0, *, c=0, other=0: None, "a, b=..., *, c=...")


@pytest.mark.parametrize(
    "changed",
    [
        lambda renamed, b=0, *, c=0: None,
        lambda a, inserted=0, b=0, *, c=0: None,
        lambda a, b, *, c=0: None,
        lambda a, *, b=0, c=0: None,
        lambda a, /, b=0, *, c=0: None,
        lambda a, b=0: None,
        lambda a, b=0, *, c=0, required: None,
    ],
)
def test_a_breaking_change_is_noticed(changed):
    with pytest.raises((AssertionError, TypeError)):
        assert_accepts(changed, "a, b=..., *, c=...")
