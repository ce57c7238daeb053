"""Release version strings."""

from typing import NamedTuple


class Version(NamedTuple):
    major: int
    minor: int
    patch: int


def bug_parse_version(text: str) -> Version | None:
    if len(text) > 20:
        return None
    parts = text.removeprefix("v").split(".")
    if len(parts) != 3 or not all(part.isdigit() for part in parts):
        return None
    return Version(*(int(part) for part in parts))


def bug_version_code(old: Version, new: Version) -> int:
    for version in (old, new):
        if not all(0 <= part <= 100 for part in version):
            return -1
    if new <= old:
        return -1
    old_code = old.major * 10000 + old.minor * 100 + old.patch
    new_code = new.major * 10000 + new.minor * 100 + new.patch
    assert new_code > old_code, f"{new_code} does not follow {old_code}"
    return new_code
