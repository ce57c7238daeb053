"""The text of a pytest module."""

from __future__ import annotations

import ast
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from svm.languages.python.export.cases import Case
from svm.languages.python.export.expectations import alias_of, names_in
from svm.languages.python.export.source_format import INDENT, WIDTH, quoted, statement
from svm.languages.python.host.files import is_library
from svm.languages.python.host.importer import load_module

_HEADER = '"""Written by `symdb tests` ({:08x}). The expected values are from real runs."""\n'


@frozen
class Suite:
    """The cases of one module."""

    module: str
    file: str
    root: str | None
    """The folder to import it from, unless it is installed."""
    roots: tuple[str, ...]
    cases: list[Case]
    reloads: bool

    @property
    def is_importable(self) -> bool:
        """Whether an `import` statement would find this very file under pytest."""
        path, top = Path(self.file), self.module.partition(".")[0]
        named = path.suffix == ".py" and path.stem in ("__init__", self.module.rpartition(".")[2])
        return self.root is None or (named and top.isidentifier() and top not in sys.stdlib_module_names)


def empty_suite(location: str) -> Suite:
    """Where a module is imported from. Finding that out imports it."""
    loaded = load_module(location)
    roots = loaded.world.roots
    root = roots[0] if roots and not is_library(loaded.file) else None
    files = [getattr(module, "__file__", None) or "" for module in loaded.world.modules.values()]
    used = [next((place for place in roots if file.startswith(place + os.sep)), None) for file in files]
    return Suite(
        loaded.module.__name__,
        loaded.file,
        root,
        tuple(place for place in roots if place in used),
        cases=[],
        reloads=False,
    )


def is_unedited(text: str) -> bool:
    """Whether a file is just as `module_text` wrote it."""
    header, _, body = text.partition("\n")
    return f"{header}\n" == _HEADER.format(zlib.crc32(body.encode()))


def module_text(suites: Sequence[Suite], folder: str) -> str:
    """The text of a test module that will lie in `folder`."""
    taken: Counter[str] = Counter()
    aliases: Counter[str] = Counter()
    blocks, subjects = [], []
    for suite in suites:
        alias = alias_of(suite.module)
        aliases[alias] += 1
        unique = alias if aliases[alias] == 1 else f"{alias}{aliases[alias]}"
        subjects.append((suite, unique))
        blocks += [_test(case, taken, alias, unique) for case in suite.cases]
    if reloaded := [alias for suite, alias in subjects if suite.reloads]:
        fixture = ["@pytest.fixture(autouse=True)", "def _fresh_globals():"]
        blocks.insert(0, fixture + [f"{INDENT}importlib.reload({alias})" for alias in reloaded])
    code = ["\n".join(block) for block in blocks]
    body = "\n" + "\n\n\n".join([_imports(subjects, names_in(code), folder), *code]) + "\n"
    return _HEADER.format(zlib.crc32(body.encode())) + body


def _imports(subjects: list[tuple[Suite, str]], used: set[str], folder: str) -> str:
    wanted = {name for suite, _ in subjects for case in suite.cases for name in case.record["modules"]}
    wanted = ((wanted | {"importlib"}) & used) - {suite.module for suite, _ in subjects}
    roots = dict.fromkeys(root for suite, _ in subjects for root in suite.roots)
    lines = {f"import {name}" for name in wanted | ({"pathlib", "sys"} if roots else set())}
    loading = []
    for suite, alias in subjects:
        if suite.is_importable:
            lines.add(_import_statement(suite.module, alias))
        else:
            lines |= {"import importlib.machinery", "import importlib.util"}
            loading += _loading(suite, alias, folder)
    standard = {line for line in lines if line.split()[1].partition(".")[0] in sys.stdlib_module_names}
    tools, others = {"import pytest"} if "pytest" in used else set(), lines - standard
    paths = [
        line
        for root in reversed(roots)
        for line in statement(f"sys.path.insert(0, {_place(root, folder)})", "")
    ]
    rest = [_sorted(tools), paths, _sorted(others)] if paths else [_sorted(tools | others)]
    return "\n\n".join("\n".join(group) for group in (_sorted(standard), *rest, loading) if group)


def _import_statement(module: str, alias: str) -> str:
    package, _, name = module.rpartition(".")
    renaming = "" if alias == name else f" as {alias}"
    return f"from {package} import {name}{renaming}" if package else f"import {name}{renaming}"


def _sorted(imports: set[str]) -> list[str]:
    return sorted(imports, key=lambda line: (line.startswith("from"), line.lower()))


def _place(path: str, folder: str) -> str:
    relative = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    here = "pathlib.Path(__file__).resolve().parent"
    if relative == ".":
        return f"str({here})"
    if relative == "..":
        return f"str({here}.parent)"
    return f"str({here}.joinpath({relative!r}))"


def _loading(suite: Suite, alias: str, folder: str) -> list[str]:
    name = f"symdb_{alias}"
    statements = [
        f"_loader = importlib.machinery.SourceFileLoader({name!r}, {_place(suite.file, folder)})",
        f"{alias} = importlib.util.module_from_spec(importlib.util.spec_from_loader({name!r}, _loader))",
        f"sys.modules[{name!r}] = {alias}",
        f"_loader.exec_module({alias})",
    ]
    return [line for text in statements for line in statement(text, "")]


def _test(case: Case, taken: Counter[str], alias: str, unique: str) -> list[str]:
    record = case.record

    def lines(text: str, indent: str = INDENT) -> list[str]:
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id == alias:
                node.id = unique
        return statement(ast.unparse(tree), indent)

    verb = {"returned": "returns", "raised": "raises", "failed": "fails_with"}[case.ending]
    name = _snake(f"test_{case.function}_{verb}_{case.kind or ''}")
    taken[name] += 1
    if taken[name] > 1:
        name = f"{name}_{taken[name]}"
    fixtures = "monkeypatch" if any(text.startswith("monkeypatch.") for text in record["setup"]) else ""
    body = [f"def {name}({fixtures}):"]
    body += [line for text in record["setup"] for line in lines(text)]
    checks = record["checks"]
    call = (
        record["call"]
        if isinstance(ast.parse(record["call"], mode="eval").body, ast.Call)
        else f"_ = {record['call']}"
    )
    error = lines(record["error"], "")[0] if record["error"] else None
    if case.ending == "failed":
        reason = quoted(f"{case.kind} at line {case.line}" if case.line else str(case.kind))
        mark = statement(f"pytest.mark.xfail(raises={error}, strict=True, reason={reason})", " ")
        return ["@" + mark[0][1:], *(line[1:] for line in mark[1:]), *body, *lines(call)]
    if case.ending == "raised":
        binding = " as caught" if _mentions(checks, "caught.value") else ""
        body.append(f"{INDENT}with pytest.raises({error}){binding}:")
        body += lines(call, INDENT * 2)
    elif (short := _in_one_line(record["call"], checks)) and len(INDENT + short) <= WIDTH - len(unique):
        body, checks = body + lines(short), checks[1:]
    else:
        body += lines(f"result = {record['call']}" if _mentions(checks, "result") else call)
    return body + [line for check in checks for line in lines(f"assert {check}")]


def _in_one_line(call: str, checks: list[str]) -> str | None:
    if checks[0].startswith("result ") and not _mentions(checks[1:], "result"):
        return f"assert {call}{checks[0].removeprefix('result')}"
    return None


def _mentions(checks: list[str], name: str) -> bool:
    return any(name in names_in([check]) for check in checks)


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)).strip("_").lower()
