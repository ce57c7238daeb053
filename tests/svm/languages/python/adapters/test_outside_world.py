"""What leaves the program is answered by an input, and a witness brings those answers along."""

import builtins
import dis
import json
import os
import random
import subprocess
import sys

import pytest

from svm import api
from svm.languages.python.adapters import ADAPTERS_BY_MODULE
from svm.languages.python.host.outside_script import acts_for_real, definition
from tests.svm.languages.python import oracle

HEAD = (
    "import argparse, io, json, os, pathlib, sqlite3, subprocess, sys, urllib.request, uuid\n"
    "import contextlib, httpx, requests\nURL = 'https://service.invalid/'\n"
)
FAILING = {
    "variable": ("return 1 // (int(os.getenv('N', '1')) - 7)", "N="),
    "arguments": ("return sys.argv[2] if len(sys.argv) == 2 else 0", "the command line is: prog"),
    "standard input": ("return {'y': 1}[input()]", "the standard input is"),
    "file": ("return open('a.txt').read()[0]", "'a.txt'"),
    "json file": ("return json.load(open('a.json'))['port']", "the JSON in 'a.json' is {}"),
    "command": ("return subprocess.run(['x'], capture_output=True).stdout[0]", ""),
    "status": ("return 1 // (requests.get(URL).status_code - 418)", "the response's status is 418"),
    "header": ("return int(requests.get(URL).headers.get('Retry-After', '1'))", "Retry-After"),
    "httpx": ("return httpx.get(URL).raise_for_status().text[0]", ""),
    "urllib": ("return urllib.request.urlopen(URL).read()[0]", ""),
    "row": ("return sqlite3.connect('a.db').execute('select a from t').fetchone()[0]", "query"),
    "uuid": ("return 1 // (uuid.uuid4().int % 1000 - 7)", "the new UUID"),
    "argparse": (
        "p = argparse.ArgumentParser(); p.add_argument('--n', type=int, default=1)\n"
        " return 1 // (p.parse_args().n - 737)",
        "--n",
    ),
}


def check(tmp_path, body):
    return oracle.check(tmp_path, f"{HEAD}def f():\n {body}\n")


@pytest.mark.parametrize(("body", "words"), FAILING.values(), ids=FAILING)
def test_a_witness_says_what_it_needs_and_fails_without_symdb(tmp_path, body, words):
    failure = check(tmp_path, body).failures[0]
    assert failure.confirmed and words.lower() in " ".join(failure.outside).lower(), failure.outside
    script = "\n".join([f"{HEAD}def f():\n {body}\n", *failure.setup])
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ran.stderr.splitlines()[-1].partition(":")[0].endswith(failure.kind)
    assert not {"a.txt", "a.json", "a.db"} & set(os.listdir(tmp_path))


@pytest.mark.parametrize(
    "body",
    [
        "assert os.getenv('A') == os.environ.get('A')",
        "os.environ['A'] = 'b'; assert os.getenv('A') == 'b'",
        "p = pathlib.Path('a'); p.write_text('b'); assert p.is_file() and open('a').read() == 'b'",
        "os.remove('a'); assert not os.path.exists('a')",
        "return open('a').read()",
        "assert isinstance(contextlib.ExitStack().enter_context(open('a')), io.TextIOWrapper)",
        "return os.environ['A']",
        "requests.get(URL, timeout=1).raise_for_status()",
        "subprocess.run(['x'], check=True, timeout=1)",
    ],
)
def test_answers_are_consistent_and_the_worlds_own_errors_are_no_failures(tmp_path, body):
    result = check(tmp_path, body)
    assert result.verdict == "verified", result.reason
    assert any(word in " ".join(result.assumptions) for word in ("environment", "file", "HTTP", "program is"))


DB = "db = sqlite3.connect('a.db')\n "
REALLY_FAIL = [
    f"{DB}return db.execute('select total from t').fetchone()[0]",
    f"{DB}return db.execute('select count(*) from t group\\n by a').fetchone()[0]",
    f"{DB}return db.execute('select count(*) over () from t').fetchone()[0]",
    f"{DB}assert db.execute('-- newest\\nselect a from t').fetchone() is None",
    f"{DB}return [row['a'] for row in db.execute('select * from t limit 1')]",
    f"{DB}db.close(); db.execute('select a from t')",
    "try: open('a')\n except PermissionError as error:\n  return 'denied: ' + error",
    "try: httpx.get(URL)\n except httpx.ConnectTimeout as error:\n  return 'slow: ' + error",
    "return requests.get(URL).encoding.lower()",
    "return requests.get('no scheme')",
    "return b''.decode(urllib.request.urlopen(URL).headers.get_content_charset())",
    "return subprocess.Popen(['x']).poll() + 0",
    "assert subprocess.run(['x']).returncode >= 0",
    "subprocess.run(['x'], capture=True)",
    "subprocess.run(['x'], capture_output=True, timeout=10**10)",
    "file = open('a'); next(file, 0); return file.tell()",
    "open('a', 'rb').seek(-9, 2)",
    "assert open('a').read() != '\\n' or os.path.getsize('a') == 1",
    "open('a', 'wb', newline='')",
    "try: open('a/b', 'w')\n except OSError as error:\n  return {13: 0, 21: 0}[error.errno]",
    "open('a', 'wb').truncate(5); assert os.path.getsize('a') == 0",
    "file = open('a', 'w'); file.close(); file.flush()",
    "assert open('a', 'w+b').mode == 'w+b' or not isinstance(open('b', 'w'), io.TextIOWrapper)",
    "open('a', 'w').close(); file = open('a'); open('a', 'a').write('x'); assert not file.read()",
    "sys.stdin.seek(0)",
    "open('a').name = 'b'",
    "os.lstat('a', follow_symlinks=False)",
    "assert os.stat('a') != os.stat('a')",
    "process = subprocess.Popen(['x']); process.terminate(); return process.returncode + 1",
    "with contextlib.suppress(KeyError): del os.environ['B=1']",
    f"{DB}return 1 // db.execute('update t set a = 1').lastrowid",
    f"{DB}return db.execute(\"select count(*) from t where a like '--' group by b\").fetchone()[0]",
    f"{DB}assert len(db.execute('select a from t limit 1 + 1').fetchall()) < 2",
    f"{DB}db.row_factory = sqlite3.Row; [row['b'] for row in db.execute('select a + b from t limit 1')]",
    f"{DB}try: db.execute('delete from t')\n except sqlite3.Error as e: assert 'Integrity' in repr(type(e))",
    "session = requests.Session(); session.hooks['response'].append(int); session.get(URL)",
    "requests.get(URL, auth=lambda request: 1 // 0)",
    "text = os.environ['A']\n with contextlib.suppress(ValueError, TypeError):\n"
    "  json.loads(text)['k'] = 1; json.loads(text)['k']",
]
NEVER_FAIL = [
    f"{DB}return db.execute('select coalesce(sum(a), 0) from t').fetchone()[0]",
    f"{DB}return db.execute('pragma user_version').fetchone()[0]",
    f"{DB}assert len(db.execute('select a from t limit 2').fetchall()) <= 2",
    "return requests.get(URL).request.method, len(requests.get(URL).headers)",
    "try: httpx.get(URL).raise_for_status()\n except httpx.HTTPError as error: return error.request.url",
    "return sys.stdin.buffer.read(), sys.stdin.encoding.lower()",
    "assert isinstance(subprocess.Popen(['x']), subprocess.Popen)",
    "os.makedirs('a/b', exist_ok=True); assert os.path.isdir('a')",
    "os.mkdir('a', 0o700); assert os.stat('a').st_mode & 0o777 == 0o700",
]


@pytest.mark.parametrize("body", REALLY_FAIL)
def test_what_a_stand_in_lacks_is_no_proof(tmp_path, body):
    assert check(tmp_path, body).verdict != "verified"


@pytest.mark.slow
@pytest.mark.parametrize("body", NEVER_FAIL)
def test_what_a_stand_in_makes_up_is_no_ordinary_failure(tmp_path, body):
    result = api.check(oracle.load(tmp_path, f"{HEAD}def f():\n {body}\n"), api.Budget(max_paths=40))
    assert "ordinary" not in [failure.rank for failure in result.failures]


STEPS = (
    "pathlib.Path(P).write_text('one\\n')",
    "pathlib.Path(P).read_text()",
    "pathlib.Path(P).unlink()",
    "pathlib.Path(P).is_file()",
    "os.path.exists(P)",
    "os.path.isdir(P)",
    "os.mkdir(P)",
    "os.path.getsize(P) if os.path.isfile(P) else 0",
    "put(P, 'a')",
    "put(P, 'x')",
    "put(P, 'w')",
    "open(P).readlines()",
    "open(P, 'rb').read()",
)
TRIES = """
import os, pathlib
def put(path, mode):
    with open(path, mode) as file:
        return file.write('two')
def attempt(step):
    try:
        return step()
    except OSError as error:
        return type(error).__name__
"""


@pytest.mark.parametrize("seed", range(8))
def test_what_real_files_do_is_one_of_the_paths(tmp_path, seed):
    chance = random.Random(seed)
    steps = [chance.choice(STEPS).replace("(P", f"({chance.choice('ab')!r}") for _ in range(7)]
    source = f"{TRIES}def f():\n    return [{', '.join(f'attempt(lambda: {step})' for step in steps)}]\n"
    (tmp_path / "real").mkdir()
    script = [sys.executable, "-c", f"{source}print(f())"]
    real = subprocess.run(script, cwd=tmp_path / "real", capture_output=True, text=True, check=True).stdout
    result = oracle.check(tmp_path, f"{source}def g(): assert f() != {real}", "g")
    assert [failure.kind for failure in result.failures if failure.confirmed] == ["AssertionError"]


def test_a_secret_is_in_no_report(tmp_path, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    result = oracle.check(tmp_path, "import os\nT = os.environ['API_TOKEN']\ndef f(): assert not T, T")
    assert result.failures and "hunter2" not in json.dumps(result.to_json())


def global_names(code):
    own = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    return own.union(*(global_names(inner) for inner in code.co_consts if type(inner) is type(code)))


@pytest.mark.parametrize("name", sorted({name for names in ADAPTERS_BY_MODULE.values() for name in names}))
def test_the_text_of_stand_ins_needs_nothing_from_outside_itself(name):
    used = [name] if acts_for_real(name) else []
    assert global_names(compile(definition(used), name, "exec")) <= vars(builtins).keys()
