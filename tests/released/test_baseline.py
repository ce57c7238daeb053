"""A baseline of format version 1. Nothing in `version_1_baseline` may be saved again."""

import shutil
from pathlib import Path

from tests.tui.cli.running import symdb

DATA = Path(__file__).parent / "version_1_baseline"


def test_its_failures_are_still_known_as_windows_saves_it(tmp_path):
    shutil.copy(DATA / "stock.py", tmp_path)
    baseline = tmp_path / "baseline.json"
    baseline.write_text((DATA / "baseline.json").read_text(), encoding="utf-8-sig", newline="\r\n")
    ran = symdb("check", tmp_path / "stock.py", "--baseline", baseline, "--json")
    assert (ran.status, ran.json["baseline"]["known"], ran.json["baseline"]["gone"]) == (0, 3, [])
