"""A `@given` test is a target, and its strategies say what its inputs are."""

from __future__ import annotations

import ast
import functools
import sys
import tempfile
from types import FunctionType
from typing import Any

from svm.languages.python.adapters.hypothesis.controls import assume, reject, target
from svm.languages.python.adapters.hypothesis.inputs import shape_for
from svm.languages.python.adapters.hypothesis.reading import combined, is_constructor, postponed
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.definitions import find_definition
from svm.languages.python.host.intercepting import intercepted
from svm.languages.python.runtime.registry import Primitive
from svm.languages.python.target.callee import Callee

_ONLY_REPORT = ("note", "event", "target")
_COMBINATORS = ("map", "filter", "flatmap", "__or__")
_IGNORED = Primitive(lambda svm, /, *args, **kwargs: None, 0)
_CONTROLS = {"assume": assume, "reject": reject, "target": target, "note": _IGNORED, "event": _IGNORED}
_ASSUMED = (
    "no example changes what a strategy such as just() gives to the next; Hypothesis's health checks pass,"
    " and its strategies have enough distinct items; the inputs of @example are not tried"
)


def _inner_test(stored: Any) -> tuple[str, Any] | None:
    handle: Any = vars(stored).get("hypothesis") if type(stored) is FunctionType else None
    return (".hypothesis.inner_test", handle.inner_test) if hasattr(handle, "_given_kwargs") else None


def _prepare_call(callee: Callee) -> None:
    if _inner_test(callee.wrapper) is None:
        return
    loaded, given = callee.types.loaded, callee.wrapper.hypothesis._given_kwargs
    callee.supplied |= {name: shape_for(callee.types, strategy) for name, strategy in given.items()}
    callee.has_fixed_world = True
    if not any(shape.name == "data()" for shape in callee.supplied.values()):
        callee.example_line = functools.partial(_example_line, list(given))
    callee.types.notes[_ASSUMED] = None
    definition = find_definition(callee.function, loaded.world.text_of)
    if definition is not None and _gives_a_value(definition.node):
        callee.types.left_out["the test may return a value, which Hypothesis refuses"] = None
    loaded.stage.declares_all = True  # Any exception fails a test.
    for name in _ONLY_REPORT:
        report = getattr(loaded.world.module("hypothesis"), name)
        loaded.stage.around_run.append(functools.partial(intercepted, report, _say_nothing))


def _gives_a_value(node: ast.AST) -> bool:
    for part in ast.iter_child_nodes(node):
        match part:
            case (
                ast.FunctionDef()
                | ast.AsyncFunctionDef()
                | ast.Lambda()
                | ast.Return(None | ast.Constant(None))
            ):
                continue
        if isinstance(part, ast.Return | ast.Yield | ast.YieldFrom) or _gives_a_value(part):
            return True
    return False


def _say_nothing(body: object, args: tuple[Any, ...], kwargs: object) -> Any:
    """These functions refuse to run outside Hypothesis. `target` gives its argument back."""
    return args[0] if args and getattr(body, "__name__", "") == "target" else None


def _example_line(names: list[str], texts: dict[str, str]) -> str | None:
    line = f"example({', '.join(f'{name}={texts[name]}' for name in names if name in texts)})"
    try:
        ast.parse(line, mode="eval")
    except SyntaxError:  # Some value takes statements to build.
        return None
    return f"@{line}"


def _model(function: Any) -> Any:
    if type(function) is not FunctionType:
        return None
    home, name = function.__module__ or "", function.__name__
    if is_constructor(function):
        return Primitive(lambda svm, /, *args, **kwargs: postponed(svm, function, args, kwargs), 0)
    if home.startswith("hypothesis.strategies.") and name in _COMBINATORS:
        return Primitive(functools.partial(combined, name), 0)
    return _CONTROLS.get(name) if home == "hypothesis.control" else None


def _keep_its_files_private(folders: tuple[str, ...]) -> None:
    sys.modules["hypothesis.configuration"].set_hypothesis_home_dir(tempfile.gettempdir())


ADAPTER = Adapter(
    inner_function=_inner_test,
    is_no_target=is_constructor,
    prepare_call=_prepare_call,
    model=_model,
    start=_keep_its_files_private,
    usual=("hypothesis.errors.UnsatisfiedAssumption",),
)
