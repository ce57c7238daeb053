"""The project's files, the editor and what is kept between runs."""

import sys
from contextlib import nullcontext
from pathlib import Path

from tests.tui.screen.driver import debugging, scenario

MAIN = "from rates import rate\n\n\ndef price(n: int):\n pair = [n]\n pair.append(pair)\n return rate(n)\n"
RATES = "def rate(n):\n    if n > 9:\n        return 0\n    return 100 // (n - 3)\n"
EDITOR = """
import pathlib, sys
assert sys.argv[1] == "+6"
file = pathlib.Path(sys.argv[2])
file.write_text("# One more line.\\n" + file.read_text())
"""


@scenario
async def test_other_files_the_heap_the_editor_and_the_prompt_s_history(monkeypatch):
    for name, text in {"main.py": MAIN, "rates.py": RATES, "editor.txt": EDITOR}.items():
        Path(name).write_text(text)
    monkeypatch.setenv("VISUAL", f"{sys.executable} editor.txt")
    async with debugging("main.py::price") as user:
        await user.ask("reach rates.py:3")
        assert "price(10)" in user.message and "rates.py:2" in user.selected
        await user.press("u")
        heap = user.pane("heap")
        assert "╭ pair: list  cycle" in heap and "╮◀╮" in heap and "┼─╯" in heap
        await user.press("O")
        await user.enter("main")
        await user.press("/")
        await user.enter("append")
        await user.press("b")
        assert "Breakpoint at line 6" in user.message
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("ctrl+x")
        await user.sees("Reloaded")
        await user.press("ctrl+l")
        assert "pair.append(pair)" in user.dialog and "7" in user.dialog
        await user.press("escape", "f", "y", "end", "enter")
        await user.sees("def test_price")
    async with debugging("main.py::price") as user:
        await user.press("e", "up")
        assert "reach rates.py:3" in user.dialog
