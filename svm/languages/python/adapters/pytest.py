"""A test is a target: its fixtures give their own values, and its parameters range over their types."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

from svm.errors import InputError
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.graph import Named
from svm.languages.python.host.witness import source_text
from svm.languages.python.inputs.basic import OneOf
from svm.languages.python.learning.sketches import Seen, Sketcher
from svm.languages.python.target.callee import Callee, Concrete
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Shape

_BUILT_IN_FIXTURES = {
    "monkeypatch": lambda: Instance(Named("pytest", "MonkeyPatch")),
    "tmp_path": lambda: Instance(Named("pathlib", "Path"), (Instance(Named("tempfile", "mkdtemp")),)),
}


def _is_fixture(value: object) -> bool:
    return type(value).__name__ == "FixtureFunctionDefinition" or (
        inspect.isfunction(value) and hasattr(value, "_pytestfixturefunction")
    )


def _prepare_call(callee: Callee) -> None:
    file = os.path.basename(callee.types.loaded.file)
    is_test = callee.function.__name__.startswith("test") and (
        file.startswith("test") or file.endswith("_test.py")
    )
    if _is_fixture(callee.callable) and callee.owner is None:
        callee.callable, callee.path = callee.function, f"{callee.path}.__wrapped__"
    elif not is_test:
        return
    callee.has_fixed_world = True
    listed = _listed_values(callee)
    fixtures = _Fixtures(callee)
    for parameter in callee.parameters[callee.owner is not None :]:
        if parameter.name in callee.supplied:
            continue
        if parameter.name in listed:
            callee.supplied[parameter.name] = _like(callee, listed[parameter.name])
        elif parameter.default is parameter.empty and (value := fixtures.value(parameter.name)) is not None:
            callee.supplied[parameter.name] = Concrete(source_text(callee.types.loaded, value), value)
    if listed:
        callee.example = {name: values[0] for name, values in listed.items()} | callee.example
        callee.examples.append(callee.example)
        callee.doubts.append("the test may be meant for its listed parameters only")


def _listed_values(callee: Callee) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for mark in (*getattr(callee.function, "pytestmark", ()), *getattr(callee.owner, "pytestmark", ())):
        if mark.name == "parametrize" and len(mark.args) == 2 and not mark.kwargs.get("indirect"):
            names, rows = mark.args
            names = (
                [name.strip() for name in names.split(",") if name.strip()]
                if isinstance(names, str)
                else names
            )
            listed: Any = rows if isinstance(rows, list | tuple | range) else ()
            for row in listed:
                is_wrapped = type(row).__name__ == "ParameterSet"
                values = (
                    row.values
                    if is_wrapped
                    else [row]
                    if len(names) == 1 and isinstance(mark.args[0], str)
                    else row
                )
                for name, value in zip(names, values, strict=False):
                    found.setdefault(name, []).append(value)
    return found


def _like(callee: Callee, values: list[Any]) -> Shape:
    with suppress(InputError):
        return callee.types.learning.shape(Sketcher(()).sketch([Seen.of(value) for value in values]))
    return OneOf("its listed values", values)


class _Fixtures:
    """Each is made once for a call. What follows a `yield` never runs."""

    def __init__(self, callee: Callee) -> None:
        self._callee = callee
        self._made: dict[str, Any] = {}

    def value(self, name: str) -> Any:
        if name not in self._made:
            self._made[name] = None  # One that needs itself overrides another, which is not followed.
            self._made[name] = self._make(name)
        return self._made[name]

    def _make(self, name: str) -> Any:
        module = next((each for each in self._modules() if _is_fixture(vars(each).get(name))), None)
        if module is None:
            if name in _BUILT_IN_FIXTURES:
                return _BUILT_IN_FIXTURES[name]()
            raise InputError(
                f"{self._callee.qualname}: only pytest itself can give the fixture {name}; use --arg"
            )
        function = inspect.unwrap(vars(module)[name])
        needed = {each: self.value(each) for each in inspect.signature(function).parameters}
        made = Instance(Named(module.__name__, f"{name}.__wrapped__"), kwargs=needed)
        return Instance(Named("builtins", "next"), (made,)) if inspect.isgeneratorfunction(function) else made

    def _modules(self) -> Iterator[ModuleType]:
        loaded = self._callee.types.loaded
        yield loaded.module
        folder = os.path.dirname(loaded.file)
        while any(os.path.join(folder, "").startswith(os.path.join(root, "")) for root in loaded.world.roots):
            file = os.path.join(folder, "conftest.py")
            if os.path.isfile(file):
                package = os.path.relpath(folder, loaded.world.roots[0]).split(os.sep)
                name = ".".join([part for part in package if part.isidentifier()] + ["conftest"])
                with suppress(Exception):
                    yield loaded.world.import_module(name)
            folder = os.path.dirname(folder)


ADAPTER = Adapter(prepare_call=_prepare_call, usual=("builtins.Skipped", "_pytest.outcomes.XFailed"))
