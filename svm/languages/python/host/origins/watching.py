"""Watches a module's import, for the lines that read from outside and the functions that each one runs."""

from __future__ import annotations

import builtins
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import CO_OPTIMIZED
from types import BuiltinFunctionType, CodeType, FrameType
from typing import Any

from svm.languages.python.host.guard import is_analysed
from svm.languages.python.host.origins import sources
from svm.languages.python.host.origins.sources import Scope, Source

_C_MODULES = {
    "posix": sources.MACHINE,
    "pwd": sources.MACHINE,
    "grp": sources.MACHINE,
    "resource": sources.MACHINE,
    "fcntl": sources.MACHINE,
    "termios": sources.MACHINE,
    "select": sources.MACHINE,
    "time": sources.CLOCK,
    "_uuid": sources.CHANCE,
    "_locale": sources.ENVIRONMENT,
    "_sqlite3": sources.FILE,
}
"""Any function of these modules reads from outside, unless `_C_FUNCTIONS` says otherwise."""
_C_CLASSES = {"sqlite3": sources.FILE}
"""So do the methods of these modules' classes."""
_C_FUNCTIONS = {
    **dict.fromkeys(("fspath", "strerror", "sleep", "putenv", "unsetenv", "register_at_fork")),
    **dict.fromkeys(("_path_normpath", "_path_splitroot_ex")),
    **dict.fromkeys(("now", "utcnow", "today"), sources.CLOCK),
    **dict.fromkeys(("random", "getrandbits", "urandom", "getrandom", "RAND_bytes"), sources.CHANCE),
    **dict.fromkeys(
        ("open", "open_code", "stat", "lstat", "readlink", "access", "listdir", "scandir"), sources.FILE
    ),
    **dict.fromkeys(("getcwd", "getcwdb"), sources.WORKING_FOLDER),
    **dict.fromkeys(("gethostname", "isatty", "getsignal", "get_native_id"), sources.MACHINE),
}
_PYTHON_FUNCTIONS = {
    **{
        f"_Environ.{name}": sources.ENVIRONMENT for name in ("__getitem__", "__iter__", "__len__", "__repr__")
    },
    "ArgumentParser.parse_known_args": sources.COMMAND_LINE,
    "ArgumentParser.parse_args": sources.COMMAND_LINE,
    "OptionParser.parse_args": sources.COMMAND_LINE,
    "BaseCommand.main": sources.COMMAND_LINE,
    "Command.main": sources.COMMAND_LINE,
    "find_spec": sources.FILE,
    **dict.fromkeys(("spec_from_file_location", "fileConfig"), sources.FILE),
    **dict.fromkeys(("getuserbase", "get_config_var"), sources.ENVIRONMENT),
    **dict.fromkeys(("gettempdir", "gettempdirb"), sources.TEMPORARY_FOLDER),
    "getnode": sources.MACHINE,
    "node": sources.MACHINE,
}
"""By qualified name: library functions whose answer comes from outside without a call of C code."""
_IDENTITIES = ("id", "hash", "get_ident")
"""Functions call these all the time to make keys. At the top level, the number itself is likely to matter."""
_SELF_CONTAINED = frozenset(
    {"importlib", "importlib_metadata", "inspect", "traceback", "logging", "warnings", "gettext", "platform"}
)
"""What these packages read is code, or concerns their own state or the platform, which a proof assumes."""
_RESOLVING = ("realpath", "Path.resolve")
_SET_UP_BY_VARIABLES = ("django", "pydantic")
"""These libraries read variables that bear their names wherever the project defines a model."""
_ON_THE_WAY_TO_THE_ENVIRONMENT = ("os", "_collections_abc", "collections")


class ImportRun:
    """What happened while the top-level code of one of the project's modules ran."""

    def __init__(self, file: str, scope: Scope) -> None:
        self.file, self.scope = file, scope
        self.reads: dict[int, Source] = {}
        """By the line, in the module's body or in that of a class."""
        self.sources: set[Source] = set()
        """All that was read, also where it seemed to be a library's own business."""
        self.calls: dict[tuple[int, CodeType], tuple[int, Scope]] = {}
        """By the instruction in the module's body, and the project's code that it ran: the line, and that
        code's globals."""
        self.imports_by_name: set[tuple[int, str]] = set()
        """The lines under which a library, or a call, has asked for a module; and that module."""
        self.kernel_refusal: Source | None = None
        """The kernel cannot say at which line it refused."""
        self._body: FrameType | None = None

    @contextmanager
    def watched(self) -> Iterator[None]:
        outer_import = builtins.__import__

        def import_unwatched(name: str, *args: Any, **keywords: Any) -> Any:
            """Watching would make libraries load several times more slowly."""
            if not args or not is_analysed(sys._getframe(1)):
                self._note_import(name)
            with _in_place(None, outer_import):
                return outer_import(name, *args, **keywords)

        try:
            with _in_place(self._see, import_unwatched):
                yield
        finally:
            self._body = None

    def _note_import(self, module: object) -> None:
        if self._body is not None:
            self.imports_by_name.add((self._body.f_lineno, str(module)))

    def note(self, source: Source, frame: FrameType | None) -> None:
        """Blame the line that led to this frame, unless it only imports a library that does this."""
        while frame is not None and frame.f_code.co_flags & CO_OPTIMIZED:
            frame = frame.f_back
        if frame is None or self._body is None:
            return
        if frame.f_globals.get("__spec__") is not None and not is_analysed(frame):
            return
        is_class_here = frame.f_back is self._body and frame.f_code.co_filename == self.file
        line = (frame if is_class_here else self._body).f_lineno
        if source.is_refusal or line not in self.reads:
            self.reads[line] = source

    def _see(self, frame: FrameType, event: str, called: Any) -> None:
        source = None
        if event == "c_call":
            source = _source_of_c_call(called, frame)
        elif event != "call":
            return
        elif not is_analysed(frame):
            source = _PYTHON_FUNCTIONS.get(name := frame.f_code.co_qualname)
            if source is None and "argv" in frame.f_code.co_names and name != "<module>":
                source = sources.COMMAND_LINE
            if name == "_gcd_import":
                self._note_import(frame.f_locals.get("name"))
        elif self._body is None:
            self._body = frame if frame.f_globals is self.scope else None
        elif (call := (self._body.f_lasti, frame.f_code)) not in self.calls:
            self.calls[call] = self._body.f_lineno, frame.f_globals
        if source is not None:
            self.sources.add(source)
            if _reaches_the_project(source, frame, event):
                self.note(source, frame)


@contextmanager
def _in_place(profile: Callable[..., None] | None, importer: Callable[..., Any]) -> Iterator[None]:
    outer_profile, outer_import = sys.getprofile(), builtins.__import__
    builtins.__import__ = importer
    sys.setprofile(profile)
    try:
        yield
    finally:
        sys.setprofile(outer_profile if callable(outer_profile) else None)
        builtins.__import__ = outer_import


def source_of_calling(value: Any) -> Source | None:
    """What a value reads when it is called, if it is a C function."""
    if type(value) is not BuiltinFunctionType:
        return None
    if value.__name__ in _C_FUNCTIONS:
        return _C_FUNCTIONS[value.__name__]
    return _C_MODULES.get(value.__module__) or _C_CLASSES.get(type(value.__self__).__module__)


def _source_of_c_call(called: Any, caller: FrameType) -> Source | None:
    if called.__name__ in _IDENTITIES and is_analysed(caller) and not caller.f_code.co_flags & CO_OPTIMIZED:
        return sources.CHANCE
    return source_of_calling(called)


def _reaches_the_project(source: Source, frame: FrameType, event: str) -> bool:
    """Whether a read in this frame may be more than a library's own business."""
    if source is sources.ENVIRONMENT and event == "call" and _is_own_setting(frame):
        return False
    caller = frame.f_back if event == "call" else frame
    while caller is not None and not is_analysed(caller):
        # A parser asks for translations of its messages, but the project asks for a value.
        is_asked_for = _package_of(caller) == "gettext" and _is_called_by_the_project(caller)
        if (_package_of(caller) in _SELF_CONTAINED and not is_asked_for) or (
            source is sources.FILE and _finds_own_file(caller)
        ):
            return False
        caller = caller.f_back
    return True


def _is_called_by_the_project(frame: FrameType) -> bool:
    """Whether only the frame's own package lies between."""
    package, caller = _package_of(frame), frame.f_back
    while caller is not None and _package_of(caller) == package:
        caller = caller.f_back
    return caller is not None and is_analysed(caller)


def _finds_own_file(frame: FrameType) -> bool:
    """As in `Path(__file__).resolve()`, which starts many a module."""
    if frame.f_code.co_qualname not in _RESOLVING:
        return False
    path = os.path.normpath(os.fspath(frame.f_locals.get("filename") or frame.f_locals.get("self") or "."))
    files = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame) if is_analysed(each))
    return any(file.startswith(str(path)) for file in files)


def _is_own_setting(frame: FrameType) -> bool:
    variable = str(frame.f_locals.get("key"))
    while frame.f_back is not None and _package_of(frame) in _ON_THE_WAY_TO_THE_ENVIRONMENT:
        frame = frame.f_back
    library = _package_of(frame)
    return library in _SET_UP_BY_VARIABLES and variable.startswith(f"{library.upper()}_")


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
