"""Makes docs/screenshot.svg: python -m tests.tui.screen.screenshot"""

import asyncio
import os
import re
import tempfile

from tests.tui.screen.driver import ROOT, debugging

CALL = 'monthly_due(Invoice(Customer("Ada"), 12000, date(2024, 3, 1)), date(2024, 4, 15), "plan:0")'


async def picture():
    async with debugging("samples/python/invoices.py::monthly_due", size=(144, 48)) as user:
        await user.ask(CALL)
        await user.press("ctrl+n", "escape", "F", "enter", "m", "|", "end", "enter")
        await user.sees("confirmed by a real run")
        await user.until(lambda: "rough" not in user.screen)
        svg = user.app.export_screenshot()
    # The picture should need no network, and keep its spaces in any viewer.
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")  # these fonts then fill a cell exactly
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        (ROOT / "docs" / "screenshot.svg").write_text(asyncio.run(picture()), "utf-8")
