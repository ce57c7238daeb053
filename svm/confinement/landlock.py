"""Landlock: the kernel refuses every change to a file outside one folder, whatever code asks for it."""

from __future__ import annotations

import os
import struct

from svm.confinement.kernel import system_call

# These calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_RULE_PATH_BENEATH = 1

_EXECUTE = 1 << 0
_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = 0b1_1111_1111 << 4
_MAKE_DEVICE = 1 << 6 | 1 << 11
_MOVE = 1 << 13
_TRUNCATE = 1 << 14
_BIND_AND_CONNECT_TCP = 0b11
_SIGNALS_AND_ABSTRACT_SOCKETS = 0b11


def restrict(folder: str) -> bool:
    """Restrict this thread, and all that it starts, for good. False if the kernel has no Landlock."""
    try:
        version = system_call(_CREATE_RULESET, None, 0, _ASK_VERSION)
        _restrict(folder, version)
    except OSError:
        return False
    return True


def _restrict(folder: str, version: int) -> None:
    """A kernel refuses rights that are newer than its `version`. The seccomp filter covers for those."""
    changes = _WRITE_FILE | _REMOVE_AND_MAKE
    if version >= 2:
        changes |= _MOVE
    if version >= 3:
        changes |= _TRUNCATE
    network = _BIND_AND_CONNECT_TCP if version >= 4 else 0
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if version >= 6 else 0
    handled = struct.pack("QQQ", changes | _EXECUTE, network, scopes)
    ruleset = system_call(_CREATE_RULESET, handled, len(handled), 0)
    try:
        _allow(ruleset, folder, changes & ~_MAKE_DEVICE)
        _allow(ruleset, os.devnull, changes & (_WRITE_FILE | _TRUNCATE))
        system_call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    try:
        system_call(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)
