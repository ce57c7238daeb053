import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "trace.md").read_text()


def test_the_trace_is_what_the_core_does(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    function, script, printed = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
    assert function == (ROOT / "samples" / "python" / "share.py").read_text()
    exec(script, {})
    assert capsys.readouterr().out == printed
