"""Opening a function: the list of functions, and the form for the types that were guessed."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from svm.debugger import commands
from svm.debugger.views import Item
from svm.options import Options, Target
from tui.backend.protocol import Activity, Update
from tui.screen.dialogs.form import Form, Question
from tui.screen.handlers.saving import may_discard

if TYPE_CHECKING:
    from tui.screen.survey.entries import Entry
    from tui.screen.workbench import Workbench

_FLAGS_FOR_ONE_FUNCTION = ("--type=", "--arg=", "--assume=", "--like=")


async def start(ui: Workbench, first: Awaitable[Update]) -> None:
    """See the command line's request through. With nothing to show in the end, the app exits."""
    startup = ui.link.startup
    command = ui.link.first_command
    update = await first
    refusal = update.problem.message if update.problem else None
    if command is commands.open:
        refusal = _shown(ui, update)
    elif command is commands.functions and update.answer:
        items, refusal = await _list_functions(ui, startup.targets[1:])
        items = [*update.answer.items, *items]
        if not refusal and len(items) == 1 and not any(map(os.path.isdir, startup.targets)):
            refusal = _shown(ui, await _open_function(ui, items[0].value, startup.options))
        elif not (refusal := refusal or _begin_survey(ui, startup.targets, items)):
            await _pick(ui, startup.options)
    elif not refusal:
        ui.report(update)
    if ui.view is None:
        ui.app.exit(refusal)


async def switch_function(ui: Workbench) -> None:
    assert ui.view is not None
    startup, survey = ui.link.startup, ui.link.survey
    browsing, location = ui.link.first_command is commands.functions, Target.parse(ui.view.target).location
    if survey is None or not (browsing or survey.lists(location)):
        locations = startup.targets if browsing else [location]
        items, refusal = await _list_functions(ui, locations)
        if refusal := refusal or _begin_survey(ui, locations, items):
            ui.message.say(refusal, error=True)
            return
    await _pick(ui, _for_any_function(startup.options))


async def _list_functions(ui: Workbench, locations: Sequence[str]) -> tuple[list[Item], str | None]:
    items: list[Item] = []
    for location in locations:
        update = await ui.request(commands.functions(location))
        if update.problem:
            return [], update.problem.message
        items += update.answer.items if update.answer else ()
    return items, None


def _begin_survey(ui: Workbench, locations: list[str], items: Sequence[Item]) -> str | None:
    """Make these functions the list. Gives the reason if there are none."""
    from tui.screen.survey.survey import Survey

    if not items:
        return f"{', '.join(locations)}: no function to debug"
    flags = ui.link.startup.flags
    if ui.link.first_command is not commands.functions:
        flags = tuple(flag for flag in flags if not flag.startswith(_FLAGS_FOR_ONE_FUNCTION))
    ui.link.close_survey()
    ui.link.survey = Survey(locations, [Target.parse(item.value) for item in items], flags)
    return None


async def _pick(ui: Workbench, options: Options) -> None:
    """Show the list until one of its rows opens, or the user leaves it."""
    from tui.screen.dialogs.overview import Overview

    assert ui.link.survey is not None
    refusal = ""
    while entry := await ui.ask(Overview(ui.link.survey, refusal, "close" if ui.view else "quit")):
        if not await may_discard(ui, "switch"):
            return
        update = await _open_entry(ui, entry, options)
        said = update.problem.message if update.problem else update.answer.title if update.answer else ""
        if entry.state_file and entry.status != "saved":  # The name of a temporary file tells nothing.
            for file_name in (entry.state_file, os.path.basename(entry.state_file)):
                said = said.replace(file_name, f"the failure of {entry.name}")
        if not update.problem:
            ui.message.say(" · ".join(filter(None, (said, "ctrl+f goes back to the list"))))
            return
        refusal = said


async def _open_entry(ui: Workbench, entry: Entry, options: Options) -> Update:
    if entry.state_file is None:
        return await _open_function(ui, str(entry.target), options)
    if ui.view and ui.view.unsaved_bookmarks:
        # The user has given these up, but loading a state never drops a bookmark, and opening does.
        await _open_function(ui, str(entry.target), options)
    ui.message.show(Activity(commands.load, 0), ())
    return await ui.request(commands.load([entry.state_file]))


async def _open_function(ui: Workbench, target: str, options: Options) -> Update:
    startup = ui.link.startup
    ui.message.show(Activity(commands.open, 0), ())
    return await ui.request(commands.open(target, options, startup.strategy, startup.seed))


async def change_types(ui: Workbench) -> None:
    """Ask for types in the place of the guessed ones, until the target opens or the user gives up."""
    assert ui.view is not None
    startup, target, types = ui.link.startup, ui.view.target, dict(ui.view.guessed_types)
    if not types:
        ui.message.say("No type was guessed")
        return
    if not await may_discard(ui, "change the types"):
        return
    options = (
        startup.options if ui.link.first_command is commands.open else _for_any_function(startup.options)
    )
    guesses, refusal = dict(types), ""
    while answers := await ui.ask(_types_form(target, types, refusal)):
        types = dict(zip(types, answers, strict=True))
        changed = [(name, text) for name, text in types.items() if text != guesses[name]]
        typed = evolve(options, types=(*options.types, *changed))
        update = await ui.request(commands.open(target, typed, startup.strategy, startup.seed))
        if not (refusal := _shown(ui, update) or ""):
            return


def _types_form(target: str, types: dict[str, str], refusal: str) -> Form:
    return Form(
        f"Types for {Target.parse(target).function}",
        [Question(name, text, "int, str, list[int], a class, ...") for name, text in types.items()],
        verb="debug",
        intro="These parameters have no annotation, so their types were guessed.",
        error=refusal,
    )


def _for_any_function(options: Options) -> Options:
    """Types, values and assumptions name the parameters of the function that they were given for."""
    return evolve(options, types=(), args=(), assume=(), like=None)


def _shown(ui: Workbench, update: Update) -> str | None:
    """Show a target that has opened. Gives the refusal otherwise."""
    if update.problem:
        return update.problem.message
    ui.report(update)
    return None
