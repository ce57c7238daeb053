import pytest

from svm.errors import InputError
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.semantics.project import Scope


def project(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Declarations(folder / next(iter(files)))


def lineage(loaded, name):
    (contract,) = loaded.lookup(name, Scope(loaded.main))
    return [base.name for base in loaded.lineage(contract)]


@pytest.mark.parametrize(
    ("name", "place", "settings"),
    [
        ("../other/B.sol", "other/B.sol", {}),
        ("other/B.sol", "other/B.sol", {}),
        ("@pkg/B.sol", "node_modules/@pkg/B.sol", {}),
        ("pkg/B.sol", "lib/pkg/src/B.sol", {}),
        ("@x/y/B.sol", "deep/B.sol", {"remappings.txt": "@x/=wrong/\n@x/y/=deep\n"}),
        ("@x/B.sol", "v/B.sol", {"remappings.txt": "test:@x/=wrong/\nsrc:@x/=v/", "wrong/B.sol": ""}),
        ("@x/B.sol", "v/B.sol", {"foundry.toml": '[profile.default]\nremappings = ["@x/=v/"]'}),
        ("pkg/B.sol", "deps/pkg/src/B.sol", {"foundry.toml": '[profile.default]\nlibs = ["deps"]'}),
        ("pkg/B.sol", "lib/outer/lib/pkg/src/B.sol", {"foundry.toml": ""}),
        ("@x/B.sol", "lib/pkg/v/B.sol", {"foundry.toml": "", "lib/pkg/remappings.txt": "@x/=v/"}),
    ],
)
def test_imports_are_found_unasked(tmp_path, name, place, settings):
    files = {"src/A.sol": f'import "{name}"; contract A is B {{}}', place: "contract B {}", **settings}
    assert lineage(project(tmp_path, files), "A") == ["A", "B"]


def test_aliases_and_import_cycles(tmp_path):
    files = {
        "A.sol": 'import {B as First} from "B.sol"; import * as M from "B.sol"; contract A is First, M.C {}',
        "B.sol": 'import "./A.sol"; contract B {} contract C is B {}',
    }
    assert lineage(project(tmp_path, files), "A") == ["A", "C", "B"]


def test_a_missing_import_is_named(tmp_path):
    with pytest.raises(InputError, match=r"A.sol:2: cannot find the import '@no/B.sol'; install it"):
        project(tmp_path, {"A.sol": '\nimport "@no/B.sol";'})


def test_a_contract_cannot_inherit_from_itself(tmp_path):
    with pytest.raises(InputError, match="inherits from itself"):
        lineage(project(tmp_path, {"A.sol": "contract A is B {} contract B is A {}"}), "A")


@pytest.mark.parametrize(
    ("pragma", "checks"),
    [
        ("^0.8.0", True),
        (">=0.6.0 <0.9.0", True),
        (">=0.5.0", True),
        ("^0.7.6", False),
        (">=0.6 <0.8.0", False),
        (">= 0.6.0<0.8.0", False),
        (">=0.8.0 <1.0.0", True),
        ("^0.7.0 || ^0.8.0", True),
        ("0.6.12 || 0.7.x", False),
        ("0.7.0 - 0.8.4", True),
        ("^0.8.0 /* was 0.7.6; */", True),
        ("// not 0.8.0;\n ^0.7.0", False),
    ],
)
def test_the_pragma_decides_whether_arithmetic_is_checked(tmp_path, pragma, checks):
    assert project(tmp_path, {"A.sol": f"pragma solidity {pragma};"}).compiler.checks_arithmetic is checks


@pytest.mark.parametrize(
    "others",
    [
        {"B.sol": "pragma solidity =0.7.6;"},
        {"B.sol": "", "foundry.toml": '[profile.default]\nsolc = "0.7.6"'},
    ],
)
def test_one_version_compiles_all_files(tmp_path, others):
    files = {"A.sol": 'pragma solidity >=0.5.0; import "./B.sol";', **others}
    assert project(tmp_path, files).compiler.version == (0, 7, 6)


def test_the_main_file_decides_where_no_version_fits_all(tmp_path):
    files = {"A.sol": 'pragma solidity 0.7.6; import "./B.sol";', "B.sol": "pragma solidity ^0.8.0;"}
    compiler = project(tmp_path, files).compiler
    assert (compiler.version, compiler.fits_all) == ((0, 7, 6), False)
