import pytest

from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

HEAD = """
import copy, dataclasses, enum, types
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
TABLE = {n: n * n for n in range(-1, 40)}
VOWELS = frozenset("aeiou")
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    y: object = 0
class Name:
    def __init__(self, n): self.n = n
    def __eq__(self, other): return isinstance(other, Name) and self.n % 2 == other.n % 2
    def __hash__(self): return self.n % 2
class Doubling(dict):
    def __missing__(self, key): return key * 2
class Color(enum.Enum):
    RED = 0
    BLUE = 1
"""
ON_NUMBERS = """
{a: 1, b: 2, c: 3}
{1: "x", 2: "y"}[a]
TABLE[a * b], TABLE.get(c - 3), c in TABLE
{a: 1, True: 2, 2.0: 3, (a, b): 4, (c, 1): 5, None: 6, int: 7}
d = {a: 0, b: 1} ;; del d[c] ;; d[c] = 5 ;; d, len(d), list(reversed(d))
d = {a: 0, b: 1} ;; d.pop(c, None), d.setdefault(1, 9), d.popitem(), d
d = dict([(a, b)], z=c) ;; d |= {c: 1} ;; d.update([(b, 0)]) ;; d | {0: 0}, list(d.items()), d.copy()
dict.fromkeys([a, b, c], 0), {a: 1} == {b: 1}, {a: c} != {a: b}, (a, 1) in {b: 1}.items()
d = {a: 0} ;; for k in d: ;; >>d[b] = 1 ;; d
d = {a: 0, b: 0} ;; for k in d: ;; >>d[k] = c ;; repr(d), str(d.values())
d = {} ;; d[a] = d ;; repr(d)
{[a]: 1}
{Point(a, [b]): 1}
{Point(a): 1, Point(b): 2, (c,): 3}[Point(c)]
len({Name(a): 1, Name(b): 2, c: 3}), Name(c) in {Name(a)}
Doubling({a: 1})[b], {Color(a % 2): 1}.get(Color.RED)
sorted({a: 1, b: 1}.keys() & {c, 1}), {a: 1}.keys() == {b}, sorted({a: 1}.keys() - [c])
p = types.MappingProxyType({a: b}) ;; p[c], len(p), list(p.items())
len({a, b, c}), sorted({a, b, c}), sum({a, b}), max({a, c}), c in {a, b}
sorted({a, b} | {c}), sorted({a, b} & {c, 1}), sorted({a, b} - {c}), sorted({a, b} ^ {c, 0})
{a} <= {b, c}, {a, b} < {b, c}, {a, b} == {b, c}, {a}.isdisjoint([b]), {a, b}.issuperset([c])
s = {a, b} ;; s.remove(c) ;; s.discard(1) ;; s.update([0], (b,)) ;; s -= {2} ;; sorted(s)
s = {a} ;; for x in s: ;; >>s.add(b) ;; len(s)
s = {a, b} ;; s.difference_update(x for x in s if x == c) ;; len(s)
s = {a} ;; s.update(x + b for x in s) ;; len(s)
{frozenset([a, b]): 1}.get(frozenset([b, c])), {a} in {frozenset([b])}, {a}.pop(), chr(97 + a) in VOWELS
d = defaultdict(list) ;; d[a].append(b) ;; d[c].append(1) ;; dict(d), repr(d.copy()), d.get(7)
defaultdict(None, {a: 1})[b]
n = Counter([a, b, c, a]) ;; n.most_common(1), n[1], dict(n - Counter([b])), n.total()
d = OrderedDict([(a, 0), (b, 1), (2, 2)]) ;; d.move_to_end(c, last=a > 0) ;; d.popitem(False), repr(d)
OrderedDict.fromkeys([a, b]) == OrderedDict.fromkeys([b, a]), ChainMap({a: 1}, {b: 2})[c]
q = deque([a, b], c) ;; q.append(1) ;; q.appendleft(2) ;; q.extend([3]) ;; repr(q), q[0], q.maxlen
q = deque(range(a)) ;; q.rotate(b) ;; q.popleft(), q.pop(), list(reversed(q)), c in q
q = deque([a, b]) ;; for x in q: ;; >>if x == c: q.append(0) ;; q == deque([c, b]), bool(q)
x = {a: [b], 5: Name(c)} ;; y = copy.deepcopy(x) ;; y[a].append(1) ;; x[a], y[a], y[5].n, copy.copy(x[5]).n
"""
ON_INPUTS = """
d[k], len(d)
d.get(k), k in d, "a" in d, 1 in d, d.pop("b", 0), len(d)
d[k] = 1 ;; list(d.items())
del d[k] ;; d[k] = 2 ;; d.popitem(), d
e = dict(d) ;; e[k] = 0 ;; e == d, sum(d.values()), sorted(e)
e = {"a": 1, "b": 2, **d} ;; e.pop(k, 0), list(e.items()), len(e), e.popitem(), e
k in s, len(s), sorted(s | {k}), sorted(s - {"a"}), s <= {"a", k}
s.discard(k) ;; s.add("b") ;; sorted(s), set(d) == s
"""


@pytest.mark.parametrize("body", bodies.split(ON_NUMBERS))
def test_symbolic_keys(tmp_path, body):
    def draw(rng):
        return [rng.randrange(-1, 4) for _ in range(3)]

    bodies.assert_agrees(tmp_path, HEAD, "a: int, b: int, c: int", body, draw)


@pytest.mark.slow
@pytest.mark.parametrize("body", bodies.split(ON_INPUTS))
def test_every_path_over_inputs_is_real(tmp_path, body):
    program = bodies.program_of(tmp_path, HEAD, "d: dict[str, int], s: set[str], k: str", body)
    assert len(oracle.assert_paths_agree(program, max_paths=12)) > 1


@pytest.mark.parametrize(
    ("parameters", "claim", "verdict"),
    [
        ("d: dict[str, int], k: str", "d[k] = 1; assert k in d and len(d) > 0", "verified"),
        ("d: dict[int, int]", "assert len(d) < 30 or 1 in d", "failed"),
        ("d: dict[bool, int]", "assert len(d) < 2 or True in d", "verified"),
        ("s: set[Color]", "assert len(s) <= 2", "verified"),
        ("s: set[tuple[int, str]]", "assert len(s) < 5 or (1, 'a') not in s", "failed"),
        ("s: frozenset[Point]", "assert len(s) < 3", "failed"),
        ("d: dict[int, list[int]], k: int", "assert k not in d or len(d[k]) < 2", "failed"),
        ("ds: list[dict[int, int]], i: int", "assert not 0 < i < len(ds) or 3 not in ds[i]", "failed"),
        ("a: int, b: int", "assert sum({a, b}) in (a, a + b) and sorted({a, b})[0] <= a", "verified"),
        ("a: int, b: int", "assert list({a, b})[0] in (a, b)", "unknown"),
        ("a: int, b: int", "assert max({a, b}, key=abs) in (a, b)", "unknown"),
        ("a: int, b: int", "assert sorted(enumerate({a, b}))", "unknown"),
        ("a: int, b: int", "assert sum(list({a, b})[0] for _ in 'x') in (a, b)", "unknown"),
        ("a: int, b: int", "assert sum(next(iter({a, b})) for _ in 'x') in (a, b)", "unknown"),
        ("a: int, b: int", "assert {[x for x in {a, b}][0] for _ in 'x'}", "unknown"),
        ("a: int, b: int", "assert {x % 2 for x in {a, b}} and len([x for x in {a, b}])", "verified"),
        ("d: dict[str, int]", "({'a': 1} | d)['a']", "verified"),
        ("a: int", "n = Name(a); s = {n}; n.n += 1; assert n in s", "failed"),
        ("q: deque[int]", "q.append(1); q.maxlen == 0 or q.popleft()", "verified"),
        ("n: Counter[str]", "assert n['x'] != 4", "failed"),
    ],
)
def test_verdicts(tmp_path, parameters, claim, verdict):
    result = oracle.check(tmp_path, f"{HEAD}\ndef f({parameters}):\n    {claim}\n", timeout=60)
    assert result.verdict == verdict, result.reason
    assert verdict != "unknown" or result.reason == "the order of a set's members was observed"
    assert all(failure.confirmed for failure in result.failures)
