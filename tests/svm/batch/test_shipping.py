from pathlib import Path

from svm.batch.shipping import pack, unpack
from tests.tui.cli.running import write


def test_links_arrive_as_links_with_what_they_point_to(tmp_path):
    project = write(tmp_path / "app/package.json", "{}").parent
    store = project / "node_modules/.pnpm"
    write(store / "a@1/node_modules/a/A.sol", "a")
    write(store / "b@1/node_modules/b/B.sol", "b")
    write(tmp_path / "tools/real.py", "real")
    write(tmp_path / "tools/helper.py", "helper")
    write(tmp_path / "private.py", "")
    (store / "a@1/node_modules/b").symlink_to("../../b@1/node_modules/b")
    (project / "node_modules/a").symlink_to(".pnpm/a@1/node_modules/a")
    (project / "link.py").symlink_to("../tools/real.py")
    (project / "up").symlink_to("..")
    there = str(tmp_path / "worker")
    unpack(pack([str(project / "link.py"), str(project / "node_modules/a/A.sol")]), there)
    copy = Path(there + str(project))
    package = (copy / "node_modules/a").resolve()
    assert package.is_relative_to(there)
    assert [(package / name).read_text() for name in ("A.sol", "../b/B.sol")] == ["a", "b"]
    assert (copy / "link.py").resolve().with_name("helper.py").read_text() == "helper"
    assert not (copy / "up/private.py").exists()
