"""Random programs over two ints, a flag and a short list."""

import random

_HEADER = """
class Box:
    def __init__(self, n):
        self.n = n

    def bump(self, by=1):
        self.n += by
        return self.n


def pairs(items):
    for index, item in enumerate(items):
        if item:
            yield index + item


def f(a: int, b: int, flag: bool, xs: list[int]):
    if len(xs) > 2:
        return None
    c, box, table, ys = 1, Box(a), {1: b}, [b]
"""
_NUMBERS = (
    *("{n} + {n}", "{n} - {n}", "{n} * 3", "{n} // 2", "{n} % 3", "7 // {n}", "-{n}", "abs({n})", "{n} & 3"),
    *("min({n}, {n})", "max({l}, default={n})", "sum({l})", "len({l})", "{l}[{n}]", "{l}.pop()", "{n} >> 1"),
    *("{n} if {t} else {n}", "{n} or {n}", "{n} and {n}", "box.bump({n})", "table.get({n}, 5)", "table[{n}]"),
    *("(lambda k: k + a)({n})", "({n}, {n})[flag]", "next(pairs({l}), 0)", "int({t})", "{l}.count({n})"),
)
_TESTS = (
    *("{n} < {n}", "{n} == {n}", "{n} != {n}", "{n} <= {n} < {n}", "not {t}", "{t} and {t}", "{t} or {t}"),
    *("{n} in {l}", "{n} in table", "{l} == {l}", "any(k > {n} for k in {l})", "bool({l})"),
)
_LISTS = ("[{n}, {n}]", "{l}[1:]", "{l} + {l}", "[k + 1 for k in {l} if {t}]", "sorted({l})", "{l}[::-1]")
_LEAVES = {"n": ("a", "b", "c", "box.n", "0", "1", "2", "(-1)"), "t": ("flag", "a > 0"), "l": ("xs", "ys")}
_SIMPLE = (
    *("a = {n}", "b += {n}", "c = {n}", "a, c = {n}, {n}", "ys.append({n})", "ys = {l}", "xs[{n}] = {n}"),
    *("table[{n}] = {n}", "box.n = {n}", "assert {t}", "a, *ys = {l}", "del ys[{n}]"),
)
_JUMPS = ("return {n}", "raise KeyError({n})")
_BLOCKS = (
    ("if {t}:",),
    ("if {t}:", "else:"),
    ("for c in tuple({l}):",),
    ("for b, c in zip(range(2), {l}):", "else:"),
    ("try:", "except LookupError:"),
    ("try:", "finally:"),
    ("try:", "except (ArithmeticError, ValueError):", "else:", "finally:"),
)


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, pattern, depth):
        text, *parts = pattern.split("{")
        return text + "".join(self.expression(part[0], depth) + part[2:] for part in parts)

    def expression(self, kind, depth):
        if depth == 0 or self.random.random() < 0.4:
            return f"({self.random.choice(_LEAVES[kind])})"
        patterns = {"n": _NUMBERS, "t": _TESTS, "l": _LISTS}[kind]
        return f"({self.fill(self.random.choice(patterns), depth - 1)})"

    def block(self, depth, in_loop, count):
        for _ in range(count):
            if depth == 0 or self.random.random() < 0.55:
                yield self.fill(self.random.choice(_SIMPLE), 2)
                continue
            for header in self.random.choice(_BLOCKS):
                yield self.fill(header, 1)
                looping = in_loop or header.startswith("for")
                lines = list(self.block(depth - 1, looping, self.random.randint(1, 2)))
                if self.random.random() < 0.25:
                    lines.append(self.fill(self.random.choice(_JUMPS + ("break", "continue") * looping), 1))
                yield from (f"    {line}" for line in lines)


def program(seed):
    lines = [*_Writer(seed).block(2, False, 4), "return a, b, c, xs, ys, table, box.n"]
    return _HEADER + "".join(f"    {line}\n" for line in lines)


def arguments(generator):
    def number():
        return generator.randint(-2, 3)

    return number(), number(), generator.random() < 0.5, [number() for _ in range(generator.randint(0, 2))]
