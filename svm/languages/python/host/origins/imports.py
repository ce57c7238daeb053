"""What an import statement names, whether or not it has run."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from svm.languages.python.host.origins.sources import Scope


class Project:
    """Use it while the project's modules and libraries are in `sys.modules`."""

    def __init__(self, folders: tuple[str, ...]) -> None:
        self._folders = folders
        self.scopes: dict[str, Scope] = {}
        """The globals of each of its modules whose import has begun, by name."""

    def owns(self, scope: Scope) -> bool:
        return scope.get("__name__") in self.scopes

    def scope_of(self, module: str) -> Scope:
        """A library's too. That of a module which is not imported has only its name."""
        found: Scope = self.scopes.get(module) or getattr(sys.modules.get(module), "__dict__", {})
        return found or {"__name__": module}

    def file_of(self, module: str) -> str | None:
        if module in self.scopes:
            return self.scopes[module].get("__file__")
        stems = (os.path.join(folder, *module.split(".")) for folder in self._folders)
        files = (file for stem in stems for file in (f"{stem}.py", os.path.join(stem, "__init__.py")))
        return next(filter(os.path.isfile, files), None)


class Binding(NamedTuple):
    """`name` stands for the global `member` of a module, or with no member for the module."""

    name: str
    module: str
    member: str | None


def home_of(node: ast.ImportFrom, scope: Scope) -> str:
    parts = str(scope.get("__package__") or "").split(".")
    package = parts[: len(parts) - node.level + 1] if node.level else []
    return ".".join(filter(None, [*package, node.module]))


def bindings_of(node: ast.Import | ast.ImportFrom, scope: Scope, project: Project) -> Iterator[Binding]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            yield Binding(alias.asname or module, module, None)
        elif alias.name == "*":
            names = project.scope_of(home := home_of(node, scope))
            yield from (Binding(name, home, name) for name in names if not name.startswith("__"))
        else:
            yield Binding(alias.asname or alias.name, home_of(node, scope), alias.name)


def modules_run_by(node: ast.Import | ast.ImportFrom, scope: Scope) -> list[str]:
    """With their packages. After `from`, each name may be that of a module too."""
    prefix = "" if isinstance(node, ast.Import) else f"{home_of(node, scope)}."
    names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
    return [".".join(parts[: count + 1]) for parts in names for count in range(len(parts))]
