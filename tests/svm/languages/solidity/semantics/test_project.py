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
    ],
)
def test_the_pragma_decides_whether_arithmetic_is_checked(tmp_path, pragma, checks):
    assert project(tmp_path, {"A.sol": f"pragma solidity {pragma};"}).main.checks_arithmetic is checks
