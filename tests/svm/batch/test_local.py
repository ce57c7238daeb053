import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from svm import api
from svm.batch import function_run, limits, local
from svm.batch.check_jobs import check_part
from svm.batch.jobs import Job
from svm.batch.single import NoAnswer, in_worker
from svm.engine.engine import Engine
from svm.errors import InputError
from svm.options import Target
from tests.tui.cli.running import branches, symdb, wait_until, write


def test_a_worker_that_ignores_signals_is_killed_and_its_notes_are_kept(monkeypatch):
    monkeypatch.setattr(local, "_SECONDS_TO_STOP", 0.1)

    def stuck(channel):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        channel.note(os.getpid())
        channel.allow(0.1)
        time.sleep(1000)

    notes = []
    with pytest.raises(NoAnswer, match="hung"):
        in_worker("f", stuck, 60, notes.append)
    with pytest.raises(ProcessLookupError):
        os.kill(notes[0], 0)


def test_errors_cross_as_messages(monkeypatch):
    monkeypatch.delenv("SYMDB_DEBUG", raising=False)
    with pytest.raises(InputError, match="did you mean dfs"):
        in_worker("f", lambda _: api.make_selector("dsf"), 60)
    with pytest.raises(NoAnswer, match=r"internal error \(ZeroDivisionError"):
        in_worker("f", lambda _: 1 // 0, 60)
    with pytest.raises(NoAnswer, match="internal error"):
        in_worker("f", lambda _: lambda: "does not pickle", 60)


def test_a_worker_is_used_again_and_large_answers_arrive_whole():
    with closing(local.LocalExecutor()) as executor:
        executor.submit(Job(lambda _: "x" * 3_000_000, seconds=60))
        executor.submit(Job(getattr, "__class__", seconds=60))
        first = wait_until(lambda: executor.events(1))
        assert (first[0].kind, len(first[0].value)) == ("done", 3_000_000)
        assert wait_until(lambda: executor.events(1))[0].kind == "done"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a process on SIGIO")
def test_a_worker_dies_with_its_parent():
    script = (
        "import os, time; from svm.batch.single import in_worker;"
        "in_worker('f', lambda c: (c.note(os.getpid()), time.sleep(200)), 200, lambda n: print(n))"
    )
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE) as parent:
        status = Path(f"/proc/{int(parent.stdout.readline())}/stat")
        parent.kill()

    def gone():
        try:
            return status.read_text().split()[2] == "Z"
        except OSError:
            return True

    assert wait_until(gone)


def dying_part(channel, target, settings, shared):
    """Dies once for each line of the file `deaths`, on the function in `victim.oox`."""
    deaths = Path("deaths").read_text()
    if target == Target("victim.oox", "Main.main") and deaths:
        Path("deaths").write_text(deaths[1:])
        os.kill(os.getpid(), signal.SIGKILL)
    return check_part(channel, target, settings, shared)


@pytest.mark.parametrize(("deaths", "verdict"), [(1, "verified"), (2, "unknown")])
def test_a_dying_worker_costs_a_retry_and_then_only_its_own_function(tmp_path, monkeypatch, deaths, verdict):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(function_run, "check_part", dying_part)
    Path("deaths").write_text("\n" * deaths)
    files = [write(name, branches(2)) for name in ("victim.oox", "other.oox")]
    victim, other = symdb("check", *files, "--json", "--jobs", "2").json["results"]
    assert (victim["verdict"], other["verdict"]) == (verdict, "verified")
    assert ("died" in victim["reason"]) == (verdict == "unknown")


@pytest.mark.parametrize(
    ("ending", "verdict"), [("assert s >= 0;", "verified"), ("assert s != 1365;", "failed")]
)
def test_a_split_function_has_each_path_once(tmp_path, monkeypatch, ending, verdict):
    parts = []
    combine = function_run.combine
    monkeypatch.setattr(function_run, "combine", lambda *given: parts.extend(given[0]) or combine(*given))
    monkeypatch.setattr("svm.engine.engine._TICK_SECONDS", 0.005)
    file = write(tmp_path / "wide.oox", branches(11, ending))
    [result] = symdb("check", file, "--json", "--all", "--jobs", "3", "--timeout", "200").json["results"]
    assert (result["verdict"], result["paths"]) == (verdict, 2**11)
    assert len(parts) > 1


@pytest.fixture
def stuck_after_a_failure(tmp_path, monkeypatch):
    """A program, and an engine that hangs as if in C once it has seen that program's failure."""
    deliver = Engine._deliver

    def deliver_or_hang(engine, scenario, state):
        if getattr(engine, "has_failed", False):
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            time.sleep(1000)
        engine.has_failed = getattr(state, "outcome", [None])[0] == "failed"
        return deliver(engine, scenario, state)

    monkeypatch.setattr(Engine, "_deliver", deliver_or_hang)
    monkeypatch.setattr(local, "_SECONDS_TO_STOP", 0.1)
    monkeypatch.setattr(limits, "_GRACE_SECONDS", -57.0)
    return write(tmp_path / "a.oox", branches(3).replace("int s := 0;", "int s := 0; assert a0 != 0;"))


def test_a_killed_check_keeps_its_failure(stuck_after_a_failure):
    ran = symdb("check", stuck_after_a_failure, "--all", "--json", "--timeout", "60")
    assert (ran.status, ran.verdicts) == (1, {"Main.main": "failed"})


def test_killed_paths_are_kept(stuck_after_a_failure):
    ran = symdb("paths", stuck_after_a_failure, "--json", "--timeout", "60")
    assert (ran.status, ran.json["complete"], ran.json["paths"][-1]["outcome"]) == (0, False, "failed")
    assert "it hung" in ran.json["reason"]
