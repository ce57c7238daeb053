"""`unittest.mock`. Each mock has a class of its own, which only the host can make. The VM runs the rest."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    from unittest import mock

    structural = (
        "spec",
        "spec_set",
        "name",
        "parent",
        "unsafe",
        "_new_name",
        "_new_parent",
        "_eat_self",
        "_spec_state",
    )

    @outside.on_host
    def new_mock(cls: type, *names_and_values: Any) -> Any:
        return cls(**dict(zip(names_and_values[::2], names_and_values[1::2], strict=True)))

    def model_for(cls: type) -> Any:
        def make(spec: Any = None, /, **options: Any) -> Any:
            if spec is not None and "spec" in options:
                outside.decline("a mock with two specs")
            spec, wrapped = options.pop("spec", spec), options.pop("wraps", None)
            if (
                not (spec is None or isinstance(spec, type))
                or not outside.is_known(options.get("name"))
                or options.get("spec_set")
            ):
                outside.decline("a mock with such a spec or name")
            fixed = [part for name in structural if name in options for part in (name, options.pop(name))]
            made = new_mock(cls, "spec", spec, *fixed)
            vars(made)["_mock_wraps"] = wrapped
            if callable(made) and "return_value" in options:  # Assigning it would make a mock its child.
                vars(made)["_mock_return_value"] = options.pop("return_value")
            made.configure_mock(**options)
            return made

        return make

    for name in ("Mock", "MagicMock", "NonCallableMock", "NonCallableMagicMock", "AsyncMock"):
        outside.models(mock, name)(model_for(getattr(mock, name)))


ADAPTER = Adapter(stand_ins=_stand_ins)
