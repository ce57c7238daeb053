"""`symdb record`, and what the other commands make of its records."""

import datetime
import json
import os
import shutil
import subprocess
import sys

import pytest

from symdb_recorder.secrets import without_secrets
from symdb_recorder.values import Encoder
from tests.tui.cli.running import symdb_process, write

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
STOCK = """
import json, os, requests

class Shelf:
    def __init__(self, source):
        self.size = source()

    def share(self, goods):
        return goods // self.size

def weeks_left(path, item):
    with open(path) as file:
        stock = json.load(file)
    if item not in stock:
        return None
    answer = requests.get(os.environ["SALES_URL"], params={"key": os.environ.get("API_TOKEN")})
    return stock[item] // answer.json().get("per_week", 1)

def tag(thing):
    return thing
"""
TESTS = """
import http.server, os, subprocess, sys, threading
import stock

class Sales(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"per_week": 5}')

def test_weeks_left(tmp_path, monkeypatch):
    server = http.server.HTTPServer(("127.0.0.1", 0), Sales)
    threading.Thread(target=server.handle_request, daemon=True).start()
    monkeypatch.setenv("SALES_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "stock.json").write_text('{"tea": 20}')
    assert stock.weeks_left(str(tmp_path / "stock.json"), "tea") == 4

def test_shelf():
    assert stock.Shelf(lambda: 2).share(6) == 3

def test_in_another_process():
    code = "import os, stock; stock.tag(os.environ['API_TOKEN'].encode())"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=os.path.dirname(stock.__file__))
"""
SECRET = "hunter2hunter2"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    write(folder / "pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['src']\n")
    write(folder / "src/stock.py", STOCK)
    write(folder / "tests/test_stock.py", TESTS)
    ran = symdb_process(
        "record", "--", *PYTEST, "-n", "1", cwd=folder, env=os.environ | {"API_TOKEN": SECRET}
    )
    assert ran.status == 0 and "3 passed" in ran.out, ran
    return folder


@pytest.fixture
def project(recorded, tmp_path):
    return shutil.copytree(recorded, tmp_path / "project")


def checked(project, function, *options):
    ran = symdb_process("check", f"src/stock.py::{function}", "--json", *options, cwd=project)
    return ran.json["results"][0]


def test_from_an_untyped_project_to_a_test_of_its_bug(project):
    result = checked(project, "weeks_left", "--save", "states", "--timeout", 30)
    (failure,) = result["failures"]
    assert (failure["kind"], failure["rank"], failure["confirmed"]) == ("ZeroDivisionError", "ordinary", True)
    assert any('{"per_week": 0}' in words for words in failure["outside"])

    symdb_process("tests", "src/stock.py::weeks_left", "-o", "test_found.py", "--timeout", 3, cwd=project)
    shutil.rmtree(project / ".symdb")
    (replayed,) = symdb_process("replay", failure["state_file"], "--json", cwd=project).json["results"]
    assert (replayed["status"], replayed["path"]["confirmed"]) == ("same", True)

    def run_the_test():
        command = [*PYTEST, "test_found.py", "-k", "zero_division"]
        return subprocess.run(command, cwd=project, capture_output=True, text=True).stdout

    assert "1 xfailed" in run_the_test()
    write(project / "src/stock.py", STOCK.replace('answer.json().get("per_week", 1)', "7"))
    assert "XPASS(strict)" in run_the_test()


def test_a_subprocess_is_followed_and_no_secret_is_kept(project):
    assert "thing is bytes, going by recorded calls" in checked(project, "tag")["assumptions"]
    kept = [file.read_text() for file in (project / ".symdb").rglob("*") if file.is_file()]
    assert "*\n" in kept and not any(SECRET in text for text in kept)


@pytest.mark.parametrize(
    "text",
    [f"[a]\ntoken = {SECRET}", f'{{"password": "{SECRET}"}}', f"Bearer {SECRET}", f"db://me:{SECRET}@host"],
)
def test_what_a_text_names_as_a_secret_is_masked(text):
    assert without_secrets(text) == text.replace(SECRET, "aaaaaa1aaaaaa1").replace("me:", "aa:")


def test_a_recorded_object_is_a_template(project):
    (failure,) = checked(project, "Shelf.share")["failures"]
    assert (failure["kind"], failure["confirmed"]) == ("ZeroDivisionError", True)


@pytest.mark.parametrize(
    ("file", "change", "note"),
    [
        ("src/stock.py", lambda text: text.replace("thing", "other"), "is stale"),
        (".symdb/calls/src/stock.py.json", lambda text: text[:50], "stock.py.json"),
        (".symdb/calls/src/stock.py.json", lambda text: text.replace('"_"', '"a"'), "damaged"),
        (".symdb/setup.json", lambda text: json.dumps({"version": 99}), "newer symdb"),
    ],
)
def test_a_stale_or_broken_record_is_skipped_with_a_note(project, file, change, note):
    (project / file).write_text(change((project / file).read_text()))
    result = checked(project, "tag")
    assert result["verdict"] == "verified" and note in " ".join(result["notes"])


def test_the_status_and_the_output_are_the_commands_own(tmp_path):
    write(tmp_path / "main.py", "def f(n): return n\nprint(f(__name__))\nraise SystemExit(7)\n")
    ran = symdb_process("record", "--", sys.executable, "main.py", cwd=tmp_path)
    assert (ran.status, ran.out) == (7, "__main__\n") and "1 call" in ran.err
    ran = symdb_process("record", "--", "no-such-program", cwd=tmp_path)
    assert ran.status == 2 and "cannot run no-such-program" in ran.err


def test_a_frozen_date_is_recorded_as_a_date():
    frozen = type("FakeDate", (datetime.date,), {"__module__": "freezegun.api"})
    encoder = Encoder((), lambda module: True)
    node = encoder.objects[encoder.encode(frozen(2020, 1, 2))["id"]]
    assert (node["_"], node["class"]["module"], node["class"]["name"]) == ("new", "datetime", "date")
