"""How to run one of our modules in a new interpreter."""

from __future__ import annotations

import os
import sys

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
"""The folder that holds our top-level packages."""
PACKAGES = ("svm", "serialization", "tui")


def module_command(module: str) -> list[str]:
    """Like `python -m module`, but the user's modules cannot hide ours."""
    return [sys.executable, "-P", os.path.join(HOME, "symdb_start.py"), module]
