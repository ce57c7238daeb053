"""Real runs as guides. `gc` has no model, so only a real run gets past it."""

import zlib

import pytest

from svm import api
from tests.svm.languages.python import oracle

HEAD = "import gc, time\nfrom dataclasses import dataclass\nfrom typing import Literal\n"
ROW = f"""{HEAD}
def f(line: str):
    gc.isenabled()
    row = line.split(",")
    if len(row) > 2 and row[0] == "total":
        return 1 // len(row[2])
"""


def check(tmp_path, source, runs=30_000, seed=0, **options):
    program = oracle.load(tmp_path, source, **options)
    return api.check(program, api.Budget(timeout=20, max_runs=runs, seed=seed), save=True)


def test_a_failure_behind_an_unmodelled_call_is_shrunk_and_replays(tmp_path):
    result = check(tmp_path, ROW)
    (failure,) = result.failures
    assert (failure.call, failure.kind, failure.confirmed) == ("f('total,,')", "ZeroDivisionError", True)
    saved = result.saved[0]
    assert api.replay(api.load(saved.target, saved.options), saved).outcome == "failed"


def test_without_real_runs_it_stays_unknown(tmp_path):
    result = check(tmp_path, ROW, runs=0)
    assert result.verdict == "unknown" and "real_runs" not in result.stats


def test_a_run_budget_and_a_seed_repeat(tmp_path):
    counts = [check(tmp_path, ROW, seed=seed).stats["real_runs"] for seed in (5, 5)]
    assert counts[0] == counts[1] and check(tmp_path, ROW, runs=70).stats["real_runs"] < 200


def test_the_vm_solves_for_what_mutation_misses(tmp_path):
    source = f"""{HEAD}
def f(line: str, key: int):
    if line.count("x") == 2 and key * 3 + len(line) == 987_654_322:
        return [gc.isenabled()][line.count("y")]
    """
    (failure,) = check(tmp_path, source).failures
    assert failure.kind == "IndexError"


def test_a_doctest_is_a_seed(tmp_path):
    source = f'''{HEAD}
def f(words: list[str]):
    """
    >>> f(["kwyjibo", "ok"])
    """
    gc.isenabled()
    if words and words[0][::-1].encode().hex() == "6f62696a79776b":
        return words[1]
    '''
    assert [failure.call for failure in check(tmp_path, source).failures] == ["f(['kwyjibo'])"]


def test_objects_are_changed_within_their_types_and_assumptions(tmp_path):
    source = f"""{HEAD}
@dataclass
class Order:
    kind: Literal["buy", "sell"]
    sizes: dict[str, tuple[int, bool]]
    note: str | None = None

def f(orders: list[Order], limit: int):
    gc.isenabled()
    assert limit > 0
    for order in orders:
        assert order.kind in ("buy", "sell") and type(order.note) in (str, type(None))
        for name, (size, flag) in order.sizes.items():
            assert (type(name), type(size), type(flag)) == (str, int, bool)
            if order.kind == "sell" and flag:
                if order.note == "rush":
                    1 // size
    """
    (failure,) = check(tmp_path, source, assume=("limit > 0",)).failures
    assert failure.kind == "ZeroDivisionError" and failure.inputs["limit"] == "1"
    assert failure.inputs["orders"] == "[Order(kind='sell', sizes={'': (0, True)}, note='rush')]"


@pytest.mark.parametrize(
    "statement",
    [
        "open({victim!r}, 'w')",
        "while True: pass",
        "time.sleep(100)",
        "__import__('os')._exit(0)",
        "9 ** 9 ** 9",
    ],
)
def test_a_run_that_misbehaves_harms_nothing_and_is_no_failure(tmp_path, statement):
    victim = tmp_path / "victim.txt"
    victim.write_text("kept")
    body = statement.format(victim=str(victim))
    source = f"{HEAD}def f(s: str):\n gc.isenabled()\n if s == 'go':\n  {body}"
    assert check(tmp_path, source, runs=100).verdict == "unknown" and victim.read_text() == "kept"


def test_a_failure_that_needs_earlier_runs_is_not_reported(tmp_path):
    source = f"{HEAD}seen = []\ndef f(s: str):\n gc.isenabled()\n seen.append(s)\n assert len(seen) < 20"
    result = check(tmp_path, source, runs=200)
    assert result.verdict == "unknown" and result.stats["real_runs"] >= 200


@pytest.mark.slow
def test_exported_tests_cover_what_real_runs_reach(tmp_path):
    exported = api.write_tests(
        f"{oracle.write(tmp_path, ROW)}::f", budget=api.Budget(timeout=20, max_runs=30_000)
    )
    assert exported.xfails == 1 and "total,," in exported.text


@pytest.mark.parametrize(
    "body",
    [
        "c = configparser.ConfigParser(); c.read_string(s); 1 // c.getint('server', 'workers', fallback=1)",
        "[1 // int(row['quantity']) for row in csv.DictReader(io.StringIO(s)) if row['article']]",
    ],
)
def test_a_file_is_made_from_the_names_that_its_reader_asks_for(tmp_path, body):
    source = f"""{HEAD}import configparser, csv, io
def f(s: str):
    gc.isenabled()
    try: {body}
    except (configparser.Error, csv.Error, KeyError, TypeError, ValueError): pass
    """
    assert [failure.kind for failure in check(tmp_path, source).failures] == ["ZeroDivisionError"]


def test_real_runs_start_from_the_values_in_the_projects_tests(tmp_path):
    checksum = zlib.crc32(b"'pangolin'")
    source = f"{HEAD}import zlib\ndef f(s: str):\n assert zlib.crc32(ascii(s).encode()) != {checksum}"
    (tmp_path / "test_it.py").write_text("def test_it():\n    word = 'pangolin'\n    f(word)\n")
    assert check(tmp_path, source, runs=200).failures[0].call == "f('pangolin')"
