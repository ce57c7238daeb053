"""Files and folders. Each path names a file with any content, a folder, or nothing."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from types import FrameType
from typing import Any, Self

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import builtins
    import errno
    import io
    import operator
    import os
    import stat

    file, missing, folder = kinds = ("is a file", "is missing", "is a folder")
    entries: list[Entry] = []
    changes: list[Entry] = []

    class Entry:
        """What is known of one path. The rest is asked for when it is needed."""

        def __init__(self, name: str) -> None:
            shipped = outside.shipped(name)
            self.name, self.content = name, None if type(shipped) is bool else shipped
            self.kind: str | None = folder if shipped is True else missing if shipped is False else None
            self.writer: Any = None
            self.version = 0
            self.lost_line_ends = self.was_taken_for_text = self.lacked_its_folder = False
            self.was_read = self.may_join_line_ends = self.is_unflushed = False
            self.names_a_folder = outside.is_known(name) and name.endswith(("/", "/.", "/.."))
            if self.content is not None:
                self.kind = file

        def holds(self, kind: str) -> bool:
            if self.kind is None:
                self.kind = outside.answer("{}", kinds, about=self.name) if self.name else missing
                outside.assume(self.name not in (".", "..", "/") or self.kind == folder)
                outside.assume(not self.names_a_folder or self.kind != file)
            return self.kind == kind

        def fail(self, number: int) -> None:
            outside.throw(OSError(number, os.strerror(number), self.name))

        def must_be(self, kind: str) -> None:
            if not self.holds(kind):
                self.fail(
                    errno.ENOENT if self.holds(missing) else errno.EISDIR if kind == file else errno.ENOTDIR
                )

        def must_be_closed(self) -> None:
            if self.writer is not None and not self.writer.closed:
                outside.decline("changing a file that is open for writing")

        def become(self, kind: str, content: Any = None) -> None:
            self.must_be_closed()
            if kind == file and self.names_a_folder:
                outside.decline("a file with a name that only a folder can have")
            if outside.answer("{} cannot be changed", bool, about=self.name):
                self.refuse(kind)
            self.kind, self.content = kind, content
            self.lost_line_ends = self.was_taken_for_text = False
            changes.append(self)
            self.tell()

        def refuse(self, kind: str) -> None:
            """Raises the reason why it cannot be changed, unless that was a folder which is there now."""
            if kind == file and self.holds(folder):
                self.fail(errno.EISDIR)
            if self.holds(missing) and "/" in self.name:
                above = self.name.rpartition("/")[0] or "/"
                if outside.shipped(above) or any(
                    each.name == above and each.kind == folder for each in entries
                ):
                    if self.lacked_its_folder:
                        return
                elif outside.answer("the folder of {} is missing", bool, about=self.name):
                    self.lacked_its_folder = True
                    self.fail(errno.ENOENT)
            self.fail(errno.EACCES)

        def tell(self) -> None:
            self.version += 1
            outside.tell(
                "leaves {} as",
                self.content if self.kind == file else str(self.kind).removeprefix("is "),
                self.name,
            )

        def read(self, as_bytes: bool, translates: bool = False) -> Any:
            content: Any = self.content
            if self.is_unflushed and not self.writer.closed:
                outside.mark("a file was read or measured before what was written to it had been flushed")
            if self.lost_line_ends and not translates:
                outside.mark("a file that was read as text may have had other line ends")
            if content is None:
                question = "the content of {}" if as_bytes else "the text of {}"
                content = self.content = outside.answer(
                    question, bytes if as_bytes else outside.TEXT, about=self.name
                )
                # Unknown text that keeps its carriage returns stands for all translated text, and more.
                self.lost_line_ends = translates
                if not (as_bytes or translates):
                    outside.suspect("reads the line ends of {}", True, self.name)
                translates = translates and outside.is_real
            if isinstance(content, bytes) != as_bytes:
                try:
                    content = content.encode() if as_bytes else content.decode()
                except UnicodeDecodeError:
                    outside.decline("a file that is not UTF-8, and is opened as text,")
            return content.replace("\r\n", "\n").replace("\r", "\n") if translates else content

    def may_contradict(entry: Entry, name: str) -> bool:
        """Whether the new path is the known one, lies above it, or lies below what is no old folder."""
        if not (outside.is_known(entry.name) and outside.is_known(name)):
            return False
        old, new = (os.path.normpath(each) + "/" for each in (entry.name, name))
        return old.startswith(new) or (new.startswith(old) and (entry.kind, entry.content) != (folder, None))

    def entry_of(path: Any, **unusual: Any) -> Entry:
        name = path if isinstance(path, int) else os.fspath(path)
        if not isinstance(name, str) or any(value is not None for value in unusual.values()):
            outside.decline("a file that is named by a descriptor or by bytes")
        if outside.is_known(name) and "\0" in name:
            outside.decline("a file's name with a NUL")
        for entry in entries:
            if entry.name == name:
                return entry
        if any(may_contradict(entry, name) for entry in entries):
            outside.doubt("what is known of another path may rule this answer out")
        entries.append(Entry(name))
        return entries[-1]

    def file_class(real: Any) -> Any:
        is_text = real is io.TextIOWrapper
        stream: Any = io.StringIO if is_text else io.BytesIO

        @outside.core(
            "a file",
            real,
            "read readline readlines write writelines flush close closed name",
            plausible="mode readable writable seekable seek",
        )
        class File(stream):  # type: ignore[misc]
            """An open file. What is written to it is in the entry at once."""

            __class__ = real

            def opened(self, entry: Entry, mode: str) -> Self:
                self.entry, self.name, self.mode, self.version = entry, entry.name, mode, entry.version
                if "a" in mode:
                    super().seek(0, os.SEEK_END)
                if self.writable():
                    entry.must_be_closed()
                    entry.writer, entry.is_unflushed = self, False
                    changes.append(entry)
                return self

            def flush(self) -> None:
                if self.closed:
                    raise ValueError("I/O operation on closed file." if is_text else "flush of closed file")
                self.entry.is_unflushed &= self.entry.writer is not self

            def __iter__(self) -> Self:
                self.allows(True)
                return self

            def allows(self, is_allowed: bool) -> bool:
                if self.closed and is_allowed:
                    raise ValueError("I/O operation on closed file")
                return self.fileno() if self.closed else is_allowed

            def readable(self) -> bool:
                return self.allows("r" in self.mode or "+" in self.mode)

            def writable(self) -> bool:
                return self.allows("r" not in self.mode or "+" in self.mode)

            def read(self, size: int | None = -1, /) -> Any:
                if not self.readable():
                    raise io.UnsupportedOperation("not readable")
                if self.version != self.entry.version:
                    outside.decline("reading a file that has changed since it was opened")
                if size is not None and operator.index(size) < -1:
                    outside.beyond("reading with a negative size")
                return super().read(size)

            def readline(self, size: int = -1, /) -> Any:
                self.read(0)
                if size is None:
                    outside.beyond("`readline(None)`")
                return super().readline(size)

            if not is_text:  # The methods of `BytesIO` do not call ours.

                def __next__(self) -> Any:
                    if line := self.readline():
                        return line
                    raise StopIteration

                def readlines(self, hint: int | None = -1, /) -> Any:
                    return list(self) if hint is None or operator.index(hint) <= 0 else self.fileno()

            def write(self, data: Any, /) -> Any:
                if not self.writable():
                    raise io.UnsupportedOperation("not writable")
                if "+" in self.mode:
                    outside.beyond("writing to a file that is open for reading too")
                if "a" in self.mode:
                    super().seek(0, os.SEEK_END)
                return self.stored(super().write(data))

            def stored(self, result: int) -> int:
                self.entry.content, self.entry.is_unflushed = super().getvalue(), True
                self.entry.tell()
                self.version = self.entry.version
                return result

            def writelines(self, lines: Any, /) -> None:
                self.allows(True)
                for line in lines:
                    self.write(line)

            def truncate(self, size: int | None = None, /) -> Any:
                return self.stored(super().truncate(size))

            def seek(self, offset: int, whence: int = 0, /) -> Any:
                if offset or whence or self.writable():
                    outside.beyond("a position in a file")
                return super().seek(offset, whence)

            def fileno(self) -> Any:
                outside.decline("this part of a file")

            encoding = errors = property(fileno)

            def __getattr__(self, name: str) -> Any:
                if hasattr(real, name):
                    outside.decline("the layers of a file")
                raise AttributeError(f"a file has no attribute {name!r}")

        return File

    text_file, reader, writer, updater = map(
        file_class, (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom)
    )

    @outside.stands_in(builtins, "open")
    @outside.stands_in(io, "open")
    def open_file(
        file: Any,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        closefd: bool = True,
        opener: Any = None,
    ) -> Any:
        as_bytes, action = "b" in mode, mode.replace("b", "", 1) if "b" in mode else mode.replace("t", "", 1)
        if (
            action not in ("r", "w", "a", "x", "r+", "w+", "a+")
            or newline not in (None, "", "\n")
            or not all(
                each is None or (isinstance(each, str) and not as_bytes)
                for each in (encoding, errors, newline)
            )
            or not (isinstance(buffering, int) and 0 < abs(buffering) < 2**31 and closefd is True)
        ):
            outside.decline("opening a file in this mode")
        if (
            encoding is not None
            and encoding != "locale"
            and encoding.lower() not in ("utf-8", "utf8", "utf_8")
        ):
            outside.mark("a file in another encoding was taken to hold any text")
        if "+" in action:
            outside.beyond("a file that is open for both reading and writing", True)
        if buffering != -1 or errors not in (None, "strict", "ignore", "replace"):
            outside.beyond("opening a file with such options", True)
        entry = entry_of(file, opener=opener)
        if errors not in (None, "strict"):
            outside.suspect("meets bad text in {} with", errors, entry.name)
        if action == "x" and not entry.holds(missing):
            entry.fail(errno.EEXIST)
        if (
            "r" in action
            or entry.kind == folder
            or not entry.name
            or ("a" in action and not entry.holds(missing))
        ):
            entry.must_be(kinds[0])
        else:
            entry.become(kinds[0], b"" if as_bytes else "")
        if as_bytes and entry.was_taken_for_text:
            outside.mark("a file that was measured or renamed was tried only with text in it")
        if entry.may_join_line_ends:
            outside.mark("a file that was read and then added to may have ended in a carriage return")
        entry.may_join_line_ends = action == "a" and entry.was_read and entry.lost_line_ends
        entry.was_read |= "r" in action
        keeps_line_ends = action == "a" and entry.content is not None and not entry.lost_line_ends
        content = entry.read(as_bytes, translates=not (as_bytes or keeps_line_ends) and newline is None)
        if not as_bytes:
            return text_file(content, "" if newline == "" else "\n").opened(entry, mode)
        if "+" in action:
            return updater(content).opened(entry, "ab+" if "a" in action else "rb+")
        return (reader if action == "r" else writer)(content).opened(entry, action + "b")

    outside.models(io, "text_encoding")(lambda encoding, stacklevel=2, /: encoding or "locale")

    @outside.core(
        "a file's status",
        os.stat_result,
        "st_size",
        plausible="st_mtime st_ctime st_atime",
        inner={"genericpath": "st_mode", "posixpath": "st_mode", "pathlib": "st_mode"},
    )
    class Status:
        __class__: Any = os.stat_result

        def __init__(self, entry: Entry) -> None:
            self.entry, self.st_ino, self.st_dev = entry, entries.index(entry) + 1, 1
            self.changes = len(changes)
            self.st_mode = stat.S_IFDIR | 0o755 if entry.holds(folder) else stat.S_IFREG | 0o644

        def __getattr__(self, name: str) -> Any:
            if self.entry in changes[self.changes :]:
                outside.decline("the status of a file that has changed since")
            if name == "st_size" and self.entry.holds(file):
                content = self.entry.content
                return len(self.entry.read(as_bytes=True) if content is not None else self.sized())
            if name in ("st_mtime", "st_ctime", "st_atime"):
                return float(outside.answer(f"the {name[3:]} of {{}}", range(2**32), about=self.entry.name))
            outside.decline("this part of a file's status")

        def sized(self) -> Any:
            # It is taken as text, since any text can be read as bytes too.
            self.entry.was_taken_for_text = True
            return self.entry.read(as_bytes=False).encode()

    @outside.stands_in(os, "stat", "lstat")
    def status(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Status:
        entry = entry_of(path, dir_fd=dir_fd)
        if entry.holds(missing):
            entry.fail(errno.ENOENT)
        return Status(entry)

    @outside.stands_in(os, "remove", "unlink")
    def remove(path: Any, *, dir_fd: int | None = None) -> None:
        entry = entry_of(path, dir_fd=dir_fd)
        if entry.holds(folder) and outside.answer("{} cannot be changed", bool, about=entry.name):
            entry.fail(errno.EACCES)
        entry.must_be(file)
        entry.become(missing)

    @outside.stands_in(os, "mkdir")
    def make_folder(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
        entry = entry_of(path, dir_fd=dir_fd)
        if not 0 <= operator.index(mode) <= 0o7777:
            outside.decline("such a mode of a folder")
        if not entry.holds(missing):
            entry.fail(errno.EEXIST)
        if not entry.name:
            entry.fail(errno.ENOENT)
        entry.become(folder, ())
        if mode != 0o777:
            outside.tell("makes {} with the mode", mode, entry.name)

    @outside.stands_in(os, "rename", "replace")
    def rename(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
        old, new = entry_of(src, dir_fd=src_dir_fd), entry_of(dst, dir_fd=dst_dir_fd)
        if old.holds(folder) or new.kind == folder or old is new:
            outside.decline("renaming a folder, or a file to itself")
        old.must_be(file)
        old.must_be_closed()
        if outside.answer("{} cannot be changed", bool, about=old.name):
            old.fail(errno.EACCES)
        is_made_up = old.content is None or old.was_taken_for_text
        new.become(file, old.read(as_bytes=isinstance(old.content, bytes)))
        new.was_taken_for_text = is_made_up
        old.kind, old.content = missing, None
        old.tell()

    @outside.stands_in(os, "listdir")
    def listing(path: Any = ".") -> list[str]:
        entry = entry_of("." if path is None else path)
        entry.must_be(folder)
        prefix = os.path.join(entry.name, "")
        is_shipped = outside.shipped(entry.name) and entry.name not in (".", "..")
        if is_shipped or any(
            each.name.startswith(prefix) and each.kind for each in entries if each.name not in listed
        ):
            outside.decline("listing a folder of which something is known")
        names: list[str] = []
        count = (
            outside.answer("the number of names in {}", range(3), about=entry.name)
            if entry.content is None
            else 0
        )
        while len(names) < count:
            name = outside.answer(f"name {len(names) + 1} in {{}}", outside.TEXT, about=entry.name)
            outside.assume("/" not in name and name not in ("", ".", "..", *names))
            names.append(name)
            listed.append(prefix + name)
        if len(names) == 2:
            outside.mark("a folder was tried with at most two names in it")
        return [name for name in names if not entry_of(prefix + name).holds(missing)]

    listed: list[str] = []

    @outside.core("a folder's entry", os.DirEntry, "name path is_dir is_file is_symlink is_junction stat")
    class Listed:
        __class__: Any = os.DirEntry

        def __init__(self, parent: str, name: str) -> None:
            self.name, self.path = name, os.path.join(parent, name)

        def __fspath__(self) -> str:
            return self.path

        def is_dir(self, *, follow_symlinks: bool = True) -> bool:
            return entry_of(self.path).holds(folder)

        def is_file(self, *, follow_symlinks: bool = True) -> bool:
            return entry_of(self.path).holds(file)

        def is_symlink(self) -> bool:
            return False

        is_junction = is_symlink

        def stat(self, *, follow_symlinks: bool = True) -> Status:
            return status(self.path)

    @outside.core("a folder's listing", object, "")
    class Scan:
        def __init__(self, path: Any = ".") -> None:
            self.left = iter([Listed(os.fspath(path), name) for name in listing(path)])

        def __iter__(self) -> Iterator[Listed]:
            return self

        def __next__(self) -> Listed:
            return next(self.left)

        def __enter__(self) -> Self:
            return self

        def close(self) -> None:
            self.left = iter(())

        def __exit__(self, *error: object) -> None:
            self.close()

    outside.stands_in(os, "scandir")(lambda path=".": Scan("." if path is None else path))


def _is_about_a_name(error: BaseException, frame: FrameType) -> bool:
    is_too_long = isinstance(error, OSError) and error.errno == errno.ENAMETOOLONG
    return is_too_long or (type(error) is ValueError and "embedded null" in str(error))


ADAPTER = Adapter(
    is_usual=_is_about_a_name,
    stand_ins=_stand_ins,
    tells_effects=True,
    assumption=(
        "each path names a file with any content, a folder or nothing, apart from every other path,"
        " and only the function changes that; names are valid, lead through no file,"
        " and end in / or /. only if they are fixed;"
        " there are no links, devices, files of /proc or unusual modes, text is valid UTF-8,"
        " the disk is never full; files have no limit on their number or size;"
        " the working folder exists;"
        " no permission is lacking to look, read or append, and a path can be changed in every way"
        " or in none, which gives EACCES"
    ),
    usual=tuple(
        f"builtins.{name}Error" for name in ("FileNotFound", "FileExists", "IsADirectory", "NotADirectory")
    ),
)
