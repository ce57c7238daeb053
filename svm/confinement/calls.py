"""The system calls by which a process can act on the world, with their numbers on x86-64 and on arm64."""

from __future__ import annotations

import enum
import os
from typing import NamedTuple


class Kind(enum.Enum):
    """What a call does. The value completes "it tried to ...", and the files that it names follow."""

    WRITE = "write to"
    TRUNCATE = "truncate"
    RELINK = "make, move or remove"
    ATTRIBUTES = "change the mode, owner or times of"
    NETWORK = "use the network"
    PROGRAM = "start a program"
    SIGNAL = "signal a process"
    SYSTEM = "change the system"
    UNREADABLE = "make a call whose arguments a filter cannot read"
    """Libraries fall back on older calls when told that these do not exist."""


class File(NamedTuple):
    """The positions of the arguments that name a file: a descriptor, a path, or a path from a descriptor."""

    descriptor: int | None
    path: int | None


class Argument(NamedTuple):
    """The test `arguments[position] & mask == value`, or with `differs` its opposite."""

    position: int
    mask: int
    value: int
    differs: bool = False


class Call(NamedTuple):
    name: str
    x86_64: int
    aarch64: int | None
    kind: Kind
    files: tuple[File, ...] = ()
    when: Argument | None = None
    """The call is harmless unless this holds."""


def _writes(flags: int) -> Argument:
    return Argument(flags, os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0, differs=True)


_FIRST = (File(None, 0),)
_BOTH = (File(None, 0), File(None, 1))
_AT = (File(0, 1),)
_BOTH_AT = (File(0, 1), File(2, 3))
_OPEN = (File(0, None),)
_WORD = 0xFFFFFFFF
_UNIX = 1
# A stream that can neither connect nor bind reaches nobody. asyncio wakes itself through a pair of them.
_NO_STREAM = Argument(1, 0xF, 1, differs=True)
_TYPE_ON_TERMINAL, _SET_FILE_FLAGS, _SET_FILE_ATTRIBUTES = 0x5412, 0x40086602, 0x401C5820

CALLS = (
    Call("open", 2, None, Kind.WRITE, _FIRST, _writes(1)),
    Call("openat", 257, 56, Kind.WRITE, _AT, _writes(2)),
    Call("creat", 85, None, Kind.WRITE, _FIRST),
    Call("truncate", 76, 45, Kind.TRUNCATE, _FIRST),
    Call("mkdir", 83, None, Kind.RELINK, _FIRST),
    Call("mkdirat", 258, 34, Kind.RELINK, _AT),
    Call("mknod", 133, None, Kind.RELINK, _FIRST),
    Call("mknodat", 259, 33, Kind.RELINK, _AT),
    Call("rmdir", 84, None, Kind.RELINK, _FIRST),
    Call("unlink", 87, None, Kind.RELINK, _FIRST),
    Call("unlinkat", 263, 35, Kind.RELINK, _AT),
    Call("rename", 82, None, Kind.RELINK, _BOTH),
    Call("renameat", 264, 38, Kind.RELINK, _BOTH_AT),
    Call("renameat2", 316, 276, Kind.RELINK, _BOTH_AT),
    Call("link", 86, None, Kind.RELINK, _BOTH),
    Call("linkat", 265, 37, Kind.RELINK, _BOTH_AT),
    Call("symlink", 88, None, Kind.RELINK, (File(None, 1),)),
    Call("symlinkat", 266, 36, Kind.RELINK, (File(1, 2),)),
    Call("chmod", 90, None, Kind.ATTRIBUTES, _FIRST),
    Call("fchmod", 91, 52, Kind.ATTRIBUTES, _OPEN),
    Call("fchmodat", 268, 53, Kind.ATTRIBUTES, _AT),
    Call("fchmodat2", 452, 452, Kind.ATTRIBUTES, _AT),
    Call("chown", 92, None, Kind.ATTRIBUTES, _FIRST),
    Call("fchown", 93, 55, Kind.ATTRIBUTES, _OPEN),
    Call("lchown", 94, None, Kind.ATTRIBUTES, _FIRST),
    Call("fchownat", 260, 54, Kind.ATTRIBUTES, _AT),
    Call("utime", 132, None, Kind.ATTRIBUTES, _FIRST),
    Call("utimes", 235, None, Kind.ATTRIBUTES, _FIRST),
    Call("futimesat", 261, None, Kind.ATTRIBUTES, _AT),
    Call("utimensat", 280, 88, Kind.ATTRIBUTES, _AT),
    Call("setxattr", 188, 5, Kind.ATTRIBUTES, _FIRST),
    Call("lsetxattr", 189, 6, Kind.ATTRIBUTES, _FIRST),
    Call("fsetxattr", 190, 7, Kind.ATTRIBUTES, _OPEN),
    Call("setxattrat", 463, 463, Kind.ATTRIBUTES, _AT),
    Call("removexattr", 197, 14, Kind.ATTRIBUTES, _FIRST),
    Call("lremovexattr", 198, 15, Kind.ATTRIBUTES, _FIRST),
    Call("fremovexattr", 199, 16, Kind.ATTRIBUTES, _OPEN),
    Call("removexattrat", 466, 466, Kind.ATTRIBUTES, _AT),
    Call("file_setattr", 469, 469, Kind.ATTRIBUTES, _AT),
    Call("ioctl", 16, 29, Kind.SYSTEM, when=Argument(1, _WORD, _TYPE_ON_TERMINAL)),
    Call("ioctl", 16, 29, Kind.SYSTEM, when=Argument(1, _WORD, _SET_FILE_FLAGS)),
    Call("ioctl", 16, 29, Kind.SYSTEM, when=Argument(1, _WORD, _SET_FILE_ATTRIBUTES)),
    Call("socket", 41, 198, Kind.NETWORK, when=Argument(0, _WORD, _UNIX, differs=True)),
    Call("socket", 41, 198, Kind.NETWORK, when=_NO_STREAM),
    Call("socketpair", 53, 199, Kind.NETWORK, when=_NO_STREAM),
    Call("connect", 42, 203, Kind.NETWORK),
    Call("bind", 49, 200, Kind.NETWORK),
    Call("execve", 59, 221, Kind.PROGRAM),
    Call("execveat", 322, 281, Kind.PROGRAM),
    Call("kill", 62, 129, Kind.SIGNAL),
    Call("tkill", 200, 130, Kind.SIGNAL),
    Call("tgkill", 234, 131, Kind.SIGNAL),
    Call("rt_sigqueueinfo", 129, 138, Kind.SIGNAL),
    Call("rt_tgsigqueueinfo", 297, 240, Kind.SIGNAL),
    Call("prlimit64", 302, 261, Kind.SYSTEM, when=Argument(0, _WORD, 0, differs=True)),
    Call("pidfd_send_signal", 424, 424, Kind.SYSTEM),
    Call("ptrace", 101, 117, Kind.SYSTEM),
    Call("process_vm_writev", 311, 271, Kind.SYSTEM),
    Call("setpriority", 141, 140, Kind.SYSTEM),
    Call("mount", 165, 40, Kind.SYSTEM),
    Call("umount2", 166, 39, Kind.SYSTEM),
    Call("pivot_root", 155, 41, Kind.SYSTEM),
    Call("move_mount", 429, 429, Kind.SYSTEM),
    Call("mount_setattr", 442, 442, Kind.SYSTEM),
    Call("fsopen", 430, 430, Kind.SYSTEM),
    Call("open_by_handle_at", 304, 265, Kind.SYSTEM),
    Call("swapon", 167, 224, Kind.SYSTEM),
    Call("swapoff", 168, 225, Kind.SYSTEM),
    Call("reboot", 169, 142, Kind.SYSTEM),
    Call("acct", 163, 89, Kind.SYSTEM),
    Call("quotactl", 179, 60, Kind.SYSTEM),
    Call("sethostname", 170, 161, Kind.SYSTEM),
    Call("setdomainname", 171, 162, Kind.SYSTEM),
    Call("settimeofday", 164, 170, Kind.SYSTEM),
    Call("clock_settime", 227, 112, Kind.SYSTEM),
    Call("clock_adjtime", 305, 266, Kind.SYSTEM),
    Call("adjtimex", 159, 171, Kind.SYSTEM),
    Call("init_module", 175, 105, Kind.SYSTEM),
    Call("finit_module", 313, 273, Kind.SYSTEM),
    Call("delete_module", 176, 106, Kind.SYSTEM),
    Call("kexec_load", 246, 104, Kind.SYSTEM),
    Call("bpf", 321, 280, Kind.SYSTEM),
    Call("add_key", 248, 217, Kind.SYSTEM),
    Call("keyctl", 250, 219, Kind.SYSTEM),
    Call("shmget", 29, 194, Kind.SYSTEM),
    Call("shmat", 30, 196, Kind.SYSTEM),
    Call("shmctl", 31, 195, Kind.SYSTEM),
    Call("msgget", 68, 186, Kind.SYSTEM),
    Call("msgsnd", 69, 189, Kind.SYSTEM),
    Call("msgrcv", 70, 188, Kind.SYSTEM),
    Call("msgctl", 71, 187, Kind.SYSTEM),
    Call("semget", 64, 190, Kind.SYSTEM),
    Call("semop", 65, 193, Kind.SYSTEM),
    Call("semtimedop", 220, 192, Kind.SYSTEM),
    Call("semctl", 66, 191, Kind.SYSTEM),
    Call("mq_open", 240, 180, Kind.SYSTEM),
    Call("mq_unlink", 241, 181, Kind.SYSTEM),
    Call("openat2", 437, 437, Kind.UNREADABLE),
    Call("io_uring_setup", 425, 425, Kind.UNREADABLE),
)
