"""Bookmarks, state files, the clipboard and exports."""

from __future__ import annotations

import asyncio
import os
import time
from typing import TYPE_CHECKING

from svm.debugger import commands
from svm.debugger.command_types import Invocation, Trait
from svm.debugger.commands import TreeFormat
from svm.debugger.views import Answer, Position
from svm.files import STATE_SUFFIX
from tui.backend.protocol import Update
from tui.screen.dialogs.answers import answer_sheet
from tui.screen.dialogs.browser import Browser
from tui.screen.dialogs.chooser import Choice, Chooser, menu
from tui.screen.dialogs.form import Form, Question
from tui.text import printable

if TYPE_CHECKING:
    from tui.screen.workbench import Workbench

_WRITE_WAIT_SECONDS = 5


async def bookmark(ui: Workbench) -> None:
    assert ui.view is not None
    position = ui.view.position
    question = Question("Note", ui.view.note or "", "optional", required=False)
    if answers := await ui.ask(Form("Bookmark this state", [question], verb="bookmark")):
        _return_to(ui, position)
        ui.send(commands.bookmark(answers[0]))


def _return_to(ui: Workbench, position: Position) -> None:
    """Select the state again, since a run may have moved the selection while a dialog was open."""
    if ui.view and ui.view.position != position:
        ui.send(commands.select(position))


async def save(ui: Workbench) -> None:
    suggested = await ui.request(commands.suggest_path())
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
        file = os.path.expanduser(path)
        update = await _write(ui, path, commands.save(file, note), commands.save(file, note, overwrite=True))
        if update and not update.problem:
            ui.report(update)
            return
        error = update.problem.message if update and update.problem else ""


async def _write(ui: Workbench, path: str, write: Invocation, overwrite: Invocation) -> Update | None:
    """Send `write`, and then `overwrite` if `path` is taken. Gives `None` if the user keeps that file."""
    update = await ui.request(write)
    if not (update.problem and update.problem.exists):
        return update
    choices = menu({"Keep it, and choose another name": False, "Replace it": True})
    if await ui.ask(Chooser("Replace the file?", choices, intro=f"{path} is there already.")):
        return await ui.request(overwrite)
    return None


async def save_bookmarks(ui: Workbench) -> bool:
    answers = await ui.ask(Form("Save every bookmark", [Question("Folder", ".")], verb="save"))
    if answers is None:
        return False
    update = await ui.request(commands.save_bookmarks(os.path.expanduser(answers[0])))
    ui.report(update)
    return update.problem is None


async def _writes_ended(ui: Workbench) -> None:
    """Wait for a quick typist's last bookmark or save, but not so long that a stuck engine traps them."""
    deadline = time.monotonic() + _WRITE_WAIT_SECONDS
    while time.monotonic() < deadline and ui.awaits(Trait.WRITES):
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
        ui.send(commands.load(paths))


async def copy(ui: Workbench) -> None:
    kinds = {
        "The call": commands.copy("call"),
        "The constraints": commands.copy("constraints"),
        "The constraints as SMT-LIB": commands.copy("smtlib"),
        "The call as a pytest test": commands.copy_test(),
    }
    if command := await ui.ask(Chooser("Copy", menu(kinds), verb="copy")):
        await _to_clipboard(ui, await ui.request(command))


async def _to_clipboard(ui: Workbench, update: Update) -> None:
    """Copy an answer's text and show it too: some terminals ignore the request, and none says so."""
    if update.answer and update.answer.text:
        ui.app.copy_to_clipboard(printable(update.answer.text, keep="\n\t"))
        await ui.ask(answer_sheet(Answer("Copied to the clipboard", text=update.answer.text), "", "text"))
    else:
        ui.report(update)


async def export(ui: Workbench) -> None:
    formats: dict[str, tuple[TreeFormat, str]] = {
        "Mermaid": ("mermaid", "tree.mmd"),
        "Graphviz DOT": ("dot", "tree.dot"),
    }
    chosen = await ui.ask(Chooser("Export the tree", menu(formats)))
    if chosen is None:
        return
    (form, path), error = chosen, ""
    while True:
        question = Question("File", path, "leave empty to copy it", required=False)
        answers = await ui.ask(Form("Export the tree", [question], verb="export", error=error))
        if answers is None:
            return
        if not (path := answers[0]):
            await _to_clipboard(ui, await ui.request(commands.export(form)))
            return
        file = os.path.expanduser(path)
        update = await _write(
            ui, path, commands.export(form, file), commands.export(form, file, overwrite=True)
        )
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
