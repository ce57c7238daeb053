"""A script can name every class of ours that `svm.api` takes or gives."""

import inspect
import typing

from svm import api

OURS = ("svm", "serialization", "tui")
# No page names these fields, so they are internal and their classes need no export.
INTERNAL_FIELDS = {
    "PathReport.decisions: Decision",
    "PathReport.run: ConcreteRun",
    "Program.confirmer: Confirmer",
    "Program.constructor: Constructor",
    "Program.display: Display",
    "Program.entry: Function",
    "Program.function: Function",
    "Program.prover: Prover",
    "Program.runner: Runner",
    "Program.sequences: Sequences",
    "SavedState.snapshot: Snapshot",
    "SavedState.trail: SavedChoice",
}


def annotations_of(owner):
    """A name that a module imports only for the type checker is looked up in `svm.api`."""
    return typing.get_type_hints(owner, localns=vars(api) | vars(inspect.getmodule(owner)))


def classes_in(annotation):
    if isinstance(annotation, list):
        parts = annotation
    elif typing.get_origin(annotation) is not None:
        parts = [typing.get_origin(annotation), *typing.get_args(annotation)]
    else:
        is_ours = inspect.isclass(annotation) and annotation.__module__.partition(".")[0] in OURS
        return {annotation} if is_ours else set()
    return set().union(*map(classes_in, parts))


def hidden_classes():
    """Each class that is not exported, in a function's annotations or in the public fields of its result."""
    exported = [getattr(api, name) for name in api.__all__]
    hidden, results = set(), []
    for function in filter(inspect.isfunction, exported):
        for name, annotation in annotations_of(function).items():
            found = classes_in(annotation)
            hidden |= {
                f"{function.__name__}({name}): {each.__name__}" for each in found if each not in exported
            }
            results += [each for each in found if name == "return" and each not in results]
    for result in results:
        if result not in exported:
            continue
        for name, annotation in annotations_of(result).items():
            found = set() if name.startswith("_") else classes_in(annotation)
            hidden |= {f"{result.__name__}.{name}: {each.__name__}" for each in found if each not in exported}
            results += [each for each in found if each not in results]
    return hidden


def test_every_class_in_a_signature_or_a_result_is_exported():
    assert hidden_classes() - INTERNAL_FIELDS == set()
