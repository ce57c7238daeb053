"""Carries a saved state over to a function whose parameters have been renamed, by their positions.

Names are replaced in text, which can go wrong. That is safe, since `matching` then compares the inputs that
the replay really had with the saved ones.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from difflib import SequenceMatcher
from typing import Any

from attrs import evolve

from svm.engine.saved import SavedState, inputs_of, source_hash
from svm.errors import InputError
from svm.machine.program import Program
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.machine.walks import follow
from svm.options import Options
from svm.solver.chain import Solver
from svm.terms.references import InputObject
from svm.terms.term import TooLargeError

Renames = Mapping[str, str]

_HARNESS_SECONDS = 2.0
# This finds quoted text, which it thereby skips, and each name that is not an attribute.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<![\w.$])(?P<name>[^\W\d][\w$]*)""")
# The names of unknowns use these as functions, and a parameter may be spelled the same.
_WRAPPERS = ("len(", "ord(", "type(", "cast(", "which(", "key(", "list(", "list[", "size(")


def with_todays_names(program: Program, saved: SavedState) -> SavedState:
    """The state as if it had been saved with the parameter names that the program has now."""
    if source_hash(program) == saved.source_hash:
        return saved
    renames = _by_position(list(inputs_of(saved.witness)), _input_names(program))
    if not renames:
        return saved

    def scalar(value: Any) -> Any:
        return InputObject(_text(value.name, renames)) if isinstance(value, InputObject) else value

    values = [
        ((_text(name, renames), *map(scalar, at)), scalar(value)) for (name, *at), value in saved.values
    ]
    trail = [
        evolve(
            choice,
            condition=_text(choice.condition, renames),
            assumption=choice.assumption and _text(choice.assumption, renames),
        )
        for choice in saved.trail
    ]
    witness = evolve(
        saved.witness,
        inputs=_keys(saved.witness.inputs, renames),
        graph=saved.witness.graph | {"inputs": _keys(inputs_of(saved.witness), renames)},
    )
    return evolve(saved, values=tuple(values), trail=tuple(trail), witness=witness)


def load_with_todays_names(saved: SavedState, load: Callable[[Options], Program]) -> Program:
    """Load a state's program, with the options that name its parameters brought up to date.

    An option for a parameter that is no more is left out, so that the replay can say which that was.
    """
    options = saved.options
    plain = evolve(options, assume=(), types=(), args=(), like=None, concrete=None)
    if plain == options and options.learned in (None, "{}"):
        return load(options)
    try:
        probe = load(options)
    except InputError as error:
        probe = _load_only_for_names(plain, load, error)
    else:
        if source_hash(probe) == saved.source_hash:
            return probe
    with closing(probe):
        old, new = list(inputs_of(saved.witness)), _input_names(probe)
        renames = _by_position(old, new)
        gone = set(old) - {*renames, *new, *probe.function.body.variables}
    return load(_options(options, renames, gone))


def _load_only_for_names(plain: Options, load: Callable[[Options], Program], refusal: InputError) -> Program:
    try:
        return load(plain)
    except InputError as error:
        if not error.untyped:
            raise refusal from None
        return load(evolve(plain, types=dict.fromkeys(error.untyped, "int")))


def _input_names(program: Program) -> list[str]:
    """The inputs in order, from a run as far as the target's first line."""
    deadline = time.monotonic() + _HARNESS_SECONDS
    with closing(Solver()) as solver, solver.limited(deadline=deadline):
        for state in follow(Traverser(program, solver, lines=Lines.STOP), initial_state(program)):
            if next(state.frame.visible(), None) or time.monotonic() > deadline:
                break
    try:
        return list(inputs_of(program.witness(state, state.path.model)))
    except TooLargeError:
        return []


def _by_position(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Pair each name that has gone with the new one in its place. Names that stayed anchor the places."""
    pairs = list(zip(old, new, strict=True)) if len(old) == len(new) else []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "replace" and len(old) != len(new):
            pairs += zip(old[start:end], new[new_start:new_end], strict=False)
    return {before: after for before, after in pairs if before not in new and after not in old}


def _text(text: str, renames: Renames) -> str:
    def renamed(found: re.Match[str]) -> str:
        is_wrapper = text.startswith(_WRAPPERS, found.start())
        return found[0] if is_wrapper else renames.get(found[0], found[0])

    return _TOKEN.sub(renamed, text)


def _keys(named: Mapping[str, Any], renames: Renames) -> dict[str, Any]:
    return {renames.get(name, name): value for name, value in named.items()}


def _options(options: Options, renames: Renames, gone: Collection[str]) -> Options:
    def is_kept(text: str) -> bool:
        return not any(found["name"] in gone for found in _TOKEN.finditer(text))

    def pairs(given: Sequence[tuple[str, str]]) -> dict[str, str]:
        return {renames.get(name, name): text for name, text in given if name not in gone}

    concrete = options.concrete
    if concrete is not None:
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # Loading names the damage.
            graph = json.loads(concrete)
            inputs = {name: value for name, value in graph["inputs"].items() if name not in gone}
            concrete = json.dumps(graph | {"inputs": _keys(inputs, renames)})
    learned = options.learned
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        known = json.loads(learned or "")
        learned = json.dumps(known | {"types": _keys(known["types"], renames)})
    return evolve(
        options,
        learned=learned,
        assume=tuple(_text(text, renames) for text in options.assume if is_kept(text)),
        types=pairs(options.types),
        args=pairs(options.args),
        like=options.like and _text(options.like, renames),
        concrete=concrete,
    )
