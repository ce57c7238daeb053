"""Tells which environment variables may be secrets, and gives a harmless value of the same form for each."""

from __future__ import annotations

import re
from collections.abc import Mapping

_SECRET_NAME = re.compile(
    r"secret|token|passw|passphrase|credential|private|signature|cookie|(^|[_.-])(key|pass|auth|dsn|salt|pin|pem|env)s?($|[_.-])"
    r"|apikey|_pwd|id_rsa",
    re.IGNORECASE,
)
_SETTING = re.compile(r"|true|false|yes|no|on|off|none|\d{1,3}|(/[\w.-]+){2,}", re.IGNORECASE)
_RANDOM_LOOKING = re.compile(r"(?=[\w+=-]*\d[\w+=-]*\d[\w+=-]*\d)(?=[\w+=-]*[A-Za-z])[\w+=-]{20,}")
_PASSWORD_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)")
_ASSIGNMENT = re.compile(r"""([\w.-]{1,40})(["']?[ \t]*[=:][ \t]*["']?)([^\s"',;&]+)""")
_CREDENTIALS = re.compile(r"\b(Bearer|Basic|Token) (\S+)")


def has_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def masked(text: str) -> str:
    """Text that is still valid as a number, as hexadecimal or as base 64 if this one was."""
    return re.sub(r"\d", "1", re.sub(r"[^\W\d_]", "a", text))


def harmless(name: str, value: str) -> str:
    """The value itself, unless it may be a secret or hold one."""
    if _SETTING.fullmatch(value):
        return value
    if has_secret_name(name) and "://" not in value:
        return masked(value)
    if name.endswith(("PATH", "DIR", "HOME", "PWD", "_ENV", "PREFIX")) or name.startswith(
        ("SYMDB_", "PYTEST_")
    ):
        return value
    for pattern in (_PASSWORD_IN_URL, _RANDOM_LOOKING):
        value = pattern.sub(lambda found: masked(found[0]), value)
    return value


def without_secrets(text: str) -> str:
    """Any text, such as a file's, without what it names as a secret."""

    def assigned(found: re.Match[str]) -> str:
        return found[1] + found[2] + harmless(found[1], found[3]) if has_secret_name(found[1]) else found[0]

    text = _CREDENTIALS.sub(lambda found: f"{found[1]} {masked(found[2])}", text)
    return _PASSWORD_IN_URL.sub(lambda found: masked(found[0]), _ASSIGNMENT.sub(assigned, text))


def replacements(environment: Mapping[str, str]) -> dict[str, str]:
    """A harmless value for each variable that needs one."""
    found = {name: harmless(name, value) for name, value in environment.items()}
    return {name: value for name, value in found.items() if value != environment[name]}


def parts_to_hide(environment: Mapping[str, str]) -> list[str]:
    """The texts that must not be kept wherever they turn up, longest first."""
    parts: set[str] = set()
    for name in replacements(environment):
        value = environment[name]
        found = [
            *_RANDOM_LOOKING.findall(value),
            *(each.rpartition(":")[2] for each in _PASSWORD_IN_URL.findall(value)),
        ]
        parts.update(found if found and "://" in value else [value, *found])
    return sorted((part for part in parts if len(part) > 3), key=len, reverse=True)
