"""Reads a git repository, and leaves it as it was.

Only commands that list or print objects are used. `git diff` and `git status` may rewrite the index, and they
run the repository's filters, as `git archive` does. A confined process can start no program, so all of this
is for the parent.
"""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError

_LINK, _SUBMODULE, _PROGRAM = "120000", "160000", "100755"
_BLOBS_AT_ONCE = 200
_SETTINGS = ("-c", "core.fsmonitor=", "-c", "core.untrackedCache=false", "-c", f"core.hooksPath={os.devnull}")
# A partial clone would otherwise fetch the objects that it lacks.
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
# Git sets these for a hook. They describe its repository from its working folder, which need not be ours.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_DEEPEN = "this clone is shallow, so run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)"


class Entry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (_LINK, _SUBMODULE)


class _Refused(InputError):
    """Git ran, and ended with an error."""


def _git(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    variables = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    command = ["git", "-C", folder, *_SETTINGS, *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=variables | _VARIABLES)
    except FileNotFoundError:
        raise InputError("comparing with a revision needs git, which is not on the PATH") from None
    except ValueError as error:
        raise _Refused(f"{folder}: git: {error}") from None
    if done.returncode:
        raise _Refused(f"{folder}: git: {os.fsdecode(done.stderr).strip().removeprefix('fatal: ')}")
    return done.stdout


def _line(folder: str, *arguments: str) -> str:
    return os.fsdecode(_git(folder, *arguments)).removesuffix("\n")


def repository_of(path: str) -> str:
    """The top folder of the working tree that holds a file or folder, with links resolved."""
    real = Path(os.path.realpath(path))
    folder = next(each for each in (real, *real.parents) if each.is_dir())
    try:
        return os.path.realpath(_line(str(folder), "rev-parse", "--show-toplevel"))
    except _Refused as error:
        if "not a git repository" in str(error):
            raise InputError(f"{path}: is not in a git repository") from None
        raise


def commit_of(repository: str, revision: str) -> str:
    """The full id of the commit that a revision names."""
    if revision and not revision.startswith(("-", "^")):
        try:
            # In one step, the suffix would become part of a search such as `:/text`.
            named = _line(repository, "rev-parse", "--verify", "--quiet", revision)
            return _line(repository, "rev-parse", "--verify", "--quiet", f"{named}^{{commit}}")
        except _Refused:
            pass
    raise InputError(f"{repository}: has no revision {revision!r}{_advice(repository)}")


def merge_base(revision: str, inside: str) -> str:
    """The commit at which HEAD parted from a revision, in the repository that holds the path `inside`."""
    repository = repository_of(inside)
    commits = commit_of(repository, revision), commit_of(repository, "HEAD")
    try:
        return _line(repository, "merge-base", *commits)
    except _Refused:
        cause = f"{revision!r} and HEAD have no commit in common"
        raise InputError(f"{repository}: {cause}{_advice(repository)}") from None


def _advice(repository: str) -> str:
    return f"; {_DEEPEN}" if _line(repository, "rev-parse", "--is-shallow-repository") == "true" else ""


def tree(repository: str, commit: str) -> dict[str, Entry]:
    """The entries of a commit, by their paths from the top folder."""
    entries = {}
    for row in _git(repository, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        about, _, path = os.fsdecode(row).partition("\t")
        mode, _, blob = about.split()
        entries[path] = Entry(mode, blob)
    return entries


def working_files(repository: str) -> list[str]:
    """The regular files of the working tree that are tracked or not ignored, by their paths from its top."""
    listed = _git(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")
    files = {path: Path(repository, path) for path in map(os.fsdecode, listed[:-1])}
    return [path for path, file in files.items() if os.path.isfile(file) and not os.path.islink(file)]


def contents(repository: str, blobs: Sequence[str]) -> Iterator[bytes]:
    for start in range(0, len(blobs), _BLOBS_AT_ONCE):
        wanted = blobs[start : start + _BLOBS_AT_ONCE]
        lacking = InputError(f"{repository}: lacks files of that revision; is it a partial clone (--filter)?")
        try:
            answer = io.BytesIO(_git(repository, "cat-file", "--batch", given="\n".join(wanted).encode()))
        except _Refused as error:
            raise InputError(f"{lacking}\n{error}") from None
        for _ in wanted:
            size = answer.readline().split()[-1]
            if not size.isdigit():
                raise lacking
            yield answer.read(int(size) + 1)[:-1]


def extract(revision: str, inside: str, folder: str) -> str:
    """Write a revision's files into `folder`, and give its commit's full id.

    The repository is the one that holds the path `inside`. Files are as git stores them, and none that exists
    is replaced. Submodules, and links that lead out of the folder, are left out.
    """
    repository = repository_of(inside)
    commit = commit_of(repository, revision)
    entries = [(path, each) for path, each in tree(repository, commit).items() if each.mode != _SUBMODULE]
    top, links = Path(os.path.realpath(folder)), []
    blobs = contents(repository, [entry.blob for _, entry in entries])
    try:
        top.mkdir(parents=True, exist_ok=True)
        for (path, entry), data in zip(entries, blobs, strict=True):
            file = top / path
            is_inside = file.is_relative_to(top) and os.path.realpath(file) == str(file)
            if not is_inside or ".git" in path.lower().split("/"):
                raise InputError(f"{folder}: {path} cannot be written there safely")
            file.parent.mkdir(parents=True, exist_ok=True)
            if entry.mode == _LINK:
                file.symlink_to(os.fsdecode(data))
                links.append(file)
            else:
                file.touch(0o777 if entry.mode == _PROGRAM else 0o666, exist_ok=False)
                file.write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: cannot be written: {error.strerror}") from None
    finally:
        # Where a link leads is only known once the links on its way exist.
        for link in [each for each in links if not Path(os.path.realpath(each)).is_relative_to(top)]:
            link.unlink()
    return commit
