"""Small programs of the kinds that applications have. Each bug is found with no option, and confirmed."""

from pathlib import Path

import pytest

from tests.tui.cli.running import symdb_process

APPS = Path(__file__).parents[4] / "data" / "apps"
BUGS = {
    "outside": "workers argv_count mean_of_file csv_total ini_port json_name webhook stars balance age"
    " next_year host cli",
    "records": "unit_price bulk build",
    "mocked": "with_env with_mock frame",
    "reports": "bug_tariff_band bug_peg_spread bug_notice_period bug_odds_in_bits bug_reflection"
    " bug_last_column bug_sample_buffer bug_fill_tray bug_channel_gain bug_heap_level",
    "hollow": "view workers age varargs rollover",
    "test_share": "share test_param",
}
SAFE = {
    "outside": "expired",
    "records": "total",
    "reports": "safe_take_ticket",
    "hollow": "Job.status",
    "test_share": "test_plain test_fixture",
}


def targets(names_by_module):
    return [f"{module}.py::{name}" for module, names in names_by_module.items() for name in names.split()]


@pytest.fixture(scope="module")
def results():
    """They come from another process, since pandas in this one would slow each later fork."""
    ran = symdb_process("check", *targets(BUGS), *targets(SAFE), "--json", "--timeout", 60, cwd=APPS)
    return {result["target"]: result for result in ran.json["results"]}


def test_each_bug_is_confirmed_and_no_safe_function_has_an_ordinary_failure(results):
    for target in targets(BUGS):
        assert results[target]["verdict"] == "failed", results[target]
        assert results[target]["failures"][0]["confirmed"], results[target]
    for target in targets(SAFE):
        assert results[target]["verdict"] != "unknown", results[target]
        assert "ordinary" not in [failure["rank"] for failure in results[target]["failures"]], results[target]
