"""Each `case_` function runs in the VM, on symbolic inputs, and in CPython."""

import pytest

from tests.svm.languages.python.oracle import Cases, assert_agrees, check, load

CASES = Cases('''
import contextlib, functools, sys
from typing import cast

def case_arithmetic(a: int, b: int):
    return a + b, a - b, a * b, -a, +a, ~a, a & b, a | b, a ^ b, a << 3, a >> 1, a ** 3, abs(a), a // b, a % b

def case_more_arithmetic(a: int, b: int):
    first = round(a * 25, -1), a.bit_length(), a.bit_count(), pow(a, 5, 7), hash(a), int(a > b)
    return first, (a > 0) + (b > 0), (a > 0) & (b > 0), (a > 0) ^ True, 1 << b, 2 ** b, divmod(a, b)

def case_logic(a: int, b: int):
    return a and b, a or b, not a, a < b <= 3, (a if b else None), a == b != 2, bool(a), (a > 0) is True

def case_unpacking(a: int, b: int):
    a, b = b, a
    x, *rest, (y, z) = [a, 1, 2, (b, a)]
    i = j = k = a
    first, second = range(a)
    return x, rest, y, z, i + j + k, (*rest, a), [*rest, *"ab"], first, second

def case_walrus(a: int, b: int):
    total = a + (a := b)
    found = [last := item for item in range(3) if item != b]
    return total, a, found, last, any((seen := item) > a for item in (1, 2)), seen

def case_unbound(a: int, b: int):
    if a > 0:
        x = 1
    for y in range(b):
        pass
    if a == 2:
        del x
    return x + y

def case_loops(a: int, b: int):
    out = []
    for i in range(4):
        if i == a:
            break
        if i == b:
            continue
        out.append(i)
    else:
        out.append("for")
    while b > 0:
        b -= 1
        if b == a:
            break
    else:
        out.append("while")
    return out

def case_finally(a: int, b: int):
    log = []
    def inner():
        for i in range(3):
            try:
                try:
                    if i == a:
                        continue
                    if i == b:
                        return log.append("return") or i
                    log.append(10 // (i - 2))
                except (KeyError, ArithmeticError) as error:
                    log.append(type(error).__name__)
                    break
                else:
                    log.append("else")
            finally:
                log.append(("finally", i))
    return inner(), log

def case_finally_overrides(a: int, b: int):
    try:
        x = a // b
        return x
    finally:
        x = 99
        if a > 1:
            return "finally"

def case_chained_errors(a: int, b: int):
    try:
        try:
            [1, 2][a]
            raise KeyError(b)
        except IndexError as error:
            raise ValueError("bad", a) from error
        except KeyError:
            if b:
                raise
            raise TypeError
    except Exception as error:
        assert sys.exc_info()[1] is error
        return repr(error), str(error), error.args, type(error.__cause__), type(error.__context__)

def case_error_name_is_unbound(a: int, b: int):
    try:
        error = a // b
    except ZeroDivisionError as error:
        pass
    return error

def case_bad_raise(a: int, b: int):
    if a > 0:
        raise a
    raise

def spread(first, /, second=2, *rest, key, other=5, **more):
    return first, second, rest, key, other, more

def case_calls(a: int, b: int):
    results = [spread(a, key=b), spread(*[a, b, 3], **{"key": 1, "first": b}), spread(1, second=a, key=b)]
    if a == 1:
        spread(a)
    if a == 2:
        spread(1, 2, second=3, key=4)
    return results, cast(int, a)

def case_closures(a: int, b: int):
    count = a
    def bump(step=b, *, times=2):
        nonlocal count
        count += step * times
        return lambda: count
    read = bump()
    bump(1)
    late = [lambda: i for i in range(3)]
    early = [lambda i=i: i for i in range(3)]
    return read(), [f() for f in late + early], bump.__name__, [a for a in range(2)], a

def twice(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)
    return wrapper

LAMBDAS = (lambda x: x + 1, lambda x: x * 2, lambda x: (lambda x: x - 5))

@twice
def case_decorated(a: int, b: int):
    @twice
    def inner(x):
        """Doc."""
        return x + b
    return inner(a), inner.__name__, inner.__doc__, LAMBDAS[0](a), LAMBDAS[1](a), LAMBDAS[2](0)(a)

def echo(log, limit):
    try:
        while limit > 0:
            try:
                log.append((yield limit))
            except KeyError:
                log.append("caught")
            limit -= 1
        return "end"
    finally:
        log.append("closed")

def relay(log, limit):
    log.append((yield from echo(log, limit)))
    yield from [7, 8]

def case_generators(a: int, b: int):
    log = []
    source = relay(log, a)
    log += [next(source), source.send(b) if a > 0 else 0]
    if b > 1:
        log.append(source.throw(KeyError()))
    source.close()
    return log, next(source, "done"), list(relay([], b))

def case_stop_inside_generator(a: int, b: int):
    return list(next(iter(range(n))) for n in (a, b))

@contextlib.contextmanager
def guarded(log, swallow):
    log.append("enter")
    try:
        yield len(log)
    except ZeroDivisionError:
        if not swallow:
            raise
    finally:
        log.append("exit")

def case_with(a: int, b: int):
    log = []
    with contextlib.suppress(IndexError), guarded(log, a > 0) as size:
        log.append([size][a // b])
        return log
    return log, "after"

class Ticks:
    def __init__(self, count): self.count = count
    def __aiter__(self): return self
    async def __aenter__(self): return self
    async def __aexit__(self, *error): return False
    async def __anext__(self):
        self.count -= 1
        if self.count < 0:
            raise StopAsyncIteration
        return self.count

async def total(a, b):
    async with Ticks(a) as ticks:
        return [tick // b async for tick in ticks]

def case_async(a: int, b: int):
    try:
        total(a, b).send(None)
    except StopIteration as stop:
        return stop.value
    return []

@contextlib.asynccontextmanager
async def noted(log):
    try:
        yield log
    except ZeroDivisionError:
        log.append("swallowed")

async def halves(a):
    async for tick in Ticks(a):
        yield tick // 2

async def gathered(a, b):
    async with noted([]) as log:
        log.append(await anext((half // b async for half in halves(a)), "none"))
    return log

def case_async_generators(a: int, b: int):
    try:
        gathered(a, b).send(None)
    except StopIteration as stop:
        return stop.value

def case_match(a: int, b: int):
    out = []
    for subject in (a, [a, b], (a, b, 3, 4), {"k": a, "j": b}, "ab", None, a > b):
        match subject:
            case True:
                out.append("true")
            case 0 | 1 as small:
                out.append(small)
            case int(n) if n > b:
                out.append(("int", n))
            case [x, 2] | [2, x]:
                out.append(x)
            case [x, *middle, y]:
                out.append((x, middle, y))
            case {"k": 1, **rest}:
                out.append(rest)
            case str() | None:
                out.append("other")
    return out

def case_builtins(a: int, b: int):
    items = [a, b, 1]
    return (
        min(items), max(a, b), max(items, key=lambda x: -x), min([], default=a), sum(items, 5), sorted(items),
        list(enumerate(items, a)), list(zip(items, "ab")), list(map(pow, (1, 2), (2, 3))),
        list(filter(None, items)), list(reversed((a, b))), any(items), all(items), callable(a),
        isinstance(a, (str, int | None)), list(iter([1, 2, a].pop, 1)), f"{a!r:>4}{b}", print(a),
        list(zip(range(a), range(b), strict=True)),
    )

def case_imports(a: int, b: int):
    import os.path
    from math import gcd as common
    if a > 2:
        import no_such_module_anywhere
    return common(4, 6), os.path.sep, undefined if b > 2 else 0

def case_exit(a: int, b: int):
    try:
        sys.exit(a)
    except SystemExit as stop:
        return stop.code
''')


@pytest.mark.parametrize("name", CASES.names)
def test_the_vm_agrees_with_cpython(name, tmp_path_factory):
    CASES.assert_agree(name, tmp_path_factory)


CLEANUP = """
def numbers(log):
    try:
        yield 1
    finally:
        log.append("closed")

def drained():
    log = []
    assert list(numbers(log)) and log

def abandoned():
    log = []
    next(numbers(log))
    assert not log
"""


def test_a_generators_skipped_cleanup_prevents_a_proof(tmp_path):
    assert check(tmp_path, CLEANUP, "drained").verdict == "verified"
    assert check(tmp_path, CLEANUP, "abandoned").verdict == "failed"


def test_a_map_that_outlives_an_exception_is_left_to_cpython(tmp_path):
    source = """
    def f():
        numbers = map(int, "x1")
        try:
            next(numbers)
        except ValueError:
            assert not list(numbers)
    """
    assert check(tmp_path, source).verdict == "failed"


def test_a_long_elif_chain(tmp_path):
    arms = "".join(f"    elif n == {number}: return 1 // ({number} - 500)\n" for number in range(1, 501))
    assert_agrees(load(tmp_path, f"def f(n: int):\n    if n == 0: return 0\n{arms}"), 500)
