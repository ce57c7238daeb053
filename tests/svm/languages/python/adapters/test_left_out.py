"""The corners of the models and stand-ins. Where a real call fails, no proof covers that call."""

import pytest

from tests.svm.languages.python import oracle

URL = "'https://service.invalid/'"
PARSER = "p = argparse.ArgumentParser(); p.add_argument('n', type=int, action='append')\n "
NO_PROOF = {
    "only a stand-in": "import sqlite3\ndef f(db: sqlite3.Connection): db.commit()",
    "a method of StringIO on": "import io\ndef f(): io.StringIO.close(open('a', 'w'))",
    "depends on the environment": "import os\ndef load():\n global N\n N = int(os.getenv('N', '1'))\nload()\n"
    "def f(): return 1 // N",
    "the terminal's size": "import argparse, shutil\ndef f(): 1 // (shutil.get_terminal_size().columns - 20)",
    "with one name": f"import argparse\ndef f():\n {PARSER}p.add_argument('n', type=int, action='append')\n"
    " a, b = p.parse_args().n; assert a == b",
    "or an iterator": f"import requests\ndef f(): requests.post({URL}, data=(1 // k for k in [0]))",
    "with such keywords": f"import requests\ndef f(): requests.get({URL}).headers.get(name='a')",
    "the temporary folder": "import tempfile\ndef f(): assert tempfile.gettempdir() != '/var/tmp/a'",
    "with code of the program's own": f"import argparse\ndef f():\n {PARSER}p.fromfile_prefix_chars = '@'\n"
    " p.convert_arg_line_to_args = None; p.parse_args()",
    "matching a file's status": "import os\ndef f():\n match os.stat('a'):\n  case [*_]: 1 // 0",
    "looking into a method": "def f(): open('a', 'w').write.__func__",
    "may differ from CPython's": "import struct\ndef f(k: int):\n try: struct.pack('<b', k)\n"
    " except struct.error as error: assert 'format' in error.args[0]",
    "too large for a float": "def f(k: int):\n try: k < 0 and 0 ** k\n except ZeroDivisionError: pass",
    "depends on the command line": "import sys\nN = len(sys.argv)\ndef f(): [0, 0][N]",
    "unhashable": f"import requests\ndef f(): {{requests.get({URL}).headers}}",
    "`__class__` of a response": f"import requests\ndef f(): requests.get({URL}).__class__",
    "a timeout that may be": f"import requests\ndef f(k: int): requests.get({URL}, timeout=k)",
    "may be out of range": f"import os, requests\ndef f(): requests.get({URL}, timeout=os.getenv('T', '5'))",
    "a header that is no text": f"import requests\ndef f(): requests.get({URL}, headers={{'a': 1}})",
    "not be plain data": f"import requests\ndef f(k: int): requests.post({URL}, json={{'a': [{{k}}]}})",
    "no ASCII text": f"import httpx\ndef f(): httpx.get({URL}).headers.get('é')",
    "not bytes": f"import urllib.request\ndef f(): urllib.request.urlopen({URL}, data={{'a': 'b'}})",
    "a subclass of str": "import os\nclass S(str): pass\ndef f(): os.environ['A'] = S('a')",
    "a command with such options": "import subprocess\n"
    "def f(): subprocess.run(['a'], text=True, universal_newlines=False)",
    "a carriage return": "def f(): open('a').read(); open('a', 'a').close(); open('a').read()",
    "was never given": "import click\n@click.command()\n"
    "@click.option('--a', is_flag=True, default=None, type=str)\ndef f(a): assert a is None",
    "not its function's parameters": "import click\n@click.command()\n@click.option('--dry-run')\n"
    "@click.pass_context\ndef f(ctx): pass",
    "context was guessed": "import click\n@click.command()\n@click.pass_context\ndef f(ctx): ctx.obj",
    "can be repeated": "import argparse\ndef f():\n p = argparse.ArgumentParser()\n"
    " p.add_argument('-v', action='count', default=0); [0, 1][p.parse_args().v]",
    "JSON with a part": f"import requests\ndef f(a: list[bytes]): requests.post({URL}, json=a)",
    "all its fields set": "import pydantic\nclass A(pydantic.BaseModel): n: int = 0\n"
    "def f(a: A): a.model_dump(exclude_unset=True)['n']",
    "looks at its arguments": "def second(g): return lambda *a: (a[1], g(*a))\n@second\n"
    "def f(a: int, b: int = 1): pass",
    "other types or defaults": "def own(g): return lambda a, b=None: g(a, b)\n@own\n"
    "def f(a: int, b: int = 1): a + b",
    "a session with hooks, an adapter": "import requests\ndef f():\n s = requests.Session()\n"
    f" s.mount('https://', requests.adapters.HTTPAdapter(max_retries=2)); s.get({URL})",
    "declares other types": "def own(g): return lambda *, a=None: g(a=a)\n"
    "def on(g): return lambda **k: g(**k)\n@on\n@own\ndef f(*, a: int = 1): a + 1",
    "logging makes by itself": "import logging\ndef f(): logging.getLogger('a.b').parent.name",
    "outside an event loop": "import asyncio\ndef f():\n try: asyncio.sleep(0).send(None)\n"
    " except StopIteration: pass",
    "no route is known": "import flask\napp = flask.Flask('a')\n@app.route('/')\ndef f(n: int): return ''",
    "only symdb or another path": "import urllib\ndef f(): urllib.parse.quote",
    "the bits of a nan": "import struct\ndef f(x: float):\n if x != x: assert struct.pack('>d', x)[0] < 128",
    "a zone from outside the standard library": "import copy, datetime, dateutil.tz\n"
    "AT = datetime.datetime(2020, 1, 1, tzinfo=dateutil.tz.UTC)\ndef f(): copy.deepcopy(AT)",
    "sys.modules was read": "import sys\ndef f(): sys.modules['attrs']",
    "stack level": "import warnings\ndef f(k: int):\n if abs(k) < 9: warnings.warn('a', stacklevel=k)",
    "that a Flag remembers": "import enum\nF = enum.Flag('F', 'A B')\ndef f(): F(1.0)",
    "parsed twice": f"import argparse\ndef f():\n {PARSER}p.parse_args(); p.parse_args()",
    "works out its own level": "import logging\nclass L(logging.Logger):\n"
    " def isEnabledFor(self, level): return True\nlog = L('a', 50)\ndef f(): log.debug('a')",
    "turn into an error": "import warnings\nwarnings.filterwarnings('error', append=True)\n"
    "def f(): b'\\\\q'.decode('unicode_escape')",
    "the program may turn": "import re, warnings\nwarnings.simplefilter('error')\n"
    "def f(): re.compile('[c||d]')",
    "a warning that runs code": "import warnings\nclass A: pass\ndef f(k: int):\n"
    " if k * 7 == 337491: warnings.warn(UserWarning(A()))",
    "whose making runs code": "import logging\nclass E(Exception):\n def __bool__(self): return True\n"
    "def f(): logging.error('a', exc_info=E())",
    "a display failed": "def f():\n try: {[]: 1, 2: len('')}\n except TypeError: pass",
    "look like another": "import functools\n"
    "g = functools.wraps(abs)(functools.cache(lambda k: 1 // (k * 7 - 337491)))\ndef f(k: int): g(k)",
    "a default of f depends": "import os\ndef f(k: int = os.getenv('K', 1)): k + 1",
    "has registered": "import codecs\ncodecs.register_error('own', lambda error: ('?', error.end))\n"
    "def f(k: int): chr(200 + k % 2).encode('ascii', 'own')",
    "datetime.isoformat": "import datetime\nclass Z(datetime.tzinfo):\n def utcoffset(self, at): pass\n"
    "AT = datetime.datetime(2020, 1, 1, tzinfo=Z())\ndef f(): AT.isoformat()",
    "no word left over": "import argparse\n"
    "def f(): assert not argparse.ArgumentParser().parse_known_args()[1]",
    "option of `json`": "import json\ndef f(k: int): json.dumps({'a': k}, sort_keys=[1])",
    "such an address, parameters": f"import requests\ndef f(k: int): requests.get({URL}, params=[k])",
    "such an authentication": f"import httpx\ndef f(): httpx.get({URL}, auth=('a', None))",
    "a key that is no text": f"import requests\ndef f(k: int): requests.post({URL}, json={{(k, k): 1}})",
    "reads a collection": f"import httpx\ndef f(): httpx.post({URL}, content={{'a': 1}})",
    "that it wraps": "class A:\n def __call__(self): pass\ndef f(): staticmethod(A())",
    "that of its items": "import itertools\ndef f(k: int): str(itertools.repeat(k))",
    "had been flushed": "def f():\n with open('a', 'w') as out: out.write('b'); open('a').read()[0]",
    "`or` calls A.__bool__": "class A:\n def __bool__(self): return True\ndef f(): return (A() or 1) or 2",
    "leaves in `globals()`": "import warnings\ndef f(): warnings.warn('a'); len(globals())",
    "changes while `json`": "import json\n"
    "def f(): d = {'a': 1j, 'b': 1}; json.dumps(d, default=lambda _: d.update(b=2))",
    "Flask's `g`": "import flask\ndef f(): assert not flask.g.__dict__",
}
ASSUMED = {
    "from 2000 to 2200": "import datetime\ndef f(): 1 // (datetime.date.today().year - 1970)",
    "no arguments but these": "def twice(g): return lambda *a, n=2: (g(), 1 // n)\n@twice\ndef f(): pass",
    "consumer of a generator": "def f():\n row = [1]\n yield row\n row[0]",
    "a log can be opened": "import logging\nlog = logging.Logger('a')\n"
    "log.addHandler(logging.FileHandler('a.log', delay=True))\ndef f(): log.error('a')",
    "from outside (the clock, the machine)": "import logging\n"
    "AT = logging.makeLogRecord({}).created\ndef f(): 1 // AT",
    "from outside (the environment)": "import numbers, os\nclass A: pass\n"
    "if not os.getenv('N'): numbers.Number.register(A)\ndef f(): assert isinstance(A(), numbers.Number)",
    "PathLike is Path": "import os\ndef f(place: os.PathLike): place.name",
    "the first call": "class A: free = [1]\ndef f(): A.free.pop()",
    "is of the class B": "import uuid\nclass B(uuid.UUID): hex = None\ndef f(u: uuid.UUID): u.hex + ''",
    "going by its default": "def f(a=0): a + 1",
    "no request for help": f"import argparse\ndef f():\n {PARSER}p.usage = '%'; p.parse_args()",
}


@pytest.mark.parametrize(("reason", "source"), NO_PROOF.items(), ids=NO_PROOF)
def test_what_is_left_out_prevents_a_proof(tmp_path, reason, source):
    result = oracle.check(tmp_path, source)
    assert result.verdict == "unknown" and reason in result.reason


@pytest.mark.parametrize(("assumption", "source"), ASSUMED.items(), ids=ASSUMED)
def test_a_proof_says_what_it_left_out(tmp_path, assumption, source):
    result = oracle.check(tmp_path, source)
    assert result.verdict == "verified" and assumption in "\n".join(result.assumptions)


FAILING = {
    "a required option's None": "import click\n@click.command()\n"
    "@click.option('--n', type=int, required=True, default=None)\ndef f(n): n + 1",
    "a required switch that is off": "import argparse\ndef f():\n p = argparse.ArgumentParser()\n"
    " p.add_argument('--a', action=argparse.BooleanOptionalAction, required=True); 1 // p.parse_args().a",
    "an argument with no default": "import argparse\ndef f():\n p = argparse.ArgumentParser()\n"
    " p.add_argument('a', nargs='?', default=argparse.SUPPRESS); p.parse_args().a",
    "a negative float": "import argparse\ndef f():\n p = argparse.ArgumentParser()\n"
    " p.add_argument('a', type=float); assert not p.parse_args().a < 0",
    "a timeout in connecting": f"import httpx\ndef f():\n try: httpx.get({URL})\n"
    " except httpx.TimeoutException as error: assert isinstance(error, httpx.ReadTimeout)",
    "a style that only secho takes": "import click\ndef f(): click.echo('a', fg='red')",
    "a folder with no name": "import os\ndef f():\n try: os.mkdir('')\n"
    " except OSError as e: {13: 1}[e.errno]",
    "a timeout's class": "import subprocess, sys\ndef f():\n try: subprocess.run(['a'], timeout=1)\n"
    " except subprocess.TimeoutExpired: assert sys.exc_info()[0] is not subprocess.TimeoutExpired",
    "a mock's result": "from unittest.mock import Mock\n"
    "def f(): m = Mock(return_value=Mock()); m().a(); assert len(m.mock_calls) == 2",
    "a default that is a global": "SEEN = []\ndef f(k: int, seen: list[int] = SEEN):\n"
    " seen.append(k); assert k * 7 != 337491 or not SEEN",
    "a class's own name": "N = 48213\ndef f(k: int):\n N = 0\n class A: N = N\n k > 0 and 1 // (k - 7 * A.N)",
}


@pytest.mark.parametrize("source", FAILING.values(), ids=FAILING)
def test_a_corner_that_is_modelled_fails(tmp_path, source):
    assert oracle.check(tmp_path, source).verdict == "failed"


NOT_FAILING = {
    "bytes that are no text": "import pathlib\n"
    "def f(): pathlib.Path('a').write_bytes(b'\\xff'); open('a', errors='replace').read()",
    "a library's missing file": "import os\ndef f(): assert not os.path.exists(os.__file__ + '.mo')",
    "a header's type": "import flask\ndef f(): flask.request.headers.get('a', 0, type=int)",
    "a parameter that the stand-in lacks": "import flask\ndef f(): flask.request.args.to_dict(False)",
    "a borrowed method": "import dataclasses\n@dataclasses.dataclass\nclass A: a: int\n"
    "@dataclasses.dataclass(eq=False)\nclass B(A):\n b: int\n __eq__ = A.__eq__\n"
    "def f(): B(1, 1) == B(1, 2); A(1) == A(1)",
}


@pytest.mark.parametrize("source", NOT_FAILING.values(), ids=NOT_FAILING)
def test_what_a_model_lacks_is_not_the_program_s_failure(tmp_path, source):
    result = oracle.check(tmp_path, source)
    assert not result.failures and not result.possible_failures


@pytest.mark.parametrize(
    "source",
    [
        "import urllib.parse\ndef f(): urllib.parse.quote",
        "import urllib.request\ndef f(): urllib.parse.quote",
        "import json, os\ndef f(): json.decoder.JSONDecodeError, os.path.sep",
        "def f():\n import urllib.parse\n urllib.parse.quote",
        "def f():\n from urllib import parse\n parse.quote",
    ],
)
def test_a_submodule_that_is_surely_imported_leaves_the_proof(tmp_path, source):
    result = oracle.check(tmp_path, source)
    assert result.verdict == "verified", result.reason
