"""Runs the cases as pytest will: in order, in a new interpreter, with other hash seeds, and elsewhere.

A check that comes out differently there would make a flaky test, so it is left out.
"""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from attrs import evolve

from svm.confinement import kernel, process
from svm.languages.python.export.elsewhere import load_elsewhere
from svm.languages.python.export.recording import Recorder
from svm.languages.python.host import runner
from svm.languages.python.host.child import ChildStopped, in_child
from svm.languages.python.host.importer import load_module
from svm.options import Options
from svm.starting import module_command

if TYPE_CHECKING:
    from svm.languages.python.export.cases import Case

SECONDS = 20.0
_SECONDS_IN_ALL = 90.0
_SEEDS, _SEEDS_IF_INEXACT = 2, 8
_SAME_IN_EVERY_RUN = ("opening", "setup", "call", "error")


def steady(location: str, cases: Sequence[Case]) -> tuple[list[Case], bool]:
    """The cases with the checks that always hold, and whether each needs its module imported afresh."""
    kept = _rehearsed(location, cases, reloads=False)
    if _weight(kept) < _weight(cases):
        reloaded = _rehearsed(location, cases, reloads=True)
        if _weight(reloaded) > _weight(kept):
            return reloaded, True
    return kept, False


def _weight(cases: Sequence[Case]) -> int:
    return sum(1 + len(case.record["checks"]) for case in cases)


def _rehearsed(location: str, cases: Sequence[Case], reloads: bool) -> list[Case]:
    kept = dict(enumerate(cases))
    for seed in range(_SEEDS if all(case.is_exact for case in cases) else _SEEDS_IF_INEXACT):
        # Running backwards, and once twice over, shows the cases that depend on what ran before them.
        order = sorted(kept, reverse=seed % 2 == 1)
        if seed == 1:
            order *= 2
        records = _in_new_interpreter(location, [cases[position].graph for position in order], reloads, seed)
        for position, record in zip(order, records, strict=True):
            case = kept.get(position)
            if case is None:
                continue
            ours: Any = case.record
            checks = [check for check in ours["checks"] if record and check in record["checks"]]
            is_same = record and all(record[part] == ours[part] for part in _SAME_IN_EVERY_RUN)
            if is_same and (checks or ours["error"]):
                kept[position] = evolve(case, record=ours | {"checks": checks})
            else:
                del kept[position]
    return list(kept.values())


def _in_new_interpreter(location: str, graphs: list[Any], reloads: bool, seed: int) -> list[Any]:
    request = json.dumps({"location": location, "graphs": graphs, "reloads": reloads, "elsewhere": seed == 1})
    command = module_command(__name__)
    environment = {**os.environ, "PYTHONHASHSEED": str(seed + 1)}
    try:
        # In its own session it is spared by Ctrl-C, after which the cases found so far are still rehearsed.
        done = subprocess.run(
            command,
            input=request,
            env=environment,
            capture_output=True,
            text=True,
            check=True,
            timeout=_SECONDS_IN_ALL,
            start_new_session=True,
        )
    except subprocess.SubprocessError:
        return [None] * len(graphs)
    records: list[Any] = json.loads(done.stdout)
    return records


def _serve() -> None:
    if sys.platform == "linux":
        kernel.die_with_parent()
    process.declare_disposable()
    request = json.load(sys.stdin)
    loaded = (load_elsewhere if request["elsewhere"] else load_module)(request["location"])
    # Writing a script may import an adapter, which is out of reach among another environment's modules.
    scripts = [runner.script_of(loaded, graph) for graph in request["graphs"]]

    def job(refusals: list[str]) -> list[Any]:
        records = []
        with loaded.world.active():
            for graph, script in zip(request["graphs"], scripts, strict=True):
                if request["reloads"]:
                    importlib.reload(loaded.module)
                recorder = Recorder(loaded, graph, traces=False)
                run = runner.execute(loaded, script, Options(), recorder)
                records.append(None if refusals else run.details)
                refusals.clear()
        return records

    try:
        json.dump(in_child(job, SECONDS), sys.stdout)
    except ChildStopped:
        sys.exit(1)


if __name__ == "__main__":
    _serve()
