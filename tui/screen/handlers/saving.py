"""Bookmarks, state files, the clipboard and exports."""

from __future__ import annotations

import asyncio
import os
import time
from typing import TYPE_CHECKING

from svm.debugger.views import Answer, Position
from svm.files import STATE_SUFFIX
from tui.backend.protocol import Command, Update
from tui.screen.dialogs.answers import answer_sheet
from tui.screen.dialogs.browser import Browser
from tui.screen.dialogs.chooser import Choice, Chooser, menu
from tui.screen.dialogs.form import Form, Question
from tui.text import printable

if TYPE_CHECKING:
    from tui.screen.workbench import Workbench

_WRITES = ("bookmark", "save", "save_bookmarks", "export", "toggle_breakpoint", "set_breakpoint", "set_theme")
_WRITE_WAIT_SECONDS = 5


async def bookmark(ui: Workbench) -> None:
    assert ui.view is not None
    position = ui.view.position
    question = Question("Note", ui.view.note or "", "optional", required=False)
    if answers := await ui.ask(Form("Bookmark this state", [question], verb="bookmark")):
        _return_to(ui, position)
        ui.send("bookmark", *answers)


def _return_to(ui: Workbench, position: Position) -> None:
    """A run may have moved the selection while the dialog was open."""
    if ui.view and ui.view.position != position:
        ui.send("select", position)


async def save(ui: Workbench) -> None:
    suggested = await ui.request("suggest_path")
    if suggested.answer is None or ui.view is None:
        ui.report(suggested)
        return
    position = ui.view.position
    path, note, error = suggested.answer.text, ui.view.note or "", ""
    while True:
        questions = [Question("File", path), Question("Note", note, "optional", required=False)]
        answers = await ui.ask(Form("Save this state", questions, verb="save", error=error))
        if answers is None:
            return
        path, note = answers
        # `symdb FILE` and the browser know a state file by its name.
        path += "" if path.lower().endswith(".json") else STATE_SUFFIX
        _return_to(ui, position)
        update = await _write(ui, path, "save", os.path.expanduser(path), note)
        if update and not update.problem:
            ui.report(update)
            return
        error = update.problem.message if update and update.problem else ""


async def _write(ui: Workbench, path: str, command: Command, *args: str) -> Update | None:
    """Send a command that writes `path`. Gives nothing if the user keeps the file that is there."""
    update = await ui.request(command, *args, False)
    if not (update.problem and update.problem.exists):
        return update
    choices = menu({"Keep it, and choose another name": False, "Replace it": True})
    if await ui.ask(Chooser("Replace the file?", choices, intro=f"{path} is there already.")):
        return await ui.request(command, *args, True)
    return None


async def save_bookmarks(ui: Workbench) -> bool:
    answers = await ui.ask(Form("Save every bookmark", [Question("Folder", ".")], verb="save"))
    if answers is None:
        return False
    update = await ui.request("save_bookmarks", os.path.expanduser(answers[0]))
    ui.report(update)
    return update.problem is None


async def _writes_ended(ui: Workbench) -> None:
    """A quick typist's last bookmark or save may be under way. A stuck engine must not keep them here."""
    deadline = time.monotonic() + _WRITE_WAIT_SECONDS
    while time.monotonic() < deadline and any(command in _WRITES for command, _ in ui.unanswered.values()):
        await asyncio.sleep(0.01)


async def may_discard(ui: Workbench, verb: str) -> bool:
    """Whether to go on, if that would lose bookmarks."""
    await _writes_ended(ui)
    count = ui.view.unsaved_bookmarks if ui.view else 0
    if not count:
        return True
    choices = [
        Choice([(f"Save the bookmarks, then {verb}", "")], "save"),
        Choice([(f"{verb.capitalize()} without saving", "")], "discard"),
        Choice([("Stay", "")], "stay"),
    ]
    intro = "1 bookmark is not saved." if count == 1 else f"{count} bookmarks are not saved."
    chosen = await ui.ask(Chooser(f"{verb.capitalize()}?", choices, intro=intro))
    return chosen == "discard" or (chosen == "save" and await save_bookmarks(ui))


async def load(ui: Workbench) -> None:
    if paths := await ui.ask(Browser(".", ui.request)):
        ui.send("load", paths)


async def copy(ui: Workbench) -> None:
    kinds = {"The call": "call", "The constraints": "constraints", "The constraints as SMT-LIB": "smtlib"}
    if kind := await ui.ask(Chooser("Copy", menu(kinds), verb="copy")):
        await _to_clipboard(ui, await ui.request("copy", kind))


async def _to_clipboard(ui: Workbench, update: Update) -> None:
    """Some terminals ignore the request to copy and none says so, so the text is shown too."""
    if update.answer and update.answer.text:
        ui.app.copy_to_clipboard(printable(update.answer.text, keep="\n\t"))
        await ui.ask(answer_sheet(Answer("Copied to the clipboard", text=update.answer.text), "", "text"))
    else:
        ui.report(update)


async def export(ui: Workbench) -> None:
    formats = menu({"Mermaid": ("mermaid", "tree.mmd"), "Graphviz DOT": ("dot", "tree.dot")})
    chosen = await ui.ask(Chooser("Export the tree", formats))
    if chosen is None:
        return
    (form, path), error = chosen, ""
    while True:
        question = Question("File", path, "leave empty to copy it", required=False)
        answers = await ui.ask(Form("Export the tree", [question], verb="export", error=error))
        if answers is None:
            return
        if not (path := answers[0]):
            await _to_clipboard(ui, await ui.request("export", form))
            return
        update = await _write(ui, path, "export", form, os.path.expanduser(path))
        if update and not update.problem:
            ui.report(update)
            return
        error = update.problem.message if update and update.problem else ""


async def leave(ui: Workbench) -> None:
    if ui.quitting:
        return
    ui.quitting = True
    if await may_discard(ui, "quit"):
        ui.app.exit()
    ui.quitting = False
