"""What an `import` inside a function does."""

from __future__ import annotations

import builtins
import importlib.util
from types import ModuleType
from typing import Any

from svm.languages.python.host.guard import Refused
from svm.languages.python.host.isolation import OutOfTime
from svm.languages.python.runtime.attributes import get_attribute
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, primitive
from svm.languages.python.runtime.submodules import note_import
from svm.languages.python.values.exceptions import host_error_fields, throw_object
from svm.languages.python.values.host_attributes import writes_to
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM
from svm.terms.term import Value


def import_module(svm: SVM, name: str, package: str | None) -> ModuleType:
    if "__import__" in writes_to(svm, builtins):
        svm.hand_over("an import after `__import__` was replaced is not modelled")
    world = python_of(svm).loaded.world
    if world.module(name) is None:
        python_of(svm).classes.forget()
    try:
        module = world.import_on_a_path(importlib.util.resolve_name(name, package))
        note_import(svm, module.__name__)
        python_of(svm).outside.define()
        return module
    except (Refused, OutOfTime, SystemExit):
        svm.hand_over(f"importing {name} has side effects, or does not end")
    except Exception as error:
        thrown = svm.create_object(type(error), host_error_fields(error))
    throw_object(svm, thrown)


def import_from(svm: SVM, module: Value, name: str) -> ValueOrCall:
    if not isinstance(module, ModuleType):
        svm.hand_over("importing from an object that is no module is not modelled")
    if type(vars(module).get(name)) is ModuleType:
        note_import(svm, f"{module.__name__}.{name}")
    if name in vars(module) and name not in writes_to(svm, module):
        return get_attribute(svm, module, name)
    return call(svm, _attribute_or_submodule, (module, module.__name__, name, "__path__" in vars(module)))


_import = primitive(import_module)


@interpreted
def _attribute_or_submodule(module: Any, title: str, name: str, is_package: bool) -> Any:
    try:
        return getattr(module, name)
    except AttributeError:
        pass
    if is_package:
        try:
            return _import(f"{title}.{name}", None)
        except ModuleNotFoundError as error:
            if error.name != f"{title}.{name}":
                raise
    raise ImportError(f"cannot import name {name!r} from {title!r}")
