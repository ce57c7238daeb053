"""Questions to the engine, and the choices that steer it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from svm.debugger import commands
from svm.debugger.views import Answer, Status, access_path
from tui.screen import prompt_history
from tui.screen.dialogs.answers import answer_sheet
from tui.screen.dialogs.chooser import Choice, Chooser, menu
from tui.screen.dialogs.form import Form, Question
from tui.screen.dialogs.prompt import Prompt
from tui.screen.handlers import source
from tui.screen.style import glyphs

if TYPE_CHECKING:
    from tui.screen.workbench import Workbench


async def show_answer(ui: Workbench, answer: Answer) -> None:
    shown = ui.desk.source.source
    item = await ui.ask(answer_sheet(answer, shown.file, shown.lexer))
    if item and item.position:
        ui.send(commands.select(item.position))
    elif item:
        ui.send(commands.show_source(item.file, item.line))


async def prompt(ui: Workbench, start: str = "") -> None:
    earlier = ui.prompt_history or prompt_history.read()
    if line := await ui.ask(Prompt(start, earlier, ui.view.names if ui.view else ())):
        ui.prompt_history = prompt_history.add(line, earlier)
        ui.send(commands.ask(line))


async def history(ui: Workbench) -> None:
    values = ui.desk.values
    if values.active and values.selected:
        ui.send(commands.history(values.selected.key))
    else:
        await prompt(ui, "history ")


async def unwatch(ui: Workbench) -> None:
    variables = ui.desk.variables
    if variables.active and variables.on_watch and variables.selected and not variables.selected.depth:
        ui.send(commands.unwatch(variables.selected.name))
    else:
        await prompt(ui, "unwatch ")


async def reach_if(ui: Workbench) -> None:
    file, line = ui.desk.source.place
    question = Question("Condition", placeholder="must hold on that line")
    if answers := await ui.ask(Form(f"Find an input that reaches line {line}", [question], verb="search")):
        ui.send(commands.reach(file, line, answers[0]))


async def conditional_breakpoint(ui: Workbench) -> None:
    place = ui.desk.source.place
    old = next((stop.condition for stop in ui.desk.source.source.breakpoints if stop[:2] == place), "")
    form = Form(
        f"Breakpoint at line {place[1]}",
        [Question("Stop if", old, "leave empty to stop always", required=False)],
        verb="set",
        intro="It stops every path on which the condition can hold.",
    )
    if answers := await ui.ask(form):
        ui.send(commands.set_breakpoint(*place, answers[0]))


def toggle_stop(ui: Workbench) -> None:
    """On a value it is a watchpoint, and anywhere else a breakpoint."""
    values = ui.desk.values
    if values.active and (row := values.selected):
        ui.send(commands.toggle_watchpoint(access_path(row.key[1:])))
    else:
        ui.send(commands.toggle_breakpoint(*ui.desk.source.place))


def search_again(ui: Workbench) -> None:
    if ui.desk.source.active:
        source.search_again(ui)
    else:
        ui.send(commands.search(""))


async def search(ui: Workbench) -> None:
    if ui.desk.source.active:
        await source.search(ui)
        return
    question = Question("Find", placeholder="part of a condition or an outcome")
    if answers := await ui.ask(Form("Search the tree", [question], verb="find")):
        ui.send(commands.search(answers[0]))


async def filter_tree(ui: Workbench) -> None:
    choices: list[Choice[tuple[Status, ...]]] = [Choice([("  every path", "")], ())]
    choices += [
        Choice([glyph, (f" {status}", "")], (status,))
        for status, glyph in glyphs.STATUS.items()
        if status != "fork"
    ]
    everything: tuple[Status, ...] = tuple(status for status in glyphs.STATUS if status != "fork")
    choices.append(Choice([("  every path, and the dead sides", "")], everything))
    current = next((i for i, choice in enumerate(choices) if choice.value == ui.desk.paths.window.filter), 0)
    statuses = await ui.ask(Chooser("Show only", choices, start=current))
    if statuses is not None:
        ui.send(commands.set_filter(statuses))


async def choose_strategy(ui: Workbench) -> None:
    assert ui.view is not None
    names, current = ui.view.strategies, ui.view.progress.strategy
    start = names.index(current) if current in names else 0
    if name := await ui.ask(Chooser("Strategy", menu({name: name for name in names}), start=start)):
        ui.send(commands.set_strategy(name))
