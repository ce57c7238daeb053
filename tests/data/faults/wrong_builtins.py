# ruff: noqa
"""Built-ins given unusual operands. Each function is run on 3; a `left_` one may leave the model."""

import sys
from types import MappingProxyType, SimpleNamespace


class Safe(str):
    pass


class Masked(str):
    def __str__(self):
        return "***"

    def __getitem__(self, index):
        return "*"


class Numbered(str):
    def __index__(self):
        return 2


class Sized(bytes):
    def __index__(self):
        return 2


class Packed(bytes):
    def __bytes__(self):
        return b"zz"


class Digits(int):
    def __iter__(self):
        return iter([1])


class Letter:
    def __index__(self):
        return 97


class Widget:
    def __str__(self):
        return Safe("a")

    __repr__ = __str__


class Touchy:
    def __eq__(self, other):
        raise KeyError


class Unprintable:
    def __repr__(self):
        raise KeyError


class HashedSet(set):
    def __hash__(self):
        return 1


class Tags(set):
    pass


class Endless(tuple):
    def __iter__(self):
        return iter([9])


class Pretender:
    __class__ = set


def _message(function, *args):
    try:
        function(*args)
    except ValueError as error:
        return str(error)


def left_int_of_text_with_an_index(n: int):
    return int(Numbered(n))


def left_float_of_text_with_an_index(n: int):
    return float(Numbered(n))


def left_bytearray_of_bytes_with_an_index(n: int):
    return bytearray(Sized([n]))


def left_index_in_bytes(n: int):
    return Letter() in bytes([n, 97])


def left_index_as_a_character(n: int):
    return "%c" % Letter()


def left_str_of_an_encoding_alone(n: int):
    return str(encoding="ascii")


def same_extend_by_an_iterable_int(n: int):
    data = bytearray()
    data.extend(Digits(n))
    return data


def same_bad_key_before_bad_byte(n: int):
    bytearray(n)["a"] = 300
    return n


def same_fromhex_of_a_subclass(n: int):
    return bytes.fromhex(Masked("61"))


def same_ord_of_a_memoryview(n: int):
    return ord(memoryview(bytes([n])))


def left_memoryview_as_a_filler(n: int):
    return bytes([n]).center(5, memoryview(b"a"))


def left_bytearray_as_a_hex_separator(n: int):
    return bytes([n]).hex(bytearray(b":"))


def same_empty_hex_separator(n: int):
    return bytes([n]).hex("")


def same_from_bytes_converts(n: int):
    return int.from_bytes(Packed([n]), "big")


def same_empty_bytes_need_no_codec(n: int):
    return bytes(n - 3).decode("nope")


def same_print_converts_its_end(n: int):
    written = []
    print(end=Masked("a"), file=SimpleNamespace(write=written.append))
    return written


def same_print_looks_up_each_write(n: int):
    written, file = [], SimpleNamespace()
    file.write = lambda _: setattr(file, "write", written.append)
    print(1, 2, file=file)
    return written


def same_format_keeps_a_class(n: int):
    return [type(format(Safe(n * 11), spec)).__name__ for spec in ("s", "2", "3", ".2", ".1")]


def left_percent_keeps_a_class(n: int):
    return type("%1s" % Widget()).__name__


def left_template_keeps_its_class(n: int):
    return type(Safe("a").format()).__name__


def same_template_with_text_is_plain(n: int):
    return type("<%s>" % Widget()).__name__


def left_ascii_keeps_a_class(n: int):
    return type(ascii(Widget())).__name__


def left_split_keeps_a_class(n: int):
    return type(Safe("").split(",")[0]).__name__


def same_split_of_a_subclass(n: int):
    return Safe("a,b").split(",")


def left_huge_precision(n: int):
    return "%.99999999999s" % str(n)


def left_claimed_class(n: int):
    return {n}.union(Pretender())


def same_pop_from_empty_hashes_nothing(n: int):
    return {}.pop(([n],), 1)


def left_hashable_set_as_a_member(n: int):
    return HashedSet([n]) in {frozenset([n])}


def left_proxy_as_a_key(n: int):
    return len({MappingProxyType({}): n})


def same_items_against_a_larger_subclass(n: int):
    return {1: []}.items().isdisjoint(Tags([1, 2]))


def same_nested_items_before_lengths(n: int):
    return ((Touchy(),), n) == ((1,),)


def same_missing_from_a_range(n: int):
    return [_message(range(n).index, item) for item in (7, Unprintable())]


def same_missing_from_a_list(n: int):
    return _message([n].index, 7)


def same_round_method_with_none(n: int):
    return n.__round__(None)


def left_send_of_nothing(n: int):
    return (item for item in [n]).send()


def same_exit_reads_a_tuple_directly(n: int):
    try:
        sys.exit(Endless((1, n)))
    except SystemExit as error:
        code = error.code
    return code


def left_new_list_of_another_class(n: int):
    return list.__new__(dict)


def left_new_bytearray_of_another_class(n: int):
    return bytearray.__new__(bytes)


def left_new_dict_of_another_class(n: int):
    return dict.__new__(list)


def left_new_set_of_another_class(n: int):
    return set.__new__(frozenset)


def left_new_frozenset_of_another_class(n: int):
    return frozenset.__new__(set)


def left_new_tuple_of_another_class(n: int):
    return tuple.__new__(list)


def left_new_text_of_another_class(n: int):
    return bytes.__new__(str)


def left_new_error_of_another_class(n: int):
    return ValueError.__new__(KeyError)


def same_new_int_as_a_bool(n: int):
    return int.__new__(bool, n)
