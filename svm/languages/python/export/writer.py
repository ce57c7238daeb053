"""The text of a pytest module."""

from __future__ import annotations

import ast
import itertools
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from svm.languages.python.export.cases import Case
from svm.languages.python.export.expectations import alias_of, is_spellable, names_in
from svm.languages.python.export.namesakes import APART, APART_IMPORTS, has_namesake
from svm.languages.python.export.source_format import INDENT, WIDTH, quoted, statement, with_statement
from svm.languages.python.host.files import is_library
from svm.languages.python.host.importer import load_module
from svm.languages.python.host.module_table import World
from svm.languages.python.host.outside_script import Opening, definition
from svm.languages.python.host.rendering import STAND_INS

_HEADER = '"""Written by `symdb tests` ({:08x}). The expected values are from real runs."""\n'
_STAND_INS_COMMENT = (
    "# This stands in for the world outside the program, and gives it each test's answers.\n# fmt: off"
)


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
    names: frozenset[str] = frozenset()
    """The top-level modules that its import took from the roots."""
    has_namesake: bool = False
    preparation: tuple[str, ...] = ()
    """Statements that have to run before the module can be imported."""

    @property
    def is_found_by_name(self) -> bool:
        """Whether importing the module's name would find this very file under pytest."""
        path, top = Path(self.file), self.module.partition(".")[0]
        named = path.suffix == ".py" and path.stem in ("__init__", self.module.rpartition(".")[2])
        return self.root is None or (named and top not in sys.stdlib_module_names)


class _Subject(NamedTuple):
    """A suite's place in the test module."""

    suite: Suite
    alias: str
    apart: str | None
    """The variable that keeps its modules apart from their namesakes, if they have any."""


def empty_suite(location: str) -> Suite:
    """Where a module is imported from. Finding that out imports it."""
    loaded = load_module(location)
    roots = tuple(dict.fromkeys((*loaded.world.roots, *loaded.world.setup.paths)))
    root = roots[0] if roots and not is_library(loaded.file) else None
    homes = {
        top: place
        for name, module in loaded.world.modules.items()
        for top in [name.partition(".")[0]]
        for place in roots
        if (getattr(module, "__file__", None) or "").startswith(os.path.join(place, top))
    }
    return Suite(
        loaded.module.__name__,
        loaded.file,
        root,
        tuple(place for place in roots if place == root or place in homes.values()),
        cases=[],
        reloads=False,
        names=frozenset(homes),
        has_namesake=has_namesake(homes, roots),
        preparation=tuple(_preparation(loaded.world)),
    )


def _preparation(world: World) -> Iterator[str]:
    starts = [each.start_text(world.folders) for each in world.adapters.values() if each.start_text]
    for name, value in world.setup.environment:
        yield f"os.environ.setdefault({name!r}, {value!r})"
    yield from itertools.chain(*starts)


def is_unedited(text: str) -> bool:
    """Whether a file is just as `module_text` wrote it."""
    header, _, body = text.partition("\n")
    return f"{header}\n" == _HEADER.format(zlib.crc32(body.encode()))


def module_text(suites: Sequence[Suite], folder: str) -> str:
    """The text of a test module that will lie in `folder`."""
    taken: Counter[str] = Counter()
    subjects = list(_subjects(suites))
    blocks = [_test(case, taken, subject) for subject in subjects for case in subject.suite.cases]
    if reloaded := [subject for subject in subjects if subject.suite.reloads]:
        fixture = ["@pytest.fixture(autouse=True)", "def _fresh_globals():"]
        for subject in reloaded:
            fixture += _within(subject, [f"importlib.reload({subject.alias})"], INDENT)
        blocks.insert(0, fixture)
    code = ["\n".join(block) for block in blocks]
    imports = _imports(subjects, names_in(code), folder)
    if adapters := {name for suite in suites for case in suite.cases for name in _opening(case).adapters}:
        code.append(f"{_STAND_INS_COMMENT}\n{definition(adapters)}")
    body = "\n" + "\n\n\n".join([*imports, *code]) + "\n"
    return _HEADER.format(zlib.crc32(body.encode())) + body


def _subjects(suites: Sequence[Suite]) -> Iterator[_Subject]:
    aliases: set[str] = set()
    for suite in suites:
        alias = name = alias_of(suite.module)
        for number in itertools.count(2):
            if alias not in aliases:
                break
            alias = f"{name}{number}"
        aliases.add(alias)
        clashes = any(other.root != suite.root and other.names & suite.names for other in suites)
        yield _Subject(suite, alias, f"_{alias}_modules" if clashes or suite.has_namesake else None)


def _within(subject: _Subject, statements: list[str], indent: str) -> list[str]:
    """The lines of statements that need the subject's own modules."""
    opening = [f"{indent}with {subject.apart}:"] if subject.apart else []
    return opening + [line for text in statements for line in statement(text, indent + INDENT * len(opening))]


def _imports(subjects: list[_Subject], used: set[str], folder: str) -> list[str]:
    """The blocks of text that come before the tests."""
    wanted = {name for each in subjects for case in each.suite.cases for name in _shared_modules(case, each)}
    plain = [each for each in subjects if not each.apart]
    wanted = ((wanted | {"importlib"}) & used) - {
        each.alias for each in plain if each.alias == each.suite.module
    }
    roots = dict.fromkeys(root for each in plain for root in each.suite.roots)
    lines = {f"import {name}" for name in wanted | ({"pathlib", "sys"} if roots else set())}
    loading = []
    preparation = list(dict.fromkeys(text for each in subjects for text in each.suite.preparation))
    lines |= {f"import {name}" for name in names_in(preparation)}
    for subject in subjects:
        suite, alias, apart = subject
        if apart:
            lines |= {*APART_IMPORTS, "import pathlib"}
            loading += statement(f"{apart} = _Apart({', '.join(_place(r, folder) for r in suite.roots)})", "")
        if not suite.is_found_by_name:
            lines |= {"import importlib.machinery", "import importlib.util"}
            loading += _within(subject, _loading(suite, alias, folder), "")
        elif apart or not is_spellable(suite.module):
            lines.add("import importlib")
            loading += _within(subject, [f"{alias} = importlib.import_module({suite.module!r})"], "")
        else:
            lines.add(_import_statement(suite.module, alias))
    standard = {line for line in lines if line.split()[1].partition(".")[0] in sys.stdlib_module_names}
    tools, others = {"import pytest"} if "pytest" in used else set(), lines - standard
    paths = [
        line
        for root in reversed(roots)
        for line in statement(f"sys.path.insert(0, {_place(root, folder)})", "")
    ]
    paths += [line for text in preparation for line in statement(text, "")]
    rest = [_sorted(tools), paths, _sorted(others)] if paths else [_sorted(tools | others)]
    imports = "\n\n".join("\n".join(group) for group in (_sorted(standard), *rest) if group)
    if len(plain) < len(subjects):
        return [imports, APART, "\n".join(loading)]
    return ["\n\n".join(filter(None, (imports, "\n".join(loading))))]


def _shared_modules(case: Case, subject: _Subject) -> list[str]:
    """The modules that a case may name and that the whole test module can import."""
    own = subject.suite.names if subject.apart else ()
    return [name for name in case.record["modules"] if name.partition(".")[0] not in own]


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
    return [
        f"_loader = importlib.machinery.SourceFileLoader({name!r}, {_place(suite.file, folder)})",
        f"{alias} = importlib.util.module_from_spec(importlib.util.spec_from_loader({name!r}, _loader))",
        f"sys.modules[{name!r}] = {alias}",
        f"_loader.exec_module({alias})",
    ]


def _test(case: Case, taken: Counter[str], subject: _Subject) -> list[str]:
    record, alias, unique = case.record, alias_of(subject.suite.module), subject.alias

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
    body = [*([f"@{subject.apart}"] if subject.apart else []), f"def {name}({fixtures}):"]
    checks = [] if case.ending == "failed" else record["checks"]
    opening = _opening(case)
    before = [*opening.statements, *opening.contexts, *record["setup"]]
    named = names_in([*before, record["call"], *checks, record["error"] or ""])
    own = sorted(named.intersection(record["modules"]) - {*_shared_modules(case, subject)})
    body += [f"{INDENT}import {module}" for module in own] + ([""] if own else [])
    body += [line for text in opening.statements for line in lines(text)]
    indent = INDENT
    if opening.contexts:
        indent += INDENT
        contexts = [lines(text, indent) for text in opening.contexts]
        if STAND_INS in named:
            contexts[-1][-1] += f" as {STAND_INS}"
        body += with_statement(contexts, INDENT)
    body += [line for text in record["setup"] for line in lines(text, indent)]
    call = (
        record["call"]
        if isinstance(ast.parse(record["call"], mode="eval").body, ast.Call)
        else f"_ = {record['call']}"
    )
    error = lines(record["error"], "")[0] if record["error"] else None
    if case.ending == "failed":
        reason = quoted(f"{case.kind} at line {case.line}" if case.line else str(case.kind))
        if names_in([str(error)]).intersection(own):
            error = "Exception"  # The mark is evaluated where the subject's modules are out of reach.
        mark = statement(f"pytest.mark.xfail(raises={error}, strict=True, reason={reason})", " ")
        return ["@" + mark[0][1:], *(line[1:] for line in mark[1:]), *body, *lines(call, indent)]
    if case.ending == "raised":
        binding = " as caught" if _mentions(checks, "caught.value") else ""
        body.append(f"{indent}with pytest.raises({error}){binding}:")
        body += lines(call, indent + INDENT)
    elif (short := _in_one_line(record["call"], checks)) and len(indent + short) <= WIDTH - len(unique):
        body, checks = body + lines(short, indent), checks[1:]
    else:
        body += lines(f"result = {record['call']}" if _mentions(checks, "result") else call, indent)
    return body + [line for check in checks for line in lines(f"assert {check}", indent)]


def _opening(case: Case) -> Opening:
    return Opening(*map(tuple, case.record["opening"]))


def _in_one_line(call: str, checks: list[str]) -> str | None:
    if checks[0].startswith("result ") and not _mentions(checks[1:], "result"):
        return f"assert {call}{checks[0].removeprefix('result')}"
    return None


def _mentions(checks: list[str], name: str) -> bool:
    return any(name in names_in([check]) for check in checks)


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)).strip("_").lower()
