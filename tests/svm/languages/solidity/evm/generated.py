"""Seeded arithmetic functions that solc accepts."""

import random

TYPES = [(signed, bits) for signed in (False, True) for bits in (8, 16, 64, 256)]
_YUL = "add sub mul div sdiv mod smod lt gt slt sgt eq and or xor shl shr sar byte".split()  # noqa: SIM905


def spelled(type_):
    return f"{'int' if type_[0] else 'uint'}{type_[1]}"


def limits(type_):
    signed, bits = type_
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)


def telling_value(chance, low, high):
    near = [low, high, low + 1, high - 1, 0, 1, 2, -1, chance.randint(-20, 20), chance.randint(low, high)]
    return min(max(chance.choice(near), low), high)


class _Writer:
    def __init__(self, chance):
        self.chance = chance
        self.variables = {name: chance.choice(TYPES) for name in "ab"}

    def variable(self, type_):
        name, (signed, bits) = self.chance.choice(list(self.variables.items()))
        if (signed, bits) == type_:
            return name
        middle = self.chance.choice([(type_[0], bits), (signed, type_[1])])
        return f"{spelled(type_)}({spelled(middle)}({name}))"

    def operand(self, type_, depth):
        if self.chance.random() < 0.5:
            return f"({telling_value(self.chance, *limits(type_)) or 3})"
        return self.expression(type_, depth)

    def expression(self, type_, depth):
        chance = self.chance
        if depth == 0:
            return self.variable(type_)
        left, kind = self.expression(type_, depth - 1), chance.randrange(10)
        if kind == 0:
            return f"({chance.choice('-~' if type_[0] else '~')}{left})"
        if kind == 1:
            return f"({self.condition()} ? {left} : {self.variable(type_)})"
        if kind == 2:
            count = chance.choice([self.variable((False, 8)), chance.randrange(300), chance.randrange(8)])
            return f"({left} {chance.choice(['<<', '>>'])} {count})"
        if kind == 3:
            return f"({left} ** {chance.choice([0, 1, 2, 3, self.variable((False, 8))])})"
        return f"({left} {chance.choice('++--**//%&|^')} {self.operand(type_, chance.randrange(depth))})"

    def condition(self):
        type_ = self.chance.choice(list(self.variables.values()))
        symbol = self.chance.choice(["<", "<=", "==", "!=", ">", ">="])
        return f"{self.variable(type_)} {symbol} {self.operand(type_, 0)}"

    def assembly(self, depth):
        if depth == 0:
            return self.chance.choice(
                ["a", "b", "a", "b", str(self.chance.choice([0, 1, 7, 31, 255, 2**255]))]
            )
        name, left = self.chance.choice(_YUL), self.assembly(depth - 1)
        return f"{name}({left}, {self.assembly(self.chance.randrange(depth))})"

    def function(self, name):
        result = self.chance.choice([*self.variables.values(), self.chance.choice(TYPES)])
        body = self.chance.choice(
            [
                f"r = {self.expression(result, 2)};",
                f"require({self.condition()}); r = {self.expression(result, 2)};",
                f"unchecked {{ r = {self.expression(result, 2)}; }}",
                f"assembly {{ r := {self.assembly(self.chance.choice((1, 2)))} }}",
            ]
        )
        parameters = ", ".join(f"{spelled(type_)} {name}" for name, type_ in self.variables.items())
        return f"function {name}({parameters}) public pure returns ({spelled(result)} r) {{ {body} }}"


def contract(count, seed):
    chance = random.Random(seed)
    functions = [_Writer(chance).function(f"f{number}") for number in range(count)]
    return "pragma solidity ^0.8.24;\ncontract Generated {\n" + "\n".join(functions) + "\n}\n"
