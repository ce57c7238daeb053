from tests.tui.cli.running import SAMPLES, symdb, write

RANGES = SAMPLES / "solidity" / "Ranges.sol"


def test_the_source_is_annotated():
    ran = symdb("ranges", f"{RANGES}::copies")
    assert ran.status == 0
    assert "where     1. x < 100\n          2. x != 5\n" in ran.out
    assert "18 │ x += 20;\n        │     x ∈ [20, 119] ∉ {25}\n" in ran.out
    assert "Not shown: 2 paths" in ran.out


def test_json_has_decimal_bounds():
    low, high = (path["ranges"] for path in symdb("ranges", f"{RANGES}::forks", "--json").json["paths"])
    assert {"min": "0", "max": "9", "exact": True}.items() <= low["x"].items()
    assert high["result"]["max"] == str(2**256 - 1)


def test_flags_add_reverting_and_dead_paths(tmp_path):
    path = write(tmp_path / "a.sol", "function f(uint x) { require(x > 5); if (x < 2) x = 0; }")

    def outcomes(*flags):
        return sorted(one["outcome"] for one in symdb("ranges", path, "--json", *flags).json["paths"])

    assert outcomes() == ["returned"]
    assert outcomes("--reverts", "--dead") == ["dead", "raised", "returned"]


def test_a_file_means_each_of_its_functions(tmp_path):
    path = write(tmp_path / "a.sol", "function f(uint8 x) {} function g(int8 y) {}")
    assert [one["function"] for one in symdb("ranges", path, "--json").json["paths"]] == ["f", "g"]


def test_bad_input_is_named(tmp_path):
    ran = symdb("ranges", write(tmp_path / "a.sol", "contract A {"))
    assert ran.status == 2 and "a.sol:1:" in ran.err
