"""Starts symdb's processes, so that no module of the user's can take the place of one of ours.

`main` is the `symdb` command. Run as a script, this file runs the module that its first argument names.
"""

import os
import sys

_HOME = os.path.dirname(os.path.abspath(__file__))


def prefer_our_modules() -> None:
    """Search PYTHONPATH and the working folder last. Analysed code has a search path of its own."""
    named = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    theirs = {os.path.realpath(entry) for entry in (*named, os.curdir)} - {os.path.realpath(_HOME)}
    sys.path.sort(key=lambda entry: os.path.realpath(entry) in theirs)
    if _HOME not in sys.path:
        sys.path.insert(0, _HOME)


def main() -> None:
    prefer_our_modules()
    from tui.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    prefer_our_modules()
    import runpy

    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
