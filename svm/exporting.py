"""Turns Python's paths into a pytest module, and Solidity's failures into a Foundry test."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeAlias

from attrs import evolve, frozen

from svm import loading
from svm.engine.engine import Budget
from svm.errors import InputError
from svm.machine.program import Program, Witness
from svm.options import Target

# A language's code is imported inside the functions, so that a run in another does not pay for it.
if TYPE_CHECKING:
    from svm.engine.saved import SavedState
    from svm.languages.python.export.cases import Case
    from svm.languages.python.export.writer import Suite
    from svm.languages.solidity.export.cases import Found

Explored: TypeAlias = "tuple[list[Case], str | None]"
"""A function's cases, and why there may be more branches."""


@frozen(kw_only=True)
class ExportedTests:
    text: str
    """The file. It is empty if no path ended in a way that a test could repeat."""
    tests: int
    xfails: int
    """How many of the tests are failures, and so are expected to fail."""
    notes: dict[str, str]
    """By function or module: what was skipped or left out, and why."""


def require_python(target: Target) -> None:
    if loading.language_name(target) != loading.LANGUAGES[".py"]:
        raise InputError(
            f"{target}: tests are written for Python only, and by `symdb tests` for Solidity; "
            "`symdb paths --save` keeps any program's paths"
        )


def solidity_sources(target: Target, output: str = "") -> list[Target]:
    """What a Foundry test would be written for. It is nothing if the tests are to be Python's.

    A folder counts as Solidity's if `output` is a `.sol` file, or if it has no Python to test.
    """
    if not os.path.isdir(target.location) or target.function is not None:
        return [target] if loading.language_name(target) == loading.LANGUAGES[".sol"] else []
    from svm.languages.solidity.export.folders import has_python, sources_under

    is_wanted = output.lower().endswith(".sol") or not has_python(target.location)
    return [Target(file) for file in sources_under(target.location)] if is_wanted else []


def is_unedited(text: str) -> bool:
    """Whether a file is just as symdb wrote it, so that replacing it loses nothing."""
    if text.startswith("//"):
        from svm.languages.solidity.export import writer as foundry_writer

        return foundry_writer.is_unedited(text)
    from svm.languages.python.export import writer

    return writer.is_unedited(text)


def explore_for_failures(program: Program, budget: Budget) -> Found:
    from svm.languages.solidity.export.cases import cases_of
    from svm.languages.solidity.program import SolidityProgram

    assert isinstance(program, SolidityProgram)
    return cases_of(program, budget)


def export_foundry_tests(
    target: Target,
    sources: Iterable[Target],
    folder: str,
    functions: Callable[[Target], Iterable[Target]],
    explore: Callable[[Target], Found],
) -> ExportedTests:
    """`folder` is where the file will be. After Ctrl-C, it holds what was found so far."""
    from svm.languages.solidity.export.writer import file_text

    found: dict[str, Found] = {}
    notes: dict[str, str] = {}

    @contextmanager
    def skipping(part: Target, is_named: bool) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if is_named:
                raise
            notes[str(part)] = f"skipped: {error}"

    with suppress(KeyboardInterrupt):
        for source in sources:
            with skipping(source, is_named=source == target):
                for function in functions(source):
                    with skipping(function, is_named=target.function is not None):
                        found[str(function)] = explore(function)
    notes |= {function: "; ".join(each.notes) for function, each in found.items() if each.notes}
    cases = [case for each in found.values() for case in each.cases]
    text = file_text(cases, folder) if cases else ""
    return ExportedTests(text=text, tests=len(cases), xfails=len(cases), notes=notes)


def explore_for_cases(program: Program, budget: Budget) -> Explored:
    from svm.languages.python.export.cases import cases_of
    from svm.languages.python.program import PythonProgram

    assert isinstance(program, PythonProgram)
    return cases_of(program, budget)


def suite_of_difference(saved: SavedState) -> Suite:
    """A suite with the test of a saved difference, or with none. It runs the user's code."""
    from svm.languages.python.comparing.program import Comparison
    from svm.languages.python.export.cases import case_of_difference

    case = case_of_difference(Comparison(saved.target, saved.options), saved.witness)
    return evolve(empty_suite(saved.target.location), cases=[case] if case else [])


def text_of_one_test(program: Program, witness: Witness, folder: str) -> str:
    """A module for `folder` whose one test makes this call. It runs the user's code."""
    require_python(program.target)
    from svm.languages.python.export.cases import case_of_witness
    from svm.languages.python.program import PythonProgram

    assert isinstance(program, PythonProgram)
    suite = evolve(empty_suite(program.target.location), cases=[case_of_witness(program, witness)])
    return text_of_suites([suite], folder)


def text_of_suites(suites: Iterable[Suite], folder: str) -> str:
    """One test module that will lie in `folder`. Several suites may be of one module."""
    from svm.languages.python.export.writer import module_text

    by_file: dict[str, Suite] = {}
    for suite in suites:
        earlier = by_file[suite.file].cases if suite.file in by_file else []
        by_file[suite.file] = evolve(suite, cases=[*earlier, *suite.cases])
    return module_text(list(by_file.values()), folder)


def empty_suite(location: str) -> Suite:
    """A suite for a module, with no cases yet. It imports the module."""
    from svm.languages.python.export import writer

    return writer.empty_suite(location)


def export_tests(
    target: Target,
    functions: Iterable[Target],
    folder: str,
    explore: Callable[[Target], Explored],
    suite_for: Callable[[str], Suite] = empty_suite,
) -> ExportedTests:
    """`folder` is where the module will be. After Ctrl-C, it holds what was found so far.

    `explore` and `suite_for` run the user's code. The rest starts new interpreters, so it needs a process
    that is not confined.
    """
    from svm.languages.python.export.flakiness import steady
    from svm.languages.python.export.writer import module_text

    notes: dict[str, str] = {}
    cases_by_module: dict[str, list[Case]] = {}
    with suppress(KeyboardInterrupt):
        for function in functions:
            try:
                cases, doubt = explore(function)
            except InputError as error:
                if target.function is not None:
                    raise
                notes[str(function)] = f"skipped: {error}"
                continue
            cases_by_module.setdefault(function.location, []).extend(cases)
            if doubt:
                notes[str(function)] = f"there may be more branches: {doubt}"
    suites = []
    for location, cases in cases_by_module.items():
        if not cases:
            continue
        steady_cases, reloads = steady(location, cases)
        suite = evolve(suite_for(location), cases=steady_cases, reloads=reloads)
        if lost := len(cases) - len(suite.cases):
            notes[location] = (
                f"left out {lost:,} {'test' if lost == 1 else 'tests'} that would not always pass"
            )
        if suite.cases:
            suites.append(suite)
    endings = Counter(case.ending for suite in suites for case in suite.cases)
    text = module_text(suites, folder) if suites else ""
    return ExportedTests(text=text, tests=endings.total(), xfails=endings["failed"], notes=notes)
