"""The loops that concrete.py times. Each takes about `TURNS` turns, and returns an int."""

TURNS = 100_000
MODULUS = 1_000_003
WORDS = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta")


def squares():
    total = 0
    for i in range(TURNS):
        total = (total + i * i) % 1_000_003
    return total


def collatz():
    n, steps = 27, 0
    while steps < TURNS:
        if n == 1:
            n = steps + 2
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return n


def crc():
    value = 0xFFFF
    for byte in range(TURNS // 8):
        value ^= byte & 0xFF
        for _ in range(8):
            value = (value >> 1) ^ 0xA001 if value & 1 else value >> 1
    return value


def fibonacci():
    a, b = 0, 1
    for _ in range(TURNS):
        a, b = b, (a + b) % MODULUS
    return a


def weighted_sum():
    total, weights = 0, list(range(1000))
    for turn in range(TURNS // 1000):
        for weight in weights:
            total = (total + weight * turn) % 1_000_003
    return total


def mix(a, b):
    return (a * 31 + b) % MODULUS


def calls():
    total = 0
    for i in range(TURNS):
        total = mix(total, i)
    return total


def gcd(a, b):
    return a if b == 0 else gcd(b, a % b)


def recursion():
    total = 0
    for i in range(TURNS // 8):
        total += gcd(10_007, i)
    return total


def builtins():
    total, items = 0, [1, 2, 3]
    for i in range(TURNS):
        total = max(total, abs(i - 500)) + len(items)
    return total


class Counter:
    def __init__(self, count=0):
        self.count = count
        self.last = 0

    def add(self, amount):
        self.count += amount
        return self.count


def methods():
    counter = Counter()
    for i in range(TURNS):
        counter.add(i)
    return counter.count


def attributes():
    counter = Counter()
    for i in range(TURNS):
        counter.count = (counter.count + counter.last) % MODULUS
        counter.last = i
    return counter.count


def objects():
    total = 0
    for i in range(TURNS):
        total += Counter(i).count
    return total


def appends():
    items = []
    for i in range(TURNS):
        items.append(i * 2)
    return len(items)


def list_writes():
    items = [0] * 100
    for i in range(TURNS):
        items[i % 100] = items[(i + 1) % 100] + i
    return items[0]


def stack():
    items, total = [], 0
    for i in range(TURNS):
        if i % 3 == 2:
            total += items.pop()
        else:
            items.append(i)
    return total


def dict_writes():
    table = {}
    for i in range(TURNS):
        table[i % 500] = i
    return table[7]


def word_counts():
    counts = {}
    for i in range(TURNS):
        word = WORDS[i % 7]
        counts[word] = counts.get(word, 0) + 1
    return counts["beta"]


def scanning():
    text, count = "key = 12, other = 345; " * (TURNS // 23), 0
    for position in range(len(text)):
        char = text[position]
        if char == "=" or char in ",;" or char.isdigit():
            count += 1
    return count


GROUPS = {
    "ints": (squares, collatz, crc, fibonacci, weighted_sum),
    "calls": (calls, recursion, builtins, methods, objects),
    "writes": (attributes, appends, list_writes, stack, dict_writes, word_counts),
    "text": (scanning,),
}
