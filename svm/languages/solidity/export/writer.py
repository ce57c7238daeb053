"""The text of a Foundry test file."""

from __future__ import annotations

import os
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import partial

from svm.languages.solidity.export.body import WRAPPER
from svm.languages.solidity.export.cases import Case
from svm.languages.solidity.export.folders import MARK
from svm.languages.solidity.staging import support
from svm.languages.solidity.staging.spelling import with_imports

_HEADER = MARK + "{:08x}). Each test fails while its failure is there.\n"
_OPENING = "// SPDX-License-Identifier: UNLICENSED\npragma solidity >=0.8.0;\n"
_CONTRACT = "SymdbFailuresTest"
_INDENT = "    "


def is_unedited(text: str) -> bool:
    """Whether a file is just as `file_text` wrote it."""
    header, _, body = text.partition("\n")
    return f"{header}\n" == _HEADER.format(zlib.crc32(body.encode()))


def file_text(cases: Sequence[Case], folder: str) -> str:
    """The text of a file that will lie in `folder`."""
    taken: Counter[str] = Counter()
    sources = dict.fromkeys(case.wrapper for case in cases if case.wrapper)
    names = {source: f"SymdbWrapper{number}" for number, source in enumerate(sources, 1)}
    tests = "\n".join(_test(case, taken).replace(WRAPPER, names.get(case.wrapper, "")) for case in cases)
    wrappers = (source.replace(WRAPPER, name) for source, name in names.items())
    code = "\n".join([f"contract {_CONTRACT} {{\n{tests}}}\n", *wrappers])
    imports, code = with_imports(code, partial(_relative, folder), (*support.NAMES, _CONTRACT))
    body = "\n".join(filter(None, (_OPENING, imports, code, support.support_for(code))))
    return _HEADER.format(zlib.crc32(body.encode())) + body


def _test(case: Case, taken: Counter[str]) -> str:
    taken[case.name] += 1
    name = case.name if taken[case.name] == 1 else f"{case.name}_{taken[case.name]}"
    body = (_INDENT + line if line else "" for line in case.body)
    lines = [*case.heading, f"function {name}() public {{", *body, "}"]
    return "".join(f"{_INDENT}{line}\n" if line else "\n" for line in lines)


def _relative(folder: str, file: str) -> str:
    path = os.path.relpath(file, folder)
    return path if path.startswith("../") else f"./{path}"
