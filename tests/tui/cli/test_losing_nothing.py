"""A run that was stopped, or that did nothing, never passes for a whole one and loses nothing."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from svm import files
from svm.batch import interrupt, tests_job
from tests.tui.cli.running import PATIENCE, SYMDB, branches, symdb, write

pytestmark = pytest.mark.usefixtures("project")


def signal_at_first_event(monkeypatch, number, is_wanted):
    """Send this process a signal twice, as `timeout` does, once a worker has sent a wanted note."""
    from svm.batch.local import LocalExecutor

    events, sent = LocalExecutor.events, []

    def watched(self, timeout):
        found = events(self, timeout)
        if not sent and any(event.kind == "note" and is_wanted(event.value) for event in found):
            for _ in range(1 if number == signal.SIGINT else 2):
                sent.append(signal.raise_signal(number))
        return found

    monkeypatch.setattr(LocalExecutor, "events", watched)


def test_a_check_of_nothing_does_not_pass():
    write("broken/one.py", "import no_such_module\n")
    write("tool", "def f(n: int): return 1 // n\n")
    for target in ("broken", "tool"):
        ran = symdb("check", target)
        assert ran.status == 3 and "no function was checked" in ran.err


def test_sigterm_saves_and_prints_the_paths_so_far(monkeypatch):
    write("long.oox", branches(30))
    signal_at_first_event(monkeypatch, signal.SIGTERM, lambda note: isinstance(note, tuple))
    ran = symdb("paths", "long.oox", "--save", "out", "--json", "--timeout", "500")
    assert (ran.status, ran.json["complete"]) == (143, False)
    assert len(os.listdir("out")) == len(ran.json["paths"]) > 0


def test_an_interrupted_junit_report_has_an_error(monkeypatch):
    write("long.oox", branches(30))
    signal_at_first_event(monkeypatch, signal.SIGHUP, lambda note: True)
    earlier = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup, symdb would leave it ignored.
    try:
        ran = symdb("check", "long.oox", "--format", "junit", "--timeout", "500")
    finally:
        signal.signal(signal.SIGHUP, earlier)
    errors = [each.get("message") for each in ElementTree.fromstring(ran.out).iter("error")]
    assert ran.status == 129 and any("interrupted after" in message for message in errors)


def test_interrupted_ranges_are_printed(monkeypatch):
    write("long.oox", branches(22))
    signal_at_first_event(monkeypatch, signal.SIGINT, lambda note: True)
    ran = symdb("ranges", "long.oox", "--json", "--timeout", "500")
    assert (ran.status, ran.json["complete"]) == (130, False)


def test_an_interrupted_export_keeps_the_whole_file(monkeypatch):
    write("two.py", "def f(n: int): return n\ndef g(n: int): return -n\n")
    assert symdb("tests", "two.py", "-o", "test_two.py").status == 0
    whole, analyse = Path("test_two.py").read_text(), tests_job.analyse

    def then_interrupt(*arguments):
        found = analyse(*arguments)
        interrupt.press(signal.SIGINT)
        return found

    monkeypatch.setattr(tests_job, "analyse", then_interrupt)
    ran = symdb("tests", "two.py", "-o", "test_two.py")
    assert (ran.status, Path("test_two.py").read_text()) == (130, whole) and "left as it was" in ran.err


def test_a_failure_with_a_long_input_is_exported_saved_and_replayed():
    write("big.py", "def f(xs: list[int]):\n    assert len(xs) < 3000\n")
    assert symdb("tests", "big.py", "--json").json["xfails"] == 1
    (failure,) = symdb("check", "big.py", "--save", "out", "--json").json["results"][0]["failures"]
    assert failure["call"] == "f([0] * 3000)"
    assert len(json.loads(Path(failure["state_file"]).read_text())["symdb"]["witness"]["values"]) < 10
    assert symdb("replay", "out", "--json").json["results"][0]["status"] == "same"


def test_a_state_that_could_not_be_made_is_reported(monkeypatch):
    def exhausted(*arguments, **keywords):
        raise MemoryError

    monkeypatch.setattr("svm.engine.capture.capture", exhausted)
    ran = symdb("check", "shop.py::share", "--save", "out", "--json")
    assert (ran.status, ran.verdicts) == (2, {"share": "failed"}) and "was not saved" in ran.err


def test_json_that_is_cut_short_does_not_pass():
    with open("out.json", "w") as out:
        done = subprocess.run(
            [*SYMDB, "paths", "shop.py::clamp", "--json"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            timeout=PATIENCE,
        )
    assert done.returncode == 2 and b"too large" in done.stderr


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux has files without names")
def test_a_file_has_no_name_while_it_is_written(monkeypatch):
    os.mkdir("out")
    listings = []
    monkeypatch.setattr(os, "fsync", lambda _: listings.append(os.listdir("out")))
    files.write_text("out/one", "text")
    assert listings == [[], ["one"]]


def test_states_of_one_function_share_a_worker(monkeypatch):
    symdb("paths", "shop.py::clamp", "--save", "out")
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    results = symdb("replay", "out", "--json").json["results"]
    assert len(forks) == 1 and [each["status"] for each in results] == ["same"] * len(os.listdir("out"))
