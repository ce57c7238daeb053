import datetime
import random
import time


def dice():
    assert not (random.randint(1, 6) == 4 and random.randint(1, 6) == 6 and random.randrange(0, 20, 5) == 15)


def picks():
    assert not (random.choice("abc") == "c" and random.random() > 0.75 and random.getrandbits(4) == 9)


def shuffled():
    items = [1, 2, 3]
    random.shuffle(items)
    assert items != [3, 1, 2]


def clocks():
    start = time.monotonic_ns()
    assert not (time.monotonic_ns() - start == 50 and time.time() > 2e9)


def today():
    assert datetime.date.today() != datetime.date(2100, 3, 4)
