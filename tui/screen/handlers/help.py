"""Help, the command palette, and how the screen looks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from svm.debugger import commands
from tui.screen.dialogs.chooser import Choice, Chooser
from tui.screen.style import glyphs
from tui.screen.style.themes import DARK, LIGHT, PLAIN

if TYPE_CHECKING:
    from tui.screen.actions import Action
    from tui.screen.workbench import Workbench


async def show_help(ui: Workbench, actions: Sequence[Action]) -> None:
    choices: list[Choice[str]] = []
    for group, members in groupby(actions, lambda action: action.group):
        choices.append(Choice([(group, "")], heading=True))
        choices += [
            Choice([(action.keys_text, "key")], action.name, [(action.title, "")]) for action in members
        ]
    choices.append(Choice([("Signs", "")], heading=True))
    choices += [
        Choice([glyph, (f" {status}", "")], None, [(glyphs.STATUS_MEANING[status], "")])
        for status, glyph in glyphs.STATUS.items()
    ]
    choices += [
        Choice([glyph, (f" {name}", "")], None, [(meaning, "")]) for glyph, name, meaning in glyphs.OTHERS
    ]
    await _offer(ui, Chooser("Help", choices, kind="large", verb="do it", search="search the keys"))


async def show_palette(ui: Workbench, actions: Sequence[Action]) -> None:
    choices = [
        Choice([(action.title, "")], action.name, edge=[(action.keys_text, "key")])
        for action in actions
        if not action.by_key and action.name != "palette"
    ]
    await _offer(ui, Chooser("Commands", choices, kind="large", verb="do it", search="search"))


async def _offer(ui: Workbench, chooser: Chooser[str]) -> None:
    if name := await ui.ask(chooser):
        await ui.action_perform(name)


def switch_theme(ui: Workbench) -> None:
    if ui.app.theme == PLAIN:
        ui.message.say("Colour is off, because NO_COLOR is set.")
        return
    ui.app.theme = LIGHT if ui.app.theme == DARK else DARK
    ui.send(commands.set_theme(ui.app.theme))


def escape(ui: Workbench) -> None:
    if ui.desk.enlarged and not ui.busy:
        ui.desk.enlarge(False)
    elif ui.busy or ui.unanswered:
        ui.send(commands.pause())
