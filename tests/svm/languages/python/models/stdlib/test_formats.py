"""`csv`, `configparser`, `array`, and the line ends of `StringIO`."""

import random

import pytest

from tests.svm.languages.python import oracle

IMPORTS = "import configparser, copy, csv, io\nfrom array import array\n"
DIALECTS = [
    "",
    "'excel-tab', strict=True",
    "csv.unix_dialect, skipinitialspace=True",
    "escapechar='!', doublequote=False",
    "escapechar='!', lineterminator='1'",
    "escapechar='!', quoting=csv.QUOTE_NONE",
    "quoting=csv.QUOTE_NONE",
    "quoting=csv.QUOTE_NONNUMERIC",
]


def _assert_exact_on_texts(tmp_path, body, alphabet, count=50):
    program = oracle.load(tmp_path, f"{IMPORTS}def f(s: str):\n {body}")
    chance = random.Random(body)
    for _ in range(count):
        oracle.assert_exact(program, oracle.MACHINE, "".join(chance.choices(alphabet, k=chance.randrange(7))))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_reader_agrees_with_cpython(tmp_path, dialect):
    body = f"r = csv.reader(io.StringIO(s, newline=''), {dialect}); return list(r), r.line_num"
    _assert_exact_on_texts(tmp_path, body, '11,,""\n\r !\t')


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_writer_agrees_with_cpython(tmp_path, dialect):
    body = (
        f"o = io.StringIO(); csv.writer(o, {dialect}).writerows([[s], [1, None, s], []]); return o.getvalue()"
    )
    _assert_exact_on_texts(tmp_path, body, 'aa1,"\n\r !')


@pytest.mark.parametrize(
    "body",
    [
        "return list(csv.reader([s, s]))",
        "return list(csv.DictReader(io.StringIO('a,b\\n' + s)))",
        "o = io.StringIO(); csv.DictWriter(o, ['a', ',']).writerow({s: s}); return o.getvalue()",
    ],
)
def test_rows_agree_with_cpython(tmp_path, body):
    _assert_exact_on_texts(tmp_path, body, 'aa,"\n\r')


@pytest.mark.parametrize("newline", [None, "", "\r", "\r\n", "x"])
def test_line_ends_agree_with_cpython(tmp_path, newline):
    body = f"o = io.StringIO(s, {newline!r}); return o.readline(2), list(o), o.write(s), o.getvalue()"
    _assert_exact_on_texts(tmp_path, body, "a\r\n")


def test_configparser_agrees_with_cpython(tmp_path):
    body = "c = configparser.ConfigParser(); c.read_string('[s]\\np' + s); return c.get('s', 'p', fallback=1)"
    _assert_exact_on_texts(tmp_path, body, "==1 %\n", 10)


@pytest.mark.parametrize(
    "body",
    [
        "x = array('b', [a]); x.append(b); x.insert(0, 1); return x, x.pop(), x.itemsize, len(x), a in x",
        "x = array('H', [1, 2]); x[a] = b; return x[::-1], x[a], list(x), x * 2 == x + x, repr(x)",
        "x = array('d', [a, 0.5]); x.extend(x); x += x; del x[b]; return x.tolist(), x != copy.copy(x)",
        "x = array('i', [a, b]); x[:1] = x; x.remove(2); return x.count(a), x.index(b), bool(x), sum(x)",
        "x = array('q'); x.fromlist([a]); x.extend(array('i' if b else 'q')); x.append(0.5 if a else a)",
    ],
)
def test_arrays_agree_with_cpython(tmp_path, body):
    program = oracle.load(tmp_path, f"{IMPORTS}def f(a: int, b: int):\n {body}")
    for args in [(0, 0), (1, 2), (-1, 127), (2, -129), (128, 1), (1, 65_536), (2**63, 0)]:
        oracle.assert_exact(program, oracle.MACHINE, *args)


@pytest.mark.parametrize(
    "use",
    [
        "bytes(x)",
        "bytearray(x)",
        "b''.join([x])",
        "b'' + x",
        "io.BytesIO().write(x)",
        "x.tobytes()",
        "int.from_bytes(x)",
        "bytearray().extend(x)",
        "memoryview(x)",
    ],
)
def test_the_bytes_of_an_array_are_left_to_a_real_run(tmp_path, use):
    program = oracle.load(tmp_path, f"{IMPORTS}def f(a: int):\n x = array('h', [a]); return {use}")
    ours = oracle.predicted(program, (1,))
    assert ours[0] == "cut" or ours == oracle.actual(program, (1,))
