"""The packages of a project's environment, which take the place of ours while its code runs."""

from __future__ import annotations

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from svm.environments import Environment

_STANDARD = sys.stdlib_module_names | {"__main__"}


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in _STANDARD


class Libraries:
    """One environment's modules and importers. Only the standard library is shared with this process."""

    def __init__(self, environment: Environment) -> None:
        self.modules: dict[str, ModuleType] = {}
        standard = os.path.dirname(os.__file__)
        self._path = [each for each in sys.path if each == standard or each.endswith("lib-dynload")]
        self._finders: list[Any] = [BuiltinImporter, FrozenImporter, PathFinder]
        self._hooks = list(sys.path_hooks)
        self._unread_sites = list(environment.sites)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Import as the environment's interpreter would. Its `.pth` files run code, so guard this."""
        recall_lent_modules()
        our_modules = _take_modules()
        our_search = sys.path, sys.meta_path, sys.path_hooks
        sys.modules.update(self.modules)
        sys.path, sys.meta_path, sys.path_hooks = self._path, self._finders, self._hooks
        try:
            while self._unread_sites:
                site.addsitedir(self._unread_sites.pop(0))
            yield
        finally:
            self._path, self._finders, self._hooks = sys.path, sys.meta_path, sys.path_hooks
            sys.path, sys.meta_path, sys.path_hooks = our_search
            self.modules = _take_modules()
            sys.modules.update(our_modules)
            self._lend()

    def _lend(self) -> None:
        """Leave in place the libraries that we have no namesake of.

        Even reading an attribute of a library's object can make it import another of its modules.
        """
        packages = {name.partition(".")[0] for name in self.modules}
        _lent.update({name: self for name in packages if name not in sys.modules and not _is_ours(name)})
        sys.modules.update(
            {name: each for name, each in self.modules.items() if name.partition(".")[0] in _lent}
        )


_lent: dict[str, Libraries] = {}
"""The top-level modules that are in `sys.modules` though they belong to an environment, and their owner."""


def recall_lent_modules() -> None:
    """Take an environment's libraries out of `sys.modules`, where another project would find them."""
    if _lent:
        for name in list(sys.modules):
            if owner := _lent.get(name.partition(".")[0]):
                owner.modules[name] = sys.modules.pop(name)
        _lent.clear()


@cache
def _is_ours(package: str) -> bool:
    return find_spec(package) is not None


@cache
def libraries_of(environment: Environment) -> Libraries:
    """Projects in one environment share its libraries, since a C extension may load only once."""
    return Libraries(environment)


def _take_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if not is_standard(name)}
