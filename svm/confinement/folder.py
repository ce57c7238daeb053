"""The private folder: the one place where the user's code may write."""

from __future__ import annotations

import atexit
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_folder: str | None = None


def new_name() -> str:
    """A name for a private folder. A parent picks its child's, so that it can remove what is left there."""
    return os.path.join(os.path.realpath(tempfile.gettempdir()), f"symdb-{os.urandom(8).hex()}")


def use(name: str | None) -> None:
    """Have this process keep a private folder apart from its parent's. Given no name, it picks its own."""
    global _folder
    _folder = name


def private_folder() -> str:
    """The folder, which is made on first use. Forks share it."""
    global _folder
    if _folder is None:
        _folder = new_name()
        atexit.register(_remove_as_owner, _folder, os.getpid())
    if not os.path.isdir(_folder):
        os.mkdir(_folder, 0o700)
    return _folder


def holds(path: str) -> bool:
    """Whether a path, with its links resolved already, lies inside the private folder."""
    return _folder is not None and path.startswith(_folder + os.sep)


def remove(folder: str) -> None:
    """Remove a folder, even if code has taken away our rights to its subfolders."""
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _remove_as_owner(folder: str, owner: int) -> None:
    if os.getpid() == owner:
        remove(folder)


def made_the_temporary_folder(undo: ExitStack) -> None:
    """Send `tempfile`, SQLite and whatever else reads `TMPDIR` to the private folder."""
    earlier = os.environ.get("TMPDIR")
    if earlier is None:
        undo.callback(os.environ.pop, "TMPDIR", None)
    else:
        undo.callback(os.environ.update, TMPDIR=earlier)
    undo.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
    os.environ["TMPDIR"] = tempfile.tempdir = private_folder()


@contextmanager
def restored() -> Iterator[None]:
    """Undo what the block does to the folder, so that no real run meets what another has left."""
    folder = private_folder()
    before = _contents(folder)
    try:
        yield
    finally:
        after = _contents(folder)
        for path in after.keys() - before.keys():
            remove(path)
            with suppress(OSError):
                os.unlink(path)
        for path, data in before.items():
            if path not in after or after[path] != data:
                _put_back(path, data)


def _contents(folder: str) -> dict[str, bytes | None]:
    """Each path under a folder, parents first, with its bytes if it is a file that can be read."""
    found: dict[str, bytes | None] = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            found[path] = None
            with suppress(OSError):
                if stat.S_ISREG(os.lstat(path).st_mode):
                    with open(path, "rb") as file:
                        found[path] = file.read()
    return found


def _put_back(path: str, data: bytes | None) -> None:
    with suppress(OSError):
        if data is None:
            os.mkdir(path)
            return
        # The file is rewritten in place, since the import may hold it open. A link must not be followed.
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "wb") as file:
            file.write(data)
