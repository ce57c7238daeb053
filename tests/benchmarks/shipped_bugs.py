"""How many crashes that PyPI packages shipped, and later fixed, does `symdb check` find?

    python tests/benchmarks/shipped_bugs.py FOLDER [--only NAME...] [--symdb COMMAND] [symdb's flags]

shipped_bugs.toml lists them. Both releases of each package are installed under FOLDER. A bug counts only if
an input that symdb reports raises the bug's exception in the broken release, and not in the fixed one.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

SYMDB = str(Path(sys.executable).with_name("symdb"))
CALL_SECONDS = 10
RETURNED, UNCALLED = "a return", "no call"
CALL = f"""
import importlib, json, resource, sys, traceback

release, module, statements = json.load(sys.stdin)
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
sys.path.insert(0, release)
scope, ending = dict(vars(importlib.import_module(module))), {UNCALLED!r}
try:
    exec("\\n".join(statements[:-1]), scope)
    try:
        exec(statements[-1], scope)
        ending = {RETURNED!r}
    except Exception as error:
        # An error that met none of the release's code only shows that the call does not fit it.
        if any(frame.filename.startswith(release) for frame in traceback.extract_tb(error.__traceback__)):
            ending = type(error).__name__
finally:
    print("\\n" + ending)
"""


def install(folder, package, version):
    release = folder / f"{package}-{version}"
    if not release.exists():
        # The release gets its name only once it is whole, so an interrupted install is not taken for one.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            target = Path(scratch, "release")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            command = [*pip, "--target", target, f"{package}=={version}"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(f"{package} {version} could not be installed:\n{done.stderr}")
            target.rename(release)
    return release


def ending(bug, release, statements):
    """The name of what the last statement raises in a fresh CPython, or `RETURNED`, or `UNCALLED`."""
    job = json.dumps([str(release), bug["target"].split("::")[0], statements])
    command = [sys.executable, "-I", "-S", "-c", CALL]
    with tempfile.TemporaryDirectory() as scratch:
        try:
            done = subprocess.run(
                command, input=job, cwd=scratch, capture_output=True, text=True, timeout=CALL_SECONDS
            )
        except subprocess.TimeoutExpired:
            return UNCALLED
    return done.stdout.splitlines()[-1] if done.stdout else UNCALLED


def shows(bug, broken, fixed, statements):
    kind = bug["exception"]
    return ending(bug, broken, statements) == kind and ending(bug, fixed, statements) not in (kind, UNCALLED)


def reported(bug, release, command, seconds):
    """The statements of each failure that symdb reports, and what it says of its search."""
    flags = [word for flag in ("type", "arg") for text in bug.get(flag, ()) for word in (f"--{flag}", text)]
    try:
        # In the release's folder symdb takes it for the project, and keeps its own libraries apart.
        done = subprocess.run(
            [*command, bug["target"], *flags],
            cwd=release,
            capture_output=True,
            text=True,
            timeout=3 * seconds + 60,
        )
    except subprocess.TimeoutExpired:
        return [], "symdb hung"
    results = json.loads(done.stdout or "{}").get("results")
    if not results:
        return [], f"symdb gave no result: {' '.join((done.stderr or done.stdout).split())}"
    result = results[0]
    calls = [failure["setup"] or [failure["call"]] for failure in result["failures"]]
    summary = f"{result['verdict']}, {result['paths']} paths, {len(calls)} failures"
    return [call for call in calls if all(call)], summary


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="where the releases are installed")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the bugs whose names hold one of these")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--symdb", default=shlex.quote(SYMDB), metavar="COMMAND", help="by absolute path")
    parser.add_argument("--known-only", action="store_true", help="check the known calls, and run no symdb")
    given, flags = parser.parse_known_args()
    bugs = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["bug"]
    bugs = {f"{bug['package']}-{bug['broken']}": bug for bug in bugs}
    bugs = {name: bug for name, bug in bugs.items() if any(part in name for part in given.only or [name])}
    if not bugs:
        parser.error("--only names no bug")
    folder = given.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    command = [*shlex.split(given.symdb), "check", "--all", "--json", "--timeout", str(given.timeout), *flags]
    found = 0
    for name, bug in bugs.items():
        broken, fixed = (install(folder, bug["package"], bug[release]) for release in ("broken", "fixed"))
        if not shows(bug, broken, fixed, [bug["call"]]):
            endings = " and ".join(ending(bug, release, [bug["call"]]) for release in (broken, fixed))
            sys.exit(f"{name}: the known call gave {endings}, not {bug['exception']} and then a fix")
        if given.known_only:
            continue
        start = time.monotonic()
        calls, summary = reported(bug, broken, command, given.timeout)
        seconds = time.monotonic() - start
        is_found = any(shows(bug, broken, fixed, call) for call in calls)
        found += is_found
        print(f"{'found' if is_found else 'missed':6} {name:26} {seconds:5.1f} s  {summary}", flush=True)
    print(f"{len(bugs)} known calls hold" if given.known_only else f"found {found} of {len(bugs)}")


if __name__ == "__main__":
    main()
