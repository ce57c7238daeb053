"""For how many real bug-fix commits does `symdb diff` find an input that shows the fix?

    python tests/benchmarks/fix_commits.py FOLDER [--python PYTHON] [--only NAME...] [--symdb COMMAND]
                                           [--keep FOLDER] [symdb's flags]

fix_commits.toml lists them, and FOLDER holds a clone of each repository, as OWNER+NAME. A commit counts only
if a call that symdb reports has another result, or another type of exception, in its parent.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

SYMDB = str(Path(sys.executable).with_name("symdb"))
DRIVER = Path(__file__).resolve().with_name("fix_commits_driver.py")
CALL_SECONDS = 30


def check_out(fix, clone, revision, checkout):
    for command in (
        ["git", "clone", "--quiet", "--shared", "--no-checkout", clone, checkout],
        ["git", "-C", checkout, "checkout", "--quiet", "--detach", revision],
    ):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{revision} could not be checked out of {clone}:\n{done.stderr}")
    if "version_file" in fix:
        (checkout / fix["version_file"]).write_text('__version__ = "0"\n')
    return checkout


def undo_tests(checkout):
    """symdb tries the values in a project's tests, and the commit's own test would give the answer away."""
    listing = ["git", "-C", checkout, "diff", "--name-only", "HEAD^", "HEAD"]
    for file in subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines():
        if "test" in file:
            (checkout / file).unlink(missing_ok=True)
            subprocess.run(["git", "-C", checkout, "checkout", "HEAD^", "--", file], capture_output=True)


def ending(fix, python, checkout, statements):
    """How the last statement ends in a fresh CPython, or None if the call could not be made."""
    file = Path(fix["target"].split("::")[0]).with_suffix("")
    root = "src" if file.parts[0] == "src" else ""
    module = ".".join(file.relative_to(root).parts).removesuffix(".__init__")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            done = subprocess.run(
                [python, "-P", "-B", DRIVER, checkout / root, module, *statements],
                cwd=scratch,
                env={**os.environ, "PYTHONHASHSEED": "0"},
                capture_output=True,
                text=True,
                timeout=CALL_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return None
    return json.loads(done.stdout or "null")


def differs(fix, python, old, new, statements):
    """Whether the versions differ on a call. None means that it is unfit, or does not repeat itself."""
    before, after, again = (ending(fix, python, checkout, statements) for checkout in (old, new, new))
    if before is None or after is None or after != again:
        return None
    return before != after


def reported(command, checkout, seconds):
    """The statements of each difference that symdb reports, and what it says of its search."""
    try:
        done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, timeout=3 * seconds + 60)
    except subprocess.TimeoutExpired:
        return [], "symdb hung"
    results = json.loads(done.stdout or "{}").get("results")
    if not results:
        return [], f"symdb gave no result: {' '.join((done.stderr or done.stdout).split())}"
    result = results[0]
    calls = [difference["setup"] or [difference["call"]] for difference in result["differences"]]
    return [call for call in calls if all(call)], f"{result['verdict']}: {result['reason']}"


def is_found(name, fix, given, flags, scratch):
    clone = given.folder.resolve() / fix["repository"].replace("/", "+")
    old = check_out(fix, clone, f"{fix['commit']}^", scratch / "old")
    new = check_out(fix, clone, fix["commit"], scratch / "new")
    if not differs(fix, given.python, old, new, [fix["call"]]):
        sys.exit(f"{name}: the known call does not show the fix. Does {given.python} import the package?")
    if "like" in fix and differs(fix, given.python, old, new, [fix["like"]]) is not False:
        sys.exit(f"{name}: the example call has to end alike in both versions")
    if given.known_only:
        return False
    undo_tests(new)
    command = [*shlex.split(given.symdb), "diff", fix["target"], "--base", f"{fix['commit']}^"]
    command += ["--like", fix["like"]] if "like" in fix else []
    command += ["--python", given.python, "--timeout", str(given.timeout), *flags]
    start = time.monotonic()
    calls, summary = reported([*command, "--json"], new, given.timeout)
    seconds = time.monotonic() - start
    showing = [call for call in calls if differs(fix, given.python, old, new, call)]
    print(f"{'found' if showing else 'missed':6} {name:24} {seconds:5.1f} s  {summary}")
    for call in calls:
        print(f"       {'shows it' if call in showing else 'shows nothing'}: {'; '.join(call)!a}")
    if given.keep and not showing:
        kept = shutil.copytree(new, given.keep.resolve() / name, symlinks=True)
        print(f"       cd {shlex.quote(str(kept))} && {shlex.join(command)}")
    sys.stdout.flush()
    return bool(showing)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="where the clones are")
    parser.add_argument(
        "--python", type=os.path.abspath, default=sys.executable, help="a Python that has typing-extensions"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the commits whose names hold one of these")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--symdb", default=shlex.quote(SYMDB), metavar="COMMAND", help="by absolute path")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the missed checkouts")
    parser.add_argument("--known-only", action="store_true", help="check the known calls, and run no symdb")
    given, flags = parser.parse_known_args()
    if given.keep and given.keep.exists():
        parser.error(f"--keep needs a new folder, and {given.keep} exists")
    fixes = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["fix"]
    fixes = {f"{fix['repository'].split('/')[1]}-{fix['commit'][:7]}": fix for fix in fixes}
    fixes = {name: fix for name, fix in fixes.items() if any(part in name for part in given.only or [name])}
    if not fixes:
        parser.error("--only names no commit")
    found = 0
    for name, fix in fixes.items():
        with tempfile.TemporaryDirectory() as scratch:
            found += is_found(name, fix, given, flags, Path(scratch).resolve())
    print(f"{len(fixes)} known calls hold" if given.known_only else f"found {found} of {len(fixes)}")


if __name__ == "__main__":
    main()
