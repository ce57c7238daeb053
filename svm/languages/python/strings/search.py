"""Comparing and searching sequences of integers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from svm.languages.python.sequences import quantified
from svm.languages.python.sequences.captions import class_of, operand_text, related
from svm.languages.python.sequences.quantified import Indices, indices
from svm.languages.python.sequences.segments import Run, Segment, Window, same
from svm.languages.python.sequences.seq import Rope, Seq, count_out
from svm.languages.python.strings.digits import Digits, spelled_number
from svm.languages.python.values.syntax import SYNTAX
from svm.languages.python.values.unicode import one
from svm.terms.integers import add, eq, ge, le, lt, minimum, ne, sub, weighted_sum
from svm.terms.logic import and_, implies, ite, not_, or_
from svm.terms.rangeset import RangeSet
from svm.terms.term import Term, Value

if TYPE_CHECKING:
    from svm.machine.svm import SVM

_SHORT_NEEDLE = 4


def constant(seq: Seq) -> list[int] | None:
    items = seq.at_hand()
    return None if items is None or Term in map(type, items) else items


def _alone(segment: Segment) -> Seq:
    return Seq((segment,), segment.length)


def same_view(left: Segment, right: Segment) -> bool:
    if not isinstance(left, Window) or not isinstance(right, Window):
        return False
    alike = left.source is right.source or (left.source.size is not None and left.source == right.source)
    return (
        alike
        and left.step == right.step
        and same(left.offset, right.offset)
        and same(left.length, right.length)
    )


def _past_common_start(left: Seq, right: Seq) -> tuple[Value, Seq, Seq]:
    """The condition that the starts which line up are equal, and what follows them."""
    ours, theirs = list(left.segments), list(right.segments)
    conditions: list[Value] = []
    while ours and theirs:
        a, b = ours[0], theirs[0]
        if isinstance(a, Run) and isinstance(b, Run):
            shared = min(a.length, b.length)
            conditions += map(eq, a.items(), b.items())
            ours[:1] = [a.part(shared, a.length - shared)] if a.length > shared else []
            theirs[:1] = [b.part(shared, b.length - shared)] if b.length > shared else []
        elif same_view(a, b):
            del ours[0], theirs[0]
        else:
            break
    if not conditions and len(ours) == len(left.segments):
        return True, left, right
    return and_(*conditions), Seq.joined(ours), Seq.joined(theirs)


def _plainly(svm: SVM, ask: Callable[[Seq], Value], seq: Seq) -> Value:
    """An answer about a sequence, which is narrowed only if the answer depends on its items."""
    answer = ask(seq)
    if type(answer) is Term and any(
        isinstance(part, Window) and isinstance(part.source, Digits) for part in seq.segments
    ):
        return ask(seq.narrowed(svm))
    return answer


def _spells(seq: Seq, index: Value, codes: list[int]) -> Value:
    tests = []
    for offset, code in enumerate(codes):
        tests.append(seq.test(add(index, offset), one(code)))
        if tests[-1] is False:
            break
    return and_(*tests)


def _agree(svm: SVM, left: Seq, right: Seq) -> Value:
    """Whether `left` begins with `right`, given that it is long enough."""
    codes = constant(right)
    if codes is not None:
        return _plainly(svm, lambda seq: _spells(seq, 0, codes), left)
    left, right = left.narrowed(svm), right.narrowed(svm)
    over = indices(right)
    if not quantified.is_bounded(svm, over) and quantified.is_bounded(svm, indices(left)):
        return quantified.every(
            svm, indices(left), lambda i: implies(lt(i, right.length), eq(left.term(i), right.term(i)))
        )
    return quantified.every(svm, over, lambda index: eq(left.term(index), right.term(index)))


def equal(svm: SVM, left: Seq, right: Seq) -> Value:
    start, left, right = _past_common_start(left, right)
    end: Value = True
    if len(left.segments) > 1 or len(right.segments) > 1:
        end, left, right = _past_common_start(left.reversed(), right.reversed())
        left, right = left.reversed(), right.reversed()
    if constant(left) is not None or (type(left.length) is int and constant(right) is None):
        left, right = right, left
    sizes = and_(start, end, svm.known(eq(left.length, right.length)))
    if sizes is False:
        return False
    number = spelled_number(left)
    if number is not None:
        other, codes = spelled_number(right), constant(right)
        if other is not None:
            return and_(start, end, eq(number, other))
        if codes is not None:
            spelled = "".join(map(chr, codes))
            canonical = spelled.isascii() and spelled.isdigit() and (spelled == "0" or spelled[0] != "0")
            return canonical and and_(start, end, eq(number, int(spelled)))
    return and_(sizes, _agree(svm, left, right))


def starts_with(svm: SVM, seq: Seq, prefix: Seq) -> Value:
    start, seq, prefix = _past_common_start(seq, prefix)
    fits = and_(start, svm.known(le(prefix.length, seq.length)))
    return fits is not False and and_(fits, _agree(svm, seq, prefix))


def ends_with(svm: SVM, seq: Seq, suffix: Seq) -> Value:
    return starts_with(svm, seq.reversed(), suffix.reversed())


def less(svm: SVM, left: Seq, right: Seq, or_equal: bool) -> Value:
    """The order of two sequences of integers."""
    left, right = left.narrowed(svm), right.narrowed(svm)
    result = (le if or_equal else lt)(left.length, right.length)
    limits = [limit for seq in (left, right) if (limit := svm.bounds(seq.length)[1]) is not None]
    if limits and min(limits) <= quantified.UNROLLED:
        for index in range(min(limits) - 1, -1, -1):
            inside = and_(svm.known(lt(index, left.length)), svm.known(lt(index, right.length)))
            a, b = left.term(index), right.term(index)
            by_items = (
                (le if result else lt)(a, b)
                if type(result) is bool
                else or_(lt(a, b), and_(eq(a, b), result))
            )
            result = ite(inside, by_items, (le if or_equal else lt)(left.length, right.length))
        return result
    shared = minimum(left.length, right.length)
    at = quantified.find(svm, Indices(shared), lambda i: ne(left.term(i), right.term(i)), certain=False)
    return ite(lt(at, shared), lt(left.term(at), right.term(at)), result)


def _has(svm: SVM, segment: Segment, members: RangeSet) -> tuple[Value, Seq]:
    seq = _alone(segment)
    if isinstance(segment, Window):
        settled = segment.source.all_in(members)
        if settled is not None:
            return settled and ge(segment.length, 1), seq
        seq = seq.narrowed(svm)
    condition = quantified.some(svm, indices(seq), lambda index: seq.test(index, members))
    if (code := _only_member(members)) is not None:
        related(condition, partial(_operand, Seq.of([code]), seq), "in", partial(_operand, seq, seq))
    return condition, seq


def _only_member(members: RangeSet) -> int | None:
    edges = members.edges
    return edges[0] if len(edges) == 2 and edges[1] - edges[0] == 1 and 0 <= edges[0] < 256 else None


def _operand(part: Seq, seq: Seq) -> str:
    return operand_text(part, class_of(seq))


def _find_text(seq: Seq, needle: Seq, last: bool) -> str:
    """The call that gives where a needle is, in the positions that `indices` counts."""
    subject, args = _operand(seq, seq), [_operand(needle, seq)]
    only = seq.segments[0]
    if len(seq.segments) == 1 and isinstance(only, Window) and only.step == 1 and not only.is_whole:
        size, stop = only.source.size, only.position(only.length)
        subject = _operand(Seq.view(only.source, stop if size is None else size), seq)
        args += map(SYNTAX.text, [only.offset] if size is None or same(stop, size) else [only.offset, stop])
    return f"{subject}.{'rindex' if last else 'index'}({', '.join(args)})"


def has_any(svm: SVM, seq: Seq, members: RangeSet) -> Value:
    return or_(*[_has(svm, segment, members)[0] for segment in seq.segments])


def has_only(svm: SVM, seq: Seq, members: RangeSet) -> Value:
    return not_(has_any(svm, seq, ~members))


def _is_spelled_out(svm: SVM, seq: Seq) -> bool:
    """Whether to fork on each position in turn, so that every question is about one character."""
    return svm.spells_out and type(seq.length) is int


def _cut_at_member_by_position(
    svm: SVM, seq: Seq, members: RangeSet, last: bool
) -> tuple[Seq, Seq, Seq] | None:
    for at in range(seq.length)[:: -1 if last else 1]:
        if svm.decide(seq.test(at, members)):
            return seq.part(svm, 0, at), seq.part(svm, at, 1), seq.drop(svm, at + 1)
    return None


def cut_at_member(svm: SVM, seq: Seq, members: RangeSet, last: bool = False) -> tuple[Seq, Seq, Seq] | None:
    """What comes before the first or last member, that member, and the rest. It forks on there being one."""
    if _is_spelled_out(svm, seq):
        return _cut_at_member_by_position(svm, seq.narrowed(svm), members, last)
    order = list(enumerate(seq.segments))
    for number, segment in order[::-1] if last else order:
        condition, inner = _has(svm, segment, members)
        if not svm.decide(condition):
            continue
        if isinstance(segment, Window) and segment.source.all_in(members):
            at = sub(inner.length, 1) if last else 0
        else:
            code = _only_member(members)
            call = None if code is None else partial(_find_text, inner, Seq.of([code]), last)
            at = quantified.find(svm, indices(inner), partial(inner.test, members=members), last, call=call)
        before = Seq.joined(seq.segments[:number]).concat(inner.part(svm, 0, at))
        after = inner.drop(svm, add(at, 1)).concat(Seq.joined(seq.segments[number + 1 :]))
        return before, inner.part(svm, at, 1), after
    return None


def _occurrences(svm: SVM, seq: Seq, needle: Seq) -> tuple[Indices, quantified.Predicate]:
    """Where the needle may start, and the condition that it does."""
    seq, codes = seq.narrowed(svm), constant(needle)
    if codes is not None:
        return indices(seq, sub(seq.length, len(codes) - 1)), lambda index: _spells(seq, index, codes)
    needle = needle.narrowed(svm)
    most = svm.bounds(needle.length)[1]
    if most is None or most > _SHORT_NEEDLE:
        if not svm.decide(le(needle.length, seq.length)):
            return Indices(0), lambda index: False
        most = count_out(svm, needle.length)
    size = svm.known(needle.length)
    over = indices(seq, add(sub(seq.length, size), 1))
    items = [(offset, svm.known(lt(offset, size)), needle.term(offset)) for offset in range(most)]

    def spelled(index: Value) -> Value:
        return and_(*[implies(used, eq(seq.term(add(index, offset)), item)) for offset, used, item in items])

    return over._replace(cap=None if over.cap is None else add(over.cap, 1)), spelled


def contains(svm: SVM, seq: Seq, needle: Seq) -> Value:
    codes, known = constant(needle), constant(seq)
    if not needle.segments:
        return True
    if codes is not None and len(codes) == 1:
        return has_any(svm, seq, one(codes[0]))
    if known is not None and same(svm.known(needle.length), 1):
        return needle.test(0, RangeSet.of(known))
    if len(needle.segments) == 1 and any(same_view(part, needle.segments[0]) for part in seq.segments):
        return True
    if codes is not None and any(_holds_codes(part, codes) for part in seq.segments):
        return True
    return quantified.some(svm, *_occurrences(svm, seq, needle))


def _holds_codes(segment: Segment, codes: list[int]) -> bool:
    items = constant(_alone(segment))
    return items is not None and "".join(map(chr, codes)) in "".join(map(chr, items))


def _is_tangled(seq: Seq) -> bool:
    """Whether finding a place in it takes so many conditionals that forks are cheaper."""
    return sum(type(part.length) is Term for part in seq.segments) > 2 or any(
        isinstance(part, Window) and isinstance(part.source, Rope) and type(part.offset) is Term
        for part in seq.segments
    )


def _untangled(svm: SVM, seq: Seq) -> Seq:
    items: list[Value] = []
    for segment in seq.narrowed(svm).segments:
        count = count_out(svm, segment.length)
        if count and isinstance(segment, Window):
            for end in (segment.offset, segment.source.size):  # The lengths before often fix these.
                if type(svm.known(end)) is Term and not svm.can(ne(end, svm.example(end))):
                    svm.pin(end)
        items += map(_alone(segment).tightened(svm).term, range(count))
    return Seq.of(items)


def _cut_by_position(svm: SVM, seq: Seq, needle: Seq, last: bool) -> tuple[Seq, Seq] | None:
    for start in range(seq.length + 1)[:: -1 if last else 1]:
        if svm.decide(starts_with(svm, seq.drop(svm, start), needle)):
            return seq.part(svm, 0, start), seq.drop(svm, add(start, needle.length))
    return None


def cut_at(svm: SVM, seq: Seq, needle: Seq, last: bool = False) -> tuple[Seq, Seq] | None:
    """What comes before and after the first or last occurrence. It forks on there being one."""
    codes = constant(needle)
    if codes == []:
        return (seq, needle) if last else (needle, seq)
    if codes is not None and len(codes) == 1:
        parts = cut_at_member(svm, seq, one(codes[0]), last)
        return parts and (parts[0], parts[2])
    if _is_spelled_out(svm, seq):
        return _cut_by_position(svm, seq, needle, last)
    if _is_tangled(seq):
        return _cut_by_position(svm, _untangled(svm, seq), needle, last)
    over, spelled = _occurrences(svm, seq, needle)
    condition = quantified.some(svm, over, spelled)
    if not svm.decide(related(condition, partial(_operand, needle, seq), "in", partial(_operand, seq, seq))):
        return None
    at = quantified.find(svm, over, spelled, last, call=partial(_find_text, seq, needle, last))
    return seq.part(svm, 0, at), seq.drop(svm, add(at, needle.length))


def tally(svm: SVM, seq: Seq, holds: Callable[[Seq, Value], Value]) -> Value:
    """At how many indices `holds(part, index)`, over each part of the sequence."""
    counts = []
    for segment in seq.narrowed(svm).segments:
        part = _alone(segment)
        counts.append(quantified.count(svm, indices(part), partial(holds, part)))
    return weighted_sum((1, count) for count in counts)
