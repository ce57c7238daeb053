"""A Micro-SVM program: its structures, globals and functions."""

from __future__ import annotations

from typing import Any

from attrs import Factory, define

from svm.languages.spec.model.nodes import Chain, If, all_chains
from svm.languages.spec.model.types import ValueType

RESULT = "~result"
CONSTRUCTOR = "<ctor>"


@define
class Variable:
    """A global, local or field. Only a global has an initializer, which is kept as JSON data."""

    name: str
    type: ValueType
    initializer: Any = None
    tags: frozenset[str] = frozenset()


@define
class Structure:
    name: str
    parents: list[str] = Factory(list)
    fields: dict[str, Variable] = Factory(dict)


@define(eq=False)
class Implementation:
    body: Chain
    local_variables: list[Variable] = Factory(list)


@define(eq=False)
class Function:
    original_name: str
    structure: str | None
    parameters: dict[str, ValueType]
    result_type: ValueType | None
    is_static: bool
    implementation: Implementation | None = None
    tags: frozenset[str] = frozenset()

    @property
    def full_name(self) -> str:
        return self.original_name if self.structure is None else f"{self.structure}.{self.original_name}"

    def local_name(self, name: str) -> str:
        return f"{self.full_name}#{name}"


@define(eq=False)
class GlobalContext:
    structures: dict[str, Structure] = Factory(dict)
    global_variables: dict[str, Variable] = Factory(dict)
    functions: dict[str, Function] = Factory(dict)

    def replace_legacy_ifs(self) -> None:
        """Turn each `If` of releases before 1.0.4 into the `Switch` that later releases read."""
        for function in self.functions.values():
            if function.implementation is not None:
                for chain in all_chains(function.implementation.body):
                    chain[:] = [node.as_switch() if isinstance(node, If) else node for node in chain]
