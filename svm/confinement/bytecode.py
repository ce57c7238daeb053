"""Writes the bytecode of the modules that a confined process will import, while it still can."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib.util import cache_from_source, find_spec

_PACKAGES = ("svm", "serialization", "z3")


def compile_ahead() -> None:
    """Compile what has no bytecode yet. Some installers compile nothing, and every run would pay for it."""
    if sys.dont_write_bytecode:
        return
    for package in _PACKAGES:
        spec = find_spec(package)
        for root in (spec and spec.submodule_search_locations) or ():
            if os.access(root, os.W_OK):
                _compile_missing(root)


def _compile_missing(root: str) -> None:
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for source in (os.path.join(parent, name) for name in files if name.endswith(".py")):
            if not os.path.exists(cache_from_source(source)):
                import py_compile

                with suppress(OSError):
                    py_compile.compile(source, quiet=2)
