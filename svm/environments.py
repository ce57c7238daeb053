"""Finds the Python environment whose packages the analysed project imports.

A confined process can start no program. So the command line settles `--python` beforehand and leaves the
answer in a variable that its processes inherit, and a venv is known by its files alone.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import site
import sys
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError

VARIABLE = "SYMDB_ENVIRONMENT"
"""It holds `AUTOMATIC`, or what `setting_for` gave. Unset, as in a script, it means our own environment."""
AUTOMATIC = "auto"

_OLDEST = (3, 11)
_SECONDS_TO_ANSWER = 20
_QUESTION = """
import json, site, sys
sites = [site.getusersitepackages()] + site.getsitepackages()
print(json.dumps([sys.executable, sys.version_info[:2], sites]))
"""


class Environment(NamedTuple):
    python: str
    version: tuple[int, ...]
    sites: tuple[str, ...]
    """Its `site-packages` folders, in the order of search."""


def setting_for(python: str | None) -> str:
    """The variable's value for `--python`, which names an interpreter or a venv's folder."""
    if python is None:
        return AUTOMATIC
    import shutil

    in_folder = os.path.join(python, "bin", "python")
    program = shutil.which(in_folder if os.path.isdir(python) else python)
    if program is None:
        raise InputError(f"--python {python}: no such interpreter or virtual environment")
    return json.dumps(_venv_at(Path(os.path.abspath(program)).parent.parent) or _ask(program))


def environment_for(folder: Path) -> Environment | None:
    """The environment of the code in a folder, or `None` if that is the one that symdb runs in."""
    setting = os.environ.get(VARIABLE)
    if not setting:
        return None
    if setting == AUTOMATIC:
        active = [Path(os.path.abspath(venv))] if (venv := os.environ.get("VIRTUAL_ENV")) else []
        above = [place / ".venv" for start in (folder, folder.resolve()) for place in (start, *start.parents)]
        found = next(filter(None, map(_venv_at, active + above)), None)
    else:
        python, version, sites = json.loads(setting)
        found = Environment(python, tuple(version), tuple(sites))
    if found is None:
        return None
    if found.version != sys.version_info[:2]:
        raise InputError(_other_version(found))
    is_ours = os.path.realpath(Path(found.python).parent.parent) == os.path.realpath(sys.prefix)
    return None if is_ours else found


def _venv_at(folder: Path) -> Environment | None:
    try:
        text = (folder / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    settings = dict(re.findall(r"^\s*([\w-]+)\s*=[ \t]*(.*?)\s*$", text, re.MULTILINE))
    stated = [settings.get("version", ""), settings.get("version_info", "")]
    numbers = re.search(r"(\d+)\.(\d+)", " ".join(stated + [each.name for each in folder.glob("lib/py*")]))
    if numbers is None:
        raise InputError(f"{folder / 'pyvenv.cfg'}: names no version of Python; choose one with --python")
    sites = [str(each) for each in sorted(folder.glob(f"lib*/python{numbers[0]}*/site-packages"))]
    if settings.get("include-system-site-packages", "").lower() == "true":
        base = os.path.dirname(settings.get("home", ""))
        sites += [site.getusersitepackages(), *site.getsitepackages([base])]
    return Environment(str(folder / "bin" / "python"), (int(numbers[1]), int(numbers[2])), _distinct(sites))


def _ask(program: str) -> Environment:
    """Have an interpreter describe itself. With -I and -S, it runs no code of the project or its packages."""
    import subprocess

    try:
        answer = subprocess.check_output(
            [program, "-I", "-S", "-c", _QUESTION],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SECONDS_TO_ANSWER,
        )
        python, version, sites = json.loads(answer)
    except (OSError, subprocess.SubprocessError, ValueError, TypeError):
        raise InputError(f"--python {program}: this does not run as Python 3") from None
    # The program may have been a shim for a venv's interpreter.
    return _venv_at(Path(python).parent.parent) or Environment(python, tuple(version), _distinct(sites))


def _distinct(folders: list[str]) -> tuple[str, ...]:
    """The folders that exist, each once: `lib64` is often a link to `lib`."""
    return tuple(dict.fromkeys(os.path.realpath(each) for each in folders if os.path.isdir(each)))


def _other_version(environment: Environment) -> str:
    theirs, ours = ("{}.{}".format(*version) for version in (environment.version, sys.version_info))
    if environment.version < _OLDEST:
        venv = shlex.join([sys.executable, "-m", "venv", f".venv-{ours}"])
        advice = f"Run `{venv}`, install the project there, and add `--python .venv-{ours}`"
    else:
        advice = f"Run `{_install_command(environment.python)}`"
    return (
        f"the project's environment ({environment.python}) is Python {theirs}, and symdb runs on {ours}. "
        f"{advice}. To do without the project's packages, add `--python {shlex.quote(sys.executable)}`"
    )


def _install_command(python: str) -> str:
    """The command that gives a symdb on that interpreter, by the tool that installed this one."""
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return shlex.join(["pipx", "reinstall", "symdb", "--python", python])
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        return shlex.join(["uv", "tool", "install", "--force", "--python", python, _our_source()])
    # Our own pip does the work, since the project's environment may have none.
    install = [sys.executable, "-m", "pip", "--python", python, "install", _our_source()]
    return f"{shlex.join(install)}`, and then use `{shlex.quote(str(Path(python).with_name('symdb')))}"


def _our_source() -> str:
    """What symdb was installed from, as an installer takes it."""
    from importlib.metadata import distributions

    records = (each.read_text("direct_url.json") for each in distributions(name="symdb"))
    origin = json.loads(next(filter(None, records), '{"url": "symdb"}'))
    if "vcs_info" in origin:
        return f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return str(origin["url"])
