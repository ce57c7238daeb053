"""OOX, in the dialect of the Jip verifier. docs/oox.md describes it."""

from __future__ import annotations

from svm.errors import InputError, suggestion
from svm.files import read_text
from svm.languages.oox.parser import Class, Method, parse_classes
from svm.languages.oox.program import OoxProgram
from svm.machine.program import Program
from svm.options import Options, Target


def _select(target: Target, classes: dict[str, Class]) -> list[Method]:
    """The methods that a target names. A file alone means its `Main.main`, or every method if it has none."""
    methods = {
        method.qualified: method for declared in classes.values() for method in declared.methods.values()
    }
    if target.function is None:
        return [methods["Main.main"]] if "Main.main" in methods else list(methods.values())
    found = [method for name, method in methods.items() if name == target.function]
    found = found or [method for method in methods.values() if target.function in (method.owner, method.name)]
    if not found:
        raise InputError(
            f"{target.location}: there is no method {target.function}{suggestion(target.function, methods)}"
        )
    return found


def functions(target: Target) -> list[Target]:
    classes = parse_classes(read_text(target.location), target.location)
    return [Target(target.location, method.qualified) for method in _select(target, classes)]


def load(target: Target, options: Options) -> Program:
    text = read_text(target.location)
    classes = parse_classes(text, target.location)
    methods = _select(target, classes)
    if len(methods) != 1:
        names = ", ".join(method.qualified for method in methods) or "it has none"
        raise InputError(
            f"{target.location}: name one method, as in {target.location}::Class.method ({names})"
        )
    return OoxProgram(target.location, text, classes, methods[0], options)
