import random
import re
from itertools import product
from pathlib import Path

import pytest
from rich.cells import cell_len

from svm.options import Options
from tests.tui.screen.driver import ROOT, debugging, scenario
from tests.tui.screen.monkey import random_input
from tui.screen.actions import ACTIONS, key_reference
from tui.screen.link import Startup
from tui.screen.style.lines import fit, plain, width_of, wrap
from tui.text import printable


@scenario
async def test_the_picker_the_type_form_and_help(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with debugging(".", size=(80, 24)) as user:
        await user.enter("untyped")
        assert user.ui.view.guessed_types == (("items", "list[int]"), ("index", "int"))
        await user.press("ctrl+g", "ctrl+u")
        await user.enter("list[nope]")
        await user.press("enter")
        assert "nope" in user.dialog and "Types for untyped" in user.dialog
        await user.press("ctrl+u")
        await user.enter("list[str]")
        assert user.ui.view.guessed_types == (("index", "int"),)
        await user.press("ctrl+p")
        await user.enter("next failure")
        assert "IndexError" in user.state and "untyped([], 0)" in user.state

        styles = [part.style for strip in user.app.screen._compositor.render_strips() for part in strip]
        colours = {colour for style in styles if style for colour in (style.color, style.bgcolor) if colour}
        assert all(colour.is_default for colour in colours)

        await user.press("?", *"prune")
        assert "x Prune this subtree" in user.dialog and "Step into" not in user.dialog
        await user.press("escape")
        await user.pilot.click("#constraints", offset=(19, 0))
        await user.settle()
        assert "untyped" in user.pane("stack")

        for pane, width, height in product(user.ui.desk.panes, [*range(12), 79], range(5)):
            assert len(pane.decorated(width, height)) == max(3, height)
        await user.pilot.resize_terminal(30, 8)
        await user.press("C")
        assert "items[index]" in user.pane("source") and "Paths" not in user.screen
        assert "? help" in user.pane("keys")
        await user.pilot.resize_terminal(160, 50)
        await user.settle()
        assert all(name in user.screen for name in ("Paths", "Variables", "Heap", "Constraints", "Stack"))


@scenario
async def test_a_target_that_cannot_be_opened_ends_the_app_with_the_reason():
    async with debugging("shop.py::unit_prise") as user:
        assert "did you mean unit_price" in user.app.return_value


@scenario
async def test_program_text_is_never_markup_or_control():
    odd = "[/]a[i]:smile:\x1b[2J\x9b\u202e"
    shown = "[/]a[i]:smile:\\x1b[2J\\x9b\\u202e"
    name = "[b]\x1b\u202e.py"
    Path(name).write_text(f'def f(a: list[int], i: int):\n    s = "{odd}"\n    assert a[i], s\n', "utf-8")
    async with debugging(f"{name}::f") as user:
        await user.press("g", "/")
        await user.enter("AssertionError")
        assert shown in user.pane("source") and shown in user.state and shown in user.pane("variables")
        assert "[b]\\x1b\\u202e.py" in user.pane("status")
        screens = [user.screen]
        await user.press("*")
        user.app.screen.focused.insert_text_at_cursor(odd)
        await user.settle()
        assert shown in user.dialog
        for keys in (
            ["enter", "L"],
            ["escape", "F"],
            ["escape", "w"],
            ["escape", "ctrl+s", "enter", "ctrl+o"],
        ):
            await user.press(*keys)
            screens.append(user.screen)
        assert shown in user.dialog
        await user.press("escape")
        await user.ask("a[i] + len('[/]')")
        assert "a[i] + len('[/]')" in user.dialog
        assert all(printable(screen, keep="\n") == screen for screen in screens)


@scenario
async def test_other_languages_open_too():
    async with debugging(ROOT / "samples/solidity/Token.sol", ROOT / "samples/oox/bank.oox") as user:
        assert "Token.sol" in user.dialog and "bank.oox" in user.dialog
        await user.enter("transferFrom")
        assert "[0, 2**256 - 1]" in user.row("variables", "amount")
        await user.press("g", "/")
        await user.enter("true")
        assert user.row("summary", "»").startswith("» transferFrom(") and " after " in user.state


@pytest.mark.slow
@scenario
async def test_random_input_does_no_harm():
    async with debugging("shop.py::unit_price", size=(80, 24)) as user:
        problems = await random_input(user, random.Random(7), 150)
        assert not [problem for problem in problems if "internal" in problem or "process ended" in problem]
        await user.press("?")
        assert "Help" in user.dialog


def test_wrapping_keeps_the_text_and_the_width():
    rng = random.Random(1)
    for _ in range(300):
        line = [("".join(rng.choices("ab  \n名\x1b\u0301", k=rng.randrange(12))), "") for _ in range(4)]
        width = rng.randrange(4, 20)
        lines = wrap(line, width, indent=rng.randrange(3))
        assert all(width_of(each) <= width for each in lines)
        assert "".join(map(plain, lines)).replace(" ", "") == printable(re.sub("[ \n]", "", plain(line)))
        assert cell_len(plain(fit(line, width))) == width


def test_no_key_has_two_actions():
    keys = [key for action in ACTIONS for key in action.keys]
    assert len(keys) == len(set(keys))


def test_the_docs_list_every_key():
    assert key_reference() in (ROOT / "docs" / "debugger.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("targets", "command"),
    [
        (["a.py::f"], "open"),
        (["a.spec.json::f"], "open"),
        (["a.py"], "functions"),
        (["a.spec.json"], "functions"),
        (["a.py::f", "a.py::g"], "functions"),
        (["A.STATE.JSON", "b.json"], "load"),
    ],
)
def test_what_the_command_line_opens(targets, command):
    assert Startup(targets, Options()).first_invocation().command.name == command
