# ruff: noqa
"""Operands of a subclass, or out of range. Each function is run on 3; a `left_` one may leave the model."""


class Cents(int):
    def __int__(self):
        return 0

    def __float__(self):
        return 0.0


class Percent(float):
    def __float__(self):
        return 0.0


RATE = Percent(2.5)


class Backwards(tuple):
    def __iter__(self):
        return iter(self[::-1])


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
