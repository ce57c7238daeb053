from svm import api
from svm.engine.engine import Engine
from svm.engine.scenarios.check import Check
from tests.svm.languages.python import oracle


def test_a_reason_names_the_file_of_a_line_that_is_not_the_target_s(tmp_path):
    (tmp_path / "helper.py").write_text("import os\ndef pid():\n    return os.getppid()\n")
    result = oracle.check(tmp_path, "import helper\ndef f(): return helper.pid()")
    assert result.reason == "posix.getppid is not modelled (line 3 of helper.py)"


def test_under_a_path_budget_a_slow_machine_gives_the_same_kind_of_proof(tmp_path):
    source = "def f(n: int):\n total = 0\n for i in range(min(n, 20)): total += 1\n return total"
    engine = Engine(oracle.load(tmp_path, source), api.Budget(timeout=60, max_paths=100))
    engine.started -= 5
    assert Check(engine).run().proof == "exhaustion"


def test_a_search_looks_finite_only_where_the_code_keeps_its_input_short(tmp_path):
    for guard, is_finite in (("len(s) > 9", True), ("len(s) < 9", False)):
        source = f"def f(s: str):\n if {guard}: return\n for c in s:\n  if c == 'a': print()"
        engine = Engine(oracle.load(tmp_path, source), api.Budget(max_paths=5))
        engine.run(Check(engine, False, False))
        assert engine.looks_finite() is is_finite
