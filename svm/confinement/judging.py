"""Decides one stopped system call: may it go on, and if not, what did the code try?

The caller could change its arguments after they are read here. That takes intent, and Landlock still
holds: this is a guard against accidents.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from svm.confinement.calls import Call, File, Kind

_WORKING_FOLDER = -100
_MAX_PATH = 4096
# The C library asks these caches about users and hosts, and reads the plain files when they do not answer.
_NAME_CACHES = re.compile(rb"/(var/)?run/(nscd|systemd/userdb)/|/var/lib/sss/pipes/")


class Ruling(NamedTuple):
    is_allowed: bool
    attempt: str | None = None
    """What the code tried, if the refusal may change how it behaves. It completes "it tried to ..."."""


_ALLOWED = Ruling(is_allowed=True)


def judge(call: Call, thread: int, arguments: tuple[int, ...], folder: str) -> Ruling:
    refused = Ruling(is_allowed=False, attempt=f"{call.kind.value} ({call.name})")
    try:
        if call.files:
            return _judge_files(call, thread, arguments, folder)
        if call.kind is Kind.SIGNAL:
            return _ALLOWED if _is_harmless_signal(call, thread, arguments) else refused
        if call.name == "connect" and _NAME_CACHES.match(_text_at(thread, arguments[1] + 2)):
            return Ruling(is_allowed=False)
    except (OSError, OverflowError):
        # The caller's memory or its entry in /proc cannot be read. Landlock can decide on these without.
        if call.kind in (Kind.WRITE, Kind.RELINK):
            return _ALLOWED
    return refused


def _judge_files(call: Call, thread: int, arguments: tuple[int, ...], folder: str) -> Ruling:
    for file in call.files:
        path = _path_of(file, thread, arguments)
        # Removing or renaming a link acts on the link. The other calls act on what it points to.
        parent, name = os.path.split(path.rstrip(os.sep))
        real = os.path.join(os.path.realpath(parent), name)
        if call.kind is not Kind.RELINK:
            real = os.path.realpath(real)
        if real.startswith(folder + os.sep) or (call.kind is Kind.WRITE and real in (folder, os.devnull)):
            continue
        if call.name.startswith("mkdir") and os.path.isdir(real):
            continue  # It fails as "exists", which is what `makedirs(exist_ok=True)` waits for.
        return Ruling(is_allowed=False, attempt=f"{call.kind.value} {real!r} ({call.name})")
    return _ALLOWED


def _path_of(file: File, thread: int, arguments: tuple[int, ...]) -> str:
    has_path = file.path is not None and arguments[file.path] != 0
    path = os.fsdecode(_text_at(thread, arguments[file.path])) if file.path is not None and has_path else ""
    # "self" must mean the caller, and not the process that is reading this.
    path = re.sub(r"^/(proc/self|proc/thread-self|dev(?=/fd/))", f"/proc/{thread}", path)
    if os.path.isabs(path):
        return path
    descriptor = _WORKING_FOLDER if file.descriptor is None else _signed(arguments[file.descriptor])
    start = "cwd" if descriptor == _WORKING_FOLDER else f"fd/{descriptor}"
    return os.path.join(os.readlink(f"/proc/{thread}/{start}"), path)


def _is_harmless_signal(call: Call, thread: int, arguments: tuple[int, ...]) -> bool:
    """A process may signal itself, its children and the group that it leads."""
    target, process = _signed(arguments[0]), _status(thread, "Tgid")
    if call.name == "kill" and _signed(arguments[1]) == 0:
        return True  # Signal 0 only asks whether a process exists.
    if target <= 0:
        return target in (0, -process) and os.getpgid(process) == process
    return process in (_status(target, "Tgid"), _status(target, "PPid"))


def _status(thread: int, field: str) -> int:
    with open(f"/proc/{thread}/status", "rb") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field.encode() + b":"))


def _text_at(thread: int, address: int) -> bytes:
    memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        return os.pread(memory, _MAX_PATH, address).partition(b"\0")[0]
    finally:
        os.close(memory)


def _signed(argument: int) -> int:
    """An argument of C's type `int`."""
    return (argument + 2**31) % 2**32 - 2**31
