"""A real scheduler and real workers on loopback. The sources are deleted once they have been packed."""

import os
import shutil
import subprocess
import sys
import threading
import zipfile
from io import BytesIO

import pytest

from svm.batch.shipping import pack
from tests.tui.cli.running import branches, symdb, symdb_process, write

distributed = pytest.importorskip("distributed")
from svm.batch import cluster as cluster_module  # noqa: E402


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its own process holds the scheduler, since other tests fork this one."""
    home = tmp_path_factory.mktemp("cluster")
    script = (
        "import sys, distributed;"
        "c = distributed.LocalCluster(n_workers=0, host='127.0.0.1', dashboard_address=None);"
        "print(c.scheduler_address, flush=True); sys.stdin.read()"
    )
    quiet = {"cwd": home, "stderr": subprocess.DEVNULL}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes, **quiet)]
    address = processes[0].stdout.readline().strip()
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
    worker += ["--no-nanny", "--no-dashboard", "--nthreads", "2", "--local-directory", str(home)]

    def add_worker():
        processes.append(subprocess.Popen(worker, **quiet))

    add_worker()
    yield address, processes, add_worker
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.slow
def test_sources_are_shipped(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("app/pkg/__init__.py", "")
    write("app/pkg/limits.py", "LIMIT = 7\n")
    write("app/pkg/use.py", "from .limits import LIMIT\ndef f(x: int):\n    assert x != LIMIT\n")
    wide = write(tmp_path / "app/wide.oox", branches(12))

    def pack_and_delete(locations):
        archive = pack(locations)
        shutil.rmtree("app")
        return archive

    monkeypatch.setattr(cluster_module, "pack", pack_and_delete)
    arguments = ["--scheduler", cluster[0], "--json", "--save", "out", "--timeout", "200"]
    found, wide_result = symdb("check", "app/pkg", wide, *arguments).json["results"]
    [failure] = found["failures"]
    assert (failure["call"], failure["confirmed"]) == ("f(7)", True)
    assert os.path.abspath(failure["file"]) == str(tmp_path / "app/pkg/use.py")
    assert "app/pkg/use.py::f" in symdb("show", failure["state_file"]).out
    assert (wide_result["target"], wide_result["verdict"]) == (f"{wide}::Main.main", "verified")
    assert wide_result["paths"] == 2**12


@pytest.mark.slow
def test_a_dying_worker_costs_a_retry(cluster, tmp_path, monkeypatch):
    address, processes, add_worker = cluster
    killed = threading.Event()

    def kill_once_busy(progress, text):
        if text.endswith("paths") and not text.endswith(" 0 paths") and not killed.is_set():
            killed.set()
            processes[-1].kill()
            add_worker()

    monkeypatch.setattr("tui.cli.output.Progress.show", kill_once_busy)
    file = write(tmp_path / "wide.oox", branches(12))
    [result] = symdb("check", file, "--scheduler", address, "--json", "--timeout", "200").json["results"]
    assert killed.is_set()
    assert (result["verdict"], result["paths"]) == ("verified", 2**12)


def test_a_bad_address(tmp_path):
    ran = symdb_process("check", write(tmp_path / "a.oox", branches(1)), "--scheduler", "nothing://127.0.0.1")
    assert ran.status == 2 and "cannot reach a Dask scheduler" in ran.err


def test_only_sources_and_package_data_are_packed(tmp_path):
    shipped = ["pyproject.toml", "src/pkg/__init__.py", "src/pkg/table.csv", "lib/Base.sol"]
    for name in [*shipped, ".env", "notes.txt", "env/pyvenv.cfg", "env/x.py", ".git/y.py"]:
        write(tmp_path / name, "")
    names = zipfile.ZipFile(BytesIO(pack([str(tmp_path / "src/pkg/__init__.py")]))).namelist()
    assert {f"/{name}" for name in names} == {str(tmp_path / name) for name in shipped}
