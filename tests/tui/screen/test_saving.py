import json
from pathlib import Path

from tests.tui.screen.driver import debugging, scenario


@scenario
async def test_saving_quitting_and_reopening():
    async with debugging("shop.py::unit_price") as user:
        await user.press("f", "ctrl+s")
        assert "unit_price.0-failed.state.json" in user.dialog
        user.hit(*"bug", "tab")
        await user.enter("empty order")
        assert "Saved bug.state.json" in user.message
        constraints, saved = user.pane("constraints"), Path("bug.state.json").read_text()

        await user.press("up", "ctrl+s")
        await user.enter("bug")
        assert "bug.state.json is there already" in user.dialog
        await user.press("enter", "escape")
        assert Path("bug.state.json").read_text() == saved

        await user.press("y", "down", "enter")
        assert "count >= 0" in user.app.clipboard and "count >= 0" in user.dialog
        await user.press("escape", "E", "down", "enter", "enter")
        assert Path("tree.dot").read_text().startswith("digraph")

        await user.press("b", "ctrl+t", "+")
        await user.enter("count + 1")
        await user.press("home", "down", "*")
        user.hit(*"negative", "enter", "q")
        await user.sees("1 bookmark is not saved")
        await user.press("escape")
        assert user.app.return_code is None
        assert "★" in user.selected and "★ negative" in user.state
        await user.press("L")
        assert "negative" in user.dialog
        await user.press("escape", "q", "enter")
        await user.enter("kept")
        assert user.app.return_code == 0
    assert json.loads(next(Path("kept").iterdir()).read_text())["symdb"]["note"] == "negative"

    async with debugging("bug.state.json") as user:
        assert "ZeroDivisionError" in user.state and "empty order" in user.state
        assert user.pane("constraints") == constraints
        assert "○ count < 0" in user.pane("tree")
        assert "●" in user.pane("source") and "count + 1" in user.pane("variables")
        assert user.app.theme == "symdb-light"

        Path("broken.state.json").write_text("{")
        await user.press("ctrl+o")
        await user.enter("broken")
        assert "broken.state.json" in user.message and "ZeroDivisionError" in user.state
        await user.press("ctrl+o")
        await user.enter("kept")
        assert "Note: negative" in user.dialog
        await user.press("tab")
        assert "ValueError" in user.state and "✗" in user.pane("tree")

        await user.press("F", "enter", "b", "0")
        user.hit("P")
        await user.sees("Playing")
        await user.sees("stopped at line 19")
        await user.press("escape", "F", "enter")
        shop = Path("shop.py")
        shop.write_text(shop.read_text().replace("if count < 0", "if count < 1"))
        await user.press("ctrl+r")
        assert "gone" in user.message and "line 17" in user.message
        assert "if count < 1" in user.pane("source")
