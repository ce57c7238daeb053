import re
import shutil
from pathlib import Path

from tests.tui.screen.driver import ROOT, debugging, scenario

STEP = re.compile(r"^\|(?P<keys>[^|]*)\| `(?P<seen>[^`]+)` \||^```python\n(?P<edit>.*\n)", re.MULTILINE)


@scenario
async def test_the_tutorial_key_by_key():
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    original, copy, target = re.search(r"\$ cp (\S+) (\S+)\n\$ symdb (\S+)\n", tutorial).groups()
    sample = Path(shutil.copy(ROOT / original, copy))
    steps = list(STEP.finditer(tutorial))
    assert len(steps) == tutorial.count(". |\n") + 1

    async with debugging(target, size=(80, 24)) as user:
        for step in steps:
            if step["edit"]:
                sample.write_text("".join([*sample.read_text().splitlines(True)[:-1], step["edit"]]))
                continue
            for key, text in re.findall(r"`([^`]+)`|\*([^*]+)\*", step["keys"]):
                user.hit(*text or [{"esc": "escape"}.get(key, key)])
                await user.settle()
            await user.sees(step["seen"])
        await user.press("escape", "q")
        assert user.app.return_code == 0
