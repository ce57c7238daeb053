"""Reads files as people save them, within a limit on their size, and writes them whole or not at all."""

from __future__ import annotations

import codecs
import contextlib
import errno
import os
import sys
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

from svm.errors import InputError

MAX_FILE_BYTES = 64 * 2**20
STATE_SUFFIX = ".state.json"
# UTF-32's marks start with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"{str(path)!r}: {error}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return data


def decode(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """Text with `\\n` line ends. A byte order mark overrides `encoding`."""
    encoding = next((marked for mark, marked in _MARKS if data.startswith(mark)), encoding)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: not valid {encoding} text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path), str(path))


File: TypeAlias = "str | os.PathLike[str] | IO[str] | IO[bytes]"


def name_of(file: File) -> str:
    """What an error message calls a path or an open file."""
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    name = getattr(file, "name", None)
    return name if isinstance(name, str) else "<file>"


def write_text(file: File, text: str, *, overwrite: bool = False) -> None:
    """Write to an open file, or to a path: there a reader sees all of the text or none of it."""
    if not isinstance(file, str | os.PathLike):
        stream: IO[Any] = file
        try:
            stream.write(text)
        except TypeError:
            stream.write(text.encode())
        return
    name = os.fspath(file)
    try:
        _write_atomically(name, text.encode(), overwrite)
    except FileExistsError:
        raise AlreadyExists(f"{name}: already exists; choose another name") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"{name!r}: cannot be written: {error}") from None


class AlreadyExists(InputError):
    """The path is taken, and the caller did not ask to overwrite it."""


class Write(NamedTuple):
    """A file to write, as data, so that a confined process can have its parent do it."""

    path: str
    text: str
    overwrite: bool = False
    makes_folder: bool = False

    def perform(self) -> None:
        if self.makes_folder and (folder := os.path.dirname(self.path)):
            try:
                os.makedirs(folder, exist_ok=True)
            except (OSError, ValueError) as error:
                raise InputError(f"{folder}: {getattr(error, 'strerror', None) or error}") from None
        write_text(self.path, self.text, overwrite=self.overwrite)


def _write_atomically(name: str, data: bytes, overwrite: bool) -> None:
    # Replacing a link would cut it loose from the file it stands for.
    path = Path(os.path.realpath(name))
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder")
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "is not a regular file")
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        if not _write_unnamed(draft, data):
            with open(draft, "xb") as out:
                _write_through(out, data)
        if overwrite:
            with contextlib.suppress(OSError):
                os.chmod(draft, path.stat().st_mode & 0o777)
            os.replace(draft, path)
        else:
            _claim(draft, path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    # Not every system lets a folder be opened and flushed.
    with contextlib.suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _write_unnamed(draft: Path, data: bytes) -> bool:
    """Write a file that gets its name only once it is whole, so that a kill leaves no part of it behind.

    False means that the system has no such files, or that the write failed.
    """
    if sys.platform != "linux":
        return False
    try:
        with open(os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb") as out:
            _write_through(out, data)
            # The path is absolute, so the descriptor only makes Python use the call that follows links.
            os.link(f"/proc/self/fd/{out.fileno()}", draft, src_dir_fd=out.fileno())
    except OSError:
        return False
    return True


def _write_through(out: IO[bytes], data: bytes) -> None:
    out.write(data)
    out.flush()
    os.fsync(out.fileno())


def _claim(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links
        open(path, "xb").close()
        os.replace(draft, path)
