"""Whether a model may stand in for a call: it must take the arguments just where the real callable does."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from types import FunctionType
from typing import Any

from svm.languages.python.runtime.registry import MODELS, Primitive

_verdicts: dict[tuple[Any, ...], bool] = {}
"""By the id of a modelled callable, which lives for good, the number of arguments, and the keywords."""


def stands_in(host: Any, model: Primitive | Callable[..., Any], count: int, keywords: Any) -> bool:
    """Whether the model serves a call of `host` with `count` arguments and these keywords."""
    if type(host) is FunctionType and id(host) not in MODELS:
        return True  # This is a closure, whose id may be used again.
    key = (id(host), count, *keywords) if keywords else (id(host), count)
    verdict = _verdicts.get(key)
    if verdict is None:
        verdict = _verdicts[key] = agree(host, model, count, tuple(keywords or ()))
    return verdict


def agree(host: Any, model: Primitive | Callable[..., Any], count: int, keywords: tuple[str, ...]) -> bool:
    """Whether both take such a call, or both refuse it."""
    is_primitive = isinstance(model, Primitive)
    ours = inspect.signature(model.run if isinstance(model, Primitive) else model)
    model_takes = _takes(ours, count + is_primitive, keywords)
    try:
        return _takes(inspect.signature(host, follow_wrapped=False), count, keywords) == model_takes
    except (ValueError, TypeError, AttributeError):
        pass
    # A C function that publishes no signature seldom lets a positional parameter be given by name.
    # One whose defaults `inspect` cannot read still says which of its parameters have names.
    published = re.findall(r"\w+", (getattr(host, "__text_signature__", None) or "").rpartition("/")[2])
    named = [ours.parameters[name] for name in keywords if name in ours.parameters and name not in published]
    by_name = any(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in named)
    return model_takes and (isinstance(host, type) or not by_name)


def _takes(signature: inspect.Signature, count: int, keywords: tuple[str, ...]) -> bool:
    try:
        signature.bind(*[None] * count, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True
