import pytest

from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

HEAD = """
import bisect, decimal, functools, heapq, json, operator, random, struct, threading, time, unicodedata
import contextvars, io, os, warnings, zlib
from collections import deque
from datetime import date, datetime, timedelta, timezone
from itertools import *
from random import randint
LOCK, SECOND, HALVE = threading.Lock(), operator.itemgetter(1), functools.partial(divmod, 9)
TENTH, MODES = decimal.Decimal("0.1"), [name for name in dir(decimal) if name.startswith("ROUND_")]
LEVEL, UNSET = contextvars.ContextVar("level", default=5), contextvars.ContextVar("unset")
@functools.lru_cache(maxsize=2)
def square(n): return n * n
"""
BODIES = """
list(chain([a], (b, c))), list(chain.from_iterable([[a], []])), list(islice(count(a, b), c))
list(islice(range(9), a, b + 3, c)), list(islice(cycle([a, b]), 3)), list(repeat(a, b))
it = iter(range(9)) ;; list(islice(it, a, b, 2)), next(it, None)
list(accumulate([a, b, c], max)), list(accumulate([], initial=a)), list(pairwise([a, b, c]))
list(takewhile(bool, [a, b, c])), list(dropwhile(bool, [a, b, c])), list(filterfalse(None, [a, b]))
list(compress("xyz", [a, b, c])), list(starmap(divmod, [(a, b)])), list(zip_longest(range(a), "xy"))
[(k, list(g)) for k, g in groupby([a, b, c, a], abs)], [k for k, _ in groupby([a, b, c])]
x, y = tee([a, b]) ;; next(x), list(y), list(x), list(product([a, b], "x", repeat=c))
list(combinations([a, b, 7], c)), list(permutations([a, b, 7], c))
list(combinations_with_replacement([a, b], c))
functools.reduce(operator.sub, range(a)), HALVE(b), functools.partial(max, a, key=abs)(c)
sorted([a, b, c], key=functools.cmp_to_key(lambda x, y: y - x))
square.cache_clear() ;; square(a), square(b), square(c), square(a), tuple(square.cache_info())
g = functools.cache(lambda n: [n]) ;; g(a) is g(b), g.__name__
SECOND([a, b]), operator.itemgetter(c, 0)("xy"), operator.attrgetter("real")(a), operator.index(a)
operator.methodcaller("count", a)([b, c]), operator.neg(a), operator.contains([a], b)
h = [a, b, 1] ;; heapq.heapify(h) ;; heapq.heappush(h, c) ;; heapq.heappop(h), h, heapq.nlargest(2, h)
heapq.heappop([1] * a)
t = LEVEL.set(a) ;; seen = LEVEL.get() ;; LEVEL.reset(t) ;; seen, LEVEL.get(), LEVEL.get(b), UNSET.get(c)
own = threading.local() ;; own.x = a ;; own.x, getattr(own, "y", b)
xs = [0, 1, 1, 3] ;; bisect.insort(xs, a) ;; xs, bisect.bisect_left(xs, b, c)
repr(date(2023 + a, b, 28 + c))
d = date(2024, 2, 28) + timedelta(days=a * 200, hours=b * 9) ;; d.year, d.month, d.day, d.weekday(), str(d)
d = date(2024, b % 12 + 1, 29) ;; repr(d.replace(year=2024 + a)), d < date(2024, 2, c + 5), d == 1
t = datetime(2020, 1, 1, a + 1) - timedelta(minutes=b * 50) ;; t.hour, t.day, repr(t.date()), f"{t}"
s = timedelta(a, b) * c - timedelta(hours=1) ;; s.days, s.seconds, s.total_seconds(), bool(s), repr(-s)
timedelta(hours=a) // timedelta(minutes=b), (date(2000 + a, 1, 1) - date(1999, 3, 1)).days
repr(date.max + timedelta(a)), repr(datetime(2020, 1, b + 2, tzinfo=timezone.utc))
struct.pack(">Hb?2s", a * 30000, b, c, b"x"), struct.unpack("<h", bytes([a % 256, b * 50 % 256]))
struct.Struct("!BxB").unpack_from(bytes([1, 2, 3, a % 9]), b)
str(decimal.Decimal(a) / 4), zlib.crc32(bytes([b % 9])), unicodedata.name(chr(66 + c % 3))
f = io.StringIO("ab\\ncd") ;; f.read(a), f.readline(b), f.write("x"), f.tell(), f.seek(0), list(f)
with io.StringIO() as f: ;; >>print(a, b, file=f) ;; >>f.writelines(["c"]) ;; >>s = f.getvalue() ;; s
unicodedata.category(chr(65 + a * 16)), unicodedata.normalize("NFD", chr(97 + b * 68)), os.fspath("a" * c)
json.loads(json.dumps({"k": [a, None, str(b)]})), repr(deque([a], 2) * b)
list(map(next, [iter([a]), iter([b] * c), iter([1])]))
x = decimal.Decimal(a * 25) / 10 - b ;; repr(x * c), x < c, int(x), round(x), f"{-x:.1f}", repr(x % 2)
x = decimal.Decimal(a * 5 - 10 * b) / 100 ;; [int(x.quantize(TENTH, mode) * 10) for mode in MODES], str(c / x)
with LOCK: ;; >>warnings.warn("old") ;; LOCK.locked(), a
"""


@pytest.mark.parametrize("body", bodies.split(BODIES))
def test_against_cpython(tmp_path, body):
    def draw(rng):
        return [rng.randrange(-1, 4) for _ in range(3)]

    bodies.assert_agrees(tmp_path, HEAD, "a: int, b: int, c: int", body, draw, 10)


ODD_HEAD = """
import copy, csv, io, json, math, os, re, struct, unicodedata
from array import array
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
class OddText(str):
    def __getitem__(self, key): return "?"
    def __eq__(self, other): return True
    def __hash__(self): return 0
    def startswith(self, prefix): return True
class OddBytes(bytes):
    def __len__(self): return 2
    def __bytes__(self): return b"??"
class OddInt(int):
    def __lt__(self, other): return True
    def __mul__(self, other): return 5
    __rmul__ = __rfloordiv__ = __mul__
class OddList(list):
    def __iter__(self): return iter([9])
class Impostor:
    __class__ = str
    def __str__(self): return "impostor"
"""
EXACT_CORNERS = """
csv.reader([s]).line_num = 1 ;; 0
csv.writer(io.StringIO()).extra = 1 ;; 0
f = io.StringIO() ;; csv.writer(f).writerow([Impostor()]) ;; f.getvalue()
io.StringIO.__new__(io.BytesIO)
f = io.StringIO(s) ;; f.close() ;; f.readline("x")
f = io.StringIO(s) ;; f.readline = lambda: "x" ;; next(f)
class Ones(io.StringIO): __iter__ = lambda self: iter([1]) ;; Ones().readlines()
re.sub("a", r"\\9", n)
os.path.normpath(OddText("a/../b"))
os.fspath(Impostor())
struct.pack("<b2s", n, OddBytes(b"ab"))
math.atan2("a", n + 10**400)
Fraction.__neg__(n)
json.JSONDecoder().raw_decode(b"1")
json.decoder.scanstring(s + '"', -1)
re.match("a", b"a")
re.compile(bytearray(b"a"))
re.subn("b", "y", OddText("abc")), re.split("b", OddText("abc"))
"""
LEFT_CORNERS = """
array("i", OddList([n]))
array("i", [n]) * OddInt(2)
x = array("d", [math.nan]) ;; x[0] in x.tolist()
copy.copy(csv.reader([s]))
unicodedata.normalize(OddText("x"), s)
f = io.StringIO(s) ;; f.close() ;; f.truncate("x")
f = io.BytesIO() ;; f.close() ;; f.readlines("x")
class Lines(io.StringIO): readline = lambda self: 5 ;; next(Lines(s))
f = io.StringIO() ;; try: f.__init__(n, None) ;; except TypeError: f.write("\\r") ;; f.getvalue()
class Bare(io.StringIO): __init__ = lambda self: None ;; Bare().write(s)
class Shut(io.StringIO): closed = True ;; Shut().writelines([])
seen = [] ;; class Noting(io.StringIO): close = lambda self: seen.append(1) ;; Noting() ;; seen
f = io.BytesIO() ;; f.close() ;; f.__init__() ;; f.closed
type(unicodedata.normalize("NFC", OddText("a"))).__name__
struct.unpack("<H", OddBytes(b"abc"))
struct.unpack_from("<B", s.encode(), OddInt(1))
timedelta(OddInt(2), n)
timedelta(n) * OddInt(2)
timedelta(n) // OddInt(2)
Decimal(n).__round__(None)
json.dumps(Impostor, default=lambda value: next(iter([])))
re.compile(re.compile("a"), None)
re.match("(?P<a>.)", s).group([])
re.match("(?P<a>.)", s)[0:1]
re.sub(b"b", b"\\\\g<\\xe9>", s.encode())
re.match("(?P<a>.)", s).group(OddText("a"))
"""


@pytest.mark.parametrize("body", bodies.split(EXACT_CORNERS))
def test_a_rare_use_is_exact(tmp_path, body):
    program = bodies.program_of(tmp_path, ODD_HEAD, "n: int, s: str", body)
    oracle.assert_exact(program, oracle.MACHINE, 3, "abc")


@pytest.mark.parametrize("body", bodies.split(LEFT_CORNERS))
def test_a_rare_use_agrees_with_cpython_or_proves_nothing(tmp_path, body):
    program, args = bodies.program_of(tmp_path, ODD_HEAD, "n: int, s: str", body), (3, "abc")
    ours = oracle.predicted(program, args)
    assert "internal" not in ours[1]
    assert ours[0] == "cut" or oracle.follow(program, args).marks or ours == oracle.actual(program, args)


@pytest.mark.parametrize(
    ("parameters", "claim", "verdict"),
    [
        ("", "assert randint(1, 600) + random.choice([1, 2]) != 602", "failed"),
        ("", "assert 1 <= randint(1, 6) <= 6 and 0 <= random.random() < 1", "verified"),
        ("", "assert random.random() < 0.999999", "failed"),
        ("", "start = time.monotonic(); assert time.monotonic() >= start", "verified"),
        ("", "start = time.time(); assert time.time() != start", "failed"),
        ("", "today = date.today(); today.replace(year=today.year - 1)", "failed"),
        ("", "assert datetime.now().hour != 23", "failed"),
        ("d: date", "d.year < 9999 and d.replace(year=d.year + 1)", "failed"),
        ("d: date, n: int", "assert not (0 < n < 9 and d.year < 9999) or d + timedelta(n) > d", "verified"),
        ("n: int", "assert not 0 <= n < 20 or decimal.Decimal(n) < 20", "verified"),
        ("x: decimal.Decimal", "assert round(x * 3, 2) != decimal.Decimal('12.33')", "failed"),
    ],
)
def test_verdicts(tmp_path, parameters, claim, verdict):
    result = oracle.check(tmp_path, f"{HEAD}\ndef f({parameters}):\n    {claim}\n", timeout=60)
    assert result.verdict == verdict, result.reason
    assert all(failure.confirmed for failure in result.failures)


@pytest.mark.parametrize(
    ("claim", "function"),
    [
        ("not 0 <= n < 20 or zlib.crc32(str(n).encode())", "zlib.crc32"),
        ("decimal.Decimal(n).sqrt() is not None if n > 0 else 1", "decimal.Decimal.sqrt"),
    ],
)
def test_a_function_that_ran_on_one_value_prevents_a_proof(tmp_path, claim, function):
    result = oracle.check(tmp_path, f"{HEAD}\ndef f(n: int):\n    assert {claim}\n")
    assert (result.verdict, result.reason) == ("unknown", f"{function} was run on one value of its arguments")


@pytest.mark.parametrize("action", ["os.remove(PATH)", "open(PATH, 'w')", "pathlib.Path(PATH).unlink()"])
def test_the_vm_never_acts_on_the_world(tmp_path, action):
    kept = tmp_path / "kept"
    kept.write_text("precious")
    result = oracle.check(tmp_path, f"import os, pathlib\nPATH = {str(kept)!r}\ndef f(): {action}")
    assert (result.verdict, kept.read_text()) == ("verified", "precious")
    assert any("each path names a file" in text for text in result.assumptions)
