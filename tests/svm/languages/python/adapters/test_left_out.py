"""Each function fails on some real call. Either it has no proof, or the proof rules that call out."""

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
    "Flask's `g`": "import flask\ndef f(): assert not flask.g.__dict__",
}
ASSUMED = {
    "from 2000 to 2200": "import datetime\ndef f(): 1 // (datetime.date.today().year - 1970)",
    "no arguments but these": "def twice(g): return lambda *a, n=2: (g(), 1 // n)\n@twice\ndef f(): pass",
    "consumer of a generator": "def f():\n row = [1]\n yield row\n row[0]",
    "a log can be opened": "import logging\nlog = logging.Logger('a')\n"
    "log.addHandler(logging.FileHandler('a.log', delay=True))\ndef f(): log.error('a')",
    "the first call": "class A: free = [1]\ndef f(): A.free.pop()",
    "is of the class B": "import uuid\nclass B(uuid.UUID): hex = None\ndef f(u: uuid.UUID): u.hex + ''",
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
