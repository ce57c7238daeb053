"""Random keys, clicks and resizes. Run as a module for a long soak:

python -m tests.tui.screen.monkey TARGET SECONDS [SEED]
"""

import asyncio
import gc
import os
import random
import sys
import tempfile
import time

from tests.tui.screen.driver import PATIENCE_SECONDS, debugging
from tui.screen.actions import ACTIONS
from tui.screen.dialogs.browser import Browser
from tui.screen.dialogs.dialog import Dialog

# Quitting ends the trial, and the keys that start a new process would take most of its time.
KEYS = [key for action in ACTIONS for key in action.keys if key not in ("q", "ctrl+r", "ctrl+f")]
# With no slash or dot, no name that is typed leaves the working folder.
DIALOG_KEYS = [*"abn01 []+<(", "backspace", "tab", "up", "down", "pagedown", *["enter", "escape"] * 4]
SIZES = [(1, 1), (2, 40), (12, 3), (40, 10), (59, 16), (60, 17), (80, 24), (80, 24), (120, 40)]


async def random_input(user, rng, steps):
    """Gives the problems that the engine reported. It ends with the engine paused and no dialog open."""
    problems = []
    report = user.ui.report

    def record(update):
        if update.problem:
            problems.append(update.problem.message)
        report(update)

    user.ui.report = record
    for _ in range(steps):
        screen, chance = user.app.screen, rng.random()
        if chance < 0.03:
            await user.pilot.resize_terminal(*rng.choice(SIZES))
        elif isinstance(screen, Browser):
            user.hit(rng.choice(["a", "down", "up", "escape"]))
        elif chance < 0.08:
            place = rng.randrange(user.app.size.width), rng.randrange(max(1, user.app.size.height - 1))
            await user.pilot.click(offset=place, times=rng.choice([1, 2]))
        else:
            user.hit(rng.choice(DIALOG_KEYS if isinstance(screen, Dialog) else KEYS))
        await user.drain()
        assert user.app.return_code is None
    await user.pilot.resize_terminal(80, 24)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while isinstance(user.app.screen, Dialog) or user.ui.unanswered:
        assert time.monotonic() < deadline, (user.app.screen_stack, list(user.ui.unanswered.values())[:5])
        user.hit("escape")
        await user.drain()
    del user.ui.report
    return problems


async def soak(target, seconds, seed):
    rng, deadline = random.Random(seed), time.monotonic() + seconds
    async with debugging(target) as user:
        while time.monotonic() < deadline:
            user.hit("g")
            problems = await random_input(user, rng, 500)
            gc.collect()
            print(
                f"{user.ui.view.progress.nodes} nodes, {len(gc.get_objects())} objects on the screen's side"
            )
            for problem in {each for each in problems if "internal" in each or "process ended" in each}:
                print(problem)


if __name__ == "__main__":
    chosen = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_STATE_HOME"] = folder
        asyncio.run(soak(chosen, float(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0))
