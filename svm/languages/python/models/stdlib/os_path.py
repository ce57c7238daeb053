"""The C functions beneath `os.path`, which only compute."""

from __future__ import annotations

import os
import sys
from typing import Any

from svm.languages.python.runtime.protocols import has_special, special
from svm.languages.python.runtime.registry import interpreted, interpreted_model, primitive
from svm.languages.python.strings import text

_NATIVE = vars(sys.modules[os.name])
_plain = primitive(text.plain)


@interpreted_model(os.fspath)
def _fspath(path: Any) -> Any:
    if issubclass(type(path), (str, bytes)):
        return path
    if not has_special(path, "__fspath__"):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")
    result = special(path, "__fspath__")
    if not issubclass(type(result), (str, bytes)):
        found = type(result).__name__
        raise TypeError(f"expected {type(path).__name__}.__fspath__() to return str or bytes, not {found}")
    return result


@interpreted
def _normalise(path: Any) -> Any:
    path = _plain(os.fspath(path))
    if isinstance(path, bytes):
        return _normalise(path.decode("latin-1")).encode("latin-1")
    if path.startswith("//") and not path.startswith("///"):
        root = "//"
    else:
        root = "/" if path.startswith("/") else ""
    kept: list[str] = []
    for part in path.split("/"):
        if part != "..":
            kept += [] if part in ("", ".") else [part]
        elif kept and kept[-1] != "..":
            kept.pop()
        elif not root:
            kept.append(part)
    return (root + "/".join(kept)) or "."


if os.name == "posix" and "_path_normpath" in _NATIVE:
    interpreted_model(_NATIVE["_path_normpath"])(_normalise)


@interpreted
def _split_root(path: Any) -> Any:
    path = _plain(os.fspath(path))
    slash = "/" if isinstance(path, str) else b"/"
    if not path.startswith(slash):
        return path[:0], path[:0], path
    if path.startswith(slash * 2) and not path.startswith(slash * 3):
        return path[:0], slash * 2, path[2:]
    return path[:0], slash, path[1:]


if os.name == "posix" and "_path_splitroot_ex" in _NATIVE:
    interpreted_model(_NATIVE["_path_splitroot_ex"])(_split_root)
