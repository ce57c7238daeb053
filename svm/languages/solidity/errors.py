"""The error that cuts one path."""

from __future__ import annotations

from svm.errors import InputError


class Unsupported(InputError):
    """A construct that is not modelled or not valid. Only the paths that reach it are cut."""
