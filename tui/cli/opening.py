"""Opens the debugger on a real call: a failing test's, a crashed script's or a recorded one."""

from __future__ import annotations

import os
import shlex
import tempfile
from pathlib import Path
from typing import Any

import platformdirs

from serialization import state_file
from svm.batch.start_job import start_on_record, start_on_report
from svm.engine.report import PathReport
from svm.environments import VARIABLE, environment_for, setting_for
from svm.errors import InputError
from svm.files import STATE_SUFFIX
from svm.languages.python.starting.choosing import Start
from svm.options import Options, Target
from tui.backend.protocol import MAX_MEBIBYTES
from tui.cli.output import has_terminal, warn
from tui.cli.saving import StateFolder


def debug_report(report: dict[str, Any]) -> None:
    """`report` is what the recorder wrote of a failure."""
    if not report["calls"]:
        raise InputError(
            f"nothing to debug: no call of a function under {report['root']} led to this failure;"
            " tests, installed packages and nested functions do not count"
        )
    os.environ[VARIABLE] = setting_for(report["python"])
    try:
        _debug(start_on_report(report))
    finally:
        del os.environ[VARIABLE]


def debug_recorded(
    target: str, number: int, options: Options, strategy: str | None, seed: int, max_memory: int
) -> None:
    _debug(start_on_record(Target.parse(target), number, options), strategy, seed, max_memory)


def _debug(start: Start, strategy: str | None = None, seed: int = 0, max_memory: int = MAX_MEBIBYTES) -> None:
    for remark in start.remarks:
        warn(remark)
    if not has_terminal():
        _save_for_later(start)
        return
    from tui.screen.launch import launch

    with tempfile.TemporaryDirectory(prefix="symdb-") as folder:
        file = os.path.join(folder, f"call{STATE_SUFFIX}")
        state_file.save(file, start.saved)
        launch([file], Options(), strategy=strategy, seed=seed, max_memory=max_memory)


def _save_for_later(start: Start) -> None:
    """In the user's state folder, since pytest would collect a state that lay in the project."""
    saved, folder = start.saved, platformdirs.user_state_path("symdb") / "calls"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = StateFolder(str(folder)).add(PathReport(outcome=saved.outcome), saved).state_file
    if file is not None:
        environment = environment_for(Path(saved.target.location).absolute().parent)
        command = ["symdb", file, *(["--python", environment.python] if environment else [])]
        warn(f"the debugger needs a terminal; to open {saved.target.function}, run:\n{shlex.join(command)}")
