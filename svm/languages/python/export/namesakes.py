"""Modules that share a name, as `a/util.py` and `b/util.py` do, though one pytest run may need both."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from svm.languages.python.host.discovery import source_files

_MAX_FILES_SEARCHED = 5_000

APART_IMPORTS = frozenset({"import contextlib", "import pkgutil", "import sys"})
APART = '''\
class _Apart(contextlib.ContextDecorator):
    """Keeps the modules of some folders apart from others of the same names."""

    def __init__(self, *folders):
        self.folders, self.modules = list(folders), {}
        found = {module.name for module in pkgutil.iter_modules(folders)}
        self.names = found - sys.stdlib_module_names

    def __enter__(self):
        self.path, sys.path = sys.path, self.folders + sys.path
        self.swap()

    def __exit__(self, *error):
        sys.path = self.path
        self.swap()

    def swap(self):
        names = [name for name in sys.modules if name.split(".")[0] in self.names]
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self.modules)
        self.modules = taken'''
"""The text of a class for the test module, which can import nothing of ours."""


def has_namesake(names: Collection[str], roots: Sequence[str]) -> bool:
    """Whether one of these top-level names is also that of a module in some folder below the roots."""
    return any(
        name in names and folder not in roots for root in roots for name, folder in _top_level_modules(root)
    )


@cache
def _top_level_modules(root: str) -> list[tuple[str, str]]:
    """The name and the folder of each module or package below the root that is in no package."""
    files = map(Path, islice(source_files(root), _MAX_FILES_SEARCHED))
    modules = [file.parent if file.stem == "__init__" else file for file in files if not file.is_symlink()]
    return [
        (each.stem, str(each.parent)) for each in modules if not os.path.exists(each.parent / "__init__.py")
    ]
