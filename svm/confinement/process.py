"""Puts a process under the kernel's guard, which can never be lifted, and says what that guard refused."""

from __future__ import annotations

import atexit
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from svm.confinement import folder

if TYPE_CHECKING:
    from svm.confinement.warden import Warden

_is_disposable = False
_mechanisms: tuple[str, ...] | None = None
"""What the kernel guards this process with, or `None` until it has been asked to."""
_is_watched = False
_warden: Warden | None = None


def declare_disposable(private_folder: str | None = None) -> None:
    """Say that symdb started this process to run the user's code, so that it may be confined for good.

    That waits for the first Python import, since the other languages run nothing and may fill a cache.
    """
    global _is_disposable
    _is_disposable = True
    folder.use(private_folder)


def confine_if_disposable() -> None:
    if _is_disposable and _mechanisms is None:
        from svm.confinement.bytecode import compile_ahead

        compile_ahead()
        prepare()
        confine()


def prepare() -> None:
    """Start the warden for this process and its forks. It has to be born outside the guard."""
    global _warden
    if _mechanisms is not None or sys.platform != "linux" or (_warden and _warden.owner == os.getpid()):
        return
    from svm.confinement.warden import Warden

    with suppress(OSError):  # The guard also works without one, though it then sees less.
        _warden = Warden(folder.private_folder())
        atexit.register(_warden.dismiss)


def confine() -> None:
    """Guard this process and all that it starts, as far as the kernel can. `prepare` must have come first."""
    global _mechanisms
    if _mechanisms is not None:
        return
    _mechanisms = ()
    if sys.platform != "linux":
        return
    from svm.confinement import kernel, landlock

    sys.dont_write_bytecode = True
    kernel.give_up_new_privileges()
    if landlock.restrict(folder.private_folder()):
        _mechanisms += ("Landlock",)
    if _install_filter():
        _mechanisms += ("seccomp",)


def _install_filter() -> bool:
    global _is_watched
    from svm.confinement import kernel, seccomp

    if not seccomp.is_supported():
        return False
    if _warden is not None:
        with suppress(OSError):
            kernel.let_memory_be_read_by(_warden.pid)
            _warden.watch(seccomp.install_asking())
            _is_watched = True
            return True
    try:
        seccomp.install_refusing()
    except OSError:
        return False
    return True


def take_refusals() -> list[str]:
    """What the kernel has refused this process and its forks since the last call.

    Each completes "it tried to ...".
    """
    return _warden.take_refusals() if _warden is not None and _warden.owner == os.getpid() else []


def stops_writes() -> bool:
    """Whether the kernel keeps this process from writing outside the private folder."""
    return _is_watched or "Landlock" in (_mechanisms or ())


def refuses_unseen() -> bool:
    """Whether the kernel may refuse this process something that `take_refusals` will not list."""
    return bool(_mechanisms) and not _is_watched


def description() -> str:
    """The guard of this process, as reports name it."""
    return f"the kernel ({' and '.join(_mechanisms)})" if _mechanisms else "an audit hook only"
