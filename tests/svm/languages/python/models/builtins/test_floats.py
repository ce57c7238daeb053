import math
import operator
import random

import pytest

from svm.languages.python.numbers import comparing
from svm.terms import floats
from svm.terms.model import Model
from svm.terms.term import FLOAT, INT, symbol
from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -2.5, 0.1, 3.0, 360.0, -1e-20, 1e308, 5e-324, 2.0**53]
FLOATS += [math.inf, -math.inf, math.nan]
INTS = [0, 1, -1, 2, 3, -7, 10, 25, 2**53 + 1, -(2**53) - 1, 10**400]
BODIES = """
x + y, x - n, n * x, -x, abs(y), bool(x)
x / y
n / m
x % y
x % 360.0, x // 2.0
divmod(x, y)
x < y, x <= n, n < x, x == n, x != y, n >= 2.5, n == 3.0, x > 2**53 + 1, x < 10**400
x * 0.1 + 3 > 3.25, 1 - x / 3 <= 0.5, abs(x) >= 2.5, x * 2 == 5
n / 3 > 0.5, n / 10 == 0.1, n * 0.1 >= 0.3
n % 99 / 4 < m, n % 99 / 4 <= m, m < n % 99 / 4, m <= n % 99 / 4, m == n % 99 / 4, 1.5 ** (n % 5)
n / m < 1 / 3, n / m >= 2.5
int(x), round(y)
math.floor(x), math.ceil(y), math.trunc(x)
int(n % 50 / 4), round(n % 50 / 2), math.ceil(n % 9 / (m % 7 - 3)), int(n % 30 * 0.7)
float(n % 9) + m % 5 - 2.0, float(n % 9) % 4, float(n % 9) // 2, float(n % 9) / -3
round(x, 1), round(x, 0), x.is_integer(), float(n)
x**2
abs(x) ** y
math.pow(x, y)
math.sqrt(x), math.sqrt(x) > 1.5, math.sqrt(x) <= 0.5
math.log(x), math.log2(y)
math.log(n % 1000, x)
math.sin(x), math.acos(y)
math.exp(x), math.hypot(x, y), math.atan2(x, y)
math.fmod(x, y), math.degrees(x), math.radians(y)
math.isclose(x, y), math.isfinite(x * 2), math.isnan(x - y), math.isinf(y * 10)
math.gcd(n, m), math.lcm(n % 99, m % 99), math.isqrt(n), math.prod([n, m]), math.factorial(m % 9 - 1)
math.sqrt(str(n))
"""


@pytest.mark.parametrize("body", bodies.split(BODIES))
def test_against_cpython(tmp_path, body):
    def draw(rng):
        return rng.choice(FLOATS), rng.choice(FLOATS), rng.choice(INTS), rng.choice(INTS)

    bodies.assert_agrees(tmp_path, "import math", "x: float, y: float, n: int, m: int", body, draw, 20)


def test_peeled_comparisons_are_exact_at_their_edges():
    rng = random.Random(3)
    real, whole = symbol("x", FLOAT)(), symbol("n", INT)()
    for _ in range(300):
        atom, value = rng.choice(
            [(real, rng.uniform(-9, 9)), (whole, rng.randrange(-(2**54), 2**54) >> rng.randrange(55))]
        )
        term = atom if atom is real else floats.from_int(atom)
        for _ in range(rng.randrange(4)):
            operands = [term, rng.choice([0.1, -3.0, 1e17, 7.0])][:: rng.choice([1, -1])]
            term = rng.choice([floats.add, floats.sub, floats.mul, floats.div])(*operands)
            term = rng.choice([floats.floor, floats.absolute, floats.sqrt, *[lambda same: same] * 5])(term)
        model = Model().assign((atom.op.name,), value)
        exact = model.evaluate(term)
        for limit in (exact, math.nextafter(exact, math.inf), math.nextafter(exact, -math.inf)):
            for or_equal, holds in ((False, operator.lt), (True, operator.le)):
                assert model.evaluate(comparing.less(term, limit, or_equal, bool)) == holds(exact, limit)
                assert model.evaluate(comparing.less(limit, term, or_equal, bool)) == holds(limit, exact)


@pytest.mark.parametrize(
    ("parameters", "claim", "verdict"),
    [
        ("x: float", "assert x == x", "failed"),
        ("x: float", "assert not 0 <= x <= 100 or 32 <= x * 1.8 + 32 <= 212", "verified"),
        ("x: float", "assert not -1 < x < 1 or x % 360.0 < 360.0", "failed"),
        ("n: int, m: int", "assert not 0 <= n < m < 10**6 or n / m < 1.0", "verified"),
        (
            "n: int, m: int",
            "assert not (0 < n < 999 and 0 < m < 99) or math.ceil(n / m) * m >= n",
            "verified",
        ),
        ("n: int", "assert not 0 <= n <= 1000 or int(n / 100 * 100) == n", "failed"),
        ("n: int", "n * 1.0", "failed"),
        ("x: float", "assert not 0 < x < 9 or abs(math.sin(x)) <= 1", "verified"),
    ],
)
def test_verdicts(tmp_path, parameters, claim, verdict):
    result = oracle.check(tmp_path, f"import math\ndef f({parameters}):\n    {claim}\n", timeout=60)
    assert result.verdict == verdict, result.reason
    assert all(failure.confirmed for failure in result.failures)
