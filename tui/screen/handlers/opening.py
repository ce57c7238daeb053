"""Opening a function: the picker, and the form for the types that were guessed."""

from __future__ import annotations

from collections.abc import Awaitable, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from attrs import evolve

from svm.debugger import commands
from svm.debugger.views import Item
from svm.options import Options, Target
from tui.backend.protocol import Activity, Update
from tui.screen.dialogs.chooser import Choice, Chooser
from tui.screen.dialogs.form import Form, Question
from tui.screen.handlers.saving import may_discard

if TYPE_CHECKING:
    from tui.screen.workbench import Workbench


async def start(ui: Workbench, first: Awaitable[Update]) -> None:
    """See the command line's request through. With nothing to show in the end, the app exits."""
    startup = ui.link.startup
    command = ui.link.first_command
    update = await first
    refusal = update.problem.message if update.problem else None
    if command is commands.open:
        refusal = _shown(ui, update)
    elif command is commands.functions and update.answer:
        ui.message.say(update.answer.title)
        items, refusal = await _list_functions(ui, startup.targets[1:])
        refusal = refusal or await _pick(ui, [*update.answer.items, *items], startup.options)
    elif not refusal:
        ui.report(update)
    if ui.view is None:
        ui.app.exit(refusal)


async def switch_function(ui: Workbench) -> None:
    assert ui.view is not None
    startup = ui.link.startup
    browsing = ui.link.first_command is commands.functions
    locations = startup.targets if browsing else [Target.parse(ui.view.target).location]
    items, refusal = await _list_functions(ui, locations)
    if refusal := refusal or await _pick(ui, items, _for_any_function(startup.options)):
        ui.message.say(refusal, error=True)


async def _list_functions(ui: Workbench, locations: Sequence[str]) -> tuple[list[Item], str | None]:
    items: list[Item] = []
    for location in locations:
        update = await ui.request(commands.functions(location))
        if update.problem:
            return [], update.problem.message
        items += update.answer.items if update.answer else ()
    return items, None


async def _pick(ui: Workbench, items: Sequence[Item], options: Options) -> str | None:
    """Open one of the functions. Gives the reason if none can be."""
    startup = ui.link.startup
    if not items:
        return f"{', '.join(startup.targets)}: no function to debug"
    only = items[0].value if len(items) == 1 and ui.view is None else None
    refusal = None
    while target := only or await ui.ask(_picker(items, refusal or "")):
        if not await may_discard(ui, "switch"):
            break
        ui.message.say("")
        ui.message.show(Activity(commands.open, 0), ())
        update = await ui.request(commands.open(target, options, startup.strategy, startup.seed))
        refusal = _shown(ui, update)
        if only or (ui.view and not refusal):
            return refusal
    return None


def _picker(items: Sequence[Item], refusal: str) -> Chooser[str]:
    targets = [Target.parse(item.value) for item in items]
    choices = [
        Choice([(target.function or item.text, "function")], item.value, [(_short(target.location), "muted")])
        for item, target in zip(items, targets, strict=True)
    ]
    return Chooser("Pick a function", choices, kind="large", verb="debug", search="search", intro=refusal)


def _short(location: str) -> str:
    return "/".join(PurePath(location).parts[-3:])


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
