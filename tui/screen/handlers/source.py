"""The project's files: opening one, searching it, and editing it."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import PurePath
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from svm.debugger import commands
from tui.screen.dialogs.chooser import Choice, Chooser
from tui.screen.dialogs.form import Form, Question

if TYPE_CHECKING:
    from tui.screen.workbench import Workbench

_PLACES = {
    **dict.fromkeys(("code", "codium", "cursor"), ("--wait", "--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed"), ("--wait", "{file}:{line}")),
    "hx": ("{file}:{line}",),
}
"""The arguments of the editors that do not take `+LINE FILE`."""


async def open_file(ui: Workbench) -> None:
    update = await ui.request(commands.project_files())
    if update.answer is None:
        ui.report(update)
        return
    choices = [Choice([(item.text, "")], item.file) for item in update.answer.items]
    if file := await ui.ask(Chooser("Open a file", choices, kind="large", verb="open", search="search")):
        ui.send(commands.show_source(file, 1))
        ui.desk.activate(ui.desk.source)


async def search(ui: Workbench) -> None:
    question = Question("Find", ui.desk.source.searched, "text in this file")
    if answers := await ui.ask(Form("Search the source", [question], verb="find")):
        ui.desk.source.searched = answers[0]
        search_again(ui)


def search_again(ui: Workbench) -> None:
    source = ui.desk.source
    if not source.find_next():
        ui.message.say(f"No line has {source.searched}" if source.searched else "Nothing to search for")


def edit(ui: Workbench) -> None:
    file, line = ui.desk.source.place
    file = os.path.abspath(file)
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
        if not editor:
            raise ValueError("set $EDITOR to the editor's command")
        place = _PLACES.get(PurePath(editor[0]).name, ("+{line}", "{file}"))
        before = os.stat(file).st_mtime_ns
        with ui.app.suspend():
            failure = _run([*editor, *(part.format(file=file, line=line) for part in place)])
        if failure is not None:
            raise failure
        is_edited = os.stat(file).st_mtime_ns != before
    except (OSError, ValueError, SuspendNotSupported) as error:
        ui.message.say(f"Cannot edit: {error}", error=True)
        return
    if is_edited:
        ui.send(commands.reload())


def _run(command: list[str]) -> OSError | None:
    """An exception must not leave `suspend`, which would then never take the terminal back."""
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return error
    return None
