from tests.tui.screen.driver import debugging, scenario


@scenario
async def test_polling_stepping_and_breakpoints():
    async with debugging("shop.py::unit_price") as user:
        assert "if count < 0" in user.current_line
        assert "○ 1 open" in user.pane("status")
        assert "·" in user.row("source", "off = 99")

        await user.press("space")
        assert "fork at line 17" in user.state
        assert "1  count < 0" in user.state and "2  not (count < 0)" in user.state
        await user.press("2")
        assert "off = rebate(count)" in user.current_line
        assert user.row("constraints", "count") == "• count < 0 → false with count = 0 line 17"
        assert "┃" in user.row("source", "if count < 0")

        await user.press("s")
        assert "if count > 10" in user.current_line
        assert user.row("stack", "▶") == "▶ rebate shop.py:11"
        await user.press("u")
        assert "off = rebate(count)" in user.current_line and "total" in user.pane("variables")
        await user.press("d", "s", "1")
        assert "return 5" in user.current_line
        await user.sees("exact [11, ∞)")
        await user.press("r")
        assert user.row("variables", "off") == "• off 5"
        await user.press("p")
        assert "return 5" in user.current_line

        await user.press("0")
        assert "if count < 0" in user.current_line
        await user.press("n", "n")
        assert "if count < -5" in user.current_line
        await user.cursor_to("total = total - off")
        await user.press("t")
        assert "total = total - off" in user.current_line

        await user.cursor_to("return total // count")
        await user.press("B")
        await user.enter("count == 3")
        assert user.row("source", "return total // count").startswith("◐23")
        assert "stop if count == 3" in user.row("source", "return total // count")
        await user.press("0", "c")
        assert "return total // count" in user.current_line
        assert "count > 10 → false" in user.pane("constraints")
        await user.press("ctrl+l")
        assert "count == 3" in user.dialog
        await user.press("escape", "b")
        assert "◐" not in user.pane("source")


@scenario
async def test_browsing_and_steering_the_tree():
    async with debugging("shop.py::unit_price") as user:
        await user.press("space", "2", "x", "g")
        assert "– not (count < 0)" in user.selected and "pruned" in user.message
        await user.press("X", "o", "Y", "down", "enter")
        assert "◎" in user.selected and "dfs" in user.pane("status")
        await user.press("o", "g")
        assert "✓ 2 returned  ▲ 1 raised  ✗ 1 failed  ∅ 2 dead · complete" in user.pane("status")
        assert "▲ count < 0 → ValueError" in user.pane("tree")
        assert "×" in user.row("source", "off = 99")

        await user.press("home", "down")
        assert "raised at line 18" in user.state and "unit_price(0, -1)" in user.state
        await user.press("down", "enter")
        assert "+4" in user.selected and "count > 10" not in user.pane("tree")
        await user.press("enter", "right", "left")
        assert "not (count < 0)" in user.selected

        await user.press("|", "end", "enter", "/")
        await user.enter("count < -5 dead")
        assert "∅ count < -5" in user.selected
        first = user.pane("tree")
        await user.press("N")
        assert "∅ count < -5" in user.selected and user.pane("tree") != first
        await user.press("|", "home", "down", "down", "down", "down", "enter")
        assert "✗" in user.pane("tree") and "✓" not in user.pane("tree") and "only failed" in user.screen
        await user.press("|", "home", "enter")

        await user.pilot.click("#tree", offset=(10, 2))
        await user.settle()
        assert "ValueError" in user.state
        top = next(y for y, line in enumerate(user.pane("source").splitlines()) if "off = 99" in line)
        await user.pilot.click("#source", offset=(2, top + 1))
        await user.settle()
        assert user.row("source", "off = 99").startswith("●21")


@scenario
async def test_asking():
    async with debugging("shop.py::unit_price") as user:
        await user.press("s", "2")
        await user.ask("count < 0")
        assert "count < 0: never" in user.dialog
        await user.press("escape")
        user.hit("e", *"tot", "tab")
        await user.enter(" > 3")
        assert "total > 3: sometimes" in user.dialog and "true unit_price(4, 0)" in user.dialog
        await user.press("escape", "e", "up", "up")
        assert "count < 0" in user.dialog
        await user.press("escape")
        await user.ask("1 +")
        assert "not a Python expression" in user.message

        await user.press("+")
        await user.enter("total * 2")
        assert "2 * total" in user.row("variables", "total * 2")
        await user.press("V", "home", "-", "T")
        assert "total * 2" not in user.pane("variables")

        await user.cursor_to("off = 99")
        await user.press("i")
        assert "No input reaches line 21" in user.message
        await user.cursor_to("return total // count")
        await user.press("I")
        await user.enter("total == 3 and count == 11")
        assert "unit_price(8, 11)" in user.message
        await user.press("h")
        await user.enter("total")
        assert "old(total) - 5" in user.dialog
        await user.press("escape", "ctrl+e")
        await user.enter("result == 3 and count == 1")
        assert "unit_price(3, 1)" in user.message

        await user.press("m", "g", "F")
        assert "ZeroDivisionError at line 23" in user.dialog
        await user.press("enter")
        await user.sees("confirmed by a real run")
        assert ", 0)" in user.state
        await user.press("w")
        assert "depends on 1 of 3 constraints" in user.dialog and "count == 0" in user.dialog
        await user.press("escape", "=")
        assert "count == 0 selected only" in user.dialog
        await user.press("escape", "W", "home", "enter", "l")
        assert "passed line 17" in user.dialog

        await user.press("escape", "0", "a")
        await user.enter("5 < count < 9")
        assert "assumed" in user.row("constraints", "count")
        await user.press("v")
        assert "count ∈ [6, 8] exact" in user.dialog and "unit_price(0, 8)" in user.dialog


@scenario
async def test_the_heap_shows_shared_and_cyclic_objects():
    async with debugging("shop.py::tie", size=(80, 24)) as user:
        assert "not used yet" in user.row("variables", "head")
        await user.press("f", "/")
        await user.enter("head.value")
        await user.press("H", "z")
        assert "cycle" in user.pane("heap")
        assert "Source" not in user.screen
        await user.press("escape", "V", "home", "right")
        assert "▾ head" in user.pane("variables") and "Source" in user.screen
        await user.press("z")
        assert "value" in user.pane("variables")


@scenario
async def test_an_endless_run_pauses_and_a_hard_query_is_skipped():
    async with debugging("shop.py") as user:
        assert "Pick a function" in user.dialog
        await user.enter("countd")
        user.hit("g")
        await user.sees("Running")
        await user.until(lambda: user.ui.view.progress.nodes > 100)
        await user.press("g")
        assert "Paused" in user.message
        await user.press("end")
        assert len(user.selected) < 60 and " open" in user.pane("status")

        await user.press("ctrl+f")
        await user.enter("cubes")
        user.hit("g")
        await user.sees("slow query at shop.py:")
        await user.press("K")
        assert "? 1 cut" in user.pane("status")
        await user.press("/")
        await user.enter("== 33")
        user.hit("R")
        await user.sees("slow query")
        await user.press("escape")
        assert "Paused" in user.message
