# ruff: noqa
"""Operands of a subclass, or out of range. Each function is run on 3; a `left_` one may leave the model."""

import bisect
import copy
import enum
import io
import itertools
import json
import math
import operator
import random
import re
import time
import warnings
from collections import Counter, deque, namedtuple
from datetime import date, datetime, timedelta
from decimal import Decimal

HUGE = 2**70


class Cents(int):
    def __int__(self):
        return 0

    def __float__(self):
        return 0.0

    def __floor__(self):
        return -1

    def __pow__(self, exponent, modulus=None):
        return -1


class Loose(int):
    def __eq__(self, other):
        return True


class Percent(float):
    def __float__(self):
        return 0.0


RATE = Percent(2.5)


class Backwards(tuple):
    def __iter__(self):
        return iter(self[::-1])


class OneBased(list):
    def __getitem__(self, index):
        return list.__getitem__(self, index - 1)


class Falsy(list):
    def __bool__(self):
        return False


class Lenient(dict):
    def get(self, key, default=None):
        return 0


class Zeros(deque):
    def __iter__(self):
        return iter([0])


class Loud(io.BytesIO):
    def write(self, data):
        return super().write(data.upper())

    def readline(self, size=-1):
        return super().readline(size).strip()


class Answers:
    def __init__(self, is_equal):
        self.is_equal = is_equal

    def __eq__(self, other):
        return self.is_equal

    def __bool__(self):
        raise ValueError("ambiguous")


class Handle:
    def __int__(self):
        return 1

    def __index__(self):
        return 2


def same_percent_reads_an_int_subclass_as_it_is(k: int):
    return "%d %x %.1f" % (Cents(k), Cents(k), Cents(k))


def same_percent_reads_a_float_subclass_as_it_is(k: int):
    return "%.1f %d" % (RATE, k)


def same_percent_x_asks_for_an_index(k: int):
    return "%d %x %d" % (Handle(), Handle(), k)


def same_percent_does_not_iterate_its_tuple(k: int):
    return "%s %s" % Backwards((1, 2))


def same_format_of_an_int_subclass(k: int):
    return format(Cents(k), "03d")


def left_format_of_an_int_subclass_as_a_float(k: int):
    return format(Cents(k), ".1f")


def same_match_unpacks_by_iterating(k: int):
    match Backwards((1, 2)):
        case [first, _]:
            return first
    return None


def same_match_with_a_named_star_iterates(k: int):
    match OneBased([k, 2, 1]):
        case [first, *rest]:
            return first, rest
    return None


def same_match_with_a_bare_star_indexes(k: int):
    match OneBased([k, 2, 1]):
        case [first, *_]:
            return first
    return None


def same_match_checks_the_size_of_a_mapping(k: int):
    match Lenient():
        case {"a": found}:
            return found
    return None


def same_iter_asks_the_sentinel_first(k: int):
    values = iter([Answers(False), 1])
    return len(list(iter(lambda: next(values), Answers(True))))


def left_iconcat_of_counters(k: int):
    return operator.iconcat(Counter([k]), Counter([1]))


def same_iconcat_of_lists(k: int):
    return operator.iconcat([k], (1,))


def left_fabs_of_an_int_subclass(k: int):
    return math.fabs(Cents(k))


def left_isclose_of_an_int_subclass(k: int):
    return math.isclose(Cents(k), 0)


def same_floor_of_an_int_subclass(k: int):
    return math.floor(Cents(k))


def left_pow_with_a_modulus_of_an_int_subclass(k: int):
    return pow(Cents(2), k, 5)


def left_json_of_a_list_that_is_false(k: int):
    return json.dumps(Falsy([k]))


def left_comparing_a_deque_subclass(k: int):
    return Zeros([k, 1]) == deque([k, 1])


def same_bytesio_writelines_passes_over_a_subclass(k: int):
    stream = Loud()
    stream.writelines([b"a"])
    return stream.getvalue()


def same_bytesio_iteration_passes_over_a_subclass(k: int):
    return list(Loud(b"a\n\nb\n"))


def same_items_meet_a_set_by_hashing(k: int):
    return {"a": [k]}.items() & {("a", 1)}


def same_items_that_both_have_are_not_hashed(k: int):
    return {"a": [k]}.items() ^ {"a": [k]}.items()


def same_set_methods_stop_before_an_unhashable_item(k: int):
    return {k}.isdisjoint([k, []]), {k}.issuperset([1, []]), len({k}.intersection([k, []]))


def same_set_methods_reach_an_unhashable_item(k: int):
    return {k}.isdisjoint([1, []])


def same_zip_reads_strict_at_once(k: int):
    return zip([k], strict=Answers(True)) is None


def same_count_adds_before_it_gives(k: int):
    return next(itertools.count(1.0, 10**400))


def left_ldexp_with_a_float_exponent(k: int):
    return math.ldexp(k, 0.0)


def left_today_with_an_argument(k: int):
    return date.today(None) is None


def left_quantize_with_zero_as_rounding(k: int):
    return Decimal(k).quantize(Decimal("0.1"), rounding=0) == 3


def same_seek_with_a_float_as_whence(k: int):
    return io.StringIO("ab").seek(0, 2.0)


def same_huge_tab_size(k: int):
    return str(k).expandtabs(2**40)


def same_huge_number_of_splits(k: int):
    return str(k).split(None, HUGE)


def same_huge_bound_of_bisect(k: int):
    return bisect.bisect_left([1, 2], k, HUGE)


def same_huge_length_hint(k: int):
    return operator.length_hint([k], HUGE)


def same_huge_stack_level(k: int):
    return warnings.warn("old", DeprecationWarning, HUGE)


def same_huge_count_of_repeat(k: int):
    return next(itertools.repeat(k, HUGE))


def same_huge_size_of_combinations(k: int):
    return list(itertools.combinations([k], HUGE))


def same_huge_index_of_a_deque(k: int):
    return deque([k]).insert(HUGE, 5)


def same_huge_repetition_of_nothing(k: int):
    return [] * HUGE


def same_huge_offset_of_a_stream(k: int):
    return io.BytesIO(b"ab").seek(HUGE)


def same_huge_size_to_read(k: int):
    return io.StringIO("ab").read(HUGE)


def same_range_searches_with_the_equality_of_a_subclass(k: int):
    return range(5).count(Loose(9)), range(k).index(Loose(9))


def same_huge_index_of_a_list(k: int):
    return [k].insert(HUGE, 1)


def same_huge_position_of_a_search(k: int):
    return re.compile("a").search(str(k), HUGE) is None


def same_subn_with_a_float_as_count(k: int):
    return re.subn("a", "b", str(k), count=1.0)


def left_writable_memoryview_as_a_key(k: int):
    return len({memoryview(bytearray(k))})


class Serial(int):
    __hash__ = object.__hash__


class Offline(OSError):
    def __init__(self, code, message):
        Exception.__init__(self, code, message)


Pair = namedtuple("Pair", "a b")
Access = enum.Flag("Access", "READ WRITE")


def left_translation_by_a_float_key(k: int):
    return str(k).translate({51.0: None})


def same_fields_of_an_error_whose_init_was_skipped(k: int):
    return Offline(k, "a").errno, Offline(k, "a").args


def left_error_that_is_initialised_again(k: int):
    error = SystemExit(k)
    error.__init__()
    return error.code


def left_identity_of_a_copied_named_tuple(k: int):
    pair = Pair(k, 1)
    return copy.copy(pair) is pair


def left_identity_of_a_replaced_date(k: int):
    day = date(2000, 1, k)
    return day.replace() is day


def left_class_of_a_separator(k: int):
    return type(bytes(k).partition(bytearray(1))[1]).__name__


def left_huge_flag_of_splitlines(k: int):
    return "a".splitlines(k * 2**40)


def same_huge_precision(k: int):
    return "%.*s" % (-k * 2**40, "a")


def left_int_that_is_hashed_by_identity(k: int):
    return hash(Serial(k)) == k


def left_method_of_date_on_a_datetime(k: int):
    return repr(date.__add__(datetime(2000, 1, k), timedelta(1)))


def left_combinations_that_a_flag_remembers(k: int):
    known = Access._value2member_map_
    len(known), Access.READ | Access.WRITE
    return k in known


def left_huge_negative_sleep(k: int):
    time.sleep(-k * HUGE)


def left_huge_negative_count_of_bits(k: int):
    return random.getrandbits(-k * HUGE)
