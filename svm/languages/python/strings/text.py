"""str and bytes that are not concrete. Every function here also takes host text and bytearrays.

An operation that cannot fail is put off until its result is looked at, so building a message never forks.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from svm.languages.python.sequences import captions
from svm.languages.python.sequences.segments import Run, Show, Valuation, Window, same
from svm.languages.python.sequences.seq import EMPTY, Seq, sequence_text
from svm.languages.python.strings import search
from svm.languages.python.values.base import Symbolic, Viewable, type_of
from svm.languages.python.values.item_text import tuple_text
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.unicode import one
from svm.machine.memory import SlotFamily
from svm.machine.signals import HandOver
from svm.terms import integers
from svm.terms.logic import not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.references import Ref
from svm.terms.term import Term, TooLargeError, Value

if TYPE_CHECKING:
    from svm.languages.python.values.views import View
    from svm.machine.svm import SVM

_MAX_EXAMPLE = 1_000_000
_MAX_NESTING = 12
_WIDENING = ("__mul__", "center", "ljust", "rjust", "zfill", "expandtabs")
_CODES: SlotFamily[Text, Seq | None] = SlotFamily("codes of text", None, is_memo=True)
"""The codes of text that was put off, once the path has worked them out."""


class Text(Symbolic):
    """A str or bytes value that is not concrete. It is immutable, and paths share it.

    `compute` gives its codes and may fork, so go through `codes`, which keeps them for the path. `example`
    and `source_text` need no path, and never fork.
    """

    __slots__ = ("type",)

    nesting = 0
    """How many put-off operations lie beneath this one."""

    def compute(self, svm: SVM) -> Seq:
        raise NotImplementedError

    def example(self, model: Valuation) -> Any:
        raise NotImplementedError

    def source_text(self, show: Show) -> str:
        raise NotImplementedError

    # Text that was put off can often answer these without being computed.

    def length(self, svm: SVM) -> Value:
        return codes(svm, self).length

    def truth(self, svm: SVM) -> Value:
        return svm.known(integers.gt(length(svm, self), 0))

    def has_any(self, svm: SVM, members: RangeSet) -> Value:
        return search.has_any(svm, codes(svm, self), members)

    def tally(self, svm: SVM, code: int) -> Value:
        """How often one code occurs."""
        return search.tally(svm, codes(svm, self), lambda part, index: part.test(index, one(code)))

    def stand_in(self, svm: SVM, needle: list[int], whole: bool) -> Seq:
        """Codes that hold the needle exactly where this text does: at an end, inside, or as the `whole`."""
        return codes(svm, self)

    def concrete(self, view: View, cls: type) -> Any:
        return self.example(view)

    def describe(self, view: View, cls: type) -> str:
        return self.source_text(view.describe)


class Spelled(Text):
    """Text whose codes are there."""

    __slots__ = ("seq",)

    def __init__(self, kind: type, seq: Seq) -> None:
        self.type = kind
        self.seq = seq

    def compute(self, svm: SVM) -> Seq:
        return self.seq

    def length(self, svm: SVM) -> Value:
        return svm.known(self.seq.length) if svm.spells_out else self.seq.length

    def example(self, model: Valuation) -> Any:
        if model.evaluate(self.seq.length) > _MAX_EXAMPLE:
            raise TooLargeError(f"a text has more than {_MAX_EXAMPLE} characters")
        return _host(self.type, map(model.evaluate, self.seq.example(model)))

    def source_text(self, show: Show) -> str:
        return sequence_text(self.seq, self.type, show)


class Later(Text):
    """`host(*operands)`, whose codes `compute` gives. The operands are immutable."""

    __slots__ = ("_compute", "filled", "host", "nesting", "operands", "pattern")

    def __init__(
        self,
        kind: type,
        compute: Callable[[SVM], Seq],
        host: Callable[..., Any],
        operands: tuple[Value, ...],
        pattern: str,
        filled: bool = False,
    ) -> None:
        """`pattern` is source text with a `{}` for each operand; `filled` says the text is never empty."""
        self.type, self._compute, self.host, self.operands = kind, compute, host, operands
        self.pattern, self.filled = pattern, filled
        self.nesting = 1 + max((part.nesting for part in operands if isinstance(part, Text)), default=0)

    def compute(self, svm: SVM) -> Seq:
        return self._compute(svm)

    def truth(self, svm: SVM) -> Value:
        return self.filled or super().truth(svm)

    def example(self, model: Valuation) -> Any:
        operands = [example(operand, model) for operand in self.operands]
        if getattr(self.host, "__name__", "") in _WIDENING and operands[1] > _MAX_EXAMPLE:
            raise TooLargeError(f"a text has more than {_MAX_EXAMPLE} characters")
        return self.host(*operands)

    def source_text(self, show: Show) -> str:
        return self.pattern.format(*[operand_text(operand, show) for operand in self.operands])


class _Joined(Text):
    __slots__ = ("nesting", "parts")

    def __init__(self, kind: type, parts: list[Value]) -> None:
        self.type = kind
        self.parts = parts
        self.nesting = max(part.nesting for part in parts if isinstance(part, Text))

    def compute(self, svm: SVM) -> Seq:
        return Seq.joined(segment for part in self.parts for segment in codes(svm, part).segments)

    def length(self, svm: SVM) -> Value:
        return integers.weighted_sum([(1, length(svm, part)) for part in self.parts])

    def truth(self, svm: SVM) -> Value:
        if any(part.filled if isinstance(part, Later) else not isinstance(part, Text) for part in self.parts):
            return True
        return or_(*[part.truth(svm) for part in self.parts])

    def has_any(self, svm: SVM, members: RangeSet) -> Value:
        return or_(*[has_any(svm, part, members) for part in self.parts])

    def example(self, model: Valuation) -> Any:
        return self.type().join([example(part, model) for part in self.parts])

    def source_text(self, show: Show) -> str:
        return " + ".join(
            part.source_text(show) if isinstance(part, Text) else repr(part) for part in self.parts
        )


class Boxed(Viewable):
    """The heap content of an instance of a subclass of str or bytes."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def concrete(self, view: View, cls: type) -> Any:
        return view.concrete(self.value)

    def describe(self, view: View, cls: type) -> str:
        return f"{cls.__name__}({view.describe(self.value)})"


def _host(kind: type, items: Iterable[int]) -> Any:
    return "".join(map(chr, items)) if kind is str else bytes(items)


def kind_of(value: Value) -> type | None:
    """`str` or `bytes` for a forced value that is text, bytes-like objects included."""
    cls = type_of(value)
    if issubclass(cls, str):
        return str
    if issubclass(cls, array):
        raise HandOver("the bytes of an array are not modelled")
    return bytes if issubclass(cls, bytes | bytearray | memoryview) else None


def text_of(kind: type, seq: Seq) -> Value:
    """The str or bytes with these codes: a host value where they are concrete."""
    items = search.constant(seq)
    return Spelled(kind, seq) if items is None else _host(kind, items)


def plain(svm: SVM, value: Value) -> Value:
    """Any forced text as exactly a str or bytes value."""
    if type(value) in (str, bytes) or isinstance(value, Text):
        return value
    if type(value) is Ref:
        content = svm.load(value)
        return text_of(bytes, content) if isinstance(content, Seq) else content.value
    if isinstance(value, Symbolic):
        return value.contents(svm)  # type: ignore[attr-defined]
    return str.__str__(value) if isinstance(value, str) else bytes(memoryview(value))


def codes(svm: SVM, value: Value) -> Seq:
    """The code points or bytes. Text that was put off is computed now, which may fork."""
    if type(value) is Spelled and (value.seq.run is not None or not svm.spells_out):
        return value.seq
    value = plain(svm, value)
    if not isinstance(value, Text):
        return Seq.of(map(ord, value) if type(value) is str else value)
    seq = svm.get(_CODES[value])
    if seq is None:
        seq = value.compute(svm)
        if svm.spells_out:
            seq = seq.spelled_out(svm)
        svm.set(_CODES[value], seq)
    return seq


def shallow(svm: SVM, value: Value) -> Value:
    """Forced text as an operand for `Later`: computed now if too much lies put off beneath it."""
    value = plain(svm, value)
    if isinstance(value, Text) and value.nesting >= _MAX_NESTING:
        return text_of(value.type, codes(svm, value))
    return value


def example(value: Value, model: Valuation) -> Any:
    """The host value of text, a number, or a tuple or `Seq` of those."""
    if isinstance(value, Text):
        return value.example(model)
    if isinstance(value, Seq):
        return [example(item, model) for item in value.example(model)]
    return tuple(example(item, model) for item in value) if type(value) is tuple else model.evaluate(value)


def operand_text(value: Value, show: Show | None = None) -> str:
    """Source text that may stand before a dot."""
    show = show or _show
    if isinstance(value, Seq):
        return sequence_text(value, list, show)
    if not isinstance(value, Text):
        return show(value)
    compound = isinstance(value, _Joined) or (isinstance(value, Spelled) and len(value.seq.segments) > 1)
    return f"({value.source_text(show)})" if compound else value.source_text(show)


def _show(value: Value) -> str:
    if isinstance(value, Text):
        return value.source_text(_show)
    if type(value) is tuple:
        return tuple_text([_show(item) for item in value])
    return SYNTAX.text(value) if type(value) in (Term, int) else repr(value)


def _asked(svm: SVM, value: Value) -> Text:
    """The text to put a question to: its codes, if those are known already."""
    value = plain(svm, value)
    if type(value) is Spelled or (isinstance(value, Text) and svm.get(_CODES[value]) is None):
        return value
    return Spelled(type_of(value), codes(svm, value))


def length(svm: SVM, value: Value) -> Value:
    return len(value) if type(value) in (str, bytes) else _asked(svm, value).length(svm)


def has_any(svm: SVM, value: Value, members: RangeSet) -> Value:
    return _asked(svm, value).has_any(svm, members)


def tally(svm: SVM, value: Value, code: int) -> Value:
    return _asked(svm, value).tally(svm, code)


def truth(svm: SVM, value: Value) -> Value:
    value = plain(svm, value)
    return value.truth(svm) if isinstance(value, Text) else bool(value)


def starts_known(value: Value) -> Value:
    """The concrete text that a value surely starts with."""
    first = value.parts[0] if isinstance(value, _Joined) else value
    return type_of(value)() if isinstance(first, Text) else first


def searched(svm: SVM, value: Value, needle: Value, whole: bool = False) -> Seq:
    """Codes to look for the needle in. Their positions need not be the text's own."""
    if isinstance(value, Text) and type(value) is not Spelled and type(needle) in (str, bytes):
        return value.stand_in(svm, codes(svm, needle).at_hand() or [], whole)
    return codes(svm, value)


def equal(svm: SVM, left: Value, right: Value) -> Value:
    """Equality of two values of one kind, as a bool or a term."""
    left, right = plain(svm, left), plain(svm, right)
    if left is right:
        return True
    if not isinstance(left, Text):
        if not isinstance(right, Text):
            return left == right
        left, right = right, left
    if left.type is not type_of(right):
        return False
    if (code := _input_code(left)) is not None:  # This is the commonest comparison by far.
        if type(right) is str:
            return len(right) == 1 and integers.eq(code, ord(right))
        if (other := _input_code(right)) is not None:
            return integers.eq(code, other)
    if _same_recipe(left, right):
        return True
    if not isinstance(right, Text) and not right:
        return not_(left.truth(svm))
    condition = search.equal(svm, searched(svm, left, right, whole=True), codes(svm, right))
    return captions.related(condition, lambda: _show(left), "==", lambda: _show(right))


def _input_code(value: Value) -> Value:
    """The code of a text that is one character of an input, or one that is at hand, else `None`."""
    if type(value) is not Spelled or not same(value.seq.length, 1) or len(value.seq.segments) > 1:
        return None
    only = value.seq.segments[0]
    return only.term(0) if type(only) is Run or (type(only) is Window and only.source.is_input) else None


def _same_recipe(left: Value, right: Value) -> bool:
    if isinstance(left, Later) and isinstance(right, Later):
        return left.host == right.host and _same_recipe(left.operands, right.operands)
    if isinstance(left, _Joined) and isinstance(right, _Joined):
        return _same_recipe(tuple(left.parts), tuple(right.parts))
    if type(left) is tuple and type(right) is tuple:
        return len(left) == len(right) and all(map(_same_recipe, left, right))
    return left is right or (type(left) is type(right) and type(left) in (str, bytes, int) and left == right)


def less(svm: SVM, left: Value, right: Value, or_equal: bool) -> Value:
    left, right = plain(svm, left), plain(svm, right)
    if not isinstance(left, Text) and not isinstance(right, Text):
        return left <= right if or_equal else left < right
    condition = search.less(svm, codes(svm, left), codes(svm, right), or_equal)
    return captions.related(condition, lambda: _show(left), "<=" if or_equal else "<", lambda: _show(right))


def contains(svm: SVM, value: Value, needle: Value) -> Value:
    value, needle = plain(svm, value), plain(svm, needle)
    if not isinstance(value, Text) and not isinstance(needle, Text):
        return needle in value
    known_parts = value.parts if isinstance(value, _Joined) and not isinstance(needle, Text) else ()
    if any(not isinstance(part, Text) and needle in part for part in known_parts):
        return True
    if not isinstance(needle, Text) and len(needle) == 1:
        condition = has_any(svm, value, one(ord(needle)))
    else:
        condition = search.contains(svm, searched(svm, value, needle), codes(svm, needle))
    return captions.related(condition, lambda: _show(needle), "in", lambda: _show(value))


def concat(svm: SVM, kind: type, parts: Iterable[Value]) -> Value:
    """Forced text, joined. It never forks."""
    flat: list[Value] = []
    for part in parts:
        part = plain(svm, part)
        if isinstance(part, _Joined):
            flat += part.parts
        elif isinstance(part, Text) or part:
            flat.append(part)
    if not any(isinstance(part, Text) for part in flat):
        return kind().join(flat)
    if len(flat) == 1:
        return flat[0]
    if any(isinstance(part, Text) and type(part) is not Spelled for part in flat):
        return _Joined(kind, flat)
    seq = EMPTY
    for part in flat:
        seq = seq.concat(part.seq if type(part) is Spelled else codes(svm, part))
    return Spelled(kind, seq)


def deferred(
    kind: type, compute: Callable[[SVM], Seq], example: Callable[[Any], Any], describe: Callable[[Show], str]
) -> Text:
    """Text that is put off, from three functions rather than from a host function and its operands."""
    return _FromFunctions(kind, compute, example, describe)


class _FromFunctions(Text):
    def __init__(
        self,
        kind: type,
        compute: Callable[[SVM], Seq],
        example: Callable[[Any], Any],
        describe: Callable[[Show], str],
    ) -> None:
        self.type, self._compute, self._example, self._describe = kind, compute, example, describe

    def compute(self, svm: SVM) -> Seq:
        return self._compute(svm)

    def example(self, model: Valuation) -> Any:
        return self._example(model)

    def source_text(self, show: Show) -> str:
        return self._describe(show)


def pin(svm: SVM, value: Value) -> Any:
    """The host text, forking on every value that it can have."""
    value = plain(svm, value)
    if not isinstance(value, Text):
        return value
    return _host(value.type, [svm.pin(code) for code in codes(svm, value).narrowed(svm).items(svm)])


def settle(svm: SVM, value: Value, reason: str, telling: str = "") -> Any:
    """The host text under this path's model. If there were other values, the path is marked.

    Each `telling` character that the unknown part may hold gets a path of its own.
    """
    value = plain(svm, value)
    if not isinstance(value, Text):
        return value
    seq = codes(svm, value)
    unknown = Seq.joined(part for part in seq.segments if search.constant(Seq.joined([part])) is None)
    for char in telling:
        if svm.decide(search.has_any(svm, unknown, one(ord(char)))):
            break
    chosen = Spelled(value.type, seq).example(svm.path.model)
    svm.settle(seq.length, reason)
    same_text = search.equal(svm, seq, codes(svm, chosen))
    if svm.settle(same_text, reason) is not True:  # A fork on the way changed the model.
        return settle(svm, value, reason)
    return chosen
